"""Importing this refuses a user's module that hides one of hanalab's packages."""

from importlib.util import find_spec
from pathlib import Path

_PACKAGES = "agents", "experiments", "game_core", "hanabi_env", "hanamikoji_env", "toy_env"


def _require_own(name: str) -> None:
    own = Path(__file__).resolve().parents[1] / name
    if spec := find_spec(name):
        places = [Path(x) for x in spec.submodule_search_locations or [spec.origin or name]]
        if own not in [place.resolve() for place in places]:
            raise ImportError(
                f"{places[0]} hides hanalab's own package {name!r}: rename it, for example to "
                f"my_{places[0].name}"
            )


for _name in _PACKAGES:
    _require_own(_name)

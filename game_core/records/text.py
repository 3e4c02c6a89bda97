"""The entries of a recorded game's JSON, checked as they are asked for."""

import json
from typing import Any

from game_core.errors import InputError

_SHOWN = 40
_MAX_VERSION = 9999


class Fields:
    """A JSON object whose keys match in any letter case, as they do on hanab.live.

    A null counts as missing. Asking for a missing key, or one of the wrong type, is an InputError.
    """

    def __init__(self, value: Any, what: str) -> None:
        if not isinstance(value, dict):
            raise InputError(f"{what} must be a JSON object, not {shown(value)}")
        self.values = value

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def get(self, key: str, default: Any = None) -> Any:
        value = self.values.get(key.lower())
        return default if value is None else value

    def __getitem__(self, key: str) -> Any:
        if (value := self.get(key)) is None:
            raise InputError(f'"{key}" is missing')
        return value

    def integer(self, key: str, low: int, high: int) -> int:
        value = self[key]
        if type(value) not in (int, float) or not low <= value <= high or value % 1:
            raise InputError(f'"{key}" must be a number from {low} to {high}, not {shown(value)}')
        return int(value)

    def switch(self, key: str) -> bool:
        if (value := self.get(key, False)) not in (False, True):
            raise InputError(f'"{key}" must be true or false, not {shown(value)}')
        return bool(value)

    def array(self, key: str) -> list[Any]:
        if not isinstance(value := self[key], list):
            raise InputError(f'"{key}" must be a list, not {shown(value)}')
        return value

    def names(self, key: str, fewest: int, most: int) -> tuple[str, ...]:
        names = self.array(key)
        if not (fewest <= len(names) <= most and all(isinstance(name, str) for name in names)):
            number = fewest if fewest == most else f"{fewest} to {most}"
            raise InputError(f'"{key}" must be {number} names, not {shown(names)}')
        # JSON can spell half a character, which no output could then encode.
        return tuple(name.encode(errors="replace").decode() for name in names)

    def require_version(self, newest: int) -> None:
        if (version := self.integer("version", 1, _MAX_VERSION)) > newest:
            raise InputError(f"it has format version {version}: it needs a newer hanalab")

    def game_name(self) -> str | None:
        """The game that a record says it is of. Those of hanab.live do not say."""
        name = self.get("game")
        return name.strip().lower() if isinstance(name, str) else None


def shown(value: Any) -> str:
    """A value as the file spells it, cut short."""
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]}..."

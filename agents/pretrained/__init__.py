"""The trained agents that come with the package: run folders here, without their checkpoints."""

import json
import logging
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from agents.policies.trained import POLICY_FILE, TrainedPolicy
from game_core.errors import InputError, unknown
from game_core.files import drafting, move
from game_core.game import Game

PREFIX = "pretrained/"
FOLDER = Path(__file__).parent

_SET_ASIDE = ".previous"

# The defaults are listed, so that shipping an agent changes none. The first that fits is taken.
_SELF_PLAY = "hanabi-2p-v3", "hanabi-3p-v3", "hanabi-4p-v3", "hanabi-5p-v3", "hanamikoji-v2"
_FOR_STRANGERS = "hanabi-partner-2p-v2", "hanabi-partner-3p-v2"

_log = logging.getLogger(__name__)


def shipped() -> dict[str, Path]:
    """The folder of each, by its full name. `NAME-v2` comes before `NAME`."""
    files = FOLDER.glob(f"[!.]*/{POLICY_FILE}")
    folders = sorted((file.parent for file in files), key=_newest_first)
    # A replacement that was killed between its two renames has left the old agent set aside.
    named = {PREFIX + folder.stem: folder for folder in folders if folder.suffix == _SET_ASIDE}
    return named | {PREFIX + f.name: f for f in folders if f.suffix != _SET_ASIDE}


def _newest_first(folder: Path) -> tuple[str, int]:
    name, _, version = folder.stem.rpartition("-v")
    return (name, -int(version)) if name and version.isdecimal() else (folder.stem, -1)


@contextmanager
def installing(name: str) -> Iterator[Path]:
    """An empty folder to fill, which then becomes the agent. Until then any old one stays whole."""
    target, aside = FOLDER / name, FOLDER / f"{name}{_SET_ASIDE}"
    with drafting(target, alone=True) as draft:
        draft.mkdir(parents=True)
        yield draft
        if target.exists():
            shutil.rmtree(aside, ignore_errors=True)
            move(target, aside)
        move(draft, target)
    shutil.rmtree(aside, ignore_errors=True)


def folder_of(name: str) -> Path:
    """Where `pretrained/NAME` lies."""
    folders = shipped()
    if name.lower() not in folders:
        raise unknown("pretrained agent", name, folders)
    return folders[name.lower()]


def games(names: Iterable[str] | None = None) -> Iterator[tuple[str, Game]]:
    """The full name and the game of each agent, or of those with these `names`.

    One that is damaged, or lacks its plug-in, is passed over.
    """
    folders = shipped()
    for name in folders if names is None else [PREFIX + name for name in names]:
        try:
            if name in folders:
                yield name, TrainedPolicy.load(folders[name]).game
        except InputError as error:
            _log.warning("%s cannot be loaded: %s", name, error)


def name_for(game: Game, known: Mapping[str, Game] | None = None) -> str | None:
    """The default self-play agent under exactly these rules, if there is one.

    A caller that has read the agents' `games` passes them as `known`, and nothing is loaded.
    """
    return _first_for(game, _SELF_PLAY, known)


def partner_for(game: Game, known: Mapping[str, Game] | None = None) -> str | None:
    """The default agent that was trained to play with strangers, or else the self-play one."""
    return _first_for(game, _FOR_STRANGERS + _SELF_PLAY, known)


def _first_for(game: Game, names: Iterable[str], known: Mapping[str, Game] | None) -> str | None:
    found = games(names) if known is None else ((PREFIX + n, known.get(PREFIX + n)) for n in names)
    return next((name for name, own in found if own == game), None)


def summary(name: str) -> str:
    """One line for `hanalab list`."""
    path = folder_of(name) / "evaluation.json"
    try:
        metrics = json.loads(path.read_bytes())
        cost = f"trained on {metrics['steps']:,} steps in {metrics['cpu_hours']:g} CPU-hours"
        return f"{metrics['about']}, {cost}" if "about" in metrics else cost
    except (KeyError, OSError, TypeError, ValueError):
        return f"trained at an unknown cost: {path} is missing or damaged"

"""The trained agents that come with the package: run folders here, without their checkpoints."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from agents.policies.trained import POLICY_FILE, TrainedPolicy
from game_core.errors import unknown
from game_core.files import drafting, move
from game_core.game import Game

PREFIX = "pretrained/"
FOLDER = Path(__file__).parent

_SET_ASIDE = ".previous"


def shipped() -> dict[str, Path]:
    """The folder of each, by its full name."""
    folders = [file.parent for file in sorted(FOLDER.glob(f"[!.]*/{POLICY_FILE}"))]
    # A replacement that was killed between its two renames has left the old agent set aside.
    named = {PREFIX + folder.stem: folder for folder in folders if folder.suffix == _SET_ASIDE}
    return named | {PREFIX + f.name: f for f in folders if f.suffix != _SET_ASIDE}


@contextmanager
def installing(name: str) -> Iterator[Path]:
    """An empty folder to fill, which then becomes the agent. Until then any old one stays whole."""
    target, aside = FOLDER / name, FOLDER / f"{name}{_SET_ASIDE}"
    with drafting(target) as draft:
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


def name_for(game: Game) -> str | None:
    """The name of the agent that was trained under exactly these rules, if there is one."""
    fitting = (name for name, path in shipped().items() if TrainedPolicy.load(path).game == game)
    return next(fitting, None)


def summary(name: str) -> str:
    """One line for `hanalab list`."""
    metrics = json.loads((folder_of(name) / "evaluation.json").read_text("utf-8"))
    return f"trained on {metrics['steps']:,} steps in {metrics['cpu_hours']:g} CPU-hours"

"""The trained agents that come with the package: run folders here, without their checkpoints."""

import json
from pathlib import Path

from agents.policies.trained import POLICY_FILE, TrainedPolicy
from game_core.errors import unknown
from game_core.game import Game

PREFIX = "pretrained/"
FOLDER = Path(__file__).parent


def shipped() -> dict[str, Path]:
    """The folder of each, by its full name."""
    folders = (file.parent for file in sorted(FOLDER.glob(f"*/{POLICY_FILE}")))
    return {PREFIX + folder.name: folder for folder in folders}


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
    figures = json.loads((folder_of(name) / "evaluation.json").read_text("utf-8"))
    return f"trained on {figures['steps']:,} steps in {figures['cpu_hours']:g} CPU-hours"

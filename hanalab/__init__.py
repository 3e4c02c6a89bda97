"""Train and study agents for Hanabi and Hanamikoji. Importing this package loads no torch.

Each command has a function of its name (`eval` is `evaluate`), which returns what `--json` prints.
"""

from hanalab import _shadowing  # noqa: F401

# isort: split
from agents import load
from agents.search.values import MoveValues
from experiments.api.bench import bench
from experiments.api.conventions import conventions
from experiments.api.crossplay import crossplay
from experiments.api.curves import curves
from experiments.api.evaluate import evaluate
from experiments.api.hanamikoji import exploit, solve
from experiments.api.importing import import_agent
from experiments.api.listing import listing as _listing
from experiments.api.move_values import move_values
from experiments.api.play import play
from experiments.api.predict import predict
from experiments.api.replay import replay
from experiments.api.review import review
from experiments.api.ship import ship
from experiments.api.studies import reproduce, sweep
from experiments.api.teamwork import teamwork
from experiments.api.text_env import TextEnv, TextTurn, text_env
from experiments.api.train import train
from experiments.reports.provenance import version as _version
from experiments.reports.results import Result
from experiments.training.callbacks import Callback, Event
from experiments.training.config import Config
from experiments.training.run import Run
from game_core.errors import InputError
from game_core.game import Game
from game_core.policy import Policy
from hanalab import games, register

__version__ = _version()
list = _listing  # Not in `__all__`, lest `import *` hide the built-in.

__all__ = [
    "Callback",
    "Config",
    "Event",
    "Game",
    "InputError",
    "MoveValues",
    "Policy",
    "Result",
    "Run",
    "TextEnv",
    "TextTurn",
    "bench",
    "conventions",
    "crossplay",
    "curves",
    "evaluate",
    "exploit",
    "games",
    "import_agent",
    "load",
    "move_values",
    "play",
    "predict",
    "register",
    "replay",
    "reproduce",
    "review",
    "ship",
    "solve",
    "sweep",
    "teamwork",
    "text_env",
    "train",
]

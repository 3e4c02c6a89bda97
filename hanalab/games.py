"""What a game, an encoding or an agent of your own is written with."""

from agents.registry import make_game
from game_core.batch import Batch
from game_core.conformance import check_game
from game_core.encodings import Encoding
from game_core.game import STATE_HEADER, Game
from game_core.kernels.jit import inline, kernel
from game_core.layout import Block, Layout, Scope
from game_core.numpy_game import NumpyGame

__all__ = [
    "STATE_HEADER",
    "Batch",
    "Block",
    "Encoding",
    "Game",
    "Layout",
    "NumpyGame",
    "Scope",
    "check_game",
    "inline",
    "kernel",
    "make_game",
]

"""What any turn-based game needs: games, batches of them, observation layouts and policies."""

from game_core.batch import Batch, Turn
from game_core.errors import IllegalMoveError, InputError
from game_core.game import Game
from game_core.layout import Block, Layout
from game_core.policy import Policy

__all__ = ["Batch", "Block", "Game", "IllegalMoveError", "InputError", "Layout", "Policy", "Turn"]

"""Train and study agents for Hanabi and Hanamikoji. Importing this package loads no torch."""

from game_core.errors import InputError
from game_core.game import Game
from game_core.policy import Policy
from hanalab import register

__all__ = ["Game", "InputError", "Policy", "register"]

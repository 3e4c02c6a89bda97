"""Hanabi, the cooperative card game in which each player sees every hand but their own."""

from game_core.adapters import register
from hanabi_env.analysis import v0_beliefs
from hanabi_env.config import HanabiConfig
from hanabi_env.env import batch, env, gym_env, parallel_env, raw_env, vector_env
from hanabi_env.game import Hanabi

__all__ = [
    "Hanabi",
    "HanabiConfig",
    "batch",
    "env",
    "gym_env",
    "parallel_env",
    "raw_env",
    "v0_beliefs",
    "vector_env",
]

register(Hanabi, __name__)

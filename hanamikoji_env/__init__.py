"""Hanamikoji, the duel in which two players win the favour of geishas by offering cards."""

from game_core.adapters import register
from hanamikoji_env.config import HanamikojiConfig
from hanamikoji_env.env import batch, env, gym_env, parallel_env, raw_env, vector_env
from hanamikoji_env.game import Hanamikoji

__all__ = [
    "Hanamikoji",
    "HanamikojiConfig",
    "batch",
    "env",
    "gym_env",
    "parallel_env",
    "raw_env",
    "vector_env",
]

register(Hanamikoji, __name__)

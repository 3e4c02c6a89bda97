"""Hanabi, the cooperative card game in which each player sees every hand but their own."""

from hanabi_env.config import HanabiConfig
from hanabi_env.env import batch
from hanabi_env.game import Hanabi

__all__ = ["Hanabi", "HanabiConfig", "batch"]

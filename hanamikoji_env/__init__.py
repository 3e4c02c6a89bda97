"""Hanamikoji, the duel in which two players win the favour of geishas by offering cards."""

from hanamikoji_env.config import HanamikojiConfig
from hanamikoji_env.env import batch
from hanamikoji_env.game import Hanamikoji

__all__ = ["Hanamikoji", "HanamikojiConfig", "batch"]

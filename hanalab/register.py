"""Decorators that give your own code a name, which configs and commands can then use."""

from agents.registry import AGENTS, GAMES
from game_core.encodings import ENCODINGS

__all__ = ["agent", "encoding", "game"]

agent = AGENTS.register
encoding = ENCODINGS.register
game = GAMES.register

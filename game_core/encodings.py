"""The encodings that have names."""

from game_core.registry import Registry
from game_core.types import Array

ENCODINGS: Registry[Array] = Registry("encoding", ("views", "game"))

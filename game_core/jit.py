"""Release 1's path to `game_core.kernels.jit`."""

from game_core.kernels.jit import inline, kernel

__all__ = ["inline", "kernel"]

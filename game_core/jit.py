"""Release 1's path to `game_core.kernels.jit`."""

from game_core.kernels.jit import bind_rules, inline, kernel

__all__ = ["bind_rules", "inline", "kernel"]

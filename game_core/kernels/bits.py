"""Bit tricks for kernels: a set of small integers is an int64."""

from typing import Any

from numba import types
from numba.extending import intrinsic

from game_core.kernels.jit import inline


@intrinsic  # type: ignore[untyped-decorator]
def count(typing_context: Any, bits: Any) -> Any:
    """The number of members of a set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@inline
def first(n: int) -> int:
    """The set {0, ..., n - 1}, which is also `n` in thermometer code."""
    return (1 << n) - 1


@inline
def has(bits: int, member: int) -> bool:
    return bits >> member & 1 != 0


@inline
def nth(bits: int, n: int) -> int:
    """The `n`-th smallest member of a set, counted from 0."""
    for _ in range(n):
        bits &= bits - 1
    return count((bits & -bits) - 1)

"""Bit tricks for kernels: a set of small integers is an int64.

Its two intrinsics are single instructions of LLVM, which a CPU and a GPU both have.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from game_core.kernels.jit import inline

# Numba tests each signed index for counting from the end. An index cast to a byte is spared that.
as_byte = cast(Callable[[int], int], np.uint8)
as_int = cast(Callable[[int], int], np.int64)  # In a kernel, `int` would keep the narrow type.


@intrinsic  # type: ignore[untyped-decorator]
def count(typing_context: Any, bits: Any) -> Any:
    """The number of members of a set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def last(typing_context: Any, bits: Any) -> Any:
    """The largest member of a set that is not empty."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.xor(builder.ctlz(arguments[0], cgutils.true_bit), arguments[0].type(63))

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

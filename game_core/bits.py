"""Bit tricks for kernels: a set is an int64, and a row of 0/1 features is a run of such sets."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from game_core.jit import inline
from game_core.types import Array

_WORD = 64


@intrinsic  # type: ignore[untyped-decorator]
def count(typing_context: Any, bits: Any) -> Any:
    """The number of members of a set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def _spread_word(typing_context: Any, out: Any, at: Any, bits: Any) -> Any:
    """Store the 64 bits of a word as 64 bytes from `out[at]`, in a few vector instructions."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, offset, word = arguments
        data = context.make_array(out)(context, builder, array).data
        flags = builder.bitcast(word, ir.VectorType(ir.IntType(1), _WORD))
        spread = builder.zext(flags, ir.VectorType(ir.IntType(8), _WORD))
        target = builder.bitcast(builder.gep(data, [offset]), spread.type.as_pointer())
        builder.store(spread, target, align=1)
        return context.get_dummy_value()

    if out.ndim == 1 and out.layout == "C" and out.dtype in (types.uint8, types.boolean):
        return types.void(out, types.int64, types.int64), generate
    return None


@inline
def put(out: Array, at: int, bits: int, width: int) -> int:
    """Write `width` bits, lowest first, as bytes from `out[at]`; return the position after them.

    Up to 64 bytes are overwritten, so `out` must be filled from front to back. In return, it need
    not be cleared first.
    """
    if at + _WORD <= len(out):
        _spread_word(out, at, bits)
    else:
        for i in range(width):
            out[at + i] = bits >> i & 1
    return at + width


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

"""What comes between a network's matrix products on a CPU, each in one pass over memory.

Arrays hold float32, or bfloat16 as the bits of a uint16, since numpy lacks that type. Sums are
always in float32. The values of a layer are [games, items, width]: an item is a card, say.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from game_core.kernels.jit import inline, kernel
from game_core.types import Array, Floats

_ZERO = np.float32(0)
_WIDE = 512
_WORD, _HALF = ir.IntType(32), ir.IntType(16)


@intrinsic  # type: ignore[untyped-decorator]
def widened(typing_context: Any, stored: Any) -> Any:
    """An entry of an array as a float32."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if stored != types.uint16:
            return context.cast(builder, arguments[0], stored, types.float32)
        bits = builder.shl(builder.zext(arguments[0], _WORD), _WORD(16))
        return builder.bitcast(bits, ir.FloatType())

    return types.float32(stored), generate


@intrinsic  # type: ignore[untyped-decorator]
def narrowed(typing_context: Any, value: Any, array: Any) -> Any:
    """A float32 as an entry of `array`, rounded to the nearest and in a tie to the even."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if array.dtype != types.uint16:
            return context.cast(builder, arguments[0], types.float32, array.dtype)
        bits = builder.bitcast(arguments[0], _WORD)
        odd = builder.and_(builder.lshr(bits, _WORD(16)), _WORD(1))
        rounded = builder.add(bits, builder.add(odd, _WORD(0x7FFF)))
        return builder.trunc(builder.lshr(rounded, _WORD(16)), _HALF)

    return array.dtype(types.float32, array), generate


@inline
def _at_least(x: Any, floor: Any) -> Any:
    return floor if x < floor else x  # Unlike max(), it passes a NaN on.


def add_bias(values: Array, bias: Floats, relu: bool) -> None:
    """Add a bias of [width] or [items, width] in place, and then perhaps apply ReLU."""
    bias = _repeated(bias, values.size)
    _add_bias(values.reshape(-1, len(bias)), bias, _floor(relu))


def add_bias_backward(
    output: Array, upstream: Array, gradient: Array, bias_size: int, relu: bool
) -> Floats:
    """Write the `gradient` of the values, and return that of the bias."""
    sums = _repeated(np.zeros(bias_size, np.float32), output.size)
    output, upstream, gradient = (x.reshape(-1, len(sums)) for x in (output, upstream, gradient))
    _add_bias_backward(output, upstream, gradient, sums, _floor(relu))
    return sums.reshape(-1, bias_size).sum(axis=0)


def _floor(relu: bool) -> np.float32:
    return _ZERO if relu else np.float32(-np.inf)


def _repeated(bias: Floats, total: int) -> Floats:
    """A bias for several rows on end, since a loop over a narrow one wastes the vector units."""
    rows = math.gcd(total // bias.size, 1 << (_WIDE // bias.size).bit_length())
    return bias.reshape(1, -1).repeat(rows, axis=0).ravel()


@kernel
def _add_bias(values: Array, bias: Floats, floor: np.float32) -> None:
    for i in range(len(values)):
        for j in range(len(bias)):
            values[i, j] = narrowed(_at_least(widened(values[i, j]) + bias[j], floor), values)


@kernel
def _add_bias_backward(
    output: Array, upstream: Array, gradient: Array, sums: Floats, floor: np.float32
) -> None:
    for i in range(len(output)):
        for j in range(len(sums)):
            passed = widened(upstream[i, j]) if widened(output[i, j]) > floor else _ZERO
            gradient[i, j] = narrowed(passed, gradient)
            sums[j] += passed


@kernel
def shared_relu(values: Array, shared: Array, output: Array) -> None:
    """Write relu(values + shared), where all items of a game share one row."""
    games, items, width = values.shape
    for i in range(games):
        for item in range(items):
            for j in range(width):
                total = widened(values[i, item, j]) + widened(shared[i, j])
                output[i, item, j] = narrowed(_at_least(total, _ZERO), output)


@kernel
def shared_relu_backward(
    output: Array, upstream: Array, gradient: Array, of_shared: Array, sums: Floats
) -> None:
    """Write the gradients of both arguments. `sums` is scratch, of the width."""
    games, items, width = output.shape
    for i in range(games):
        for j in range(width):
            sums[j] = _ZERO
        for item in range(items):
            for j in range(width):
                is_active = widened(output[i, item, j]) > _ZERO
                passed = widened(upstream[i, item, j]) if is_active else _ZERO
                gradient[i, item, j] = narrowed(passed, gradient)
                sums[j] += passed
        for j in range(width):
            of_shared[i, j] = narrowed(sums[j], of_shared)


@kernel
def bag(rows: Floats, indices: Array, output: Floats) -> None:
    """Write ReLU of the sum of the rows in each line of `indices`."""
    for i in range(len(indices)):
        for j in range(rows.shape[1]):
            output[i, j] = rows[indices[i, 0], j]
        for k in range(1, indices.shape[1]):
            row = indices[i, k]
            for j in range(rows.shape[1]):
                output[i, j] += rows[row, j]
        for j in range(rows.shape[1]):
            output[i, j] = _at_least(output[i, j], _ZERO)


@kernel
def bag_backward(
    indices: Array, output: Array, upstream: Array, gradient: Floats, passed: Floats
) -> None:
    """Add to the rows' `gradient`. `passed` is scratch."""
    for i in range(len(indices)):
        for j in range(len(passed)):
            passed[j] = widened(upstream[i, j]) if widened(output[i, j]) > _ZERO else _ZERO
        for k in range(indices.shape[1]):
            row = indices[i, k]
            for j in range(len(passed)):
                gradient[row, j] += passed[j]

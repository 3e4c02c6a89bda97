"""Several float features at once, from one bit set and a tuple of others.

Turning an integer into a float is the slowest step of an encoding, and a CPU's vector takes one
such step for all its lanes. Each function here is `write(out, bits, sets)`, and fills one float of
`out` for each of `sets`.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from game_core.kernels.bits import count
from game_core.kernels.jit import with_cpu_form
from game_core.kernels.vectors import broadcast, store
from game_core.types import Floats

_FLOAT = ir.FloatType()


def _writer(features: Callable[[Any, Any, Any], Any]) -> Any:
    """`features` generates the floats, from the bits and the vector of their intersections."""

    @intrinsic  # type: ignore[untyped-decorator]
    def write(typing_context: Any, out: Any, bits: Any, sets: Any) -> Any:
        lanes = len(sets)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            target, members, others = arguments
            vector = ir.Constant(ir.VectorType(members.type, lanes), None)
            for lane, other in enumerate(cgutils.unpack_tuple(builder, others)):
                vector = builder.insert_element(vector, other, cgutils.int32_t(lane))
            common = builder.and_(vector, broadcast(builder, members, lanes))
            start = context.make_array(out)(context, builder, target).data
            store(builder, start, cgutils.intp_t(0), features(builder, members, common))

        if out.dtype == types.float32 and getattr(out, "shape", None) == (lanes,):
            return types.void(out, types.int64, types.UniTuple(types.int64, lanes)), generate
        return None

    return write


def _floats(builder: Any, integers: Any) -> Any:
    return builder.uitofp(integers, ir.VectorType(_FLOAT, integers.type.count))


@_writer
def _overlaps(builder: Any, bits: Any, common: Any) -> Any:
    return _floats(builder, builder.icmp_unsigned("!=", common, common.type(None)))


@_writer
def _disjoint(builder: Any, bits: Any, common: Any) -> Any:
    return _floats(builder, builder.icmp_unsigned("==", common, common.type(None)))


@_writer
def _shares(builder: Any, bits: Any, common: Any) -> Any:
    lanes, kind = common.type.count, ir.FunctionType(common.type, [common.type])
    popcount = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{lanes}i64")
    counts = builder.trunc(builder.call(popcount, [common]), ir.VectorType(cgutils.int32_t, lanes))
    each = builder.fdiv(_FLOAT(1), builder.uitofp(builder.ctpop(bits), _FLOAT))
    return builder.fmul(_floats(builder, counts), broadcast(builder, each, lanes))


@with_cpu_form(_overlaps)
def write_overlaps(out: Floats, bits: int, sets: tuple[int, ...]) -> None:
    """Whether `bits` has a member in each set."""
    for lane in range(len(sets)):
        out[lane] = bits & sets[lane] != 0


@with_cpu_form(_disjoint)
def write_disjoint(out: Floats, bits: int, sets: tuple[int, ...]) -> None:
    """Whether `bits` has no member in each set."""
    for lane in range(len(sets)):
        out[lane] = bits & sets[lane] == 0


@with_cpu_form(_shares)
def write_shares(out: Floats, bits: int, sets: tuple[int, ...]) -> None:
    """The share of the members of `bits` that are in each set."""
    each = np.float32(1) / np.float32(count(bits))
    for lane in range(len(sets)):
        out[lane] = np.float32(count(bits & sets[lane])) * each

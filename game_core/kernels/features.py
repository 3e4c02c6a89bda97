"""Several float features at once, from one bit set and a tuple of others.

Turning an integer into a float is the slowest step of an encoding, and a vector takes one such step
for all its lanes. Each function here is `write(record, "field", bits, sets)`, and fills one float
for each of `sets`, from that field of the record on.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from game_core.kernels.vectors import broadcast, store

_FLOAT = ir.FloatType()


def _writer(features: Callable[[Any, Any, Any], Any]) -> Any:
    """`features` generates the floats, from the bits and the vector of their intersections."""

    @intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
    def write(typing_context: Any, record: Any, field: Any, bits: Any, sets: Any) -> Any:
        if not isinstance(field, types.StringLiteral):
            return None
        offset, lanes = record.offset(field.literal_value), len(sets)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            target, _, members, others = arguments
            vector = ir.Constant(ir.VectorType(members.type, lanes), None)
            for lane, other in enumerate(cgutils.unpack_tuple(builder, others)):
                vector = builder.insert_element(vector, other, cgutils.int32_t(lane))
            common = builder.and_(vector, broadcast(builder, members, lanes))
            start = builder.bitcast(target, cgutils.voidptr_t)
            store(builder, start, cgutils.intp_t(offset), features(builder, members, common))

        return types.void(record, field, types.int64, types.UniTuple(types.int64, lanes)), generate

    return write


def _floats(builder: Any, integers: Any) -> Any:
    return builder.uitofp(integers, ir.VectorType(_FLOAT, integers.type.count))


@_writer
def write_overlaps(builder: Any, bits: Any, common: Any) -> Any:
    """Whether `bits` has a member in each set."""
    return _floats(builder, builder.icmp_unsigned("!=", common, common.type(None)))


@_writer
def write_disjoint(builder: Any, bits: Any, common: Any) -> Any:
    """Whether `bits` has no member in each set."""
    return _floats(builder, builder.icmp_unsigned("==", common, common.type(None)))


@_writer
def write_shares(builder: Any, bits: Any, common: Any) -> Any:
    """The share of the members of `bits` that are in each set."""
    lanes, kind = common.type.count, ir.FunctionType(common.type, [common.type])
    popcount = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{lanes}i64")
    counts = builder.trunc(builder.call(popcount, [common]), ir.VectorType(cgutils.int32_t, lanes))
    each = builder.fdiv(_FLOAT(1), builder.uitofp(builder.ctpop(bits), _FLOAT))
    return builder.fmul(_floats(builder, counts), broadcast(builder, each, lanes))

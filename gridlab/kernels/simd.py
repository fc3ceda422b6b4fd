"""Vectors of float32 for the kernels, over LLVM's portable vector types.

LLVM splits a vector into as many registers as the processor needs, so one kernel serves AVX-512,
AVX2 and NEON. Lanes never mix, so the width does not change a result.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from gridlab.kernels.compiler import inlined

_FEATURES = numba.config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
# Two registers' worth, which hides the latency of a multiply-add.
LANES = 32 if "+avx512f" in _FEATURES else 16
LINE = 16  # floats in a line of the cache

_INT, _LONG = ir.IntType(32), ir.IntType(64)


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.llvm = ir.VectorType(ir.FloatType(), lanes)
        super().__init__(name=f"float32x{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def aligned(shape: tuple[int, ...]) -> np.ndarray:
    """An empty float32 array that starts on a cache line."""
    size = math.prod(shape)
    block = np.empty(size + LINE, np.float32)
    start = -block.ctypes.data % (4 * LINE) // 4
    return block[start : start + size].reshape(shape)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, llvm: Any) -> Any:
    """Where an element of a flattened C-ordered array is."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), llvm.as_pointer())


def _call(builder: Any, name: str, *values: Any) -> Any:
    vector = values[0].type
    kind = ir.FunctionType(vector, [vector] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"{name}.v{vector.count}f32")
    return builder.call(function, values)


def _pick(builder: Any, a: Any, b: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(a, b, ir.VectorType(_INT, len(lanes))(list(lanes)))


def _splat(builder: Any, number: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(number.type, lanes)(ir.Undefined), number, _INT(0))
    return _pick(builder, first, first, [0] * lanes)


def _min(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def vectors(lanes: int) -> tuple[Any, Any]:
    """`load(array, flat_index)` and `splat(number)` for vectors of `lanes` floats."""
    vector = Vector(lanes)

    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, array, arguments[0], arguments[1], vector.llvm)
            return builder.load(address, align=4)

        return vector(array, types.intp), emit

    @intrinsic
    def splat(_: Any, number: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return _splat(builder, arguments[0], lanes)

        return vector(types.float32), emit

    return load, splat


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments[0], arguments[1], vector.llvm)
        builder.store(arguments[2], address, align=4)

    return types.void(array, types.intp, vector), emit


@intrinsic
def item(_: Any, array: Any, index: Any) -> Any:
    """`array.flat[index]`, without numba's test for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        llvm = context.get_data_type(array.dtype)
        return builder.load(_address(context, builder, array, arguments[0], arguments[1], llvm))

    return array.dtype(array, types.intp), emit


def _joined(builder: Any, parts: list[Any]) -> Any:
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_pick(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return parts[0]


def _fours_turned(builder: Any, vectors: list[Any]) -> list[Any]:
    """Transpose each 4×4 block. Shuffles within four lanes are cheap on every processor."""

    def woven(a: Any, b: Any, *pattern: int) -> Any:
        return _pick(builder, a, b, [four + k for four in range(0, LANES, 4) for k in pattern])

    a, b, c, d = vectors
    turned = []
    for k in (0, 2):
        singles = k, LANES + k, k + 1, LANES + k + 1
        upper, lower = woven(a, b, *singles), woven(c, d, *singles)
        turned += [woven(upper, lower, j, j + 1, LANES + j, LANES + j + 1) for j in (0, 2)]
    return turned


def transposer(columns: int) -> Any:
    """`transpose(table, rows, at, column, centre, gain, out)` for 1 or 4 columns at once.

    It sets `out[column] = (table[rows.flat[at : at + LANES], column] − centre[column]) ·
    gain[column]`, worked out in float64, and likewise for the columns that follow.
    """

    @intrinsic
    def transpose(
        _: Any, table: Any, rows: Any, at: Any, column: Any, centre: Any, gain: Any, out: Any
    ) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            def address(k: int, index: Any, llvm: Any) -> Any:
                return _address(context, builder, signature.args[k], arguments[k], index, llvm)

            def read(k: int, index: Any) -> Any:
                kind = ir.VectorType(context.get_data_type(signature.args[k].dtype), columns)
                return builder.load(address(k, index, kind), align=4)

            start, first = arguments[2:4]
            long = first.type
            shape = context.make_array(table)(context, builder, arguments[0]).shape
            width, origin, factor = builder.extract_value(shape, 1), read(4, first), read(5, first)
            parts = []
            for lane in range(LANES):
                row = builder.load(address(1, builder.add(start, long(lane)), _INT))
                row.set_metadata("invariant.load", builder.module.add_metadata([]))  # once a block
                values = read(0, builder.add(builder.mul(builder.zext(row, long), width), first))
                offsets = builder.fsub(builder.fpext(values, origin.type), origin)
                parts.append(builder.fptrunc(builder.fmul(offsets, factor), Vector(columns).llvm))
            joined = [_joined(builder, parts[k::columns]) for k in range(columns)]
            for k, turned in enumerate(_fours_turned(builder, joined) if columns == 4 else joined):
                index = builder.mul(builder.add(first, long(k)), long(LANES))
                builder.store(turned, address(6, index, turned.type), align=4)

        return types.void(table, rows, types.intp, types.intp, centre, gain, out), emit

    return transpose


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, array, arguments[0], arguments[1], ir.IntType(8))
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, _INT(0), _INT(3), _INT(1)])  # read, keep, data

    return types.void(array, types.intp), emit


def _lanewise(build: Callable[..., Any], result: Any = None) -> Any:
    """An intrinsic of any number of like vectors; `build(builder, *values)` emits it."""

    @intrinsic
    def operation(_: Any, *operands: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return build(builder, *cgutils.unpack_tuple(builder, arguments[0]))

        packed = types.StarArgTuple.from_types(operands)
        return (operands[0] if result is None else result)(packed), emit

    return operation


def _as_integers(builder: Any, vector: Any) -> Any:
    return builder.bitcast(vector, ir.VectorType(_INT, vector.type.count))


def _reduce(builder: Any, operation: str, bits: Any) -> Any:
    kind = ir.FunctionType(_INT, [bits.type])
    name = f"llvm.vector.reduce.{operation}.v{bits.type.count}i32"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [bits])


def _any_nonzero(builder: Any, vector: Any) -> Any:
    return builder.icmp_unsigned(
        "!=", _reduce(builder, "or", _as_integers(builder, vector)), _INT(0)
    )


def _lanes_where(builder: Any, flags: Any) -> Any:
    """An integer with a bit for each lane."""
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), _LONG)


def _any_below(builder: Any, a: Any, b: Any) -> Any:
    lanes = _lanes_where(builder, builder.fcmp_ordered("<", a, b))
    return builder.icmp_unsigned("!=", lanes, _LONG(0))


def _lanes_within(builder: Any, a: Any, b: Any) -> Any:
    return _lanes_where(builder, builder.fcmp_unordered("<=", a, b))


def _least(builder: Any, vector: Any) -> Any:  # positive floats sort as their bits do
    return builder.bitcast(_reduce(builder, "smin", _as_integers(builder, vector)), ir.FloatType())


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The number of an integer's lowest bit that is set, or 64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.false_bit)

    return types.int64(types.int64), emit


def _shift_exponent(builder: Any, vector: Any, by: Any) -> Any:
    bits, shift = _as_integers(builder, vector), _as_integers(builder, by)
    shift = builder.shl(shift, shift.type([23] * shift.type.count))
    return builder.bitcast(builder.add(bits, shift), vector.type)


fma = _lanewise(lambda builder, a, b, c: _call(builder, "llvm.fmuladd", a, b, c))
sqrt = _lanewise(lambda builder, a: _call(builder, "llvm.sqrt", a))
absolute = _lanewise(lambda builder, a: _call(builder, "llvm.fabs", a))
minimum = _lanewise(_min)
maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
# where_below(a, b, x, y) is x in the lanes where a < b, and y in the others.
where_below = _lanewise(
    lambda builder, a, b, x, y: builder.select(builder.fcmp_ordered("<", a, b), x, y)
)
any_below = _lanewise(_any_below, types.boolean)
lanes_within = _lanewise(_lanes_within, types.int64)  # a bit for each lane where a is not above b
least_of = _lanewise(_least, types.float32)
any_nonzero = _lanewise(_any_nonzero, types.boolean)
_scaled = _lanewise(_shift_exponent)


# The least of many squares and its place, in one pass. A square's last bits give way to the number
# of its register, so squares within 4 parts in a million are tied and the first of them wins.
REGISTER, REGISTERS = LANES // 2, 32


@intrinsic
def keep_least(_: Any, least: Any, squares: Any, first: Any) -> Any:
    """Fold `squares`, which begin with register `first`, into the one register `least`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def lower(a: Any, b: Any) -> Any:  # positive floats sort as their bits do
            return builder.select(builder.icmp_signed("<", a, b), a, b)

        bits, lanes = _as_integers(builder, arguments[1]), range(squares.lanes)
        bits = builder.and_(bits, bits.type([-REGISTERS for _ in lanes]))
        bits = builder.or_(bits, bits.type([lane // REGISTER for lane in lanes]))
        parts = [_pick(builder, bits, bits, lanes[k : k + REGISTER]) for k in lanes[::REGISTER]]
        number = _splat(builder, builder.trunc(arguments[2], _INT), REGISTER)
        bits = builder.or_(reduce(lower, parts), number)
        return builder.bitcast(lower(bits, _as_integers(builder, arguments[0])), least.llvm)

    return least(least, squares, types.intp), emit


@intrinsic
def placed_least(_: Any, least: Any) -> Any:
    """The least square's bits in the upper half of an integer, and its place in the lower."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bits = _as_integers(builder, arguments[0])
        lowest = _reduce(builder, "smin", bits)
        equal = builder.icmp_signed("==", bits, _splat(builder, lowest, REGISTER))
        lane = builder.cttz(_lanes_where(builder, equal), cgutils.true_bit)
        lowest = builder.zext(lowest, _LONG)
        register = builder.and_(lowest, _LONG(REGISTERS - 1))
        place = builder.or_(builder.mul(register, _LONG(REGISTER)), lane)
        return builder.or_(builder.shl(builder.xor(lowest, register), _LONG(32)), place)

    return types.int64(least), emit


def _define(symbol: Any, instruction: str) -> None:
    operation = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b))

    @overload(symbol, jit_options={"forceinline": True})
    def _(a, b):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN202  (must match the lambda)
        return (lambda a, b: operation(a, b)) if isinstance(a, Vector) and a == b else None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")


def exp2_for(splat: Any) -> Any:
    """2 ** x to float32 precision, for −126 < x < 127, on the vectors of `splat`."""

    @inlined
    def exp2(x: Any) -> Any:
        # Adding 1.5 · 2²³ rounds to an integer and leaves it in the low bits.
        whole = x + splat(12582912.0)
        rest = x - (whole - splat(12582912.0))
        power = fma(splat(0.00133908634), rest, splat(0.00967603192))
        power = fma(power, rest, splat(0.0555035711))
        power = fma(power, rest, splat(0.240221075))
        power = fma(power, rest, splat(0.693147188))
        return _scaled(fma(power, rest, splat(1.0)), whole)

    return exp2

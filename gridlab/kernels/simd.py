"""Vectors of float32 for the kernels, over LLVM's portable vector types.

LLVM splits a vector into as many registers as the processor needs, so one kernel serves AVX-512,
AVX2 and NEON. Lanes never mix, so the width does not change a result.
"""

import operator
from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from gridlab.kernels.compiler import small_helper

_FEATURES = numba.config.CPU_FEATURES
if _FEATURES is None:
    _FEATURES = binding.get_host_cpu_features().flatten()
# Two registers' worth, which hides the latency of a multiply-add.
LANES = 32 if "+avx512f" in _FEATURES else 16

_INT = ir.IntType(32)


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.llvm = ir.VectorType(ir.FloatType(), lanes)
        super().__init__(name=f"float32x{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def aligned(shape: tuple[int, ...], fill: float) -> np.ndarray:
    """A float32 array that starts on a cache line."""
    size = int(np.prod(shape))
    block = np.full(size + 16, fill, np.float32)
    start = -block.ctypes.data % 64 // 4
    return block[start : start + size].reshape(shape)


def _address(context: Any, builder: Any, signature: Any, arguments: Any, llvm: Any) -> Any:
    """Where element `arguments[1]` of the flattened C-ordered array `arguments[0]` is."""
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), llvm.as_pointer())


def _call(builder: Any, name: str, *values: Any) -> Any:
    vector = values[0].type
    kind = ir.FunctionType(vector, [vector] * len(values))
    function = cgutils.get_or_insert_function(builder.module, kind, f"{name}.v{vector.count}f32")
    return builder.call(function, values)


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    lanes = list(lanes)
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT, len(lanes))(lanes))


def _min(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def vectors(lanes: int) -> tuple[Any, Any]:
    """`load(array, flat_index)` and `splat(number)` for vectors of `lanes` floats."""
    vector = Vector(lanes)

    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments, vector.llvm)
            return builder.load(address, align=4)

        return vector(array, types.intp), emit

    @intrinsic
    def splat(_: Any, number: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            first = builder.insert_element(vector.llvm(ir.Undefined), arguments[0], _INT(0))
            return _pick(builder, first, [0] * lanes)

        return vector(types.float32), emit

    return load, splat


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, vector.llvm)
        builder.store(arguments[2], address, align=4)

    return types.void(array, types.intp, vector), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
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


def _lowest(builder: Any, vector: Any) -> Any:
    while (count := vector.type.count) > 1:
        halves = range(count // 2), range(count // 2, count)
        vector = _min(builder, *(_pick(builder, vector, half) for half in halves))
    return builder.extract_element(vector, _INT(0))


def _any_below(builder: Any, a: Any, b: Any) -> Any:
    bits = ir.IntType(a.type.count)
    return builder.icmp_unsigned(
        "!=", builder.bitcast(builder.fcmp_ordered("<", a, b), bits), bits(0)
    )


def _shift_exponent(builder: Any, vector: Any, by: Any) -> Any:
    integers = ir.VectorType(_INT, vector.type.count)
    shift = builder.shl(builder.bitcast(by, integers), integers([23] * integers.count))
    return builder.bitcast(builder.add(builder.bitcast(vector, integers), shift), vector.type)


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
lowest = _lanewise(_lowest, types.float32)
_scaled = _lanewise(_shift_exponent)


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

    @small_helper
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

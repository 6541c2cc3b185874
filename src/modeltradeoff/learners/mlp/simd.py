"""A Numba type for 32 single-precision lanes, which LLVM maps onto the machine's registers.

A hidden layer is too short for loop vectorization to pay: its accumulators have to stay in
registers. The arithmetic operators take a vector and a vector or a scalar.

Numba's cache does not notice changes to this file: delete `__pycache__` after editing it.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANE_COUNT = 32
_FLOATS = ir.VectorType(ir.FloatType(), LANE_COUNT)
_INTEGERS = ir.VectorType(ir.IntType(32), LANE_COUNT)
# The Taylor coefficients of 2**x, highest first. On [-0.5, 0.5] they are exact to 2e-7.
_EXP2_COEFFICIENTS = (1.540353e-4, 1.333356e-3, 9.618129e-3, 5.550411e-2, 0.2402265, 0.6931472, 1)
_FUSABLE = ("contract",)


class _VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__("float32x32")


_VECTOR = _VectorType()


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _to_vectors(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Return the arguments, with scalars broadcast to all lanes."""
    vectors = []
    for value, numba_type in zip(arguments, signature.args, strict=True):
        if numba_type != _VECTOR:
            scalar = context.cast(builder, value, numba_type, types.float32)
            first_lane = builder.insert_element(_FLOATS(None), scalar, ir.IntType(32)(0))
            value = builder.shuffle_vector(first_lane, first_lane, _INTEGERS(None))
        vectors.append(value)
    return vectors


def _register_operator(function: Callable[..., Any], instruction: str) -> None:
    @type_callable(function)
    def build_typer(context: Any) -> Any:
        return lambda a, b: _VECTOR if _VECTOR in (a, b) else None

    @lower_builtin(function, _VectorType, _VectorType)
    @lower_builtin(function, _VectorType, types.Number)
    @lower_builtin(function, types.Number, _VectorType)
    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = _to_vectors(context, builder, signature, arguments)
        return getattr(builder, instruction)(*vectors, flags=_FUSABLE)


_register_operator(operator.add, "fadd")
_register_operator(operator.sub, "fsub")
_register_operator(operator.mul, "fmul")
_register_operator(operator.truediv, "fdiv")


def _get_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.gep(data, [arguments[1]], source_etype=_FLOATS)


@intrinsic
def load_vector(typing_context: Any, array: Any, index: Any) -> Any:
    """Return the vector with this index in a contiguous float32 array, without a bounds check."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _get_pointer(context, builder, signature, arguments)
        return builder.load(pointer, align=4, typ=_FLOATS)

    return _VECTOR(array, types.int64), emit_code


@intrinsic
def store_vector(typing_context: Any, array: Any, index: Any, vector: Any) -> Any:
    """Overwrite the vector that `load_vector` would return."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _get_pointer(context, builder, signature, arguments)
        value = _to_vectors(context, builder, _VECTOR(vector), arguments[2:])[0]
        builder.store(value, builder.bitcast(pointer, _FLOATS.as_pointer()), align=4)

    return types.void(array, types.int64, vector), emit_code


@intrinsic
def select_greater(typing_context: Any, a: Any, b: Any, if_greater: Any, otherwise: Any) -> Any:
    """Return `if_greater` in the lanes where `a > b`, and `otherwise` in the others."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right, *choices = _to_vectors(context, builder, signature, arguments)
        return builder.select(builder.fcmp_ordered(">", left, right), *choices)

    return _VECTOR(a, b, if_greater, otherwise), emit_code


@intrinsic
def sum_lanes(typing_context: Any, vector: Any) -> Any:
    """Return the sum of a vector's lanes."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(ir.FloatType(), [ir.FloatType(), _FLOATS])
        name = f"llvm.vector.reduce.fadd.v{LANE_COUNT}f32"
        function = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(function, [ir.FloatType()(-0.0), arguments[0]], fastmath=("reassoc",))

    return types.float32(vector), emit_code


@intrinsic
def compute_exp2(typing_context: Any, vector: Any) -> Any:
    """Return 2 to the power of each lane, which must be in [-125, 125]."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(_FLOATS, [_FLOATS])
        name = f"llvm.rint.v{LANE_COUNT}f32"
        round_lanes = cgutils.get_or_insert_function(builder.module, function_type, name)
        exponent = builder.call(round_lanes, arguments)
        fraction = builder.fsub(arguments[0], exponent)
        power = _FLOATS(float(_EXP2_COEFFICIENTS[0]))
        for coefficient in _EXP2_COEFFICIENTS[1:]:
            product = builder.fmul(power, fraction, flags=_FUSABLE)
            power = builder.fadd(product, _FLOATS(float(coefficient)), flags=_FUSABLE)
        exponent_bits = builder.shl(builder.fptosi(exponent, _INTEGERS), _INTEGERS(23))
        bits = builder.add(builder.bitcast(power, _INTEGERS), exponent_bits)
        return builder.bitcast(bits, _FLOATS)

    return _VECTOR(vector), emit_code

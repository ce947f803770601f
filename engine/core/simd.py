"""Lanes are 256 bytes of floats as one value inside a kernel: 64 singles or 32 doubles.

Arithmetic on lanes becomes SIMD instructions on any processor. Left to find those itself, the compiler spends
most of a short loop on remainders and overlap checks. numba's cache does not notice a change in this file:
after one, delete the cache.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from sonocadx.engine.core.arrays import Floats

BYTES = 256
SINGLES, DOUBLES = BYTES // 4, BYTES // 8
LINE_BYTES = 64
LINE_DOUBLES = LINE_BYTES // 8
FOLDED = 16
"""`accumulate` adds to rows of this length."""
_FLAGS = ("contract", "reassoc", "nsz")
_INDEX = ir.IntType(32)

Lanes = Any


class _Type(types.Type):
    def __init__(self, dtype: Any, size: int) -> None:
        self.dtype, self.count = dtype, 8 * size // dtype.bitwidth
        super().__init__(f"{self.count} lanes of {dtype}")


@register_model(_Type)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Type) -> None:
        number = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(number, lanes.count))  # type: ignore[no-untyped-call]


def _primitive(function: Callable[..., Any]) -> Callable[..., Any]:
    declared: Callable[..., Any] = intrinsic(function)
    return declared


def _address(context: Any, builder: Any, signature: Any, arguments: Any, vector: Any) -> Any:
    array, index = signature.args[:2]
    places = cgutils.unpack_tuple(builder, arguments[1])
    places = [context.cast(builder, *pair, types.intp) for pair in zip(places, index, strict=True)]
    made = context.make_array(array)(context, builder, arguments[0])
    return builder.bitcast(
        cgutils.get_item_pointer(context, builder, array, made, places), vector.as_pointer()
    )


def _pick(builder: Any, vector: Any, places: Any) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(_INDEX, len(places)), list(places))
    )


def _fold(builder: Any, vector: Any, length: int) -> Any:
    while (count := vector.type.count) > length:
        halves = (_pick(builder, vector, range(start, start + count // 2)) for start in (0, count // 2))
        vector = builder.fadd(*halves, flags=_FLAGS)
    return vector


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: _Type) -> Any:
    if given == lanes:
        return value
    vector = context.get_value_type(lanes)
    first = builder.insert_element(vector(None), context.cast(builder, value, given, lanes.dtype), _INDEX(0))
    return _pick(builder, first, [0] * vector.count)


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    vector = context.get_value_type(signature.return_type)
    return builder.load(_address(context, builder, signature, arguments, vector), align=4)


@_primitive
def load(_: Any, array: Any, index: Any) -> Any:
    """Load the lanes that start at this index of a contiguous array."""
    return _Type(array.dtype, BYTES)(array, index), _load


@_primitive
def load_line(_: Any, array: Any, index: Any) -> Any:
    """Load only a cache line of lanes, for a loop that must keep several values in registers."""
    return _Type(array.dtype, LINE_BYTES)(array, index), _load


@_primitive
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(
            arguments[2], _address(context, builder, signature, arguments, arguments[2].type), align=4
        )

    return types.void(array, index, lanes), code


@_primitive
def accumulate(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Add the lanes to the FOLDED numbers at this index, whose sum then grows by theirs."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        folded = _fold(builder, arguments[2], FOLDED)
        address = _address(context, builder, signature, arguments, folded.type)
        builder.store(builder.fadd(builder.load(address, align=4), folded, flags=_FLAGS), address, align=4)

    return types.void(array, index, lanes), code


@_primitive
def total(_: Any, lanes: Any) -> Any:
    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.extract_element(_fold(builder, arguments[0], 1), _INDEX(0))

    return lanes.dtype(lanes), code


@_primitive
def spread(_: Any, number: Any) -> Any:
    """Put this number in every lane."""

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _spread(context, builder, arguments[0], number, signature.return_type)

    return _Type(number, BYTES)(number), code


def _teach(function: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    """Let `function` take two lanes, or lanes and a number."""

    @type_callable(function)
    def _(context: Any) -> Any:
        return lambda first, second: next((kind for kind in (first, second) if isinstance(kind, _Type)), None)

    def code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_spread(context, builder, *pair, signature.return_type) for pair in pairs))

    for pair in ((_Type, _Type), (_Type, types.Number), (types.Number, _Type)):
        lower_builtin(function, *pair)(code)


def larger(first: Lanes, second: Lanes) -> Lanes:
    return np.maximum(first, second)


def smaller(first: Lanes, second: Lanes) -> Lanes:
    return np.minimum(first, second)


for _function in (operator.add, operator.iadd):
    _teach(_function, lambda builder, a, b: builder.fadd(a, b, flags=_FLAGS))
_teach(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FLAGS))
_teach(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FLAGS))
_teach(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_teach(larger, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_teach(smaller, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


def zeros(rows: int, columns: int, dtype: Any) -> Any:
    """Make an array that starts on a cache line, so that no load straddles two."""
    raw = np.zeros(rows * columns + 16, dtype)
    start = -raw.ctypes.data % 64 // raw.itemsize
    return raw[start : start + rows * columns].reshape(rows, columns)


def whole_lanes(rows: Floats, length: int) -> Floats:
    """Make a copy whose rows are padded with zeros to a multiple of `length`."""
    padded: Floats = zeros(len(rows), -(-rows.shape[1] // length) * length, np.float64)
    padded[:, : rows.shape[1]] = rows
    return padded

"""Floats that stand for arrays: bits in a format, or an expression that is not rounded yet.

Whatever needs an expression's value tries up to three ways, each on the elements that the last left in doubt: the
host's own arithmetic, enclosures, and the exact interpreter's functions.
"""

from __future__ import annotations

import ast
import math
import operator
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from isa_db.execution.arrays import enclosures, formats, integers
from isa_db.execution.arrays.enclosures import Enclosure
from isa_db.execution.arrays.formats import F16, F32, F64
from isa_db.execution.arrays.graph import Array, Deferred, call
from isa_db.execution.arrays.integers import DOUBLE, WORD, Integer, Whole
from isa_db.isa.bits import ones
from isa_db.semantics.notation.reals import Real
from isa_db.semantics.notation.types import FloatType, IntegerType, Specials

_SINGLE_DIGITS, _DOUBLE_DIGITS = F32.fraction_bits + 1, F64.fraction_bits + 1
_HALFWAY = 1 << (F64.fraction_bits - F32.fraction_bits - 1)
_NATIVE: dict[object, Callable[..., Array]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    "sqrt": np.sqrt,
    "trunc": np.trunc,
    "floor": np.floor,
    "ceil": np.ceil,
    "round": np.rint,
    **dict.fromkeys(("min", "minnum", "minimum"), np.minimum),
    **dict.fromkeys(("max", "maxnum", "maximum"), np.maximum),
}
_forms = cache(enclosures.forms)
EXPRESSIBLE = frozenset(_forms(False))


class Float:
    """A value of a format."""

    __slots__ = ("bits", "type")

    def __init__(self, bits: Whole, type_: FloatType) -> None:
        self.bits = bits
        self.type = type_

    @property
    def array(self) -> Deferred:
        return integers.wrapped(self.bits, DOUBLE if self.type.width > WORD else WORD)

    @property
    def size(self) -> Whole:
        """The bits without the sign."""
        return integers.bit_and(self.bits, formats.sign_bit(self.type) - 1)


class Expression:
    """`name` is the notation's operator or function, and `exact` what the interpreter runs for it."""

    __slots__ = ("arguments", "exact", "name")

    def __init__(self, name: object, exact: Callable[..., Any], *arguments: Any) -> None:
        self.name = name
        self.exact = exact
        self.arguments = arguments


Leaves = dict[Any, Array]
"""The array of each Float and Integer that an expression has."""
_Way = Callable[[Leaves], tuple[Array, Any]]  # gives a result, and where that is in doubt


def _leaves_of(*values: Any) -> list[Float | Integer]:
    found: dict[Any, None] = {}
    for value in values:
        if isinstance(value, Expression):
            found |= dict.fromkeys(_leaves_of(*value.arguments))
        elif isinstance(value, Float | Integer):
            found[value] = None
    return list(found)


def _settled(values: Sequence[Any], ways: Sequence[_Way], exact: Callable[..., Any], wanted: Deferred) -> Deferred:
    """Works out a result by the quickest way that is sure of it.

    Each of `ways` also says which elements it is unsure of. Those go to the next way, and at last to `exact`. `wanted`
    says which elements matter, or is None for all.
    """
    leaves = _leaves_of(*values)

    def settle(wanted: Array | None, *arrays: Array, depth: int = 0) -> Array:
        result, doubt = ways[depth](dict(zip(leaves, arrays, strict=True)))
        if not doubt.any() or (wanted is not None and not (doubt := doubt & wanted).any()):
            return result
        shape = np.broadcast_shapes((1,), doubt.shape, *(array.shape for array in arrays))
        places = np.nonzero(np.broadcast_to(doubt, shape))
        few = [np.broadcast_to(array, shape)[places] for array in arrays]
        result = np.broadcast_to(result, shape).copy()
        result[places] = settle(None, *few, depth=depth + 1) if depth + 1 < len(ways) else one_by_one(few)
        return result

    def one_by_one(arrays: list[Array]) -> list[Any]:
        rows = list(zip(*(array.tolist() for array in arrays), strict=True))
        given = {row: dict(zip(leaves, row, strict=True)) for row in rows}
        results = {row: exact(*(_exactly(value, numbers) for value in values)) for row, numbers in given.items()}
        return [results[row] for row in rows]

    return call(settle, wanted, *(each.array if isinstance(each, Float) else integers.whole(each) for each in leaves))


def _exactly(value: Any, numbers: dict[Any, int]) -> Any:
    if isinstance(value, Expression):
        return value.exact(*(_exactly(each, numbers) for each in value.arguments))
    if isinstance(value, Float):
        return value.type.decode(numbers[value])
    return numbers[value] if isinstance(value, Integer) else value


def _digits(value: Any) -> int:
    """How many significand bits the value needs. An expression counts as needing more than a float64 has."""
    if isinstance(value, Float):
        return value.type.fraction_bits + 1
    if isinstance(value, Integer):
        return max(value.greatest, -value.least).bit_length()
    return _constant(value).digits if isinstance(value, int | Real) else _DOUBLE_DIGITS + 1


def _constant(number: int | Real) -> Enclosure:
    real = Real.of(number)
    nearest = F64.decode(F64.encode(real))
    high = np.array([F64.encode(real)], np.uint64).view(np.float64)
    if nearest.size != real.size:
        return Enclosure(high, error=np.full(1, np.inf), digits=_DOUBLE_DIGITS + 1)
    if not real.size:
        return Enclosure(high, digits=_DOUBLE_DIGITS if real.payload * (1 << F32.fraction_bits) % 1 else 1)
    if F32.convert(real).size != real.size:
        return Enclosure(high)
    numerator = real.size.numerator
    return Enclosure(high, digits=(numerator // (numerator & -numerator)).bit_length())


def _enclosing(value: Any, is_wide: bool) -> Callable[[Leaves], Enclosure]:
    if isinstance(value, Expression):
        if (form := _forms(is_wide).get(value.name)) is None:
            return lambda _: enclosures.UNKNOWN
        parts = [_enclosing(each, is_wide) for each in value.arguments]
        return lambda leaves: form(*(part(leaves) for part in parts))
    if not isinstance(value, Float | Integer):
        constant = _constant(value)
        return lambda _: constant
    digits = _digits(value)
    if isinstance(value, Float):
        return lambda leaves: Enclosure(formats.decode(leaves[value], value.type), digits=digits)

    def of_integer(leaves: Leaves) -> Enclosure:
        if digits <= _DOUBLE_DIGITS:
            return Enclosure(leaves[value].astype(np.float64), digits=digits)
        is_held = np.abs(leaves[value]) < 1 << _DOUBLE_DIGITS
        return Enclosure(np.where(is_held, leaves[value], 0).astype(np.float64), error=np.where(is_held, 0, np.inf))

    return of_integer


def _has_double(*values: Any) -> bool:
    return any(isinstance(leaf, Float) and leaf.type.width == DOUBLE for leaf in _leaves_of(*values))


def _monotonic(value: Any, function: Callable[[Array], Array], refuses: Callable[[Array], Any] | None = None) -> _Way:
    """Applies a monotonic function to both ends of an enclosure. Where the two results agree, that is exact."""
    enclose = _enclosing(value, _has_double(value))

    def way(leaves: Leaves) -> tuple[Array, Any]:
        enclosure = enclose(leaves)
        lower, upper = enclosure.ends()
        result = function(lower)
        doubt = np.False_ if lower is upper else (result != function(upper)) | enclosure.is_unknown()
        return result, (doubt | refuses(lower) if refuses else doubt)

    return way


def _native(value: Any, dtype: Any) -> Callable[[Leaves], Array]:
    if isinstance(value, Float):
        return lambda leaves: formats.native(leaves[value], value.type).astype(dtype, copy=False)
    if isinstance(value, Integer):
        return lambda leaves: leaves[value].astype(dtype)
    constant = _constant(value).high.astype(dtype).reshape(())
    return lambda _: constant


def _natively(value: Any, type_: FloatType) -> _Way | None:
    """Uses the host's own arithmetic if the value is a single operation, which it rounds as the GPU does.

    NaNs and ties between zeros are left to a slower way.
    """
    if type_.name not in (F16.name, F32.name, F64.name):
        return None
    dtype, unsigned = (np.float64, np.uint64) if type_.width == DOUBLE else (np.float32, np.uint32)
    if isinstance(value, Expression) and value.name == enclosures.QUIETED:
        return _natively(value.arguments[0], type_)
    is_expression = isinstance(value, Expression)
    function: Callable[..., Array] | None = _NATIVE.get(value.name) if is_expression else np.asarray
    operands = value.arguments if is_expression else (value,)
    if function is None or len(operands) > 2:
        return None
    # An f32 has over twice the digits of an f16, so rounding to it first does no harm.
    is_half = type_.name == F16.name
    most = type_.fraction_bits + 1 if is_expression else _SINGLE_DIGITS if is_half else _DOUBLE_DIGITS
    if max(map(_digits, operands)) > most or (is_half and is_expression and not all(map(_is_half, operands))):
        return _fused(value) if is_expression and type_.name == F32.name else None
    parts = [_native(each, dtype) for each in operands]
    is_choice = function in (np.minimum, np.maximum)

    def way(leaves: Leaves) -> tuple[Array, Any]:
        arrays = [part(leaves) for part in parts]
        result = function(*arrays)
        doubt = np.isnan(result)
        if is_choice:
            doubt |= arrays[0].view(unsigned) ^ arrays[1].view(unsigned) == 1 << (8 * result.itemsize - 1)
        return (result.astype(np.float16).view(np.uint16).astype(unsigned) if is_half else result.view(unsigned)), doubt

    return way


def _is_half(value: Any) -> bool:
    if isinstance(value, Float):
        return value.type.name == F16.name
    return isinstance(value, Integer) or F16.convert(value).size == Real.of(value).size


def _fused(value: Expression) -> _Way | None:
    """The product is exact in float64. Rounding the sum twice can only go wrong at a tie, or among the denormals."""
    if value.name is not ast.Add or getattr(product := value.arguments[0], "name", None) is not ast.Mult:
        return None
    operands = *product.arguments, value.arguments[1]
    if max(map(_digits, operands)) > _SINGLE_DIGITS:
        return None
    a, b, c = (_native(each, np.float64) for each in operands)
    smallest = np.finfo(np.float32).smallest_normal

    def way(leaves: Leaves) -> tuple[Array, Any]:
        product, addend = a(leaves) * b(leaves), c(leaves)
        total = product + addend
        result = total.astype(np.float32)
        doubt = total.view(np.uint64).astype(np.uint32) & (2 * _HALFWAY - 1) == _HALFWAY
        doubt |= ~(np.abs(result) > smallest)
        if doubt.any():  # Nothing goes wrong where the sum is exact.
            doubt &= (total - product != addend) | (total - addend != product)
        return result.view(np.uint32), doubt

    return way


def _to_double(value: Any) -> _Way:
    enclose = _enclosing(value, is_wide=True)

    def way(leaves: Leaves) -> tuple[Array, Any]:
        enclosure = enclose(leaves)
        high, reach = enclosure.high, enclosure.margin * (1 + 2.0**-40)
        return high.view(np.uint64), (enclosure.error != 0) & ~((high + reach == high) & (high - reach == high))

    return way


class Rounding(NamedTuple):
    """`wanted` gives the elements that matter, so that no time goes on what inactive lanes happen to hold."""

    wanted: Callable[[], Deferred]

    def to(self, value: Any, type_: FloatType) -> Float:
        """To nearest even."""
        if isinstance(value, Float) and value.type == type_:
            return value
        if type_.width == DOUBLE:
            general = _to_double(value)
        else:
            refuses = None if type_.specials is Specials.IEEE else partial(formats.is_refused, type_=type_)
            general = _monotonic(value, partial(formats.encode, type_=type_), refuses)
        ways = [way for way in (_natively(value, type_), general) if way]
        return Float(integers.of_bits(_settled([value], ways, type_.encode, self.wanted()), type_.width), type_)

    def toward_zero(self, value: Any, type_: FloatType, exact: Callable[..., Real]) -> Float:
        if type_.width == DOUBLE:
            return self.to(Expression(exact, exact, value, type_), type_)
        largest = float(type_.largest)

        def cut(values: Array) -> Array:
            held = np.where(np.isfinite(values), np.clip(values, -largest, largest), formats.quieted(values))
            return formats.encode(held, type_, np.floor)

        bits = _settled([value], [_monotonic(value, cut)], lambda real: type_.encode(exact(real, type_)), self.wanted())
        return Float(integers.of_bits(bits, type_.width), type_)

    def saturated(self, value: Any, type_: IntegerType) -> Whole:
        least, greatest = type_.saturate(-(1 << type_.width)), type_.saturate(1 << type_.width)

        def limit(values: Array) -> Array:
            return np.where(np.isnan(values), 0, np.clip(values, least, greatest)).astype(np.int64)

        way = _monotonic(value, limit) if type_.width <= WORD else lambda _: (np.zeros(1, object), np.True_)
        return integers.of_array(_settled([value], [way], type_.saturate, self.wanted()), least, greatest)

    def test(self, value: Any, name: str, exact: Callable[[Any], Any]) -> Whole:
        way = _monotonic(value, {"isnan": np.isnan, "isfinite": np.isfinite}[name])
        return integers.of_truth(_settled([value], [way], exact, self.wanted()))

    def compare(self, test: Callable[[Any, Any], Any], a: Any, b: Any, exact: Callable[..., Any]) -> Whole:
        digits = max(_digits(a), _digits(b))
        if digits <= _DOUBLE_DIGITS:
            dtype = np.float32 if digits <= _SINGLE_DIGITS else np.float64
            left, right = _native(a, dtype), _native(b, dtype)

            def natively(leaves: Leaves) -> tuple[Array, Any]:
                return test(left(leaves), right(leaves)), np.False_

            way: _Way = natively
        else:
            way = _comparing(test, *(_enclosing(each, _has_double(a, b)) for each in (a, b)))
        return integers.of_truth(_settled([a, b], [way], exact, self.wanted()))


def _comparing(test: Callable[[Any, Any], Any], *sides: Callable[[Leaves], Enclosure]) -> _Way:
    def way(leaves: Leaves) -> tuple[Array, Any]:
        a, b = (side(leaves) for side in sides)
        (a_lower, a_upper), (b_lower, b_upper) = a.ends(), b.ends()
        overlap = (a_lower <= b_upper) & (b_lower <= a_upper) & (a.margin + b.margin != 0)
        return test(a.high, b.high), overlap | a.is_unknown() | b.is_unknown()

    return way


def quieted(value: Float | Expression) -> Expression:
    return Expression(enclosures.QUIETED, lambda number: Real.of(number).quieted(), value)


def has_plain_sign(value: Any) -> bool:
    """Whether flipping its top bit negates it."""
    return isinstance(value, Float) and value.type.specials is Specials.IEEE


def negate(value: Float) -> Float:
    return Float(integers.bit_xor(value.bits, formats.sign_bit(value.type)), value.type)


def absolute(value: Float) -> Float:
    return Float(value.size, value.type)


def exponent(value: Float) -> Whole:
    return integers.field(value.bits, value.type.fraction_bits, value.type.exponent_bits)


def _infinity(type_: FloatType) -> int:
    return formats.largest_bits(type_) + 1


def is_nan(value: Float) -> Whole:
    """Of a format of IEEE's kind, as are the functions below."""
    return integers.compare(operator.gt, value.size, _infinity(value.type))


def is_finite(value: Float) -> Whole:
    return integers.compare(operator.lt, value.size, _infinity(value.type))


def flush(value: Float) -> Float:
    type_ = value.type
    is_normal = integers.bit_and(value.bits, ones(type_.exponent_bits) << type_.fraction_bits)
    return Float(integers.select(is_normal, value.bits, integers.bit_and(value.bits, formats.sign_bit(type_))), type_)


def classify(value: Float) -> Whole:
    type_, size = value.type, value.size
    from_zero: Whole = 0
    for threshold in (1, 1 << type_.fraction_bits, _infinity(type_)):
        from_zero = integers.add(from_zero, integers.compare(operator.ge, size, threshold))
    is_negative = integers.shift_right(value.bits, type_.width - 1)
    number = integers.select(is_negative, integers.subtract(5, from_zero), integers.add(6, from_zero))
    return integers.select(is_nan(value), integers.field(size, type_.fraction_bits - 1, 1), number)


def frexp_exponent(value: Float) -> Whole:
    def exponents(bits: Array) -> Array:
        values = formats.native(bits, value.type)
        return np.where(np.isfinite(values), np.frexp(values)[1], 0)

    reach = value.type.bias + value.type.fraction_bits + 2
    return integers.of_array(call(exponents, value.array), -reach, reach)


POWER_OF_TWO = FloatType("e8m0", F32.exponent_bits + 1, 0, F32.bias + 1, Specials.ALL_ONES)


def scale(value: Float) -> Float:
    """In a format with no fraction, so that products and quotients with it are known to be exact."""
    stored = exponent(value)
    is_highest = integers.compare(operator.eq, stored, ones(F32.exponent_bits))
    return Float(
        integers.select(is_highest, POWER_OF_TWO.encode(Real.of(math.nan)), integers.add(stored, 1)), POWER_OF_TWO
    )

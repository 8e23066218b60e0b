"""The notation's operators and functions, on values that may stand for arrays.

What is known while compiling is an ordinary number, and goes through the exact interpreter's own functions.
"""

import ast
import operator
from collections.abc import Callable, Collection, Sequence
from functools import partial, reduce
from typing import Any

from isa_db.execution.arrays import floats, formats, integers
from isa_db.execution.arrays.floats import Expression, Float, Rounding
from isa_db.execution.arrays.integers import WORD, Integer, Whole
from isa_db.isa.bits import ones
from isa_db.isa.formulas import Convention
from isa_db.semantics.binding.mode import FloatMode
from isa_db.semantics.notation.functions import OF_NUMBERS
from isa_db.semantics.notation.interpreter import OPERATORS
from isa_db.semantics.notation.reals import INFINITY, Real
from isa_db.semantics.notation.types import FloatType, FormulaError, IntegerType, ScalarType, Specials

Value = Any
"""A number, a type, an Integer, a Float or an Expression, or a list of numbers of any of these kinds."""

_TESTS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_OF_INTEGERS: dict[object, Callable[..., Whole]] = {
    ast.Add: integers.add,
    ast.Sub: integers.subtract,
    ast.Mult: integers.multiply,
    ast.FloorDiv: integers.divide,
    ast.Mod: integers.remainder,
    ast.LShift: integers.shift_left,
    ast.RShift: integers.shift_right,
    ast.BitAnd: integers.bit_and,
    ast.BitOr: integers.bit_or,
    ast.BitXor: integers.bit_xor,
    ast.USub: partial(integers.subtract, 0),
    ast.Invert: integers.invert,
    **{name: partial(integers.compare, test) for name, test in _TESTS.items()},
    "mask": integers.mask,
    "signed": integers.signed,
    "popcount": integers.popcount,
    "bit_length": integers.bit_length,
    "trailing_zeros": integers.trailing_zeros,
    "reverse": integers.reverse,
    "truth_table": integers.truth_table,
    "abs": integers.absolute,
    "min": lambda *numbers: reduce(integers.least_of, numbers),
    "max": lambda *numbers: reduce(integers.greatest_of, numbers),
    "median": integers.median,
}
_OF_STORED_FLOATS: dict[object, Callable[[Float], Value]] = {
    ast.USub: floats.negate,
    "abs": floats.absolute,
    "flush": floats.flush,
    "exponent": floats.exponent,
    "frexp_exponent": floats.frexp_exponent,
    "classify": floats.classify,
    "scale": floats.scale,
    "isnan": floats.is_nan,
    "isfinite": floats.is_finite,
}
_PENDING = Integer, Float, Expression


class Packed(list[Value]):
    """Elements that are still just as they lay in these words, which a matrix product can take whole."""

    def __init__(self, words: Sequence[Whole], type_: ScalarType, count: int) -> None:
        fields = integers.regroup(((word, WORD) for word in words), type_.width, count)
        super().__init__(from_bits(bits, type_) for bits in fields)
        self.words = words
        self.type = type_


def is_pending(value: Value) -> bool:
    return isinstance(value, _PENDING)


def listed(value: Value) -> list[Value]:
    return value if isinstance(value, list) else [value]


def whole_number(value: Value) -> Whole:
    if not isinstance(value, int | Integer):
        raise FormulaError("an integer is needed where there is none")
    return value


def from_bits(bits: Whole, type_: ScalarType) -> Value:
    if isinstance(bits, int):
        return type_.decode(bits & ones(type_.width))
    if isinstance(type_, FloatType):
        return Float(integers.field(bits, 0, type_.width), type_)
    return integers.signed(bits, type_.width) if type_.is_signed else integers.field(bits, 0, type_.width)


def each(function: Callable[..., Value], *arguments: Value) -> Value:
    """Element by element where there are lists, with the other arguments alike for all."""
    lengths = [len(argument) for argument in arguments if isinstance(argument, list)]
    if not lengths:
        return function(*arguments)
    columns = (argument if isinstance(argument, list) else [argument] * lengths[0] for argument in arguments)
    return [function(*row) for row in zip(*columns, strict=True)]


def select(condition: Whole, a: Value, b: Value) -> Value:
    if isinstance(condition, int):
        return a if condition else b
    if isinstance(a, int | Integer) and isinstance(b, int | Integer):
        return integers.select(condition, a, b)
    if stored := next((arm for arm in (a, b) if isinstance(arm, Float)), None):
        a_bits, b_bits = (_bits_if_held(arm, stored.type) for arm in (a, b))
        if a_bits is not None and b_bits is not None:
            return Float(integers.select(condition, a_bits, b_bits), stored.type)
    return Expression(ast.IfExp, lambda chosen, a, b: a if chosen else b, integers.is_set(condition), a, b)


def _bits_if_held(value: Value, type_: FloatType) -> Whole | None:
    if is_pending(value):
        return value.bits if isinstance(value, Float) and value.type == type_ else None
    real = Real.of(value)
    if type_.specials is not Specials.IEEE or (held := type_.decode(type_.encode(real))).size != real.size:
        return None
    return type_.encode(real) if held.payload == real.payload else None


def choose(options: Sequence[Value], index: Whole) -> Value:
    """Selects `options[index]` in each lane. Each round halves the options, by one bit of the index."""
    least, greatest = integers.bounds(index)
    if least < 0:
        raise FormulaError("an index into a list may be negative")
    options, bit = list(options[: greatest + 1]), 0
    while len(options) > 1:
        is_odd = integers.is_set(integers.bit_and(index, 1 << bit))
        pairs = zip(options[::2], [*options[1::2], options[-1]], strict=False)
        options, bit = [even if even is odd else select(is_odd, odd, even) for even, odd in pairs], bit + 1
    return options[0]


class Arithmetic:
    def __init__(self, rounding: Rounding) -> None:
        self._rounding = rounding

    def apply(self, name: object, *arguments: Value) -> Value:
        """An operator by its class in `ast`, or a function by its name."""
        exact: Callable[..., Any] = OPERATORS[name] if isinstance(name, type) else OF_NUMBERS[str(name)]
        if not any(map(is_pending, arguments)):
            return exact(*arguments)
        first, last = arguments[0], arguments[-1]
        match name:
            case ast.Not:
                return integers.is_clear(self.truth(first))
            case "from_bits":
                return from_bits(whole_number(first), last)
            case "to_bits":
                return self.to_bits(first, last)
            case "saturate":
                return self.saturate(first, last)
            case "toward_zero":
                return self._rounding.toward_zero(first, last, exact)
            case "flush" if len(arguments) > 1:
                return select(self.truth(last), self.apply(name, first), first) if last != 0 else first
            case "stochastic":
                return self._rounding.to(Expression(name, exact, *arguments), last)
        if all(isinstance(argument, int | Integer) for argument in arguments):
            if name in _OF_INTEGERS:
                return _OF_INTEGERS[name](*arguments)
            if name is ast.Pow and first == 2:
                return self.apply("ldexp", 1, last) if last.least < 0 else integers.shift_left(1, last)
            if isinstance(exact(*(1 for _ in arguments)), int):
                return integers.each(exact, *arguments)
        if name in _TESTS:
            return self._rounding.compare(_TESTS[name], first, last, exact)
        if name in _OF_STORED_FLOATS and floats.has_plain_sign(first):
            return _OF_STORED_FLOATS[name](first)
        if name in ("isnan", "isfinite"):
            return self._rounding.test(first, str(name), exact)
        if name in _OF_INTEGERS and name not in floats.EXPRESSIBLE:
            raise FormulaError("an integer is needed where there is none")
        return Expression(name, exact, *arguments)

    def truth(self, value: Value) -> Whole:
        """0 or 1."""
        if isinstance(value, list):
            raise FormulaError("it has a list where one number is needed")
        if not is_pending(value):
            return int(bool(value))
        return integers.is_set(value) if isinstance(value, Integer) else whole_number(self.apply(ast.NotEq, value, 0))

    def to_bits(self, value: Value, type_: ScalarType) -> Whole:
        if not is_pending(value):
            return type_.encode(value)
        if isinstance(type_, FloatType):
            return self._rounding.to(value, type_).bits
        return integers.field(whole_number(value), 0, type_.width)

    def convert(self, type_: ScalarType, value: Value) -> Value:
        if not is_pending(value):
            return type_.convert(value)
        if isinstance(type_, IntegerType):
            return from_bits(whole_number(value), type_)
        is_arithmetic = isinstance(value, Expression) and value.name in (ast.Add, ast.Sub, ast.Mult, ast.Div)
        if is_arithmetic or isinstance(value, Integer):
            return self._rounding.to(value, type_)
        return self._rounding.to(floats.quieted(value), type_)

    def saturate(self, value: Value, type_: IntegerType) -> Whole:
        if not is_pending(value):
            return type_.saturate(value)
        if not isinstance(value, Integer):
            return self._rounding.saturated(value, type_)
        least, greatest = (type_.saturate(sign << type_.width) for sign in (-1, 1))
        return integers.least_of(integers.greatest_of(value, least), greatest)

    def limit(self, value: Value, type_: FloatType, mode: FloatMode, conventions: Collection[Convention]) -> Value:
        """The same as `FloatMode.limit`, for arrays. It asks that method whether an infinity stays infinite."""
        if not is_pending(value):
            return mode.limit(Real.of(value), type_, conventions) if mode.saturates(type_) else value
        if not mode.saturates(type_):
            return value
        held = self.apply("minimum", self.apply("maximum", value, -type_.largest), type_.largest)
        if mode.limit(INFINITY, type_, conventions).is_infinite:
            return select(self.truth(self.apply("isfinite", value)), held, value)
        return select(self.truth(self.apply("isnan", value)), value, held)


def clamped(bits: Whole, type_: FloatType, zeroes_nan: bool) -> Whole:
    """Into [0, 1]. Rounding first changes nothing, as both ends are values of every format."""
    if type_.specials is not Specials.IEEE:
        raise FormulaError(f"no manual says what clamp does to {type_.name}")
    is_beyond = integers.compare(operator.gt, bits, formats.largest_bits(type_) + 1)
    held = integers.select(is_beyond, 0, integers.least_of(bits, type_.encode(1)))
    return held if zeroes_nan else integers.select(floats.is_nan(Float(bits, type_)), bits, held)

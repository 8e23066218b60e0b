"""The functions that a formula may call. docs/formulas.md describes each."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial, reduce
from typing import TypeVar

from isa_db.isa.bits import ones, signed
from isa_db.semantics.notation import reals
from isa_db.semantics.notation.reals import INFINITY, NAN, Number, Real, Stored, first_nan, power_of_two, rank
from isa_db.semantics.notation.types import FloatType, FormulaError, IntegerType, OperandType, ScalarType, integer

MOST_BITS = 8192  # of any number; an f64 product and sum needs about half
LONGEST_LIST = 128
_BEYOND_EVERY_FORMAT = 2200  # an exponent that takes any f64 out of range
_SQUARE_ROOT_BITS = 160
_TWO_OVER_PI_BITS = 1200  # as many as the hardware's table has
_WORD = IntegerType("b32", 32, is_plain_bits=True)

Choose = Callable[..., Number]
_Value = TypeVar("_Value")


def bit_count(number: object) -> int:
    """A count that is safe to shift by."""
    if not 0 <= integer(number) <= MOST_BITS:
        raise FormulaError(f"a count of bits must be from 0 to {MOST_BITS}")
    return integer(number)


def bounded(value: _Value) -> _Value:
    """Refuses a number that is too long to go on working with."""
    size = (value.size or 0) if isinstance(value, Real) else value if isinstance(value, int) else 0
    if max(size.numerator.bit_length(), size.denominator.bit_length()) > MOST_BITS:
        raise FormulaError(f"it makes a number of more than {MOST_BITS} bits")
    return value


def _signed(bits: int, width: int) -> int:
    return signed(integer(bits), width) if bit_count(width) else 0


def _reverse(bits: int, width: int) -> int:
    return int(f"{integer(bits) & ones(bit_count(width)):0{width}b}"[::-1], 2)


def _truth_table(table: int, a: int, b: int, c: int) -> int:
    rows = ((a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c) for row in range(8))
    return sum(row for index, row in enumerate(rows) if (table >> index) & 1)


def _number_wins(choose: Choose, *numbers: Number) -> Number:
    """IEEE 754-2019's minimumNumber and maximumNumber, which suit integers too."""
    found = [number for number in numbers if not Real.of(number).is_nan]
    return choose(found, key=rank) if found else Real.of(numbers[0]).quieted()


def _signalling_nan_wins(choose: Choose, a: Number, b: Number) -> Number:
    """IEEE 754-2008's minNum and maxNum."""
    signalling = (real for real in map(Real.of, (a, b)) if real.is_signalling)
    return first_nan(*signalling) or _number_wins(choose, a, b)


def _nan_wins(choose: Choose, a: Number, b: Number) -> Number:
    """IEEE 754-2019's minimum and maximum."""
    nans = [real for real in map(Real.of, (a, b)) if real.is_nan]
    return _signalling_nan_wins(choose, nans[0], nans[-1]) if nans else choose(a, b, key=rank)


def _median(a: Number, b: Number, c: Number) -> Number:
    """Removes the first of the largest numbers, where -0 equals +0, and gives the larger of the other two."""
    numbers = [a, b, c]
    numbers.remove(max(numbers, key=lambda number: Real.of(number).value))
    return max(numbers, key=rank)


def _whole(rounding: Callable[[Fraction | float], int], number: Number) -> Real:
    real = Real.of(number)
    return real.quieted() if real.size is None else Real(real.is_negative, Fraction(abs(rounding(real.value))))


def _stored(number: Number) -> Stored:
    if not isinstance(number, Real) or number.stored is None:
        raise FormulaError("a float must be rounded to a type before its exponent can be read")
    return number.stored


def flush(real: Real, applies: Number = 1) -> Real:
    is_lost = _stored(real).is_denormal and applies
    return replace(real, size=Fraction(0), stored=Stored(0, is_denormal=False)) if is_lost else real


def _classify(number: Number) -> int:
    real = Real.of(number)
    if real.is_nan:
        return 0 if real.is_signalling else 1
    from_zero = 3 if real.is_infinite else 0 if not real else 1 if _stored(real).is_denormal else 2
    return 5 - from_zero if real.is_negative else 6 + from_zero


def _frexp_exponent(number: Number) -> int:
    size = Real.of(number).size
    return reals.floor_log2(size) + 1 if size else 0


def _ldexp(number: Number, exponent: int) -> Real:
    limited = min(max(integer(exponent), -_BEYOND_EVERY_FORMAT), _BEYOND_EVERY_FORMAT)
    return reals.multiply(Real.of(number), Real.of(power_of_two(limited)))


def _scale(number: Number) -> Real:
    exponent = _stored(number).exponent
    return NAN if exponent == 255 else _ldexp(1, exponent - 127)


def _toward_zero(number: Number, type_: FloatType) -> Real:
    real = Real.of(number).quieted()
    if real.size is not None:
        real = replace(real, size=min(real.size, Fraction(type_.largest.value)))
    return type_.decode(type_.encode(real, math.floor))


def _stochastic(number: Number, chance: Real, type_: FloatType) -> Real:
    return type_.decode(type_.encode(Real.of(number).quieted(), lambda steps: math.floor(steps + chance.value)))


def _sqrt(number: Number) -> Real:
    """Close enough that rounding it to any format gives what rounding the true root would."""
    real = Real.of(number)
    if real.is_negative and real and not real.is_nan:
        return NAN
    if not real.size:
        return real.quieted()
    square = (real.size.numerator * real.size.denominator) << (2 * _SQUARE_ROOT_BITS)
    return Real.of(Fraction(math.isqrt(square), real.size.denominator << _SQUARE_ROOT_BITS))


def _in_double(function: Callable[[float], float], number: Number) -> Real:
    """For functions that the hardware only approximates, and has for no format wider than f32."""
    real = Real.of(number)
    return first_nan(real) or Real.of(function(float(real)))


def _exp2(x: float) -> float:
    return math.inf if x >= 1024 else math.exp2(x)


def _log2(x: float) -> float:
    return math.log2(x) if x > 0 else -math.inf if x == 0 else math.nan


def _sin_turns(turns: float) -> float:
    if math.isinf(turns):
        return math.nan
    halves = round(2 * turns)
    rest = turns - halves / 2
    if not rest:
        return 0.0 if turns else turns  # only -0 gives -0
    return math.sin(math.tau * (-rest if halves % 2 else rest))


def _cos_turns(turns: float) -> float:
    return math.nan if math.isinf(turns) else _sin_turns(0.25 - abs(math.remainder(turns, 1)))


@cache
def _two_over_pi_digits() -> int:
    """By Machin's formula, with spare bits for the truncated terms."""
    one = 1 << (_TWO_OVER_PI_BITS + 64)

    def arctan_of_inverse(x: int) -> int:
        return sum((-1) ** (odd // 2) * (one // x**odd // odd) for odd in range(1, _TWO_OVER_PI_BITS // 2, 2))

    pi = 16 * arctan_of_inverse(5) - 4 * arctan_of_inverse(239)
    return ((2 * one) << _TWO_OVER_PI_BITS) // pi


def _from_bits(bits: int, type_: ScalarType) -> Number:
    return type_.decode(integer(bits) & ones(type_.width))


def _range(*bounds: int) -> list[Number]:
    return list(range(*bounds)[: LONGEST_LIST + 1])


def _sum(numbers: list[Number]) -> Number:
    if all(isinstance(number, int) for number in numbers):
        return sum(map(integer, numbers))
    return reduce(lambda total, real: bounded(reals.add(total, real)), map(Real.of, numbers))


def _unpack(words: list[int], type_: ScalarType, count: int) -> list[Number]:
    bits = OperandType(_WORD, len(words)).pack(list(words))
    return OperandType(type_, min(count, LONGEST_LIST + 1)).unpack(bits)


CONSTANTS = {"inf": INFINITY, "nan": NAN}

OF_LISTS: dict[str, Callable[..., Number | list[Number]]] = {
    "sum": _sum,
    "any": any,
    "range": _range,
    "unpack": _unpack,
}

OF_NUMBERS: dict[str, Callable[..., Number]] = {
    "mask": lambda width: ones(bit_count(width)),
    "signed": _signed,
    "popcount": int.bit_count,
    "bit_length": int.bit_length,
    "trailing_zeros": lambda bits: (integer(bits) & -bits).bit_length() - 1,
    "reverse": _reverse,
    "truth_table": _truth_table,
    "abs": abs,
    "min": partial(_number_wins, min),
    "max": partial(_number_wins, max),
    "minnum": partial(_signalling_nan_wins, min),
    "maxnum": partial(_signalling_nan_wins, max),
    "minimum": partial(_nan_wins, min),
    "maximum": partial(_nan_wins, max),
    "median": _median,
    "trunc": partial(_whole, math.trunc),
    "floor": partial(_whole, math.floor),
    "ceil": partial(_whole, math.ceil),
    "round": partial(_whole, round),
    "saturate": lambda number, type_: IntegerType.saturate(type_, number),
    "toward_zero": _toward_zero,
    "stochastic": _stochastic,
    "flush": flush,
    "largest": lambda type_: type_.largest,
    "from_bits": _from_bits,
    "to_bits": lambda number, type_: type_.encode(number),
    "isnan": lambda number: Real.of(number).is_nan,
    "isfinite": lambda number: Real.of(number).size is not None,
    "classify": _classify,
    "copysign": lambda size, sign: replace(Real.of(size), is_negative=Real.of(sign).is_negative),
    "exponent": lambda number: _stored(number).exponent,
    "frexp_exponent": _frexp_exponent,
    "ldexp": _ldexp,
    "scale": _scale,
    "sqrt": _sqrt,
    "exp2": partial(_in_double, _exp2),
    "log2": partial(_in_double, _log2),
    "tanh": partial(_in_double, math.tanh),
    "sin_turns": partial(_in_double, _sin_turns),
    "cos_turns": partial(_in_double, _cos_turns),
    "two_over_pi": lambda count: (_two_over_pi_digits() << bit_count(count)) >> _TWO_OVER_PI_BITS,
}

"""Arithmetic on pairs of float64 that knows how far it may be from the exact result.

That nearly always settles how a result rounds. An infinite error leaves the element to the exact interpreter.
"""

import ast
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from isa_db.execution.arrays.formats import INVALID, is_signalling, quieted
from isa_db.execution.arrays.graph import Array

NONE: Any = np.float64(0)  # told by its identity, which saves whole passes over the arrays
QUIETED = "quieted"  # the first step of a conversion, which the notation has no word for
_DIGITS = 53
_LAST_PLACE = 2.0**-52
_LAST_PLACE_OF_PAIR = 2.0**-100
_LIBRARY_ERROR = 2.0**-48  # of exp2 and its like, between numpy and the C library
_SMALLEST_SAFE = 2.0**-900  # below it, the low part of a pair may underflow
_SPLITTER = 2.0**27 + 1
_EXPONENT_REACH = 2200


class Enclosure(NamedTuple):
    """The exact value is within `error` of `high + low`, whose nearest float64 is `high`."""

    high: Array
    low: Array = NONE
    error: Array = NONE
    digits: int = _DIGITS  # of the significand; fewer only for a value that is far from the ends of float64's range

    @property
    def is_plain(self) -> bool:
        return self.low is NONE and self.error is NONE

    @property
    def margin(self) -> Array:
        """How far the exact value may be from `high`."""
        return self.error if self.low is NONE else np.abs(self.low) + self.error

    def ends(self) -> tuple[Array, Array]:
        if self.is_plain:
            return self.high, self.high
        margin = self.margin
        is_exact, reach = margin == 0, 2 * margin + np.abs(self.high) * _LAST_PLACE
        return np.where(is_exact, self.high, self.high - reach), np.where(is_exact, self.high, self.high + reach)

    def is_unknown(self) -> Array:
        return np.asarray(~(self.error < np.inf))


UNKNOWN = Enclosure(np.zeros(1), error=np.full(1, np.inf))


def _two_sum(a: Array, b: Array) -> tuple[Array, Array]:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _halves(a: Array) -> tuple[Array, Array]:
    spread = a * _SPLITTER
    high = spread - (spread - a)
    return high, a - high


def _two_product(a: Array, b: Array) -> tuple[Array, Array]:
    product, (a_high, a_low), (b_high, b_low) = a * b, _halves(a), _halves(b)
    return product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low


def _paired(high: Array, low: Array) -> tuple[Array, Array]:
    """The sum as a high and a low part. A low part of zero is not added, since that would turn -0 into +0."""
    total, rest = _two_sum(high, low)
    return np.where(low == 0, high, total), rest


def _finished(result: Enclosure, plain: Array, operands: tuple[Enclosure, ...], is_pole: Any = False) -> Enclosure:
    """Corrects the elements that are infinite or NaN. `plain` is the operation on the high parts alone."""
    is_special = ~np.isfinite(result.high if result.is_plain else result.high + result.margin)
    if not is_special.any():
        return result
    high, is_expected, is_sure = np.where(np.isnan(plain), INVALID, plain), is_pole, True
    for operand in reversed(operands):
        high = np.where(np.isnan(operand.high), quieted(operand.high), high)
        is_expected = is_expected | ~np.isfinite(operand.high)
        is_sure = is_sure & ((operand.error == 0) | (2 * operand.error < np.abs(operand.high)))
    high = np.where(is_special, high, result.high)
    if result.is_plain:
        return result._replace(high=high)
    error = np.where(is_special, np.where(is_expected & is_sure, 0, np.inf), result.error)
    return Enclosure(high, np.where(is_special, 0, result.low), error)


def _unless_tiny(error: Array, *values: Array, is_zero: Array) -> Array:
    is_tiny = reduce(np.logical_or, (np.abs(value) < _SMALLEST_SAFE for value in values))
    return np.where(is_tiny & ~is_zero, np.inf, error)


def _relative(size: Array, a: Enclosure) -> Array:
    """`size` as a share of the value, doubled because a quotient or a root may enlarge it. Infinite if too large."""
    if size is NONE:
        return size  # type: ignore[no-any-return]
    ratio = size / np.abs(a.high)
    return np.where(size == 0, 0, np.where(ratio < 0.125, 2 * ratio, np.inf))


def negate(a: Enclosure) -> Enclosure:
    return a._replace(high=-a.high, low=a.low if a.low is NONE else -a.low)


def add(a: Enclosure, b: Enclosure) -> Enclosure:
    total, rest = _two_sum(a.high, b.high)
    high, error = total, NONE if a.error is b.error is NONE else a.error + b.error
    if a.low is not NONE or b.low is not NONE:
        lows, lost = _two_sum(a.low, b.low)
        rest, also_lost = _two_sum(rest, lows)
        high, rest = _paired(total, rest)
        error = error + np.abs(lost) + np.abs(also_lost)
    return _finished(Enclosure(high, rest, error), total, (a, b))


def subtract(a: Enclosure, b: Enclosure) -> Enclosure:
    return add(a, negate(b)._replace(high=np.where(np.isnan(b.high), b.high, -b.high)))


def multiply(a: Enclosure, b: Enclosure) -> Enclosure:
    if a.digits + b.digits < _DIGITS:
        product = a.high * b.high
        return _finished(Enclosure(product, digits=a.digits + b.digits), product, (a, b))
    product, rest = _two_product(a.high, b.high)
    error = NONE
    if not (a.is_plain and b.is_plain):
        a_margin, b_margin = a.margin, b.margin
        error = 2 * (np.abs(a.high) * b_margin + np.abs(b.high) * a_margin + a_margin * b_margin)
    error = _unless_tiny(error, product, is_zero=(a.high == 0) | (b.high == 0))
    return _finished(Enclosure(product, rest, error), product, (a, b))


def divide(a: Enclosure, b: Enclosure, is_wide: bool) -> Enclosure:
    quotient = a.high / b.high
    if b.digits == 1 and a.digits < _DIGITS:
        return _finished(Enclosure(quotient, digits=a.digits), quotient, (a, b))
    if is_wide:
        product, rest = _two_product(quotient, b.high)
        high, low = _paired(quotient, (a.high - product - rest + a.low - quotient * b.low) / b.high)
        relative = _LAST_PLACE_OF_PAIR + _relative(a.error, a) + _relative(b.error, b)
    else:
        high, low, relative = quotient, NONE, _LAST_PLACE + _relative(a.margin, a) + _relative(b.margin, b)
    error = _unless_tiny(np.abs(quotient) * relative, quotient, a.high, is_zero=(a.high == 0) | np.isinf(b.high))
    return _finished(Enclosure(high, low, error), quotient, (a, b), is_pole=b.high == 0)


def square_root(a: Enclosure, is_wide: bool) -> Enclosure:
    root = np.sqrt(a.high)
    high, low, relative = root, NONE, _LAST_PLACE + _relative(a.margin, a)
    if is_wide:
        square, rest = _two_product(root, root)
        high, low = _paired(root, (a.high - square - rest + a.low) / (2 * root))
        relative = _LAST_PLACE_OF_PAIR + _relative(a.error, a)
    error = _unless_tiny(root * relative, a.high, is_zero=a.high == 0)
    return _finished(Enclosure(high, low, error), root, (a,), is_pole=a.high <= 0)


def _ldexp(a: Enclosure, count: Enclosure) -> Enclosure:
    exponent = np.clip(count.high, -_EXPONENT_REACH, _EXPONENT_REACH).astype(np.int32)
    high, low, error = (np.ldexp(part, exponent) for part in a[:3])
    error = _unless_tiny(error, high, is_zero=(a.high == 0) | (exponent == 0))
    return _finished(Enclosure(high, low, error), high, (a,))


def _approximated(function: Callable[[Array], Array], a: Enclosure) -> Enclosure:
    if not a.is_plain:
        return UNKNOWN
    values = function(a.high)
    return _finished(Enclosure(values, error=np.abs(values) * _LIBRARY_ERROR), values, (a,), is_pole=True)


def _sin_turns(turns: Array) -> Array:
    halves = np.rint(2 * turns)
    rest = turns - halves / 2
    sine = np.sin(2 * np.pi * np.where(halves % 2, -rest, rest))
    return np.where(turns == 0, turns, np.where(rest == 0, 0, sine))


def _cos_turns(turns: Array) -> Array:
    return _sin_turns(0.25 - np.abs(turns - np.rint(turns)))


def _whole(rounding: np.ufunc, a: Enclosure) -> Enclosure:
    lower, upper = (np.where(np.isnan(end), quieted(end), rounding(end)) for end in a.ends())
    if a.is_plain:
        return Enclosure(lower, digits=a.digits)
    return Enclosure(lower, error=np.where(a.is_unknown() | (lower.view(np.int64) != upper.view(np.int64)), np.inf, 0))


def select(condition: Array, a: Enclosure, b: Enclosure) -> Enclosure:
    high, low, error = (x if x is y else np.where(condition, x, y) for x, y in zip(a[:3], b[:3], strict=True))
    return Enclosure(high, low, error, max(a.digits, b.digits))


def _doubted(a: Enclosure, where: Array) -> Enclosure:
    return a._replace(error=np.where(where, np.inf, a.error), digits=_DIGITS)


def _copysign(size: Enclosure, sign: Enclosure) -> Enclosure:
    result = select(np.signbit(size.high) == np.signbit(sign.high), size, negate(size))
    if size.error is sign.error is NONE:
        return result
    return _doubted(result, ~np.isfinite(_relative(size.error, size) + _relative(sign.error, sign)))


def _absolute(a: Enclosure) -> Enclosure:
    return select(np.signbit(a.high), negate(a), a)


def _extreme(is_least: bool, nan_wins: Callable[[Array], Any], a: Enclosure, b: Enclosure) -> Enclosure:
    """`nan_wins` says which NaNs win over a number. Of two that do, a signalling one comes first."""
    x, y = (a.high, b.high) if is_least else (b.high, a.high)
    takes_b = (y < x) | ((x == y) & np.signbit(y) & ~np.signbit(x))
    a_is_nan, b_is_nan = np.isnan(a.high), np.isnan(b.high)
    takes_b = np.where(a_is_nan, ~b_is_nan & ~nan_wins(a.high), np.where(b_is_nan, nan_wins(b.high), takes_b))
    takes_b = takes_b | (nan_wins(b.high) & is_signalling(b.high) & ~is_signalling(a.high))
    result = select(takes_b, b, a)
    result = result._replace(high=quieted(result.high))
    if a.is_plain and b.is_plain:
        return result
    (a_lower, a_upper), (b_lower, b_upper) = a.ends(), b.ends()
    overlap = (a_lower <= b_upper) & (b_lower <= a_upper) & (a.margin + b.margin != 0)
    return _doubted(result, overlap | a.is_unknown() | b.is_unknown())


def _extremes(is_least: bool, nan_wins: Callable[[Array], Any]) -> Callable[..., Enclosure]:
    return lambda *values: reduce(partial(_extreme, is_least, nan_wins), values)


def _no_nan(_: Array) -> Any:
    return np.False_


def _median(a: Enclosure, b: Enclosure, c: Enclosure) -> Enclosure:
    if not (a.is_plain and b.is_plain and c.is_plain):
        return UNKNOWN
    drops_a = (a.high >= b.high) & (a.high >= c.high)
    return _extreme(False, _no_nan, select(drops_a, b, a), select(drops_a | (b.high >= c.high), c, b))


def forms(is_wide: bool) -> dict[object, Callable[..., Enclosure]]:
    """By the notation's operator or function. Only what involves an f64 needs quotients and roots as pairs."""
    return {
        ast.Add: add,
        ast.Sub: subtract,
        ast.Mult: multiply,
        ast.Div: partial(divide, is_wide=is_wide),
        ast.USub: negate,
        ast.IfExp: lambda condition, a, b: select(condition.high != 0, a, b),
        QUIETED: lambda a: a._replace(high=quieted(a.high)),
        "abs": _absolute,
        "copysign": _copysign,
        "sqrt": partial(square_root, is_wide=is_wide),
        "ldexp": _ldexp,
        "trunc": partial(_whole, np.trunc),
        "floor": partial(_whole, np.floor),
        "ceil": partial(_whole, np.ceil),
        "round": partial(_whole, np.rint),
        "exp2": partial(_approximated, np.exp2),
        "log2": partial(_approximated, np.log2),
        "tanh": partial(_approximated, np.tanh),
        "sin_turns": partial(_approximated, _sin_turns),
        "cos_turns": partial(_approximated, _cos_turns),
        "min": _extremes(True, _no_nan),
        "max": _extremes(False, _no_nan),
        "minnum": _extremes(True, is_signalling),
        "maxnum": _extremes(False, is_signalling),
        "minimum": _extremes(True, np.isnan),
        "maximum": _extremes(False, np.isnan),
        "median": _median,
    }

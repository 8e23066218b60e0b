"""Integers of any size, held in the narrowest arrays that give the bits which are asked for.

Each knows its least and greatest value. The low 32 bits of a sum or a product need only the low 32 bits of its terms,
so most instructions never leave uint32. What fits no machine type falls back to arrays of Python's integers.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from isa_db.execution.arrays.graph import Array, Deferred, Node, call, cast, view
from isa_db.isa.bits import ones

WORD = 32
DOUBLE = 64
_UNLIMITED = 0  # the width of Python's integers
_MOST_SHIFT = 8192
_MANY = 1024
_UNSIGNED: dict[int, Any] = {WORD: np.uint32, DOUBLE: np.uint64, _UNLIMITED: object}
_SIGNED: dict[int, Any] = {WORD: np.int32, DOUBLE: np.int64, _UNLIMITED: object}


class Integer:
    """`make` gives the value modulo 2 to the power of a width, in the unsigned type of that width."""

    __slots__ = ("_made", "_make", "greatest", "least", "sums", "terms", "truth")

    def __init__(self, least: int, greatest: int, make: Callable[[int], Deferred]) -> None:
        self.least = least
        self.greatest = greatest
        self.terms: tuple[Any, ...] = ()  # the operator and its operands, where a later step can use them
        self.sums: dict[Integer, Integer] = {}  # with others
        self.truth: Deferred = None  # as an array of bool, once there is one
        self._make = make
        self._made: dict[int, Deferred] = {}

    def wrapped(self, width: int) -> Deferred:
        if width not in self._made:
            own = _width_of(self.least, self.greatest)
            is_widened = own != _UNLIMITED and (own < width or width == _UNLIMITED) and self.truth is None
            self._made[width] = call(cast, whole(self), _UNSIGNED[width]) if is_widened else self._make(width)
        return self._made[width]


Whole = Integer | int


def of_array(array: Deferred, least: int, greatest: int) -> Integer:
    return Integer(least, greatest, lambda width: call(_wrap, array, width))


def of_bits(array: Deferred, width: int) -> Integer:
    """The array is of uint32, or of uint64 if `width` needs it."""
    own = WORD if width <= WORD else DOUBLE
    return Integer(0, ones(width), lambda wanted: array if wanted == own else call(cast, array, _UNSIGNED[wanted]))


def of_truth(array: Deferred) -> Whole:
    if isinstance(array, np.bool_):
        return int(array)
    number = Integer(0, 1, lambda width: call(_wrap, array, width))
    number.truth = array
    return number


def _wrap(array: Array, width: int) -> Array:
    if array.dtype == object and width != _UNLIMITED:
        array = array & ones(width)
    elif array.dtype == bool and width == _UNLIMITED:
        array = array.view(np.uint8)
    return cast(array, _UNSIGNED[width])


def bounds(number: Whole) -> tuple[int, int]:
    return (number.least, number.greatest) if isinstance(number, Integer) else (number, number)


def _width_of(least: int, greatest: int) -> int:
    needed = max(greatest, ~least).bit_length() + (least < 0)
    return WORD if needed <= WORD else DOUBLE if needed <= DOUBLE else _UNLIMITED


def wrapped(number: Whole, width: int) -> Deferred:
    if isinstance(number, Integer):
        return number.wrapped(width)
    return np.array(int(number), object) if width == _UNLIMITED else _UNSIGNED[width](number & ones(width))


def wholes(*numbers: Whole) -> list[Deferred]:
    """The values themselves, in one type that holds them all."""
    least, greatest = _hull(numbers)
    width = _width_of(least, greatest)
    arrays = [wrapped(number, width) for number in numbers]
    return [call(view, array, _SIGNED[width]) for array in arrays] if least < 0 and width else arrays


def whole(number: Whole) -> Deferred:
    return wholes(number)[0]


def truth(number: Whole) -> Deferred:
    if not isinstance(number, Integer):
        return np.bool_(number)
    if number.truth is not None:
        return number.truth
    return call(np.not_equal, *wholes(number, 0))


def _hull(numbers: Sequence[Whole]) -> tuple[int, int]:
    ends = [end for number in numbers for end in bounds(number)]
    return min(ends), max(ends)


def _made(least: int, greatest: int, make: Callable[[int], Deferred], *terms: Any) -> Whole:
    if least == greatest:
        return least
    number = Integer(least, greatest, make)
    number.terms = terms
    return number


def _is(array: Deferred, value: int) -> bool:
    return type(array) is not Node and np.ndim(array) == 0 and array == value


def _ring(function: np.ufunc, a: Whole, b: Whole, least: int, greatest: int) -> Whole:
    """For an operator whose low bits depend only on the low bits of its operands."""

    def make(width: int) -> Deferred:
        neutral = (ones(width) or -1) if function is np.bitwise_and else int(function is np.multiply)
        right = wrapped(b, width)
        if neutral and _is(right, 0):
            return right
        left = wrapped(a, width)
        if _is(right, neutral):
            return left
        if _is(left, neutral) and function is not np.subtract:
            return right
        return call(function, left, right)

    return _made(least, greatest, make, function, a, b)


def add(a: Whole, b: Whole) -> Whole:
    if a == 0 or b == 0:
        return b if a == 0 else a
    (a_start, a_offset), (b_start, b_offset) = split_offset(a), split_offset(b)
    if a_start is None or b_start is None:
        start = a_start or b_start
    elif (start := a_start.sums.get(b_start)) is None:
        start = a_start.sums[b_start] = _sum(a_start, b_start)
    offset = a_offset + b_offset
    return offset if start is None else _sum(start, offset) if offset else start


def _sum(a: Integer, b: Whole) -> Integer:
    least, greatest = bounds(b)
    total = _ring(np.add, a, b, a.least + least, a.greatest + greatest)
    assert isinstance(total, Integer)
    return total


def split_offset(number: Whole) -> tuple[Integer | None, int]:
    """Splits off an added constant. Sums keep that outermost, so neighbouring addresses share the other part."""
    if isinstance(number, int):
        return None, number
    if number.terms and number.terms[0] is np.add and isinstance(number.terms[2], int):
        return number.terms[1], number.terms[2]
    return number, 0


def subtract(a: Whole, b: Whole) -> Whole:
    (a_least, a_greatest), (b_least, b_greatest) = bounds(a), bounds(b)
    return _ring(np.subtract, a, b, a_least - b_greatest, a_greatest - b_least)


def multiply(a: Whole, b: Whole) -> Whole:
    corners = [x * y for x in bounds(a) for y in bounds(b)]
    return _ring(np.multiply, a, b, min(corners), max(corners))


def _bitwise(function: np.ufunc, on_ints: Callable[[int, int], int], a: Whole, b: Whole) -> Whole:
    if isinstance(a, int) and isinstance(b, int):
        return on_ints(a, b)
    least, greatest = _hull((a, b))
    if least >= 0 and greatest <= 1:
        return of_truth(call(function, truth(a), truth(b)))
    top = ones(max(greatest, ~least).bit_length())
    limits = [high for low, high in (bounds(a), bounds(b)) if low >= 0]
    if function is np.bitwise_and and limits:
        return _ring(function, a, b, 0, min(limits))
    return _ring(function, a, b, ~top if least < 0 else 0, top)


def bit_and(a: Whole, b: Whole) -> Whole:
    if isinstance(a, int):
        a, b = b, a
    if isinstance(b, int):
        least, greatest = bounds(a)
        covering = ones(greatest.bit_length())
        if b == -1 or (least >= 0 and b & covering == covering):
            return a
        if b == 0 or (least >= 0 and b & covering == 0):
            return 0
    return _bitwise(np.bitwise_and, operator.and_, a, b)


def bit_or(a: Whole, b: Whole) -> Whole:
    return b if a == 0 else a if b == 0 else _bitwise(np.bitwise_or, operator.or_, a, b)


def bit_xor(a: Whole, b: Whole) -> Whole:
    return b if a == 0 else a if b == 0 else _bitwise(np.bitwise_xor, operator.xor, a, b)


def invert(a: Whole) -> Whole:
    least, greatest = bounds(a)
    return _made(~greatest, ~least, lambda width: call(np.invert, wrapped(a, width)))


def _count(count: Whole) -> Whole:
    """Limits a shift's count. A negative count occurs only in an arm that is not taken, so it can become 0."""
    return least_of(greatest_of(count, 0), _MOST_SHIFT)


def shift_left(a: Whole, count: Whole) -> Whole:
    count = _count(count)
    if count == 0:
        return a

    def make(width: int) -> Deferred:
        if width and bounds(count)[0] >= width:
            return wrapped(0, width)
        return call(np.left_shift, wrapped(a, width), wrapped(count, width))

    corners = [x << y for x in bounds(a) for y in bounds(count)]
    return _made(min(corners), max(corners), make, np.left_shift, a, count)


def shift_right(a: Whole, count: Whole) -> Whole:
    count = _count(count)
    if count == 0:
        return a
    corners = [x >> y for x in bounds(a) for y in bounds(count)]
    least, greatest = min(corners), max(corners)
    if least == greatest:
        return least
    if isinstance(a, Integer) and isinstance(count, int) and (simpler := _shifted_terms(a, count)) is not None:
        return simpler
    return _computed(least, greatest, np.right_shift, a, count)


def _shifted_terms(a: Integer, count: int) -> Whole | None:
    """Takes bits from the parts of a long number, so that the whole of it is never made."""
    width = _width_of(a.least, a.greatest)
    if width == WORD or not a.terms:
        return None
    function, left, right = a.terms
    if function is np.bitwise_or:
        return bit_or(shift_right(left, count), shift_right(right, count))
    if function is np.bitwise_and and a.least >= 0:
        return bit_and(shift_right(left, count), shift_right(right, count)) if _is_joined(left) else None
    if function is np.left_shift and isinstance(right, int):
        return shift_left(left, right - count) if right >= count else shift_right(left, count - right)
    if function is np.add and count == DOUBLE and all(_width_of(*bounds(term)) for term in (left, right)):
        carry = of_truth(call(np.less, a.wrapped(DOUBLE), wrapped(left, DOUBLE)))
        return subtract(subtract(carry, compare(operator.lt, left, 0)), compare(operator.lt, right, 0))
    return None


def _is_joined(number: Whole) -> bool:
    return isinstance(number, Integer) and bool(number.terms) and number.terms[0] is np.bitwise_or


def _computed(least: int, greatest: int, function: Callable[..., Any], *operands: Whole) -> Whole:
    """For a function that needs all the bits of its operands."""
    low, high = _hull(operands)

    def make(width: int) -> Deferred:
        array = call(function, *wholes(*operands))
        if width != _width_of(low, high) or width == _UNLIMITED:
            return call(_wrap, call(np.asarray, array), width)
        return call(view, array, _UNSIGNED[width]) if low < 0 else array

    return _made(least, greatest, make)


def _power_of_two(number: Whole) -> int | None:
    return number.bit_length() - 1 if isinstance(number, int) and number > 0 and number.bit_count() == 1 else None


def divide(a: Whole, b: Whole) -> Whole:
    if (count := _power_of_two(b)) is not None:
        return shift_right(a, count)
    size = max(map(abs, bounds(a)))
    return _computed(-size if _hull((a, b))[0] < 0 else 0, size, np.floor_divide, a, b)


def remainder(a: Whole, b: Whole) -> Whole:
    if (count := _power_of_two(b)) is not None:
        return bit_and(a, ones(count))
    least, greatest = bounds(b)
    return _computed(min(least + 1, 0), max(greatest - 1, 0), np.remainder, a, b)


COMPARISONS: dict[Callable[[Any, Any], Any], np.ufunc] = {
    operator.eq: np.equal,
    operator.ne: np.not_equal,
    operator.lt: np.less,
    operator.le: np.less_equal,
    operator.gt: np.greater,
    operator.ge: np.greater_equal,
}


def compare(test: Callable[[Any, Any], Any], a: Whole, b: Whole) -> Whole:
    (a_least, a_greatest), (b_least, b_greatest) = bounds(a), bounds(b)
    lowest, highest = a_least - b_greatest, a_greatest - b_least
    start, offset = split_offset(a)
    if start and offset and test in (operator.lt, operator.le) and _width_of(a_least, a_greatest) != WORD:
        return compare(test, start, subtract(b, offset))  # A bound is seldom an array of lanes, as an address is.
    outcomes = {test(difference, 0) for difference in (lowest, highest, min(max(lowest, 0), highest))}
    if len(outcomes) == 1:
        return int(outcomes.pop())
    if test is operator.gt and b == ones(WORD) and isinstance(a, Integer) and a.terms and a.terms[0] is np.add:
        least, greatest = _hull(a.terms[1:])
        if least >= 0 and greatest <= ones(WORD):  # a carry shows in the low bits
            return of_truth(call(np.less, a.wrapped(WORD), wrapped(a.terms[1], WORD)))
    return of_truth(call(COMPARISONS[test], *wholes(a, b)))


def is_set(number: Whole) -> Whole:
    """1 where it is not 0."""
    least, greatest = bounds(number)
    return number if least >= 0 and greatest <= 1 else compare(operator.ne, number, 0)


def is_clear(number: Whole) -> Whole:
    if isinstance(number, Integer) and number.truth is not None:
        return of_truth(call(np.logical_not, number.truth))
    return compare(operator.eq, number, 0)


def select(condition: Whole, a: Whole, b: Whole) -> Whole:
    condition = is_set(condition)
    if isinstance(condition, int):
        return a if condition else b
    least, greatest = _hull((a, b))
    if (least, greatest) == (0, 1):
        return bit_or(bit_and(condition, a), bit_and(is_clear(condition), b))
    return _made(least, greatest, lambda width: call(blend, truth(condition), wrapped(a, width), wrapped(b, width)))


def blend(condition: Array, a: Array, b: Array) -> Array:
    """As numpy's `where`, which is several times slower on conditions that follow no pattern."""
    if condition.size < _MANY or a.dtype == object:
        return np.where(condition, a, b)
    return (a ^ b) * condition ^ b


def least_of(a: Whole, b: Whole) -> Whole:
    (a_least, a_greatest), (b_least, b_greatest) = bounds(a), bounds(b)
    if a_greatest <= b_least or b_greatest <= a_least:
        return a if a_greatest <= b_least else b
    return _computed(min(a_least, b_least), min(a_greatest, b_greatest), np.minimum, a, b)


def greatest_of(a: Whole, b: Whole) -> Whole:
    (a_least, a_greatest), (b_least, b_greatest) = bounds(a), bounds(b)
    if a_greatest <= b_least or b_greatest <= a_least:
        return b if a_greatest <= b_least else a
    return _computed(max(a_least, b_least), max(a_greatest, b_greatest), np.maximum, a, b)


def median(a: Whole, b: Whole, c: Whole) -> Whole:
    return greatest_of(least_of(a, b), least_of(greatest_of(a, b), c))


def absolute(a: Whole) -> Whole:
    least, greatest = bounds(a)
    if least >= 0:
        return a
    size = select(compare(operator.lt, a, 0), subtract(0, a), a)
    return _made(0, max(-least, greatest), lambda width: wrapped(size, width))


def mask(width: Whole) -> Whole:
    return subtract(shift_left(1, width), 1)


def field(number: Whole, lsb: int, width: int) -> Whole:
    return bit_and(shift_right(number, lsb), ones(width))


def regroup(parts: Iterable[tuple[Whole, int]], width: int, count: int) -> list[Whole]:
    """Lays parts end to end, each with its width, and cuts `count` fields from them. Past their end are zeros."""
    fields: list[Whole] = [0] * count
    start = 0
    for bits, size in parts:
        for index in range(start // width, min(-(-(start + size) // width), count)):
            low, high = max(start, index * width), min(start + size, (index + 1) * width)
            fields[index] = bit_or(fields[index], shift_left(field(bits, low - start, high - low), low - index * width))
        start += size
    return fields


def signed(a: Whole, width: Whole) -> Whole:
    """The low bits, sign-extended."""
    if isinstance(a, int) or not isinstance(width, int) or not 0 < width <= DOUBLE:
        top = subtract(mask(width), mask(subtract(greatest_of(width, 1), 1)))
        result = subtract(bit_xor(bit_and(a, mask(width)), top), top)
        size = min(1 << max(bounds(width)[1] - 1, 0), 1 << max(bounds(a)[1], ~bounds(a)[0]).bit_length())
        return result if isinstance(result, int) else _made(-size, size - 1, result.wrapped)
    half = 1 << (width - 1)
    if a.least >= -half and a.greatest < half:
        return a

    def make(wanted: int) -> Deferred:
        if wanted <= width:
            return wrapped(a, wanted)
        raised = call(view, wrapped(shift_left(a, wanted - width), wanted), _SIGNED[wanted])
        return call(view, call(np.right_shift, raised, _SIGNED[wanted](wanted - width)), _UNSIGNED[wanted])

    return _made(-half, half - 1, make)


def popcount(a: Whole) -> Whole:
    size = absolute(a)
    words = range(0, bounds(size)[1].bit_length(), DOUBLE)
    counts = (call(np.bitwise_count, whole(field(size, lsb, DOUBLE))) for lsb in words)
    terms: list[Whole] = [of_array(count, 0, DOUBLE) for count in counts]
    return reduce(add, terms or [0])


def bit_length(a: Whole) -> Whole:
    size = absolute(a)
    if bounds(size)[1] <= ones(WORD):
        return of_array(call(_exponent_of, whole(size)), 0, WORD)
    high = shift_right(size, WORD)
    return select(high, add(bit_length(high), WORD), bit_length(field(size, 0, WORD)))


def _exponent_of(words: Array) -> Array:
    return np.frexp(words.astype(np.float64))[1]


def trailing_zeros(a: Whole) -> Whole:
    width = max(map(abs, bounds(a))).bit_length()
    return subtract(bit_length(bit_and(bit_and(a, ones(width)), subtract(0, a))), 1)


def reverse(a: Whole, width: int) -> Whole:
    """By swapping ever smaller halves."""
    size = 1 << (width - 1).bit_length()
    bits, step = bit_and(a, ones(width)), size // 2
    while step:
        low = ones(size) // ((1 << step) + 1)
        bits = bit_or(shift_left(bit_and(bits, low), step), bit_and(shift_right(bits, step), low))
        step //= 2
    return shift_right(bits, size - width)


def truth_table(table: int, *inputs: Whole) -> Whole:
    if not inputs:
        return -(table & 1)
    first, *rest = inputs
    rows = 1 << len(rest)
    low, high = table & ones(rows), table >> rows & ones(rows)
    return bit_xor(truth_table(low, *rest), bit_and(first, truth_table(low ^ high, *rest)))


def each(function: Callable[..., int], *operands: Whole) -> Whole:
    """Runs the exact function on each element, for those that are too rare to have a form in numpy."""
    arrays = [wrapped(operand, _UNLIMITED) for operand in operands]
    limit = 1 << _MOST_SHIFT
    return of_array(call(np.frompyfunc(function, len(arrays), 1), *arrays), -limit, limit)

"""The types of operands: how bits become numbers, and numbers bits."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.bits import ones, signed
from isa_db.semantics.notation.reals import NAN, Number, Real, Stored, floor_log2, power_of_two

_INTEGER_NAME = re.compile(r"([biu])([1-9][0-9]?)")
_OPERAND_TYPE = re.compile(r"(?:([1-9][0-9]?|N)x)?(\w+)(?:\|(\w+))?")


class FormulaError(IsadbError):
    """A formula that is not in the notation, or that cannot be worked out for these values."""


def integer(number: object) -> int:
    if not isinstance(number, int):
        raise FormulaError("an integer is needed where there is none")
    return number


@dataclass(frozen=True)
class IntegerType:
    name: str
    width: int
    is_signed: bool = False
    is_plain_bits: bool = False  # no number, so clamp leaves it alone

    def decode(self, bits: int) -> int:
        return signed(bits, self.width) if self.is_signed else bits

    def encode(self, number: Number) -> int:
        return integer(number) & ones(self.width)

    def convert(self, number: Number) -> int:
        return self.decode(self.encode(number))

    def saturate(self, number: Number) -> int:
        """A NaN gives 0."""
        real = Real.of(number)
        highest = ones(self.width - self.is_signed)
        return 0 if real.is_nan else int(min(max(real.value, ~highest if self.is_signed else 0), highest))


class Specials(Enum):
    """Which bits of a float format are no numbers."""

    IEEE = auto()  # the highest exponent
    ALL_ONES = auto()  # those with every bit of exponent and fraction set, which are NaNs
    NEGATIVE_ZERO = auto()  # what would be -0, which is the NaN
    NONE = auto()


@dataclass(frozen=True)
class FloatType:
    name: str
    exponent_bits: int
    fraction_bits: int
    bias: int
    specials: Specials = Specials.IEEE
    is_signed: bool = True

    @property
    def width(self) -> int:
        return self.is_signed + self.exponent_bits + self.fraction_bits

    @property
    def largest(self) -> Real:
        return self.decode(self._largest_bits)

    @property
    def _sign_bit(self) -> int:
        return 1 << (self.exponent_bits + self.fraction_bits)

    @property
    def _largest_bits(self) -> int:
        reserved = {Specials.IEEE: 1 << self.fraction_bits, Specials.ALL_ONES: 1}.get(self.specials, 0)
        return self._sign_bit - 1 - reserved

    def decode(self, bits: int) -> Real:
        is_negative, rest = bits >= self._sign_bit, bits % self._sign_bit
        exponent, fraction = divmod(rest, 1 << self.fraction_bits)
        stored = Stored(exponent, is_denormal=exponent == 0 and fraction != 0)
        part = Fraction(fraction, 1 << self.fraction_bits)
        if self.specials is Specials.NEGATIVE_ZERO and bits == self._sign_bit:
            return NAN
        if rest > self._largest_bits:
            return Real(is_negative, None, part if self.specials is Specials.IEEE else NAN.payload, stored)
        size = (part + bool(exponent)) * power_of_two(max(exponent, 1) - self.bias)
        return Real(is_negative, size, stored=stored)

    def encode(self, number: Number, rounding: Callable[[Fraction], int] = round) -> int:
        """`rounding` picks a whole number of the format's steps; the default goes to nearest even."""
        real = Real.of(number)
        if real.is_negative and real.size != 0 and not (self.is_signed or real.is_nan):
            raise FormulaError(f"{self.name} has no sign, and no manual says what a negative number becomes")
        sign = self._sign_bit if real.is_negative and self.is_signed else 0
        if real.size is None:
            return sign | self._beyond_range(real)
        exponent = max(floor_log2(real.size) + self.bias, 1) if real.size else 1
        steps = rounding(real.size / power_of_two(exponent - self.bias - self.fraction_bits))
        rest = ((exponent - 1) << self.fraction_bits) + steps
        if rest > self._largest_bits:
            return sign | self._beyond_range(real)
        return 0 if rest == 0 and self.specials is Specials.NEGATIVE_ZERO else sign | rest

    def convert(self, number: Number) -> Real:
        return self.decode(self.encode(Real.of(number).quieted()))

    def _beyond_range(self, real: Real) -> int:
        """For a NaN, an infinity, or a number that is too large."""
        if self.specials is Specials.NONE:
            if real.is_nan:
                raise FormulaError(f"{self.name} has no NaN, and no manual says what one becomes")
            return self._largest_bits
        if self.specials is not Specials.IEEE or not real.is_nan:
            return self._largest_bits + 1
        steps = 1 << self.fraction_bits
        return self._largest_bits + 1 + (int(real.payload * steps) or steps // 2)


ScalarType = IntegerType | FloatType

LANE_BIT = IntegerType("bit", 1, is_plain_bits=True)  # SCC, or this lane's bit of a mask
BUFFER = IntegerType("buffer", 128, is_plain_bits=True)  # a descriptor, whose fields have names
FLOAT_TYPES = {
    each.name: each
    for each in (
        FloatType("f64", 11, 52, 1023),
        FloatType("f32", 8, 23, 127),
        FloatType("f16", 5, 10, 15),
        FloatType("bf16", 8, 7, 127),
        FloatType("fp8", 4, 3, 7, Specials.ALL_ONES),
        FloatType("bf8", 5, 2, 15),
        FloatType("fp8_fnuz", 4, 3, 8, Specials.NEGATIVE_ZERO),
        FloatType("bf8_fnuz", 5, 2, 16, Specials.NEGATIVE_ZERO),
        FloatType("e5m3", 5, 3, 15, Specials.ALL_ONES, is_signed=False),
        FloatType("fp6", 2, 3, 1, Specials.NONE),
        FloatType("bf6", 3, 2, 3, Specials.NONE),
        FloatType("fp4", 2, 1, 1, Specials.NONE),
    )
}


def scalar_type(name: str) -> ScalarType | None:
    if found := _INTEGER_NAME.fullmatch(name):
        return IntegerType(name, int(found[2]), is_signed=found[1] == "i", is_plain_bits=found[1] == "b")
    return {LANE_BIT.name: LANE_BIT, BUFFER.name: BUFFER}.get(name) or FLOAT_TYPES.get(name)


class OperandType(NamedTuple):
    element: ScalarType
    length: int = 1  # more than 1 for a packed operand, whose first element is in its lowest bits; 0 for Nx
    alternative: ScalarType | None = None  # what op_sel_hi makes of a mixed-precision source

    @property
    def width(self) -> int:
        return self.length * self.element.width

    def __str__(self) -> str:
        return f"{self.length}x{self.element.name}" if self.length > 1 else self.element.name

    def unpack(self, bits: int) -> list[Number]:
        step = self.element.width
        return [self.element.decode((bits >> lsb) & ones(step)) for lsb in range(0, self.width, step)]

    def pack(self, numbers: list[Number]) -> int:
        if len(numbers) != self.length:
            raise FormulaError(f"{len(numbers)} values do not make an operand of type {self}")
        return sum(self.element.encode(number) << (index * self.element.width) for index, number in enumerate(numbers))


def operand_types(text: str, wave: int) -> dict[str, OperandType]:
    """For a list such as `vdst:f32, src0:2xf16, src1:f32|f16`. The type `lanes` has a bit for each lane."""
    types = {}
    for entry in text.split(", "):
        name, _, spelling = entry.partition(":")
        found = _OPERAND_TYPE.fullmatch(spelling)
        if not found or not (element := scalar_type(f"b{wave}" if found[2] == "lanes" else found[2])):
            raise FormulaError(f"{spelling[:20]!r} is no type")
        length = 0 if found[1] == "N" else int(found[1] or 1)
        types[name] = OperandType(element, length, scalar_type(found[3] or ""))
    return types

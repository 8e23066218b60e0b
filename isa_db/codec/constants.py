"""Numbers as sources: which are inline constants, and what the literal holds for the others."""

import math
import struct
from functools import cache
from typing import NamedTuple

from isa_db.isa.bits import fits, ones

LITERAL = 255
LITERAL64 = 254
_ZERO = 128
_INTEGERS = {**{_ZERO + value: value for value in range(65)}, **{192 + value: -value for value in range(1, 17)}}
FIRST_FLOAT = 240
_FLOATS = dict(enumerate((0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 4.0, -4.0), FIRST_FLOAT))
INVERSE_TWO_PI = 248
_INVERSE_TWO_PI_BITS = {"f16": 0x3118, "bf16": 0x3E22, "f32": 0x3E22F983, "f64": 0x3FC45F306DC9C882}
_PRINTED_INVERSE_TWO_PI = 0x3FC45F306725FEED  # 0.15915494
_EXPONENT_AND_FRACTION_BITS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23)}


class NumberType(NamedTuple):
    width: int  # of a number as it is written
    compared: int  # how many of its bits decide whether it is an inline constant
    floats: str  # the format that a float is converted to, and that inline floats have


NUMBER_TYPES = {
    "i16": NumberType(16, 32, "f32"),
    "f16": NumberType(16, 16, "f16"),
    "bf16": NumberType(16, 16, "bf16"),
    "i32": NumberType(32, 32, "f32"),
    "f32": NumberType(32, 32, "f32"),
    "v2i16": NumberType(32, 32, "f32"),
    "v2f16": NumberType(32, 32, "f16"),
    "v2bf16": NumberType(32, 32, "bf16"),
    "v2i32": NumberType(32, 32, "f32"),
    "v2f32": NumberType(32, 32, "f32"),
    "i64": NumberType(64, 64, "f64"),
    "f64": NumberType(64, 64, "f64"),
    "v2i64": NumberType(64, 64, "f64"),
    "v2f64": NumberType(64, 64, "f64"),
}


def operand_number_type(llvm_type: str) -> str | None:
    """The short name for an operand type such as OPERAND_REG_IMM_V2FP16."""
    last = llvm_type.removesuffix("_SPLAT").rpartition("_")[2].lower()
    name = last.replace("int", "i").replace("fp", "f").replace("kimm", "f")
    name = name.removeprefix("v2") if name.endswith("64") else name  # a number stands for one element of such a pair
    return name if name in NUMBER_TYPES else None


def double_bits(value: float) -> int:
    return int.from_bytes(struct.pack("<d", value), "little")


def float_value(bits: int, form: str) -> float:
    code, bits = {"f16": ("<e", bits), "bf16": ("<f", bits << 16), "f32": ("<f", bits), "f64": ("<d", bits)}[form]
    value: float = struct.unpack(code, bits.to_bytes(struct.calcsize(code), "little"))[0]
    return value


def literal_number(literal: int, size: int, number_type: str) -> tuple[int | float, int]:
    """A literal's value, and its bits as an operand of that type sees them."""
    bits = literal << 32 if number_type == "f64" and size == 4 else literal & ones(NUMBER_TYPES[number_type].width)
    return float_value(bits, number_type) if number_type in _INVERSE_TWO_PI_BITS else bits, bits


def narrow_float(bits: int, form: str) -> int | None:
    """A double in a narrower format, rounded to nearest even; None if it overflows or underflows."""
    if form == "f64":
        return bits
    if bits == _PRINTED_INVERSE_TWO_PI:  # the constant is truncated, so rounding could miss it
        return _INVERSE_TWO_PI_BITS[form]
    exponent_bits, fraction_bits = _EXPONENT_AND_FRACTION_BITS[form]
    value = float_value(bits, "f64")
    sign = (bits >> 63) << (exponent_bits + fraction_bits)
    infinity = ones(exponent_bits) << fraction_bits
    if value == 0 or not math.isfinite(value):
        return sign | (0 if value == 0 else infinity)
    lowest = 2 - (1 << (exponent_bits - 1))
    exponent = max(math.frexp(value)[1] - 1, lowest)
    exact = math.ldexp(abs(value), fraction_bits - exponent)
    magnitude = ((exponent - lowest) << fraction_bits) + round(exact)
    is_lost = magnitude < 1 << fraction_bits and round(exact) != exact
    return None if is_lost or magnitude >= infinity else sign | magnitude


class InlineConstants:
    """The inline constants of one type of operand."""

    _codes: dict[int, int]

    def __init__(self, number_type: str, has_inverse_two_pi: bool, is_splat: bool, prints_floats: bool = False) -> None:
        self._arguments = number_type, has_inverse_two_pi, is_splat, prints_floats
        _, width, form = NUMBER_TYPES[number_type]
        self._compared = ones(width)
        floats = {code: narrow_float(double_bits(value), form) or 0 for code, value in _FLOATS.items()}
        self.texts = {code: str(value) for code, value in (_INTEGERS | _FLOATS).items()}
        if has_inverse_two_pi:
            floats[INVERSE_TWO_PI] = _INVERSE_TWO_PI_BITS[form]
            self.texts[INVERSE_TWO_PI] = "0.15915494309189532" if form == "f64" else "0.15915494"
        if number_type == "i16" and not prints_floats:  # LLVM 22 prints the bits of a half; the hardware reads a single
            halves = inline_constants("f16", has_inverse_two_pi, False)._codes
            self.texts |= {code: hex(bits) for bits, code in halves.items() if code in floats}
        if is_splat:  # a float fills both halves
            floats = {code: bits * 0x10001 for code, bits in floats.items()}
        self.numbers: dict[int, int | float] = {**_INTEGERS, **_FLOATS}
        if has_inverse_two_pi:
            self.numbers[INVERSE_TWO_PI] = float_value(_INVERSE_TWO_PI_BITS[form], form)
        self.bits = {code: value & self._compared for code, value in (_INTEGERS | floats).items()}
        self._codes = {bits: code for code, bits in self.bits.items()}

    def __repr__(self) -> str:
        return f"InlineConstants{self._arguments}"

    def code(self, value: int) -> int | None:
        return self._codes.get(value & self._compared)


inline_constants = cache(InlineConstants)


def inline_words() -> set[int]:
    """The values that are an inline constant in some 32-bit operand of some GPU."""
    names = [name for name, number_type in NUMBER_TYPES.items() if number_type.width == 32]
    every = [inline_constants(name, True, is_splat) for name in names for is_splat in (False, True)]
    return {bits & ones(32) for constants in every for bits in constants.bits.values()}


class Literal(NamedTuple):
    value: int
    size: int  # bytes

    @property
    def code(self) -> int:
        return LITERAL64 if self.size == 8 else LITERAL


def wide_literal(value: int, is_float_operand: bool, is_float: bool, has_literal64: bool) -> Literal | None:
    """The literal for a number in a 64-bit operand. A 32-bit literal is the high half of a float."""
    if is_float or (is_float_operand and has_literal64 and not fits(value, 32)):
        bits = value & ones(64)
        return Literal(bits, 8) if has_literal64 and bits & 0xFFFFFFFF else Literal(bits >> 32, 4)
    if has_literal64 and not is_float_operand and not 0 <= value < 1 << 31:
        return Literal(value & ones(64), 8)
    return Literal(value & 0xFFFFFFFF, 4) if fits(value, 32) else None

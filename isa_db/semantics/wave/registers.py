"""The registers of one lane, of which only the bits that a user gave are known."""

from collections.abc import Sequence
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.bits import fits
from isa_db.semantics.binding.context import SCC, WORD
from isa_db.semantics.notation.reals import Number, Real
from isa_db.semantics.notation.types import FLOAT_TYPES, FloatType, IntegerType, OperandType, ScalarType

Bit = tuple[str, int]
"""A 32-bit register, and a position in it."""


def bits_of(parts: Sequence[str], lsb: int, width: int) -> list[Bit]:
    """Lowest first, and cut short where the register ends."""
    return [(parts[index // WORD], index % WORD) for index in range(lsb, min(lsb + width, WORD * len(parts)))]


class _Floats(NamedTuple):
    """Floats that wait for an operand to give them a type."""

    name: str
    bits: list[Bit]
    reals: list[Real]


class Registers:
    def __init__(self, warnings: list[str]) -> None:
        self._known: dict[Bit, int] = {}
        self._floats: dict[Bit, _Floats] = {}
        self.warnings = warnings

    def read(self, name: str, bits: list[Bit], type_: ScalarType) -> int:
        self._settle_floats(bits, type_)
        if missing := next((bit for bit in bits if bit not in self._known), None):
            is_partly_given = any(bit in self._known for bit in bits) and missing[0] not in name
            raise IsadbError(f"{missing[0] if is_partly_given else name} is read, so give it a value: {name}=VALUE")
        return self._joined(bits)

    def read_to_keep(self, part: str, written: list[Bit], type_: OperandType) -> int:
        """A register of which only some bits are written. What nobody gave counts as 0."""
        self._settle_floats(bits_of([part], 0, type_.width), type_.element)
        bits = bits_of([part], 0, WORD)
        if any(bit not in self._known and bit not in self._floats and bit not in written for bit in bits):
            self.warnings.append(f"the rest of {part} keeps its value, which is not given and is taken as 0")
        return self._joined(bits)

    def _joined(self, bits: list[Bit]) -> int:
        return sum(self._known.get(bit, 0) << index for index, bit in enumerate(bits))

    def _store(self, bits: list[Bit], value: int) -> None:
        self._known |= {bit: (value >> index) & 1 for index, bit in enumerate(bits)}

    def give(self, name: str, bits: list[Bit], value: int | list[Real]) -> None:
        if any(self._contradicts(bit, value, index) for index, bit in enumerate(bits)):
            raise IsadbError(f"{name} is given two values, whole or in part")
        if bits[0][0] == SCC and value not in (0, 1):
            raise IsadbError(f"{name} must be 0 or 1")
        if not isinstance(value, int):
            self._floats |= dict.fromkeys(bits, _Floats(name, bits, value))
        elif fits(value, len(bits)):
            self._store(bits, value)
        else:
            raise IsadbError(f"the value of {name} does not fit in {len(bits)} bits")

    def _contradicts(self, bit: Bit, value: int | list[Real], index: int) -> bool:
        if bit in self._known and isinstance(value, int):
            return self._known[bit] != (value >> index) & 1
        return bit in self._known or bit in self._floats

    def _settle_floats(self, bits: list[Bit], type_: ScalarType) -> None:
        """Rounds the floats that were given for these bits. One float alone fills every element."""
        for bit in bits:
            if bit in self._known or bit not in self._floats:
                continue
            name, given_bits, reals = self._floats[bit]
            shared = [each for each in bits if each in given_bits]
            format_ = _float_type(name, type_)
            count, rest = divmod(len(shared), format_.width)
            if rest or len(reals) not in (1, count):
                held = f"{count} of type {format_.name}" if not rest else f"only part of an {format_.name}"
                raise IsadbError(f"{name} holds {held} here; give its bits, or a float for each")
            numbers: list[Number] = [reals[index % len(reals)] for index in range(count)]
            self._store(shared, OperandType(format_, count).pack(numbers))
            if any(real.size and format_.convert(real).size is None for real in reals):
                self.warnings.append(f"the value of {name} is beyond the range of {format_.name}")


def _float_type(name: str, type_: ScalarType) -> FloatType:
    """Plain bits take the float of their width, as they do in assembly."""
    if not isinstance(type_, IntegerType):
        return type_
    if type_.is_plain_bits and f"f{type_.width}" in FLOAT_TYPES:
        return FLOAT_TYPES[f"f{type_.width}"]
    raise IsadbError(f"{name} is read as {type_.name}, so its value must be an integer")

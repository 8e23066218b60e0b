"""A decoded instruction, and the values that describe it."""

from enum import StrEnum, auto
from typing import Any, NamedTuple, Protocol

from isa_db.codec.settings import Settings


class RegisterFile(StrEnum):
    VGPR = "v"
    AGPR = "a"
    SGPR = "s"
    TTMP = "ttmp"
    SPECIAL = "special"  # vcc, exec, m0, scc and the others with a name of their own


class RegisterRange(NamedTuple):
    text: str  # v[2:3], vcc_lo, v[1+m0]
    file: RegisterFile
    first: int  # of a special register, 1 for its high word and otherwise 0
    count: int  # type: ignore[assignment]  # of 32-bit registers
    half: str | None  # "l" or "h"
    parts: tuple[str, ...]  # each 32-bit register in it: v2 and v3, vcc_lo and vcc_hi, scc
    is_indexed: bool = False  # M0 is added to `first`, so `parts` is empty


class OperandKind(StrEnum):
    REGISTER = auto()
    CONSTANT = auto()  # an inline constant
    LITERAL = auto()
    IMMEDIATE = auto()  # a number in a field of the instruction, however it is spelt: 0x10, vmcnt(0), attr0.x
    MODIFIER = auto()
    KEYWORD = auto()  # a fixed word: off, or the mnemonic of a pair's second half


class _OperandTuple(NamedTuple):
    name: str
    text: str
    value: int  # as its fields hold it; 1 for a fixed word such as offen


class OperandValue(_OperandTuple):
    """Unpacks as (name, text, value); the rest are attributes."""

    kind: OperandKind
    register: RegisterRange | None = None
    number: int | float | None = None  # a float where the operand is one
    bits: int | None = None  # of a constant or literal, as the instruction sees it
    modifiers: tuple[str, ...] = ()  # neg, abs, sext
    is_read: bool = False
    is_written: bool = False


class BitField(NamedTuple):
    name: str
    lsb: int
    width: int
    value: int
    meaning: str


class UnusedBits(NamedTuple):
    """What source needs to give the bytes again, where bits that the hardware ignores are not the assembler's."""

    settings: str  # as the comment `; isadb: unused` takes them: src2=0x100
    text: str | None = None  # to write in place of the instruction's own, which the assembler refuses


class Accesses(NamedTuple):
    read: tuple[RegisterRange, ...] = ()
    written: tuple[RegisterRange, ...] = ()
    kept: tuple[RegisterRange, ...] = ()


class Identity(NamedTuple):
    """What all instructions of one record share."""

    mnemonic: str | None = None
    second_mnemonic: str | None = None
    format: str | None = None
    extension: str | None = None
    opcode: int | None = None
    flags: frozenset[str] = frozenset()


class Details(Protocol):
    """Works out what is asked of an instruction, without the database."""

    @property
    def identity(self) -> Identity: ...
    def operands(self, instruction: "Instruction") -> list[OperandValue]: ...
    def settings(self, instruction: "Instruction") -> Settings: ...
    def accesses(self, instruction: "Instruction") -> Accesses: ...
    def fields(self, instruction: "Instruction") -> list[BitField]: ...
    def marked_text(self, instruction: "Instruction") -> str | None: ...
    def next_vgpr_msb(self, instruction: "Instruction") -> int: ...
    def with_unused_bits(self, instruction: "Instruction", settings: str) -> tuple[bytes, list[str]]: ...


class _Answers:
    """Details that are already worked out. Its defaults are those of bytes that are no instruction."""

    def __init__(self, instruction: "Instruction | None" = None) -> None:
        self.identity = instruction._details.identity if instruction else Identity()
        self._operands = instruction.operands if instruction else []
        self._settings = instruction.settings if instruction else Settings()
        self._accesses = instruction.accesses if instruction else Accesses()
        self._fields = instruction.fields if instruction else None
        self._marked_text = instruction.marked_text if instruction else None
        self._next_vgpr_msb = instruction.next_vgpr_msb if instruction else None

    def operands(self, instruction: "Instruction") -> list[OperandValue]:
        return list(self._operands)

    def settings(self, instruction: "Instruction") -> Settings:
        return Settings(self._settings)

    def accesses(self, instruction: "Instruction") -> Accesses:
        return self._accesses

    def fields(self, instruction: "Instruction") -> list[BitField]:
        if self._fields is not None:
            return list(self._fields)
        data = instruction.data
        return [BitField("data", 0, 8 * len(data), int.from_bytes(data, "little"), "no instruction")] if data else []

    def marked_text(self, instruction: "Instruction") -> str | None:
        return self._marked_text

    def next_vgpr_msb(self, instruction: "Instruction") -> int:
        return instruction.vgpr_msb if self._next_vgpr_msb is None else self._next_vgpr_msb

    def with_unused_bits(self, instruction: "Instruction", settings: str) -> tuple[bytes, list[str]]:
        return instruction.data, ["the unused bits of this instruction are not known, so the comment does not set them"]


NO_DETAILS = _Answers()


def no_instruction(data: bytes, error: str) -> "Instruction":
    return Instruction(data, None, None, NO_DETAILS, error)


class Instruction:
    """Decoded bytes. With no `error`, `warning` or `unused_bits`, encoding `text` gives `data` again.

    It is a value: it compares, hashes and pickles, and outlives its database.
    """

    __slots__ = ("_details", "branch", "data", "error", "record", "text", "unused_bits", "vgpr_msb", "warning")

    def __init__(
        self,
        data: bytes,
        text: str | None,
        record: str | None,
        details: Details,
        error: str | None = None,
        warning: str | None = None,
    ) -> None:
        self.data = data
        self.text = text  # as llvm-mc prints it; with an error, the most likely reading, if there is one
        self.record = record
        self.error = error  # why the bytes are no instruction
        self.warning = warning  # why the text would not encode back to them
        self.branch: int | None = None  # the target's distance in bytes from the start of this instruction
        self.unused_bits: UnusedBits | None = None
        self.vgpr_msb = 0  # what the last s_set_vgpr_msb set
        self._details = details

    def __repr__(self) -> str:
        notes = "".join(
            f", {name}={note!r}" for name, note in (("error", self.error), ("warning", self.warning)) if note
        )
        return f"Instruction({self.data.hex(' ')!r}, {self.text!r}{notes})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Instruction) and self._state() == other._state()

    def __hash__(self) -> int:
        return hash(self.data)

    def __reduce__(self) -> tuple[Any, ...]:
        return Instruction, (self.data, self.text, self.record, _Answers(self)), (None, self._state())

    def _state(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in self.__slots__ if not name.startswith("_")}

    @property
    def mnemonic(self) -> str | None:
        return self._details.identity.mnemonic

    @property
    def second_mnemonic(self) -> str | None:
        """That of the second half of a VOPD pair."""
        return self._details.identity.second_mnemonic

    @property
    def format(self) -> str | None:
        return self._details.identity.format

    @property
    def extension(self) -> str | None:
        return self._details.identity.extension

    @property
    def opcode(self) -> int | None:
        return self._details.identity.opcode

    @property
    def flags(self) -> frozenset[str]:
        """Its MCID flags and target flags, with those of its pseudo."""
        return self._details.identity.flags

    @property
    def operands(self) -> list[OperandValue]:
        return self._details.operands(self)

    @property
    def settings(self) -> Settings:
        """Its modifiers and immediates as numbers, those that are left out of `text` too."""
        return self._details.settings(self)

    @property
    def accesses(self) -> Accesses:
        """`read_registers`, `written_registers` and `kept_registers` at once."""
        return self._details.accesses(self)

    @property
    def read_registers(self) -> tuple[RegisterRange, ...]:
        """The registers that it reads, implicit ones too, and those of `kept_registers`."""
        return self.accesses.read

    @property
    def written_registers(self) -> tuple[RegisterRange, ...]:
        """The registers that it writes, implicit ones too."""
        return self.accesses.written

    @property
    def kept_registers(self) -> tuple[RegisterRange, ...]:
        """The destinations that count as read only because a part of them, or all, may stay as it was."""
        return self.accesses.kept

    @property
    def reads(self) -> list[str]:
        return [register.text for register in self.read_registers]

    @property
    def writes(self) -> list[str]:
        return [register.text for register in self.written_registers]

    @property
    def fields(self) -> list[BitField]:
        """Every bit of `data`, lowest first."""
        return self._details.fields(self)

    @property
    def marked_text(self) -> str | None:
        """`text`, with the true register in a comment after each VGPR that s_set_vgpr_msb has moved."""
        return self._details.marked_text(self) if self.vgpr_msb else self.text

    @property
    def next_vgpr_msb(self) -> int:
        """The setting for the instruction that follows this one in memory."""
        return self._details.next_vgpr_msb(self)


def set_unused_bits(instruction: Instruction, settings: str) -> tuple[bytes, list[str]]:
    """Its bytes with settings such as those of `unused_bits`, and any warnings. The database must be open."""
    return instruction._details.with_unused_bits(instruction, settings)

"""What encoding and decoding give back."""

from typing import TYPE_CHECKING, NamedTuple

from isa_db.codec.expression import Expression

if TYPE_CHECKING:
    from isa_db.codec.printer import Printer


class Fixup(NamedTuple):
    """A place that was left zero because an expression has no value yet."""

    kind: str  # "branch" or "literal"
    offset: int  # bytes into the instruction
    size: int
    expression: Expression
    column: int


class Encoded(NamedTuple):
    data: bytes
    record: str
    warnings: tuple[str, ...] = ()
    fixups: tuple[Fixup, ...] = ()


class OperandValue(NamedTuple):
    name: str
    text: str
    value: int  # as its fields hold it; 1 for a fixed word such as offen


class BitField(NamedTuple):
    name: str
    lsb: int
    width: int
    value: int
    meaning: str


class Admitted(NamedTuple):
    """What one place of a line takes."""

    name: str
    assembler_class: str
    text: str
    is_optional: bool


class Instruction:
    """Decoded bytes. With neither `error` nor `warning`, encoding `text` gives `data` again."""

    __slots__ = ("_printer", "branch", "data", "error", "record", "text", "warning")

    def __init__(
        self,
        data: bytes,
        text: str | None,
        record: str | None,
        printer: "Printer | None",
        error: str | None = None,
        warning: str | None = None,
    ) -> None:
        self.data = data
        self.text = text  # as llvm-mc prints it; with an error, the most likely reading, if there is one
        self.record = record
        self.error = error  # why the bytes are no instruction
        self.warning = warning  # why the text would not encode back to them
        self.branch: int | None = None  # the target's distance in bytes from the start of this instruction
        self._printer = printer

    def __repr__(self) -> str:
        notes = "".join(
            f", {name}={note!r}" for name, note in (("error", self.error), ("warning", self.warning)) if note
        )
        return f"Instruction({self.data.hex(' ')!r}, {self.text!r}{notes})"

    @property
    def mnemonic(self) -> str | None:
        return self._printer.record.mnemonic if self._printer else None

    @property
    def operands(self) -> list[OperandValue]:
        from isa_db.codec.details import list_operands

        return list_operands(self._printer, self.data) if self._printer else []

    @property
    def reads(self) -> list[str]:
        """The registers that it reads, implicit ones too."""
        from isa_db.codec.details import list_registers

        return list_registers(self._printer, self.data)[0] if self._printer else []

    @property
    def writes(self) -> list[str]:
        """The registers that it writes, implicit ones too."""
        from isa_db.codec.details import list_registers

        return list_registers(self._printer, self.data)[1] if self._printer else []

    @property
    def fields(self) -> list[BitField]:
        """Every bit of `data`, lowest first."""
        from isa_db.codec.details import list_fields

        return list_fields(self._printer, self.data)

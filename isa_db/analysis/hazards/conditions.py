"""The conditions that pick out some instructions of a mnemonic, such as `cbsz:2|3|4` or `register=mode field=vskip`.

data/README.md lists the terms.
"""

from collections.abc import Callable, Iterable
from functools import cached_property

from isa_db.codec.instruction import Instruction, OperandValue, RegisterFile
from isa_db.codec.settings import Settings
from isa_db.isa.bits import ones
from isa_db.isa.machine import Machine
from isa_db.isa.memo import Memo
from isa_db.isa.structures import StructureField, structure_fields, structures


class HardwareRegisters:
    """What `hwreg()` names on one GPU."""

    def __init__(self, machine: Machine) -> None:
        known = structures(machine.catalog, machine.configuration).values()
        self._names = {each.number: each.name for each in known}
        self.fields = Memo[str, dict[str, StructureField]](
            lambda name: structure_fields(machine.catalog, machine.configuration, name)
        )

    def name(self, settings: Settings) -> str:
        return self._names.get(settings.number("hwreg"), "")

    def touched_fields(self, settings: Settings) -> list[str]:
        return [name for name, field in self.fields[self.name(settings)].items() if field.mask & named_bits(settings)]


def named_bits(settings: Settings) -> int:
    """Those of the hardware register that `hwreg()` picks."""
    return ones(settings.number("hwreg_size")) << settings.number("hwreg_offset")


class Subject:
    """An instruction, with what several conditions ask of it worked out once."""

    def __init__(self, instruction: Instruction) -> None:
        self.instruction = instruction

    @cached_property
    def settings(self) -> Settings:
        return self.instruction.settings

    @cached_property
    def operands(self) -> list[OperandValue]:
        return self.instruction.operands

    @cached_property
    def reads(self) -> list[str]:
        """The files of the registers that it reads, and the names of the special ones."""
        return [
            name
            for register in self.instruction.read_registers
            for name in (register.parts if register.file == RegisterFile.SPECIAL else (register.file,))
        ]


Condition = Callable[[Subject], bool]


def read_condition(cell: str, registers: HardwareRegisters) -> Condition:
    terms = [(_term(word.removeprefix("!"), registers), not word.startswith("!")) for word in cell.split()]
    return lambda subject: all(holds(subject) == is_wanted for holds, is_wanted in terms)


def _term(word: str, registers: HardwareRegisters) -> Condition:
    if "=" in word:
        name, _, values = word.partition("=")
        fact, wanted = _fact(name, registers), frozenset(values.split("|"))
        return lambda subject: not wanted.isdisjoint(fact(subject))
    name, _, values = word.partition(":")
    if "[" in name:
        name, _, index = name.removesuffix("]").partition("[")
        return lambda subject: _bit(subject.settings, name, int(index)) == int(values)
    choices = [f"{name}:{value}" for value in values.split("|")]
    return lambda subject: any(map(subject.settings.has, choices))


def _fact(name: str, registers: HardwareRegisters) -> Callable[[Subject], Iterable[str]]:
    match name:
        case "reads":
            return lambda subject: subject.reads
        case "extension":
            return lambda subject: [subject.instruction.extension or ""]
        case "bytes":
            return lambda subject: [str(len(subject.instruction.data))]
        case "register":
            return lambda subject: [registers.name(subject.settings)]
        case "field":
            return lambda subject: registers.touched_fields(subject.settings)
    return lambda subject: (
        word for each in subject.operands if name in ("operand", each.name) for word in (each.kind, str(each.number))
    )


def _bit(settings: Settings, name: str, index: int) -> int | None:
    """A negative index counts from the end of a list."""
    if name not in settings:
        return None
    return settings[name].entries[index] if index < 0 else settings[name].number >> index & 1

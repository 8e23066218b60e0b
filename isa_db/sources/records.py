"""What a source says about one target. `None` always means that the source does not say."""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from isa_db.sources.definitions import Clause, Feature, Mode, Processor, Register
from isa_db.sources.parts import AssemblerClass, Layout, Operand, Slot

Modes = tuple[int, ...]
"""Indexes into `Tables.modes`, ascending."""


class Predicate(NamedTuple):
    name: str  # "isGFX10Only"
    formula: tuple[Clause, ...] | None = None  # holds when every clause does
    is_llvm_name: bool = True


class RegisterClass(NamedTuple):
    name: str
    bits: int | None = None
    registers: tuple[str, ...] | None = None
    variants: tuple[tuple[int, str], ...] = ()  # (hw_mode, class), for a class that stands for another in each mode
    is_llvm_name: bool = True


class TargetFlag(NamedTuple):
    name: str  # "SALU"
    bit: int  # in `Record.ts_flags`
    is_llvm_name: bool = True


class Record(NamedTuple):
    name: str  # "V_ADD_F32_e32_gfx10"
    number: int | None = None
    mnemonic: str | None = None  # "v_add_f32"
    size: int | None = None
    num_operands: int | None = None
    num_defs: int | None = None
    sched_class: int | None = None
    flags: tuple[str, ...] | None = None  # MCID flags, verbatim: "Pseudo", "Commutable"
    ts_flags: int | None = None  # unsigned, 64 bits
    operands: tuple[Operand, ...] | None = None
    implicit_uses: tuple[str, ...] | None = None
    implicit_defs: tuple[str, ...] | None = None
    predicates: tuple[str, ...] | None = None
    pseudo: str | None = None  # the record whose flags give this one's meaning
    modes: Modes | None = None  # where it exists; () for a pseudo
    printed_name: str | None = None  # "v_add_f32_e32"
    syntax: tuple[Slot, ...] | None = None  # what is printed after that name
    format: str | None = None  # "VOP2"
    extension: str | None = None  # "SDWA", "DPP16", "DPP8" or "NSA"
    opcode: int | None = None
    layout: Layout | None = None
    facts: tuple[tuple[str, int], ...] = ()  # what the codec's rules are keyed on: ("address_words", 4)
    # LLVM's labels for shared lists, where a source names them: "OperandInfo363", "ImplicitList2"
    operands_label: str | None = None
    implicit_uses_label: str | None = None
    implicit_defs_label: str | None = None

    @property
    def is_pseudo(self) -> bool:
        return "Pseudo" in (self.flags or ())


class MatchRow(NamedTuple):
    """A row of the assembler's match table. `Tables.match_rows` is in the order that the assembler tries them."""

    mnemonic: str
    record: str
    slots: tuple[Slot, ...]
    predicates: tuple[str, ...] | None = None
    variant: int | None = None  # which of the assembler's tables holds it


class Alias(NamedTuple):
    name: str
    mnemonic: str
    modes: Modes | None = None
    is_retired: bool = False  # LLVM has dropped this spelling


class Format(NamedTuple):
    """How the first 32-bit word of an instruction tells its format."""

    name: str
    mask: int
    match: int
    size: int  # bytes, without a literal or an extension
    opcode_mask: int  # the opcode's bits, in the order of `opcode_fields`; may reach past the first word
    modes: Modes


class Symbol(NamedTuple):
    """A name for a number in an operand."""

    kind: str  # "hwreg", "message", "dim"
    name: str
    value: int
    modes: Modes
    is_printed: bool = True  # false for a second spelling that only the assembler knows


class Counter(NamedTuple):
    """A named part of an immediate, such as vmcnt in s_waitcnt."""

    kind: str  # "waitcnt", "depctr"
    name: str
    mask: int  # its bits in the immediate, lowest first
    modes: Modes


class Latency(NamedTuple):
    sched_model: str
    sched_class: int
    cycles: int


@dataclass
class Tables:
    """One target of one source. A class, predicate or register that is used but not listed is a bare name."""

    target: str  # "amdgpu"
    origin: str  # one line for users: "LLVM 22.1.8, installed libraries"
    llvm_version: str | None = None
    is_complete: bool = True  # false where the records are a sample of the target's
    features: list[Feature] = field(default_factory=list)
    predicates: list[Predicate] = field(default_factory=list)
    processors: list[Processor] = field(default_factory=list)
    modes: list[Mode] = field(default_factory=list)
    registers: list[Register] = field(default_factory=list)
    register_classes: list[RegisterClass] = field(default_factory=list)
    assembler_classes: list[AssemblerClass] = field(default_factory=list)
    target_flags: list[TargetFlag] = field(default_factory=list)
    records: list[Record] = field(default_factory=list)
    match_rows: list[MatchRow] = field(default_factory=list)
    aliases: list[Alias] = field(default_factory=list)
    formats: list[Format] = field(default_factory=list)
    symbols: list[Symbol] = field(default_factory=list)
    counters: list[Counter] = field(default_factory=list)
    latencies: list[Latency] = field(default_factory=list)


def second_mnemonics(tables: Tables) -> list[str | None]:
    """For each record, the mnemonic of its second half if it is a pair. Its syntax has that as a token after `::`."""
    keywords = {each.name: each.keyword for each in tables.assembler_classes}
    separators = {name for name, keyword in keywords.items() if keyword == "::"}

    @cache
    def after_separator(syntax: tuple[Slot, ...]) -> str | None:
        following = (after for slot, after in pairwise(syntax) if slot.assembler_class in separators)
        return next((keywords[slot.assembler_class or ""] for slot in following), None)

    return [after_separator(record.syntax or ()) for record in tables.records]

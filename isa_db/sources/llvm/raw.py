"""What the probe says of one target, with LLVM's numbers in place of names."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from isa_db.sources.definitions import Mode
from isa_db.sources.llvm.probe import Llvm


class RawOperand(NamedTuple):
    register_class: int  # negative for none
    is_by_hw_mode: bool  # then `register_class` counts among those that stand for another
    type: int
    tied_to: int  # negative for none
    is_early_clobber: bool


class RawRecord(NamedTuple):
    name: str
    size: int
    num_defs: int
    sched_class: int
    flags: int
    ts_flags: int
    uses: list[int]
    defs: list[int]
    operands: list[RawOperand]


class RawRegister(NamedTuple):
    name: str
    encoding: int
    parts: list[int]


class RawClass(NamedTuple):
    name: str
    bits: int
    members: list[int]


class RawFeature(NamedTuple):
    name: str
    description: str
    bit: int
    implies: list[int]


class RawTarget(NamedTuple):
    llvm: Llvm
    arch: str
    records: list[RawRecord]
    registers: list[RawRegister]
    register_classes: list[RawClass]
    features: list[RawFeature]
    processors: list[str]

    def ask(self, questions: Iterable[str]) -> list[Any]:
        return self.llvm.ask(self.arch, questions)

    def ask_in_modes(self, questions: Iterable[tuple[Mode, str]]) -> list[Any]:
        return self.ask(line for mode, question in questions for line in (use_mode(mode), question))[1::2]

    def feature_names(self, bits: Iterable[int]) -> tuple[str, ...]:
        wanted = set(bits)
        return tuple(feature.name for feature in self.features if feature.bit in wanted)

    def register_names(self, numbers: Iterable[int]) -> tuple[str, ...]:
        return tuple(self.registers[number].name for number in numbers)


def read_raw_target(llvm: Llvm, arch: str) -> RawTarget:
    records, (registers, classes), (features, processors) = llvm.ask(arch, ["records", "registers", "features"])
    return RawTarget(
        llvm,
        arch,
        [RawRecord._make([*columns, list(map(RawOperand._make, operands))]) for *columns, operands in records],
        list(map(RawRegister._make, registers)),
        list(map(RawClass._make, classes)),
        list(map(RawFeature._make, features)),
        processors,
    )


def use_mode(mode: Mode) -> str:
    """The question that puts the probe in this mode."""
    wave = [f"+wavefrontsize{mode.wave}"] if mode.wave else []
    true16 = [] if mode.true16 is None else ["+real-true16" if mode.true16 else "-real-true16"]
    return f"use {mode.processor} {','.join(wave + true16)}"

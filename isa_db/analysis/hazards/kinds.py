"""Which of the hazards' kinds an instruction is of."""

from functools import partial
from typing import NamedTuple

from isa_db.analysis.hazards.conditions import Condition, HardwareRegisters, Subject, read_condition
from isa_db.analysis.steps import Step
from isa_db.codec.instruction import Instruction
from isa_db.isa.hazards import ANY, Hazards
from isa_db.isa.machine import Machine
from isa_db.isa.memo import Memo

NOP = "nop"
XDL, NARROW = "xdl", "narrow"  # these tell how long an instruction keeps the matrix unit busy


class HazardTraits(NamedTuple):
    kinds: frozenset[str]
    wait_states: int  # that it gives


class _Forms(NamedTuple):
    """The kinds of a mnemonic: those that it always has, and those that some of its instructions have."""

    always: HazardTraits
    conditions: list[tuple[str, Condition]]


class Classifier:
    """Knows only the `named` kinds, since each condition costs time."""

    def __init__(self, machine: Machine, hazards: Hazards, named: set[str]) -> None:
        self._hazards = hazards
        self._limits = machine.limits
        self._named = named | {NOP, XDL, NARROW}
        self._conditions = Memo(partial(read_condition, registers=HardwareRegisters(machine)))
        self._forms = Memo(self._forms_of)
        self.traits = Memo[Step, HazardTraits](lambda step: self.traits_of(step.instruction))

    def traits_of(self, instruction: Instruction) -> HazardTraits:
        always, conditions = self._forms[instruction.mnemonic or ""]
        if NOP in always.kinds:
            return always._replace(wait_states=instruction.settings.number("simm16") % self._limits["longest_nop"] + 1)
        subject = Subject(instruction)
        passed = [kind for kind, holds in conditions if holds(subject)]
        return always._replace(kinds=always.kinds.union(passed)) if passed else always

    def _forms_of(self, mnemonic: str) -> _Forms:
        members = [each for each in self._hazards.memberships(mnemonic) if each.kind in self._named]
        always = frozenset([ANY, *(each.kind for each in members if not each.condition)])
        conditions = [(kind, self._conditions[cell]) for kind, cell in members if cell and kind not in always]
        return _Forms(HazardTraits(always, 1), conditions)

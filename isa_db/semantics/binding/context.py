"""What sources and destinations have in common."""

from typing import NamedTuple

from isa_db.codec.instruction import Instruction, RegisterRange
from isa_db.isa.formulas import Convention
from isa_db.isa.machine import Machine
from isa_db.semantics.binding.modifiers import Modifiers

BYTE = 8
HALF = 16
WORD = 32
SCC = "scc"


class Context(NamedTuple):
    """One formula of one instruction."""

    machine: Machine
    instruction: Instruction
    modifiers: Modifiers
    conventions: frozenset[Convention]
    names: frozenset[str]  # those in the formula. A modifier among them has no effect but what the formula gives it.
    warnings: list[str]

    @property
    def is_packed_format(self) -> bool:
        return self.instruction.format == "VOP3P"

    @property
    def is_matrix(self) -> bool:
        return "matmul" in self.names


def half_lsb(register: RegisterRange | None) -> int:
    return HALF if register and register.half == "h" else 0

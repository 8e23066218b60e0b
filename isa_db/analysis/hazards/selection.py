"""The registers of an instruction that a hazard is about, chosen by a cell such as `src0,src1:vector`."""

from collections.abc import Callable
from functools import reduce
from operator import attrgetter, or_

from isa_db.analysis import register_sets as sets
from isa_db.analysis.steps import Step
from isa_db.codec.instruction import OperandValue, RegisterFile
from isa_db.isa.memo import Memo

EVERY_REGISTER = -1
_LOW_HALVES = int("01" * sets.SGPRS.bit_length(), 2) & (sets.SGPRS | sets.whole(RegisterFile.TTMP) | sets.VCC)
_FILES = {
    "": EVERY_REGISTER,
    "vgpr": sets.VGPRS,
    "agpr": sets.AGPRS,
    "vector": sets.VECTOR,
    "scalar": ~(sets.VECTOR | sets.EXEC | sets.SCC | sets.MODE),
    "sgpr": sets.SGPRS | sets.whole(RegisterFile.TTMP),
    "low_half": _LOW_HALVES,
    "vcc": sets.VCC,
    "exec": sets.EXEC,
    "m0": sets.M0,
}
# What a step knows without looking at its operands
_ACCESSES: dict[str, Callable[[Step], int]] = {
    "reads": attrgetter("reads"),
    "sources": attrgetter("sources"),
    "writes": attrgetter("writes"),
    "uses": attrgetter("uses"),
    "reused": lambda step: step.sources & step.writes,
    "kept": lambda step: step.reads & ~step.sources,
}
# Operands alone, without the implicit registers
_DIRECTIONS = {"inputs": attrgetter("is_read"), "results": attrgetter("is_written")}
_HARDWARE_REGISTER = "hwreg"
_LANE_MASK = "mask"
_PAIRS = "pairs"


StepOperands = Memo[Step, list[OperandValue]]
"""Those of each step, which are slow to work out."""


class RegisterChoice:
    """Picks some of an instruction's registers, by a cell such as `writes:vgpr`.

    Before the colon stands a kind of access, or operand roles. Where bars separate roles, the first role that the
    instruction has is used. After the colon stand register files.
    """

    def __init__(self, cell: str, operands: StepOperands) -> None:
        self._chosen, _, files = cell.partition(":")
        self._files = reduce(or_, (_FILES[name] for name in files.split(",") if name != _PAIRS))
        self._is_by_pairs = _PAIRS in files
        self._access = _ACCESSES.get(self._chosen, _ACCESSES["uses"])
        self._operands = operands
        self.is_hardware = self._chosen == _HARDWARE_REGISTER
        self.by_operand = Memo(self._by_operand)

    def at_most(self, step: Step) -> int:
        """A superset of the chosen registers that is quick to find."""
        return EVERY_REGISTER if self.is_hardware else self._access(step) & self._files

    def all_of(self, step: Step) -> int:
        chosen = self.at_most(step) if self._chosen in _ACCESSES else reduce(or_, self.by_operand[step], 0)
        if not self._is_by_pairs:
            return chosen
        low_halves = (chosen | chosen >> 1) & _LOW_HALVES
        return low_halves | low_halves << 1

    def _by_operand(self, step: Step) -> list[int]:
        """A set for each operand, and one for the implicit registers."""
        if self.is_hardware:
            return [1 << step.instruction.settings.number(_HARDWARE_REGISTER)]
        if self._chosen == _LANE_MASK:
            return [step.registers_of("src2") & _FILES["scalar"] | step.sources & sets.VCC]
        wanted = self.at_most(step)
        masks = [sets.mask_of(each.register) & wanted for each in self._chosen_operands(step) if each.register]
        if self._chosen in _ACCESSES:
            masks.append(wanted & ~reduce(or_, masks, 0))
        return list(filter(None, dict.fromkeys(masks)))

    def _chosen_operands(self, step: Step) -> list[OperandValue]:
        operands = self._operands[step]
        if self._chosen in _ACCESSES:
            return operands
        if self._chosen in _DIRECTIONS:
            return list(filter(_DIRECTIONS[self._chosen], operands))
        choices = ([each for each in operands if each.name in roles.split(",")] for roles in self._chosen.split("|"))
        return next(filter(None, choices), [])

"""How a kernel starts: which registers hold something, and which instructions read what they held."""

from collections.abc import Iterable, Iterator

from isa_db.analysis.finding import Finding, RuleName, Severity
from isa_db.analysis.register_sets import EXEC, M0, SCC, VCC, VECTOR, mask_of, names_of, numbered, whole
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import RegisterFile
from isa_db.isa.effects import Effect
from isa_db.isa.initial_registers import InitialValue, initial_rules, initial_values
from isa_db.isa.kinds import mnemonics_of_kind

_NUMBERED = sum(whole(file) for file in RegisterFile if file != RegisterFile.SPECIAL)
_JUDGED = _NUMBERED | VCC | M0 | SCC
_SPILLING = "MUBUF", "FlatScratch"
_SCRATCH_BASES = "private_segment_buffer", "flat_scratch_init"


def registers_of(values: Iterable[InitialValue]) -> int:
    """The numbered ones."""
    mask = 0
    for value in values:
        if value.first is not None:
            mask |= numbered(RegisterFile(value.file), value.first, value.registers)
    return mask


def first_reads(routine: Routine, registers: int, on_every_path: bool) -> Iterator[tuple[int, int]]:
    """The steps that read some of these registers before any write, each with those that it reads.

    A loop counts as in its first turn. Paths end at a call, since the callee may write anything.
    """
    graph, steps = routine.graph, routine.steps
    arriving = dict.fromkeys(graph.entries, registers)
    for number in graph.order:
        if (unwritten := arriving.get(number)) is None:
            continue
        block = graph.blocks[number]
        for index in range(block.start, block.stop):
            step = steps[index]
            if step.sources & unwritten:
                yield index, step.sources & unwritten
            unwritten &= ~step.writes
        passed = [(each, unwritten) for each in block.successors]
        passed += [(graph.resumptions[number], 0)] if number in graph.resumptions else []
        for successor, mask in passed:
            known = arriving.get(successor, mask)
            arriving[successor] = known & mask if on_every_path else known | mask


class UnsetRule:
    def __init__(self, codec: Codec) -> None:
        catalog, configuration = codec.machine.catalog, codec.machine.configuration
        self._rules = initial_rules(catalog, configuration)
        self._selects, self._messages, self._logic = (
            set(mnemonics_of_kind(catalog, kind, configuration)) for kind in ("select", "message", "logic")
        )

    def check(self, routine: Routine) -> Iterator[Finding]:
        """Reports each unset register once. Only kernels are checked, since a descriptor tells what starts out set."""
        if not routine.declaration or not self._rules or Effect.INDEXES_REGISTERS in routine.effects:
            return
        values = initial_values(self._rules, routine.declaration.descriptor.values)
        # LLVM adds the wave's offset to these even in a kernel that has no scratch, and so is not given it.
        scratch = registers_of(each for each in values if each.name in _SCRATCH_BASES)
        reported = 0
        for index, unset in first_reads(routine, _JUDGED & ~registers_of(values), on_every_path=True):
            step = routine.steps[index]
            if step.reads & scratch and "SALU" in step.flags:
                continue
            if unset := _whole_operands(step, unset) & ~self._may_be_unused(step) & ~reported:
                reported |= unset
                message = f"{step.mnemonic} reads {names_of(unset)}, which neither the dispatch nor the code has set"
                yield routine.finding(RuleName.UNSET, index, message, severity=Severity.WARNING)

    def _may_be_unused(self, step: Step) -> int:
        """The registers that this step reads but that may harmlessly be unset.

        A select may never pick the value, and most messages carry no value in M0. A lane mask is filled in by parts,
        and a compiler spills a whole tuple even if only a part of it is set.
        """
        if "MayStore" in step.flags and not step.flags.isdisjoint(_SPILLING) and not step.registers_of("vaddr"):
            return VECTOR
        if step.mnemonic in self._logic and "SALU" in step.flags and step.reads & EXEC and not step.writes & EXEC:
            return step.reads
        if not self._selects.isdisjoint((step.mnemonic, step.instruction.second_mnemonic)):
            return VECTOR | step.registers_of("src0", "src1")
        return M0 if step.mnemonic in self._messages else 0


def _whole_operands(step: Step, unset: int) -> int:
    """The operands that are wholly unset. A partly unset one is excused, since some words may not matter."""
    masks = (mask_of(register) for register in step.instruction.accesses[0])
    return sum({mask for mask in masks if mask & unset == mask})

"""What one asks first of a kernel."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from isa_db.analysis.declaration import Argument, Declaration
from isa_db.analysis.finding import Position, RuleName
from isa_db.analysis.loops import find_loops
from isa_db.analysis.module import Module
from isa_db.analysis.register_sets import extent
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Flow, Step, Steps
from isa_db.analysis.unknowns import UnknownsRule
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import RegisterFile
from isa_db.errors import warn
from isa_db.isa.kinds import mnemonics_of_kind
from isa_db.isa.matrices import matrix_instructions
from isa_db.isa.memo import Memo
from isa_db.isa.occupancy import Demand, Occupancy, Resource, find_occupancy


class Unit(StrEnum):
    """The kinds of an instruction mix."""

    MATRIX = "matrix"
    VALU = "valu"
    SALU = "salu"
    VMEM = "vmem"
    SMEM = "smem"
    LDS = "lds"
    EXPORT = "export"
    BRANCH = "branch"
    WAIT = "wait"
    OTHER = "other"


_UNIT_BY_FLAG = {
    **dict.fromkeys(("MUBUF", "MTBUF", "MIMG", "VIMAGE", "VSAMPLE", "FLAT", "TENSOR_CNT"), Unit.VMEM),
    **dict.fromkeys(("DS", "LDSDIR"), Unit.LDS),
    "SMRD": Unit.SMEM,
    "EXP": Unit.EXPORT,
    "VALU": Unit.VALU,
    "SOPP": Unit.OTHER,
    "SALU": Unit.SALU,
}


class Declared(NamedTuple):
    """What the descriptor grants, in whole blocks."""

    vgprs: int
    agprs: int
    sgprs: int | None  # with vcc and the other reserved ones; None where every wave gets them all


class LoopSummary(NamedTuple):
    place: Position  # of its first instruction
    depth: int  # 1 for an outermost loop
    instructions: int
    mix: dict[Unit, int]


class KernelSummary(NamedTuple):
    """Code without a descriptor has None for what only a descriptor says."""

    name: str | None
    gpu: str
    target: str  # the target ID, such as gfx90a:xnack-
    wave: int
    place: Position
    vgprs: int  # the highest that its own code uses, plus one
    agprs: int
    sgprs: int
    declared: Declared | None
    lds: int | None
    scratch: int | None
    occupancy: int | None  # waves per SIMD
    limited_by: tuple[Resource, ...]
    arguments: list[Argument]
    instructions: int
    mix: dict[Unit, int]
    loops: list[LoopSummary]


def summarize_kernels(modules: Iterable[Module]) -> Iterator[KernelSummary]:
    summarizers = Memo(_Summarizer)
    for module, routine in summarized_routines(modules):
        yield summarizers[routine.codec].summarize(routine, module.code.gpu)


def summarized_routines(modules: Iterable[Module]) -> Iterator[tuple[Module, Routine]]:
    """The kernels or, of a module without any, its functions. It warns of code that cannot be read."""
    steps, unknowns = Memo(Steps), Memo(UnknownsRule)
    for module in modules:
        for stretch in module.stretches:
            is_kernel = not module.kernels.keys().isdisjoint(stretch.names)
            if is_kernel or (not module.kernels and (stretch.names or not stretch.offset)):
                routine = module.routine(stretch, steps)
                for each in unknowns[routine.codec].of_paths(routine):
                    if each.rule == RuleName.INCOMPLETE:
                        warn(
                            f"{each.place}: {each.message}; the summary of {routine.name or 'this code'} is incomplete"
                        )
                yield module, routine


def declared_registers(declaration: Declaration, codec: Codec) -> Declared:
    descriptor = declaration.descriptor
    if start := descriptor.values.get("accum_offset"):
        return Declared(min(start, descriptor.vgprs), max(descriptor.vgprs - start, 0), descriptor.sgprs)
    has_own_agprs = "mai-insts" in codec.features
    return Declared(descriptor.vgprs, descriptor.vgprs if has_own_agprs else 0, descriptor.sgprs)


class _Summarizer:
    """For one GPU and mode."""

    def __init__(self, codec: Codec) -> None:
        machine = codec.machine
        self._codec = codec
        self._matrices = matrix_instructions(machine.catalog, machine.configuration)
        self._waits = mnemonics_of_kind(machine.catalog, "wait", machine.configuration)

    def summarize(self, routine: Routine, target: str) -> KernelSummary:
        declaration, used = routine.declaration, routine.used_registers
        occupancy = self._occupancy(declaration) if declaration else None
        return KernelSummary(
            name=routine.name,
            gpu=self._codec.gpu,
            target=target,
            wave=self._codec.wave,
            place=routine.place(0),
            vgprs=extent(used, RegisterFile.VGPR),
            agprs=extent(used, RegisterFile.AGPR),
            sgprs=extent(used, RegisterFile.SGPR),
            declared=declared_registers(declaration, self._codec) if declaration else None,
            lds=declaration.descriptor.lds if declaration else None,
            scratch=declaration.descriptor.scratch if declaration else None,
            occupancy=occupancy.waves if occupancy else None,
            limited_by=occupancy.limited_by if occupancy else (),
            arguments=declaration.arguments if declaration else [],
            instructions=len(routine.live_steps),
            mix=self._mix(routine.live_steps),
            loops=self._loops(routine),
        )

    def _occupancy(self, declaration: Declaration) -> Occupancy:
        descriptor, limits = declaration.descriptor, self._codec.machine.limits
        required = declaration.required_workgroup_size
        largest = required or declaration.noted(".max_flat_workgroup_size") or limits["workgroup_size"]
        smallest, largest = (max(min(size, limits["workgroup_size"]), 1) for size in (required or 1, largest))
        units = 2 if descriptor.values.get("workgroup_processor_mode") else 1
        sgprs = _exact_sgprs(declaration)
        demand = Demand(descriptor.wave, descriptor.vgprs, sgprs, descriptor.lds, smallest, largest, units)
        return find_occupancy(demand, limits)

    def _loops(self, routine: Routine) -> list[LoopSummary]:
        """In the order of their heads."""
        blocks, loops = routine.graph.blocks, find_loops(routine.graph)
        mixes: dict[int, Counter[Unit]] = {}
        for loop in loops:
            own = (step for each in loop.blocks for step in routine.steps[blocks[each].start : blocks[each].stop])
            mixes[loop.head] = sum((mixes[head] for head in loop.inner), Counter(self._mix(own)))
        depths: dict[int, int] = {}
        for loop in reversed(loops):
            depths |= dict.fromkeys(loop.inner, depths.setdefault(loop.head, 1) + 1)
        return [
            LoopSummary(routine.place(blocks[head].start), depths[head], mix.total(), _in_order(mix))
            for head, mix in sorted(mixes.items())
        ]

    def _mix(self, steps: Iterable[Step]) -> dict[Unit, int]:
        mix = Counter[Unit]()
        for step, count in Counter(steps).items():
            mix[self._unit(step)] += count
        return _in_order(mix)

    def _unit(self, step: Step) -> Unit:
        if step.mnemonic in self._matrices:
            return Unit.MATRIX
        if step.flow not in (Flow.NEXT, Flow.INVALID):
            return Unit.BRANCH
        if step.mnemonic in self._waits:
            return Unit.WAIT
        return next((unit for flag, unit in _UNIT_BY_FLAG.items() if flag in step.flags), Unit.OTHER)


def _in_order(mix: Counter[Unit]) -> dict[Unit, int]:
    return {unit: mix[unit] for unit in Unit if mix[unit]}


def _exact_sgprs(declaration: Declaration) -> int | None:
    """The count of SGPRs before rounding to a block, from the metadata, unless the descriptor asks for more."""
    granted, noted = declaration.descriptor.sgprs, declaration.noted(".sgpr_count")
    block = declaration.layout.fields["next_free_sgpr"].granule or 1
    return noted if granted and noted and granted - block < noted <= granted else granted

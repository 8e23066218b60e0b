"""Which registers hold a value that is still needed, at each instruction."""

from collections.abc import Iterable, Iterator
from functools import reduce
from heapq import heappop, heappush
from operator import or_
from typing import NamedTuple

from isa_db.analysis.finding import Position
from isa_db.analysis.module import Module
from isa_db.analysis.register_sets import AGPRS, EXEC, SGPRS, VGPRS, extent, names_of, numbered
from isa_db.analysis.routine import Routine
from isa_db.analysis.start import first_reads, registers_of
from isa_db.analysis.steps import Flow
from isa_db.analysis.summary import declared_registers, summarized_routines
from isa_db.codec.instruction import RegisterFile
from isa_db.isa.effects import Effect
from isa_db.isa.initial_registers import InitialValue, initial_rules, initial_values
from isa_db.isa.memo import Memo

_FILES = {RegisterFile.VGPR: VGPRS, RegisterFile.AGPR: AGPRS, RegisterFile.SGPR: SGPRS}
_COUNTED = VGPRS | AGPRS | SGPRS


class RegisterCounts(NamedTuple):
    vgprs: int
    agprs: int
    sgprs: int


class LiveInstruction(NamedTuple):
    """A register is live from the instruction that writes it to the last that reads that value, both included."""

    place: Position
    text: str
    counts: RegisterCounts
    live: str  # as in `v[0:3], s5`
    free: str  # the others that the descriptor grants or, without one, below the highest that is used
    is_peak: bool  # no instruction has more vector registers live; or scalar ones, in code with no others


class AnnotatedKernel(NamedTuple):
    name: str | None
    gpu: str
    place: Position
    start: dict[str, str]  # where the dispatch puts each value, such as workgroup_id_x
    peak: RegisterCounts  # the most of each file
    never_used: str
    caveats: list[str]  # why a register that counts as free may not be
    instructions: list[LiveInstruction]


def annotate_kernels(modules: Iterable[Module]) -> Iterator[AnnotatedKernel]:
    for _, routine in summarized_routines(modules):
        live, available = _live_at_each(routine), _available(routine)
        names, counts = Memo(names_of), Memo(_counts)
        judged = routine.used_registers & (VGPRS | AGPRS) or SGPRS
        highest = max((mask & judged).bit_count() for mask in live.values())
        instructions = [
            LiveInstruction(
                routine.place(index),
                routine.steps[index].text,
                counts[mask],
                names[mask],
                names[available & ~mask],
                0 < highest == (mask & judged).bit_count(),
            )
            for index, mask in sorted(live.items())
        ]
        peak = RegisterCounts._make(map(max, zip(*counts.values(), strict=True)))
        never_used = names_of(available & ~routine.used_registers)
        caveats = list(_caveats(routine))
        start: dict[str, str] = {}
        for value in _initial_values(routine):
            if value.first is not None:
                start.setdefault(value.name, value.text)
        gpu, place = routine.codec.gpu, routine.place(0)
        yield AnnotatedKernel(routine.name, gpu, place, start, peak, never_used, caveats, instructions)


def _initial_values(routine: Routine) -> list[InitialValue]:
    machine = routine.codec.machine
    if not routine.declaration:
        return []
    return initial_values(initial_rules(machine.catalog, machine.configuration), routine.declaration.descriptor.values)


def _live_at_each(routine: Routine) -> dict[int, int]:
    """The registers that are live at each step.

    A partial write also reads its register. That does not make the register live from the start of the routine, unless
    something has set it.
    """
    graph, steps = routine.graph, routine.steps
    following = [list(block.successors) for block in graph.blocks]
    for call, resumption in graph.resumptions.items():
        following[call].append(resumption)
    preceding: list[list[int]] = [[] for _ in following]
    for number, successors in enumerate(following):
        for successor in successors:
            preceding[successor].append(number)
    read_first, written = [0] * len(following), [0] * len(following)
    for number, block in enumerate(graph.blocks):
        for step in reversed(steps[block.start : block.stop]):
            read_first[number] = read_first[number] & ~step.writes | step.reads
            written[number] |= step.writes
    needed_after = _spread(graph.order[::-1], preceding, read_first, written)
    written_before = _spread(graph.order, following, written, [0] * len(following))
    inputs = _inputs(routine)
    live, reached = {}, {block.start for block in graph.live_blocks}
    for number, block in enumerate(graph.blocks):
        if block.start in reached:
            needed, known = needed_after[number], written_before[number] | inputs
            for index in reversed(range(block.start, block.stop)):
                live[index] = needed | steps[index].uses
                needed = needed & ~steps[index].writes | steps[index].reads
            for index in range(block.start, block.stop):
                known |= steps[index].uses
                live[index] &= known & _COUNTED
    return live


def _spread(order: list[int], edges: list[list[int]], added: list[int], removed: list[int]) -> list[int]:
    """The registers that arrive at each block along the edges, when each block removes some and adds others."""
    rank = {number: position for position, number in enumerate(order)}
    arriving = [0] * len(edges)
    heap, queued = list(range(len(order))), set(order)
    while heap:
        number = order[heappop(heap)]
        queued.remove(number)
        leaving = arriving[number] & ~removed[number] | added[number]
        for other in edges[number]:
            if leaving & ~arriving[other]:
                arriving[other] |= leaving
                if other not in queued:
                    queued.add(other)
                    heappush(heap, rank[other])
    return arriving


def _inputs(routine: Routine) -> int:
    """The registers that hold a value which the routine did not write: the dispatch's, a caller's or a callee's."""
    if routine.graph.exits:
        return _COUNTED
    if values := _initial_values(routine):
        return registers_of(values)
    return reduce(or_, (read for _, read in first_reads(routine, _COUNTED, on_every_path=False)), 0)


def _available(routine: Routine) -> int:
    """The registers that the routine may use.

    The descriptor's count of SGPRs includes the reserved ones, so SGPRs go up to the highest that is used instead.
    """
    counts = [extent(routine.used_registers, file) for file in _FILES]
    if routine.declaration:
        counts[:2] = declared_registers(routine.declaration, routine.codec)[:2]
    return sum(numbered(file, 0, count) for file, count in zip(_FILES, counts, strict=True))


def _counts(mask: int) -> RegisterCounts:
    return RegisterCounts._make((mask & registers).bit_count() for registers in _FILES.values())


def _caveats(routine: Routine) -> Iterator[str]:
    if any(step.writes & EXEC for step in routine.distinct_steps):
        yield "The code changes EXEC. A write counts as ending the old value, which idle lanes may still need."
    if routine.graph.exits:
        yield "The code calls, returns or jumps to an unknown place. What the code there needs is not counted."
    if Effect.INDEXES_REGISTERS in routine.effects:
        yield "The code chooses registers at run time, and those are not counted."
    if any(step.flow == Flow.INVALID for step in routine.distinct_steps):
        yield "Some bytes are no instruction, so neither they nor what follows them is counted."

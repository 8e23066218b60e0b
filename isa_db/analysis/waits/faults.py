"""Following every path through a routine, to find each use that comes before its wait."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from isa_db.analysis.dataflow import visit_until_stable
from isa_db.analysis.flow import BasicBlock
from isa_db.analysis.register_sets import SCC
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.analysis.waits.pending import Conflict, Holds, Pending, merge
from isa_db.analysis.waits.transfers import Transfer
from isa_db.isa.counters import WaitCounter
from isa_db.isa.effects import Effect


class Fault(NamedTuple):
    at: int
    conflicts: list[Conflict]

    @property
    def counts(self) -> dict[WaitCounter, int]:
        """The loosest wait that mends it."""
        return _counts(self.conflicts)


class FaultSearch(NamedTuple):
    routine: Routine
    transfers: Mapping[Step, Transfer]
    unchecked: Mapping[WaitCounter, Sequence[int]]  # the steps at which a mode leaves such a counter to the program
    is_cautious: bool

    def faults(self) -> list[Fault]:
        return list(chain.from_iterable(self.solve()[1]))

    def solve(self) -> tuple[list[Holds], list[list[Fault]]]:
        """For each block, what is pending at its start, and its faults. Its last run has seen every path."""
        blocks = self.routine.graph.blocks
        arriving: list[Holds] = [{} for _ in blocks]
        faults: list[list[Fault]] = [[] for _ in blocks]

        def visit(number: int) -> list[int]:
            pending = Pending(arriving[number], self.is_cautious)
            faults[number] = list(self._run(blocks[number], pending))
            leaving = pending.holds
            return [each for each in blocks[number].successors if merge(arriving[each], leaving)]

        visit_until_stable(self.routine.graph, visit)
        return arriving, faults

    def _run(self, block: BasicBlock, pending: Pending) -> Iterator[Fault]:
        """Goes on after a fault as if it were mended, so that one missing wait is one finding."""
        routine, transfers = self.routine, self.transfers
        for index, step in enumerate(routine.steps[block.start : block.stop], block.start):
            transfer = transfers.get(step)
            if transfer and transfer.waits:
                pending.wait(transfer.waits)
            if step.effect and step.effect == Effect.WAITS_AT_BARRIER:  # it answers a signal before it completes
                pending.end([hold for hold in pending.holds if hold.registers == SCC])
            reads = pending.unreadable if step.flow and routine.returns_at(index) else step.sources
            is_suspect = reads & pending.unreadable or step.writes & pending.unwritable
            if is_suspect or (transfer and transfer.is_exposed and step.uses & pending.alu_results):
                conflicts = _mend(pending, reads, step.writes, transfer)
                if conflicts := [each for each in conflicts if self._is_unchecked(each, index)]:
                    yield Fault(index, conflicts)
            if transfer and transfer.raises:
                pending.issue(transfer, index, step)

    def _is_unchecked(self, conflict: Conflict, index: int) -> bool:
        steps = self.unchecked.get(conflict.hold.raised.counter)
        return not steps or bool(steps[conflict.cause] and steps[index])


def _mend(pending: Pending, reads: int, writes: int, transfer: Transfer | None) -> list[Conflict]:
    """Waits for results first, since that may also end the holds on their sources."""
    conflicts = list(pending.conflicts(reads, writes, transfer))
    if results := [each for each in conflicts if each.hold.is_result]:
        pending.wait(_counts(results))
        conflicts = list(pending.conflicts(reads, writes, transfer))
    pending.wait(_counts(conflicts))
    pending.tighten()
    return results + conflicts


def _counts(conflicts: list[Conflict]) -> dict[WaitCounter, int]:
    counts: dict[WaitCounter, int] = {}
    for conflict in conflicts:
        counter = conflict.hold.raised.counter
        counts[counter] = min(conflict.wait, counts.get(counter, conflict.wait))
    return counts

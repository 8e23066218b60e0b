"""Waits that are tighter than any register needs. All of them can be loosened together."""

from collections.abc import Iterator, Set
from functools import reduce
from operator import or_
from typing import NamedTuple

from isa_db.analysis.dataflow import Change, possible_facts
from isa_db.analysis.flow import BasicBlock
from isa_db.analysis.steps import Step
from isa_db.analysis.waits.faults import FaultSearch
from isa_db.analysis.waits.pending import Pending
from isa_db.analysis.waits.transfers import Hold, Transfer
from isa_db.isa.counters import Guard, WaitCounter

_HORIZON = 256  # instructions after a wait; an access that is still pending there counts as needed


class TightWait(NamedTuple):
    at: int
    written: dict[WaitCounter, int]
    needed: dict[WaitCounter, int]  # without the counters that it need not wait for


class WaitSlack:
    """Finds waits that are tighter than they need to be.

    A wait is loosened only if a later wait in its block covers the accesses that it lets through, so other blocks see
    no change. `ordering` has the mnemonics that depend on the order of memory accesses, such as barriers.
    """

    def __init__(self, search: FaultSearch, ordering: Set[str]) -> None:
        self._search = search
        self._routine = routine = search.routine
        self._ordering = ordering
        counters = {counter for transfer in search.transfers.values() for counter in transfer.waits}
        self._bits = {counter: 1 << position for position, counter in enumerate(counters)}
        is_ordered = any(step.mnemonic in ordering for step in routine.distinct_steps) or bool(routine.graph.exits)
        changes = {step: self._change(step, each, is_ordered) for step, each in search.transfers.items()}
        self._unjudged = possible_facts(routine.graph, routine.steps, changes)

    def tight_waits(self) -> Iterator[TightWait]:
        arriving, faults = self._search.solve()
        for number, block in enumerate(self._routine.graph.blocks):
            if not faults[number]:
                yield from self._in_block(block, Pending(arriving[number], self._search.is_cautious))

    def _change(self, step: Step, transfer: Transfer, is_ordered: bool) -> Change:
        """How the step changes the set of counters whose waits must not be loosened.

        A counter joins the set if it counts an access that holds no register, such as a store, since a wait may be
        meant for that. A wait for 0 takes it out again.
        """
        unseen = (
            each.counter for each in transfer.raises if each.guards == Guard.LDS or (is_ordered and not step.writes)
        )
        drained = (counter for counter, count in transfer.waits.items() if not count)
        added, removed = (reduce(or_, (self._bits.get(each, 0) for each in some), 0) for some in (unseen, drained))
        return Change(~removed, added)

    def _in_block(self, block: BasicBlock, pending: Pending) -> Iterator[TightWait]:
        steps = self._routine.steps
        unjudged = reduce(
            or_, (self._unjudged[self._routine.graph.blocks[each].stop - 1] for each in block.predecessors), 0
        )
        for index in range(block.start, block.stop):
            if transfer := self._search.transfers.get(steps[index]):
                written = {counter: count for counter, count in transfer.waits.items() if count < counter.most}
                judged = [
                    each for each in written if not (each.setting or unjudged & self._bits[each] or steps[index].uses)
                ]
                needed = written | {each: self._loosest(each, written[each], pending, index, block) for each in judged}
                needed = {counter: count for counter, count in needed.items() if count < counter.most}
                if needed != written:
                    yield TightWait(index, written, needed)
                pending.wait(needed)
                if transfer.raises:
                    pending.issue(transfer, index, steps[index])
            unjudged = self._unjudged[index]

    def _loosest(self, counter: WaitCounter, count: int, pending: Pending, index: int, block: BasicBlock) -> int:
        """The highest count that is safe here. A wait that ends no hold costs nothing, so it keeps its count."""
        ended = [
            (age, hold) for hold, (age, _) in pending.holds.items() if hold.raised.counter == counter and age >= count
        ]
        for age, hold in sorted(ended, key=lambda each: each[0]):
            if self._is_needed(hold, age, index, block):
                return min(age, counter.most - 1)
        return counter.most if ended else count

    def _is_needed(self, hold: Hold, age: int, index: int, block: BasicBlock) -> bool:
        """Whether something needs this hold to have ended before a later wait ends it."""
        counter, steps = hold.raised.counter, self._routine.steps
        unwritable = hold.registers | (hold.releases.registers if hold.releases else 0)
        unreadable = hold.registers if hold.is_result else 0
        for step in steps[index + 1 : min(block.stop, index + _HORIZON)]:
            transfer = self._search.transfers.get(step)
            if transfer and transfer.waits.get(counter, counter.most) <= min(age, counter.most - 1):
                return False
            if step.reads & unreadable or step.writes & unwritable or step.mnemonic in self._ordering:
                return True
            age += bool(transfer and hold.queue in transfer.queues)
        is_last = not block.successors and block.stop - 1 not in self._routine.graph.exits
        return not is_last or block.stop > index + _HORIZON

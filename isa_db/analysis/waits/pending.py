"""The accesses that may not have completed at one point of a routine."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from isa_db.analysis.steps import Step
from isa_db.analysis.waits.transfers import Hold, Queue, Transfer
from isa_db.isa.counters import Guard, WaitCounter

Holds = dict[Hold, tuple[int, int]]
"""Each hold with its age and the index of its step.

The age is the least number, over all paths, of later accesses in its queue. They cannot complete first, so while the
hold lasts its counter exceeds the age: a wait for the age or less ends it.
"""


class Conflict(NamedTuple):
    hold: Hold
    cause: int
    registers: int
    wait: int  # the highest count that ends the hold


class _Line:
    """The holds of one queue. Each stores the clock's value at its start, so advancing the clock ages them all."""

    __slots__ = ("clock", "holds")

    def __init__(self) -> None:
        self.clock = 0
        self.holds: dict[Hold, tuple[int, int]] = {}

    def age(self, hold: Hold) -> int:
        return self.clock - self.holds[hold][0]

    def as_old_as(self, age: int) -> list[Hold]:
        latest = self.clock - age
        return [hold for hold, (start, _) in self.holds.items() if start <= latest]


class Pending:
    """The accesses that may not have completed. If `is_cautious`, it assumes no more order than LLVM does."""

    def __init__(self, holds: Holds, is_cautious: bool) -> None:
        self._is_cautious = is_cautious
        self._lines = defaultdict[Queue, _Line](_Line)
        for hold, (age, cause) in holds.items():
            self._lines[hold.queue].holds[hold] = -age, cause
        # These are supersets of the held registers, so most instructions pass after a single test.
        self.unreadable = self.unwritable = self.alu_results = 0
        self._summarize(holds)

    @property
    def holds(self) -> Holds:
        return {
            hold: (line.clock - start, cause)
            for line in self._lines.values()
            for hold, (start, cause) in line.holds.items()
        }

    def conflicts(self, reads: int, writes: int, transfer: Transfer | None) -> Iterator[Conflict]:
        for line in self._lines.values():
            for hold, (start, cause) in line.holds.items():
                if not hold.registers & (reads | writes):
                    continue
                if hold.raised.guards == Guard.ALU_RESULT and not (transfer and transfer.is_exposed):
                    continue
                registers = hold.registers & reads if hold.is_result else 0
                if not (transfer and self._stays_behind(transfer, hold)):
                    registers |= hold.registers & writes
                if registers:
                    yield Conflict(hold, cause, registers, min(line.clock - start, hold.raised.counter.most - 1))

    def tighten(self) -> None:
        """Works out `unreadable`, `unwritable` and `alu_results` again, without the holds that have ended."""
        self.unreadable = self.unwritable = self.alu_results = 0
        for line in self._lines.values():
            self._summarize(line.holds)

    def wait(self, counts: Mapping[WaitCounter, int]) -> None:
        lines = [(line, counts[counter]) for (counter, _), line in self._lines.items() if counter in counts]
        self.end([hold for line, count in lines for hold in line.as_old_as(count)])

    def end(self, holds: list[Hold]) -> None:
        """Ends these holds, and those of the earlier stages that they prove to be over.

        A completed access has finished its earlier stages, such as address translation. If a stage goes in order, the
        accesses before it have finished that stage too.
        """
        released = [hold.releases for hold in holds if hold.releases]
        for hold in holds:
            del self._lines[hold.queue].holds[hold]
        if released and self._is_cautious and self._has_store():
            released = [hold for hold in released if not (hold.raised.guards == Guard.REPLAY and hold.raised.in_order)]
        for hold in released:
            if hold in (line := self._lines[hold.queue]).holds:
                self.end([hold, *(line.as_old_as(line.age(hold) + 1) if hold.raised.in_order else ())])

    def issue(self, transfer: Transfer, index: int, step: Step) -> None:
        if transfer.replays:
            self._translate(transfer.replays, step.writes)
        if transfer.is_alu:
            self._follow(transfer.queues[0], step.uses)
        for queue in transfer.queues:
            self._lines[queue].clock += 1
        for hold in transfer.holds:
            line = self._lines[hold.queue]
            line.holds[hold] = line.clock + (hold.raised.lag or 0), index
        self._summarize(transfer.holds)
        # A counter cannot exceed its width: the access that would raise it further waits for the oldest one.
        for queue in transfer.queues:
            if queue[0].stalls or not self._is_cautious:
                self.end(self._lines[queue].as_old_as(queue[0].most))

    def _follow(self, queue: Queue, registers: int) -> None:
        """Even in expert mode, a VALU instruction waits for the results of the VALU's other units."""
        for other, line in list(self._lines.items()):
            if other[0] == queue[0] and other != queue:
                self.end([hold for hold in line.holds if hold.registers & registers])

    def _translate(self, queue: Queue, writes: int) -> None:
        """Ends the holds of accesses whose addresses the hardware translates before it issues this one.

        It finishes all translations when scalar and vector accesses alternate, and finishes an access's translation
        before a load overwrites one of its sources.
        """
        for other, line in list(self._lines.items()):
            if other == queue:
                if ages := [line.age(hold) for hold in line.holds if hold.registers & writes]:
                    self.end(line.as_old_as(min(ages)))
            elif other[0] == queue[0]:
                self.end(list(line.holds))

    def _has_store(self) -> bool:
        return any(hold.is_store and hold.is_result for line in self._lines.values() for hold in line.holds)

    def _stays_behind(self, transfer: Transfer, hold: Hold) -> bool:
        """Whether the hardware delays this access's write until the held access is done with the register."""
        if hold.raised.guards == Guard.REPLAY:
            return transfer.replays is not None and (hold.raised.in_order or transfer.replays != hold.queue)
        if hold.raised.guards == Guard.VGPR_SOURCES:
            return not self._is_cautious and hold.queue in transfer.queues
        return transfer.write_order is not None and transfer.write_order == hold.raised.write_order

    def _summarize(self, holds: Iterable[Hold]) -> None:
        for hold in holds:
            if hold.raised.guards == Guard.ALU_RESULT:
                self.alu_results |= hold.registers
                continue
            self.unwritable |= hold.registers
            if hold.is_result:
                self.unreadable |= hold.registers


def merge(into: Holds, other: Holds) -> bool:
    """Adds another path. True if that changed anything."""
    news = {hold: entry for hold, entry in other.items() if hold not in into or entry[0] < into[hold][0]}
    into.update(news)
    return bool(news)

"""The accesses that may not have completed at one point of a routine."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import NamedTuple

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


class Pending:
    def __init__(self, holds: Holds) -> None:
        self.holds = dict(holds)
        self.unreadable = self.unwritable = 0  # the registers of all holds, for a quick test
        self._summarize(self.holds)

    def conflicts(self, reads: int, writes: int, transfer: Transfer | None) -> Iterator[Conflict]:
        for hold, (age, cause) in self.holds.items():
            registers = hold.registers & reads if hold.is_result else 0
            if hold.registers & writes and not (transfer and _stays_behind(transfer, hold)):
                registers |= hold.registers & writes
            if registers:
                yield Conflict(hold, cause, registers, min(age, hold.raised.counter.most - 1))

    def wait(self, counts: Mapping[WaitCounter, int]) -> None:
        self.end(hold for hold, (age, _) in self.holds.items() if age >= counts.get(hold.raised.counter, age + 1))

    def end(self, holds: Iterable[Hold]) -> None:
        if not (ended := list(holds)):
            return
        for hold in ended:
            del self.holds[hold]
        if any(hold.releases for hold in ended):
            self._release()
        self.unreadable = self.unwritable = 0
        self._summarize(self.holds)

    def issue(self, transfer: Transfer, index: int, writes: int) -> None:
        if transfer.replays:
            self._translate(transfer.replays, writes)
        holds = self.holds
        if queues := transfer.queues:
            for hold, (age, cause) in holds.items():
                if hold.queue in queues:
                    holds[hold] = age + 1, cause
        for hold in transfer.holds:
            holds[hold] = 0, index
        self._summarize(transfer.holds)
        if full := {each.counter: each.counter.most for each in transfer.raises if each.counter.stalls}:
            self.wait(full)

    def _translate(self, queue: Queue, writes: int) -> None:
        """Translations drain between scalar and vector accesses, and before a load overwrites a source."""
        replays = self._replays()
        youngest = min((age for hold, age in replays.items() if hold.registers & writes), default=inf)
        self.end(hold for hold, age in replays.items() if hold.queue != queue or age >= youngest)

    def _release(self) -> None:
        """What has completed is translated, with all before it. LLVM relies on that only while no store is pending."""
        incomplete = {hold.releases for hold in self.holds}
        storing = {hold.releases.queue for hold in self.holds if hold.releases and not hold.registers}
        replays = {hold: age for hold, age in self._replays().items() if hold.queue not in storing}
        youngest = min((age for hold, age in replays.items() if hold not in incomplete), default=inf)
        for hold, age in replays.items():
            if hold not in incomplete or age > youngest:
                del self.holds[hold]

    def _replays(self) -> dict[Hold, int]:
        """With their ages."""
        return {hold: age for hold, (age, _) in self.holds.items() if hold.raised.guards == Guard.REPLAY}

    def _summarize(self, holds: Iterable[Hold]) -> None:
        for hold in holds:
            self.unwritable |= hold.registers
            if hold.is_result:
                self.unreadable |= hold.registers


def _stays_behind(transfer: Transfer, hold: Hold) -> bool:
    """Whether the hardware keeps the access's write after what the hold is for."""
    if hold.raised.guards == Guard.REPLAY:
        return transfer.replays is not None and (hold.raised.in_order or transfer.replays != hold.queue)
    return transfer.write_order is not None and transfer.write_order == hold.raised.write_order


def merge(into: Holds, other: Holds) -> bool:
    """Adds another path. True if that changed anything."""
    news = {hold: entry for hold, entry in other.items() if hold not in into or entry[0] < into[hold][0]}
    into.update(news)
    return bool(news)

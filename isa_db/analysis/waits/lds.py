"""Waits that guard LDS and not a register. Addresses are unknown, so most of what can be said is a warning."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from isa_db.analysis.finding import Finding, RuleName, Severity
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.analysis.waits.transfers import Transfer
from isa_db.isa.counters import Guard, WaitCounter
from isa_db.isa.effects import Effect


def check_lds(routine: Routine, transfers: Mapping[Step, Transfer]) -> Iterator[Finding]:
    """At most one finding of each kind."""
    stores = {
        step: transfer.raises[0].counter for step, transfer in transfers.items() if transfer.raises and _stores(step)
    }
    copies = {
        step: each.counter
        for step, transfer in transfers.items()
        for each in transfer.raises
        if each.guards == Guard.LDS
    }
    if stores and Effect.SIGNALS_BARRIER in routine.effects:
        yield from _Paths(routine, transfers, stores).before_barrier()
    if copies:
        yield from _Paths(routine, transfers, copies).before_load(has_other_data=bool(stores) or routine.is_function)


def _stores(step: Step) -> bool:
    return "DS" in step.flags and "MayStore" in step.flags and "GWS" not in step.flags


def _loads(step: Step) -> bool:
    return "DS" in step.flags and "MayLoad" in step.flags and bool(step.writes)


def _is_barrier(step: Step) -> bool:
    return step.effect == Effect.SIGNALS_BARRIER


class _Paths:
    """Those that start at the accesses of one counter which write to LDS."""

    def __init__(self, routine: Routine, transfers: Mapping[Step, Transfer], writers: dict[Step, WaitCounter]) -> None:
        self._routine = routine
        self._transfers = transfers
        self._counter = next(writers[step] for step in routine.steps if step in writers)
        self._starts = [index for index, step in enumerate(routine.steps) if writers.get(step) == self._counter]

    def before_barrier(self) -> Iterator[Finding]:
        unwaited = self._reach(self._starts, stop=self._waits)
        if (index := self._first(unwaited, _is_barrier)) is not None:
            what = "lets other waves go on before {} is known to have written LDS"
            yield self._finding(index, unwaited[index], what, Severity.WARNING)

    def before_load(self, has_other_data: bool) -> Iterator[Finding]:
        """A load is surely wrong if it comes before every wait, and nothing else writes LDS."""
        unwaited = self._reach(self._starts, stop=self._waits)
        if (index := self._first(unwaited, _loads)) is None:
            return
        waits = [each for each in unwaited if self._waits(self._routine.steps[each])]
        is_unsure = has_other_data or index in self._reach(waits, stop=lambda step: False)
        what = "reads LDS before {} is known to have written it" + "; that is safe at other addresses" * is_unsure
        yield self._finding(index, unwaited[index], what, Severity.WARNING if is_unsure else Severity.ERROR)

    def _waits(self, step: Step) -> bool:
        transfer = self._transfers.get(step)
        return transfer is not None and transfer.waits.get(self._counter, self._counter.most) < self._counter.most

    def _reach(self, starts: list[int], stop: Callable[[Step], bool]) -> dict[int, int]:
        """The steps that follow these, up to and with those that stop a path, each with one that it follows."""
        graph, steps = self._routine.graph, self._routine.steps
        jumps = graph.onward(graph.blocks)
        reached: dict[int, int] = {}
        for start in reversed(starts):
            unseen = [start]
            while unseen:
                index = unseen.pop()
                following = [each for each in jumps.get(index, [index + 1]) if each not in reached]
                reached.update(dict.fromkeys(following, start))
                unseen += (each for each in following if not stop(steps[each]))
        return reached

    def _first(self, indices: Iterable[int], holds: Callable[[Step], bool]) -> int | None:
        return min((index for index in indices if holds(self._routine.steps[index])), default=None)

    def _finding(self, index: int, cause: int, what: str, severity: Severity) -> Finding:
        routine = self._routine
        message = f"{routine.steps[index].mnemonic} {what.format(routine.mention(cause, index))}"
        return routine.finding(RuleName.WAIT, index, message, self._counter.wait(), cause=cause, severity=severity)

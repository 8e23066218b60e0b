"""Waits that guard LDS and not a register. Addresses are unknown, so most of what can be said is a warning."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

from isa_db.analysis.finding import Action, Finding, RuleName, Severity
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Step
from isa_db.analysis.waits.transfers import Transfer
from isa_db.isa.counters import Guard, WaitCounter
from isa_db.isa.effects import Effect
from isa_db.isa.kinds import AccessKind, Memory


def check_lds(routine: Routine, transfers: Mapping[Step, Transfer]) -> Iterator[Finding]:
    accesses: dict[WaitCounter, set[Step]] = defaultdict(set)
    copies: dict[WaitCounter, set[Step]] = defaultdict(set)  # from memory into LDS
    loads, stores = set(), set()
    for step, transfer in transfers.items():
        if (
            (access := transfer.access)
            and access.memory == Memory.LDS
            and transfer.raises[0].guards == Guard.COMPLETION
        ):
            accesses[transfer.raises[0].counter].add(step)
            loads |= {step} if access.returns else set()
            stores |= {step} if access.access != AccessKind.LOAD else set()
        for each in transfer.raises:
            if each.guards == Guard.LDS:
                copies[each.counter].add(step)
    if (stores or copies) and Effect.SIGNALS_BARRIER in routine.effects:
        for counter, steps in accesses.items():
            yield from _Paths(routine, transfers, counter).to_barriers(steps, stores)
    has_other_data = bool(stores) or len(copies) > 1 or routine.is_function
    for counter, steps in copies.items():
        yield from _Paths(routine, transfers, counter).to_loads(steps, loads, has_other_data)


class _Paths:
    """Follows the paths on which nothing waits for one counter."""

    def __init__(self, routine: Routine, transfers: Mapping[Step, Transfer], counter: WaitCounter) -> None:
        self._routine = routine
        self._counter = counter
        self._waits = {step for step, each in transfers.items() if each.waits.get(counter, counter.most) < counter.most}

    def to_barriers(self, accesses: Collection[Step], stores: Collection[Step]) -> Iterator[Finding]:
        steps = self._routine.steps
        barriers = {step for step in steps if step.effect == Effect.SIGNALS_BARRIER}
        # Stores come first, so that a finding names one where it can.
        starts = sorted(self._indices(accesses), key=lambda index: steps[index] in stores)
        for index, cause in sorted(self._reach(starts, self._waits | barriers).items()):
            if steps[index] in barriers:
                done, name = ("written", "barrier-store") if steps[cause] in stores else ("read", "barrier-load")
                what = f"lets other waves go on before {{}} is known to have {done} LDS"
                yield self._finding(index, cause, what, Severity.WARNING, name)

    def to_loads(self, copies: Collection[Step], loads: set[Step], has_other_data: bool) -> Iterator[Finding]:
        """Reports reads of LDS that a copy into LDS reaches with no wait between them.

        A read is surely wrong if no wait at all comes before it and nothing else writes LDS. A read after an earlier
        wait is usual in a loop with two buffers, so only the first of those is reported, as a warning.
        """
        steps = self._routine.steps
        unwaited = self._reach(self._indices(copies), self._waits | loads)
        after_a_wait = self._reach(self._indices(self._waits), ())
        early = sorted(index for index in unwaited if steps[index] in loads)
        what = "reads LDS before {} is known to have written it"
        doubted = f"{what}; that is safe at other addresses"
        for index in early:
            if index not in after_a_wait:
                text, severity = (doubted, Severity.WARNING) if has_other_data else (what, Severity.ERROR)
                yield self._finding(index, unwaited[index], text, severity, "lds-copy")
        for index in [index for index in early if index in after_a_wait][:1]:
            yield self._finding(index, unwaited[index], doubted, Severity.WARNING, "lds-copy")._replace(edit=None)

    def _indices(self, steps: Collection[Step]) -> list[int]:
        return [index for index, step in enumerate(self._routine.steps) if step in steps]

    def _reach(self, starts: list[int], stops: Collection[Step]) -> dict[int, int]:
        """Maps each step that can be reached from `starts` to the last start that reaches it.

        A path includes the step of `stops` at which it ends.
        """
        graph, steps = self._routine.graph, self._routine.steps
        jumps = graph.onward(graph.blocks)
        reached: dict[int, int] = {}
        for start in reversed(starts):
            unseen = [start]
            while unseen:
                index = unseen.pop()
                following = [each for each in jumps.get(index, [index + 1]) if each not in reached]
                reached.update(dict.fromkeys(following, start))
                unseen += (each for each in following if steps[each] not in stops)
        return reached

    def _finding(self, index: int, cause: int, what: str, severity: Severity, name: str) -> Finding:
        routine = self._routine
        return routine.finding(
            RuleName.WAIT,
            index,
            f"{routine.steps[index].mnemonic} {what.format(routine.mention(cause, index))}",
            self._counter.wait(),
            cause=cause,
            severity=severity,
            hazard=name,
            action=Action.INSERT_BEFORE,
        )

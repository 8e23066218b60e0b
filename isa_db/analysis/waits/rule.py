"""Reporting each use that comes before its wait: first what the hardware needs, then what else LLVM asks for."""

from collections.abc import Iterator
from functools import partial
from operator import attrgetter

from isa_db.analysis.finding import Action, Finding, RuleName, Scrutiny, Severity
from isa_db.analysis.modes import Modes
from isa_db.analysis.register_sets import names_of
from isa_db.analysis.routine import Routine
from isa_db.analysis.waits import expert
from isa_db.analysis.waits.faults import Fault, FaultSearch
from isa_db.analysis.waits.lds import check_lds
from isa_db.analysis.waits.pending import Conflict
from isa_db.analysis.waits.transfers import Circumstances, Transfers, as_llvm_counts
from isa_db.codec.codec import Codec
from isa_db.isa.counters import Counters, Guard, wait_lines
from isa_db.isa.memo import Memo

_MISCOUNT = "; LLVM counts loads into LDS in this counter, and the manuals do not"
_DISTANT = "; at this distance AMD's own kernels do without a wait"
_CAUTION = "; only LLVM asks for this wait"
_CHECK_NAMES = {Guard.REPLAY: "replay", Guard.ALU_RESULT: "expert-result", Guard.VGPR_SOURCES: "expert-source"}


class WaitRule:
    def __init__(self, codec: Codec, scrutiny: Scrutiny) -> None:
        self._scrutiny = scrutiny
        self._counters = Counters(codec.machine.catalog, codec.machine.configuration)
        self._modes = Modes(codec.machine)
        self._transfers = Memo(partial(Transfers, codec.machine, self._counters))

    def check(self, routine: Routine) -> Iterator[Finding]:
        scrutiny = self._scrutiny
        search = self.search(routine, is_cautious=scrutiny.strict)
        faults, doubted = _sure_and_doubted(search)
        jumps = routine.graph.onward(routine.graph.blocks) if faults else {}
        for fault in expert.joined(search, faults):
            if not scrutiny.strict and expert.is_distant(routine, jumps, fault):
                yield _finding(routine, fault, Severity.WARNING, _DISTANT)
            else:
                yield _finding(routine, fault, Severity.ERROR)
        yield from (_finding(routine, fault, Severity.WARNING, _MISCOUNT) for fault in doubted)
        if scrutiny.notes and not scrutiny.strict:
            known = {fault.at for fault in faults + doubted}
            demands, _ = _sure_and_doubted(self.search(routine, is_cautious=True))
            yield from (_finding(routine, each, Severity.NOTE, _CAUTION) for each in demands if each.at not in known)
        yield from check_lds(routine, search.transfers)

    def search(self, routine: Routine, is_cautious: bool) -> FaultSearch:
        """Prepares the search for missing waits.

        A counter that belongs to a mode matters only where the routine turns that mode on. A cautious search guards
        against a replay in every mode, as LLVM does.
        """
        unchecked, counters = {}, set()
        for counter in self._counters.by_name.values():
            if not counter.setting:
                continue
            if is_cautious and counter not in self._counters.for_experts:
                counters.add(counter)
            elif steps := self._modes.where(routine, counter.setting):
                counters.add(counter)
                unchecked[counter] = steps
        transfers = self._transfers[Circumstances(not routine.is_split, frozenset(counters), is_cautious)]
        return FaultSearch(routine, transfers.of(set(routine.steps)), unchecked, is_cautious)


def _sure_and_doubted(search: FaultSearch) -> tuple[list[Fault], list[Fault]]:
    """Splits the faults in two. A doubted one disappears if loads into LDS count as they do in LLVM."""
    faults = search.faults()
    if not faults or not (miscounted := as_llvm_counts(search.transfers)):
        return faults, []
    sure = search._replace(transfers={**search.transfers, **miscounted}).faults()
    places = {fault.at for fault in sure}
    return sure, [fault for fault in faults if fault.at not in places]


def _finding(routine: Routine, fault: Fault, severity: Severity, remark: str = "") -> Finding:
    """The finding for a fault.

    It is named for a conflict that holds in every mode, if there is one. Otherwise, ignoring a mode's check would hide
    that conflict too.
    """
    general = [each for each in fault.conflicts if not each.hold.raised.counter.setting]
    conflict = min(general or fault.conflicts, key=attrgetter("wait"))
    return routine.finding(
        RuleName.WAIT,
        fault.at,
        _message(routine, fault.at, conflict) + remark,
        "\n".join(wait_lines(fault.counts)),
        cause=conflict.cause,
        severity=severity,
        hazard=_CHECK_NAMES.get(conflict.hold.raised.guards),
        action=Action.INSERT_BEFORE,
    )


def _message(routine: Routine, index: int, conflict: Conflict) -> str:
    step, raised = routine.steps[index], conflict.hold.raised
    cause = routine.mention(conflict.cause, index)
    mode = ", in expert scheduling mode" * (raised.guards in expert.GUARDS)
    if not conflict.hold.is_result:
        still = "be run again with it" if raised.guards == Guard.REPLAY else "have to read it"
        return f"{step.mnemonic} overwrites {names_of(conflict.registers)} while {cause} may still {still}{mode}"
    if routine.returns_at(index):
        use = f"returns with {names_of(conflict.registers)}"
    elif read := conflict.registers & step.sources:
        use = f"reads {names_of(read)}"
    else:
        use = f"overwrites {names_of(conflict.registers)}"
    order = "" if raised.in_order else f"; it completes out of order, so {raised.counter.name} must reach 0"
    return f"{step.mnemonic} {use} before {cause} is known to have written it{mode}{order}"

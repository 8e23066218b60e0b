"""The `tuning` rule: waits and s_nops that cost time for nothing."""

from collections.abc import Iterator
from functools import cached_property

from isa_db.analysis.finding import Finding, RuleName, Scrutiny, Severity
from isa_db.analysis.hazards.rule import HazardRule
from isa_db.analysis.hazards.slack import Slack
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Flow
from isa_db.analysis.waits.rule import WaitRule
from isa_db.analysis.waits.slack import TightWait, WaitSlack
from isa_db.codec.codec import Codec
from isa_db.isa.counters import wait_lines
from isa_db.isa.effects import Effect
from isa_db.isa.kinds import mnemonics_of_kind

_ORDERING_KINDS = "barrier", "cache_control", "atomic", "message", "clock"
_LEAVE_OUT = "leave it out"
_STRICT = Scrutiny(strict=True, notes=True)  # so that no note asks to take out what another asks to put in


class TuningRule:
    def __init__(self, codec: Codec, scrutiny: Scrutiny) -> None:
        self._codec = codec
        self._is_wanted = scrutiny.wants(Severity.NOTE, RuleName.TUNING)

    def check(self, routine: Routine) -> Iterator[Finding]:
        """Notes needless waits and nops. It skips a routine in which some instruction's registers are unknown."""
        if not self._is_wanted or Effect.INDEXES_REGISTERS in routine.effects:
            return
        if any(step.flow == Flow.INVALID for step in routine.distinct_steps):
            return
        search = self._waits.search(routine, is_cautious=True)
        live = set(routine.graph.live_indices())
        tight = {each.at: each for each in WaitSlack(search, self._ordering).tight_waits() if each.at in live}
        # A wait that no counter needs is still a wait state.
        slack = self._hazards.slack(routine, [index for index, each in tight.items() if not each.needed])
        yield from (_tight_wait(routine, each) for each in tight.values() if each.needed or each.at in slack)
        yield from (_needless_nop(routine, index, each) for index, each in slack.items() if index not in tight)

    @cached_property
    def _waits(self) -> WaitRule:
        return WaitRule(self._codec, _STRICT)

    @cached_property
    def _hazards(self) -> HazardRule:
        return HazardRule(self._codec, _STRICT)

    @cached_property
    def _ordering(self) -> set[str]:
        catalog, configuration = self._codec.machine.catalog, self._codec.machine.configuration
        return {name for kind in _ORDERING_KINDS for name in mnemonics_of_kind(catalog, kind, configuration)}


def _tight_wait(routine: Routine, wait: TightWait) -> Finding:
    clauses = (
        f"could leave {each.name} at {wait.needed[each]}" if each in wait.needed else f"need not wait for {each.name}"
        for each, count in wait.written.items()
        if count != wait.needed.get(each)
    )
    message = f"{routine.steps[wait.at].mnemonic} {' and '.join(clauses)}, unless it orders accesses to memory"
    fix = "\n".join(wait_lines(wait.needed)) or _LEAVE_OUT
    return routine.finding(RuleName.TUNING, wait.at, message, fix, severity=Severity.NOTE, hazard="tight-wait")


def _needless_nop(routine: Routine, index: int, slack: Slack) -> Finding:
    name = routine.steps[index].mnemonic
    if slack.needed:
        message, fix = (
            f"{name} gives {slack.given} wait states, and {slack.needed} would do",
            f"{name} {slack.needed - 1}",
        )
    else:
        message, fix = f"no known hazard needs this {name}", _LEAVE_OUT
    return routine.finding(RuleName.TUNING, index, message, fix, severity=Severity.NOTE, hazard="needless-nop")

"""Saying, once for each routine and cause, where the checker cannot know.

Code that may run and was not judged is the error `incomplete`. What compiled code does every day, such as a call, is a
warning.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from isa_db.analysis.finding import Finding, Position, RuleName, Severity
from isa_db.analysis.modes import Modes
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Flow, Step
from isa_db.codec.codec import Codec
from isa_db.isa.counters import Counters
from isa_db.isa.effects import Effect
from isa_db.isa.kinds import is_classified, mnemonics_of_kind
from isa_db.isa.manuals import missing_manual
from isa_db.isa.memo import Memo


class _Cause(NamedTuple):
    name: str
    text: str
    is_error: bool = False


_CALL = _Cause("call", "calls code that may do anything, so what follows is checked as if nothing were pending")
_JUMP = _Cause("jump", "goes to a place that is unknown or outside this routine, so that path is not followed")
_INDEXED = _Cause("indexed", "chooses registers at run time, so their waits, hazards and number are not checked")
_RUNS_ON = _Cause("jump", "is the kernel's last instruction and does not end it, so what runs next is not followed")
_DATA = _Cause("bytes", "is no instruction; no known path leads here, so it may be data")
_INVALID = _Cause("bytes", "is no instruction, so the path cannot be followed further", is_error=True)
_INSIDE = _Cause("bytes", "goes into the middle of an instruction, so what runs there was not read", is_error=True)
_NO_KIND = _Cause("instruction", "is not classified, so its waits and hazards are unknown", is_error=True)
_MODE = _Cause("mode", "may choose a scheduling mode whose rules are unknown", is_error=True)


class UnknownsRule:
    def __init__(self, codec: Codec) -> None:
        machine = codec.machine
        self._missing_manual = missing_manual(machine.catalog, machine.configuration.processor)
        self._is_classified = Memo(partial(is_classified, machine.catalog))
        self._traps = mnemonics_of_kind(machine.catalog, "trap", machine.configuration)
        self._modes = Modes(machine)
        self._expert_modes = {each.setting for each in Counters(machine.catalog, machine.configuration).for_experts}

    def check(self, routine: Routine) -> Iterator[Finding]:
        if self._missing_manual:
            message = f"no manual covers {routine.codec.gpu}, so its waits and hazards are unknown and cannot be judged"
            yield routine.finding(RuleName.INCOMPLETE, 0, message, hazard="unknown-gpu")
        yield from self.of_paths(routine)
        yield from self._findings(routine, self._unknown_steps(routine))

    def of_paths(self, routine: Routine) -> Iterator[Finding]:
        """Reports the places where a path cannot be followed."""
        return self._findings(routine, self._ends_of_paths(routine))

    def _findings(self, routine: Routine, places: Iterable[tuple[_Cause, int]]) -> Iterator[Finding]:
        found = defaultdict(list)
        for cause, index in places:
            found[cause].append(index)
        for cause, (first, *others) in found.items():
            step = routine.steps[first]
            count = f" (and {len(others):,} more like it)" if others else ""
            yield routine.finding(
                RuleName.INCOMPLETE if cause.is_error else RuleName.WAIT,
                first,
                f"{step.mnemonic or step.text} {cause.text}{count}",
                severity=Severity.ERROR if cause.is_error else Severity.WARNING,
                hazard=f"unknown-{cause.name}",
            )

    def _ends_of_paths(self, routine: Routine) -> Iterator[tuple[_Cause, int]]:
        steps, offsets, graph = routine.steps, routine.offsets, routine.graph
        # What lies past a function's size has no name, and nothing is known to lead there.
        is_entered = routine.name is not None or not offsets[0]
        reached = {block.stop - 1 for block in graph.reached_blocks if is_entered}
        for index in sorted(graph.exits):
            distance = None if offsets[index] in routine.relocated else steps[index].distance
            if steps[index].flow == Flow.CALL:
                yield _CALL, index
            elif index in reached and distance and offsets[0] < offsets[index] + distance < offsets[-1]:
                yield _INSIDE, index
            elif not routine.returns_at(index):
                yield _JUMP, index
        for block in graph.live_blocks:
            if steps[last := block.stop - 1].flow == Flow.INVALID:
                yield (_INVALID if last in reached else _DATA), last
        last = len(steps) - 1
        is_open = last in reached and steps[last].flow in (Flow.NEXT, Flow.BRANCH)
        if routine.declaration and is_open and steps[last].mnemonic not in self._traps:
            yield _RUNS_ON, last

    def _unknown_steps(self, routine: Routine) -> Iterator[tuple[_Cause, int]]:
        causes: dict[Step, _Cause] = {}
        for step in routine.distinct_steps:
            if step.effect == Effect.INDEXES_REGISTERS:
                causes[step] = _INDEXED
            elif not self._missing_manual and step.mnemonic and not self._is_classified[step.mnemonic]:
                causes[step] = _NO_KIND
        for setting in filter(None, self._expert_modes):
            writes = self._modes.writes(routine, setting)
            causes |= {step: _MODE for step, value in writes.items() if value not in (0, setting.value)}
        for index in routine.graph.live_indices() if causes else ():
            if routine.steps[index] in causes:
                yield causes[routine.steps[index]], index


def skipped_part(file: str, fault: str) -> Finding:
    """For a code object in a file that could not be read."""
    message = f"{fault}; it was skipped, so its code was not checked"
    return Finding(RuleName.INCOMPLETE, Severity.ERROR, message, None, None, "", Position(file), hazard="unknown-part")

"""Saying, once for each routine and cause, where the checker cannot know."""

from collections import defaultdict
from collections.abc import Iterator

from isa_db.analysis.finding import Finding, RuleName, Severity
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Flow
from isa_db.isa.effects import Effect

_CALL = "calls code that may do anything, so what follows is checked as if nothing were pending"
_JUMP = "goes to a place that is unknown or outside this routine, so that path is not followed"
_INDEXED = "chooses registers at run time, so their waits, hazards and number are not checked"
_INVALID = "is no instruction, so the path ends here"


def check_unknowns(routine: Routine) -> Iterator[Finding]:
    for cause, (first, *others) in _unknowns(routine).items():
        step = routine.steps[first]
        count = f" (and {len(others):,} more like it)" if others else ""
        message = f"{step.mnemonic or step.text} {cause}{count}"
        yield routine.finding(RuleName.WAIT, first, message, severity=Severity.WARNING)


def _unknowns(routine: Routine) -> dict[str, list[int]]:
    steps, graph = routine.steps, routine.graph
    found = defaultdict(list)
    for index in sorted(graph.exits):
        if not routine.returns_at(index):
            found[_CALL if steps[index].flow == Flow.CALL else _JUMP].append(index)
    for block in graph.live_blocks:
        if steps[block.stop - 1].flow == Flow.INVALID:
            found[_INVALID].append(block.stop - 1)
    if Effect.INDEXES_REGISTERS in routine.effects:
        found[_INDEXED] = [index for index, step in enumerate(steps) if step.effect == Effect.INDEXES_REGISTERS]
    return found

"""The instructions that s_clause covers must be of one type."""

from collections.abc import Iterator

from isa_db.analysis.finding import Finding, RuleName
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Flow, Step
from isa_db.codec.codec import Codec
from isa_db.isa.effects import Effect
from isa_db.isa.hazards import ANY, INTERNAL, Hazards


def clause_length(step: Step, codec: Codec) -> int:
    """How many instructions an s_clause covers."""
    return (step.instruction.settings.number("simm16") & codec.machine.limits.get("longest_clause", 0)) + 1


class ClauseRule:
    def __init__(self, codec: Codec) -> None:
        self._types = Hazards(codec.machine.catalog, codec.machine.configuration).clause_types
        self._longest = codec.machine.limits.get("longest_clause", 0)

    def check(self, routine: Routine) -> Iterator[Finding]:
        if self._types and Effect.STARTS_CLAUSE in routine.effects:
            for index in routine.graph.live_indices():
                if routine.steps[index].effect == Effect.STARTS_CLAUSE and (finding := self._fault(routine, index)):
                    yield finding

    def _fault(self, routine: Routine, start: int) -> Finding | None:
        length = clause_length(routine.steps[start], routine.codec)
        if not 1 < length <= self._longest:
            message = f"s_clause covers {length}, and must cover 2 to {self._longest} instructions"
            return routine.finding(RuleName.HAZARD, start, message, hazard="clause-length")
        clause_type = None
        for index, step in enumerate(routine.steps[start + 1 : start + 1 + length], start + 1):
            own_type = self._types.get(step.mnemonic)
            if step.flow == Flow.INVALID:
                return None
            if own_type is None:
                reason = "may not be in a clause"
            elif own_type == INTERNAL and index == start + 1:
                reason = "may not come first in a clause, since the first instruction gives its type"
            elif own_type in (ANY, INTERNAL) or own_type == (clause_type := clause_type or own_type):
                continue
            else:
                reason = f"is of the type {own_type}, in a clause of the type {clause_type}"
            message = f"{step.mnemonic} {reason}; {routine.mention(start, index)} covers {length} instructions"
            return routine.finding(RuleName.HAZARD, index, message, cause=start, hazard="clause-type")
        return None

"""Putting in the waits and wait states that findings ask for."""

from collections.abc import Iterable, Mapping, Sequence

from isa_db.analysis.finding import Finding
from isa_db.analysis.mending.distances import Distances
from isa_db.analysis.mending.text import Text
from isa_db.analysis.steps import Step, Steps
from isa_db.analysis.waits.transfers import waits_of
from isa_db.codec.codec import Codec
from isa_db.errors import EncodeError
from isa_db.isa.counters import Counters, WaitCounter, wait_lines
from isa_db.isa.memo import Memo

Counts = dict[WaitCounter, int]


class Inserter:
    """Inserts fixes for one GPU and mode. A line of a macro gets one fix that serves all its calls."""

    def __init__(self, codec: Codec, steps: Steps) -> None:
        self._codec = codec
        self._steps = steps
        self._counters = Counters(codec.machine.catalog, codec.machine.configuration)
        self._step = Memo(self._assemble)

    def asks_for_wait(self, findings: Iterable[Finding]) -> bool:
        return any(self._is_wait(each.edit.lines) for each in findings if each.edit)

    def mend(self, text: Text, line: int, findings: Sequence[Finding], distances: Distances) -> str | None:
        """Mends one line, or returns the reason why it cannot. What this round leaves undone, the next finds again."""
        fixes = [each.edit.lines for each in findings if each.edit]
        clause, between = distances.clauses.get(line, (line, 0))
        # Nothing may be put into a clause, unless the cause is in there too.
        if any(clause <= (each.instructions[0].place.line or 0) < line for each in findings):
            clause, between = line, 0
        line = clause
        if text.is_edited(line):
            return None
        if waits := [statement for fix in fixes if self._is_wait(fix) for statement in fix]:
            counts = {each: max(count - between, 0) for each, count in _strictest(map(self._counts, waits)).items()}
            if self._tighten(text, line, counts):
                return None
            statements: Sequence[str] = wait_lines(counts)
        else:
            steps = [step for fix in fixes for statement in fix if (step := self._step[statement])]
            if any(step.writes for step in steps) and len(set(map(tuple, fixes))) > 1:
                return "the calls of its macro need fixes with different registers"
            statements = max(fixes, key=self._length)
        if line in distances.fixed:
            return distances.fixed[line]
        text.insert_before(line, statements)
        distances.make_room(line, sum(len(self._codec.encode(statement)) for statement in statements))
        return None

    def _tighten(self, text: Text, line: int, counts: Counts) -> bool:
        """Tightens the wait that stands right before the line, so that no new one is needed. False if it cannot."""
        earlier = next((each for each in range(line - 1, 0, -1) if text[each].code or text[each].has_label), None)
        if earlier is None or text[line].has_label or not (present := self._counts(text.code(earlier))):
            return False
        merged = _strictest([present, counts])
        if merged == present or len(statements := wait_lines(merged)) > 1 or _is_in_comment(text, earlier, line):
            return False
        text.replace(earlier, statements)
        return True

    def _is_wait(self, fix: Sequence[str]) -> bool:
        return all(map(self._counts, fix))

    def _length(self, fix: Sequence[str]) -> tuple[int, int]:
        steps = filter(None, map(self._step.__getitem__, fix))
        return len(fix), sum(step.instruction.settings.number("simm16") for step in steps)

    def _counts(self, statement: str) -> Counts:
        """What the statement waits for. It is empty unless the statement does nothing but wait."""
        step = self._step[statement]
        if step is None or step.uses:
            return {}
        return {counter: count for counter, count in waits_of(step, self._counters).items() if count < counter.most}

    def _assemble(self, statement: str) -> Step | None:
        try:
            steps, _ = self._steps.read(self._codec.encode(statement), 0)
        except EncodeError:
            return None
        return steps[0]


def _is_in_comment(text: Text, earlier: int, line: int) -> bool:
    return any("*/" in text[each].lead + text[each].tail for each in range(earlier, line))


def _strictest(waits: Iterable[Mapping[WaitCounter, int]]) -> Counts:
    counts: Counts = {}
    for wait in waits:
        counts |= {counter: min(count, counts.get(counter, count)) for counter, count in wait.items()}
    return counts

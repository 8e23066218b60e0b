"""Mending a source in rounds: each checks the text, and makes the edits of what it finds."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from isa_db.analysis.checker import Checker
from isa_db.analysis.finding import Action, Finding, Position, Quote, RuleName, Severity
from isa_db.analysis.mending.distances import Distances
from isa_db.analysis.mending.porting import port_line, retarget
from isa_db.analysis.mending.reader import SourceReader
from isa_db.analysis.mending.text import Text
from isa_db.analysis.mending.waiting import Inserter
from isa_db.analysis.port import grouped
from isa_db.analysis.source import SourceModule
from isa_db.asm.diagnostics import AssemblyError
from isa_db.codec.codec import Codec
from isa_db.codec.codecs import Codecs
from isa_db.errors import IsadbWarning
from isa_db.isa.memo import Memo

_MOST_ROUNDS = 12


class Mended(NamedTuple):
    """A source with the fixes made. No file has been written."""

    original: bytes
    text: bytes
    fixed: list[Finding]  # each at its line in the original
    remaining: list[Finding]  # each at its line in `text`; one that has an `edit` says why that was not made


class Mender:
    """`choose` leaves out the findings that are known."""

    def __init__(
        self, reader: SourceReader, checker: Checker, choose: Callable[[Iterable[Finding]], Iterable[Finding]]
    ) -> None:
        self._reader = reader
        self._name = reader.name
        self._checker = checker
        self._choose = choose
        self._inserters = Memo[Codec, Inserter](lambda codec: Inserter(codec, checker.steps[codec]))

    def mend(self, codecs: Codecs, to: str | None) -> Mended:
        """Mends the source. If the fix of a line does not help, it starts again and leaves that line alone."""
        data = self._reader.original
        futile: set[int] = set()
        while True:
            self._text, self._fixed = Text(data), list[Finding]()
            self._reasons = dict[int, str]()  # by the line in the original
            with _quietly():
                unported, codecs_there = self._port(data, codecs, to) if to else ([], codecs)
            self._reasons = dict.fromkeys(futile, "its fix does not settle it")
            try:
                with _quietly():
                    unsettled = self._insert_all(codecs_there)
            except AssemblyError as error:
                if not to:
                    raise
                return self._result(data, [*self._in_new_text(unported), self._unassembled(error, to)])
            if unsettled <= futile:
                module = self._reader.chosen(self._text.render(), codecs_there)
                return self._result(data, [*self._in_new_text(unported), *self._findings(module)])
            futile |= unsettled

    def _port(self, data: bytes, codecs: Codecs, to: str) -> tuple[list[Finding], Codecs]:
        """Gives what is left to port, and the codecs for the result."""
        module = self._reader.chosen(data, codecs)
        target = self._checker.ports[module.code.codec(), to].target
        uses = list(self._checker.port_uses(module, to))
        distances = Distances(module, self._checker.steps, self._text)
        made = set()
        for line, findings in self._by_line(uses).items():
            edits = [each.edit for each in findings if each.edit]
            if reason := port_line(self._text, line, edits, distances):
                self._reasons[line] = reason
            else:
                made.update(findings)
                self._fixed += findings
        retarget(self._text, ":".join([target.gpu, *to.lower().split(":")[1:]]))
        left = [self._explained(each, each.place.line) for each in uses if each not in made]
        there = Codecs(codecs.catalog, to, wave=None if module.kernels else target.wave)
        return list(self._choose(grouped(left))), there

    def _insert_all(self, codecs: Codecs) -> set[int]:
        """Inserts fixes until none is needed. If it runs out of rounds, it returns the lines that it last edited."""
        edited: set[int] = set()
        for _ in range(_MOST_ROUNDS):
            if not (edited := self._insert(self._text.render(), codecs)):
                break
        return edited

    def _insert(self, data: bytes, codecs: Codecs) -> set[int]:
        """Makes one round of edits, and returns their lines. Waits go in first, since they count as wait states."""
        text, module = self._text, self._reader.chosen(data, codecs)
        found = (each for each in self._choose(self._checker.check([module])) if each.severity != Severity.NOTE)
        lines = self._by_line(each for each in found if each.edit and each.edit.action == Action.INSERT_BEFORE)
        if not lines:
            return set()
        distances = Distances(self._reader.whole(data, codecs, module), self._checker.steps, text)
        inserters = {line: self._inserters[distances.codecs[findings[0].kernel]] for line, findings in lines.items()}
        waiting = [line for line in lines if inserters[line].asks_for_wait(lines[line])]
        edited = set()
        for chosen in (waiting, lines.keys() - waiting):
            for line in sorted(chosen):
                if reason := inserters[line].mend(text, line, lines[line], distances):
                    self._reasons[text[line].number] = reason
                else:
                    edited.add(text[line].number)
                    self._fixed += (self._moved(each, lambda line: text[line].number) for each in lines[line])
            if edited:
                break
        return edited

    def _by_line(self, findings: Iterable[Finding]) -> dict[int, list[Finding]]:
        """Those with an edit, on a line that can take one."""
        lines = defaultdict(list)
        for finding in findings:
            line = finding.place.line
            if finding.edit and line and finding.place.file == self._name:
                if finding.instructions and self._text[line].code.startswith("."):
                    self._reasons[self._text[line].number] = "it is written as data"
                if self._text[line].number not in self._reasons:
                    lines[line].append(finding)
        return lines

    def _findings(self, module: SourceModule) -> Iterator[Finding]:
        for finding in self._choose(self._checker.check([module])):
            is_own = finding.place.file == self._name and finding.place.line
            yield self._explained(finding, self._text[finding.place.line or 0].number if is_own else None)

    def _explained(self, finding: Finding, original_line: int | None) -> Finding:
        if not finding.edit or finding.severity == Severity.NOTE:
            return finding
        is_own = finding.place.file == self._name
        reason = self._reasons.get(original_line or 0) if is_own else "it is in an included file"
        return finding._replace(message=f"{finding.message}; not fixed, since {reason}") if reason else finding

    def _in_new_text(self, findings: list[Finding]) -> list[Finding]:
        self._text.render()
        lines = {line.number: number for number, line in enumerate(self._text.lines, 1)}
        return [self._moved(each, lambda line: lines.get(line, line)) for each in findings]

    def _moved(self, finding: Finding, renumber: Callable[[int], int]) -> Finding:
        def moved(place: Position) -> Position:
            return place._replace(line=renumber(place.line)) if place.line and place.file == self._name else place

        quotes = tuple(Quote(moved(place), text) for place, text in finding.instructions)
        return finding._replace(place=moved(finding.place), instructions=quotes)

    def _unassembled(self, error: AssemblyError, to: str) -> Finding:
        first = next(each for each in error.diagnostics if each.severity == "error")
        message = f"it does not assemble for {to} yet, so its waits and hazards there are not checked: {first.message}"
        return Finding(RuleName.INCOMPLETE, Severity.ERROR, message, None, None, to, Position(first.file, first.line))

    def _result(self, original: bytes, remaining: list[Finding]) -> Mended:
        fixed = {(each.place, each.rule, each.hazard, each.edit): each for each in self._fixed}
        return Mended(original, self._text.render(), list(fixed.values()), remaining)


@contextmanager
def _quietly() -> Iterator[None]:
    """Silences warnings. The last check gives them again, with the final line numbers."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", IsadbWarning)
        yield

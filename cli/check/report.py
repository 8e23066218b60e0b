"""Findings as text and as JSON."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby

from isa_db.analysis.finding import Finding, Position, Severity

from .. import streams
from ..output import count, tell, write_rows

_COLUMNS = (
    *("rule", "severity", "message", "fix", "kernel", "gpu", "file", "line", "address", "instructions", "uses"),
    *("hazard", "source"),
)
_NAMED_REPEATS = 8


def title_of(finding: Finding) -> str:
    """What `--ignore` takes to leave it out: its rule, or its hazard after that."""
    return f"{finding.rule}: {finding.hazard}" if finding.hazard else finding.rule


class Tally:
    """Counts findings as they pass."""

    def __init__(self) -> None:
        self.severities = Counter[Severity]()
        self._titles = Counter[tuple[Severity, str]]()

    def counted(self, findings: Iterable[Finding]) -> Iterator[Finding]:
        for finding in findings:
            self.severities[finding.severity] += 1
            self._titles[finding.severity, title_of(finding)] += 1
            yield finding

    def print(self, with_notes: bool) -> None:
        sys.stdout.flush()
        for severity in Severity:
            for (own, title), number in self._titles.most_common():
                if own == severity:
                    tell(f"{number:>6,} {severity + 's' * (number > 1):<8} [{title}]")
        tell(", ".join(count(self.severities[each], each) for each in Severity if with_notes or each != Severity.NOTE))


def write_json(findings: Iterable[Finding]) -> None:
    write_rows(_COLUMNS, map(_row, findings), "json")


def write_text(findings: Iterable[Finding], with_repeats: bool) -> None:
    groups = ([each] for each in findings) if with_repeats else _grouped(findings)
    sys.stdout.writelines(f"{streams.printable(line)}\n" for first, *rest in groups for line in _lines(first, rest))


def _grouped(findings: Iterable[Finding]) -> Iterator[list[Finding]]:
    """Within a routine, those of one kind about the same mnemonics."""
    for _, of_routine in groupby(findings, lambda finding: (finding.kernel, finding.gpu)):
        groups: dict[object, list[Finding]] = {}
        for each in of_routine:
            is_pair = len(each.instructions) > 1 or each.hazard
            subject = tuple(quote.text.partition(" ")[0] for quote in each.instructions) if is_pair else ()
            key = each.place.file, each.severity, title_of(each), subject or each.message
            groups.setdefault(key, []).append(each)
        yield from groups.values()


def as_json(finding: Finding) -> dict[str, object]:
    return dict(zip(_COLUMNS, _row(finding), strict=True))


def _row(finding: Finding) -> list[object]:
    quotes = [
        {"file": place.file, "line": place.line, "address": place.address, "text": text}
        for place, text in finding.instructions
    ]
    source = finding.source and {"file": finding.source.file, "line": finding.source.line}
    values = finding._asdict() | finding.place._asdict() | {"instructions": quotes, "source": source}
    return [values[column] for column in _COLUMNS]


def _lines(finding: Finding, repeats: list[Finding]) -> Iterator[str]:
    place = finding.place
    yield f"{place}: {finding.severity}: {finding.message} [{title_of(finding)}]"
    positions = [_short(quote.place, place) for quote in finding.instructions]
    width = max([6, *map(len, positions)])
    for position, quote in zip(positions, finding.instructions, strict=True):
        yield f"{position:>{width}} | {quote.text}"
    for number, line in enumerate((finding.fix or "").splitlines()):
        yield f"{'' if number else 'fix:':>{width}}   {line}"
    if finding.source:
        yield f"{'from:':>{width}}   {finding.source}"
    if place.line is None and finding.kernel:
        yield f"{'in:':>{width}}   {finding.kernel} ({finding.gpu})"
    if repeats:
        places = list(dict.fromkeys(_short(each.place, place) for each in repeats))
        listed = ", ".join(places[:_NAMED_REPEATS]) + ", ..." * (len(places) > _NAMED_REPEATS)
        yield f"{'also:':>{width}}   {len(repeats):,} more like it, at {listed} (--repeats shows each)"
    yield from place.callers


def _short(place: Position, seen_from: Position) -> str:
    return place.seen_from(seen_from).removeprefix("line ")

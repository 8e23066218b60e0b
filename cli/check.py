"""`isadb check`."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import Annotated

import typer

from isa_db.analysis.finding import Finding, Severity

from . import streams
from .options import Db, Gpu, Mattr, Source, Wave, open_api
from .output import count, tell, write_rows
from .programs import Files, Kernel, inputs, reading
from .source_options import Defsyms, IncludeFolders, defined_symbols, include_folders

_COLUMNS = (
    *("rule", "severity", "message", "fix", "kernel", "gpu", "file", "line", "address", "instructions", "uses"),
    "hazard",
)


class FindingFormat(StrEnum):
    text = "text"
    json = "json"


def command(
    files: Files,
    gpu: Gpu = None,
    to: Annotated[
        str | None, typer.Option("--to", metavar="GPU", help="Also list what must change for this GPU.")
    ] = None,
    kernel: Kernel = None,
    format: Annotated[
        FindingFormat, typer.Option("--format", case_sensitive=False, help="How to write.")
    ] = FindingFormat.text,
    strict: Annotated[bool, typer.Option("--strict", help="Make an error of all that LLVM demands.")] = False,
    notes: Annotated[
        bool, typer.Option("--notes", help="Also show what only LLVM demands, and waits that cost time for nothing.")
    ] = False,
    include: IncludeFolders = None,
    defsym: Defsyms = None,
    mattr: Mattr = None,
    wave: Wave = None,
    source: Source = None,
    db: Db = None,
) -> None:
    """Find missing waits and wait states, and registers and metadata that disagree with a kernel's descriptor.

    Exits with 1 if it finds an error.

    Examples:
      isadb check kernel.s --gpu gfx942
      isadb check librocrand.so.1 --gpu gfx90a --to gfx1201
    """
    folders, symbols = include_folders(include, None), defined_symbols(defsym)
    with open_api(db, source) as database:
        found = database.check(
            inputs(files),
            gpu,
            mattr,
            wave,
            to=to,
            kernel=kernel,
            include=folders,
            confine=False,
            defsym=symbols,
            forks=True,
            strict=strict,
            notes=notes,
        )
        with reading(found) as findings:
            counts = _write(findings, format)
    if format == FindingFormat.text:
        sys.stdout.flush()
        tell(", ".join(count(counts[each], each) for each in Severity if notes or each != Severity.NOTE))
    if counts[Severity.ERROR]:
        raise typer.Exit(1)


def _write(findings: Iterable[Finding], format: FindingFormat) -> Counter[Severity]:
    counts = Counter[Severity]()

    def counted() -> Iterator[Finding]:
        for finding in findings:
            counts[finding.severity] += 1
            yield finding

    if format == FindingFormat.json:
        write_rows(_COLUMNS, map(_row, counted()), format)
    else:
        sys.stdout.writelines(f"{streams.printable(line)}\n" for finding in counted() for line in _lines(finding))
    return counts


def _row(finding: Finding) -> list[object]:
    quotes = [
        {"file": place.file, "line": place.line, "address": place.address, "text": text}
        for place, text in finding.instructions
    ]
    values = finding._asdict() | finding.place._asdict() | {"instructions": quotes}
    return [values[column] for column in _COLUMNS]


def _lines(finding: Finding) -> Iterator[str]:
    place = finding.place
    yield f"{place}: {finding.severity}: {finding.message} [{finding.rule}]"
    positions = [quote.place.seen_from(place).removeprefix("line ") for quote in finding.instructions]
    width = max([6, *map(len, positions)])
    for position, quote in zip(positions, finding.instructions, strict=True):
        yield f"{position:>{width}} | {quote.text}"
    for number, line in enumerate((finding.fix or "").splitlines()):
        yield f"{'' if number else 'fix:':>{width}}   {line}"
    if place.line is None and finding.kernel:
        yield f"{'in:':>{width}}   {finding.kernel} ({finding.gpu})"
    yield from place.callers

"""`isadb check`."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated

import typer

from isa_db.analysis.finding import Finding, Severity

from ..options import Db, Gpu, Mattr, Source, Wave, open_api
from ..output import count, tell
from ..programs import Files, Kernel, inputs, reading, refusing
from ..source_options import Defsyms, IncludeFolders, defined_symbols, include_folders
from .report import Tally, write_json, write_text


class FindingFormat(StrEnum):
    text = "text"
    json = "json"
    sarif = "sarif"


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
    repeats: Annotated[bool, typer.Option("--repeats", help="Show like findings in full, not as one.")] = False,
    ignore: Annotated[
        list[str] | None,
        typer.Option(
            "--ignore", metavar="NAME", help="Leave out a rule or hazard, as `; isadb: ignore NAME` does for its line."
        ),
    ] = None,
    baseline: Annotated[
        str | None, typer.Option("--baseline", metavar="FILE", help="Report only findings that this file lacks.")
    ] = None,
    new_baseline: Annotated[
        str | None, typer.Option("--write-baseline", metavar="FILE", help="Record today's findings, and exit with 0.")
    ] = None,
    include: IncludeFolders = None,
    defsym: Defsyms = None,
    mattr: Mattr = None,
    wave: Wave = None,
    source: Source = None,
    db: Db = None,
) -> None:
    """Find missing waits and wait states, unset registers, and kernels that cannot launch.

    Exits with 1 if it finds an error.

    Examples:
      isadb check kernel.s --gpu gfx942
      isadb check *.s --baseline known.json --format sarif
      isadb check librocrand.so.1 --gpu gfx90a --to gfx1201
    """
    if new_baseline is not None and baseline is not None:
        raise typer.BadParameter("it records every finding, so leave out --baseline", param_hint="'--write-baseline'")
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
            ignore=ignore or (),
            baseline=baseline,
        )
        if new_baseline is not None:
            with refusing():
                tell(f"recorded {count(database.write_baseline(found, new_baseline), 'finding')} in {new_baseline}")
        else:
            _report(found, format, notes, repeats)


def _report(found: Iterator[Finding], format: FindingFormat, with_notes: bool, with_repeats: bool) -> None:
    tally = Tally()
    failures: list[str] = []
    with reading(found, failures) as findings:
        if format == FindingFormat.sarif:
            from .sarif import write_sarif

            write_sarif(tally.counted(findings), failures)
        elif format == FindingFormat.json:
            write_json(tally.counted(findings))
        else:
            write_text(tally.counted(findings), with_repeats)
    if format == FindingFormat.text:
        tally.print(with_notes)
    if tally.severities[Severity.ERROR]:
        raise typer.Exit(1)

"""`isadb check`."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Any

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
    fix: Annotated[
        bool, typer.Option("--fix", help="Put the waits and nops into the source; with --to, port what is exact.")
    ] = False,
    diff: Annotated[bool, typer.Option("--diff", help="Print what --fix would change, and leave the file.")] = False,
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
      isadb check kernel.s --gpu gfx942 --fix
      isadb check *.s --baseline known.json --format sarif
      isadb check librocrand.so.1 --gpu gfx90a --to gfx1201
    """
    if new_baseline is not None and (baseline is not None or fix or diff):
        raise typer.BadParameter("it goes with none of --baseline, --fix and --diff", param_hint="'--write-baseline'")
    if diff and format != FindingFormat.text:
        raise typer.BadParameter("it prints a diff, so leave out --format", param_hint="'--diff'")
    if fix and not diff and "-" in files:
        raise typer.BadParameter("standard input cannot be changed in place; use --diff", param_hint="'--fix'")
    options: dict[str, Any] = {
        **{"gpu": gpu, "mattr": mattr, "wave": wave, "to": to, "kernel": kernel, "confine": False},
        **{"include": include_folders(include, None), "defsym": defined_symbols(defsym)},
        **{"strict": strict, "notes": notes, "ignore": ignore or (), "baseline": baseline},
    }
    with open_api(db, source) as database:
        if fix or diff:
            from .fixing import fix_files, print_diffs

            results = ((name, database.fix(file, **options)) for name, file in zip(files, inputs(files), strict=True))
            if diff:
                raise typer.Exit(print_diffs(results))
            _report(fix_files(results), format, notes, repeats)
        elif new_baseline is not None:
            with refusing():
                recorded = database.write_baseline(database.check(inputs(files), forks=True, **options), new_baseline)
            tell(f"recorded {count(recorded, 'finding')} in {new_baseline}")
        else:
            _report(database.check(inputs(files), forks=True, **options), format, notes, repeats)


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

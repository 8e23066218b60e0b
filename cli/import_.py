"""`isadb import`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from isa_db.api.storage import import_source

from .output import count, progress_bar, warn

if TYPE_CHECKING:
    from isa_db.sources.inc import FileReport

OwnDb = Annotated[
    str,
    typer.Option("--db", envvar="ISADB_DB", metavar="FILE", help="Your database. A new one starts as the bundled one."),
]
NewSource = Annotated[str, typer.Option("--source", metavar="NAME", help="What to call these tables.")]

_PROBLEMS_SHOWN = 50  # for each file


def command(
    paths: Annotated[
        list[Path], typer.Argument(metavar="PATH...", help="Generated .inc files, folders with them, or excerpts.")
    ],
    db: OwnDb,
    source: NewSource,
    target: Annotated[
        str | None, typer.Option("--target", metavar="NAME", help="The target of excerpts that do not tell theirs.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite the source's tables of the same targets.")
    ] = False,
) -> None:
    """Add tables from TableGen's .inc files, of any target and of LLVM 10 to 22.

    Reads *GenInstrInfo.inc, *GenAsmMatcher.inc, *GenMCCodeEmitter.inc, *GenRegisterInfo.inc and
    *GenSubtargetInfo.inc, whole or as excerpts copied from a code browser, and joins those of each target.

    Example:
      isadb import build/lib/Target/AMDGPU --db my.db --source fork
    """
    with progress_bar("Importing") as progress:
        imported = import_source(paths, db, source, target=target, replace=replace, progress=progress)
    for file in imported.files:
        counts = ", ".join(count(number, noun) for noun, number in file.counts.items())
        print(f"{file.name} ({file.target}): {counts}", flush=True)
        _warn_of_problems(file)
    for tables in imported.tables:
        records = count(len(tables.records), "record")
        extent = "the whole target" if tables.is_complete else "a part of the target"
        print(f"Source {source} now has {tables.target}: {records}, {extent}")


def _warn_of_problems(file: "FileReport") -> None:
    for first, last, reason, text in file.problems[:_PROBLEMS_SHOWN]:
        lines = first if first == last else f"{first}-{last}"
        warn(f"{file.name}:{lines}: cannot read {text!r}: {reason}")
    if rest := file.problems[_PROBLEMS_SHOWN:]:
        warn(f"{file.name}: {len(rest):,} more places not read, from line {rest[0].first_line} to {rest[-1].last_line}")

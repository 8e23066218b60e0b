"""`isadb extract`."""

from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from isa_db.sources.llvm.extract import extract_tables, target_name
from isa_db.sources.llvm.probe import Llvm
from isa_db.store.database import add_source, database_path
from isa_db.store.write import check_destination

from .output import progress_bar

_READING_SHARE = 0.8
_MOST_STEPS = 6


def command(
    target: Annotated[
        str, typer.Option("--target", metavar="NAME", help="riscv64, aarch64, x86_64, or any other that LLVM has.")
    ],
    db: Annotated[
        str,
        typer.Option(
            "--db", envvar="ISADB_DB", metavar="FILE", help="Your database. A new one starts as the bundled one."
        ),
    ],
    source: Annotated[str, typer.Option("--source", metavar="NAME", help="What to call these tables.")],
    llvm_config: Annotated[
        str | None,
        typer.Option("--llvm-config", metavar="PROGRAM", help="Default: llvm-config-22, or else llvm-config."),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the source's tables of this target.")] = False,
) -> None:
    """Add one target's tables from an installed LLVM 22.

    Needs LLVM's headers and static libraries, and a C++ compiler (apt-get install llvm-22-dev g++).

    Example:
      isadb extract --target riscv64 --db my.db --source riscv
    """
    check_destination(database_path(db), source, [] if replace else [target_name(target)])
    with progress_bar("Extracting") as progress, TemporaryDirectory(prefix="isadb-") as folder:
        progress("building the probe", 0)
        steps = count(1)
        llvm = Llvm(Path(folder), llvm_config)
        tables = extract_tables(llvm, target, lambda step: progress(step, _READING_SHARE * next(steps) / _MOST_STEPS))
        add_source(
            db,
            source,
            [tables],
            replace,
            lambda step, done: progress(step, _READING_SHARE + done * (1 - _READING_SHARE)),
        )
    print(f"Source {source} now has {tables.target}: {len(tables.records):,} records, from LLVM {llvm.version}")

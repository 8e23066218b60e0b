"""`isadb extract`."""

from typing import Annotated

import typer

from isa_db.api.storage import extract_source

from .import_ import NewSource, OwnDb
from .output import progress_bar


def command(
    target: Annotated[
        str,
        typer.Option("--target", metavar="NAME", help="amdgpu, riscv64, aarch64, x86_64, or any other that LLVM has."),
    ],
    db: OwnDb,
    source: NewSource,
    llvm_config: Annotated[
        str | None,
        typer.Option(
            "--llvm-config",
            metavar="PROGRAM",
            help="That of the LLVM to read, or its build folder. Default: the newest.",
        ),
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Overwrite the source's tables of this target.")] = False,
) -> None:
    """Add one target's tables from LLVM 22 or 23, or a fork of either.

    Needs LLVM's headers and static libraries, and a C++ compiler (apt-get install llvm-22-dev g++).

    Example:
      isadb extract --target riscv64 --db my.db --source riscv
      isadb extract --target amdgpu --llvm-config llvm-project/build --db my.db --source fork
    """
    with progress_bar("Extracting") as progress:
        tables = extract_source(target, db, source, llvm_config=llvm_config, replace=replace, progress=progress)
    print(f"Source {source} now has {tables.target}: {len(tables.records):,} records, from LLVM {tables.llvm_version}")

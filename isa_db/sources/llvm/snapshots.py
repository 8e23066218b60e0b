"""Makes the bundled snapshots of an installed LLVM again: python -m isa_db.sources.llvm.snapshots [--check]."""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from isa_db.errors import IsadbError
from isa_db.sources.llvm.extract import extract_tables
from isa_db.sources.llvm.probe import LLVM_RELEASE, Llvm
from isa_db.sources.records import Tables
from isa_db.sources.snapshot import snapshot_content, write_snapshot
from isa_db.tsv import DATA

TARGETS = ("amdgpu", "nvptx")
FOLDER = DATA / "snapshots"


def snapshot_path(target: str) -> Path:
    return FOLDER / f"llvm-{LLVM_RELEASE}.{target}.json.xz"


def is_current(tables: Tables, scratch: Path) -> bool:
    """Whether the target's snapshot holds exactly these tables."""
    fresh, committed = scratch / "fresh.json.xz", snapshot_path(tables.target)
    write_snapshot(tables, fresh)
    return committed.exists() and snapshot_content(fresh) == snapshot_content(committed)


def main(args: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}.snapshots", description=__doc__)
    parser.add_argument("--target", choices=TARGETS, help="only this one")
    parser.add_argument("--check", action="store_true", help="write nothing, and exit with 1 if a snapshot differs")
    parser.add_argument("--llvm-config", metavar="PROGRAM")
    options = parser.parse_args(args)
    status = 0
    with TemporaryDirectory() as scratch:
        llvm = Llvm(Path(scratch), options.llvm_config)
        for target in [options.target] if options.target else TARGETS:
            tables, path = extract_tables(llvm, target), snapshot_path(target)
            if is_current(tables, Path(scratch)):
                print(f"{path.name}: unchanged")
            elif options.check:
                print(f"{path.name}: differs from LLVM {llvm.version}")
                status = 1
            else:
                write_snapshot(tables, path)
                print(f"{path.name}: written from LLVM {llvm.version}")
    return status


if __name__ == "__main__":
    try:
        sys.exit(main())
    except IsadbError as error:
        sys.exit(f"error: {error}")

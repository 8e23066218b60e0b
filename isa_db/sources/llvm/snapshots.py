"""Makes the bundled snapshots again: python -m isa_db.sources.llvm.snapshots [--check]."""

import argparse
import sys
import warnings
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from isa_db.errors import IsadbError, IsadbWarning
from isa_db.sources.llvm.extract import extract_tables
from isa_db.sources.llvm.probe import Llvm
from isa_db.sources.llvm.releases import RELEASES
from isa_db.sources.records import Tables
from isa_db.sources.snapshot import snapshot_content, write_snapshot
from isa_db.tsv import DATA

TARGETS = ("amdgpu", "nvptx")
FOLDER = DATA / "snapshots"


def snapshot_path(target: str, release: int = max(RELEASES)) -> Path:
    return FOLDER / f"{RELEASES[release].source}.{target}.json.xz"


def extract_whole(llvm: Llvm, target: str) -> Tables:
    """A bundled snapshot has no gaps, so what would be a note for a fork is an error here."""
    with warnings.catch_warnings(record=True, action="always", category=IsadbWarning) as notes:
        tables = extract_tables(llvm, target)
    if notes:
        raise IsadbError("\n".join(str(note.message) for note in notes))
    return tables


def is_current(tables: Tables, committed: Path, scratch: Path) -> bool:
    """Whether the snapshot holds exactly these tables."""
    fresh = scratch / "fresh.json.xz"
    write_snapshot(tables, fresh)
    return committed.exists() and snapshot_content(fresh) == snapshot_content(committed)


def main(args: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog=f"python -m {__package__}.snapshots", description=__doc__)
    parser.add_argument("--target", choices=TARGETS, help="only this one")
    parser.add_argument("--check", action="store_true", help="write nothing, and exit with 1 if a snapshot differs")
    parser.add_argument("--llvm-config", metavar="PROGRAM", help="only this LLVM, not llvm-config-N of each release")
    options = parser.parse_args(args)
    status = 0
    with TemporaryDirectory() as scratch:
        configs = [options.llvm_config] if options.llvm_config else [f"llvm-config-{number}" for number in RELEASES]
        llvms = [Llvm(Path(scratch), config) for config in configs]
        for llvm, target in product(llvms, [options.target] if options.target else TARGETS):
            tables, path = extract_whole(llvm, target), snapshot_path(target, llvm.release.number)
            if is_current(tables, path, Path(scratch)):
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

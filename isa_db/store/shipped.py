"""The data that this installation ships, and how to tell that it has changed."""

import os
from collections.abc import Callable, Iterator
from functools import cache
from operator import attrgetter
from pathlib import Path
from zlib import crc32

from isa_db.store.releases import RELEASES
from isa_db.tsv import DATA

Progress = Callable[[str, float], None]
"""Is told the step that begins, and the fraction of the work that is done."""

CODE = Path(__file__).parents[1]
MIGRATIONS = DATA.parent / "migrations"
SNAPSHOTS = DATA / "snapshots"

_NOT_BUILT_FROM = ("__pycache__", "inc", "llvm", "README.md")


def no_progress(step: str, fraction: float) -> None:
    pass


def snapshot_files() -> dict[tuple[str, str], Path]:
    """By source and target, in the order in which they were first bundled, so that their rows keep their ids."""
    order = [RELEASES[0], "excerpts", *RELEASES[1:]]
    files = {source_and_target(file): file for file in sorted(SNAPSHOTS.glob("*.json.xz"))}
    return dict(sorted(files.items(), key=lambda item: order.index(item[0][0])))


def source_and_target(snapshot: Path) -> tuple[str, str]:
    source, _, target = snapshot.name.removesuffix(".json.xz").rpartition(".")
    return source, target


@cache
def edition() -> int:
    """A checksum of all that the rows are made from. It is the same wherever one release is installed."""
    return _checksum(DATA, CODE / "sources" / "curated")


def build_checksum() -> int:
    """Of all that the built file depends on: its schema and the loading too."""
    return _checksum(*_build_folders())


def _build_folders() -> list[Path]:
    return [CODE / "sources", CODE / "store", MIGRATIONS, DATA, SNAPSHOTS]


def _checksum(*folders: Path) -> int:
    checksum = 0
    for entry in _files_below(*folders):
        checksum = crc32(Path(entry).read_bytes().replace(b"\r\n", b"\n"), checksum)
    return checksum


def fingerprint() -> int:
    """Of the names, sizes and times of those files and of the schema, since reading them would slow every start."""
    is_installed = DATA.parent == CODE  # then all its files are replaced at once, and a few tell
    return _fingerprint([SNAPSHOTS] if is_installed else _build_folders())


@cache
def codec_fingerprint() -> int:
    """As `fingerprint`, of the code that turns the database's rows into text."""
    return _fingerprint([CODE / "codec", CODE / "isa", CODE / "sources" / "llvm"])


def _fingerprint(folders: list[Path]) -> int:
    statuses = [(entry.name, entry.stat()) for entry in _files_below(*folders)]
    statuses.append(("", Path(__file__).stat()))
    return crc32(ascii([(name, status.st_size, status.st_mtime_ns) for name, status in statuses]).encode())


def _files_below(*folders: str | Path) -> Iterator[os.DirEntry[str]]:
    for folder in folders:
        for entry in sorted(os.scandir(folder), key=attrgetter("name")):
            if entry.name not in _NOT_BUILT_FROM:
                yield from _files_below(entry.path) if entry.is_dir() else [entry]

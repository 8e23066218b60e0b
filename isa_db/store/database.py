"""Opening the bundled database or a user's file, for reading."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

from isa_db.errors import IsadbError
from isa_db.store.bundled import bundled_path, is_bundled
from isa_db.store.file import FORMAT, open_file, require_sqlite, stored_format
from isa_db.store.shipped import Progress, edition, no_progress

StrPath = str | os.PathLike[str]

_MAPPED_BYTES = 1 << 28


def database_path(path: StrPath | None, progress: Progress = no_progress) -> Path:
    """The absolute path of a user's file or, for None, of the bundled database, which is built if need be."""
    if path is None:
        return bundled_path(progress)
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's methods raise on odd names)


def connect(path: StrPath | None = None, progress: Progress | None = None) -> sqlite3.Connection:
    """A read-only connection. A file that another release stored is brought up to date first."""
    progress = progress or no_progress
    file = database_path(path, progress)
    if path is None:
        return _connect_to_cache(file, progress)
    if is_outdated(file):
        from isa_db.store.renew import renew_file, renewed_copy

        if is_bundled(file) or not renew_file(file, progress):
            return renewed_copy(file, progress)
    return open_file(file, "ro")


def is_outdated(file: Path) -> bool:
    if stored_format(file) != FORMAT:
        return True
    with closing(open_file(file, "ro")) as connection:
        return bool(connection.execute("SELECT 1 FROM table_set WHERE edition IS NOT ?", (edition(),)).fetchone())


def _connect_to_cache(file: Path, progress: Progress) -> sqlite3.Connection:
    def discard(error: sqlite3.Error) -> str:
        file.unlink(missing_ok=True)
        return f"the cached database was damaged ({error}) and has been removed; run this again to rebuild it"

    def opened() -> sqlite3.Connection:
        connection = open_file(file, "ro", is_immutable=True)  # it is only ever replaced, so it needs no locks
        connection.describe_damage = discard
        connection.cache_folder = file.parent
        connection.execute(f"PRAGMA mmap_size = {_MAPPED_BYTES}")
        connection.execute("SELECT 1 FROM table_set").fetchall()
        return connection

    try:
        return opened()
    except (IsadbError, sqlite3.Error):
        require_sqlite()
        file.unlink(missing_ok=True)
        file = bundled_path(progress)
        return opened()

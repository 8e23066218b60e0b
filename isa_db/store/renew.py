"""Giving a user's database this release's format and facts, all or nothing."""

import sqlite3
from contextlib import closing
from pathlib import Path

from alembic.util import CommandError
from sqlalchemy.exc import DBAPIError

from isa_db.errors import IsadbError, warn
from isa_db.sources.snapshot import read_snapshot
from isa_db.store.annotations import keeping_annotations
from isa_db.store.file import open_file, open_memory
from isa_db.store.load import finish_loading, load_tables, reload_curated
from isa_db.store.migrate import migration
from isa_db.store.read import read_tables
from isa_db.store.replace import replace_tables
from isa_db.store.shipped import Progress, edition, snapshot_files

_UNWRITABLE = ("SQLITE_READONLY", "SQLITE_CANTOPEN")
_FIND = "SELECT 1 FROM table_set WHERE source = ? AND target = ?"


def renew_file(file: Path, progress: Progress) -> bool:
    """False if the file cannot be written to."""
    try:
        with closing(open_file(file, "rw")) as connection:
            _renew(connection, progress)
    except (sqlite3.Error, DBAPIError, CommandError) as error:
        cause = error.orig if isinstance(error, DBAPIError) else error
        if getattr(cause, "sqlite_errorname", "").startswith(_UNWRITABLE):
            return False
        raise IsadbError(f"{file} is of another release, and cannot be upgraded: {cause}; it is unchanged") from error
    return True


def renewed_copy(file: Path, progress: Progress) -> sqlite3.Connection:
    warn(f"{file} is older and read-only, so each use upgrades it in memory; a writable copy is quicker")
    copy = open_memory()
    with closing(open_file(file, "ro")) as original:
        original.backup(copy)
    _renew(copy, progress)
    copy.execute("PRAGMA query_only = ON")
    return copy


def _renew(connection: sqlite3.Connection, progress: Progress) -> None:
    """Bundled sources are replaced or added. A user's own keeps its rows, and gets today's facts beyond LLVM's."""
    progress("upgrading", 0)
    snapshots = snapshot_files()
    with migration(connection):
        select = "SELECT id, source, target, is_bundled FROM table_set WHERE edition IS NOT ? ORDER BY id"
        outdated = connection.execute(select, (edition(),)).fetchall()
        for done, (table_set_id, source, target, is_bundled) in enumerate(outdated):
            progress(f"renewing {source} {target}", done / len(outdated))
            if is_bundled and (snapshot := snapshots.get((source, target))):
                replace_tables(connection, table_set_id, source, read_snapshot(snapshot), is_bundled=True)
            elif connection.execute("SELECT 1 FROM mode_set WHERE table_set_id = ?", (table_set_id,)).fetchone():
                with keeping_annotations(connection, table_set_id):
                    reload_curated(connection, table_set_id, read_tables(connection, source, target))
        for (source, target), snapshot in snapshots.items():
            if not connection.execute(_FIND, (source, target)).fetchone():
                progress(f"adding {source} {target}", 1)
                load_tables(connection, source, read_snapshot(snapshot), is_bundled=True)
        connection.execute("UPDATE table_set SET edition = ?", (edition(),))
        finish_loading(connection)

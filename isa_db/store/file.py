"""An SQLite file, and whether it is a database of this isadb's. Reading needs nothing heavier than sqlite3."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from pathlib import Path
from typing import Any

from isa_db.errors import IsadbError

FORMAT = "0003"  # the newest Alembic revision
APPLICATION_ID = int.from_bytes(b"ISAD")

_OLDEST_SQLITE = (3, 32)
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB")


def _reporting_damage(method: Callable[..., Any]) -> Any:
    @wraps(method)
    def guarded(cursor: Any, *arguments: Any) -> Any:
        try:
            return method(cursor, *arguments)
        except sqlite3.DatabaseError as error:
            if not getattr(error, "sqlite_errorname", "").startswith(_DAMAGE):
                raise
            raise IsadbError(cursor.connection.describe_damage(error)) from error

    return guarded


class _Cursor(sqlite3.Cursor):
    execute = _reporting_damage(sqlite3.Cursor.execute)
    fetchone = _reporting_damage(sqlite3.Cursor.fetchone)
    fetchall = _reporting_damage(sqlite3.Cursor.fetchall)
    __next__ = _reporting_damage(sqlite3.Cursor.__next__)


class Connection(sqlite3.Connection):
    """Any statement may meet a damaged page, so this is the one place to turn that into a message."""

    describe_damage: Callable[[sqlite3.Error], str]
    cache_folder: Path | None = None  # of the bundled database

    def execute(self, statement: str, parameters: Any = (), /) -> sqlite3.Cursor:
        cursor: sqlite3.Cursor = self.cursor(_Cursor).execute(statement, parameters)
        return cursor


def open_file(file: Path, mode: str, is_immutable: bool = False) -> Connection:
    """`mode` is SQLite's: ro, rw or rwc. Transactions are the caller's to begin."""
    require_sqlite()
    uri = f"{file.as_uri()}?mode={mode}&immutable={int(is_immutable)}"
    connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=60, factory=Connection)
    connection.describe_damage = lambda error: f"cannot read the database {file}: {error}"
    if mode == "rw":
        connection.execute("PRAGMA cache_spill = OFF")  # the file is untouched, and readable, until the commit
    return connection


def open_memory() -> sqlite3.Connection:
    require_sqlite()
    return sqlite3.connect(":memory:", isolation_level=None)


def quoted(name: str) -> str:
    """A name of the user's choosing, as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def require_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        needed = ".".join(map(str, _OLDEST_SQLITE))
        raise IsadbError(f"isadb needs SQLite {needed} or later, and this Python has {sqlite3.sqlite_version}")


def stored_format(file: Path) -> str:
    """The file's Alembic revision. Refuses a file that this version can neither read nor upgrade."""
    if not file.is_file():
        raise IsadbError(f"{file} is not a file" if file.exists() else f"the database {file} does not exist")
    try:
        try:
            revision = _revision(file, "ro")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_READONLY_ROLLBACK:
                raise
            revision = _revision(file, "rw")  # only a writer can undo an import that was killed as it committed
    except sqlite3.Error as error:
        raise IsadbError(f"cannot read the database {file}: {error}") from error
    if revision is None:
        raise IsadbError(f"{file} is not an isadb database")
    if revision > FORMAT:
        raise IsadbError(f"{file} has format {revision}, and this isadb reads formats up to {FORMAT}; upgrade isadb")
    return revision


def _revision(file: Path, mode: str) -> str | None:
    with closing(open_file(file, mode)) as connection:
        if connection.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            return None
        revision: str | None = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]
        return revision

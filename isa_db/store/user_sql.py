"""Running a user's SQL so that it can only read."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

from isa_db.errors import IsadbError, did_you_mean
from isa_db.store.releases import TWIN_SUFFIX, releases_meant, showing

_READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE}
_LOADING_FUNCTIONS = {"load_extension", "fts3_tokenizer"}
_DESCRIBING_PRAGMAS = {
    *("table_list", "table_info", "table_xinfo", "index_list", "index_info", "index_xinfo", "foreign_key_list"),
    *("function_list", "foreign_key_check", "integrity_check", "quick_check"),
    "data_version",  # the full-text index asks for it
}
_STEPS_BETWEEN_SIGNAL_CHECKS = 100_000


Parameters = Sequence[object] | Mapping[str, object]


@contextmanager
def run_sql(
    connection: sqlite3.Connection, statement: str, parameters: Parameters = (), source: str = ""
) -> Iterator[sqlite3.Cursor]:
    """Yields the rows of one statement. The views show the release `source`, unless the statement names another."""
    values = parameters.values() if isinstance(parameters, Mapping) else parameters
    releases = releases_meant(connection, statement, values, source)
    with showing(connection, statement, releases), _reading(connection, statement, parameters) as cursor:
        yield cursor


@contextmanager
def _reading(connection: sqlite3.Connection, statement: str, parameters: Parameters) -> Iterator[sqlite3.Cursor]:
    """An error that arises as the rows are read becomes an IsadbError too."""
    refused = False

    def authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
        nonlocal refused
        if _only_reads(action, (first or "").lower(), (second or "").lower()):
            return sqlite3.SQLITE_OK
        refused = True
        return sqlite3.SQLITE_DENY

    connection.set_authorizer(authorize)
    # Python handles Ctrl-C only while it runs Python; sqlite3 then swallows the exception and stops the statement.
    connection.set_progress_handler(lambda: None, _STEPS_BETWEEN_SIGNAL_CHECKS)
    try:
        try:
            cursor = connection.execute(statement, parameters)
            if cursor.description is None:
                raise IsadbError("there is no query to run; try: SELECT * FROM sources")
            with closing(cursor):
                yield cursor
        finally:
            connection.set_authorizer(None)
            connection.set_progress_handler(None, 0)
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", None)
        if refused:
            raise IsadbError("the statement is refused: SQL may only read the database") from error
        if code in (sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_AUTH):  # Ctrl-C may also land in the authorizer
            raise KeyboardInterrupt from None
        raise IsadbError(f"{error}{_offer(connection, str(error))}") from error


def _only_reads(action: int, first: str, second: str) -> bool:
    if action == sqlite3.SQLITE_FUNCTION:
        return second not in _LOADING_FUNCTIONS
    if action == sqlite3.SQLITE_PRAGMA:
        return first in _DESCRIBING_PRAGMAS
    if action == sqlite3.SQLITE_UPDATE:
        return first == "sqlite_master"  # asked, though nothing is written, when json_each() and the like are set up
    return action in _READING


def _offer(connection: sqlite3.Connection, message: str) -> str:
    problem, _, name = message.partition(": ")
    if problem not in ("no such table", "no such column"):
        return ""
    name = name.rpartition(".")[2]
    select = "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB ?"
    kinds = dict(connection.execute(select, (f"*{TWIN_SUFFIX}",)))
    views = [view for view, kind in kinds.items() if kind == "view"]
    known = set(kinds) if problem == "no such table" else _column_names(connection, views)
    return ("" if name in known else did_you_mean(name, sorted(known))) or "; `isadb schema` lists what there is"


def _column_names(connection: sqlite3.Connection, views: list[str]) -> set[str]:
    names: set[str] = set()
    for view in views:
        with suppress(sqlite3.OperationalError):  # a user's view that names what is gone
            names.update(name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (view,)))
    return names

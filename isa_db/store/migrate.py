"""Bringing a database's schema to today's format, and keeping what its user has added to it."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from alembic import command
from alembic.config import Config
from sqlalchemy import StaticPool, create_engine

from isa_db.errors import warn
from isa_db.store.annotations import free_name
from isa_db.store.file import APPLICATION_ID, open_memory, quoted
from isa_db.store.schema import METADATA, STORED_VIEWS
from isa_db.store.shipped import MIGRATIONS

_OUR_VIEW = re.compile(r"CREATE VIEW \w+ AS  -- .*\nSELECT\n  t\.source AS source,")


class _Definition(NamedTuple):
    kind: str  # "view", "trigger" or "index"
    name: str
    sql: str


@contextmanager
def migration(connection: sqlite3.Connection) -> Iterator[None]:
    """One transaction, in which the block finds today's tables, and no view, trigger or user's index.

    SQLite cannot recreate a table that a view names, so all views are set aside. isadb's are then made anew.
    """
    with _bound(connection) as config:
        connection.execute("BEGIN IMMEDIATE")  # sqlite3 would commit each statement that changes the schema
        users_own = _make_room(connection)
        command.upgrade(config, "head")
        yield
        _restore(connection, users_own)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")


@contextmanager
def _bound(connection: sqlite3.Connection) -> Iterator[Config]:
    """Alembic's configuration for working on the connection. The block commits, or rolls back, as it ends."""
    with create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool).begin() as bound:
        config = Config(attributes={"connection": bound})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        yield config


def _names(connection: sqlite3.Connection, *kinds: str) -> set[str]:
    return {name for kind, name in connection.execute("SELECT type, lower(name) FROM sqlite_master") if kind in kinds}


def _columns(connection: sqlite3.Connection, table: str) -> set[str]:
    return {name for (name,) in connection.execute("SELECT lower(name) FROM pragma_table_xinfo(?)", (table,))}


def _make_room(connection: sqlite3.Connection) -> list[_Definition]:
    """Renames the user's tables and columns whose names are now needed, and drops every view and trigger.

    Returns the definitions of the user's own, so that they can be made again.
    """
    if "alembic_version" not in _names(connection, "table"):
        return []
    (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    with closing(open_memory()) as blank:
        with _bound(blank) as config:
            command.upgrade(config, revision)
        our_columns = {table: _columns(blank, table) for table in _names(blank, "table")}
        our_indexes = _names(blank, "index")

    stale = []
    for name, table in METADATA.tables.items():
        if name in our_columns:
            for column in sorted((_columns(connection, name) - our_columns[name]).intersection(table.columns.keys())):
                warn(f"isadb now has a column {name}.{column}, so yours is called my_{column}")
                stale += _alter(connection, f"ALTER TABLE {name} RENAME COLUMN {column} TO my_{column}")
        elif name in _names(connection, "table"):
            stale += _alter(connection, f"ALTER TABLE {name} RENAME TO {_new_name(connection, name)}")

    found = [each for each in _definitions(connection) if each.name not in our_indexes]
    _drop(connection, found)
    ours = {view.name for view in STORED_VIEWS}
    users_own = [each for each in found + stale if each.name not in ours or not _OUR_VIEW.match(each.sql)]
    return sorted(users_own, key=lambda each: each.kind == "trigger")  # A trigger may be on a view.


def _definitions(connection: sqlite3.Connection, where: str = "1", *parameters: str) -> list[_Definition]:
    select = f"SELECT type, name, sql FROM sqlite_master WHERE type != 'table' AND sql NOT NULL AND {where}"
    return list(map(_Definition._make, connection.execute(f"{select} ORDER BY rowid", parameters)))


def _drop(connection: sqlite3.Connection, definitions: list[_Definition]) -> None:
    for kind, name, _ in reversed(definitions):
        connection.execute(f"DROP {kind} {quoted(name)}")


def _alter(connection: sqlite3.Connection, statement: str) -> list[_Definition]:
    """Runs a rename, and returns the stale views and triggers that it had to drop first.

    SQLite carries a rename into every view and trigger, and refuses it if one of them is broken.
    """
    stale: list[_Definition] = []
    while True:
        try:
            connection.execute(statement)
            return stale
        except sqlite3.OperationalError as error:
            blamed = [each for each in _definitions(connection) if f"in {each.kind} {each.name}:" in str(error)]
            if not blamed:
                raise
        with_its_triggers = _definitions(connection, "? IN (name, tbl_name)", blamed[0].name)
        _drop(connection, with_its_triggers)
        stale += with_its_triggers


def _new_name(connection: sqlite3.Connection, name: str) -> str:
    new_name = free_name(connection, f"my_{name.lower()}")
    warn(f"isadb now has a table {name.lower()}, so yours is called {new_name}")
    return new_name


def _restore(connection: sqlite3.Connection, users_own: list[_Definition]) -> None:
    taken = _names(connection, "table") | {each.name.lower() for each in users_own if each.kind != "trigger"}
    for view in STORED_VIEWS:
        if view.name in taken:
            warn(f"your own {view.name} hides isadb's view of that name")
        else:
            connection.execute(view.definition())
    for kind, name, sql in users_own:
        if kind != "trigger" and name.lower() in _names(connection, "table", "index"):
            sql = sql.replace(name, _new_name(connection, name), 1)
        connection.execute(sql)

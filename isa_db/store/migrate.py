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
from isa_db.store.file import APPLICATION_ID, open_memory
from isa_db.store.schema import METADATA, VIEWS
from isa_db.store.shipped import MIGRATIONS

_OUR_VIEW = re.compile(r"CREATE VIEW \w+ AS  -- .*\nSELECT\n  t\.source AS source,")


class _Definition(NamedTuple):
    kind: str  # "view" or "trigger"
    name: str
    sql: str


@contextmanager
def migration(connection: sqlite3.Connection) -> Iterator[None]:
    """One transaction, in which the block finds today's tables, and no view or trigger.

    SQLite cannot recreate a table that a view names, so all views are set aside. isadb's are then made anew.
    """
    with _bound(connection) as config:
        connection.execute("BEGIN IMMEDIATE")  # sqlite3 would commit each statement that changes the schema
        _rename_tables_in_the_way(connection)
        users_own = _set_aside(connection)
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


def _table_names(connection: sqlite3.Connection) -> set[str]:
    return {name for (name,) in connection.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")}


def _rename_tables_in_the_way(connection: sqlite3.Connection) -> None:
    """A user may have given a table a name that a later format needs."""
    if "alembic_version" not in (names := _table_names(connection)):
        return
    (revision,) = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    with closing(open_memory()) as blank:
        with _bound(blank) as config:
            command.upgrade(config, revision)
        ours = _table_names(blank)
    for name in sorted((names - ours).intersection(METADATA.tables)):
        connection.execute(f"ALTER TABLE {name} RENAME TO {_new_name(name)}")


def _new_name(name: str) -> str:
    warn(f"isadb now has a table {name}, so yours is called my_{name}")
    return f"my_{name}"


def _set_aside(connection: sqlite3.Connection) -> list[_Definition]:
    """Drops every view and trigger, and gives the user's."""
    select = "SELECT type, name, sql FROM sqlite_master WHERE type IN ('view', 'trigger') ORDER BY type DESC, rowid"
    found = list(map(_Definition._make, connection.execute(select)))
    for kind, name, _ in reversed(found):
        quoted = name.replace('"', '""')
        connection.execute(f'DROP {kind} "{quoted}"')
    ours = {view.name for view in VIEWS}
    return [each for each in found if each.name not in ours or not _OUR_VIEW.match(each.sql)]


def _restore(connection: sqlite3.Connection, users_own: list[_Definition]) -> None:
    taken = _table_names(connection) | {each.name.lower() for each in users_own if each.kind == "view"}
    for view in VIEWS:
        if view.name in taken:
            warn(f"your own {view.name} hides isadb's view of that name")
        else:
            connection.execute(view.definition())
    for kind, name, sql in users_own:
        is_in_the_way = kind == "view" and name.lower() in METADATA.tables
        connection.execute(sql.replace(name, _new_name(name), 1) if is_in_the_way else sql)

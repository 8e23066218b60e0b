"""Choosing one target of one source in a database."""

import sqlite3
from collections.abc import Iterable, Sized
from typing import NamedTuple

from isa_db.errors import IsadbError, did_you_mean
from isa_db.store.releases import RELEASES

DEFAULT_TARGET = "amdgpu"


class TableSet(NamedTuple):
    """One target of one source. `id` is the `table_set_id` of its rows."""

    connection: sqlite3.Connection
    id: int
    source: str
    target: str
    is_complete: bool
    is_implied: bool = False  # no source was named, so the older releases stand behind this one


def open_tables(
    connection: sqlite3.Connection, source: str | None = None, target: str | None = DEFAULT_TARGET
) -> TableSet:
    """None stands for the newest release and for amdgpu, or for the source's only target."""
    every = _every(connection)
    if source is None:
        releases = _releases(connection, target or DEFAULT_TARGET)
        return open_tables(connection, releases[-1].source if releases else RELEASES[0], target)._replace(
            is_implied=True
        )
    of_source = [tables for tables in every if tables.source.lower() == source.lower()]
    if not of_source:
        raise IsadbError(f"unknown source {source!r}{_offer(source, (tables.source for tables in every))}")
    if target is None:
        target = of_source[0].target if len(of_source) == 1 else DEFAULT_TARGET
    for tables in of_source:
        if tables.target.lower() == target.lower():
            return tables
    offer = _offer(target, (tables.target for tables in of_source))
    raise IsadbError(f"source {of_source[0].source} has no target {target!r}{offer}")


def default_source(table_set: TableSet) -> TableSet | None:
    """The same target in the newest release, which lends what `table_set` lacks. None for a release itself."""
    releases = _releases(table_set.connection, table_set.target)
    return releases[-1] if releases and all(each.id != table_set.id for each in releases) else None


def older_releases(table_set: TableSet) -> list[TableSet]:
    """The older releases to fall back on, oldest first. There are none if the user named a source."""
    return _releases(table_set.connection, table_set.target)[:-1] if table_set.is_implied else []


def marks(values: Sized) -> str:
    """The placeholders of an SQL list."""
    return ", ".join("?" * len(values))


def _every(connection: sqlite3.Connection) -> list[TableSet]:
    rows = connection.execute("SELECT id, source, target, is_complete FROM table_set ORDER BY id")
    return [TableSet(connection, row[0], row[1], row[2], bool(row[3])) for row in rows]


def _releases(connection: sqlite3.Connection, target: str) -> list[TableSet]:
    """Oldest first. A user may have given an import the name of a release that was bundled only later."""
    select = "SELECT id FROM table_set t WHERE EXISTS (SELECT 1 FROM mode_set WHERE table_set_id = t.id)"
    whole = {each for (each,) in connection.execute(select)}
    found = {each.source.lower(): each for each in _every(connection) if each.target.lower() == target.lower()}
    return [found[name] for name in RELEASES if name in found and (name == RELEASES[0] or found[name].id in whole)]


def _offer(name: str, known: Iterable[str]) -> str:
    names = list(dict.fromkeys(known))
    return did_you_mean(name, names) or f"; choose from: {', '.join(names) or '(none)'}"

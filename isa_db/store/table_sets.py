"""Choosing one target of one source in a database."""

import sqlite3
from collections.abc import Iterable, Sized
from typing import NamedTuple

from isa_db.errors import IsadbError, did_you_mean

DEFAULT_SOURCE = "llvm-22"
DEFAULT_TARGET = "amdgpu"


class TableSet(NamedTuple):
    """One target of one source. `id` is the `table_set_id` of its rows."""

    connection: sqlite3.Connection
    id: int
    source: str
    target: str
    is_complete: bool


def open_tables(
    connection: sqlite3.Connection, source: str | None = DEFAULT_SOURCE, target: str | None = DEFAULT_TARGET
) -> TableSet:
    """None stands for llvm-22 and for amdgpu, or for the source's only target."""
    every = _every(connection)
    source = DEFAULT_SOURCE if source is None else source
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
    """The same target in the default source, which lends what `table_set` lacks. None for that source itself."""
    others = (each for each in _every(table_set.connection) if each.id != table_set.id)
    wanted = DEFAULT_SOURCE, table_set.target.lower()
    return next((each for each in others if (each.source.lower(), each.target.lower()) == wanted), None)


def marks(values: Sized) -> str:
    """The placeholders of an SQL list."""
    return ", ".join("?" * len(values))


def _every(connection: sqlite3.Connection) -> list[TableSet]:
    rows = connection.execute("SELECT id, source, target, is_complete FROM table_set ORDER BY id")
    return [TableSet(connection, row[0], row[1], row[2], bool(row[3])) for row in rows]


def _offer(name: str, known: Iterable[str]) -> str:
    names = list(dict.fromkeys(known))
    return did_you_mean(name, names) or f"; choose from: {', '.join(names) or '(none)'}"

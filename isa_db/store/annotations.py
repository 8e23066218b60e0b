"""Keeping what a user has attached to a table set's rows, while those rows are replaced.

That is the columns which the user added to isadb's tables, and the foreign keys that point into them.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import Table

from isa_db.errors import warn
from isa_db.store.counterparts import Key, RowDescriber, counterparts
from isa_db.store.file import quoted
from isa_db.store.load import owned_by
from isa_db.store.schema import METADATA


class _Reference(NamedTuple):
    """A user's foreign key, with its columns in the order of the primary key that it points at."""

    table: str
    columns: list[str]


@contextmanager
def keeping_annotations(connection: sqlite3.Connection, table_set_id: int) -> Iterator[None]:
    """The block loads the table set anew, under the same id."""
    added, references = _added_columns(connection), _references(connection)
    tables = [table for table in METADATA.sorted_tables if table in added or table in references]
    describer = RowDescriber(connection, table_set_id)
    old_rows = {table: describer.rows(table) for table in tables}
    for table in tables:
        copy = f"CREATE TEMP TABLE old_{table} AS SELECT * FROM {table} WHERE {owned_by(table)}"
        connection.execute(copy, (table_set_id,))
    yield
    describer = RowDescriber(connection, table_set_id)
    for table in tables:
        _store_moves(connection, table, counterparts(old_rows[table], describer.rows(table)))
        _keep_retired(connection, table, added.get(table, []), references.get(table, []))
        if table in added:
            _copy_columns(connection, table, added[table])
    for table in tables:  # Only now, since a column that was just copied may be a reference too.
        for reference in references.get(table, ()):
            _point_anew(connection, table, reference)
        connection.execute(f"DROP TABLE temp.old_{table}")
        connection.execute(f"DROP TABLE temp.moved_{table}")


def _added_columns(connection: sqlite3.Connection) -> dict[Table, list[str]]:
    found = defaultdict(list)
    for table in METADATA.sorted_tables:
        for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (table.name,)).fetchall():
            if name not in table.columns:
                found[table].append(name)
    return found


def _references(connection: sqlite3.Connection) -> dict[Table, list[_Reference]]:
    """The user's foreign keys, by the table that they point into.

    A key that names other columns than the primary key holds no id, so it is left alone.
    """
    select = """SELECT t.name, k.id, lower(k."table"), k."from", lower(k."to") FROM sqlite_master t,
        pragma_foreign_key_list(t.name) k WHERE t.type = 'table' ORDER BY t.name, k.id, k.seq"""
    keys = defaultdict(list)
    for holder, number, parent, column, target in connection.execute(select).fetchall():
        is_ours = holder in METADATA.tables and column in METADATA.tables[holder].columns
        if parent in METADATA.tables and not is_ours:
            keys[holder, number, METADATA.tables[parent]].append((column, target))
    found = defaultdict(list)
    for (holder, _, table), pairs in keys.items():
        primary = _key_of(table)
        columns = {target or implied: column for (column, target), implied in zip(pairs, primary, strict=False)}
        if columns.keys() == set(primary):
            found[table].append(_Reference(holder, [columns[name] for name in primary]))
    return found


def _key_of(table: Table) -> list[str]:
    return table.primary_key.columns.keys()


def _listed(names: list[str], prefix: str = "") -> str:
    return ", ".join(quoted(prefix + name) for name in names)


def _store_moves(connection: sqlite3.Connection, table: Table, moves: dict[Key, Key]) -> None:
    """As the table `moved_NAME`, with each old key beside the new one."""
    key = _key_of(table)
    columns = ", ".join(f"{age}_{name} INTEGER" for age in ("old", "new") for name in key)
    unique = f"UNIQUE ({_listed(key, 'old_')}), UNIQUE ({_listed(key, 'new_')})"
    connection.execute(f"CREATE TEMP TABLE moved_{table} ({columns}, {unique})")
    insert = f"INSERT INTO moved_{table} VALUES ({', '.join('?' * 2 * len(key))})"
    connection.executemany(insert, (old + new for old, new in moves.items()))


def _keep_retired(connection: sqlite3.Connection, table: Table, added: list[str], references: list[_Reference]) -> None:
    """A row that is gone, and that the user has noted or pointed at, goes to a table of its own."""
    key = _listed(_key_of(table))
    defaults = dict(connection.execute("SELECT name, dflt_value FROM pragma_table_info(?)", (table.name,)))
    is_used = [f"{quoted(name)} IS NOT ({defaults[name]})" for name in added if defaults[name] is not None]
    is_used += [f"{quoted(name)} NOT NULL" for name in added if defaults[name] is None]
    is_used += [f"({key}) IN (SELECT {_listed(each.columns)} FROM {quoted(each.table)})" for each in references]
    is_gone = f"({key}) NOT IN (SELECT {_listed(_key_of(table), 'old_')} FROM moved_{table})"
    retired = f"FROM old_{table} WHERE {is_gone} AND ({' OR '.join(is_used)})"
    if number := connection.execute(f"SELECT count(*) {retired}").fetchone()[0]:
        name = free_name(connection, f"retired_{table}")
        connection.execute(f"CREATE TABLE {name} AS SELECT * {retired}")
        warn(f"{number:,} of the rows of {table} that you refer to or annotated no longer exist; {name} keeps them")


def free_name(connection: sqlite3.Connection, name: str) -> str:
    """The name, with a number after it if the database has something of that name."""
    taken = {each for (each,) in connection.execute("SELECT lower(name) FROM sqlite_master")}
    return next(each for each in (name, *(f"{name}_{n}" for n in range(2, len(taken) + 3))) if each not in taken)


def _copy_columns(connection: sqlite3.Connection, table: Table, added: list[str]) -> None:
    key = _key_of(table)
    connection.execute(f"CREATE INDEX temp.old_{table}_key ON old_{table} ({_listed(key)})")
    here, there = (", ".join(f"{owner}.{name}" for name in key) for owner in (table, "old"))
    values = ", ".join(f"old.{quoted(name)}" for name in added)
    connection.execute(
        f"""UPDATE {table} SET ({_listed(added)}) = (SELECT {values} FROM moved_{table}, old_{table} old
        WHERE ({_listed(key, "new_")}) = ({here}) AND ({there}) = ({_listed(key, "old_")}))
        WHERE ({here}) IN (SELECT {_listed(key, "new_")} FROM moved_{table})"""
    )


def _point_anew(connection: sqlite3.Connection, table: Table, reference: _Reference) -> None:
    old, new = _listed(_key_of(table), "old_"), _listed(_key_of(table), "new_")
    holder = quoted(reference.table)
    here = ", ".join(f"{holder}.{quoted(name)}" for name in reference.columns)
    connection.execute(
        f"""UPDATE {holder} SET ({_listed(reference.columns)})
        = (SELECT {new} FROM moved_{table} WHERE ({old}) = ({here}))
        WHERE ({here}) IN (SELECT {old} FROM moved_{table} WHERE ({old}) != ({new}))"""
    )

"""Which of a table set's new rows stands for an old one, once the set has been loaded anew."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import Table

from isa_db.store.load import has_unique_names, owned_by
from isa_db.store.schema import METADATA

Key = tuple[Any, ...]
"""A row's primary key."""

_SUBJECTS = ("mnemonic", "name", "record_id")
_INCIDENTAL = ("mode_set_id", "origin", "position")


class Described(NamedTuple):
    key: Key
    cells: dict[str, Hashable]  # An id is replaced by what it stands for, so that two loadings can be compared.


class RowDescriber:
    """Describes the rows that a table set has now."""

    def __init__(self, connection: sqlite3.Connection, table_set_id: int) -> None:
        self._connection = connection
        self._table_set_id = table_set_id
        self._meanings = cache(self._meanings_of_ids)

    def rows(self, table: Table) -> list[Described]:
        keys = table.primary_key.columns.keys()
        if table.name == "table_set":
            return [Described((self._table_set_id,), {})]
        if has_unique_names(table):
            return [Described((row["id"],), {"name": row["name"]}) for row in self._select(table)]
        members = self._members(table)
        return [
            Described(tuple(row[key] for key in keys), self._cells(table, row) | {"": members.get(row.get("id"))})
            for row in self._select(table)
        ]

    def _select(self, table: Table) -> Iterator[dict[str, Any]]:
        names = table.columns.keys()
        select = f"SELECT {', '.join(names)} FROM {table} WHERE {owned_by(table)}"
        return (dict(zip(names, row, strict=True)) for row in self._connection.execute(select, (self._table_set_id,)))

    def _cells(self, table: Table, row: dict[str, Any], but: str = "") -> dict[str, Hashable]:
        cells = {name: value for name, value in row.items() if name not in ("id", "table_set_id", but)}
        for key in table.foreign_keys:
            if key.parent.name in cells and key.column.table is not table:
                cells[key.parent.name] = self._meanings(key.column.table).get(cells[key.parent.name])
        return cells

    def _members(self, table: Table) -> dict[Any, Hashable]:
        """The members of each shared list, which are all that identifies it."""
        found = defaultdict(set)
        for key in (key for each in METADATA.sorted_tables for key in each.foreign_keys):
            if key.ondelete and key.column.table is table:
                member, owner = key.parent.table, key.parent.name
                for row in self._select(member):
                    found[row[owner]].add(tuple(self._cells(member, row, but=owner).values()))
        return {owner: frozenset(members) for owner, members in found.items()}

    def _meanings_of_ids(self, table: Table) -> dict[int, Hashable]:
        return {row.key[0]: tuple(row.cells.values()) for row in self.rows(table)}


def counterparts(old: list[Described], new: list[Described]) -> dict[Key, Key]:
    """Maps each old row to the new row that replaces it.

    Equal rows are paired first, and then rows that differ only in their GPUs or order. Last, if a subject has one row
    on each side, for some GPUs or in all, those two are paired.
    """
    found: dict[Key, Key] = {}
    for likeness in _everything, _substance:
        taken = set(found.values())
        candidates = _grouped([row for row in new if row.key not in taken], likeness)
        for alike, keys in _grouped([row for row in old if row.key not in found], likeness).items():
            found.update(zip(keys, candidates.get(alike, ()), strict=False))
    for likeness in _subject_on_gpus, _subject:
        taken, candidates = set(found.values()), _grouped(new, likeness)
        for subject, keys in _grouped(old, likeness).items():
            if subject and len(keys) == len(candidates.get(subject, ())) == 1 and candidates[subject][0] not in taken:
                found.setdefault(keys[0], candidates[subject][0])
    return found


def _grouped(rows: list[Described], likeness: Callable[[Described], Hashable]) -> dict[Hashable, list[Key]]:
    groups = defaultdict(list)
    for row in rows:
        groups[likeness(row)].append(row.key)
    return groups


def _everything(row: Described) -> Hashable:
    return tuple(row.cells.values())


def _substance(row: Described) -> Hashable:
    return tuple(value for name, value in row.cells.items() if name not in _INCIDENTAL)


def _subject_on_gpus(row: Described) -> Hashable:
    return (subject, row.cells.get("mode_set_id")) if (subject := _subject(row)) else None


def _subject(row: Described) -> Hashable:
    return tuple(row.cells[name] for name in _SUBJECTS if name in row.cells)

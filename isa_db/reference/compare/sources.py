"""What changed between two sources. What either source does not say is never a change."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import fields
from functools import cache
from sqlite3 import Connection
from typing import Any, NamedTuple

from isa_db.isa.spelling import name_key
from isa_db.reference.compare.aspects import Aspects, OwnNames
from isa_db.reference.compare.change import Change
from isa_db.sources.records import MatchRow, Record, Tables
from isa_db.store.read import read_tables
from isa_db.store.table_sets import DEFAULT_TARGET, open_tables

# The fields that tell two rows of a table apart, where the name alone does not.
_KEYS = {
    "modes": ("processor", "wave", "true16"),
    "match_rows": ("mnemonic", "record"),
    "aliases": ("name", "mnemonic"),
    "formats": ("name", "mask", "match", "opcode_mask"),
    "symbols": ("kind", "name", "value"),
    "counters": ("kind", "name", "mask"),
    "latencies": ("sched_model", "sched_class"),
}
_RESPELT = ("predicates", "assembler_classes", "register_classes")  # VSrcB32 is VSrc_b32
# These say how a source stores a fact, or move whenever a record is added.
_NO_FACTS = ("name", "number", "is_llvm_name", "operands_label", "implicit_uses_label", "implicit_defs_label")


class ChangedRow(NamedTuple):
    name: str
    changes: dict[str, Change]


class TableDiff(NamedTuple):
    added: list[str] | None  # None where the old source is a sample, which says nothing of what it leaves out
    removed: list[str] | None
    changed: list[ChangedRow]


class SourceDiff(NamedTuple):
    records: TableDiff
    tables: dict[str, TableDiff]  # the other tables that differ: aliases, predicates, symbols
    shared: int  # the records in both
    renumbered: int  # those of them whose value in LLVM's enum moved
    not_compared: dict[str, int]  # for each aspect, the shared records of which a source does not say it
    notes: list[str]


def read_sources(connection: Connection, old: str, new: str, target: str | None) -> tuple[Tables, Tables]:
    """Without a target, a source that has only one chooses it for both."""
    before, after = (open_tables(connection, name, target).target for name in (old, new))
    target = after if before == DEFAULT_TARGET else before
    return read_tables(connection, old, target), read_tables(connection, new, target)


def compare_sources(old: Tables, new: Tables, names: tuple[str, str]) -> SourceDiff:
    comparer = _Comparer(old, new)
    records, not_compared = comparer.table("records")
    others = {
        name: diff
        for name in (field.name for field in fields(Tables) if field.default_factory is list)
        if name != "records" and _rows(old, name) and _rows(new, name)
        if any(diff := comparer.table(name)[0])
    }
    if any(mnemonics := _mnemonics(old, new)):
        others["mnemonics"] = mnemonics
    before, after = ({record.name: record.number for record in side.records} for side in (old, new))
    numbers = [{before[name], after[name]} - {None} for name in before.keys() & after.keys()]
    notes = [
        f"source {name} holds only a sample of the records, so it is unknown which were {verb}"
        for name, side, verb in zip(names, (old, new), ("added", "removed"), strict=True)
        if not side.is_complete
    ]
    if not_compared:
        counts = ", ".join(f"{aspect} of {count:,}" for aspect, count in not_compared.items())
        notes.append(f"not compared, because a source does not say: {counts} of the {len(numbers):,} shared records")
    return SourceDiff(records, others, len(numbers), sum(len(pair) > 1 for pair in numbers), not_compared, notes)


def _mnemonics(old: Tables, new: Tables) -> TableDiff:
    before, after = ({record.mnemonic for record in side.records if record.mnemonic} for side in (old, new))
    if not (before and after and old.is_complete and new.is_complete):
        return TableDiff(None, None, [])
    return TableDiff(sorted(after - before), sorted(before - after), [])


class _Comparer:
    def __init__(self, old: Tables, new: Tables) -> None:
        self._old, self._new = old, new
        self._own = OwnNames(old, new)
        self._aspects = Aspects(old, new, self._own)
        self._compare = cache(self._aspects.compare)  # records share most of their lists
        self._match_rows = _by_record(old.match_rows), _by_record(new.match_rows)

    def table(self, name: str) -> tuple[TableDiff, dict[str, int]]:
        """Also the number of rows for which each aspect is known on only one side, or for a record on neither."""
        before, after = (_keyed(name, _rows(side, name)) for side in (self._old, self._new))
        changed = []
        not_compared: Counter[str] = Counter()
        for key in sorted(before.keys() & after.keys()):
            changes = dict(self._row_changes(before[key], after[key]))
            not_compared.update(aspect for aspect, change in changes.items() if change is None)
            if differing := {aspect: change for aspect, change in changes.items() if change and any(change)}:
                changed.append(ChangedRow(_label(name, after[key]), differing))

        def only(own: Mapping[str, Any], other: Mapping[str, Any]) -> list[str]:
            rows = (own[key] for key in own.keys() - other.keys())
            return sorted(
                _label(name, row) for row in rows if getattr(row, "is_llvm_name", True) or self._own.are_alike
            )

        added = only(after, before) if self._old.is_complete else None
        return TableDiff(added, only(before, after) if self._new.is_complete else None, changed), dict(not_compared)

    def _row_changes(self, old: Any, new: Any) -> Iterable[tuple[str, Change | None]]:
        for field, was, now in zip(old._fields, old, new, strict=True):
            if field not in _NO_FACTS and (was is not None or now is not None or field in Aspects.ALWAYS_COUNTED):
                aspect = "target_flags" if field == "ts_flags" else field
                yield aspect, self._compare(field, was, now, self._aspects.is_absence_known(field, old, new))
        if isinstance(old, Record) and any(self._match_rows):
            yield (
                "match_rows",
                self._compare("match_rows", *(rows.get(old.name, ()) for rows in self._match_rows), True),
            )


def _rows(tables: Tables, name: str) -> list[Any]:
    """A match row is compared with its record, where the source has that."""
    if name != "match_rows":
        return list(getattr(tables, name))
    listed = {record.name for record in tables.records}
    return [row for row in tables.match_rows if row.record not in listed]


def _by_record(rows: list[MatchRow]) -> dict[str, tuple[MatchRow, ...]]:
    found = defaultdict(list)
    for row in rows:
        found[row.record].append(row._replace(record=""))
    return {name: tuple(each) for name, each in found.items()}


def _label(table: str, row: Any) -> str:
    return " ".join(str(value) for field in _KEYS.get(table, ("name",)) if (value := getattr(row, field)) is not None)


def _keyed(table: str, rows: list[Any]) -> dict[str, Any]:
    spell: Callable[[str], str] = name_key if table in _RESPELT else str
    found: dict[str, Any] = {}
    for row in rows:
        key = spell(_label(table, row))
        while key in found:  # rows that differ only in where they hold
            key += "'"
        found[key] = row
    return found

"""Writing `Tables` into the base tables, a whole column at a time."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, count, islice, repeat
from typing import Any, NamedTuple, cast

from sqlalchemy import Column, Table, UniqueConstraint

from isa_db.errors import IsadbError
from isa_db.sources import definitions, parts, records
from isa_db.sources.curated import curated_rows
from isa_db.sources.curated.scope import CuratedRow
from isa_db.sources.records import Tables
from isa_db.store import models
from isa_db.store.models import Base
from isa_db.store.releases import RELEASES, shows_only
from isa_db.store.schema import CURATED_MODELS, METADATA
from isa_db.store.shipped import edition

_TRUTHS = {"1": True, "yes": True, "0": False, "no": False, "": False}
_ROWS_AT_ONCE = 200


class FormerIds(NamedTuple):
    """The ids of a table set that is being replaced. Users' own tables may hold them."""

    table_set: int | None
    by_name: Mapping[str, Mapping[Any, int]]  # For each table with unique names: a name keeps its id.
    highest: Mapping[str, int]  # For each table: new rows start above this, so that no id changes its meaning.


NO_FORMER_IDS = FormerIds(None, {}, {})


def former_ids(connection: sqlite3.Connection, table_set_id: int) -> FormerIds:
    tables = [table for table in METADATA.sorted_tables if "id" in table.columns]
    by_name = {
        table.name: dict(connection.execute(f"SELECT name, id FROM {table} WHERE table_set_id = ?", (table_set_id,)))
        for table in tables
        if has_unique_names(table)
    }
    return FormerIds(table_set_id, by_name, {table.name: _highest_id(connection, table.name) for table in tables})


def has_unique_names(table: Table) -> bool:
    unique = (each.columns.keys() for each in table.constraints if isinstance(each, UniqueConstraint))
    return ["name", "table_set_id"] in unique


def _highest_id(connection: sqlite3.Connection, table: str) -> int:
    return int(connection.execute(f"SELECT max(id) FROM {table}").fetchone()[0] or 0)


def load_tables(
    connection: sqlite3.Connection,
    source_name: str,
    tables: Tables,
    *,
    is_bundled: bool = False,
    former: FormerIds = NO_FORMER_IDS,
) -> int:
    """Adds a table set within the caller's transaction, and returns its id. `finish_loading` ends a run of these."""
    described = source_name, tables.target, tables.origin, tables.llvm_version, tables.is_complete
    table_set_id = connection.execute(
        """INSERT INTO table_set (id, source, target, origin, llvm_version, is_complete, is_bundled, edition)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?)""",
        (former.table_set, *described, is_bundled, edition()),
    ).lastrowid
    assert table_set_id is not None
    try:
        _Loader(connection, table_set_id, tables, former).load()
    except (sqlite3.IntegrityError, OverflowError) as error:
        raise IsadbError(f"the {tables.target} tables cannot be stored: {error}") from error
    return table_set_id


def reload_curated(connection: sqlite3.Connection, table_set_id: int, tables: Tables) -> None:
    """Replaces the facts beyond LLVM's, and leaves the rows that `tables` was read from as they are."""
    former = former_ids(connection, table_set_id)
    for table in CURATED_MODELS:
        connection.execute(f"DELETE FROM {table} WHERE table_set_id = ?", (table_set_id,))
    _Loader(connection, table_set_id, tables, former).reload_curated()


def finish_loading(connection: sqlite3.Connection) -> None:
    connection.execute("INSERT INTO summary_search_all_releases (summary_search_all_releases) VALUES ('rebuild')")
    # As the views do, this index shows one release, so that older SQL does not get each row twice.
    connection.execute("INSERT INTO summary_search (summary_search) VALUES ('delete-all')")
    connection.execute(
        f"""INSERT INTO summary_search (rowid, mnemonic, text, keywords) SELECT y.id, mnemonic, text, keywords
        FROM summary y JOIN table_set t ON t.id = y.table_set_id WHERE {shows_only(RELEASES[:1])}"""
    )
    connection.execute("ANALYZE")


def delete_tables(connection: sqlite3.Connection, table_set_id: int) -> None:
    """Follows the cascading keys table by table, which is far quicker than SQLite's own cascade row by row."""
    for table in reversed(METADATA.sorted_tables):
        connection.execute(f"DELETE FROM {table} WHERE {owned_by(table)}", (table_set_id,))


def owned_by(table: Table) -> str:
    """The condition that a row belongs to a table set, whose id is its one parameter."""
    if table.name == "table_set":
        return "id = ?"
    (key,) = (key for key in table.foreign_keys if key.ondelete)
    owner = key.column.table
    owners = "?" if owner.name == "table_set" else f"SELECT id FROM {owner} WHERE table_set_id = ?"
    return f"{key.parent.name} IN ({owners})"


def _table(model: type[Base]) -> Table:
    return cast(Table, model.__table__)


class _Ids(dict[Any, int]):
    """Gives each distinct name or list the id that it had, or else the next free id of a table."""

    def __init__(self, model: type[Base], first: int, former: Mapping[Any, int]) -> None:
        self.model = model
        self.free = count(first)
        self._former = former

    def __missing__(self, key: Any) -> int:
        self[key] = found = self._former.get(key) or next(self.free)
        return found

    def of(self, keys: Iterable[Any]) -> list[int | None]:
        # Equal lists are mostly one object, and hashing nested tuples is slow, so each object is looked up once.
        keys = list(keys)
        objects = dict(zip(map(id, keys), keys, strict=True))
        ids = {address: None if key is None else self[key] for address, key in objects.items()}
        return list(map(ids.__getitem__, map(id, keys)))

    def of_labelled(self, pairs: Iterable[tuple[Any, str | None]]) -> list[int | None]:
        """For (contents, label), where either may be unknown."""
        shared: dict[tuple[int, str | None], tuple[Any, str | None] | None] = {(id(None), None): None}
        return self.of(shared.setdefault((id(pair[0]), pair[1]), pair) for pair in pairs)


class _Loader:
    """Inserts rows before those that they refer to, since a reference is what creates a shared list or a bare name."""

    def __init__(self, connection: sqlite3.Connection, table_set_id: int, tables: Tables, former: FormerIds) -> None:
        self.connection = connection
        self.former = former
        self.table_set_id = table_set_id
        self.tables = tables
        self.features = self._ids(models.Feature, tables.features)
        self.predicates = self._ids(models.Predicate, tables.predicates)
        self.processors = self._ids(models.Processor, tables.processors)
        self.registers = self._ids(models.Register, tables.registers)
        self.register_classes = self._ids(models.RegisterClass, tables.register_classes)
        self.assembler_classes = self._ids(models.AssemblerClass, tables.assembler_classes)
        self.records = self._ids(models.Record, tables.records)
        self.flags = self._ids(models.Flag)
        self.flag_sets = self._ids(models.FlagSet)
        self.operand_lists = self._ids(models.OperandList)
        self.register_lists = self._ids(models.RegisterList)
        self.predicate_sets = self._ids(models.PredicateSet)
        self.mode_sets = self._ids(models.ModeSet)
        self.slot_lists = self._ids(models.SlotList)
        self.layouts = self._ids(models.Layout)
        self.fact_sets = self._ids(models.FactSet)

    def load(self) -> None:
        self._load_records()
        self._load_curated()
        self._load_record_lists()
        self._load_layouts()
        self._load_modes()
        self._load_classes()
        self._load_registers()
        self._load_processors()
        self._load_predicates()
        self._load_features()
        self._insert(models.TargetFlag, self.tables.target_flags)
        self._insert(models.Latency, self.tables.latencies)

    def reload_curated(self) -> None:
        execute, here = self.connection.execute, (self.table_set_id,)
        self._load_curated()
        self._load_mode_sets(execute("SELECT min(id) FROM mode WHERE table_set_id = ?", here).fetchone()[0])

    def _load_records(self) -> None:
        matches = self.tables.match_rows
        self._insert(
            models.MatchRow,
            matches,
            record_id=self.records.of(row.record for row in matches),
            slot_list_id=self.slot_lists.of(row.slots for row in matches),
            predicate_set_id=self.predicate_sets.of(row.predicates for row in matches),
        )
        self.records.of(record.pseudo for record in self.tables.records)  # an unlisted one needs its bare row too
        rows = _with_bare(self.tables.records, self.records, records.Record)
        self._insert_named(
            self.records,
            rows,
            len(self.tables.records),
            flag_set_id=self.flag_sets.of(row.flags for row in rows),
            ts_flags=[_signed(row.ts_flags) for row in rows],
            operand_list_id=self.operand_lists.of_labelled((row.operands, row.operands_label) for row in rows),
            implicit_uses_id=self.register_lists.of_labelled((r.implicit_uses, r.implicit_uses_label) for r in rows),
            implicit_defs_id=self.register_lists.of_labelled((r.implicit_defs, r.implicit_defs_label) for r in rows),
            predicate_set_id=self.predicate_sets.of(row.predicates for row in rows),
            pseudo_id=self.records.of(row.pseudo for row in rows),
            mode_set_id=self.mode_sets.of(row.modes for row in rows),
            syntax_id=self.slot_lists.of(row.syntax for row in rows),
            layout_id=self.layouts.of(row.layout for row in rows),
            fact_set_id=self.fact_sets.of(row.facts for row in rows),
            second_mnemonic=records.second_mnemonics(self.tables) + [None] * (len(rows) - len(self.tables.records)),
        )

    def _load_curated(self) -> None:
        for table, rows in curated_rows(self.tables):
            model = CURATED_MODELS[table]
            own = [column for column in _table(model).columns if column.name not in ("id", "table_set_id")]
            self._insert(model, **{column.name: self._curated_column(column, rows) for column in own})

    def _curated_column(self, column: Column[Any], rows: Sequence[CuratedRow]) -> list[Any]:
        if column.name == "mode_set_id":
            return self.mode_sets.of(_in_order(row["modes"]) for row in rows)
        if column.name == "record_id":
            return self.records.of(row["record"] for row in rows)
        cells = [row[column.name] for row in rows]
        values = {cell: _typed(cell, column) for cell in set(cells)}
        return [values[cell] for cell in cells]

    def _load_record_lists(self) -> None:
        for ids in self.operand_lists, self.register_lists:
            labels, is_known = [label for _, label in ids], [contents is not None for contents, _ in ids]
            self._insert(ids.model, id=ids.values(), label=labels, is_known=is_known)
        for ids in self.flag_sets, self.predicate_sets, self.slot_lists, self.fact_sets:
            self._insert(ids.model, id=ids.values())

        operands, keys = _flatten(self.operand_lists, (contents for contents, _ in self.operand_lists))
        classes = self.register_classes.of(operand.register_class for operand in operands)
        self._insert(models.Operand, operands, **keys, register_class_id=classes)
        names, keys = _flatten(self.register_lists, (contents for contents, _ in self.register_lists))
        self._insert(models.RegisterListMember, **keys, register_id=self.registers.of(names))
        names, keys = _flatten(self.flag_sets, self.flag_sets)
        self._insert(models.FlagSetMember, **keys, flag_id=self.flags.of(names))
        self._insert(models.Flag, id=self.flags.values(), name=self.flags)
        names, keys = _flatten(self.predicate_sets, self.predicate_sets)
        self._insert(models.PredicateSetMember, **keys, predicate_id=self.predicates.of(names))
        slots, keys = _flatten(self.slot_lists, self.slot_lists)
        classes = self.assembler_classes.of(slot.assembler_class for slot in slots)
        self._insert(models.Slot, slots, **keys, assembler_class_id=classes)
        facts, keys = _flatten(self.fact_sets, self.fact_sets)
        self._insert(models.Fact, **keys, name=[name for name, _ in facts], value=[value for _, value in facts])

    def _load_layouts(self) -> None:
        rows = list(self.layouts)
        self._insert(
            models.Layout,
            rows,
            id=self.layouts.values(),
            base=[hex(row.base) for row in rows],
            mask=[None if row.mask is None else hex(row.mask) for row in rows],
            has_fields=[row.fields is not None for row in rows],
        )
        fields, keys = _flatten(self.layouts, (row.fields for row in rows))
        self._insert(models.Field, fields, **keys)

    def _load_modes(self) -> None:
        tables = self.tables
        by_mode: dict[type[Base], Sequence[Any]] = {
            models.Alias: tables.aliases,
            models.Symbol: tables.symbols,
            models.Counter: tables.counters,
        }
        for model, rows in by_mode.items():
            self._insert(model, rows, mode_set_id=self.mode_sets.of(row.modes for row in rows))
        self._insert(
            models.Format,
            tables.formats,
            opcode_mask=[hex(row.opcode_mask) for row in tables.formats],
            mode_set_id=self.mode_sets.of(row.modes for row in tables.formats),
        )
        first = self._first_free(models.Mode)
        self._insert(models.Mode, tables.modes, processor_id=self.processors.of(row.processor for row in tables.modes))
        self._load_mode_sets(first)

    def _load_mode_sets(self, first: int) -> None:
        """`first` is the id of the first mode."""
        tables = self.tables
        self._insert(models.ModeSet, id=self.mode_sets.values())
        indexes, keys = _flatten(self.mode_sets, self.mode_sets)
        if unlisted := set(indexes).difference(range(len(tables.modes))):
            raise IsadbError(f"the {tables.target} tables use mode {min(unlisted)}, which they do not list")
        self._insert(models.ModeSetMember, **keys, mode_id=[first + index for index in indexes])

    def _load_classes(self) -> None:
        admitted = _with_bare(self.tables.assembler_classes, self.assembler_classes, parts.AssemblerClass)
        self._insert_named(
            self.assembler_classes,
            admitted,
            len(self.tables.assembler_classes),
            register_class_id=self.register_classes.of(row.register_class for row in admitted),
        )
        ids, listed = self.register_classes, self.tables.register_classes
        variants, keys = _flatten(ids, (row.variants for row in listed))
        hw_modes, variant_ids = [hw_mode for hw_mode, _ in variants], ids.of(name for _, name in variants)
        self._insert(models.RegisterClassVariant, **keys, hw_mode=hw_modes, variant_id=variant_ids)
        names, keys = _flatten(ids, (row.registers for row in listed))
        self._insert(models.RegisterClassMember, **keys, register_id=self.registers.of(names))
        rows = _with_bare(listed, ids, records.RegisterClass)
        self._insert_named(ids, rows, len(listed), has_registers=[row.registers is not None for row in rows])

    def _load_registers(self) -> None:
        ids, listed = self.registers, self.tables.registers
        names, keys = _flatten(ids, (row.parts for row in listed))
        self._insert(models.RegisterPart, **keys, part_id=ids.of(names))
        self._insert_named(ids, _with_bare(listed, ids, definitions.Register), len(listed))

    def _load_processors(self) -> None:
        ids, listed = self.processors, self.tables.processors
        features, keys = _flatten(ids, (row.features for row in listed))
        self._insert(models.ProcessorFeature, **keys, feature_id=self.features.of(features))
        names, keys = _flatten(ids, (row.names for row in listed))
        self._insert(models.ProcessorName, **keys, kind=[kind for kind, _ in names], name=[name for _, name in names])
        rows = _with_bare(listed, ids, definitions.Processor)
        self._insert_named(ids, rows, len(listed), has_features=[row.features is not None for row in rows])

    def _load_predicates(self) -> None:
        ids, listed = self.predicates, self.tables.predicates
        literals, keys = _flatten(ids, (_literals(row.formula or ()) for row in listed))
        self._insert(
            models.PredicateLiteral,
            **keys,
            term=[term for term, _, _ in literals],
            feature_id=self.features.of(name for _, name, _ in literals),
            is_present=[is_present for _, _, is_present in literals],
        )
        rows = _with_bare(listed, ids, records.Predicate)
        num_terms = [None if row.formula is None else len(row.formula) for row in rows]
        self._insert_named(ids, rows, len(listed), num_terms=num_terms)

    def _load_features(self) -> None:
        ids, listed = self.features, self.tables.features
        names, keys = _flatten(ids, (row.implies for row in listed))
        self._insert(models.FeatureImplication, **keys, implied_id=ids.of(names))
        self._insert_named(ids, _with_bare(listed, ids, definitions.Feature), len(listed))

    def _ids(self, model: type[Base], listed: Sequence[Any] = ()) -> _Ids:
        ids = _Ids(model, self._first_free(model), self.former.by_name.get(model.__tablename__, {}))
        ids.of(row.name for row in listed)
        if len(ids) < len(listed):
            name = Counter(row.name for row in listed).most_common(1)[0][0]
            kind = model.__tablename__.replace("_", " ")
            raise IsadbError(f"the {self.tables.target} tables list the {kind} {name} more than once")
        return ids

    def _first_free(self, model: type[Base]) -> int:
        table = model.__tablename__
        return max(_highest_id(self.connection, table), self.former.highest.get(table, 0)) + 1

    def _insert_named(self, ids: _Ids, rows: Sequence[Any], listed: int, **columns: Iterable[Any]) -> None:
        is_listed = [index < listed for index in range(len(rows))]
        self._insert(ids.model, rows, id=ids.values(), is_listed=is_listed, **columns)

    def _insert(self, model: type[Base], rows: Sequence[Any] = (), /, **columns: Iterable[Any]) -> None:
        """A column that is not given comes from the field of the same name in `rows`."""
        if rows:
            columns = dict(zip(rows[0]._fields, zip(*rows, strict=True), strict=True)) | columns
        if not any(columns.values()):
            return
        table = _table(model)
        columns["table_set_id"] = repeat(self.table_set_id)
        if "id" in table.columns and "id" not in columns:
            ids = self._ids(model)
            columns["id"] = ids.of(columns["name"]) if has_unique_names(table) else ids.free
        _insert_rows(self.connection, table, zip(*(columns[name] for name in table.columns.keys()), strict=False))  # noqa: SIM118


def _insert_rows(connection: sqlite3.Connection, table: Table, rows: Iterator[tuple[Any, ...]]) -> None:
    """One statement takes many rows, which is about twice as quick as `executemany`."""
    names = table.columns.keys()
    start, one_row = f"INSERT INTO {table} ({', '.join(names)}) VALUES ", f"({','.join('?' * len(names))})"
    while batch := list(islice(rows, _ROWS_AT_ONCE)):
        connection.execute(start + ",".join([one_row] * len(batch)), list(chain.from_iterable(batch)))


@cache
def _in_order(modes: frozenset[int] | None) -> records.Modes | None:
    return None if modes is None else tuple(sorted(modes))


def _typed(cell: object, column: Column[Any]) -> object:
    """A rule's text as a value of the column. Empty text is NULL where it can be, but an empty list of words is not."""
    if isinstance(cell, tuple):
        return " ".join(cell)
    if not isinstance(cell, str):
        return cell
    if not cell and column.nullable:
        return None
    if column.type.python_type is bool:
        return _TRUTHS[cell]
    return int(cell, 0) if column.type.python_type is int else cell


def _signed(bits: int | None) -> int | None:
    """SQLite's integers have 64 bits, of which the highest is the sign."""
    return bits - (1 << 64) if bits and bits >> 63 else bits


def _with_bare(listed: Sequence[Any], ids: _Ids, kind: type) -> list[Any]:
    """The listed rows, and then a row with only a name for each name that was used but not listed."""
    return [*listed, *map(kind, list(ids)[len(listed) :])]


def _flatten(owners: _Ids, lists: Iterable[Sequence[Any] | None]) -> tuple[list[Any], dict[str, list[int]]]:
    """The items of one list per owner, and the two key columns that place them."""
    items: list[Any] = []
    owner_ids: list[int] = []
    positions: list[int] = []
    for owner_id, members in zip(owners.values(), lists, strict=False):
        if members:
            items += members
            owner_ids += repeat(owner_id, len(members))
            positions += range(len(members))
    return items, {f"{owners.model.__tablename__}_id": owner_ids, "position": positions}


def _literals(formula: Sequence[definitions.Clause]) -> list[tuple[int, str, bool]]:
    return [
        (number, name, is_present)
        for number, term in enumerate(formula)
        for names, is_present in ((term.present, True), (term.absent, False))
        for name in names
    ]

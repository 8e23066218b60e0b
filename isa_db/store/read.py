"""Reading a table set back into `Tables`: the inverse of `load_tables`."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable
from operator import itemgetter
from typing import Any, get_type_hints

from isa_db.sources import definitions, parts, records
from isa_db.sources.records import Tables
from isa_db.store.table_sets import open_tables

_Getter = Callable[[sqlite3.Row], Any]


def read_tables(connection: sqlite3.Connection, source: str | None, target: str | None) -> Tables:
    """Reads a table set back as it was loaded, without the rows that were added for unlisted names."""
    return _Reader(connection, open_tables(connection, source, target).id).read()


def _look_up(values: dict[Any, Any], column: str) -> _Getter:
    return lambda row: None if row[column] is None else values[row[column]]


def _list_if(lists: dict[Any, Any], column: str) -> _Getter:
    return lambda row: lists[row["id"]] if row[column] else None


def _builder(kind: Any, **getters: _Getter) -> _Getter:
    """Makes a `kind` from a row. A field without a getter is the column of the same name."""

    def plain(name: str, hint: Any) -> _Getter:
        if hint in (bool, bool | None):
            return lambda row: None if row[name] is None else bool(row[name])
        return itemgetter(name)

    fields = [getters.get(name) or plain(name, hint) for name, hint in get_type_hints(kind).items()]
    return lambda row: kind._make([field(row) for field in fields])


class _Reader:
    def __init__(self, connection: sqlite3.Connection, table_set_id: int) -> None:
        self.connection = connection
        self.table_set_id = table_set_id
        self.feature_names = self._column("feature", "name")
        self.register_names = self._column("register", "name")
        self.class_names = self._column("register_class", "name")
        self.record_names = self._column("record", "name")
        mode_indexes = {mode_id: index for index, mode_id in enumerate(self._column("mode", "id"))}
        mode_sets = self._lists("mode_set", "mode_set_member", _look_up(mode_indexes, "mode_id"))
        self.modes = _look_up(mode_sets, "mode_set_id")
        predicate = _look_up(self._column("predicate", "name"), "predicate_id")
        self.predicates = _look_up(self._lists("predicate_set", "predicate_set_member", predicate), "predicate_set_id")
        assembler_class = _look_up(self._column("assembler_class", "name"), "assembler_class_id")
        self.slot_lists = self._lists("slot_list", "slot", _builder(parts.Slot, assembler_class=assembler_class))

    def read(self) -> Tables:
        (about,) = self._select("SELECT * FROM table_set WHERE id = ?")
        implies = self._lists("feature", "feature_implication", _look_up(self.feature_names, "implied_id"))
        members = self._lists("register", "register_part", _look_up(self.register_names, "part_id"))
        return Tables(
            target=about["target"],
            origin=about["origin"],
            llvm_version=about["llvm_version"],
            is_complete=bool(about["is_complete"]),
            features=self._listed("feature", definitions.Feature, implies=_look_up(implies, "id")),
            predicates=self._predicates(),
            processors=self._processors(),
            modes=self._all(
                "mode", definitions.Mode, processor=_look_up(self._column("processor", "name"), "processor_id")
            ),
            registers=self._listed("register", definitions.Register, parts=_look_up(members, "id")),
            register_classes=self._register_classes(),
            assembler_classes=self._listed(
                "assembler_class",
                parts.AssemblerClass,
                register_class=_look_up(self.class_names, "register_class_id"),
            ),
            target_flags=self._all("target_flag", records.TargetFlag),
            records=self._records(),
            match_rows=self._all(
                "match_row",
                records.MatchRow,
                record=_look_up(self.record_names, "record_id"),
                slots=_look_up(self.slot_lists, "slot_list_id"),
                predicates=self.predicates,
            ),
            aliases=self._all("alias", records.Alias, modes=self.modes),
            formats=self._all(
                "format", records.Format, modes=self.modes, opcode_mask=lambda row: int(row["opcode_mask"], 16)
            ),
            symbols=self._all("symbol", records.Symbol, modes=self.modes),
            counters=self._all("counter", records.Counter, modes=self.modes),
            latencies=self._all("latency", records.Latency),
        )

    def _predicates(self) -> list[records.Predicate]:
        literals = self._lists("predicate", "predicate_literal", itemgetter("term", "is_present", "feature_id"))

        def formula(row: sqlite3.Row) -> tuple[definitions.Clause, ...] | None:
            if row["num_terms"] is None:
                return None
            names: dict[tuple[int, int], tuple[str, ...]] = defaultdict(tuple)
            for term, is_present, feature_id in literals[row["id"]]:
                names[term, is_present] += (self.feature_names[feature_id],)
            return tuple(definitions.Clause(names[term, 1], names[term, 0]) for term in range(row["num_terms"]))

        return self._listed("predicate", records.Predicate, formula=formula)

    def _processors(self) -> list[definitions.Processor]:
        features = self._lists("processor", "processor_feature", _look_up(self.feature_names, "feature_id"))
        names = self._lists("processor", "processor_name", itemgetter("kind", "name"))
        return self._listed(
            "processor", definitions.Processor, features=_list_if(features, "has_features"), names=_look_up(names, "id")
        )

    def _register_classes(self) -> list[records.RegisterClass]:
        members = self._lists("register_class", "register_class_member", _look_up(self.register_names, "register_id"))
        variants = self._lists(
            "register_class",
            "register_class_variant",
            lambda row: (row["hw_mode"], self.class_names[row["variant_id"]]),
        )
        return self._listed(
            "register_class",
            records.RegisterClass,
            registers=_list_if(members, "has_registers"),
            variants=_look_up(variants, "id"),
        )

    def _records(self) -> list[records.Record]:
        flag_sets = self._lists("flag_set", "flag_set_member", _look_up(self._column("flag", "name"), "flag_id"))
        operand = _builder(parts.Operand, register_class=_look_up(self.class_names, "register_class_id"))
        operands = self._by_id("operand_list", _list_if(self._lists("operand_list", "operand", operand), "is_known"))
        members = self._lists("register_list", "register_list_member", _look_up(self.register_names, "register_id"))
        registers = self._by_id("register_list", _list_if(members, "is_known"))
        register_labels = self._column("register_list", "label")
        layout = _builder(
            parts.Layout,
            base=lambda row: int(row["base"], 16),
            mask=lambda row: row["mask"] and int(row["mask"], 16),
            fields=_list_if(self._lists("layout", "field", _builder(parts.Field)), "has_fields"),
        )
        return self._listed(
            "record",
            records.Record,
            flags=_look_up(flag_sets, "flag_set_id"),
            ts_flags=lambda row: row["ts_flags"] and row["ts_flags"] % (1 << 64),
            operands=_look_up(operands, "operand_list_id"),
            implicit_uses=_look_up(registers, "implicit_uses_id"),
            implicit_defs=_look_up(registers, "implicit_defs_id"),
            predicates=self.predicates,
            pseudo=_look_up(self.record_names, "pseudo_id"),
            modes=self.modes,
            syntax=_look_up(self.slot_lists, "syntax_id"),
            layout=_look_up(self._by_id("layout", layout), "layout_id"),
            facts=_look_up(self._lists("fact_set", "fact", itemgetter("name", "value")), "fact_set_id"),
            operands_label=_look_up(self._column("operand_list", "label"), "operand_list_id"),
            implicit_uses_label=_look_up(register_labels, "implicit_uses_id"),
            implicit_defs_label=_look_up(register_labels, "implicit_defs_id"),
        )

    def _select(self, statement: str) -> sqlite3.Cursor:
        cursor = self.connection.cursor()
        cursor.row_factory = sqlite3.Row
        return cursor.execute(statement, (self.table_set_id,))

    def _rows(self, table: str, condition: str = "1") -> sqlite3.Cursor:
        return self._select(f"SELECT * FROM {table} WHERE table_set_id = ? AND {condition} ORDER BY id")

    def _by_id(self, table: str, value: _Getter) -> dict[int, Any]:
        return {row["id"]: value(row) for row in self._rows(table)}

    def _column(self, table: str, column: str) -> dict[int, Any]:
        return self._by_id(table, itemgetter(column))

    def _all(self, table: str, kind: Any, **getters: _Getter) -> list[Any]:
        return list(map(_builder(kind, **getters), self._rows(table)))

    def _listed(self, table: str, kind: Any, **getters: _Getter) -> list[Any]:
        return list(map(_builder(kind, **getters), self._rows(table, "is_listed")))

    def _lists(self, owner: str, table: str, item: _Getter) -> dict[int, tuple[Any, ...]]:
        """For each row of `owner`, its items in `table`, whose first two columns are the owner and the order."""
        lists: dict[int, list[Any]] = defaultdict(list)
        owners = f"SELECT id FROM {owner} WHERE table_set_id = ?"
        for row in self._select(f"SELECT * FROM {table} WHERE {owner}_id IN ({owners}) ORDER BY 1, 2"):
            lists[row[0]].append(item(row))
        return defaultdict(tuple, {owner_id: tuple(items) for owner_id, items in lists.items()})

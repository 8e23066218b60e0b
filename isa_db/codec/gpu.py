"""What the database says about one GPU in one mode, read as it is needed."""

import re
from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

from isa_db.codec.bits import Bits, Run, bits_of, join_runs, spans
from isa_db.codec.memo import Memo
from isa_db.errors import IsadbError
from isa_db.store.database import TableSet
from isa_db.store.gpus import configure


class AssemblerClass(NamedTuple):
    name: str
    kind: str
    keyword: str | None
    register_class_id: int | None
    value_type: str | None
    constants: str | None
    modifiers: str | None
    is_optional: bool


class Slot(NamedTuple):
    assembler_class: AssemblerClass
    operand: int | None
    prefix: str


class Operand(NamedTuple):
    name: str
    register_class_id: int | None
    type: str
    tied_to: int | None


class Layout(NamedTuple):
    size: int
    base: int
    mask: int
    fields: dict[str, Bits]
    shared: int  # the bits that more than one operand lays claim to


class Format(NamedTuple):
    name: str
    mask: int
    match: int
    size: int
    opcode: Bits


class Traits(NamedTuple):
    """The shared rows that say how a record behaves. Records with equal traits share their compiled routines."""

    operand_list_id: int
    layout_id: int
    syntax_id: int
    flag_set_id: int
    ts_flags: int
    fact_set_id: int | None
    implicit_uses_id: int
    implicit_defs_id: int
    num_defs: int
    format: str


class Record(NamedTuple):
    name: str
    mnemonic: str
    printed_name: str
    opcode: int
    mode_set_id: int
    predicate_set_id: int | None
    traits: Traits


class MatchRow(NamedTuple):
    record: Record
    slot_list_id: int
    variant: int


class Names:
    """One kind of symbol."""

    def __init__(self, rows: Iterable[tuple[str, int, bool]]) -> None:
        self.values: dict[str, int] = {}
        self.printed: dict[int, list[str]] = {}
        for name, value, is_printed in sorted(rows, key=lambda row: not row[2]):
            self.values[name] = value
            if is_printed:
                self.printed.setdefault(value, []).append(name)

    def name(self, value: int) -> str | None:
        """The printed name or, for a default that is never printed, any name."""
        if value in self.printed:
            return self.printed[value][0]
        return next((name for name, each in self.values.items() if each == value), None)


class RegisterClass:
    def __init__(self, name: str, bits: int, texts: frozenset[str]) -> None:
        self.name = name
        self.texts = texts
        self.words = max(1, bits // 32)
        self.has_halves = "v0.l" in texts
        first = "0.l" if self.has_halves else "0" if self.words == 1 else f"[0:{self.words - 1}]"
        self.banks = "".join(
            bank for bank in "vas" if bank + (first.removesuffix(".l") if bank == "s" else first) in texts
        )


_RECORD = f"""r.name, r.mnemonic, printed_name, opcode, r.mode_set_id, r.predicate_set_id,
    {", ".join(f"r.{column}" for column in Traits._fields)}"""
_IN_MODE = "mode_set_id IN (SELECT mode_set_id FROM mode_set_member WHERE mode_id = ?)"


def _record(row: tuple[Any, ...]) -> Record:
    return Record(row[0], row[1], row[2], row[3], row[4], row[5], Traits._make(row[6:16]))


class Gpu:
    def __init__(self, table_set: TableSet, name: str, mattr: str | None, wave: int | None) -> None:
        self.table_set = table_set
        self.execute = table_set.connection.execute
        _require_encodings(table_set)
        self.configuration = configuration = configure(table_set, name, mattr, wave)
        self.name = configuration.processor
        self.features = configuration.features
        self.wave = configuration.wave or 64
        self.generation = int(re.sub(r"\D", "", configuration.generation or "0"))
        self._here = (table_set.id, configuration.mode_id)
        self.compiled: dict[Hashable, Any] = {}
        self.names = Memo(self._read_names)
        self.counters = Memo(self._read_counters)
        self.register_classes = Memo(self._read_register_class)
        self.slots = Memo(self._read_slots)
        self._slots = Memo(self._read_slot)
        self.operands = Memo(self._read_operands)
        self.layouts = Memo(self._read_layout)
        self.facts = Memo(self._read_facts)
        self.flags = Memo(self._read_flags)
        self.register_lists = Memo(self._read_register_list)
        self._holds = Memo(self._predicates_hold)

    def has(self, feature: str) -> bool:
        return feature in self.features

    def record(self, name: str) -> Record | None:
        select = f"SELECT {_RECORD} FROM record r WHERE name = ? AND table_set_id = ? AND layout_id IS NOT NULL"
        return next(map(_record, self.execute(select, (name, self.table_set.id))), None)

    def match_rows(self, mnemonic: str) -> list[MatchRow]:
        """Those whose predicates hold, in the assembler's order."""
        select = f"""SELECT {_RECORD}, slot_list_id, variant, m.predicate_set_id
            FROM match_row m JOIN record r ON r.id = record_id
            WHERE m.mnemonic = ? AND m.table_set_id = ? AND layout_id IS NOT NULL ORDER BY m.id"""
        rows = self.execute(select, (mnemonic, self.table_set.id))
        usable = [MatchRow(_record(row), row[-3], row[-2]) for row in rows if self._holds[row[-1]]]
        return usable if self.configuration.is_custom else [row for row in usable if self._is_offered(row.record)]

    def _is_offered(self, record: Record) -> bool:
        """A record that only lacks a feature stays, so that a rule can name the feature."""
        return self.is_usual(record) or any(fact.startswith("needs ") for fact in self.facts[record.traits.fact_set_id])

    def records_with_opcode(self, format_name: str, opcode: int) -> list[Record]:
        select = f"SELECT {_RECORD} FROM record r WHERE format = ? AND opcode = ? AND table_set_id = ? ORDER BY id"
        rows = self.execute(select, (format_name, opcode, self.table_set.id))
        return [_record(row) for row in rows if self._is_here(row[4], row[5])]

    def fullest_record(self, format_name: str) -> Record | None:
        """The format's plain record with the most sources that take a literal, to stand in for an unknown opcode."""
        select = f"""SELECT {_RECORD} FROM record r WHERE format = ? AND extension IS NULL AND table_set_id = ?
            AND {_IN_MODE} ORDER BY size, (SELECT count(*) FROM slot JOIN assembler_class c ON c.id = assembler_class_id
            WHERE slot_list_id = syntax_id AND constants = 'literal') DESC LIMIT 1"""
        return next(map(_record, self.execute(select, (format_name, *self._here))), None)

    def alias(self, name: str) -> tuple[str, bool] | None:
        """The mnemonic that this name stands for here, and whether LLVM has dropped the spelling."""
        select = "SELECT mnemonic, is_retired, mode_set_id FROM alias WHERE name = ? AND table_set_id = ?"
        rows = self.execute(select, (name, self.table_set.id))
        return next(((row[0], row[1]) for row in rows if row[2] in self._mode_sets), None)

    @cached_property
    def mnemonics(self) -> list[str]:
        select = f"SELECT DISTINCT mnemonic FROM record WHERE table_set_id = ? AND {_IN_MODE}"
        return [name for (name,) in self.execute(select, self._here)]

    def knows(self, mnemonic: str) -> bool:
        """Whether any GPU has this mnemonic or alias."""
        select = """SELECT 1 FROM match_row WHERE mnemonic = ?1 AND table_set_id = ?2
            UNION ALL SELECT 1 FROM alias WHERE name = ?1 AND table_set_id = ?2"""
        return self.execute(select, (mnemonic, self.table_set.id)).fetchone() is not None

    def knows_symbol(self, kind: str, name: str) -> bool:
        """Whether any GPU has this symbol."""
        select = "SELECT 1 FROM symbol WHERE kind = ? AND table_set_id = ? AND name = ?"
        return self.execute(select, (kind, self.table_set.id, name)).fetchone() is not None

    @cached_property
    def all_register_names(self) -> frozenset[str]:
        """Those of any GPU."""
        rows = self.execute(
            "SELECT name FROM symbol WHERE kind = 'register' AND table_set_id = ?", (self.table_set.id,)
        )
        return frozenset(name for (name,) in rows)

    def class_named(self, name: str) -> RegisterClass:
        select = "SELECT id FROM register_class WHERE name = ? AND table_set_id = ?"
        return self.register_classes[self.execute(select, (name, self.table_set.id)).fetchone()[0]]

    @cached_property
    def formats(self) -> list[Format]:
        """The most specific first."""
        formats = [
            # The widest run is the opcode's low part; a bit that a later GPU added elsewhere is its top.
            Format(name, mask, match, size, bits_of(sorted(spans(int(opcode, 16)), key=lambda span: -span[1])))
            for name, mask, match, size, opcode in self._rows_here('name, mask, "match", size, opcode_mask', "format")
        ]
        return sorted(formats, key=lambda each: -each.mask.bit_count())

    @cached_property
    def _mode_sets(self) -> frozenset[int]:
        rows = self.execute("SELECT mode_set_id FROM mode_set_member WHERE mode_id = ?", (self.configuration.mode_id,))
        return frozenset(mode_set for (mode_set,) in rows)

    @cached_property
    def _target_flags(self) -> list[tuple[str, int]]:
        return self.execute("SELECT name, bit FROM target_flag WHERE table_set_id = ?", (self.table_set.id,)).fetchall()

    def _is_here(self, mode_set_id: int, predicate_set_id: int | None) -> bool:
        if self.configuration.is_custom and predicate_set_id is not None:
            return self._holds[predicate_set_id]
        return mode_set_id in self._mode_sets

    def is_usual(self, record: Record) -> bool:
        """Whether the GPU has the record without a change to its features."""
        return record.mode_set_id in self._mode_sets

    def _rows_here(self, columns: str, table: str, kind: str | None = None) -> list[Any]:
        where = "table_set_id = ?" + (" AND kind = ?" if kind else "")
        arguments = (self.table_set.id, kind) if kind else (self.table_set.id,)
        rows = self.execute(f"SELECT mode_set_id, {columns} FROM {table} WHERE {where} ORDER BY id", arguments)
        return [row[1:] for row in rows if row[0] in self._mode_sets]

    def _read_names(self, kind: str) -> Names:
        return Names(self._rows_here("name, value, is_printed", "symbol", kind))

    def _read_counters(self, kind: str) -> dict[str, Bits]:
        return {name: bits_of(spans(mask)) for name, mask in self._rows_here("name, mask", "counter", kind)}

    def _predicates_hold(self, predicate_set_id: int) -> bool:
        select = "SELECT name FROM predicate_set_member JOIN predicate ON id = predicate_id WHERE predicate_set_id = ?"
        return all(name in self.configuration.predicates for (name,) in self.execute(select, (predicate_set_id,)))

    def _read_register_class(self, class_id: int) -> RegisterClass:
        select = "SELECT variant_id FROM register_class_variant WHERE register_class_id = ? AND hw_mode = ?"
        if variant := self.execute(select, (class_id, self.configuration.hw_mode)).fetchone():
            return self.register_classes[variant[0]]
        name, bits, texts = self.execute(
            """SELECT name, bits, (SELECT group_concat(text, ' ') FROM register_class_member
            JOIN register ON id = register_id WHERE register_class_id = ?1) FROM register_class WHERE id = ?1""",
            (class_id,),
        ).fetchone()
        return RegisterClass(name, bits or 32, frozenset((texts or "").split()))

    def _read_slots(self, slot_list_id: int) -> tuple[Slot, ...]:
        select = "SELECT assembler_class_id, operand, prefix FROM slot WHERE slot_list_id = ? ORDER BY position"
        return tuple(map(self._slots.__getitem__, self.execute(select, (slot_list_id,))))

    def _read_slot(self, row: tuple[int, int | None, str]) -> Slot:
        select = f"SELECT {', '.join(AssemblerClass._fields)} FROM assembler_class WHERE id = ?"
        return Slot(AssemblerClass._make(self.execute(select, row[:1]).fetchone()), row[1], row[2])

    def _read_operands(self, operand_list_id: int) -> tuple[Operand, ...]:
        select = """SELECT coalesce(name, 'operand' || position), register_class_id, coalesce(type, ''), tied_to
            FROM operand WHERE operand_list_id = ? ORDER BY position"""
        return tuple(map(Operand._make, self.execute(select, (operand_list_id,))))

    def _read_layout(self, layout_id: int) -> Layout:
        size, base, mask = self.execute("SELECT size, base, mask FROM layout WHERE id = ?", (layout_id,)).fetchone()
        runs: dict[str, list[Run]] = {}
        select = "SELECT name, lsb, width, value_lsb, is_inverted FROM field WHERE layout_id = ? ORDER BY position"
        for name, lsb, width, value_lsb, is_inverted in self.execute(select, (layout_id,)):
            runs.setdefault(name, []).append((lsb, (1 << width) - 1, value_lsb, -is_inverted))
        fields = {name: join_runs(each) for name, each in runs.items()}
        taken = shared = 0
        for bits in fields.values():
            shared |= taken & bits.mask
            taken |= bits.mask
        return Layout(size, int(base, 16), int(mask, 16), fields, shared)

    def _read_facts(self, fact_set_id: int | None) -> dict[str, int]:
        return dict(self.execute("SELECT name, value FROM fact WHERE fact_set_id = ?", (fact_set_id,)))

    def _read_flags(self, key: tuple[int, int]) -> frozenset[str]:
        """A record's MCID flags and target flags."""
        flag_set_id, ts_flags = key
        select = "SELECT name FROM flag_set_member JOIN flag ON id = flag_id WHERE flag_set_id = ?"
        names = [name for (name,) in self.execute(select, (flag_set_id,))]
        return frozenset(names + [name for name, bit in self._target_flags if ts_flags >> bit & 1])

    def _read_register_list(self, register_list_id: int) -> tuple[str, ...]:
        select = """SELECT coalesce(text, lower(name)) FROM register_list_member JOIN register ON id = register_id
            WHERE register_list_id = ? ORDER BY position"""
        return tuple(text for (text,) in self.execute(select, (register_list_id,)))


def _require_encodings(table_set: TableSet) -> None:
    if table_set.target == "nvptx":
        raise IsadbError("PTX has no binary encoding: NVIDIA's driver compiles its text. Try `isadb show` for syntax.")
    if table_set.target != "amdgpu":
        raise IsadbError(f"isadb encodes and decodes only amdgpu, not {table_set.target}")
    if not table_set.connection.execute("SELECT 1 FROM format WHERE table_set_id = ?", (table_set.id,)).fetchone():
        raise IsadbError(
            f"source {table_set.source} does not say where operands lie in an instruction or how they are written, "
            "so it cannot encode or decode; use llvm-22, or a source made by `isadb extract`"
        )

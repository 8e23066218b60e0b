"""The catalog as one processor in one mode sees it, in the shapes that the codec works with."""

from collections.abc import Container, Hashable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, cast

from isa_db.errors import IsadbError
from isa_db.isa.accesses import vgpr_msb_fields
from isa_db.isa.bits import Bits, Run, bits_of, join_runs, ones, spans
from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.condition import in_modes
from isa_db.isa.facts import NEEDS
from isa_db.isa.gpus import configure
from isa_db.isa.limits import limits_of
from isa_db.isa.memo import Memo
from isa_db.isa.presence import Verdicts
from isa_db.sources.llvm.releases import RELEASES, Release
from isa_db.sources.parts import AssemblerClass, opcode_fields
from isa_db.store.table_sets import marks


class RealEntry(Entry):
    """An entry with an encoding, of which a source that can encode leaves nothing unknown."""

    mnemonic: str
    printed_name: str
    format: str
    opcode: int
    syntax_id: int


class BoundSlot(NamedTuple):
    """A slot with its class looked up."""

    assembler_class: AssemblerClass
    operand: int | None
    prefix: str


class NamedOperand(NamedTuple):
    name: str  # its role or, where it has none, `operand` and its position
    register_class: str | None
    type: str
    tied_to: int | None


class BitLayout(NamedTuple):
    size: int
    base: int
    mask: int
    fields: dict[str, Bits]
    shared: int  # the bits that more than one operand lays claim to


class BitFormat(NamedTuple):
    name: str
    mask: int
    match: int
    size: int
    opcode: Bits

    @property
    def is_prefix(self) -> bool:
        """Whether its opcode lies in the instruction that follows."""
        return bool(self.opcode.mask >> 64)


class Traits(NamedTuple):
    """All that the syntax and the rules of a record depend on. Records with equal traits are compiled once."""

    format: str
    syntax_id: int
    layout_id: int | None
    operands: tuple[NamedOperand, ...]
    flags: frozenset[str]  # its own MCID flags and target flags, which are what LLVM's assembler goes by
    fact_set_id: int
    implicit_uses_id: int | None


class UsableRow(NamedTuple):
    """A row of the assembler's match table."""

    record: RealEntry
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


class RegisterSet:
    """The members of a register class, as assembly spells them."""

    def __init__(self, name: str, bits: int, texts: frozenset[str]) -> None:
        self.name = name
        self.texts = texts
        self.words = max(1, bits // 32)
        self.has_halves = "v0.l" in texts
        first = "0.l" if self.has_halves else "0" if self.words == 1 else f"[0:{self.words - 1}]"
        self.banks = "".join(
            bank for bank in "vas" if bank + (first.removesuffix(".l") if bank == "s" else first) in texts
        )

    def __repr__(self) -> str:
        return f"RegisterSet({self.name!r})"


class Machine:
    def __init__(self, catalog: Catalog, name: str, mattr: str | None = None, wave: int | None = None) -> None:
        _require_encodings(catalog)
        self.catalog = catalog
        self.configuration = configuration = configure(catalog.table_set, name, mattr, wave)
        self.name = configuration.processor
        self.features = configuration.features
        self.wave = configuration.wave or 64
        self.compiled: dict[Hashable, Any] = {}
        self.names = Memo(self._read_names)
        self.counters = Memo(self._read_counters)
        self.register_classes = Memo(self._read_register_class)
        self.register_lists = Memo(self._read_register_list)
        self.slots = Memo(self._read_slots)
        self.layouts = Memo(self._read_layout)
        self.traits = Memo(self._read_traits)
        self._holds = Memo[int, bool](lambda ids: configuration.predicates.issuperset(catalog.predicates(ids) or ()))
        self._id = catalog.table_set.id
        self._mode_id = configuration.mode_id
        self._verdicts = Verdicts(catalog, configuration)
        self.vgpr_msb_fields = vgpr_msb_fields(catalog, configuration)

    def __repr__(self) -> str:
        return f"Machine({self.name!r})"

    def has(self, feature: str) -> bool:
        return feature in self.features

    def record(self, name: str) -> RealEntry | None:
        return next(iter(self._records("r.name = ?", name)), None)

    def fixed_bits(self, record: RealEntry) -> int:
        layout = self.catalog.layout(record.layout_id)
        assert layout
        return layout.fixed_bits(record.opcode)

    def records(self) -> list[RealEntry]:
        """Every record that this GPU has."""
        return list(filter(self._verdicts.has, self._records(self._may_be_here)))

    def records_with_opcode(self, format_name: str, opcode: int) -> list[RealEntry]:
        condition = f"r.format = ? AND r.opcode = ? AND r.table_set_id = ? AND {self._may_be_here}"
        found = self._records(condition, format_name, opcode, self._id)
        return list(filter(self._verdicts.has, found))

    def match_rows(self, mnemonic: str) -> list[UsableRow]:
        """Those whose predicates hold, in the assembler's order."""
        rows = list(self._holding_rows(mnemonic))
        records = self._records(f"r.id IN ({marks(rows)})", *(row[0] for row in rows)) if rows else []
        offered = {record.id: record for record in records if self._is_offered(record)}
        return [UsableRow(offered[record_id], *rest) for record_id, *rest in rows if record_id in offered]

    def first_match(self, mnemonic: str, variants: Container[int]) -> tuple[int, int] | None:
        """The id of the record, and the variant, of the first such row. It reads no record, and so is quick."""
        return next(((row[0], row[2]) for row in self._holding_rows(mnemonic) if row[2] in variants), None)

    def _holding_rows(self, mnemonic: str) -> Iterator[tuple[int, int, int]]:
        select = """SELECT record_id, slot_list_id, variant, predicate_set_id FROM match_row
            WHERE mnemonic = ? AND table_set_id = ? ORDER BY id"""
        return (row[:3] for row in self.catalog.rows(select, mnemonic, self._id) if self._holds[row[3]])

    def _is_offered(self, record: Entry) -> bool:
        """Whether to try the record. One that only lacks a feature is tried, so that the error can name that."""
        return self._verdicts.has(record) or any(fact.startswith(NEEDS) for fact in self.catalog.facts(record))

    def fullest_record(self, format_name: str) -> RealEntry | None:
        """The format's plain record with the most sources that take a literal, to stand in for an unknown opcode."""
        fullest = f"""SELECT id FROM record r WHERE format = ? AND extension IS NULL AND {self._in_mode}
            ORDER BY size, (SELECT count(*) FROM slot JOIN assembler_class c ON c.id = assembler_class_id
            WHERE slot_list_id = syntax_id AND constants = 'literal') DESC LIMIT 1"""
        return next(iter(self._records(f"r.id = ({fullest})", format_name)), None)

    def alias(self, name: str) -> tuple[str, bool] | None:
        """The mnemonic that this name stands for here, and whether LLVM has dropped the spelling."""
        if name not in self._alias_names:
            return None
        return next(iter(self._rows_here("mnemonic, is_retired", "alias", name=name)), None)

    @cached_property
    def _alias_names(self) -> frozenset[str]:
        """Those of any GPU. Few names are among them, so this spares most a query."""
        (names,) = self.catalog.column("SELECT group_concat(name, ' ') FROM alias WHERE table_set_id = ?", self._id)
        return frozenset((names or "").split())

    @cached_property
    def mnemonics(self) -> tuple[str, ...]:
        return self.catalog.column(f"SELECT DISTINCT mnemonic FROM record r WHERE {self._in_mode}")

    def knows(self, mnemonic: str) -> bool:
        """Whether any GPU has this mnemonic or alias."""
        select = """SELECT 1 FROM match_row WHERE mnemonic = ?1 AND table_set_id = ?2
            UNION ALL SELECT 1 FROM alias WHERE name = ?1 AND table_set_id = ?2 LIMIT 1"""
        return bool(self.catalog.rows(select, mnemonic, self._id))

    def lacks_encoding(self, mnemonic: str) -> bool:
        """Whether the GPU has the mnemonic in a record whose syntax or format was unknown when it was extracted."""
        select = f"SELECT 1 FROM record r WHERE mnemonic = ? AND layout_id IS NULL AND {self._in_mode} LIMIT 1"
        return bool(self.catalog.rows(select, mnemonic))

    def knows_symbol(self, kind: str, name: str) -> bool:
        """Whether any GPU has this symbol."""
        select = "SELECT 1 FROM symbol WHERE kind = ? AND table_set_id = ? AND name = ?"
        return bool(self.catalog.rows(select, kind, self._id, name))

    @cached_property
    def all_register_names(self) -> frozenset[str]:
        """Those of any GPU."""
        select = "SELECT name FROM symbol WHERE kind = 'register' AND table_set_id = ?"
        return frozenset(self.catalog.column(select, self._id))

    @cached_property
    def release(self) -> Release:
        """The release of LLVM whose ways of writing hold, which for a fork is the one that it was made from."""
        (number,) = self.catalog.column("SELECT CAST(llvm_version AS INT) FROM table_set WHERE id = ?", self._id)
        return RELEASES.get(number) or RELEASES[max(RELEASES)]

    @cached_property
    def limits(self) -> dict[str, int]:
        return {name: limit.value for name, limit in limits_of(self.catalog, self.configuration).items()}

    @cached_property
    def formats(self) -> list[BitFormat]:
        """The most specific first."""
        formats = [
            BitFormat(name, mask, match, size, bits_of(field[1:3] for field in opcode_fields(int(opcode, 16))))
            for name, mask, match, size, opcode in self._rows_here('name, mask, "match", size, opcode_mask', "format")
        ]
        return sorted(formats, key=lambda each: -each.mask.bit_count())

    @cached_property
    def _in_mode(self) -> str:
        return in_modes(f"m.id = {self._mode_id}")

    @cached_property
    def _may_be_here(self) -> str:
        """An SQL condition that skips other GPUs' records, so that they are not read only to be dropped."""
        member = f"SELECT 1 FROM mode_set_member WHERE mode_set_id = r.mode_set_id AND mode_id = {self._mode_id}"
        return "1" if self.configuration.is_custom else f"EXISTS ({member})"

    def _records(self, condition: str, *values: object) -> list[RealEntry]:
        return cast(list[RealEntry], self.catalog.entries(f"{condition} AND r.layout_id IS NOT NULL", *values))

    def _rows_here(self, columns: str, table: str, **equal: str) -> list[Any]:
        return self.catalog.rows_in_mode(table, columns, self._mode_id, **equal)

    def _read_traits(self, record: RealEntry) -> Traits:
        catalog = self.catalog
        operands = tuple(
            NamedOperand(each.name or f"operand{position}", each.register_class, each.type or "", each.tied_to)
            for position, each in enumerate(catalog.operands_of(record) or ())
        )
        flags = frozenset((*(catalog.flags(record.flag_set_id) or ()), *(catalog.target_flags(record.ts_flags) or ())))
        return Traits(
            record.format,
            record.syntax_id,
            record.layout_id,
            operands,
            flags,
            record.fact_set_id,
            record.implicit_uses_id,
        )

    def _read_names(self, kind: str) -> Names:
        return Names(self._rows_here("name, value, is_printed", "symbol", kind=kind))

    def _read_counters(self, kind: str) -> dict[str, Bits]:
        return {name: bits_of(spans(mask)) for name, mask in self._rows_here("name, mask", "counter", kind=kind)}

    def _read_register_class(self, name: str) -> RegisterSet:
        if (variant := self.catalog.resolve_class(name, self.configuration.hw_mode) or name) != name:
            return self.register_classes[variant]
        ((bits, texts),) = self.catalog.rows(
            """SELECT bits, (SELECT group_concat(text, ' ') FROM register_class_member JOIN register n
            ON n.id = register_id WHERE register_class_id = c.id) FROM register_class c
            WHERE name = ? AND table_set_id = ?""",
            name,
            self._id,
        )
        return RegisterSet(name, bits or 32, frozenset((texts or "").split()))

    def _read_register_list(self, register_list_id: int | None) -> tuple[str, ...]:
        select = """SELECT coalesce(text, lower(name)) FROM register_list_member JOIN register ON id = register_id
            WHERE register_list_id = ? ORDER BY position"""
        return self.catalog.column(select, register_list_id)

    def _read_slots(self, slot_list_id: int) -> tuple[BoundSlot, ...]:
        classes = self.catalog.assembler_classes
        slots = self.catalog.slots(slot_list_id) or ()
        return tuple(BoundSlot(classes[name], operand, prefix) for name, operand, prefix in slots)

    def _read_layout(self, layout_id: int | None) -> BitLayout:
        layout = self.catalog.layout(layout_id)
        assert layout
        runs: dict[str, list[Run]] = {}
        for name, lsb, width, value_lsb, is_inverted in layout.fields or ():
            runs.setdefault(name, []).append((lsb, ones(width), value_lsb, -is_inverted))
        fields = {name: join_runs(each) for name, each in runs.items()}
        taken = shared = 0
        for bits in fields.values():
            shared |= taken & bits.mask
            taken |= bits.mask
        return BitLayout(layout.size or 0, layout.base, layout.mask or 0, fields, shared)


def _require_encodings(catalog: Catalog) -> None:
    table_set = catalog.table_set
    if table_set.target == "nvptx":
        raise IsadbError("PTX has no binary encoding: NVIDIA's driver compiles its text. Try `isadb show` for syntax.")
    if table_set.target != "amdgpu":
        raise IsadbError(f"isadb encodes and decodes only amdgpu, not {table_set.target}")
    if not catalog.rows("SELECT 1 FROM format WHERE table_set_id = ? LIMIT 1", table_set.id):
        raise IsadbError(
            f"source {table_set.source} does not say where operands lie in an instruction or how they are written, "
            "so it cannot encode or decode; use a bundled release, or a source made by `isadb extract`"
        )

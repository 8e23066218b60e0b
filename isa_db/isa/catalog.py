"""Records and the lists that they share, each read from the database when it is first needed."""

from collections.abc import Callable
from functools import cache, cached_property, wraps
from types import MethodType
from typing import Any, NamedTuple, TypeVar, TypeVarTuple, cast

from isa_db.isa.gpus import Configuration, GpuMode, GpuNames, gpu_names
from isa_db.sources.parts import AssemblerClass, Field, Layout, Operand, Slot
from isa_db.store import inheritance
from isa_db.store.table_sets import TableSet, default_source, older_releases

_Value = TypeVar("_Value")
_Arguments = TypeVarTuple("_Arguments")
_UNREAD = object()


class Entry(NamedTuple):
    """A row of `record`, with what it takes from its pseudo, the slots of its first match row, and its drawing."""

    id: int
    name: str
    number: int | None
    mnemonic: str | None
    size: int | None
    num_operands: int | None
    num_defs: int | None
    sched_class: int | None
    flag_set_id: int | None
    ts_flags: int | None
    operand_list_id: int | None
    implicit_uses_id: int | None
    implicit_defs_id: int | None
    predicate_set_id: int | None
    mode_set_id: int | None
    printed_name: str | None
    syntax_id: int | None
    format: str | None
    extension: str | None
    opcode: int | None
    layout_id: int | None
    fact_set_id: int
    second_mnemonic: str | None
    pseudo_id: int | None
    pseudo: str | None
    pseudo_flag_set_id: int | None
    pseudo_operand_list_id: int | None
    behaviour_ids: tuple[int | None, int | None, int | None, int | None]
    match_slots_id: int | None
    drawing: int | None


class Behaviour(NamedTuple):
    """What holds for a record once its pseudo is taken into account. None where the source does not say."""

    flags: tuple[str, ...] | None
    target_flags: tuple[str, ...] | None
    implicit_uses: tuple[str, ...] | None
    implicit_defs: tuple[str, ...] | None


_OWN_COLUMNS = Entry._fields[: Entry._fields.index("pseudo")]
_SELECT = f"""SELECT {", ".join(f"r.{column}" for column in _OWN_COLUMNS)}, pseudo.name, pseudo.flag_set_id,
    pseudo.operand_list_id,
    {inheritance.FLAG_SET}, {inheritance.TARGET_FLAGS}, {inheritance.IMPLICIT_USES}, {inheritance.IMPLICIT_DEFS},
    (SELECT slot_list_id FROM match_row WHERE record_id = r.id ORDER BY id LIMIT 1),
    (SELECT drawing FROM record_bits WHERE record_id = r.id)
    FROM record r {inheritance.WITH_PSEUDO}"""


def per_catalog(read: Callable[["Catalog", *_Arguments], _Value]) -> Callable[["Catalog", *_Arguments], _Value]:
    """As functools.cache, but the values go when the catalog does."""

    @wraps(read)
    def cached(catalog: "Catalog", /, *arguments: *_Arguments) -> _Value:
        value: _Value = catalog.lists.get((read, arguments), _UNREAD)
        if value is _UNREAD:
            value = catalog.lists[read, arguments] = read(catalog, *arguments)
        return value

    return cached


def _remembered(read: Callable[["Catalog", *_Arguments], _Value]) -> cached_property[Callable[[*_Arguments], _Value]]:
    """As `per_catalog`, for a method. That can have a functools.cache of its own, which is several times as quick."""
    return cached_property(lambda catalog: cast(Any, cache(MethodType(read, catalog))))


def _shared(read: Callable[["Catalog", int], _Value]) -> cached_property[Callable[[int | None], _Value | None]]:
    """Reads each list once. A missing id means that the source does not say."""

    def read_if_known(catalog: "Catalog", list_id: int | None) -> _Value | None:
        return None if list_id is None else read(catalog, list_id)

    return _remembered(read_if_known)


class Catalog:
    """One target of one source. Its `rows`, `column` and `entries` take SQL, and are for `isa/` and `query/`."""

    def __init__(self, table_set: TableSet) -> None:
        self.table_set = table_set
        self.lists: dict[tuple[object, ...], Any] = {}

    def rows(self, statement: str, *values: object) -> list[Any]:
        return self.table_set.connection.execute(statement, values).fetchall()

    def column(self, statement: str, *values: object) -> tuple[Any, ...]:
        return tuple(value for (value,) in self.table_set.connection.execute(statement, values))

    def entries(self, condition: str = "1", *values: object) -> list[Entry]:
        """The records for which a condition on `r` and its `pseudo` holds, in the source's order."""
        statement = f"{_SELECT} WHERE ({condition}) AND +r.table_set_id = ? AND r.is_listed"
        rows = self.rows(statement, *values, self.table_set.id)
        return sorted(Entry._make((*row[:-6], row[-6:-2], *row[-2:])) for row in rows)

    @cached_property
    def curated(self) -> "Catalog":
        """The source that holds the facts beyond LLVM's tables: this one if it knows its GPUs, else the bundled."""
        lender = None if self.has_modes else default_source(self.table_set)
        return Catalog(lender) if lender else self

    @cached_property
    def releases(self) -> tuple["Catalog", ...]:
        """Where no source was named, the bundled releases, oldest first. Otherwise this one alone."""
        releases = (*map(Catalog, older_releases(self.table_set)), self)
        for each in releases[:-1]:
            each.releases = releases
        return releases

    @cached_property
    def gpu_names(self) -> GpuNames:
        return gpu_names(self.table_set)

    @cached_property
    def lists_every_gpu(self) -> bool:
        """Whether the source says of each record which GPUs have it."""
        return not self.rows(
            "SELECT 1 FROM record WHERE mode_set_id IS NULL AND +table_set_id = ? LIMIT 1", self.table_set.id
        )

    @cached_property
    def has_modes(self) -> bool:
        return bool(self.rows("SELECT 1 FROM mode_set WHERE table_set_id = ? LIMIT 1", self.table_set.id))

    def behaviour(self, entry: Entry) -> Behaviour:
        flag_set_id, ts_flags, uses_id, defs_id = entry.behaviour_ids
        flags = self.flags(flag_set_id)
        if flags and entry.pseudo:
            flags = tuple(flag for flag in flags if flag != "Pseudo")
        return Behaviour(flags, self.target_flags(ts_flags), self.registers(uses_id), self.registers(defs_id))

    def operands_of(self, entry: Entry) -> tuple[Operand, ...] | None:
        """With the ties and early clobbers of its pseudo. `operands` gives a list as LLVM has it."""
        own = self.operands(entry.operand_list_id)
        if not own or entry.pseudo_operand_list_id in (None, entry.operand_list_id):
            return own
        key = Catalog.operands_of, entry.operand_list_id, entry.pseudo_operand_list_id
        if key not in self.lists:
            constraints = self.rows(
                f"""SELECT {inheritance.TIED_TO}, {inheritance.IS_EARLY_CLOBBER} FROM record r {inheritance.WITH_PSEUDO}
                JOIN operand o ON o.operand_list_id = r.operand_list_id WHERE r.id = ? ORDER BY o.position""",
                entry.id,
            )
            self.lists[key] = tuple(
                Operand(*operand[:3], *each) for operand, each in zip(own, constraints, strict=True)
            )
        operands: tuple[Operand, ...] = self.lists[key]
        return operands

    def latency(self, entry: Entry, processor: str) -> int | None:
        """In cycles, by LLVM's scheduling model."""
        return self._latencies(processor).get(entry.sched_class)

    @_remembered
    def _latencies(self, processor: str) -> dict[int | None, int]:
        select = """SELECT sched_class, cycles FROM processor JOIN latency USING (sched_model, table_set_id)
            WHERE name = ? AND table_set_id = ?"""
        return dict(self.rows(select, processor, self.table_set.id))

    @_remembered
    def mode_sets(self, mode_id: int | None) -> frozenset[int]:
        """The sets that hold a mode."""
        return frozenset(self.column("SELECT mode_set_id FROM mode_set_member WHERE mode_id = ?", mode_id))

    def rows_in_mode(self, table: str, columns: str, mode_id: int | None, /, **equal: object) -> list[Any]:
        """Of a table with a `mode_set_id`, the rows that hold in a mode and have these values in other columns."""
        here, rows = self.mode_sets(mode_id), self._rows_of_all_modes(table, columns, tuple(equal.items()))
        return [row[1:] for row in rows if row[0] in here or row[0] is None]

    @_remembered
    def _rows_of_all_modes(self, table: str, columns: str, equal: tuple[tuple[str, object], ...]) -> list[Any]:
        where = "".join(f" AND {column} = ?" for column, _ in equal)
        select = f"SELECT mode_set_id, {columns} FROM {table} WHERE table_set_id = ?{where} ORDER BY id"
        return self.rows(select, self.table_set.id, *(value for _, value in equal))

    def curated_rows(self, table: str, columns: str, configuration: Configuration, /, **equal: object) -> list[Any]:
        """As `rows_in_mode`, for a table of facts beyond LLVM's, which an imported source borrows."""
        mode_id = configuration.mode_id
        if self.curated is not self or configuration.table_set_id != self.table_set.id:
            mode_id = self.curated._nearest_mode(configuration.processor, configuration.wave, configuration.true16)
        return self.curated.rows_in_mode(table, columns, mode_id, **equal)

    def processors_named(self, name: str) -> set[str]:
        """An imported source has a code name, such as tonga, as a processor of its own."""
        return self.gpu_names.processors.get(name, set())

    @_remembered
    def _nearest_mode(self, processor: str, wave: int | None, true16: bool | None) -> int | None:
        """This source's mode for another source's configuration. A `wave` or `true16` of None takes the default."""
        modes = (mode for mode in self._all_modes.values() if mode.processor in self.processors_named(processor))
        fitting = [mode for mode in modes if wave in (None, mode.wave) and true16 in (None, mode.true16)]
        return max(fitting, key=lambda mode: mode.is_default).id if fitting else None

    @_shared
    def flags(self, list_id: int) -> tuple[str, ...]:
        return self._members("flag_set", "flag", list_id)

    @_shared
    def predicates(self, list_id: int) -> tuple[str, ...]:
        return self._members("predicate_set", "predicate", list_id)

    @_shared
    def registers(self, list_id: int) -> tuple[str, ...] | None:
        return self._members("register_list", "register", list_id) if self._is_known("register_list", list_id) else None

    @_shared
    def operands(self, list_id: int) -> tuple[Operand, ...] | None:
        if not self._is_known("operand_list", list_id):
            return None
        statement = """SELECT o.name, c.name, type, tied_to, is_early_clobber FROM operand o
            LEFT JOIN register_class c ON c.id = register_class_id WHERE operand_list_id = ? ORDER BY position"""
        return tuple(map(Operand._make, self.rows(statement, list_id)))

    @_shared
    def slots(self, list_id: int) -> tuple[Slot, ...]:
        statement = """SELECT name, operand, prefix FROM slot LEFT JOIN assembler_class ON id = assembler_class_id
            WHERE slot_list_id = ? ORDER BY position"""
        return tuple(map(Slot._make, self.rows(statement, list_id)))

    @_shared
    def layout(self, list_id: int) -> Layout:
        ((size, base, mask, has_fields),) = self.rows(
            "SELECT size, base, mask, has_fields FROM layout WHERE id = ?", list_id
        )
        statement = "SELECT name, lsb, width, value_lsb, is_inverted FROM field WHERE layout_id = ? ORDER BY position"
        rows = self.rows(statement, list_id)
        fields = tuple(Field(name, lsb, width, start, bool(inverted)) for name, lsb, width, start, inverted in rows)
        return Layout(size, int(base, 16), mask and int(mask, 16), fields if has_fields else None)

    @_shared
    def fact_set(self, list_id: int) -> dict[str, int]:
        return dict(self.rows("SELECT name, value FROM fact WHERE fact_set_id = ?", list_id))

    @_shared
    def modes(self, list_id: int) -> tuple[GpuMode, ...]:
        ids = self.column("SELECT mode_id FROM mode_set_member WHERE mode_set_id = ? ORDER BY mode_id", list_id)
        return tuple(self._all_modes[mode_id] for mode_id in ids)

    @_shared
    def gpus(self, list_id: int) -> tuple[str, ...]:
        return tuple(dict.fromkeys(mode.processor for mode in self.modes(list_id) or ()))

    @_shared
    def target_flags(self, ts_flags: int) -> tuple[str, ...] | None:
        return tuple(name for name, bit in self._target_flags if (ts_flags >> bit) & 1) if self._target_flags else None

    def facts(self, entry: Entry) -> dict[str, int]:
        return self.fact_set(entry.fact_set_id) or {}

    def is_pseudo(self, entry: Entry) -> bool:
        return "Pseudo" in (self.flags(entry.flag_set_id) or ())

    def line_slots(self, entry: Entry) -> tuple[Slot, ...] | None:
        """The places of its line, as it is printed or else as the assembler matches it."""
        return self.slots(entry.syntax_id or entry.match_slots_id)

    def resolve_class(self, name: str | None, hw_mode: int) -> str | None:
        """The register class that `name` stands for in a hardware mode."""
        variants = self.class_variants.get(name or "", {})
        return variants.get(hw_mode) or variants.get(0) or name

    @cached_property
    def class_variants(self) -> dict[str, dict[int, str]]:
        variants: dict[str, dict[int, str]] = {}
        for name, hw_mode, variant in self.rows(
            """SELECT c.name, hw_mode, v.name FROM register_class c JOIN register_class_variant
            ON register_class_id = c.id JOIN register_class v ON v.id = variant_id WHERE c.table_set_id = ?""",
            self.table_set.id,
        ):
            variants.setdefault(name, {})[hw_mode] = variant
        return variants

    @cached_property
    def assembler_classes(self) -> dict[str | None, AssemblerClass]:
        rows = self.rows(
            """SELECT a.name, kind, keyword, c.name, value_type, constants, modifiers, is_optional, description,
            a.is_llvm_name FROM assembler_class a LEFT JOIN register_class c ON c.id = register_class_id
            WHERE a.table_set_id = ?""",
            self.table_set.id,
        )
        return {None: AssemblerClass("?")} | {row[0]: AssemblerClass._make(row) for row in rows}

    @cached_property
    def _target_flags(self) -> list[tuple[str, int]]:
        return self.rows("SELECT name, bit FROM target_flag WHERE table_set_id = ? ORDER BY bit", self.table_set.id)

    @cached_property
    def _all_modes(self) -> dict[int, GpuMode]:
        rows = self.rows(
            """SELECT m.id, name, wave, true16, hw_mode, is_default FROM mode m
            JOIN processor p ON p.id = processor_id WHERE m.table_set_id = ?""",
            self.table_set.id,
        )
        return {row[0]: GpuMode._make(row) for row in rows}

    def _members(self, owner: str, member: str, list_id: int) -> tuple[str, ...]:
        return self.column(
            f"SELECT name FROM {owner}_member JOIN {member} ON id = {member}_id WHERE {owner}_id = ? ORDER BY position",
            list_id,
        )

    def _is_known(self, table: str, list_id: int) -> bool:
        return bool(self.column(f"SELECT is_known FROM {table} WHERE id = ?", list_id)[0])

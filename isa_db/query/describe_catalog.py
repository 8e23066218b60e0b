"""Records and the lists that they share, each read from the database when it is first needed."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Any, NamedTuple, TypeVar

from isa_db.query.condition import any_of
from isa_db.query.on_gpu import Gpu
from isa_db.sources.records import AssemblerClass, Field, Layout, Operand, Slot
from isa_db.store.absence import presence_test
from isa_db.store.database import TableSet, marks
from isa_db.store.gpus import Configuration, GpuMode

_Value = TypeVar("_Value")


class Entry(NamedTuple):
    """A row of `record`, with its pseudo's name, flags and implicit registers, and the slots of its first match row."""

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
    pseudo: str | None
    pseudo_flag_set_id: int | None
    pseudo_uses_id: int | None
    pseudo_defs_id: int | None
    match_slots_id: int | None


_SELECT = f"""SELECT {", ".join(f"r.{column}" for column in Entry._fields[:-5])}, pseudo.name, pseudo.flag_set_id,
    pseudo.implicit_uses_id, pseudo.implicit_defs_id,
    (SELECT slot_list_id FROM match_row WHERE record_id = r.id ORDER BY id LIMIT 1)
    FROM record r LEFT JOIN record pseudo ON pseudo.id = r.pseudo_id"""


def _shared(read: Callable[["Catalog", int], _Value]) -> Callable[["Catalog", int | None], _Value | None]:
    """Reads each list once. A missing id means that the source does not say."""

    @wraps(read)
    def cached(catalog: "Catalog", list_id: int | None) -> _Value | None:
        if list_id is None:
            return None
        try:
            value: _Value = catalog.lists[read, list_id]
        except KeyError:
            value = catalog.lists[read, list_id] = read(catalog, list_id)
        return value

    return cached


class Catalog:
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
        return sorted(map(Entry._make, self.rows(statement, *values, self.table_set.id)))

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
    def _facts(self, list_id: int) -> dict[str, int]:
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
        return tuple(name for name, bit in self._target_flags if ts_flags >> bit & 1) if self._target_flags else None

    def facts(self, entry: Entry) -> dict[str, int]:
        return self._facts(entry.fact_set_id) or {}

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


class OnGpu:
    """Of the records that `Gpu` selects, tells in which configurations each exists. Default modes come first."""

    def __init__(self, catalog: Catalog, name: str, mattr: str | None = None, wave: int | None = None) -> None:
        self._catalog = catalog
        self.name = name
        self.gpu = Gpu(catalog.table_set, name, mattr, wave)
        self.choice = choice = self.gpu.choice
        if len(choice.processors) == 1:
            usual = {choice.configuration().mode_id}
        else:
            usual = {mode.id for mode in choice.modes if mode.is_default}
        self.configurations = sorted(choice.configurations(), key=lambda each: each.mode_id not in usual)
        self._tests = [presence_test(catalog.table_set, each) for each in self.configurations]
        self._own_ids = None
        if any(each.is_custom for each in self.configurations):  # predicates alone would let in other GPUs' encodings
            self._own_ids = set(catalog.column(f"SELECT id FROM record r WHERE {self._may_be_here()}"))
        self._found: dict[tuple[int | None, int | None], tuple[Configuration, ...] | None] = {}

    def having(self, entry: Entry) -> tuple[Configuration, ...] | None:
        """None where the source does not say. A pseudo is on no GPU."""
        if entry.mode_set_id is None and self._catalog.is_pseudo(entry):
            return ()
        if self._own_ids is not None and entry.id not in self._own_ids:
            return ()
        key = entry.mode_set_id, entry.predicate_set_id
        if key not in self._found:
            verdicts = [is_here(*key) for is_here in self._tests]
            found = tuple(each for each, verdict in zip(self.configurations, verdicts, strict=True) if verdict)
            self._found[key] = None if not found and None in verdicts else found
        return self._found[key]

    @cached_property
    def aliases(self) -> dict[str | None, dict[int | None, str]]:
        """The mnemonic that each alias stands for, in each of these modes that takes it."""
        modes = [each.mode_id for each in self.configurations]
        aliases: dict[str | None, dict[int | None, str]] = {}
        for name, mode_id, mnemonic in self._catalog.rows(
            f"""SELECT name, mode_id, mnemonic FROM alias JOIN mode_set_member USING (mode_set_id)
            WHERE NOT is_retired AND table_set_id = ? AND mode_id IN ({marks(modes)})""",
            self._catalog.table_set.id,
            *modes,
        ):
            aliases.setdefault(name, {})[mode_id] = mnemonic
        return aliases

    def entries(self) -> tuple[list[Entry], int]:
        """Every record that is here, and the number of those of which the source does not say."""
        candidates = self._catalog.entries(self._may_be_here())
        verdicts = list(map(self.having, candidates))
        return [entry for entry, found in zip(candidates, verdicts, strict=True) if found], verdicts.count(None)

    def _may_be_here(self) -> str:
        condition = self.gpu.condition()
        return any_of([condition.holds, condition.unknown or "0"])

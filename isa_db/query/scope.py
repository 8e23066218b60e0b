"""What a field's SQL may depend on, besides the value that it tests."""

from collections.abc import Sequence
from typing import Any

from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import MODE_AND_GPU, any_of, group, is_in, quote
from isa_db.isa.presence import Presence
from isa_db.isa.spelling import name_key
from isa_db.query.names import Kind, renaming_note, require_name
from isa_db.store.inheritance import WITH_PSEUDO

MNEMONIC_OF_HALF = "iif(h.is_second, r.second_mnemonic, r.mnemonic)"


def each_half(has_second: str) -> str:
    """Joins `h`, which doubles the rows of those pairs."""
    return f"CROSS JOIN (SELECT 0 AS is_second UNION ALL SELECT 1) h ON NOT h.is_second OR {has_second}"


def of_table_set(catalog: Catalog) -> str:
    """Over a view, or the table of table sets."""
    return f"source = {quote(catalog.table_set.source)} AND target = {quote(catalog.table_set.target)}"


class Scope:
    """SQL is written over the record `r` and its `pseudo`. `gpus` are those whose records are asked for, if any."""

    def __init__(
        self, catalog: Catalog, mattr: str | None = None, wave: int | None = None, by_mnemonic: bool = False
    ) -> None:
        self.catalog = catalog
        self.table_set = catalog.table_set
        self.mattr = mattr
        self.wave = wave
        self.by_mnemonic = by_mnemonic
        self.gpus: Sequence[Presence] = ()
        self.mnemonic = "r.mnemonic"  # of the row, which may stand for the second half of a pair
        self.notes: list[str] = []

    @property
    def modes(self) -> str:
        """Over the mode `m` and the processor `g`."""
        return any_of(gpu.modes for gpu in self.gpus) if self.gpus else "1"

    @property
    def on_gpus(self) -> str:
        """Over the record `r`."""
        return any_of(gpu.condition().holds for gpu in self.gpus) if self.gpus else "1"

    @property
    def gpu_names(self) -> str:
        return " or ".join(gpu.name for gpu in self.gpus)

    def rows(self, statement: str) -> list[Any]:
        """In the statement, :id is the table set's."""
        return self.table_set.connection.execute(statement, {"id": self.table_set.id}).fetchall()

    def named(self, table: str, names: Sequence[str]) -> list[str]:
        select = f"SELECT name FROM {table} WHERE table_set_id = :id AND {is_in('name', names)}"
        return [name for (name,) in self.rows(select)]

    def spellings(self, kind: Kind, name: str) -> list[str]:
        found = require_name(self.table_set, kind, name)
        if name_key(name) != name_key(found[0]):
            self.notes += filter(None, [renaming_note(self.table_set, kind, name)])
        return found

    def own(self, alias: str, catalog: Catalog | None = None) -> str:
        """The row is of this table set. The + keeps SQLite from reading all of it where there is a better index."""
        return f"+{alias}.table_set_id = (SELECT id FROM table_set WHERE {of_table_set(catalog or self.catalog)})"

    def mnemonics_where(self, clause: str) -> str:
        """A subquery for the `mnemonic` of each record that passes, and of its second half."""
        return group(
            f"SELECT DISTINCT {MNEMONIC_OF_HALF} AS mnemonic\nFROM record r {WITH_PSEUDO}\n"
            f"{each_half('r.second_mnemonic NOT NULL')}\nWHERE {self.own('r')} AND r.mnemonic NOT NULL\nAND {clause}"
        )

    def record_modes(self, mode_set: str = "r.mode_set_id", modes: str | None = None) -> str:
        """What follows FROM, for each mode `m` and processor `g` that is asked for and has the record."""
        return f"mode_set_member own {MODE_AND_GPU}\nWHERE own.mode_set_id = {mode_set} AND {modes or self.modes}"

    def holds_here(self, mode_set: str) -> str:
        """A row with this set of modes holds on a GPU that is asked for and has the record. NULL is every mode."""
        member = f"SELECT 1 FROM mode_set_member s WHERE s.mode_set_id = {mode_set} AND s.mode_id = m.id"
        shared = group(f"SELECT 1 FROM {self.record_modes()}\nAND EXISTS ({member})")
        return any_of([f"{mode_set} IS NULL", f"EXISTS {shared}"])

    def holds_on_gpus(self, mode_set: str) -> str:
        """As `holds_here`, whatever the record. The row may be of another source."""
        return any_of([f"{mode_set} IS NULL", f"EXISTS {group(f'SELECT 1 FROM {self.record_modes(mode_set)}')}"])

    def holds_as_curated(self, mode_set: str) -> str:
        """For a row of facts beyond LLVM's. The modes of a source that borrows those are not the lender's."""
        return self.holds_here(mode_set) if self.catalog.curated is self.catalog else self.holds_on_gpus(mode_set)

    def unlisted(self, column: str, table: str) -> str | None:
        """Where the source may not give a record's list, the test for that."""
        unknown = f"{column} IS NULL OR {column} IN (SELECT id FROM {table} WHERE NOT is_known)"
        is_possible = self.rows(f"SELECT 1 FROM record r WHERE +table_set_id = :id AND ({unknown}) LIMIT 1")
        return unknown if is_possible else None

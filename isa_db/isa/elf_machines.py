"""The processor that an ELF header's machine number means, and which GPUs stand in for which."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.store.table_sets import TableSet


class RetiredProcessor(NamedTuple):
    name: str
    elf_machine: int
    read_as: str  # the processor that has its instructions


def processors_by_machine(table_set: TableSet) -> dict[int, str]:
    # The table set's own names come last, and so win over those that it borrows from another source.
    select = """SELECT elf_machine, name FROM processor JOIN table_set t ON t.id = table_set_id
        WHERE target = ? AND elf_machine ORDER BY t.id = ?, processor.id DESC"""
    return dict(table_set.connection.execute(select, (table_set.target, table_set.id)))


@per_catalog
def retired_processors(catalog: Catalog) -> list[RetiredProcessor]:
    select = "SELECT name, elf_machine, read_as FROM retired_processor WHERE table_set_id = ?"
    return list(map(RetiredProcessor._make, catalog.rows(select, catalog.curated.table_set.id)))


@per_catalog
def generic_members(catalog: Catalog, processor: str) -> tuple[str, ...]:
    """The GPUs that run code for a generic processor. Any other has none."""
    select = "SELECT gpu FROM generic_member WHERE generic = ? AND table_set_id = ? ORDER BY id"
    return catalog.column(select, processor, catalog.curated.table_set.id)


def processor_of_version(catalog: Catalog, major: int, minor: int, stepping: int) -> str:
    """For the version in the note of a code object V2."""
    spelt = f"gfx{major}{minor:x}{stepping:x}"
    select = "SELECT processor FROM isa_version WHERE spelt = ? AND table_set_id = ?"
    return next(iter(catalog.column(select, spelt, catalog.curated.table_set.id)), spelt)

"""What kind an instruction is, and what it does to memory."""

from collections.abc import Container
from enum import StrEnum, auto
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry, per_catalog
from isa_db.isa.gpus import Configuration


class Aspect(StrEnum):
    UNIT = auto()
    OPERATION = auto()
    TRAIT = auto()


class Kind(NamedTuple):
    name: str
    aspect: Aspect
    description: str


class AccessKind(StrEnum):
    LOAD = auto()
    STORE = auto()
    ATOMIC = auto()
    UPDATE = auto()  # reads and writes, in several steps


class Memory(StrEnum):
    GLOBAL = auto()
    FLAT = auto()  # the address decides among global memory, scratch and LDS
    SCRATCH = auto()
    BUFFER = auto()
    IMAGE = auto()
    LDS = auto()
    GDS = auto()


class MemoryAccess(NamedTuple):
    access: AccessKind
    memory: Memory
    is_lds_copy: bool  # the data goes to LDS, or comes from it, in place of registers
    bytes: int | None  # None where a format, a mask or a descriptor decides
    addresses: int | None
    returns: bool
    modifier: str | None  # what it is written with to do this


@per_catalog
def all_kinds(catalog: Catalog) -> dict[str, Kind]:
    select = "SELECT name, aspect, description FROM kind WHERE table_set_id = ? ORDER BY id"
    rows = catalog.rows(select, catalog.curated.table_set.id)
    return {name: Kind(name, Aspect(aspect), description) for name, aspect, description in rows}


def kinds_of(catalog: Catalog, mnemonic: str, configuration: Configuration) -> tuple[str, ...] | None:
    """Its unit, its operations and its traits. None for a mnemonic whose operation no rule gives."""
    names = [name for (name,) in catalog.curated_rows("kind_member", "kind", configuration, mnemonic=mnemonic)]
    is_known = any(all_kinds(catalog)[name].aspect is Aspect.OPERATION for name in names)
    return tuple(names) if is_known else None


def is_classified(catalog: Catalog, mnemonic: str) -> bool:
    """Whether a rule gives its operation, on any GPU and in any mode."""
    select = "SELECT kind FROM kind_member WHERE mnemonic = ? AND table_set_id = ?"
    names = catalog.column(select, mnemonic, catalog.curated.table_set.id)
    return any(all_kinds(catalog)[name].aspect is Aspect.OPERATION for name in names)


def mnemonics_of_kind(catalog: Catalog, kind: str, configuration: Configuration) -> frozenset[str]:
    return frozenset(name for (name,) in catalog.curated_rows("kind_member", "mnemonic", configuration, kind=kind))


def memory_accesses(catalog: Catalog, entry: Entry, configuration: Configuration) -> list[MemoryAccess]:
    """What a record does to memory, and after that what an optional modifier such as gds makes of it."""
    columns = ", ".join(MemoryAccess._fields)
    rows = catalog.curated_rows("memory_access", columns, configuration, mnemonic=entry.mnemonic)
    return [
        MemoryAccess(AccessKind(access), Memory(memory), bool(is_lds_copy), size, addresses, bool(returns), modifier)
        for access, memory, is_lds_copy, size, addresses, returns, modifier in rows
        if returns == bool(entry.num_defs)
    ]


def memory_access(
    catalog: Catalog, entry: Entry, configuration: Configuration, modifiers: Container[str] = ()
) -> MemoryAccess | None:
    """What it does with these modifiers set. None if it touches no memory, or if `kinds_of` does not know it."""
    accesses = memory_accesses(catalog, entry, configuration)
    return next((each for each in accesses[1:] if each.modifier in modifiers), accesses[0]) if accesses else None

"""Effects on control flow and on the choice of registers, which LLVM's flags do not give."""

from enum import StrEnum

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration


class Effect(StrEnum):
    READS_PC = "reads_pc"
    ADDS = "adds"  # the addition with which a long branch makes its target
    JUMPS_BY_OFFSET = "jumps_by_offset"
    JUMPS = "jumps"
    INDEXES_REGISTERS = "indexes_registers"
    SIGNALS_BARRIER = "signals_barrier"
    WAITS_AT_BARRIER = "waits_at_barrier"
    ALLOCATES_REGISTERS = "allocates_registers"
    SETS_HARDWARE_REGISTER = "sets_hardware_register"
    STARTS_CLAUSE = "starts_clause"


def effects_of(catalog: Catalog, configuration: Configuration) -> dict[str, Effect]:
    """By mnemonic."""
    rows = catalog.curated_rows("effect", "mnemonic, effect", configuration)
    return {mnemonic: Effect(effect) for mnemonic, effect in rows}

"""What each instruction does, in the notation of docs/formulas.md."""

from enum import StrEnum
from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration
from isa_db.isa.manuals import missing_manual


class Formula(NamedTuple):
    text: str  # statements between "; "
    types: str  # how each operand's bits are read: "vdst:f32, src0:2xf16"
    approximation: str | None  # how far the hardware may be from the formula
    origin: str

    @property
    def operand_types(self) -> dict[str, str]:
        return {name: type_ for name, _, type_ in (each.partition(":") for each in self.types.split(", ") if each)}


class Convention(StrEnum):
    """A way in which an instruction's operands differ from the usual."""

    ZEROES_HIGH_HALF = "zeroes_high_half"  # a 16-bit result in the low half clears the high half
    WRITES_HIGH_HALF = "writes_high_half"  # the 16-bit result always goes to the high half
    IGNORES_CLAMP = "ignores_clamp"
    IGNORES_OMOD = "ignores_omod"
    REPEATS_CONSTANTS = "repeats_constants"  # an inline constant fills both elements of a pair
    REPEATS_SCALARS = "repeats_scalars"  # so does any source that is no VGPR
    WIDENS_CONSTANTS = "widens_constants"  # an inline float is an f32, so the bf16 is in its high half
    SCALES_BY_BYTES = "scales_by_bytes"  # a matrix's scale that is no VGPR gives one byte for all
    IGNORES_EXEC = "ignores_exec"  # every lane runs it
    IGNORES_MODE = "ignores_mode"  # MODE neither flushes nor rounds its operands
    KEEPS_INFINITY = "keeps_infinity"  # FP16_OVFL does not make it the largest 8-bit float
    KEEPS_SOURCE_DENORMALS = "keeps_source_denormals"  # MODE flushes only its result


_COLUMNS = ", ".join(Formula._fields)


def formula_of(catalog: Catalog, mnemonic: str, configuration: Configuration) -> Formula | None:
    rows = catalog.curated_rows("formula", _COLUMNS, configuration, mnemonic=mnemonic)
    return Formula._make(rows[0]) if rows else None


def formulas_by_gpus(catalog: Catalog, mnemonic: str) -> dict[Formula, tuple[str, ...]]:
    """Each formula that the mnemonic has somewhere, with the processors on which it has it."""
    curated = catalog.curated
    statement = f"SELECT mode_set_id, {_COLUMNS} FROM formula WHERE mnemonic = ? AND table_set_id = ? ORDER BY id"
    found: dict[Formula, tuple[str, ...]] = {}
    for mode_set_id, *cells in curated.rows(statement, mnemonic, curated.table_set.id):
        formula = Formula(*cells)
        found[formula] = found.get(formula, ()) + (curated.gpus(mode_set_id) or ())
    return found


def why_no_formula(catalog: Catalog, mnemonic: str, configuration: Configuration) -> str | None:
    rows = catalog.curated_rows("formula_gap", "reason", configuration, mnemonic=mnemonic)
    if rows:
        return str(rows[0][0])
    unknown = missing_manual(catalog, configuration.processor)
    return unknown if unknown and not formula_of(catalog, mnemonic, configuration) else None


def lane_controls(catalog: Catalog, configuration: Configuration) -> dict[str, str]:
    """The formula of each DPP control, such as row_shr."""
    return dict(catalog.curated_rows("lane_control", "name, text", configuration))


def conventions_of(catalog: Catalog, mnemonic: str, configuration: Configuration) -> frozenset[Convention]:
    rows = catalog.curated_rows("formula_convention", "name", configuration, mnemonic=mnemonic)
    return frozenset(each for each in Convention if (each,) in rows)

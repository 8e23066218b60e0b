"""The bits of a record, in the runs that a drawing shows."""

from collections.abc import Collection
from itertools import groupby
from typing import NamedTuple

from isa_db.isa.bits import ones
from isa_db.isa.catalog import Catalog, Entry
from isa_db.sources.parts import Field, Slot

_WORD = 32
_MODIFIER_BITS = ("neg", "abs", "op_sel", "op_sel", "sext")
_PACKED_MODIFIER_BITS = ("neg_lo", "neg_hi", "op_sel", "op_sel_hi")


class BitRun(NamedTuple):
    """Bits of one word that serve one purpose."""

    name: str  # empty for bits of no operand
    lsb: int
    width: int
    text: str  # the value of fixed bits, or a dash for ignored ones


def bit_runs(catalog: Catalog, entry: Entry, refused: Collection[Slot]) -> tuple[BitRun, ...]:
    """The bits of a modifier that the GPU refuses are drawn as fixed."""
    layout = catalog.layout(entry.layout_id)
    if layout is None or layout.fields is None or layout.mask is None or not layout.size:
        return ()
    operands = catalog.operands(entry.operand_list_id) or ()
    unusable = {operands[slot.operand].name for slot in refused if slot.operand is not None}
    owners: dict[int, dict[str, None]] = {bit: {} for bit in range(layout.size * 8)}
    mask = layout.mask
    for field in layout.fields:
        for offset in range(field.width):
            if (name := _bit_name(entry, field, offset)) in unusable:
                mask |= 1 << (field.lsb + offset)
            else:
                owners.setdefault(field.lsb + offset, {})[name] = None
    fixed = layout.fixed_bits(entry.opcode)
    purposes = (("/".join(names), (mask >> bit) & 1, bit // _WORD) for bit, names in owners.items())
    runs, lsb = [], 0
    for (name, is_fixed, _), run in groupby(purposes):
        width = len(list(run))
        open_text = "" if name else "-"
        runs.append(BitRun(name, lsb, width, f"{(fixed >> lsb) & ones(width):0{width}b}" if is_fixed else open_text))
        lsb += width
    return tuple(runs)


def _bit_name(entry: Entry, field: Field, offset: int) -> str:
    """A source's modifier bits go by what they do, so that neighbours share a box."""
    if not (field.name.startswith("src") and field.name.endswith("_modifiers")):
        return field.name
    names = _PACKED_MODIFIER_BITS if (entry.format or "").startswith("VOP3P") else _MODIFIER_BITS
    place = field.value_lsb + offset
    return names[place] if place < len(names) else field.name

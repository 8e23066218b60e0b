"""How a record is written."""

import re

from isa_db.isa.catalog import Catalog, Entry, per_catalog
from isa_db.isa.spelling import name_key
from isa_db.sources.parts import Slot


def form_name(entry: Entry) -> str:
    return " ".join(filter(None, (entry.format, entry.extension)))


def slot_name(catalog: Catalog, operand_list_id: int | None, slot: Slot, wave: int | None = None) -> str:
    """What stands for a place in the syntax: its keyword, or else its operand's role."""
    admitted = catalog.assembler_classes[slot.assembler_class]
    if admitted.kind == "carry":  # one record can serve both wave sizes
        return "vcc_lo" if wave == 32 else "vcc"
    operands = catalog.operands(operand_list_id)
    role = operands[slot.operand].name if operands and slot.operand is not None else None
    if role and not name_key(role).startswith(name_key(admitted.keyword or "")):
        return role  # the keyword is one of several, as glc is for cpol
    return admitted.keyword or role or slot.assembler_class or ""


def syntax_text(catalog: Catalog, entry: Entry, wave: int | None, refused: tuple[Slot, ...] = ()) -> str | None:
    """The printed name and the operands' roles, optional ones in brackets."""
    if entry.syntax_id is None or entry.printed_name is None:
        return None
    return entry.printed_name + _operands_text(catalog, entry.syntax_id, entry.operand_list_id, wave, refused)


@per_catalog
def _operands_text(
    catalog: Catalog, syntax_id: int, operand_list_id: int | None, wave: int | None, refused: tuple[Slot, ...]
) -> str:
    text = ""
    for slot in catalog.slots(syntax_id) or ():
        admitted = catalog.assembler_classes[slot.assembler_class]
        if slot not in refused and admitted.kind != "channel":  # that is written as a part of its attribute
            name = slot_name(catalog, operand_list_id, slot, wave)
            text += f" [{name}]" if admitted.is_optional else slot.prefix + name
    return re.sub(r"\s+", " ", text)

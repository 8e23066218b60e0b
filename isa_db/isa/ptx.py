"""Finds NVPTX's records by a PTX instruction as programs write it: add.f32, ld.global.f32, wgmma."""

import re

from isa_db.isa.catalog import Catalog, Entry, per_catalog
from isa_db.isa.ptx_spellings import read_ptx

_TYPE = re.compile(r"\.([bsuf])(8|16|32|64|128)$")


def records_written_as(catalog: Catalog, text: str) -> list[str]:
    """The names of the records that print this. Failing those, of the records that print all its parts in order.

    So a bare `add` finds every addition. A whole spelling never finds the records of another.
    """
    base, *parts = text.strip().lower().rstrip(";").split(".")
    has_suffixes = "SELECT 1 FROM assembler_class WHERE table_set_id = ? AND kind = 'suffix' LIMIT 1"
    if not base.isidentifier() or not catalog.rows(has_suffixes, catalog.table_set.id):
        return []
    entries = catalog.entries("(r.mnemonic = ?1 OR r.mnemonic BETWEEN ?1 || '.' AND ?1 || '/')", base)
    templates = {entry.name: _template(catalog, entry) for entry in entries}
    written = ".".join([base, *parts])
    found = [each for each in entries if parts and _matches(templates[each.name], written, is_whole=True)]
    if not found and not ((ptx := read_ptx(catalog, written)) and ptx.is_whole):
        found = [each for each in entries if _matches(templates[each.name], written, is_whole=False)]
    return [entry.name for entry in _with_fitting_registers(catalog, found, written)]


_Template = list[tuple[str, ...]]  # for each part, what may be written there; "" where it may be left out


@per_catalog
def _suffix_spellings(catalog: Catalog) -> dict[str | None, list[str]]:
    select = "SELECT suffix, spelling FROM ptx_suffix WHERE table_set_id = ? ORDER BY id"
    spellings: dict[str | None, list[str]] = {}
    for suffix, spelling in catalog.rows(select, catalog.curated.table_set.id):
        spellings.setdefault(suffix, []).append(spelling)
    return spellings


def _template(catalog: Catalog, entry: Entry) -> _Template:
    """The spellings that a record prints. For one that prints a block of statements, that is only its mnemonic."""
    if not (entry.printed_name or "").startswith(entry.mnemonic or ""):
        return _fixed(entry.mnemonic or "")
    spellings = _suffix_spellings(catalog)
    template = _fixed(entry.printed_name or "")
    for slot in catalog.slots(entry.syntax_id) or ():
        fixed, is_end, _ = slot.prefix.replace(";", " ").partition(" ")
        template += _fixed(fixed)
        if is_end or slot.assembler_class not in spellings:
            break
        is_optional = (catalog.assembler_classes[slot.assembler_class].keyword or "").startswith("{")
        template.append((*spellings[slot.assembler_class], *[""] * is_optional))
        if slot.assembler_class == "width" and template[-2] == (".b",):  # LLVM stores every type as bits
            template[-2] = tuple(f".{letter}" for letter in spellings["type"])
    return _whole_parts(template)


def _fixed(text: str) -> _Template:
    return [(part,) for part in re.split(r"(?=\.)", text.lower()) if part]


def _whole_parts(pieces: _Template) -> _Template:
    """Joins a dot, a type's letter and its width into one part."""
    parts = pieces[:1]
    for piece in pieces[1:]:
        if piece[0].startswith("."):
            parts.append(piece)
        else:
            parts[-1] = tuple(start + end for start in parts[-1] for end in piece)
    return parts


def _matches(template: _Template, written: str, is_whole: bool) -> bool:
    """Suffixes that an operand selects come in any order, as ptxas takes them."""
    left = f"{written}."
    for choices in template:
        fits = left.__contains__ if "" in choices else left.startswith
        if found := next((each for each in choices if each and fits(f"{each}.")), None):
            left = left.replace(f"{found}.", ".", 1)
        elif is_whole and "" not in choices:
            return False
    return left == "."


def _with_fitting_registers(catalog: Catalog, entries: list[Entry], written: str) -> list[Entry]:
    """Where an operand gives the width, there is a record for each size of register. The narrowest that fits wins."""
    if not (typed := _TYPE.search(written)):
        return entries
    widths = {entry.name: _register_bits(catalog, entry) for entry in entries}
    least = min((bits for bits in widths.values() if bits and bits >= int(typed[2])), default=0)
    return [entry for entry in entries if widths[entry.name] in (None, least)]


def _register_bits(catalog: Catalog, entry: Entry) -> int | None:
    classes = [slot.assembler_class or "" for slot in catalog.slots(entry.syntax_id) or ()]
    if "width" not in classes:
        return None
    return int(size[1]) if (size := re.search(r"i(\d+)", entry.name)) else None  # a store's operands do not say

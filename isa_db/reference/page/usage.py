"""How an instruction is written on one GPU, and what LLVM says of each form."""

from collections.abc import Iterable
from typing import NamedTuple

from isa_db.isa.accesses import implicit_registers
from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.definitions import predicate_formulas
from isa_db.isa.ptx_requirements import ptx_requirement
from isa_db.isa.summaries import summary_of
from isa_db.reference.finding import Found
from isa_db.reference.page.bits import BitDrawing, draw_form
from isa_db.reference.page.forms import Family, InForms, by_form, families, variants
from isa_db.reference.page.operands import OperandLine, admitted_operands, declared_operands
from isa_db.reference.viewpoint import Viewpoint

DETAILED_FORMS = 10


class WrittenForm(NamedTuple):
    label: str  # "VOP2 DPP16", or a record's name
    syntax: str | None
    variants: str | None  # how its records differ or, where the forms are of several operations, its summary
    needs: str | None  # the least target and version of PTX
    bits: BitDrawing | None
    records: tuple[str, ...]


class Property(NamedTuple):
    label: str
    groups: tuple[InForms, ...] | None  # None where the source does not say


class Usage(NamedTuple):
    forms: tuple[WrittenForm, ...]
    operands: tuple[OperandLine, ...]
    extended_operands: tuple[OperandLine, ...]  # those that only DPP and SDWA forms have
    example: str | None
    properties: tuple[Property, ...]  # implicit registers, flags and predicates


def usage_of(catalog: Catalog, view: Viewpoint | None, found: Found, meanings: dict[str, str]) -> Usage:
    every = families(catalog, view, found)
    listed = dict(enumerate(every[:DETAILED_FORMS], 1))
    # DPP and SDWA add many modifiers, so they are detailed only on a page of their own.
    detailed = {number: family for number, family in listed.items() if not family.entry.extension} or listed
    forms = tuple(_written(catalog, view, family) for family in every)
    extended: tuple[OperandLine, ...] = ()
    if view and view.admits(every[0].entry) is not None:
        operands = admitted_operands(view, detailed, meanings)
        rest = {number: family for number, family in listed.items() if number not in detailed}
        plain = {name for line in operands for name in line.names}
        extended = tuple(line for line in admitted_operands(view, rest, meanings) if plain.isdisjoint(line.names))
    else:
        operands = declared_operands(catalog, every[0].entry) if len(every) == 1 and not forms[0].needs else ()
    if mixes_operations(catalog, found.entries):
        summaries = (summary_of(catalog, family.entry.mnemonic) for family in every)
        forms = tuple(
            form._replace(variants=each.text if each else None) for form, each in zip(forms, summaries, strict=True)
        )
    return Usage(forms, operands, extended, _example(view, listed.values()), _properties(catalog, view, detailed))


def mixes_operations(catalog: Catalog, entries: list[Entry]) -> bool:
    mnemonics = {entry.mnemonic for entry in entries if not entry.layout_id}
    return len(mnemonics) > 1 and len({summary_of(catalog, mnemonic) for mnemonic in mnemonics}) > 1


def _written(catalog: Catalog, view: Viewpoint | None, family: Family) -> WrittenForm:
    bits = draw_form(catalog, view, family.entries)
    records = tuple(entry.name for entry in family.entries)
    return WrittenForm(
        family.label, family.syntax, variants(catalog, family), _needs(catalog, family.entry), bits, records
    )


def _needs(catalog: Catalog, entry: Entry) -> str | None:
    if entry.layout_id or not (needs := ptx_requirement(catalog, entry)):
        return None
    return needs.text


def _example(view: Viewpoint | None, listed: Iterable[Family]) -> str | None:
    entries = [entry for family in listed for entry in family.entries if entry.layout_id]
    if not (view and entries and view.codec):
        return None
    return next(filter(None, (view.codec.example(entry.name) for entry in entries)), None)


def _properties(catalog: Catalog, view: Viewpoint | None, detailed: dict[int, Family]) -> tuple[Property, ...]:
    def predicates(entry: Entry) -> list[str] | None:
        names, formulas = catalog.predicates(entry.predicate_set_id), predicate_formulas(catalog)
        return None if names is None else [f"{each} ({formulas[each]})" if formulas[each] else each for each in names]

    entries = {number: _without_first_half(family) for number, family in detailed.items()}
    has_target_flags = any(catalog.target_flags(entry.ts_flags) for entry in entries.values())
    is_real = not all(map(catalog.is_pseudo, entries.values()))
    is_ptx = any(_needs(catalog, entry) for entry in entries.values())
    configuration = view.configuration if view else None
    readers = [
        ("Implicit use", True, lambda entry: implicit_registers(catalog, entry, configuration).reads),
        ("Implicit def", True, lambda entry: implicit_registers(catalog, entry, configuration).writes),
        ("Flags", True, lambda entry: catalog.behaviour(entry).flags),
        ("Own flags", any(each.pseudo for each in entries.values()), lambda entry: catalog.flags(entry.flag_set_id)),
        ("Target flags", has_target_flags, lambda entry: catalog.target_flags(entry.ts_flags)),
        ("Requires", is_real and not is_ptx, predicates),
    ]
    return tuple(Property(label, by_form(entries, read)) for label, applies, read in readers if applies)


def _without_first_half(family: Family) -> Entry:
    """A pair's pseudo is that of its first half, and says nothing of the second."""
    entry = family.entry
    own = entry.flag_set_id, entry.ts_flags, entry.implicit_uses_id, entry.implicit_defs_id
    return entry._replace(pseudo=None, behaviour_ids=own) if family.is_second_half else entry

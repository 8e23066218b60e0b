"""What each place of an instruction's line takes, and what it means there."""

from collections import defaultdict
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.reference.page.forms import Family, InForms
from isa_db.reference.viewpoint import Viewpoint


class OperandLine(NamedTuple):
    """Operands that take the same."""

    names: tuple[str, ...]
    takes: tuple[InForms, ...]  # a text for each group of forms; none for a modifier that is only a word
    meaning: str | None
    classes: tuple[str, ...]  # the assembler's


def admitted_operands(
    view: Viewpoint, numbered: dict[int, Family], own_meanings: dict[str, str]
) -> tuple[OperandLine, ...]:
    texts: dict[str, dict[int, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    classes: dict[str, dict[str, None]] = defaultdict(dict)
    meanings: dict[str, str | None] = {}
    for number, family in numbered.items():
        other_half = ("X" if family.is_second_half else "Y") if family.entry.second_mnemonic else None
        entries = [family.entry] if other_half else {entry.syntax_id: entry for entry in family.entries}.values()
        for each in (each for entry in entries for each in view.admits(entry) or ()):
            if each.name[-1] != other_half:
                admitted = view.catalog.assembler_classes[each.assembler_class]
                texts[each.name][number][each.text] = None
                classes[each.name][admitted.name] = None
                meanings.setdefault(each.name, own_meanings.get(admitted.keyword or each.name, admitted.description))
    alike: dict[tuple[tuple[InForms, ...], str | None], list[str]] = defaultdict(list)
    # A pair's roles are the partner's in the forms where the instruction is the other half.
    has_both_halves = len({family.is_second_half for family in numbered.values()}) > 1
    for name, by_number in texts.items():
        alike[_takes(name, by_number, always_marked=has_both_halves), meanings[name]].append(name)
    return tuple(
        OperandLine(tuple(names), *key, tuple(dict.fromkeys(each for name in names for each in classes[name])))
        for key, names in alike.items()
    )


def declared_operands(catalog: Catalog, entry: Entry) -> tuple[OperandLine, ...]:
    """Without a codec: the operands as LLVM declares them."""
    admitted = {slot.operand: slot.assembler_class for slot in catalog.line_slots(entry) or ()}
    lines = []
    for position, operand in enumerate(catalog.operands_of(entry) or ()):
        held = admitted.get(position) or catalog.resolve_class(operand.register_class, 0)
        parts = [held or operand.type or "no register class"]
        if position < (entry.num_defs or 0):
            parts.append("a result")
        if operand.tied_to is not None:
            parts.append(f"tied to operand {operand.tied_to}")
        takes = (InForms((), (", ".join(parts),)),)
        lines.append(OperandLine((operand.name or str(position),), takes, None, (held,) if held else ()))
    return tuple(lines)


def _takes(name: str, by_number: dict[int, dict[str, None]], always_marked: bool) -> tuple[InForms, ...]:
    forms = defaultdict(list)
    for number, texts in by_number.items():
        forms[_any_of(list(texts))].append(number)
    is_marked = always_marked or len(forms) > 1
    return tuple(InForms(tuple(each) if is_marked else (), (text,)) for text, each in forms.items() if text != name)


def _any_of(texts: list[str]) -> str:
    if len(texts) <= 2:
        return "; or ".join(texts)
    counted = sorted(texts, key=_leading_count)
    if not counted[-1][0].isdigit():
        return f"{texts[0]}; or the like, by variant"
    return f"by variant, from {counted[0]} to {counted[-1]}"


def _leading_count(text: str) -> int:
    """Of "4 VGPRs" or "a VGPR"."""
    first_word = text.split()[0]
    return int(first_word) if first_word.isdigit() else 1

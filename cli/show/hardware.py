"""The page of a descriptor, a hardware register, a modifier or a limit."""

from collections.abc import Callable, Iterator
from itertools import groupby

from isa_db.reference.hardware.glossary import HardwareTerm
from isa_db.reference.hardware.limits import LimitTerm
from isa_db.reference.hardware.modifiers import ModifierTerm
from isa_db.reference.hardware.structures import FieldLine, StructureTerm, field_pieces

from ..bits import bit_range, draw_bits
from ..text import bold, glued, heading, labelled, page_width, paragraph, some

_LISTED_VALUES = 16
_LISTED_MNEMONICS = 3

_Shorten = Callable[[list[str]], str]
_Rows = Iterator[tuple[str, str]]


def print_hardware_term(term: HardwareTerm, shorten_gpus: _Shorten) -> None:
    def only_on(gpus: list[str]) -> str:
        return "" if set(gpus) == set(term.gpus) else f" ({shorten_gpus(gpus)})"

    kind = "one of its fields" if term.kind == "field" else term.kind
    paragraph(f"{bold(term.name)}, {kind}{f' on {shorten_gpus(term.gpus)}' if term.gpus else ''}")
    if isinstance(term, StructureTerm):
        _print_structure(term, only_on)
    elif isinstance(term, ModifierTerm):
        _print_modifier(term, only_on)
    else:
        print()
        labelled(_limit_rows(term, only_on))


def _print_structure(term: StructureTerm, only_on: _Shorten) -> None:
    is_whole = term.kind != "field"
    if is_whole:
        paragraph(term.meaning)
        paragraph(term.identity())
    print()
    if not term.fields:
        paragraph("Its fields are unknown: no manual gives them.")
        return
    is_one_layout = not any(only_on(line["gpus"]) for line in term.fields)
    if is_whole and is_one_layout:
        drawing = draw_bits(
            ((name or "-", lsb, width, "") for name, lsb, width in term.runs()), page_width()
        ).splitlines()
        print(*(line for line in drawing if line.strip("│| ")), sep="\n", end="\n\n")
    labelled(_field_rows(term, only_on, lists_values=is_one_layout or not is_whole))
    if is_whole:
        print()
        hint = "" if is_one_layout else "--gpu draws one GPU's, with the fields' values. "
        paragraph(f"{hint}`isadb decode --as {term.name}` takes real words apart.")


def _field_rows(term: StructureTerm, only_on: _Shorten, lists_values: bool) -> _Rows:
    listed: dict[str, str] = {}
    for name, group in groupby(term.fields, lambda line: line["name"]):
        lines = list(group)
        places: dict[str, list[str]] = {}
        for line in lines:
            place = ",".join(bit_range(*piece) for piece in field_pieces(line))
            places.setdefault(place, []).extend(line["gpus"])
        where = ", ".join(place + only_on(gpus) for place, gpus in places.items())
        yield name, f"{where}. {max(lines, key=lambda line: len(line['gpus']))['meaning']}"
        for line in lines if lists_values else ():
            if values := _values(line, term):
                first = listed.setdefault(values, name)
                yield "", (values if first == name else f"Values as for {first}") + only_on(line["gpus"])


def _values(line: FieldLine, term: StructureTerm) -> str:
    texts = [glued(f"{each['value']} = ") + each["meaning"] for each in line["values"]]
    if len(texts) > _LISTED_VALUES and term.kind != "field":
        return f"`isadb show {term.name}.{line['name']}` lists its {len(texts)} values"
    is_sum = any(each["mask"] for each in line["values"])
    return ("A sum of: " if is_sum else "") + "; ".join(texts)


def _print_modifier(term: ModifierTerm, only_on: _Shorten) -> None:
    print()
    if term.description:
        paragraph(f"{term.description.capitalize()}.")
    labelled((term.label(line), line["effect"] + only_on(line["gpus"])) for line in term.effects)
    if term.special_meanings:
        heading("On some instructions it means something else")
        for line in term.special_meanings:
            paragraph(f"{some(line['mnemonics'], _LISTED_MNEMONICS)}: {line['meaning']}", indent=2, hang=2)


def _limit_rows(term: LimitTerm, only_on: _Shorten) -> _Rows:
    for name, group in groupby(term.limits, lambda line: line["name"]):
        lines = list(group)
        values: dict[int, list[str]] = {}
        for line in lines:
            values.setdefault(line["value"], []).extend(line["gpus"])
        yield name, f"{', '.join(f'{value}{only_on(gpus)}' for value, gpus in values.items())}. {lines[0]['meaning']}"

"""Drawings: the matrices of an instruction as grids of their elements, and the words of a structure."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from isa_db.isa.matrices import MatrixInstruction
from isa_db.reference.hardware.structures import StructureTerm
from isa_db.reference.page.bits import BitRun
from isa_db.reference.viewpoint import Viewpoint
from isa_db.semantics.layouts import MatrixLayout, layouts_of


class Drawing(NamedTuple):
    """One grid, which serves all the matrices and types that lie alike."""

    matrices: tuple[str, ...]  # C and D
    descriptions: tuple[str, ...]
    layout: MatrixLayout


class Element(NamedTuple):
    lanes: list[int]
    register: int
    lsb: int


def shape_of(layout: MatrixLayout) -> Hashable:
    """All that its grid depends on."""
    rule, instruction = layout.rule, layout.instruction
    return instruction.size_of(rule.matrix), instruction.blocks, rule.width, rule.stride, rule.lane_bits, rule.slot_bits


def drawings(view: Viewpoint, instruction: MatrixInstruction | None) -> tuple[Drawing, ...]:
    alike = defaultdict(list)
    for layout in layouts_of(view.catalog, view.configuration, instruction) if instruction else ():
        alike[shape_of(layout)].append(layout)
    return tuple(
        Drawing(
            tuple(dict.fromkeys(each.rule.matrix for each in layouts)),
            tuple(each.description() if each.is_known else each.why_unknown() for each in layouts),
            layouts[0],
        )
        for layouts in alike.values()
    )


def grid(layout: MatrixLayout) -> dict[tuple[int, int], list[Element]]:
    """The elements of each row of each block."""
    rows: dict[tuple[int, int], dict[int, Element]] = defaultdict(dict)
    for place in layout.places():
        element = rows[place.block, place.row].setdefault(place.column, Element([], place.register, place.lsb))
        element.lanes.append(place.lane)
    return {key: list(row.values()) for key, row in rows.items()}


def structure_runs(term: StructureTerm) -> list[BitRun]:
    """A field that spans words is cut at each word's end."""
    return [
        BitRun(name or "reserved", low, min(lsb + width, low // 32 * 32 + 32) - low, "", is_fixed=False)
        for name, lsb, width in term.runs()
        for low in [lsb, *range(lsb // 32 * 32 + 32, lsb + width, 32)]
    ]

"""The matrices of an instruction as grids of their elements."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from isa_db.isa.matrices import MatrixInstruction
from isa_db.reference.viewpoint import Viewpoint
from isa_db.semantics.layouts import MatrixLayout, layouts_of


class Drawing(NamedTuple):
    """One grid, which serves all the matrices and types that lie alike."""

    matrices: str  # "C and D"
    types: str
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
            " and ".join(dict.fromkeys(each.rule.matrix for each in layouts)),
            ", ".join(dict.fromkeys(each.rule.type for each in layouts)),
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

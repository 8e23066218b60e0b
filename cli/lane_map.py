"""What `isadb layout` prints for an instruction that moves values between lanes."""

from itertools import groupby

from isa_db.reference.hardware.lane_maps import ElementSource, LaneMap, LaneSource

from .output import RowFormat, write_rows
from .text import paragraph

_ROW = 16


def print_lane_map(found: LaneMap, format: RowFormat) -> None:
    if format != RowFormat.table:
        write_rows((ElementSource if found.elements else LaneSource)._fields, found.elements or found.lanes, format)
        return
    print(f"{found.text} (wave{found.wave})")
    for effect in found.effects:
        paragraph(effect)
    if found.elements:
        _draw_elements(found.elements)
    else:
        _draw_lanes(found.lanes)


def _draw_lanes(lanes: list[LaneSource]) -> None:
    for start in range(0, len(lanes), _ROW):
        row = lanes[start : start + _ROW]
        print("\nlane ", *(f"{each.lane:3}" for each in row))
        print("reads", *(f"{'-' if each.source is None else each.source:>3}" for each in row))
    if any(each.source is None for each in lanes):
        print("\nA lane with - reads none: it takes 0, or is not written.")


def _draw_elements(elements: list[ElementSource]) -> None:
    paragraph(
        f"Each lane gives the address of a row of {elements[0].width}-bit elements. A cell such as 4:1 is element 1 "
        "of lane 4's row, and v1.16 is the destination's register 1 from bit 16."
    )
    lines = [["lane", *(f"v{each.register}.{each.lsb}" for each in elements if not each.lane)]]
    for lane, own in groupby(elements, lambda each: each.lane):
        lines.append([str(lane), *(f"{each.source}:{each.source_element}" for each in own)])
    width = max(len(cell) for line in lines for cell in line)
    print()
    for line in lines:
        print(*(cell.rjust(width) for cell in line))

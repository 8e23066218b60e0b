"""The drawing of a form's bits, with what a reader needs to fill them in."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, cast

from isa_db.isa.bit_fields import HardwareField, common_fields, written_fields
from isa_db.isa.catalog import Catalog, Entry
from isa_db.reference.viewpoint import Viewpoint

if TYPE_CHECKING:
    from isa_db.isa.machine import RealEntry


class BitRun(NamedTuple):
    name: str
    lsb: int
    width: int
    text: str  # the value of a fixed field, or what another holds where its name does not say
    is_fixed: bool


class BitDrawing(NamedTuple):
    runs: tuple[BitRun, ...]
    notes: tuple[tuple[str, str], ...]  # fields, and how their values are written


def draw_form(catalog: Catalog, view: Viewpoint | None, entries: list[Entry]) -> BitDrawing | None:
    """A bit is fixed only if it is so in every record of the form."""
    modes = [view.configuration] if view else []
    fields = common_fields(written_fields(catalog, entry, modes) for entry in entries)
    if not fields:
        return None
    notes = defaultdict(list)
    for name, note in _notes(view, entries[0], fields):
        notes[note].append(name)
    return BitDrawing(tuple(map(_run, fields)), tuple((", ".join(names), note) for note, names in notes.items()))


def _run(field: HardwareField) -> BitRun:
    if field.fixed is not None:
        return BitRun(field.name, field.lsb, field.width, f"{field.fixed:0{field.width}b}", is_fixed=True)
    is_evident = (field.holds or "").lower() in field.name or (field.width == 1 and field.meaning)
    holds = "" if is_evident else field.holds or ""
    return BitRun(field.name, field.lsb, field.width, holds, is_fixed=False)


def _notes(view: Viewpoint | None, entry: Entry, fields: tuple[HardwareField, ...]) -> Iterator[tuple[str, str]]:
    from isa_db.codec.field_codes import operand_codes, symbol_codes

    codec = view.codec if view else None
    open_fields = [field for field in fields if field.fixed is None]
    for field in open_fields:
        codes = symbol_codes(codec.compiler.template(cast("RealEntry", entry)), field) if codec else None
        if note := "; ".join(filter(None, (field.meaning, codes))):
            yield field.name, note
    if codec and any(field.coding == "code" for field in open_fields):
        yield (
            "other codes",
            operand_codes(codec.machine, any(field.width > 7 for field in fields if field.coding == "code")),
        )

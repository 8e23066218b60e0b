"""The hardware's fields of a record."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

from isa_db.isa.bits import ones
from isa_db.isa.catalog import Catalog, Entry, per_catalog
from isa_db.isa.gpus import Configuration

INLINE_ZERO = 128
_SOURCE_BITS = 9


class HardwareField(NamedTuple):
    """See the view `bit_fields`."""

    name: str
    lsb: int
    width: int
    fixed_mask: int
    fixed_bits: int
    holds: str | None
    coding: str | None
    meaning: str | None

    @property
    def fixed(self) -> int | None:
        """The value that the assembler always writes there."""
        return self.fixed_bits if self.fixed_mask == ones(self.width) else None

    @property
    def is_unused_source(self) -> bool:
        return self.width == _SOURCE_BITS and not self.holds and self.name.startswith(("src", "constant"))

    @property
    def mask(self) -> int:
        return ones(self.width) << self.lsb


def bit_fields(catalog: Catalog, entry: Entry, *mode_ids: int | None) -> tuple[HardwareField, ...]:
    """Lowest first, named as in the first mode. Empty where the source does not say where operands lie.

    A field is fixed if it is so in all these modes or, if none of them has the record, in all that do.
    """
    if entry.layout_id is None or not (modes := catalog.modes(entry.mode_set_id)):
        return ()
    having = tuple(each for each in mode_ids if entry.mode_set_id in catalog.mode_sets(each))
    return _with_opcode(catalog, entry.drawing, having or tuple(mode.id for mode in reversed(modes)), entry.opcode or 0)


def written_fields(catalog: Catalog, entry: Entry, modes: Sequence[Configuration]) -> tuple[HardwareField, ...]:
    """As `bit_fields`, but as a line is assembled: where no source was named, by the first release that has the GPU."""
    fields = bit_fields(catalog, entry, *(mode.mode_id for mode in modes))
    first = catalog.releases[0]
    if first is catalog or INLINE_ZERO not in map(attrgetter("fixed_bits"), fields):
        return fields
    select = "SELECT base FROM record r JOIN layout l ON l.id = layout_id WHERE name = ? AND r.table_set_id = ?"
    bases = first.column(select, entry.name, first.table_set.id)
    if not bases or (modes and not any(first.processors_named(mode.processor) for mode in modes)):
        return fields
    base, remark = int(bases[0], 16), f"unused; {catalog.table_set.source} writes {INLINE_ZERO}"
    return tuple(
        each._replace(fixed_bits=(base & each.mask) >> each.lsb, meaning=remark)
        if each.fixed_bits == INLINE_ZERO and each.is_unused_source
        else each
        for each in fields
    )


@per_catalog
def _with_opcode(
    catalog: Catalog, drawing: int | None, mode_ids: tuple[int | None, ...], opcode: int
) -> tuple[HardwareField, ...]:
    fields, opcode_lsbs = _drawing(catalog, drawing, mode_ids)
    filled = list(fields)
    for index, lsb in opcode_lsbs.items():
        filled[index] = fields[index]._replace(fixed_bits=(opcode >> lsb) & fields[index].fixed_mask)
    return tuple(filled)


@per_catalog
def _drawing(
    catalog: Catalog, drawing: int | None, mode_ids: tuple[int | None, ...]
) -> tuple[tuple[HardwareField, ...], dict[int, int]]:
    """The fields, and a map from the index of each part of the opcode to its lowest bit within the opcode."""
    rows = catalog.rows(
        f"""SELECT mode_set_id, opcode_lsb, {", ".join(HardwareField._fields)} FROM drawing_member d
        JOIN bit_field y ON y.number = d.field AND y.table_set_id = d.table_set_id
        WHERE d.drawing = ? AND d.table_set_id = ? ORDER BY lsb""",
        drawing,
        catalog.table_set.id,
    )
    in_modes = dict.fromkeys(tuple(row for row in rows if row[0] in catalog.mode_sets(each)) for each in mode_ids)
    fields = common_fields([HardwareField._make(row[2:]) for row in each] for each in in_modes)
    return fields, {index: row[1] for index, row in enumerate(next(iter(in_modes))) if row[1] is not None}


def ignored_bits(catalog: Catalog, entry: Entry, mode_id: int | None) -> int:
    """Those that the hardware ignores, and that the layout's mask may still include."""
    if not (names := _ignored_fields(catalog, mode_id).get(entry.mnemonic)):
        return 0
    return sum(each.mask for each in bit_fields(catalog, entry, mode_id) if each.name in names and not each.holds)


@per_catalog
def _ignored_fields(catalog: Catalog, mode_id: int | None) -> dict[str | None, set[str]]:
    found: dict[str | None, set[str]] = {}
    for mnemonic, field in catalog.rows_in_mode("ignored_field", "mnemonic, field", mode_id):
        found.setdefault(mnemonic, set()).add(field)
    return found


def common_fields(drawings: Iterable[Sequence[HardwareField]]) -> tuple[HardwareField, ...]:
    """The first drawing's fields, in which a bit stays fixed only if every drawing gives it the same value."""
    first, *others = drawings
    fields = list(first)
    for other in others:
        mask = sum(each.fixed_mask << each.lsb for each in other)
        bits = sum(each.fixed_bits << each.lsb for each in other)
        for index, field in enumerate(fields):
            agreed = field.fixed_mask & (mask >> field.lsb) & ~(field.fixed_bits ^ (bits >> field.lsb))
            if agreed != field.fixed_mask:
                used = next((each for each in other if each[:3] == field[:3] and not field.holds), field)
                fields[index] = used._replace(fixed_mask=agreed, fixed_bits=field.fixed_bits & agreed)
    return tuple(fields)

"""The descriptors of buffers, images and samplers and the hardware registers, with their fields."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration


class StructureField(NamedTuple):
    """See the view `structure_fields`."""

    name: str
    lsb: int
    width: int
    high_lsb: int | None
    high_width: int | None
    value_list: str | None
    is_signed: bool
    addend: int
    exponent: int
    unit: str | None
    meaning: str
    origin: str

    @property
    def pieces(self) -> list[tuple[int, int]]:
        """Each as its lowest bit and its width, the low piece first."""
        high = [(self.high_lsb, self.high_width)] if self.high_lsb and self.high_width else []
        return [(self.lsb, self.width), *high]

    @property
    def mask(self) -> int:
        return sum((1 << width) - 1 << lsb for lsb, width in self.pieces)

    def read(self, bits: int) -> int:
        """The field's number, from the whole descriptor or register."""
        value = 0
        for lsb, width in reversed(self.pieces):
            value = value << width | bits >> lsb & (1 << width) - 1
        return value


class Structure(NamedTuple):
    """See the view `structures`."""

    name: str
    kind: str
    bits: int
    short_bits: int | None
    other_name: str
    number: int | None
    writer: str | None
    meaning: str
    origin: str


class FieldValue(NamedTuple):
    mask: int | None
    value: int
    meaning: str

    def holds_for(self, number: int) -> bool:
        return self.value == (number if self.mask is None else number & self.mask)


def structures(catalog: Catalog, configuration: Configuration) -> dict[str, Structure]:
    rows = catalog.curated_rows("structure", ", ".join(Structure._fields), configuration)
    return {row[0]: Structure._make(row) for row in rows}


def hardware_register(catalog: Catalog, configuration: Configuration, number: int) -> Structure | None:
    """By its number in `hwreg()`."""
    return next((each for each in structures(catalog, configuration).values() if each.number == number), None)


def structure_fields(catalog: Catalog, configuration: Configuration, structure: str) -> dict[str, StructureField]:
    """Lowest first. Empty where the GPU lacks the structure, or its fields are unknown."""
    columns = ", ".join(StructureField._fields)
    rows = catalog.curated_rows("structure_field", columns, configuration, structure=structure)
    return {field.name: field for field in sorted(map(StructureField._make, rows), key=lambda field: field.lsb)}


def field_values(catalog: Catalog, configuration: Configuration, field: StructureField) -> list[FieldValue]:
    """Those of its list that fit in the field."""
    rows = catalog.curated_rows("field_value", "mask, value, meaning", configuration, value_list=field.value_list)
    return [value for value in map(FieldValue._make, rows) if not value.value >> field.width]


def structures_with_field(catalog: Catalog, field: str) -> tuple[str, ...]:
    """On any GPU."""
    select = "SELECT DISTINCT structure FROM structure_field WHERE table_set_id = ? AND name = ?"
    return catalog.column(select, catalog.curated.table_set.id, field)

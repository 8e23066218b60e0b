"""The page of a descriptor or of a hardware register."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple, TypedDict

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration
from isa_db.isa.structures import FieldValue, Structure, StructureField, field_values, structure_fields, structures
from isa_db.reference.hardware.spread import with_gpus

_DECORATION = re.compile(r"^hwreg\(|\)$|[ _](descriptor|resource|register)$")
_REGISTER_PREFIX = re.compile(r"^(hw_reg_)?(wave_|sq_)?")
_WRITERS = {"shader": "a shader may write it", "trap handler": "the trap handler may write it", "none": "read-only"}


class ValueLine(TypedDict):
    mask: int | None
    value: int
    meaning: str


class FieldLine(TypedDict):
    """A field that lies or reads differently among the GPUs has a line for each way."""

    name: str
    lsb: int
    width: int
    high_lsb: int | None
    high_width: int | None
    meaning: str
    values: list[ValueLine]
    origin: str
    gpus: list[str]


class StructureTerm(NamedTuple):
    kind: str  # descriptor or hardware register
    name: str
    meaning: str
    bits: int
    other_names: list[str]
    numbers: list[int]  # in hwreg()
    writers: list[str]
    gpus: list[str]
    fields: list[FieldLine]  # none where they are unknown

    def identity(self) -> str:
        """A sentence with its other names, its number or size, and who may write it."""
        number = f"hwreg number {' or '.join(map(str, self.numbers))}" if self.numbers else f"{self.bits // 32} SGPRs"
        writer = [_WRITERS[self.writers[0]]] if len(self.writers) == 1 else []
        return f"{'; '.join([' or '.join(self.other_names), number, *writer])}."

    def runs(self) -> Iterator[tuple[str | None, int, int]]:
        """The name, lowest bit and width of each run of bits. Those of no field have no name."""
        pieces = [(line["name"], *piece) for line in self.fields for piece in field_pieces(line)]
        owners = {bit: name for name, lsb, width in pieces for bit in range(lsb, lsb + width)}
        for name, run in groupby(range(self.bits), owners.get):
            bits = list(run)
            yield name, bits[0], len(bits)


def field_pieces(line: FieldLine) -> list[tuple[int, int]]:
    """Each as its lowest bit and its width, the high piece first."""
    high = [(line["high_lsb"], line["high_width"])] if line["high_lsb"] and line["high_width"] else []
    return [*high, (line["lsb"], line["width"])]


def is_named(structure: Structure, name: str) -> bool:
    """Also as users write it: V#, `buffer descriptor`, HW_REG_MODE, hwreg(HW_REG_WAVE_MODE)."""
    plain = _DECORATION.sub("", name.strip().lower())
    if structure.number is not None:
        plain = _REGISTER_PREFIX.sub("", plain)
    return plain in (structure.name, structure.other_name.lower())


def structure_term(catalog: Catalog, modes: Sequence[Configuration], name: str) -> StructureTerm:
    """Some of the modes must have it."""

    def fields(mode: Configuration) -> Iterator[tuple[StructureField, tuple[FieldValue, ...]]]:
        for field in structure_fields(catalog, mode, name).values():
            yield field, tuple(field_values(catalog, mode, field))

    having = [mode for mode in modes if name in structures(catalog, mode)]
    found = [structures(catalog, mode)[name] for mode in having]
    lines = [_field_line(*key, gpus) for key, gpus in with_gpus(having, fields).items()]
    first_bits = {line["name"]: line["lsb"] for line in reversed(lines)}
    return StructureTerm(
        kind="descriptor" if found[0].number is None else "hardware register",
        name=name,
        meaning=found[0].meaning,
        bits=found[0].bits,
        other_names=list(dict.fromkeys(each.other_name for each in found)),
        numbers=list(dict.fromkeys(each.number for each in found if each.number is not None)),
        writers=list(dict.fromkeys(each.writer for each in found if each.writer)),
        gpus=[mode.processor for mode in having],
        fields=sorted(lines, key=lambda line: (first_bits[line["name"]], line["name"])),
    )


def _field_line(field: StructureField, values: Sequence[FieldValue], gpus: list[str]) -> FieldLine:
    in_order = sorted(values, key=lambda each: (each.mask or 0, each.value))
    return FieldLine(
        name=field.name,
        lsb=field.lsb,
        width=field.width,
        high_lsb=field.high_lsb,
        high_width=field.high_width,
        meaning=field.meaning,
        values=[ValueLine(mask=each.mask, value=each.value, meaning=each.meaning) for each in in_order],
        origin=field.origin,
        gpus=gpus,
    )

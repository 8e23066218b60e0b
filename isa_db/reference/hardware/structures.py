"""The page of a descriptor or of a hardware register."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypedDict

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration
from isa_db.isa.structures import FieldValue, Structure, StructureField, field_values, structure_fields, structures
from isa_db.reference.hardware.spread import with_gpus

_DECORATION = re.compile(r"^hwreg\(|\)$|[ _](descriptor|resource|register)$")
_REGISTER_PREFIX = re.compile(r"^(hw_reg_)?(wave_|sq_)?")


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

"""The page of a size of the hardware, or of all that share a first word, such as lds."""

from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration
from isa_db.isa.limits import limits_of
from isa_db.reference.hardware.spread import with_gpus


class LimitLine(TypedDict):
    name: str
    value: int
    meaning: str
    origin: str
    gpus: list[str]


class LimitTerm(NamedTuple):
    kind: str
    name: str
    gpus: list[str]
    limits: list[LimitLine]  # as they are in each GPU's default mode, or in the one that was asked for


def limit_term(catalog: Catalog, modes: Sequence[Configuration], name: str) -> LimitTerm | None:
    name = name.lower().replace(" ", "_")
    every = with_gpus(modes, lambda mode: limits_of(catalog, mode).items())
    lines = [
        LimitLine(name=key, value=limit.value, meaning=limit.meaning, origin=limit.origin, gpus=gpus)
        for (key, limit), gpus in every.items()
        if f"{key}_".startswith(f"{name}_")
    ]
    lines.sort(key=lambda line: line["name"])
    having = [mode.processor for mode in modes if any(mode.processor in line["gpus"] for line in lines)]
    return LimitTerm("limits", name, having, lines) if lines else None

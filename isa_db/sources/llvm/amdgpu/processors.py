"""AMD's processors: their modes, and the names that people know them by."""

import re

from isa_db.sources.definitions import Mode, Processor
from isa_db.sources.llvm.amdgpu.curated import note_gap, read_curated
from isa_db.sources.llvm.raw import RawTarget
from isa_db.tsv import Row

_KINDS_OF_NAME = ("code name", "product", "console")


def _rows(raw: RawTarget) -> dict[str, Row]:
    """Of the processors that this LLVM has. One that the table lacks gets an empty row."""
    rows = {row["name"]: row for row in read_curated(raw, "processors") if row["name"] in raw.processors}
    known = {name for row in rows.values() for name in (row["name"], *row["code name"].split(","))}
    return rows | {name: {} for name in raw.processors if name not in known and not name.startswith("generic")}


def _generation_by_features(processor: Processor) -> str | None:
    return next((name.upper() for name in processor.features or () if re.fullmatch(r"gfx\d+", name)), None)


def list_modes(raw: RawTarget) -> list[Mode]:
    rows = _rows(raw)
    unlisted = (name for name, row in rows.items() if not row)
    note_gap("amdgpu/processors.tsv", "lacks these, so what the manuals say is unknown for them", unlisted)
    modes = []
    for name, (bits, _) in zip(rows, raw.ask(f"use {name}" for name in rows), strict=True):
        features = raw.feature_names(bits)
        usual_wave = 32 if "wavefrontsize32" in features else 64
        # llvm-mc takes wave64 for gfx1250 too, but the chip has no such mode.
        lacks_wave64 = "gfx1250-insts" in features and "gfx13-insts" not in features
        waves = [32, 64] if "gfx10-insts" in features and not lacks_wave64 else [usual_wave]
        usual_true16 = "real-true16" in features if "true16" in features else None
        halves = [None] if usual_true16 is None else [usual_true16, not usual_true16]
        modes += [
            Mode(name, wave, true16, is_default=(wave, true16) == (usual_wave, usual_true16))
            for wave in waves
            for true16 in halves
        ]
    return modes


def describe_processors(raw: RawTarget, processors: list[Processor]) -> list[Processor]:
    rows = _rows(raw)
    families = read_curated(raw, "family_names")
    described = []
    for processor, machine in zip(processors, raw.ask(f"machine {each.name}" for each in processors), strict=True):
        row = rows[processor.name]
        names = [(kind, name) for kind in _KINDS_OF_NAME for name in row.get(kind, "").split(",") if name]
        names += [(each["kind"], each["name"]) for each in families if row.get(each["kind"]) == each["family"]]
        described.append(
            processor._replace(
                generation=row.get("generation") or _generation_by_features(processor),
                architecture=row.get("architecture") or None,
                names=tuple(names),
                elf_machine=machine or None,
                is_generic=processor.name.endswith("-generic"),
            )
        )
    return described

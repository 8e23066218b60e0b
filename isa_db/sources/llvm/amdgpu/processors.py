"""AMD's processors: their modes, and the names that people know them by."""

from isa_db.errors import IsadbError
from isa_db.sources.llvm.amdgpu.curated import read_curated
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.records import Mode, Processor


def list_modes(raw: RawTarget) -> list[Mode]:
    rows = read_curated("processors")
    known = {name for row in rows for name in (row["name"], *row["code name"].split(","))}
    if unnamed := [name for name in raw.processors if name not in known and not name.startswith("generic")]:
        raise IsadbError(f"data/amdgpu/processors.tsv lacks {', '.join(unnamed)}")
    modes = []
    for row, (bits, _) in zip(rows, raw.ask(f"use {row['name']}" for row in rows), strict=True):
        features = raw.feature_names(bits)
        usual_wave = 32 if "wavefrontsize32" in features else 64
        # llvm-mc takes wave64 for gfx1250 too, but the chip has no such mode.
        waves = [32, 64] if "gfx10-insts" in features and "gfx1250-insts" not in features else [usual_wave]
        usual_true16 = "real-true16" in features if "true16" in features else None
        halves = [None] if usual_true16 is None else [usual_true16, not usual_true16]
        modes += [
            Mode(row["name"], wave, true16, is_default=(wave, true16) == (usual_wave, usual_true16))
            for wave in waves
            for true16 in halves
        ]
    return modes


def describe_processors(raw: RawTarget, processors: list[Processor]) -> list[Processor]:
    rows = {row["name"]: row for row in read_curated("processors")}
    families = read_curated("family_names")
    described = []
    for processor, machine in zip(processors, raw.ask(f"machine {each.name}" for each in processors), strict=True):
        row = rows[processor.name]
        names = [(kind, name) for kind in ("code name", "product") for name in row[kind].split(",") if name]
        names += [(each["kind"], each["name"]) for each in families if row[each["kind"]] == each["family"]]
        described.append(
            processor._replace(
                generation=row["generation"],
                architecture=row["architecture"] or None,
                names=tuple(names),
                elf_machine=machine,
                is_generic=processor.name.endswith("-generic"),
            )
        )
    return described

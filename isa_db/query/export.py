"""Every instruction of a GPU, in the order that a decoder should try them."""

from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.query.describe import Describer, Description
from isa_db.query.describe_catalog import Catalog, Entry, OnGpu
from isa_db.store.database import TableSet


class Export(NamedTuple):
    instructions: list[Description]
    notes: list[str]  # what the source does not say


def export_gpu(table_set: TableSet, name: str, mattr: str | None = None, wave: int | None = None) -> Export:
    """Of the records whose fixed bits match an instruction, the first is the decoder's choice.

    That holds for the GPU's default mode, or the one that `mattr` and `wave` name. Records of its other modes follow.
    """
    catalog = Catalog(table_set)
    gpu = OnGpu(catalog, name, mattr, wave)
    configuration = gpu.choice.configuration()
    entries, unknown = gpu.entries()
    if not entries and unknown:
        raise IsadbError(f"source {table_set.source} does not say which instructions {configuration.processor} has")

    def priority(entry: Entry) -> tuple[int, ...]:
        layout, facts = catalog.layout(entry.layout_id), catalog.facts(entry)
        return (
            (gpu.having(entry) or ())[0].mode_id != configuration.mode_id,
            "assembler_only" in facts,
            ("has_halves" in facts) != bool(configuration.true16),
            -(layout.mask or 0).bit_count() if layout else 0,
            entry.match_slots_id is None,
        )

    instructions = list(map(Describer(catalog, gpu).describe, sorted(entries, key=priority)))
    notes = [gpu.choice.note] if gpu.choice.note else []
    if unknown:
        notes.append(f"left out {unknown:,} records: source {table_set.source} does not say which GPUs have them")
    if unmasked := sum(not (each["encoding"] and each["encoding"]["mask"]) for each in instructions):
        notes.append(f"source {table_set.source} does not give the fixed bits of {unmasked:,} of these records")
    return Export(instructions, notes)

"""The bits by which a code object says that its code is for wave32."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog, per_catalog


class WaveBits(NamedTuple):
    in_descriptor: int  # It is the same on every GPU that has it, so it can be read before the GPU is set up.
    of_stage: dict[str, tuple[int, int]]  # a register and its bit, for each stage of a graphics pipeline


@per_catalog
def wave_bits(catalog: Catalog) -> WaveBits:
    own = catalog.curated.table_set.id
    select = "SELECT max(lsb) FROM descriptor_field WHERE name = 'wavefront_size32' AND table_set_id = ?"
    stages = catalog.rows("SELECT stage, register, wave32_bit FROM shader_stage WHERE table_set_id = ?", own)
    return WaveBits(catalog.column(select, own)[0], {stage: (register, bit) for stage, register, bit in stages})

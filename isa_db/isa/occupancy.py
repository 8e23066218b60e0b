"""How many waves of a kernel a SIMD holds, counted as for clang's `; Occupancy:` remark.

LLVM 22 overlooks that LDS is granted in blocks, and here that counts.
"""

from collections.abc import Mapping
from enum import StrEnum
from math import ceil
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.descriptor import descriptor_fields
from isa_db.isa.gpus import Configuration
from isa_db.isa.limits import limits_of

_AGPR_ALIGNMENT = 4


class Resource(StrEnum):
    WAVE_SLOTS = "wave slots"
    VGPRS = "vgprs"
    SGPRS = "sgprs"
    LDS = "lds"
    WORKGROUP_SIZE = "workgroup size"


class Demand(NamedTuple):
    wave: int
    vgprs: int
    sgprs: int | None
    lds: int
    smallest_workgroup: int  # in work-items
    largest_workgroup: int
    compute_units: int  # that a workgroup spreads over


class Occupancy(NamedTuple):
    waves: int
    limited_by: tuple[Resource, ...]


def occupancy_of_counts(
    catalog: Catalog,
    configuration: Configuration,
    *,
    vgprs: int = 0,
    agprs: int = 0,
    sgprs: int = 0,
    lds: int = 0,
    threads: int | None = None,
) -> Occupancy:
    """Without `threads` it takes the best size of workgroup. Raises where such a kernel could not be launched."""
    gpu, features = configuration.processor, configuration.features
    limits = {name: limit.value for name, limit in limits_of(catalog, configuration).items()}
    if "waves_per_simd" not in limits or not configuration.wave:
        raise IsadbError(f"the occupancy of {gpu} is unknown; it is known for AMD's GPUs")
    if min(vgprs, agprs, sgprs, lds) < 0 or (threads is not None and threads < 1):
        raise IsadbError("registers and LDS count from 0, and threads from 1")
    if agprs and "mai-insts" not in features:
        raise IsadbError(f"{gpu} has no AGPRs")
    fields = descriptor_fields(catalog, configuration)
    shares_file = agprs and "accum_offset" in fields
    registers = _round_up(vgprs, _AGPR_ALIGNMENT) + agprs if shares_file else max(vgprs, agprs)
    for count, most, what in (
        (registers, limits["vgprs_per_wave"], "vector registers for a wave"),
        (sgprs, limits["sgprs_per_wave"], "SGPRs for a wave"),
        (lds, limits["lds_bytes_per_workgroup"], "bytes of LDS for a workgroup"),
        (threads or 0, limits["workgroup_size"], "threads in a workgroup"),
    ):
        if count > most:
            raise IsadbError(f"{gpu} has at most {most:,} {what}, not {count:,}")
    units = 2 if "workgroup_processor_mode" in fields and "cumode" not in features else 1
    demand = Demand(configuration.wave, registers, sgprs, lds, threads or 1, threads or limits["workgroup_size"], units)
    occupancy = find_occupancy(demand, limits)
    if threads and (needed := ceil(threads / demand.wave / limits["simds_per_cu"] / units)) > occupancy.waves:
        raise IsadbError(
            f"a workgroup of {threads:,} threads puts {needed} waves on a SIMD of {gpu}, "
            f"and these registers leave room for {occupancy.waves}"
        )
    return occupancy


def find_occupancy(demand: Demand, limits: Mapping[str, int]) -> Occupancy:
    slots = limits["waves_per_simd"]
    allowed = {
        Resource.VGPRS: limits["vgprs_per_simd"] // _round_up(demand.vgprs, limits["vgpr_block"]),
        Resource.WORKGROUP_SIZE: _by_workgroups(demand._replace(lds=0), limits),
    }
    if demand.sgprs and "sgprs_per_simd" in limits:
        by_sgprs = limits["sgprs_per_simd"] // _round_up(demand.sgprs, limits["sgpr_occupancy_step"])
        allowed[Resource.SGPRS] = max(by_sgprs, limits["least_waves_by_sgprs"])
    if (with_lds := _by_workgroups(demand, limits)) < allowed[Resource.WORKGROUP_SIZE]:
        allowed[Resource.LDS] = with_lds
    waves = min(allowed.values())
    if waves >= slots:
        return Occupancy(slots, (Resource.WAVE_SLOTS,))
    return Occupancy(max(waves, 1), tuple(resource for resource, most in allowed.items() if most == waves))


def _by_workgroups(demand: Demand, limits: Mapping[str, int]) -> int:
    """The waves per SIMD that LDS and barriers allow, with the largest workgroup unless smaller ones fit more."""
    units = demand.compute_units
    simds = limits["simds_per_cu"] * units
    slots = limits["waves_per_simd"] * simds
    room = limits["lds_bytes_per_cu"] * units // (_round_up(demand.lds, limits["lds_block"]) if demand.lds else 1)

    def groups(waves: int) -> int:
        barriers = limits["barriers_per_cu"] * units if waves > 1 else slots
        return min(slots // waves, barriers, room)

    smallest, largest = (ceil(size / demand.wave) for size in (demand.smallest_workgroup, demand.largest_workgroup))
    resident = groups(largest) * largest
    if groups(smallest) * smallest > resident:
        resident = groups(smallest) * min(slots // groups(smallest), largest)
    return ceil(resident / simds)


def _round_up(count: int, step: int) -> int:
    return ceil(max(count, 1) / step) * step

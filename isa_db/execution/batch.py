"""Workgroups that run together, and what their waves find in their registers as they start."""

from math import prod

import numpy as np

from isa_db.codec.instruction import RegisterFile, RegisterRange
from isa_db.errors import IsadbError
from isa_db.execution.arrays.graph import Array
from isa_db.execution.arrays.integers import WORD
from isa_db.execution.barriers import Barriers
from isa_db.execution.launch import AXES, Launch
from isa_db.execution.memory import Memory
from isa_db.execution.regions import PRIVATE_APERTURE, Region
from isa_db.execution.waves import SCALAR_NAMES, SCALAR_ROWS
from isa_db.isa.bits import ones
from isa_db.isa.initial_registers import initial_rules, initial_values
from isa_db.isa.structures import structure_fields

_MODE_DIRECTIVES = {
    "fp_round": ("float_round_mode_32", "float_round_mode_16_64"),
    "fp_denorm": ("float_denorm_mode_32", "float_denorm_mode_16_64"),
    "dx10_clamp": ("dx10_clamp",),
    "ieee": ("ieee_mode",),
    "fp16_ovfl": ("fp16_overflow",),
}
_ALWAYS_SET = "scc", "sched_mode", "exec_hi"  # before anything else is, to 0
_WAVE64_BIT = 57  # of a flat address of scratch


class VectorFile:
    """Where the VGPRs and AGPRs lie among a batch's rows."""

    def __init__(self, launch: Launch) -> None:
        descriptor = launch.kernel.descriptor
        self.vgprs = descriptor.values.get("accum_offset", descriptor.vgprs)
        has_own_agprs = launch.machine.has("mai-insts") and "accum_offset" not in descriptor.values
        self.rows = max(descriptor.vgprs * (1 + has_own_agprs), self.vgprs)

    def row_of(self, register: RegisterRange) -> int:
        """The first row of any numbered register, vector or scalar."""
        if register.file in (RegisterFile.SGPR, RegisterFile.TTMP):
            return SCALAR_ROWS[f"{register.file}0"] + register.first
        start, end = (0, self.vgprs) if register.file is RegisterFile.VGPR else (self.vgprs, self.rows)
        if start + register.first + register.count > end:
            raise IsadbError(
                f"uses {register.text}, and the descriptor gives a wave {end - start} {register.file.name}s"
            )
        return start + register.first

    def name_of(self, row: int) -> str:
        return f"v{row}" if row < self.vgprs else f"a{row - self.vgprs}"


def initial_mode(launch: Launch) -> int:
    machine, values = launch.machine, launch.kernel.descriptor.values
    fields = structure_fields(machine.catalog, machine.configuration, "mode")
    return sum(
        values.get(directive, 0) << (fields[name].lsb + 2 * index)
        for name, directives in _MODE_DIRECTIVES.items()
        for index, directive in enumerate(directives)
        if name in fields
    )


class Batch:
    """`filler` is the word that registers, LDS and scratch hold where nothing has set them."""

    def __init__(self, launch: Launch, first_group: int, filler: int = 0) -> None:
        self.launch = launch
        self.first_group = first_group
        self.has_shared_scratch = launch.machine.has("globally-addressable-scratch")
        self.lanes = launch.machine.wave
        self.groups = min(launch.groups_per_batch, prod(launch.groups) - first_group)
        self.count = self.groups * launch.waves_per_group
        self.first_wave = first_group * launch.waves_per_group
        self.time = 0  # It only grows, by one for each instruction that some waves run together.
        self.vectors = _filled((VectorFile(launch).rows, self.count, self.lanes), filler)
        self.scalars = _filled((len(SCALAR_NAMES), self.count, 1), filler)
        self.barriers = Barriers(self.groups, launch.waves_per_group)
        self.lds_starts = np.arange(self.count) // launch.waves_per_group * launch.lds_stride
        lds = Region("LDS", _filled((self.groups * launch.lds_stride // 4,), filler).view(np.uint8))
        scratch = launch.scratch
        if filler:
            scratch = Region(scratch.name, _filled((len(scratch.data) // 4,), filler).view(np.uint8), scratch.base)
        else:
            scratch.data[:] = 0
        self.memory = Memory(launch.space, lds, launch.lds_size, scratch, launch.scratch_size)
        self._scratch_offsets = np.arange(self.count, dtype=np.uint64) * (launch.scratch_size * self.lanes)
        aperture = PRIVATE_APERTURE | (self.lanes // 64) << _WAVE64_BIT
        self.flat_scratch_bases = (self._scratch_offsets + scratch.base) // self.lanes + aperture
        self._set_registers()

    def _set_registers(self) -> None:
        machine, known = self.launch.machine, self._values()
        rules = initial_rules(machine.catalog, machine.configuration)
        if not rules:
            raise IsadbError(f"isadb does not know how a wave starts on {machine.name}")
        words: dict[str, Array | int] = dict.fromkeys(_ALWAYS_SET, 0)
        words |= {
            "flat_scratch_base_lo": self.flat_scratch_bases,
            "flat_scratch_base_hi": self.flat_scratch_bases >> WORD,
        }
        for value in initial_values(rules, self.launch.kernel.descriptor.values):
            if value.name == "float_mode":
                continue
            if value.name not in known and not value.name.startswith("cluster_"):
                raise IsadbError(f"isadb does not know the {value.name} that a wave starts with")
            for index in range(value.registers):
                name = (
                    f"{value.file}_{('lo', 'hi')[index]}"
                    if value.first is None
                    else f"{value.file}{value.first + index}"
                )
                word = (known.get(value.name, 0) >> WORD * index) & ones(value.width or WORD)
                words[name] = words.get(name, 0) | word << (value.lsb or 0)
        for name, word in words.items():
            if name in SCALAR_ROWS:
                self.scalars[SCALAR_ROWS[name], :, 0] = word
            else:
                self.vectors[int(name.removeprefix("v"))].reshape(self.groups, -1, self.lanes)[:] = word

    def _values(self) -> dict[str, Array | int]:
        """By the names of `initial_registers`: a number, or one for each wave, or each lane of a workgroup."""
        launch = self.launch
        group, wave = np.divmod(np.arange(self.count, dtype=np.uint64), np.uint64(launch.waves_per_group))
        threads = np.arange(launch.waves_per_group * self.lanes, dtype=np.uint64).reshape(-1, self.lanes)
        is_active = threads < prod(launch.threads)
        start = 4 * launch.kernel.descriptor.values.get("user_sgpr_kernarg_preload_offset", 0)
        return {
            **_coordinates("workgroup_id", group, self.first_group, launch.groups),
            **_coordinates("workitem_id", threads, 0, launch.threads),
            "private_segment_buffer": self._scratch_descriptor(),
            "dispatch_ptr": launch.packet.base,
            "queue_ptr": launch.queue.base,
            "kernarg_segment_ptr": launch.arguments.segment.base,
            "kernarg_preload": int.from_bytes(launch.arguments.segment.data[start:][:512].tobytes(), "little"),
            "dispatch_id": 0,
            "dispatch_index": 0,
            "flat_scratch_init": self._flat_scratch_init(),
            "private_segment_size": launch.scratch_size,
            "private_segment_wavefront_offset": self._scratch_offsets,
            "scratch_base": self._scratch_offsets + launch.scratch.base,
            "workgroup_waves": launch.waves_per_group,
            "wave_id": wave,
            "is_first_wave": (wave == 0).astype(np.uint64),
            "has_workgroup_id_yz": 1,
            "active_lanes": (is_active << threads[0]).sum(axis=1, dtype=np.uint64)[wave],
        }

    def _flat_scratch_init(self) -> int:
        """Before GFX9 it is an offset from the queue's scratch, and then a lane's size."""
        launch = self.launch
        return launch.scratch.base if launch.machine.has("gfx9-insts") else launch.scratch_size << WORD

    def _scratch_descriptor(self) -> int:
        """As ROCm's runtime fills it in: swizzled by words, with a column for each lane."""
        machine = self.launch.machine
        values = {
            "base_address": self.launch.scratch.base,
            "swizzle_enable": 1,
            "num_records": ones(WORD),
            "element_size": 1,
            "index_stride": self.lanes.bit_length() - 4,
            "add_tid_enable": 1,
            "oob_select": 2,
            "resource_level": 1,
        }
        fields = structure_fields(machine.catalog, machine.configuration, "buffer")
        return sum(value << fields[name].lsb for name, value in values.items() if name in fields)


def _filled(shape: tuple[int, ...], word: int) -> Array:
    return np.full(shape, word, np.uint32) if word else np.zeros(shape, np.uint32)


def _coordinates(name: str, numbers: Array, first: int, sizes: tuple[int, ...]) -> dict[str, Array]:
    """`first` may pass 64 bits, so each axis takes its part of it and carries into the next."""
    found = {}
    for axis, size in zip(AXES, sizes, strict=True):
        first, own = divmod(first, size)
        numbers, found[f"{name}_{axis}"] = np.divmod(numbers + np.uint64(own), np.uint64(size))
    return found

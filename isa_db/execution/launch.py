"""One dispatch of a kernel: its grid, and all that the runtime would put in memory for it."""

import operator
import struct
from collections.abc import Sequence
from math import prod

import numpy as np

from isa_db.execution.arguments import Arguments, Given, refusal
from isa_db.execution.kernel import Image, Kernel
from isa_db.execution.regions import PRIVATE_APERTURE, SHARED_APERTURE, AddressSpace, Region
from isa_db.objects.elf_format import aligned

Size = int | Sequence[int]

AXES = "xyz"
DYNAMIC_STACK = 4096
"""The bytes that each lane gets beyond its fixed scratch, where the descriptor says that the stack may grow."""

_MOST_ALONG_AN_AXIS = (1 << 32) - 1  # work-items
_MOST_SCRATCH = 1 << 18  # bytes for each lane
_LANES_IN_A_BATCH = 1 << 16
_BYTES_IN_A_BATCH = 1 << 26  # of registers, scratch and LDS
_SCRATCH_ALIGNMENT = _LDS_ALIGNMENT = 16
_PACKET = struct.Struct("<HH3H2x3IIIQQ16x")  # HSA's kernel dispatch packet
_KERNEL_DISPATCH = 2
_QUEUE = struct.Struct("<64xII184x")  # Kernels without aperture registers read them from amd_queue_t.


class Launch:
    def __init__(self, kernel: Kernel, given: Sequence[Given], groups: Size, threads: Size, lds: int) -> None:
        self.kernel = kernel
        self.machine = machine = kernel.machine
        self.groups, self.threads = self._three("groups", groups), self._three("threads", threads)
        self._check_threads()
        if not isinstance(lds, int | np.integer) or lds < 0:
            raise refusal(kernel, f"lds must be a whole number of bytes, not {lds!r}")
        self.space = AddressSpace()
        self.arguments = Arguments(kernel, given, self.space, int(lds))
        self.lds_size = self.arguments.lds
        if self.lds_size > (most := self._limit("lds_bytes_per_workgroup")):
            parts = f"{kernel.descriptor.lds:,} of them the kernel's own"
            raise refusal(kernel, f"{self.lds_size:,} bytes of LDS, {parts}, pass the {most:,} of {machine.name}")
        self.lds_stride = aligned(self.lds_size, _LDS_ALIGNMENT)
        stack = DYNAMIC_STACK * kernel.descriptor.values["uses_dynamic_stack"]
        self.scratch_size = aligned(kernel.descriptor.scratch + stack, _SCRATCH_ALIGNMENT)
        if self.scratch_size > _MOST_SCRATCH:
            raise refusal(kernel, f"{self.scratch_size:,} bytes of scratch for each lane pass {_MOST_SCRATCH:,}")
        self.image = Image(kernel, self.space)
        self.waves_per_group = -(-prod(self.threads) // machine.wave)
        self.groups_per_batch = self._groups_per_batch()
        lanes = self.groups_per_batch * self.waves_per_group * machine.wave
        self.scratch = self.space.add("scratch", np.zeros(lanes * self.scratch_size, np.uint8))
        self.queue = self._constant("the queue", _QUEUE.pack(SHARED_APERTURE >> 32, PRIVATE_APERTURE >> 32))
        self.packet = self._constant("the dispatch packet", self._packet())
        self.arguments.fill_hidden(self._hidden_arguments())

    @property
    def dimensions(self) -> int:
        return max((axis + 1 for axis in range(3) if self.groups[axis] * self.threads[axis] > 1), default=1)

    def name_wave(self, number: int) -> str:
        """`number` counts through the grid, with x fastest."""
        group, wave = divmod(number, self.waves_per_group)
        place = group % self.groups[0], group // self.groups[0] % self.groups[1], group // prod(self.groups[:2])
        axes = max((axis + 1 for axis in range(3) if self.groups[axis] > 1), default=1)
        return f"wave {wave} of workgroup {','.join(map(str, place[:axes]))}"

    def _three(self, name: str, size: Size) -> tuple[int, ...]:
        try:
            counts = [operator.index(each) for each in (size if isinstance(size, Sequence) else [size])]
        except TypeError:
            counts = []
        if not 1 <= len(counts) <= len(AXES) or min(counts) < 1:
            raise refusal(self.kernel, f"{name} must be one to three whole numbers, each at least 1, not {size!r}")
        return (*counts, 1, 1)[: len(AXES)]

    def _limit(self, name: str) -> int:
        if name not in self.machine.limits:
            raise refusal(self.kernel, f"isadb does not know the {name} of {self.machine.name}")
        return self.machine.limits[name]

    def _check_threads(self) -> None:
        kernel, count = self.kernel, prod(self.threads)
        if count > (most := self._limit("workgroup_size")):
            raise refusal(kernel, f"a workgroup of {count:,} threads passes the {most:,} of {self.machine.name}")
        if count > (most := kernel.declaration.noted(".max_flat_workgroup_size") or count):
            raise refusal(kernel, f"a workgroup of {count:,} threads passes the {most:,} that {kernel.name} allows")
        required = (kernel.declaration.metadata or {}).get(".reqd_workgroup_size")
        if kernel.declaration.required_workgroup_size and required != list(self.threads):
            raise refusal(kernel, f"{kernel.name} needs workgroups of {','.join(map(str, required or ()))} threads")
        for axis, groups, threads in zip(AXES, self.groups, self.threads, strict=True):
            if groups * threads > _MOST_ALONG_AN_AXIS:
                raise refusal(kernel, f"a grid has at most {_MOST_ALONG_AN_AXIS:,} threads along {axis}")

    def _groups_per_batch(self) -> int:
        lanes = self.waves_per_group * self.machine.wave
        size = lanes * (4 * self.kernel.descriptor.vgprs + self.scratch_size) + self.lds_stride
        return max(min(prod(self.groups), _LANES_IN_A_BATCH // lanes, _BYTES_IN_A_BATCH // size), 1)

    def _constant(self, name: str, data: bytes) -> Region:
        return self.space.add(name, np.frombuffer(data, np.uint8))

    def _packet(self) -> bytes:
        grid = (groups * threads for groups, threads in zip(self.groups, self.threads, strict=True))
        sizes = self.scratch_size, self.lds_size
        addresses = self.image.region.base, self.arguments.segment.base
        return _PACKET.pack(_KERNEL_DISPATCH, self.dimensions, *self.threads, *grid, *sizes, *addresses)

    def _hidden_arguments(self) -> dict[str, int]:
        return {
            **{f"block_count_{axis}": count for axis, count in zip(AXES, self.groups, strict=True)},
            **{f"group_size_{axis}": count for axis, count in zip(AXES, self.threads, strict=True)},
            "grid_dims": self.dimensions,
            "dynamic_lds_size": self.lds_size - self.kernel.descriptor.lds,
            "shared_base": SHARED_APERTURE >> 32,
            "private_base": PRIVATE_APERTURE >> 32,
            "queue_ptr": self.queue.base,
        }

"""Loads, stores and atomics of many lanes at once. Every address is checked before anything is touched."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple, Self

import numpy as np

from isa_db.execution.arrays.graph import Array
from isa_db.execution.faults import Fault, Rule, unsupported
from isa_db.execution.regions import PRIVATE_APERTURE, SHARED_APERTURE, SLOT_BITS, AddressSpace, Region
from isa_db.execution.waves import Waves

WORD_BYTES = 4
_SHARED_SCRATCH_BITS = 58  # below the aperture, where a flat address names any wave's scratch
_LANE_LSB = 52  # in such an address of a wave32; a wave64 starts one lower


class Use(Enum):
    LOAD = auto()
    STORE = auto()
    ATOMIC = auto()

    @property
    def verb(self) -> str:
        return {Use.LOAD: "reads", Use.STORE: "writes", Use.ATOMIC: "updates"}[self]


class Request(NamedTuple):
    """What a formula asks of memory, apart from its arrays."""

    use: Use
    space: str
    size: int  # bytes for each lane
    is_scalar: bool


class Access(NamedTuple):
    """The part of a request that goes to one region."""

    region: Region
    offsets: Array
    lanes: Array | None  # their places among all lanes of the waves, in order; None for all
    size: int
    start: int = 0  # within each lane's bytes


Watcher = Callable[[Waves, Request, Access, Array | None], None]
"""Is told of each access before it is made, with the bytes of a store."""
Update = Callable[[Array, Array, Sequence[Array]], tuple[Array, Array, Array]]
"""From the old bytes, offsets and operands of lanes: what each lane finds, and the last offsets and bytes."""


class Memory:
    """As one batch sees it. Scratch is laid out as swizzled buffers have it: a word of each lane in turn."""

    def __init__(self, space: AddressSpace, lds: Region, lds_size: int, scratch: Region, scratch_size: int) -> None:
        self.space = space
        self.lds = lds
        self.lds_size = lds_size  # of each workgroup
        self.scratch = scratch
        self.scratch_size = scratch_size  # of each lane
        self.watchers: list[Watcher] = []

    @classmethod
    def like(cls, other: Memory) -> Self:
        """With the same regions, but no watchers."""
        return cls(other.space, other.lds, other.lds_size, other.scratch, other.scratch_size)

    def takes_at_once(self, are_alike: bool) -> bool:
        """Whether to make one access of neighbouring words, given whether the same lanes want them all."""
        return are_alike

    def load(self, waves: Waves, request: Request, address: Array, mask: Array | None) -> Array:
        """Gives an array of waves, lanes and words. What is narrower than a word is not widened."""
        shape = waves.shape_of(request.is_scalar)
        rows = np.zeros((0, 0), np.uint8)
        for access in self._accesses(waves, request, address, mask, None):
            rows = _placed(rows, self._read(access), access, shape, request.size)
        return _as_words(rows, shape, request.size)

    def store(self, waves: Waves, request: Request, address: Array, mask: Array | None, *words: Array) -> None:
        size = request.size
        data = np.empty((*waves.shape_of(request.is_scalar), len(words)), f"u{min(size, WORD_BYTES)}")
        for index, word in enumerate(words):
            data[:, :, index] = word
        rows = data.view(np.uint8).reshape(-1, size)
        for access in self._accesses(waves, request, address, mask, rows):
            self._write(access, _part(rows, access))

    def update(
        self, waves: Waves, request: Request, address: Array, mask: Array | None, update: Update, *operands: Array
    ) -> Array:
        shape = waves.shape_of(request.is_scalar)
        flat = [np.broadcast_to(operand, shape).ravel() for operand in operands]
        rows = np.zeros((0, 0), np.uint8)
        for access in self._accesses(waves, request, address, mask, None):
            if access.size != request.size:
                raise unsupported("no manual says what an atomic does that spans words of scratch")
            chosen = flat if access.lanes is None else [operand[access.lanes] for operand in flat]
            rows = _placed(rows, self._update(access, update, chosen), access, shape, request.size)
        return _as_words(rows, shape, request.size)

    def _read(self, access: Access) -> Array:
        return access.region.read(access.offsets, access.size)

    def _write(self, access: Access, rows: Array) -> None:
        access.region.write(access.offsets, rows)

    def _update(self, access: Access, update: Update, operands: Sequence[Array]) -> Array:
        found, offsets, last = update(self._read(access), access.offsets, operands)
        self._write(access._replace(offsets=offsets), last)
        return found

    def _accesses(
        self, waves: Waves, request: Request, address: Array, mask: Array | None, rows: Array | None
    ) -> list[Access]:
        shape = waves.shape_of(request.is_scalar)
        addresses = (address if address.shape == shape else np.broadcast_to(address, shape)).ravel()
        lanes = None
        if mask is not None and not mask.all():
            lanes = np.flatnonzero(np.broadcast_to(mask, shape))
            addresses = addresses[lanes]
        if not addresses.size:
            return []
        accesses = list(_Locator(self, waves, request).locate(addresses, lanes))
        for watcher in self.watchers:
            for access in accesses:
                watcher(waves, request, access, None if rows is None else _part(rows, access))
        return accesses


def _part(rows: Array, access: Access) -> Array:
    chosen = rows if access.lanes is None else rows.take(access.lanes, axis=0)
    return chosen[:, access.start : access.start + access.size]


def _placed(rows: Array, part: Array, access: Access, shape: tuple[int, int], size: int) -> Array:
    if access.lanes is None and access.size == size:
        return part
    if not rows.size:
        rows = np.zeros((shape[0] * shape[1], size), np.uint8)
    items = np.ndarray((len(rows),), f"V{access.size}", rows.data, access.start, (size,))
    items[slice(None) if access.lanes is None else access.lanes] = part.view(items.dtype).ravel()
    return rows


def _as_words(rows: Array, shape: tuple[int, int], size: int) -> Array:
    if not rows.size:
        rows = np.zeros((shape[0] * shape[1], size), np.uint8)
    return rows.view(f"u{min(size, WORD_BYTES)}").reshape(*shape, -1)


class _Locator:
    """Finds the regions of one request."""

    def __init__(self, memory: Memory, waves: Waves, request: Request) -> None:
        self._memory = memory
        self._waves = waves
        self._request = request
        self._width = waves.shape_of(request.is_scalar)[1]

    def locate(self, addresses: Array, lanes: Array | None) -> Iterator[Access]:
        match self._request.space:
            case "memory":
                return self._in_memory(addresses, lanes)
            case "lds":
                return self._in_lds(addresses, lanes)
            case "scratch":
                return self._in_scratch(addresses, lanes)
            case "flat":
                return self._in_any(addresses, lanes)
        raise unsupported(f"isadb gives a kernel no {self._request.space.upper()}")

    def _in_any(self, addresses: Array, lanes: Array | None) -> Iterator[Access]:
        if int(addresses.max()) < SHARED_APERTURE:
            yield from self._in_memory(addresses, lanes)
            return
        is_lds = addresses >> 32 == SHARED_APERTURE >> 32
        shift = _SHARED_SCRATCH_BITS if self._waves.batch.has_shared_scratch else 32
        is_scratch = addresses >> shift == PRIVATE_APERTURE >> shift
        offsets = addresses.astype(np.uint32)
        if shift == _SHARED_SCRATCH_BITS:
            offsets = self._own_scratch_offsets(addresses, lanes, is_scratch)
        for locate, values, is_chosen in (
            (self._in_lds, addresses.astype(np.uint32), is_lds),
            (self._in_scratch, offsets, is_scratch),
            (self._in_memory, addresses, ~(is_lds | is_scratch)),
        ):
            if is_chosen.any():
                yield from locate(*_chosen(values, lanes, is_chosen))

    def _own_scratch_offsets(self, addresses: Array, lanes: Array | None, is_scratch: Array) -> Array:
        places = self._places(lanes)
        waves, lane = self._waves.indexes[places // self._width], (places % self._width).astype(np.uint64)
        lane_lsb = _LANE_LSB - self._width // 64
        offsets = addresses - self._waves.batch.flat_scratch_bases[waves] - (lane << lane_lsb)
        if (is_foreign := is_scratch & (offsets >> lane_lsb != 0)).any():
            raise self._fault(lanes, is_foreign, "of another lane's scratch", Rule.UNSUPPORTED)
        return np.asarray(offsets)

    def _in_memory(self, addresses: Array, lanes: Array | None) -> Iterator[Access]:
        memory, size = self._memory, self._request.size
        least, greatest = int(addresses.min()), int(addresses.max())
        if least >> SLOT_BITS != greatest >> SLOT_BITS:
            slots = addresses >> SLOT_BITS
            for slot in np.unique(slots):
                yield from self._in_memory(*_chosen(addresses, lanes, slots == slot))
            return
        region = memory.space.around(least)
        start, end = (region.base, region.base + len(region.data)) if region else (0, 0)
        if region is None or least < start or greatest + size > end:
            is_outside = (addresses < start) | (addresses > max(end - size, 0)) | (region is None)
            if region and self._request.is_scalar and least >= start and greatest + size < end + WORD_BYTES:
                yield from self._to_the_end(region, addresses.view(np.int64) - start, lanes)
                return
            address = int(addresses[is_outside.argmax()])
            raise self._fault(lanes, is_outside, f"at {address:#x}: {memory.space.describe_miss(address)}")
        offsets = addresses.view(np.int64) - start
        if region is memory.scratch:
            own = self._each_lane(self._waves.indexes, lanes)
            if (is_foreign := offsets // (memory.scratch_size * self._waves.lanes) != own).any():
                raise self._fault(lanes, is_foreign, f"outside its {memory.scratch_size:,} bytes of scratch")
        if self._request.use is not Use.LOAD and not region.data.flags.writeable:
            raise self._fault(lanes, np.asarray(True), f"of {region.name}, which is read-only")
        yield Access(region, offsets, lanes, size)

    def _to_the_end(self, region: Region, offsets: Array, lanes: Array | None) -> Iterator[Access]:
        """Compilers read a last byte or two with a scalar load of their whole word."""
        if self._request.use is not Use.LOAD:
            raise self._fault(lanes, offsets == offsets.max(), f"past the end of {region.name}")
        for byte in range(self._request.size):
            if (is_inside := offsets + byte < len(region.data)).any():
                yield Access(region, *_chosen(offsets + byte, lanes, is_inside), 1, byte)

    def _in_lds(self, addresses: Array, lanes: Array | None) -> Iterator[Access]:
        memory = self._memory
        self._require_within(addresses, lanes, memory.lds_size, "LDS, of which the workgroup has")
        starts = self._waves.lds_starts
        if lanes is None:
            offsets = (addresses.reshape(-1, self._width).astype(np.int64) + starts[:, None]).ravel()
        else:
            offsets = addresses.astype(np.int64) + starts[lanes // self._width]
        yield Access(memory.lds, offsets, lanes, self._request.size)

    def _in_scratch(self, addresses: Array, lanes: Array | None) -> Iterator[Access]:
        memory, size, wave = self._memory, self._request.size, self._waves.lanes
        self._require_within(addresses, lanes, memory.scratch_size, "scratch, of which a lane has")
        starts = self._each_lane(self._waves.indexes, lanes) * (memory.scratch_size * wave)
        starts += self._places(lanes) % self._width * WORD_BYTES
        unit = min(size, WORD_BYTES)
        unit = 1 if np.bitwise_or.reduce(addresses) % unit else unit
        for start in range(0, size, unit):
            own = addresses.astype(np.int64) + start
            within = own & (WORD_BYTES - 1)
            yield Access(memory.scratch, starts + (own - within) * wave + within, lanes, unit, start)

    def _require_within(self, addresses: Array, lanes: Array | None, limit: int, what: str) -> None:
        if int(addresses.max()) + self._request.size > limit:
            is_outside = addresses.astype(np.float64) + self._request.size > limit
            raise self._fault(lanes, is_outside, f"at byte {addresses[is_outside.argmax()]:,} of {what} {limit:,}")

    def _places(self, lanes: Array | None) -> Array:
        return np.arange(self._waves.count * self._width) if lanes is None else lanes

    def _each_lane(self, of_waves: Array, lanes: Array | None) -> Array:
        return of_waves.repeat(self._width) if lanes is None else of_waves[lanes // self._width]

    def _fault(self, lanes: Array | None, is_wrong: Array, where: str, rule: Rule = Rule.BOUNDS) -> Fault:
        request = self._request
        row, lane = divmod(int(self._places(lanes)[is_wrong.argmax()]), self._width)
        message = f"{request.use.verb} {request.size} byte{'s' * (request.size > 1)} {where}"
        return Fault(rule, message, int(self._waves.indexes[row]), None if request.is_scalar else lane)


def _chosen(values: Array, lanes: Array | None, is_chosen: Array) -> tuple[Array, Array | None]:
    if is_chosen.all():
        return values, lanes
    return values[is_chosen], np.flatnonzero(is_chosen) if lanes is None else lanes[is_chosen]

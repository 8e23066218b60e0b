"""The address space that a kernel sees. Its regions lie far apart, so that a stray address reaches none of them."""

from typing import Any

import numpy as np

from isa_db.errors import IsadbError
from isa_db.execution.arrays.graph import Array

SLOT_BITS = 36
"""Each region has a slot of addresses to itself, and starts in the middle of it."""
SHARED_APERTURE = 0x1000 << 48
PRIVATE_APERTURE = 0x2000 << 48

_MOST_BYTES = 1 << (SLOT_BITS - 1)
_MOST_REGIONS = 1 << (47 - SLOT_BITS)  # so that a buffer descriptor can hold any address
_WIDEST_ITEM = 16


class Region:
    def __init__(self, name: str, data: Array, base: int = 0) -> None:
        self.name = name
        self.data = data  # of uint8
        self.base = base
        self._items: dict[tuple[int, bool], Array] = {}

    def read(self, offsets: Array, size: int) -> Array:
        """A row of `size` bytes for each offset."""
        items, indexes = self._indexed(offsets, size)
        found = items.take(indexes) if items.flags.c_contiguous else items[indexes]
        return found.view(np.uint8).reshape(-1, size)

    def write(self, offsets: Array, rows: Array) -> None:
        """Of rows that clash, the last wins."""
        items, indexes = self._indexed(offsets, rows.shape[1])
        items[indexes] = np.ascontiguousarray(rows).view(items.dtype).reshape(indexes.shape)

    def _indexed(self, offsets: Array, size: int) -> tuple[Array, Array]:
        """numpy is several times faster on aligned items. The others come from a view with one at every byte."""
        unit = min(size & -size, _WIDEST_ITEM)
        is_aligned = not np.bitwise_or.reduce(offsets) % unit
        if not is_aligned:
            unit = size
        if (unit, is_aligned) not in self._items:
            step = unit if is_aligned else 1
            dtype: Any = f"u{unit}" if unit in (1, 2, 4, 8) else f"V{unit}"
            count = (len(self.data) - unit) // step + 1
            self._items[unit, is_aligned] = np.ndarray((count,), dtype, self.data.data, strides=(step,))
        indexes = offsets >> (unit.bit_length() - 1) if is_aligned else offsets
        return self._items[unit, is_aligned], indexes if unit == size else indexes[:, None] + np.arange(size // unit)


class AddressSpace:
    def __init__(self) -> None:
        self._regions: list[Region | None] = [None]  # null lies in the first slot
        self.buffers: list[Region] = []  # those of the user's arguments

    def add(self, name: str, data: Array) -> Region:
        if len(data) > _MOST_BYTES:
            raise IsadbError(f"{name} has {len(data):,} bytes, and a buffer may have {_MOST_BYTES:,}")
        if len(self._regions) == _MOST_REGIONS:
            raise IsadbError(f"there are more than {_MOST_REGIONS:,} buffers")
        region = Region(name, data, (len(self._regions) << SLOT_BITS) + _MOST_BYTES)
        self._regions.append(region)
        return region

    def around(self, address: int) -> Region | None:
        slot = address >> SLOT_BITS
        return self._regions[slot] if slot < len(self._regions) else None

    def describe_miss(self, address: int) -> str:
        """Where an address lies that no region holds."""
        region = self.around(address)
        if region is None and address < 1 << 32:
            return "which is null" if address == 0 else f"{address:,} bytes past null"
        if region is None:
            nearest = min(self.buffers, key=lambda each: abs(each.base - address), default=None)
            return "far from every buffer" + (f"; the nearest is {nearest.name}" if nearest else "")
        offset = address - region.base
        place = f"{-offset:,} bytes before the start" if offset < 0 else f"byte {offset:,}"
        return f"{place} of {region.name}, which has {len(region.data):,} bytes"

"""The registers of many waves as arrays, and the waves among them that stand at one instruction."""

from typing import Any, Protocol

import numpy as np

from isa_db.codec.instruction import RegisterFile, RegisterRange
from isa_db.execution.arrays.graph import Array
from isa_db.execution.arrays.integers import WORD, blend
from isa_db.execution.barriers import Barriers
from isa_db.execution.faults import unsupported

SGPRS, TTMPS = 128, 16
_PAIRS = "vcc", "exec", "flat_scratch", "xnack_mask", "flat_scratch_base"
_NAMED = (*(f"{pair}_{half}" for pair in _PAIRS for half in ("lo", "hi")), "m0", "scc", "sched_mode")
SCALAR_NAMES = (*(f"s{number}" for number in range(SGPRS)), *(f"ttmp{number}" for number in range(TTMPS)), *_NAMED)
SCALAR_ROWS = {name: row for row, name in enumerate(SCALAR_NAMES)}
EXEC = SCALAR_ROWS["exec_lo"]

_ALL_LANES = 0xFFFFFFFF
_WORKGROUP_BARRIER, _CLUSTER_BARRIER = -1, -3


def is_vector(register: RegisterRange) -> bool:
    return register.file in (RegisterFile.VGPR, RegisterFile.AGPR)


def unpack_lanes(*words: Array) -> Array:
    """From the words of a mask, to a bool for each lane."""
    joined = np.stack(np.broadcast_arrays(*words), axis=-1) if len(words) > 1 else np.ascontiguousarray(words[0])
    return np.unpackbits(joined.ravel().view(np.uint8), bitorder="little").view(bool).reshape(-1, WORD * len(words))


def pack_lanes(waves: "Waves", bits: Array, active: Array | None) -> Array:
    bits = bits if active is None else bits & active
    if bits.shape != (shape := (waves.count, waves.lanes)):
        bits = np.broadcast_to(bits, shape)
    return np.packbits(bits, axis=None, bitorder="little").view(np.uint32).reshape(waves.count, -1)


class BatchState(Protocol):
    """What instructions reach of a batch."""

    lanes: int
    time: int
    vectors: Array
    scalars: Array
    lds_starts: Array
    flat_scratch_bases: Array
    has_shared_scratch: bool
    barriers: Barriers

    @property
    def memory(self) -> Any:
        """Its `Memory`, which is built on `Waves`."""


class Waves:
    """Some of a batch's waves. A vector register is an array of waves and lanes, and a scalar one has one column.

    An instruction that steers them leaves its wish here, for the scheduler.
    """

    def __init__(self, batch: BatchState, indexes: Array) -> None:
        self.batch = batch
        self.indexes = indexes  # ascending
        self.count = len(indexes)
        self.lanes = batch.lanes
        first, last = int(indexes[0]), int(indexes[-1])
        # A slice gives views, which spares a copy of each register that is read.
        self.rows: Any = slice(first, last + 1) if last - first + 1 == self.count else indexes
        self.lds_starts = batch.lds_starts[self.rows]
        self.targets: Array | None = None
        self.modes: Array | None = None
        self.has_ended = self.is_waiting = False
        self._vectors, self._scalars = batch.vectors, batch.scalars
        self._active: list[Array | None] = []

    def shape_of(self, is_scalar: bool) -> tuple[int, int]:
        return self.count, 1 if is_scalar else self.lanes

    def active(self) -> Array | None:
        """None if every lane is."""
        if not self._active:
            words = self._scalars[EXEC : EXEC + self.lanes // WORD, self.rows]
            self._active.append(None if words.min() == _ALL_LANES else unpack_lanes(*words))
        return self._active[0]

    def forget_active(self) -> None:
        self._active.clear()

    def vector(self, first: int, index: int) -> Array:
        return self._vectors[first + index, self.rows]  # type: ignore[no-any-return]

    def scalar(self, first: int, index: int) -> Array:
        return self._scalars[first + index, self.rows]  # type: ignore[no-any-return]

    def set_vector(self, first: int, index: int, value: Array, active: Array | None) -> None:
        place = first + index, self.rows
        self._vectors[place] = value if active is None else blend(active, value, self._vectors[place])

    def set_scalar(self, first: int, index: int, value: Array) -> None:
        self._scalars[first + index, self.rows] = value[:, :1] if value.ndim == 2 else value

    def detached(self, value: Array) -> Array:
        return value.copy() if value.base is self._vectors or value.base is self._scalars else value

    def vector_at(self, first: int, distance: Array) -> Array:
        return self._at(self._vectors, len(self._vectors), first, distance)

    def scalar_at(self, first: int, distance: Array) -> Array:
        return self._at(self._scalars, SGPRS, first, distance)

    def set_vector_at(self, first: int, distance: Array, value: Array, active: Array | None) -> None:
        merged = value if active is None else blend(active, value, self.vector_at(first, distance))
        self._set_at(self._vectors, len(self._vectors), first, distance, merged)

    def set_scalar_at(self, first: int, distance: Array, value: Array) -> None:
        self._set_at(self._scalars, SGPRS, first, distance, _first(value))

    def clock(self) -> Array:
        return np.array(self.batch.time, np.uint64)

    def jump(self, targets: Array) -> None:
        self.targets = targets

    def set_mode(self, modes: Array) -> None:
        self.modes = modes

    def end(self) -> None:
        self.has_ended = True

    def signal(self, barrier: Array) -> Array:
        """Gives whether each wave is the first of its workgroup to arrive."""
        return self.batch.barriers.signal(self.indexes)[:, None] if _is_workgroups(barrier) else np.asarray(False)

    def wait(self, barrier: Array) -> None:
        self.is_waiting = _is_workgroups(barrier)

    def _moved(self, count: int, first: int, distance: Array) -> tuple[Array, Array]:
        rows = np.broadcast_to(_first(distance), (self.count, 1)).ravel().astype(np.int64) + first
        return rows, (rows >= 0) & (rows < count)

    def _at(self, file: Array, count: int, first: int, distance: Array) -> Array:
        """Past the end of its registers, the hardware reads the first and writes none."""
        rows, is_inside = self._moved(count, first, distance)
        return file[rows * is_inside, self.indexes]  # type: ignore[no-any-return]

    def _set_at(self, file: Array, count: int, first: int, distance: Array, value: Array) -> None:
        rows, is_inside = self._moved(count, first, distance)
        file[rows[is_inside], self.indexes[is_inside]] = np.broadcast_to(value, (self.count, file.shape[2]))[is_inside]


def _first(value: Array) -> Array:
    """Where a vector instruction writes a scalar register, all lanes agree."""
    return value[:, :1] if value.ndim == 2 else value


def _is_workgroups(barrier: Array) -> bool:
    """A launch has no clusters, and then their barrier does nothing."""
    numbers = {(number + 128) % 256 - 128 for number in np.ravel(barrier).tolist()}
    if numbers not in ({_WORKGROUP_BARRIER}, {_CLUSTER_BARRIER}):
        raise unsupported(f"isadb runs only the workgroup's barrier, and not barrier {max(numbers)}")
    return numbers == {_WORKGROUP_BARRIER}

"""Finds where a value that nothing wrote makes a difference.

Compiled code copies, packs and saves unset registers all the time, so a read alone proves nothing. Each instruction
runs a second time, on a twin of the batch whose registers, LDS and scratch began with other bits. Where the twins
differ in an address, a branch or what they store to a buffer, the finding names the read that began it.
"""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from isa_db.errors import IsadbError
from isa_db.execution.arrays.graph import Array
from isa_db.execution.barriers import Barriers
from isa_db.execution.batch import Batch
from isa_db.execution.faults import Fault, Rule
from isa_db.execution.memory import Access, Memory, Request, Update, Use
from isa_db.execution.program import Step
from isa_db.execution.regions import Region
from isa_db.execution.sanitizer.footprints import Footprints
from isa_db.execution.sanitizer.ledger import Ledger
from isa_db.execution.scheduler import Observer
from isa_db.execution.waves import EXEC, Waves

_FILLER = 0x7F7FFFFF  # Beside 0, it is on the other side of nearly every comparison, as an integer or a float.

_Call = tuple[Array, Array | None, list[Access], Array | None]


class _TwinBarriers(Barriers):
    def __init__(self, first: Barriers) -> None:
        self._first = first

    def signal(self, waves: Array) -> Array:
        return self._first.last_firsts


class _RecordingMemory(Memory):
    """Keeps what an instruction did, for the twin to follow."""

    calls: deque[_Call]
    updates: deque[tuple[Sequence[Array], Array]]
    took_at_once = False

    def takes_at_once(self, are_alike: bool) -> bool:
        self.took_at_once = are_alike
        return are_alike

    def _accesses(
        self, waves: Waves, request: Request, address: Array, mask: Array | None, rows: Array | None
    ) -> list[Access]:
        accesses = super()._accesses(waves, request, address, mask, rows)
        self.calls.append((address.copy(), mask, accesses, rows))
        return accesses

    def _update(self, access: Access, update: Update, operands: Sequence[Array]) -> Array:
        self.updates.append(([each.copy() for each in operands], super()._update(access, update, operands)))
        return self.updates[-1][1]


class _TwinMemory(Memory):
    """Goes to the same places as the first. It has its own LDS and scratch, and only compares what goes elsewhere."""

    first: _RecordingMemory
    differs: Callable[[str, Array, int], None]  # what does, in which lanes, and how many of them a wave has
    visit: Callable[[Request, Access, Access, Array | None, Array | None], None]

    def takes_at_once(self, are_alike: bool) -> bool:
        return self.first.took_at_once

    def _accesses(
        self, waves: Waves, request: Request, address: Array, mask: Array | None, rows: Array | None
    ) -> list[Access]:
        first_address, first_mask, accesses, first_rows = self.first.calls.popleft()
        self._shape = shape = waves.shape_of(request.is_scalar)
        is_on, is_first_on = (np.True_ if each is None else each for each in (mask, first_mask))
        is_astray = (is_on != is_first_on) | (is_on & (address != first_address))
        self.differs("an address", np.flatnonzero(np.broadcast_to(is_astray, shape)), shape[1])
        own = {self.first.lds: self.lds, self.first.scratch: self.scratch}
        for access in accesses:
            if access.region in own:
                self.visit(request, access, access._replace(region=own[access.region]), first_rows, rows)
            elif rows is not None and first_rows is not None:
                self._compare(access, (rows != first_rows).any(axis=1)[_lanes(access)])
        return [access._replace(region=own.get(access.region, access.region)) for access in accesses]

    def _write(self, access: Access, rows: Array) -> None:
        if access.region in (self.lds, self.scratch):
            super()._write(access, rows)

    def _update(self, access: Access, update: Update, operands: Sequence[Array]) -> Array:
        first_operands, found = self.first.updates.popleft()
        if access.region in (self.lds, self.scratch):
            return super()._update(access, update, operands)
        for own, first in zip(operands, first_operands, strict=True):
            self._compare(access, own != first)
        return found

    def _compare(self, access: Access, differs: Array) -> None:
        self.differs(f"what is stored to {access.region.name}", _lanes(access)[differs], self._shape[1])


def _lanes(access: Access) -> Array:
    return np.arange(len(access.offsets)) if access.lanes is None else access.lanes


class Unwritten(Observer):
    """An origin is the number of a read that met something unwritten. Registers and memory hold that of their value."""

    def __init__(self, footprints: Footprints, report: Callable[[Step, Fault], None]) -> None:
        self._footprints = footprints
        self._report = report
        self._reads: list[tuple[Step, str]] = []
        self._numbers: dict[tuple[Step, str], int] = {}

    def start(self, batch: Batch) -> None:
        self._batch, self._twin = batch, Batch(batch.launch, batch.first_group, _FILLER)
        first = batch.memory = _RecordingMemory.like(batch.memory)
        first.calls, first.updates = deque(), deque()
        twin = self._twin.memory = _TwinMemory.like(self._twin.memory)
        twin.first, twin.differs, twin.visit = first, self._differs, self._visit
        self._first = first
        self._twin.barriers = _TwinBarriers(batch.barriers)
        self._origins = np.zeros((self._footprints.rows, batch.count), np.int32)
        self._ledgers: dict[Region, Ledger] = {}
        self._waves: Waves | None = None

    def before(self, step: Step, waves: Waves) -> None:
        if waves is not self._waves:
            self._waves, self._twins = waves, Waves(self._twin, waves.indexes)
        self._step, self._active = step, waves.active()
        self._causes = np.zeros(waves.count, np.int32)  # for each wave, the origin of what the instruction reads
        for row in self._footprints[step].reads if step.routine else ():
            if (differs := self._differing(row, waves)) is not None:
                origins = self._origins[row, waves.rows]
                is_first = differs & (origins == 0) & (self._causes == 0)
                self._causes = np.where(differs & (origins != 0), origins, self._causes)
                self._causes[is_first] = self._origin(self._footprints.name_of(row))

    def after(self, step: Step, waves: Waves) -> None:
        if not step.routine:
            return
        self._twin.time, twins = self._batch.time, self._twins
        with suppress(Fault, IsadbError):
            step.routine(twins, *step.arguments)
        self._first.calls.clear()
        self._first.updates.clear()
        if waves.targets is not None and twins.targets is not None:
            self._differs("a branch", np.flatnonzero(waves.targets != twins.targets), 1)
        for row in self._footprints[step].writes:
            is_stale = self._differing(row, waves, self._origins[row, waves.rows].any())
            self._origins[row, waves.rows] = np.where(self._causes, self._causes, self._kept(row, waves, is_stale))
            if row - self._footprints.vector_rows in (EXEC, EXEC + 1):
                self._follow_exec(row, waves)

    def _kept(self, row: int, waves: Waves, is_stale: Array | None) -> Array | int:
        return 0 if is_stale is None else self._origins[row, waves.rows] * is_stale

    def _follow_exec(self, row: int, waves: Waves) -> None:
        """The twin must run the same lanes, or all that follows would differ."""
        if (
            differs := self._differing(row, waves)
        ) is not None and row - self._footprints.vector_rows - EXEC < waves.lanes // 32:
            self._differs("which lanes run", np.flatnonzero(differs), 1)
            self._twin.scalars[EXEC : EXEC + 2, waves.rows] = self._batch.scalars[EXEC : EXEC + 2, waves.rows]
            self._twins.forget_active()

    def _differing(self, row: int, waves: Waves, of_all_lanes: bool | None = None) -> Array | None:
        """In which waves the twins' register differs. None for none, or if `of_all_lanes` is false."""
        if of_all_lanes is not None and not of_all_lanes:
            return None
        scalar_row = row - self._footprints.vector_rows
        if scalar_row >= 0:
            differs = waves.scalar(scalar_row, 0) != self._twins.scalar(scalar_row, 0)
        else:
            differs = waves.vector(row, 0) != self._twins.vector(row, 0)
            differs = differs if of_all_lanes or self._active is None else differs & self._active
        return differs.any(axis=1) if differs.any() else None

    def _origin(self, what: str) -> int:
        if (self._step, what) not in self._numbers:
            self._reads.append((self._step, what))
            self._numbers[self._step, what] = len(self._reads)
        return self._numbers[self._step, what]

    def _visit(
        self, request: Request, access: Access, own: Access, first_rows: Array | None, rows: Array | None
    ) -> None:
        """Passes origins to and from LDS or scratch."""
        region, waves = access.region, _lanes(access) // self._twins.shape_of(request.is_scalar)[1]
        if request.use is Use.STORE:
            if region not in self._ledgers and self._causes.any():
                self._ledgers[region] = Ledger(len(region.data), pages=1, dtype=np.int32)
            if ledger := self._ledgers.get(region):
                entries = ledger.entries(access)
                ledger.pages[0][entries] = self._causes[waves][:, None]
            return
        differs = region.read(access.offsets, access.size) != own.region.read(access.offsets, access.size)
        if request.use is Use.ATOMIC:  # The first has changed its bytes already.
            differs = own.region.read(access.offsets, access.size).view(np.uint16) == _FILLER >> 16
        if differs.any():
            lanes, origins = differs.any(axis=1), np.zeros(len(waves), np.int32)
            if ledger := self._ledgers.get(region):
                entries = ledger.entries(access)
                origins = ledger.pages[0][entries].max(axis=1)
            self._causes[waves[lanes]] = np.where(origins, origins, self._origin(region.name))[lanes]

    def _differs(self, what: str, lanes: Array, width: int) -> None:
        if not lanes.size or self._waves is None:
            return
        row, lane = divmod(int(lanes[0]), width)
        step, source = self._reads[self._causes[row] - 1] if self._causes[row] else (self._step, "a register")
        fault = Fault(
            Rule.UNINITIALIZED,
            f"reads {source} where nothing has written, and {what} depends on it",
            int(self._waves.indexes[row]),
            lane if width > 1 and step is self._step else None,
        )
        fault.effect = self._step.address
        self._report(step, fault)

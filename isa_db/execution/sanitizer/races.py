"""Finds two waves that touch the same bytes with nothing to order them.

A barrier orders the waves of a workgroup. A wave that has polled, by an atomic with a result or a coherent load, counts
as ordered after all that happened before: that misses some races, but accuses no lock or flag. A store that changes
nothing is harmless, and compilers do write one value from several waves.
"""

from collections.abc import Callable

import numpy as np

from isa_db.execution.arrays.graph import Array
from isa_db.execution.batch import Batch
from isa_db.execution.faults import Fault, Rule
from isa_db.execution.memory import Access, Request, Use
from isa_db.execution.program import Step
from isa_db.execution.regions import Region
from isa_db.execution.sanitizer.ledger import Ledger
from isa_db.execution.scheduler import Observer
from isa_db.execution.waves import Waves

# An entry says who last read or wrote: the time, then the wave's number in the grid, then these marks.
_SEVERAL_WAVES, _SEVERAL_GROUPS, _ATOMIC, _AGREED = 1, 2, 4, 8
_WAVE_LSB, _TIME_LSB = 4, 30
_WAVES = 1 << (_TIME_LSB - _WAVE_LSB)


class Races(Observer):
    def __init__(self, report: Callable[[Step, Fault], None]) -> None:
        self._report = report
        self._ledgers: dict[Region, Ledger] = {}
        self._steps: list[Step] = []  # of the accesses so far; an index into it serves as the time

    def start(self, batch: Batch) -> None:
        self._batch = batch
        self._ledgers = {region: ledger for region, ledger in self._ledgers.items() if region.base}
        self._synchronized = np.zeros(batch.count, np.int64)  # the time up to which a wave follows its workgroup
        self._polled = np.zeros(batch.count, np.int64)  # and that up to which it follows all
        self._completed = np.zeros(batch.groups, np.int64)  # when each workgroup's barrier last did
        self._completions = batch.barriers.completions.copy()
        batch.memory.watchers.append(self._watch)

    def before(self, step: Step, waves: Waves) -> None:
        if step.compiled.accesses_memory:
            self._steps.append(step)
        if step.compiled.polls:
            self._polled[waves.rows] = len(self._steps)

    def passed_barrier(self, indexes: Array) -> None:
        completions = self._batch.barriers.completions
        self._completed[completions != self._completions] = len(self._steps)
        self._completions = completions.copy()
        groups = indexes // self._batch.launch.waves_per_group
        self._synchronized[indexes] = self._completed[groups]
        self._polled[indexes] = self._polled.reshape(self._batch.groups, -1).max(axis=1)[groups]

    def _watch(self, waves: Waves, request: Request, access: Access, rows: Array | None) -> None:
        step, region = self._steps[-1], access.region
        if step.compiled.polls or region is self._batch.memory.scratch or not region.data.flags.writeable:
            return
        if region not in self._ledgers:
            self._ledgers[region] = Ledger(len(region.data), pages=2)
        ledger = self._ledgers[region]
        entries = ledger.entries(access)
        writers, readers = ledger.pages
        lanes = np.arange(len(access.offsets)) if access.lanes is None else access.lanes
        own = waves.indexes[lanes // waves.shape_of(request.is_scalar)[1]][:, None]
        mine = len(self._steps) << _TIME_LSB | (own + self._batch.first_wave) % _WAVES << _WAVE_LSB

        def complain(is_racing: Array, others: Array, deed: str) -> None:
            if is_racing.any():
                row, column = np.unravel_index(is_racing.argmax(), is_racing.shape)
                lane = None if request.is_scalar else int(lanes[row] % waves.lanes)
                offset = int(entries[row, column]) * ledger.grain
                self._complain(request, region, offset, int(own[row, 0]), lane, int(others[row, column]), deed)

        written, read = writers[entries], readers[entries]
        after_write = self._is_unordered(written, own)
        if request.use is Use.LOAD:
            complain(after_write & (written & _AGREED == 0), written, "writes")
            self._note(readers, entries, mine, read, self._is_unordered(read, own))
            return
        changes, marks = np.asarray(True), _ATOMIC
        if rows is None:
            after_write &= written & _ATOMIC == 0
        else:
            changes, marks = _differs(rows, region.read(access.offsets, access.size), ledger.grain), 0
        complain(after_write & changes, written, "writes")
        complain(self._is_unordered(read, own) & changes, read, "reads")
        is_repeat = after_write & ~changes
        self._note(writers, entries, mine | marks | is_repeat * _AGREED, written, self._is_unordered(written, own))
        if rows is not None and (is_shared := writers[entries] & (_SEVERAL_WAVES | _SEVERAL_GROUPS) != 0).any():
            last = np.zeros(len(writers) * ledger.grain, np.uint8)
            Region(region.name, last).write(access.offsets, rows)
            differs = _differs(rows, Region(region.name, last).read(access.offsets, access.size), ledger.grain)
            winners = writers[entries]
            complain(differs & is_shared & (_wave(winners) != _wave(mine)), winners, "writes")
            writers[entries[is_shared]] |= _AGREED

    def _note(self, page: Array, entries: Array, mine: Array, earlier: Array, is_unordered: Array) -> None:
        """Marks an entry that stands for several waves: those of this access, or an earlier one that is still open."""
        page[entries] = mine
        last = page[entries]
        for others, is_other in (earlier, is_unordered), (last, _wave(last) != _wave(mine)):
            if is_other.any():
                is_foreign = (self._group(others) != self._group(mine)) | (others & _SEVERAL_GROUPS != 0)
                page[entries[is_other]] |= _SEVERAL_WAVES
                page[entries[is_other & is_foreign]] |= _SEVERAL_GROUPS

    def _group(self, entries: Array) -> Array:
        return _wave(entries) // self._batch.launch.waves_per_group

    def _is_unordered(self, entries: Array, own: Array) -> Array:
        if not entries.any():
            return np.zeros(entries.shape, bool)
        times, number = entries >> _TIME_LSB, (own + self._batch.first_wave) % _WAVES
        is_neighbour = self._group(entries) == number // self._batch.launch.waves_per_group
        is_own = (_wave(entries) == number) & (entries & _SEVERAL_WAVES == 0)
        is_behind_barrier = is_neighbour & (times <= self._synchronized[own]) & (entries & _SEVERAL_GROUPS == 0)
        return ~(is_own | is_behind_barrier | (times <= self._polled[own]))  # type: ignore[no-any-return]

    def _complain(
        self, request: Request, region: Region, offset: int, wave: int, lane: int | None, entry: int, deed: str
    ) -> None:
        launch, other = self._batch.launch, entry >> _WAVE_LSB & (_WAVES - 1)
        is_named = other != (wave + self._batch.first_wave) % _WAVES
        who = launch.name_wave(other) if is_named else "another wave"
        byte = offset if region.base else offset % launch.lds_stride
        is_neighbour = other // launch.waves_per_group == (wave + self._batch.first_wave) // launch.waves_per_group
        missing = "no barrier between" if is_neighbour and not entry & _SEVERAL_GROUPS else "nothing to order them"
        message = f"{request.use.verb} byte {byte:,} of {region.name}, and {who} {deed} it, with {missing}"
        cause = self._steps[(entry >> _TIME_LSB) - 1]
        self._report(self._steps[-1], Fault(Rule.RACE, message, wave, lane, cause.address))


def _wave(entries: Array) -> Array:
    return entries >> _WAVE_LSB & (_WAVES - 1)


def _differs(a: Array, b: Array, grain: int) -> Array:
    return np.ascontiguousarray(a).view(f"u{grain}") != b.view(f"u{grain}")  # type: ignore[no-any-return]

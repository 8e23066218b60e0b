"""Runs a batch. All waves that stand at the same instruction run it together.

Those at the lowest address go first, so that waves which a branch has parted meet again behind it.
"""

from collections.abc import Callable, Iterator, Sequence
from math import inf

import numpy as np

from isa_db.errors import IsadbError
from isa_db.execution.arrays.graph import Array
from isa_db.execution.batch import Batch
from isa_db.execution.faults import Fault, Rule, unsupported
from isa_db.execution.program import Program, Step
from isa_db.execution.waves import Waves

_LONGEST_TURN = 2048  # instructions, after which a loop lets the others run, since it may be waiting for one of them
_LONG_RUN = 1 << 15

Place = tuple[int, int]
"""An address, and the MODE that waves have there."""


class Observer:
    """Is told of all that happens in a batch."""

    def start(self, batch: Batch) -> None:
        pass

    def before(self, step: Step, waves: Waves) -> None:
        pass

    def after(self, step: Step, waves: Waves) -> None:
        pass

    def passed_barrier(self, indexes: Array) -> None:
        pass


class Scheduler:
    """After a fault, `place` is where it happened."""

    def __init__(
        self, program: Program, batch: Batch, observers: Sequence[Observer], most_steps: int, tick: Callable[[], None]
    ) -> None:
        self._program = program
        self._batch = batch
        self._observers = observers
        self._most_steps = most_steps
        self._tick = tick
        self._ready: dict[Place, Array] = {}
        self._resting: dict[Place, Array] = {}  # They have had their turn, until no others are ready.
        self._waiting: dict[Place, Array] = {}  # at a barrier, by the place after it
        self._barriers: dict[Place, Place] = {}  # the barrier's own place
        self._counts = np.zeros(batch.count, np.int64)  # of the instructions that each wave has run
        self._postponed: dict[Place, Array] = {}
        self._doubt_time: float = batch.time + _LONG_RUN
        self._turn_start = batch.time
        self._has_polled = False
        self.place: Place = 0, 0

    def run(self, entry: Place) -> None:
        self._ready[entry] = np.arange(self._batch.count)
        for observer in self._observers:
            observer.start(self._batch)
        while self._ready or self._resting or self._postponed:
            if self._batch.time > self._doubt_time:
                self._single_out()
            if not (self._ready or self._resting):
                _move(self._postponed, self._ready)
            if not self._ready:
                self._ready, self._resting = self._resting, {}
            place = min(self._ready)
            self._advance(place, Waves(self._batch, self._ready.pop(place)))
            if self._batch.barriers.has_opened:
                self._release()
            self._tick()
        if self._waiting:
            raise self._deadlock()

    def _advance(self, place: Place, waves: Waves) -> None:
        """Until the waves part, stop, or come to where others stand."""
        address, mode = place
        batch, observers, ready, count = self._batch, self._observers, self._ready, waves.count
        steps = self._program.by_mode.setdefault(mode, {})
        start, step = batch.time, None
        last = start + min(self._most_steps - int(self._counts[waves.rows].max()), _LONGEST_TURN)
        try:
            if last <= start:
                raise self._endless(waves)
            while batch.time < last:
                step = steps.get(address) or self._program.add(address, mode)
                batch.time += 1
                step.runs += count
                for observer in observers:
                    observer.before(step, waves)
                if step.routine:
                    step.routine(waves, *step.arguments)
                for observer in observers:
                    observer.after(step, waves)
                if not step.steers:
                    address = step.next_address
                elif (target := self._steer(step, mode, waves)) is None:
                    return
                else:
                    address = target
                if ready and (address, mode) in ready:
                    break
            _join(ready, (address, mode), waves.indexes)
        except (Fault, IsadbError) as error:
            fault = error if isinstance(error, Fault) else unsupported(str(error))
            fault.wave = int(waves.indexes[0]) if fault.wave is None else fault.wave
            is_lost = step is not None and batch.launch.image.locate(address) is None
            self.place = step.address if step and is_lost else address, mode
            raise fault from None
        finally:
            self._counts[waves.rows] += batch.time - start

    def _steer(self, step: Step, mode: int, waves: Waves) -> int | None:
        """Gives the address at which they all go on at once, if there is one."""
        if step.compiled.polls:
            self._has_polled = True
            _move(self._postponed, self._resting)
        if waves.has_ended:
            self._batch.barriers.end(waves.indexes)
            return None
        if waves.is_waiting:
            self._barriers[step.next_address, mode] = step.address, mode
            _join(self._waiting, (step.next_address, mode), waves.indexes)
            self._batch.barriers.has_opened = True
            return None
        targets, waves.targets = waves.targets, None
        if waves.modes is None and (address := _shared(targets, step.next_address)) is not None:
            is_alone = not (self._ready or self._resting or self._batch.barriers.has_opened)
            if address == step.next_address or (is_alone and address in self._program.by_mode[mode]):
                return address
        self._part(step, mode, waves, targets)
        return None

    def _part(self, step: Step, mode: int, waves: Waves, targets: Array | None) -> None:
        for address, some in _parts(targets, step.next_address, np.arange(waves.count)):
            if self._batch.launch.image.locate(address) is None:
                raise Fault(
                    Rule.BOUNDS, f"goes on at {address:#x}, where there is no code", int(waves.indexes[some[0]])
                )
            is_over = address <= step.address and (
                self._has_polled or self._batch.time - self._turn_start > _LONGEST_TURN
            )
            if is_over:
                self._turn_start, self._has_polled = self._batch.time, False
            for own_mode, rows in _parts(waves.modes, mode, some):
                _join(self._resting if is_over else self._ready, (address, own_mode), waves.indexes[rows])

    def _single_out(self) -> None:
        """The workgroup that has run longest goes on alone, until it polls. An endless loop then shows sooner."""
        self._doubt_time, size = inf, self._batch.launch.waves_per_group
        group = self._counts.argmax() // size
        for places in self._ready, self._resting:
            for place, indexes in list(places.items()):
                if (is_other := indexes // size != group).any():
                    _join(self._postponed, place, places.pop(place)[is_other])
                    places.update({} if is_other.all() else {place: indexes[~is_other]})

    def _release(self) -> None:
        barriers = self._batch.barriers
        barriers.has_opened = False
        for place, indexes in list(self._waiting.items()):
            passes = barriers.passing(indexes)
            if not passes.any():
                continue
            _join(self._ready, place, indexes[passes])
            for observer in self._observers:
                observer.passed_barrier(indexes[passes])
            if passes.all():
                del self._waiting[place]
            else:
                self._waiting[place] = indexes[~passes]

    def _endless(self, waves: Waves) -> Fault:
        wave = int(waves.indexes[self._counts[waves.rows].argmax()])
        message = (
            f"has run {self._most_steps:,} instructions without ending; if it is no endless loop, raise --max-steps"
        )
        return Fault(Rule.STEPS, message, wave)

    def _deadlock(self) -> Fault:
        place, indexes = min(self._waiting.items(), key=lambda each: each[1][0])
        self.place, wave = self._barriers[place], int(indexes[0])
        absent = self._batch.barriers.absent(wave)
        others = f"wave{'s' * (len(absent) > 1)} {', '.join(map(str, absent))}"
        return Fault(Rule.DEADLOCK, f"waits at a barrier that cannot complete, as {others} will never signal it", wave)


def _join(places: dict[Place, Array], place: Place, indexes: Array) -> None:
    places[place] = np.sort(np.concatenate([places[place], indexes])) if place in places else indexes


def _move(source: dict[Place, Array], target: dict[Place, Array]) -> None:
    while source:
        _join(target, *source.popitem())


def _parts(values: Array | None, usual: int, rows: Array) -> Iterator[tuple[int, Array]]:
    """Each value that some of the rows have, with those rows."""
    if values is None or values.size == 1:
        yield usual if values is None else values.item(), rows
        return
    own = values[rows, 0]
    while (differs := own != own[0]).any():
        yield int(own[0]), rows[~differs]
        own, rows = own[differs], rows[differs]
    yield int(own[0]), rows


def _shared(values: Array | None, usual: int) -> int | None:
    """The value that all waves have, if they agree."""
    if values is None:
        return usual
    first: int = values.item(0)
    return first if values.size == 1 or (values == first).all() else None

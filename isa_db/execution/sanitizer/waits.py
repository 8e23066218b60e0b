"""Finds a use of what a load brings, in registers or in LDS, before a wait has made sure that it is there."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from isa_db.codec.codec import Codec
from isa_db.codec.settings import Settings
from isa_db.execution.arrays.graph import Array
from isa_db.execution.batch import Batch
from isa_db.execution.faults import Fault, Rule
from isa_db.execution.memory import Access, Request, Use
from isa_db.execution.program import Step
from isa_db.execution.sanitizer.footprints import Footprints
from isa_db.execution.sanitizer.ledger import Ledger
from isa_db.execution.scheduler import Observer
from isa_db.execution.waves import Waves
from isa_db.isa.counters import RESULT, Counters, Guard, WaitCounter
from isa_db.isa.kinds import mnemonics_of_kind
from isa_db.isa.memo import Memo
from isa_db.semantics.binding.context import HALF, WORD
from isa_db.semantics.binding.operation import bind


class _Queue:
    """Accesses of one counter that complete in order or, without `in_order`, in none. Each has a ticket, from 1."""

    def __init__(self, counter: WaitCounter, in_order: bool, batch: Batch, halves: int) -> None:
        self.counter = counter
        self.in_order = in_order
        self.issued = np.zeros(batch.count, np.int64)
        self.completed = np.zeros(batch.count, np.int64)
        self.tickets = np.zeros((halves, batch.count), np.int64)  # of the load that each half of a register awaits
        self.causes = np.zeros((halves, batch.count), np.int64)  # that load's address
        self.awaited: set[int] = set()  # the halves for which some wave may still be waiting
        self.lds: Ledger | None = None  # the ticket, wave and address of a load into LDS

    def wait(self, rows: Array, count: int) -> None:
        if count == 0 or (self.in_order and count < self.counter.most):
            self.completed[rows] = np.maximum(self.completed[rows], self.issued[rows] - count)
            halves = list(self.awaited)
            self.awaited = {
                halves[each] for each in np.flatnonzero((self.tickets[halves] > self.completed).any(axis=1))
            }


class _Plan(NamedTuple):
    reads: frozenset[int]  # halves of registers
    writes: list[int]
    waits: list[tuple[WaitCounter, int]]
    queues: list[tuple[WaitCounter, str | None, Guard]]


class Waits(Observer):
    def __init__(self, codec: Codec, footprints: Footprints, report: Callable[[Step, Fault], None]) -> None:
        self._codec, machine = codec, codec.machine
        self._into_halves = set(mnemonics_of_kind(machine.catalog, "d16", machine.configuration))
        self._counters = Counters(machine.catalog, machine.configuration)
        self._footprints = footprints
        self._report = report
        self._plans = Memo(self._plan)
        self._halves = Memo(self._untouched_halves)

    def start(self, batch: Batch) -> None:
        self._batch = batch
        self._queues: dict[tuple[WaitCounter, str | None], _Queue] = {}
        batch.memory.watchers.append(self._watch)

    def before(self, step: Step, waves: Waves) -> None:
        self._step, plan, rows = step, self._plans[step], waves.rows
        for queue in self._queues.values():
            for counter, count in plan.waits:
                if counter == queue.counter:
                    queue.wait(rows, count)
            for half in queue.awaited & plan.reads:
                is_early = queue.tickets[half, rows] > queue.completed[rows]
                if is_early.any() and half not in self._halves[step][0]:
                    wave = int(waves.indexes[is_early.argmax()])
                    what = self._footprints.name_of(half // 2)
                    self._complain(queue, what, wave, wave, queue.tickets[half, wave], queue.causes[half, wave])
                    queue.tickets[half, rows] = 0
        for counter, name, guard in plan.queues:
            if (counter, name) not in self._queues:
                self._queues[counter, name] = _Queue(counter, name is not None, self._batch, 2 * self._footprints.rows)
            queue = self._queues[counter, name]
            queue.issued[rows] += 1
            for half in plan.writes if guard is Guard.COMPLETION else ():
                queue.tickets[half, rows], queue.causes[half, rows] = queue.issued[rows], step.address
                queue.awaited.add(half)

    def _watch(self, waves: Waves, request: Request, access: Access, _: Array | None) -> None:
        if access.region is not self._batch.memory.lds:
            return
        lanes = np.arange(len(access.offsets)) if access.lanes is None else access.lanes
        own = waves.indexes[lanes // waves.lanes][:, None]
        loading = [self._queues[each[:2]] for each in self._plans[self._step].queues if each[2] is Guard.LDS]
        for queue in loading if request.use is Use.STORE else ():
            queue.lds = queue.lds or Ledger(len(access.region.data), pages=3)
            entries = queue.lds.entries(access)
            for page, value in zip(queue.lds.pages, (queue.issued[own], own, self._step.address), strict=True):
                page[entries] = value
        for queue in self._queues.values() if request.use is not Use.STORE else ():
            if queue.lds:
                entries = queue.lds.entries(access)
                tickets, loaders, causes = (page[entries] for page in queue.lds.pages)
                if (is_early := tickets > queue.completed[loaders]).any():
                    place = np.unravel_index(is_early.argmax(), is_early.shape)
                    what = f"byte {access.offsets[place[0]] % self._batch.launch.lds_stride:,} of LDS"
                    self._complain(queue, what, int(own[place[0], 0]), loaders[place], tickets[place], causes[place])

    def _complain(self, queue: _Queue, what: str, wave: int, loader: int, ticket: int, cause: int) -> None:
        age = min(int(queue.issued[loader] - ticket), queue.counter.most - 1) if queue.in_order else 0
        message = f"reads {what} before its load is known to have completed"
        fault = Fault(Rule.WAIT, message, wave, cause=int(cause))
        fault.fix = queue.counter.wait(age) if loader == wave else None
        self._report(self._step, fault)

    def _plan(self, step: Step) -> _Plan:
        instruction, footprint = step.instruction, self._footprints[step]
        reads, writes = ({2 * row + half for row in rows for half in (0, 1)} for rows in footprint)
        waits, queues = [], list[tuple[WaitCounter, str | None, Guard]]()
        if fields := self._counters.wait_fields.get(instruction.mnemonic or ""):
            values = {operand.name: operand.value for operand in instruction.operands}
            waits = [(field.counter, field.bits.get(values.get(field.operand or "", 0))) for field in fields]
        for each in self._counters.of_mnemonic(instruction.mnemonic or ""):
            if each.guards in (Guard.COMPLETION, Guard.LDS) and not each.counter.setting:
                settings = instruction.settings if each.only_if else Settings()
                traits = [name for name in settings if settings.is_given(name)] + [RESULT] * bool(writes)
                queues += [(each.counter, each.queue, each.guards)] * each.holds_for(traits)
        if queues and len(writes) == 2 and instruction.mnemonic in self._into_halves:
            writes -= self._halves[step][1]
        return _Plan(frozenset(reads), sorted(writes), waits, queues)

    def _untouched_halves(self, step: Step) -> tuple[set[int], set[int]]:
        """Of the registers that it reads and writes. A 16-bit load leaves the other half free to use."""
        named, read, written = set[int](), set[int](), set[int]()
        for operation in bind(self._codec.machine_of(step.instruction), step.instruction) if step.routine else ():
            parts = [(read, each.register, each.pieces) for each in operation.sources.values()]
            parts += [(written, each.register, (each.selection,)) for each in operation.destinations.values()]
            for halves, register, pieces in parts:
                if register and register.file in ("v", "a"):
                    first = 2 * self._footprints.rows_of(register)[0]
                    named.update(range(first, first + register.count * WORD // HALF))
                    halves.update(
                        first + half for lsb, size in pieces for half in range(lsb // HALF, -(-(lsb + size) // HALF))
                    )
        return named - read, named - written

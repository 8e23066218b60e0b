"""What each instruction waits for, and which registers it holds until a later wait."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from isa_db.analysis.register_sets import EXEC, VECTOR, VGPRS
from isa_db.analysis.steps import Step
from isa_db.isa.counters import RESULT, Counters, Guard, Raise, WaitCounter
from isa_db.isa.kinds import Memory, MemoryAccess, memory_access
from isa_db.isa.machine import Machine
from isa_db.isa.memo import Memo

Queue = tuple[WaitCounter, str | None]
"""A counter, and the name under which accesses complete in order."""


@dataclass(eq=False, slots=True)
class Hold:
    """Registers that an access has yet to write or read. Equal holds are one object, so a later one replaces it.

    A hold with `releases` has no registers. It stands for a later stage of the same access: when that stage ends, the
    earlier one must be over too.
    """

    raised: Raise
    queue: Queue
    registers: int
    releases: "Hold | None" = None
    is_store: bool = False

    @property
    def is_result(self) -> bool:
        """So reading must wait, as well as overwriting."""
        return self.raised.guards in (Guard.COMPLETION, Guard.ALU_RESULT)


class Transfer(NamedTuple):
    """What an instruction does to the counters."""

    raises: list[Raise]
    waits: dict[WaitCounter, int]
    queues: tuple[Queue, ...]  # those that it joins
    holds: tuple[Hold, ...]
    write_order: str | None
    replays: Queue | None  # where its addresses are translated
    access: MemoryAccess | None
    is_alu: bool  # it raises va_vdst
    is_exposed: bool  # in expert mode, it may use a register before the VALU has written it


class Circumstances(NamedTuple):
    """What decides, beside the GPU, which counters an instruction raises."""

    has_lds: bool
    counters: frozenset[WaitCounter]  # those that matter only in some mode, and do so in this routine
    is_cautious: bool  # as LLVM is


class Transfers:
    def __init__(self, machine: Machine, counters: Counters, circumstances: Circumstances) -> None:
        self._machine = machine
        self._counters = counters
        self._circumstances = circumstances
        self._holds: dict[tuple[object, ...], Hold] = {}
        self._raises = Memo(self._raises_of)
        self._accesses = Memo(self._access_of)
        self._known = Memo(self._transfer)

    def of(self, steps: Iterable[Step]) -> dict[Step, Transfer]:
        """The transfers of those steps that wait for a counter or raise one."""
        waiting = self._counters.wait_fields
        return {step: self._known[step] for step in steps if self._raises[step.mnemonic] or step.mnemonic in waiting}

    def _raises_of(self, mnemonic: str) -> list[Raise]:
        counters = self._circumstances.counters
        return [
            each
            for each in self._counters.of_mnemonic(mnemonic) + (self._counters.expert[mnemonic] if counters else [])
            if not each.counter.setting or each.counter in counters
        ]

    def _access_of(self, key: tuple[str | None, bool]) -> MemoryAccess | None:
        name, is_gds = key
        record = self._machine.record(name or "")
        return record and memory_access(self._machine.catalog, record, self._machine.configuration, ["gds"] * is_gds)

    def _transfer(self, step: Step) -> Transfer:
        raises = self._raises[step.mnemonic]
        is_alu = any(each.guards == Guard.ALU_RESULT for each in raises)
        traits = _traits(step) if any(each.only_if for each in raises) else []
        raises = [each for each in raises if each.holds_for(traits)]
        access = self._accesses[step.instruction.record, "gds" in traits] if raises and not is_alu else None
        if access and access.memory == Memory.FLAT and not self._circumstances.has_lds:
            raises = [each._replace(queue=each.split_queue) for each in raises if each.split_queue]
        return Transfer(
            raises,
            waits_of(step, self._counters, with_implied=not self._circumstances.is_cautious),
            tuple(_queue(each) for each in raises if each.in_order),
            self._holds_of(step, raises),
            _write_order(raises),
            next((_queue(each) for each in raises if each.guards == Guard.REPLAY), None),
            access,
            is_alu,
            not is_alu and any(each.guards != Guard.NOTHING for each in raises),
        )

    def _holds_of(self, step: Step, raises: list[Raise]) -> tuple[Hold, ...]:
        holds = []
        for raised in raises:
            if raised.is_caution and not self._circumstances.is_cautious:
                continue
            registers, later = _held_registers(step, raised.guards), _later_stages(raised, raises)
            # A prefetch has nothing to complete, and is not run again.
            if registers and (later or raised.guards != Guard.REPLAY):
                held = self._hold(raised, registers, identity=later)
                holds += [held, *(self._hold(each, 0, held, not step.writes) for each in later)]
        return tuple(holds)

    def _hold(
        self, raised: Raise, registers: int, releases: Hold | None = None, is_store: bool = False, identity: object = ()
    ) -> Hold:
        key = raised, registers, releases, is_store, identity
        if key not in self._holds:
            self._holds[key] = Hold(raised, _queue(raised), registers, releases, is_store)
        return self._holds[key]


def waits_of(step: Step, counters: Counters, with_implied: bool = False) -> dict[WaitCounter, int]:
    fields = [each for each in counters.wait_fields.get(step.mnemonic, ()) if with_implied or not each.is_implied]
    if not fields:
        return {}
    values = {operand.name: operand.value for operand in step.instruction.operands}
    # A field that is left out of the text has its default, 0.
    counts = {field.counter: field.bits.get(values.get(field.operand or "", 0)) for field in fields}
    return {counter: count for counter, count in counts.items() if count < counter.most or not counter.setting}


def _traits(step: Step) -> list[str]:
    """What `only_if` tests: a result, the modifiers that are set, and the names of their values."""
    given = {name: each for name, each in step.instruction.settings.items() if not each.is_default}
    return [RESULT] * bool(step.writes) + [*given, *(each.symbol for each in given.values() if each.symbol)]


def _later_stages(raised: Raise, raises: list[Raise]) -> tuple[Raise, ...]:
    """An access reads its VGPRs, has its addresses translated, and completes, in that order."""
    completion = [each for each in raises if each.guards in (Guard.COMPLETION, Guard.LDS)][:1]
    match raised.guards:
        case Guard.VGPR_SOURCES:
            return *completion, *(each for each in raises if each.guards == Guard.REPLAY)
        case Guard.REPLAY:
            return tuple(completion)
        case Guard.ALU_RESULT:
            return tuple(each for each in raises if each.lag)
    return ()


def _queue(raised: Raise) -> Queue:
    return raised.counter, raised.queue


def _write_order(raises: list[Raise]) -> str | None:
    """The order in which the access writes its result. A flat load has none, since it may use LDS or memory."""
    orders = {each.write_order for each in raises if each.guards in (Guard.COMPLETION, Guard.LDS_ADDRESS)}
    return orders.pop() if len(orders) == 1 else None


def _held_registers(step: Step, guard: Guard) -> int:
    match guard:
        case Guard.COMPLETION:
            return step.writes
        case Guard.ALU_RESULT:
            return step.writes & VGPRS
        case Guard.DATA:
            return step.registers_of("vdata", "vdst")
        case Guard.SOURCES:
            return step.sources & (VECTOR | EXEC)
        case Guard.VGPR_SOURCES:
            return step.sources & VGPRS
        case Guard.REPLAY:
            return step.sources
        case Guard.LDS | Guard.LDS_ADDRESS | Guard.NOTHING:
            return 0


def as_llvm_counts(transfers: Mapping[Step, Transfer]) -> dict[Step, Transfer]:
    """LLVM counts a global load into LDS among the LDS accesses. By the manuals it raises only vmcnt."""
    lds_queues = {each.queues[0] for each in transfers.values() if each.access and each.access.memory == Memory.LDS}
    return {
        step: transfer._replace(queues=(*transfer.queues, *lds_queues))
        for step, transfer in transfers.items()
        if {"FLAT", "LGKM_CNT"} <= step.flags and any(each.guards == Guard.LDS for each in transfer.raises)
    }

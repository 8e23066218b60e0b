"""The wait counters of one GPU, what raises them and what waits for them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from isa_db.isa.bits import Bits, bits_of, ones, spans
from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.gpus import Configuration
from isa_db.isa.memo import Memo

RESULT = "result"
"""The trait of an instruction that writes a register. Its other traits are its modifiers and their symbols."""


class Guard(StrEnum):
    """What a wait makes safe."""

    COMPLETION = "completion"
    LDS = "lds"
    DATA = "data"
    SOURCES = "sources"
    REPLAY = "replay"
    LDS_ADDRESS = "lds_address"
    ALU_RESULT = "alu_result"
    VGPR_SOURCES = "vgpr_sources"
    NOTHING = "nothing"

    @property
    def purpose(self) -> str:
        return _PURPOSES[self]


_PURPOSES = {
    Guard.COMPLETION: "before relying on its result or effect",
    Guard.LDS: "before reading the LDS that it writes",
    Guard.DATA: "before overwriting the data that it stores",
    Guard.SOURCES: "before overwriting its vector sources or exec",
    Guard.REPLAY: "before overwriting its sources, unless its result has been waited for",
    Guard.LDS_ADDRESS: "too, if the address may be in LDS",
}


class ModeSetting(NamedTuple):
    """A value of a hardware register's field."""

    register: str
    field: str
    value: int

    @classmethod
    def read(cls, cell: str) -> "ModeSetting":
        place, _, value = cell.partition("=")
        register, _, field = place.partition(".")
        return cls(register, field, int(value))


class WaitCounter(NamedTuple):
    name: str
    bits: int
    stalls: bool  # when it is full, until the oldest access completes
    template: str
    meaning: str
    origin: str
    setting: ModeSetting | None = None  # the mode in which the hardware leaves the wait to the program

    @property
    def most(self) -> int:
        """The highest count. A wait for it waits for nothing."""
        return ones(self.bits)

    def wait(self, count: int = 0) -> str:
        return self.template.format(count)


class Raise(NamedTuple):
    """One counter that an instruction raises."""

    counter: WaitCounter
    only_if: tuple[str, ...]
    queue: str | None  # accesses of one counter and queue complete in order
    guards: Guard
    write_order: str | None  # loads with the same one write a register in order
    origin: str
    split_queue: str | None = None
    is_caution: bool = False
    lag: int | None = None

    @property
    def in_order(self) -> bool:
        return self.queue is not None

    def holds_for(self, traits: Collection[str]) -> bool:
        return all(_has(traits, word.removeprefix("!")) != word.startswith("!") for word in self.only_if)


def _has(traits: Collection[str], word: str) -> bool:
    return any(trait.startswith(word[:-1]) for trait in traits) if word.endswith("*") else word in traits


class WaitField(NamedTuple):
    """Where an instruction holds the count that it waits for. Without an operand the count is 0."""

    counter: WaitCounter
    operand: str | None
    bits: Bits
    is_implied: bool = False  # it is a side effect of the instruction


class Counters:
    def __init__(self, catalog: Catalog, configuration: Configuration) -> None:
        self._catalog = catalog
        self._configuration = configuration
        self._raises = Memo(self._read_raises)
        self.expert = Memo(self._read_expert_raises)  # what a mnemonic also raises in expert scheduling mode

    @cached_property
    def by_name(self) -> dict[str, WaitCounter]:
        columns = "name, bits, stalls, wait, meaning, origin, setting"
        rows = self._catalog.curated_rows("wait_counter", columns, self._configuration)
        return {row[0]: WaitCounter._make((*row, setting and ModeSetting.read(setting))) for *row, setting in rows}

    @cached_property
    def for_experts(self) -> set[WaitCounter]:
        """Those of expert scheduling mode."""
        rows = self._catalog.curated_rows("expert_counter", "counter", self._configuration)
        return {self.by_name[name] for (name,) in rows}

    def of_mnemonic(self, mnemonic: str) -> list[Raise]:
        """Of all its forms: `only_if` says which form raises which."""
        return self._raises[mnemonic]

    def of_record(self, entry: Entry) -> list[Raise]:
        """As it is written without modifiers such as gds."""
        traits = [RESULT] if entry.num_defs else []
        return [each for each in self.of_mnemonic(entry.mnemonic or "") if each.holds_for(traits)]

    @cached_property
    def wait_fields(self) -> dict[str, list[WaitField]]:
        """By the mnemonic that waits."""
        fields = defaultdict(list)
        columns = "mnemonic, counter, operand, mask, is_implied"
        rows = self._catalog.curated_rows("counter_wait", columns, self._configuration)
        for mnemonic, counter, operand, mask, is_implied in rows:
            fields[mnemonic].append(
                WaitField(self.by_name[counter], operand, bits_of(spans(mask or 0)), bool(is_implied))
            )
        return dict(fields)

    def _read_raises(self, mnemonic: str) -> list[Raise]:
        columns = "counter, only_if, queue, guards, write_order, origin, split_queue, is_caution"
        rows = self._catalog.curated_rows("raised_counter", columns, self._configuration, mnemonic=mnemonic)
        return [
            Raise(
                self.by_name[counter],
                tuple(only_if.split()),
                queue,
                Guard(guards),
                order,
                origin,
                split,
                bool(is_caution),
            )
            for counter, only_if, queue, guards, order, origin, split, is_caution in rows
        ]

    def _read_expert_raises(self, mnemonic: str) -> list[Raise]:
        columns = "counter, queue, guards, origin, lag"
        rows = self._catalog.curated_rows("expert_counter", columns, self._configuration, mnemonic=mnemonic)
        return [
            Raise(self.by_name[name], (), queue, Guard(guards), None, origin, lag=lag)
            for name, queue, guards, origin, lag in rows
        ]


def wait_lines(counts: Mapping[WaitCounter, int]) -> list[str]:
    """The instructions that wait for these counts. Fields of one instruction share its line."""
    fields = defaultdict(list)
    for counter, count in counts.items():
        mnemonic, _, operands = counter.wait(count).partition(" ")
        fields[mnemonic].append(operands)
    return [" ".join([mnemonic, *operands]) for mnemonic, operands in fields.items()]


def wait_after(raises: Iterable[Raise]) -> list[str]:
    """The instructions to write after an access, to be sure that it has completed."""
    completing = Guard.COMPLETION, Guard.LDS, Guard.LDS_ADDRESS
    return wait_lines({each.counter: 0 for each in raises if each.guards in completing})

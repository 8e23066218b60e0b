"""Decoded instructions with what every rule asks of them."""

from enum import IntEnum
from typing import NamedTuple

from isa_db.analysis.register_sets import union
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import Instruction, OperandKind, no_instruction
from isa_db.isa.bits import signed
from isa_db.isa.effects import Effect, effects_of


class Flow(IntEnum):
    """Where control goes. Only NEXT is false."""

    NEXT = 0
    BRANCH = 1  # to its target or onward
    JUMP = 2
    INDIRECT = 3
    CALL = 4
    END = 5
    INVALID = 6  # bytes that are no instruction


class _Kind(NamedTuple):
    """What the instructions of one record share."""

    mnemonic: str
    flags: frozenset[str]
    flow: Flow
    effect: Effect | None


_INVALID = _Kind("", frozenset(), Flow.INVALID, None)


class Step:
    """Equal instructions share one step, so a rule can keep what it learns under the step as a key."""

    __slots__ = ("effect", "flags", "flow", "instruction", "mnemonic", "reads", "sources", "writes")

    def __init__(self, instruction: Instruction, kind: _Kind) -> None:
        self.instruction = instruction
        self.mnemonic, self.flags, self.flow, self.effect = kind
        read, written, kept = instruction.accesses
        self.reads, self.writes = union(read), union(written)
        # A destination that keeps a part of its old value is read, but does not count as a source.
        self.sources = self.reads & ~union(kept) if kept else self.reads

    @property
    def uses(self) -> int:
        return self.reads | self.writes

    @property
    def text(self) -> str:
        return self.instruction.marked_text or self.instruction.data.hex(" ")

    @property
    def constant(self) -> int | None:
        """The bits of its first constant or literal."""
        kinds = OperandKind.CONSTANT, OperandKind.LITERAL
        return next((operand.bits for operand in self.instruction.operands if operand.kind in kinds), None)

    @property
    def distance(self) -> int | None:
        """From its start to where it branches, in bytes, if the instruction itself says."""
        if self.effect == Effect.JUMPS_BY_OFFSET and (constant := self.constant) is not None:
            return len(self.instruction.data) + signed(constant, 32)
        return self.instruction.branch

    def registers_of(self, *roles: str) -> int:
        return union(each.register for each in self.instruction.operands if each.register and each.name in roles)


class Steps:
    """Makes the steps of one GPU."""

    def __init__(self, codec: Codec) -> None:
        self._effects = effects_of(codec.machine.catalog, codec.machine.configuration)
        self._kinds: dict[str | None, _Kind] = {}  # by record
        self._scanner = codec.scanner(self._make)

    def read(self, data: bytes | memoryview, start: int) -> tuple[list[Step], list[int]]:
        """With the offset of each, if the first is at `start`."""
        steps, words, _ = self._scanner.scan(data)
        return steps, [start + 4 * word for word in words[:-1]]

    def _make(self, instruction: Instruction) -> Step:
        if instruction.error:
            return Step(no_instruction(instruction.data, instruction.error), _INVALID)
        if instruction.record not in self._kinds:
            mnemonic, flags = instruction.mnemonic or "", instruction.flags
            effect = self._effects.get(mnemonic)
            self._kinds[instruction.record] = _Kind(mnemonic, flags, _flow_of(flags, effect), effect)
        return Step(instruction, self._kinds[instruction.record])


def _flow_of(flags: frozenset[str], effect: Effect | None) -> Flow:
    if "Call" in flags:
        return Flow.CALL
    if "IndirectBranch" in flags or effect == Effect.JUMPS:
        return Flow.INDIRECT
    if "Branch" in flags:
        return Flow.JUMP if "Barrier" in flags else Flow.BRANCH
    return Flow.END if "Return" in flags else Flow.NEXT

"""The constants and offsets of an instruction that its routine takes as parameters, so that others can share it."""

from collections.abc import Iterator

import numpy as np

from isa_db.codec.instruction import OperandKind, OperandValue
from isa_db.execution.arrays import integers
from isa_db.execution.arrays.graph import Array, call, parameter, view
from isa_db.execution.arrays.integers import WORD, Integer
from isa_db.isa.bits import ones
from isa_db.semantics.binding.operation import Operation
from isa_db.semantics.binding.sources import Source

ACCESSES = "load", "store", "atomic"

_OFFSETS = "offset", "offset0", "offset1"
_OFFSET_REACH = 1 << 24


def number_of(operand: OperandValue) -> int | None:
    """Of an operand that may be a variable."""
    if operand.kind in (OperandKind.CONSTANT, OperandKind.LITERAL):
        return operand.bits
    return operand.number if operand.name in _OFFSETS and isinstance(operand.number, int) else None


def as_array(number: int) -> Array:
    return np.array(number & ones(WORD), np.uint32)


def is_variable(operand: OperandValue, operations: list[Operation]) -> bool:
    """Whether the number can be a parameter of the routine, because the formula uses it unchanged."""
    if (number := number_of(operand)) is None or not operations:
        return False
    if operand.kind not in (OperandKind.CONSTANT, OperandKind.LITERAL):
        is_access = not operations[0].program.names.isdisjoint(ACCESSES)
        return is_access and operations[0].settings.get(operand.name) == number
    sources = [source for operation in operations for source in _sources_of(operand, operation)]
    return bool(sources) and all(_is_plain(source) and source.constant == number for source in sources)


def _sources_of(operand: OperandValue, operation: Operation) -> Iterator[Source]:
    name = operand.name.removesuffix(operation.pair_half)
    return (each for each in operation.sources.values() if each.name == name and each.register is None)


def _is_plain(source: Source) -> bool:
    is_word = source.type.element.width == WORD and source.pieces == ((0, WORD),)
    return is_word and not (source.cleared or source.flipped or source.extends_sign)


class StandIns:
    def __init__(self, operands: list[OperandValue]) -> None:
        self._operands = operands
        self.parameters = [parameter() for _ in operands]

    def of(self, operation: Operation) -> dict[str, Integer]:
        """By the names in its formula."""
        found: dict[str, Integer] = {}
        for operand, node in zip(self._operands, self.parameters, strict=True):
            if operand.kind in (OperandKind.CONSTANT, OperandKind.LITERAL):
                found |= {source.name: integers.of_bits(node, WORD) for source in _sources_of(operand, operation)}
            else:
                found[operand.name] = integers.of_array(call(view, node, np.int32), -_OFFSET_REACH, _OFFSET_REACH)
        return found

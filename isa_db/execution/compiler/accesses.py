"""A formula's loads, stores and atomics, as calls of a batch's memory."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from isa_db.execution import atomics
from isa_db.execution.arrays import integers
from isa_db.execution.arrays.graph import Array, Deferred, Node, Routine, call, parameter
from isa_db.execution.arrays.integers import DOUBLE, WORD, Whole
from isa_db.execution.memory import WORD_BYTES, Memory, Request
from isa_db.execution.waves import Waves
from isa_db.semantics.notation.types import FormulaError

_NARROW_SPACES = ("lds", "scratch")


def both(first: Array | None, second: Array | None) -> Array | None:
    """Of two masks, where None is every lane."""
    return second if first is None else first if second is None else first & second


def _address(request: Request, address: Whole) -> Deferred:
    return integers.wrapped(address, WORD if request.space in _NARROW_SPACES else DOUBLE)


def _words_of(array: Deferred, request: Request) -> list[Whole]:
    width = min(8 * request.size, WORD)
    return [integers.of_bits(call(_word, array, index), width) for index in range(-(-8 * request.size // WORD))]


def _word(array: Array, index: int) -> Array:
    return array[:, :, index].astype(np.uint32, copy=False)


def _memory(waves: Waves) -> Memory:
    memory: Memory = waves.batch.memory
    return memory


def _load(waves: Waves, *arguments: Deferred) -> Array:
    return _memory(waves).load(waves, *arguments)


def _store(waves: Waves, *arguments: Deferred) -> None:
    _memory(waves).store(waves, *arguments)


def _update(waves: Waves, *arguments: Deferred) -> Array:
    return _memory(waves).update(waves, *arguments)


def load(waves: Node, request: Request, address: Whole, mask: Deferred) -> tuple[Node, list[Whole]]:
    effect = call(_load, waves, request, _address(request, address), mask)
    return effect, _words_of(effect, request)


def are_neighbours(addresses: Sequence[Whole], size: int) -> bool:
    start, first = integers.split_offset(addresses[0])
    parts = map(integers.split_offset, addresses)
    return all(own is start and offset == first + size * index for index, (own, offset) in enumerate(parts))


def load_each_word(
    waves: Node, request: Request, address: Whole, masks: Sequence[Deferred]
) -> tuple[Node, list[Whole]]:
    """Neighbouring words that are checked one by one. They nearly always fare alike, and then are one access."""
    effect = call(_load_each_word, waves, request, _address(request, address), *masks)
    return effect, _words_of(effect, request)


def store_each_word(
    waves: Node, request: Request, address: Whole, masks: Sequence[Deferred], words: Sequence[Whole]
) -> Node:
    arrays = (integers.wrapped(word, WORD) for word in words)
    return Node(_store_each_word, (waves, request, _address(request, address), *masks, *arrays))


def _are_alike(masks: Sequence[Array | None]) -> bool:
    first = masks[0]
    return all(mask is first or (mask is not None and first is not None and (mask == first).all()) for mask in masks)


def _load_each_word(waves: Waves, request: Request, address: Array, *masks: Array | None) -> Array:
    memory, one = _memory(waves), request._replace(size=WORD_BYTES)
    if memory.takes_at_once(_are_alike(masks)):
        return memory.load(waves, request, address, masks[0])
    words = [memory.load(waves, one, address + WORD_BYTES * index, mask) for index, mask in enumerate(masks)]
    return np.concatenate(words, axis=2)


def _store_each_word(waves: Waves, request: Request, address: Array, *rest: Deferred) -> None:
    memory, one = _memory(waves), request._replace(size=WORD_BYTES)
    masks, words = rest[: len(rest) // 2], rest[len(rest) // 2 :]
    if memory.takes_at_once(_are_alike(masks)):
        memory.store(waves, request, address, masks[0], *words)
        return
    for index, (mask, word) in enumerate(zip(masks, words, strict=True)):
        memory.store(waves, one, address + WORD_BYTES * index, mask, word)


def store(waves: Node, request: Request, address: Whole, mask: Deferred, words: Sequence[Whole]) -> Node:
    arrays = (integers.wrapped(word, WORD) for word in words)
    return Node(_store, (waves, request, _address(request, address), mask, *arrays))


def update(
    waves: Node, request: Request, address: Whole, mask: Deferred, new_bits: Callable[[Whole], Whole]
) -> tuple[Node, list[Whole]]:
    """Compiles an atomic.

    All that the new value needs, other than the old value, becomes an operand. The new value can then be worked out for
    any subset of the lanes.
    """
    if request.size not in (2, 4, 8):
        raise FormulaError(f"an atomic cannot have {request.size} bytes")
    old, width = parameter(), 8 * request.size
    new = integers.wrapped(new_bits(integers.of_array(old, 0, (1 << width) - 1)), max(width, WORD))
    operands: dict[Node, Deferred] = {}
    body = _detach(new, old, operands, {}) if _needs(new, old, {}) else _operand(new, operands)
    routine = Routine([old, *operands], [body])

    def formula(old: Array, arrays: Sequence[Array]) -> Array:
        return np.broadcast_to(routine(old, *arrays)[routine.result_slots[0]], old.shape).astype(old.dtype)

    serial = partial(atomics.update, formula)
    effect = call(_update, waves, request, _address(request, address), mask, serial, *operands.values())
    return effect, _words_of(effect, request)


def _needs(value: Deferred, old: Node, known: dict[Node, bool]) -> bool:
    if type(value) is Node and value not in known:
        known[value] = value is old or any(_needs(each, old, known) for each in value.arguments)
    return type(value) is Node and known[value]


def _operand(value: Deferred, operands: dict[Node, Deferred]) -> Node:
    stand_in = next((node for node, given in operands.items() if given is value), None) or parameter()
    operands[stand_in] = value
    return stand_in


def _detach(value: Deferred, old: Node, operands: dict[Node, Deferred], done: dict[Node, Node]) -> Deferred:
    has_lanes = isinstance(value, np.ndarray) and value.ndim > 0
    if value is old or (type(value) is not Node and not has_lanes):
        return value
    if not _needs(value, old, {}):
        return _operand(value, operands)
    if value not in done:
        done[value] = Node(value.function, tuple(_detach(each, old, operands, done) for each in value.arguments))
    return done[value]

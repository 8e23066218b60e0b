"""Carrying out the atomics of many lanes as if one came after another, without a Python step for each.

Lanes that share an address form a chain. A guess at what each finds, such as a running sum, is checked with the
formula itself, and kept as far as it holds. So nothing here says what any atomic does.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from isa_db.execution.arrays.graph import Array

Formula = Callable[[Array, Sequence[Array]], Array]
"""Gives the new bits from the old and the operands, all with an element for each lane."""

_ROUNDS_FOR_A_GUESS = 16  # what guessing costs, in rounds that take one lane of every chain


def update(formula: Formula, rows: Array, offsets: Array, operands: Sequence[Array]) -> tuple[Array, Array, Array]:
    """Gives the bytes that each lane finds, then the distinct offsets and the bytes that they end with."""
    size = rows.shape[1]
    order = np.argsort(offsets, kind="stable")
    distinct, starts, lengths = np.unique(offsets[order], return_index=True, return_counts=True)
    found = rows.view(f"u{size}").ravel().copy()
    current = found[order[starts]]
    chains = np.arange(len(starts))
    longest, depth = int(lengths.max()), 0
    while chains.size and chains.size * _ROUNDS_FOR_A_GUESS >= longest - depth:
        lanes = order[starts[chains] + depth]
        found[lanes] = current[chains]
        current[chains] = formula(current[chains], [operand[lanes] for operand in operands])
        depth += 1
        chains = chains[lengths[chains] > depth]
    for chain in chains:
        lanes = order[starts[chain] + depth : starts[chain] + lengths[chain]]
        found[lanes], current[chain] = _follow(formula, current[chain], [each[lanes] for each in operands], len(lanes))
    return found.view(np.uint8).reshape(-1, size), distinct, current.view(np.uint8).reshape(-1, size)


def _follow(formula: Formula, value: Any, operands: Sequence[Array], count: int) -> tuple[Array, Any]:
    found, done, window = np.empty(count, value.dtype), 0, count
    while done < count:
        size = min(window, count - done)
        part, best = [operand[done : done + size] for operand in operands], 0
        first = value
        for guess in _guesses(formula, first, part, size):
            new = formula(guess, part)
            is_wrong = new[:-1] != guess[1:]
            right = int(is_wrong.argmax()) + 1 if is_wrong.any() else size
            if right > best:
                found[done : done + right], value, best = guess[:right], new[right - 1], right
            if best == size:
                break
        done += best
        # Where no guess goes far, single steps are cheaper, and a window of one takes no guessing.
        window = 4 * best if best > 2 or done % 256 == 0 else 1
    return found, value


def _guesses(formula: Formula, first: Any, operands: Sequence[Array], count: int) -> Iterator[Array]:
    """Guesses at the old value that each lane finds.

    It tries an atomic that changes nothing, then one that replaces the value, and then the usual operations.
    """
    unsigned, size = first.dtype, first.itemsize
    unchanged = np.full(count, first)
    yield unchanged
    yield np.concatenate([unchanged[:1], formula(unchanged, operands)[:-1]])
    signed, real = np.iinfo(f"i{size}"), np.dtype(f"f{max(size, 2)}")
    operations: list[tuple[np.ufunc, Any, Any]] = [
        (np.add, unsigned, 0),
        (np.add, real, -0.0),
        (np.maximum, signed.dtype, signed.min),
        (np.minimum, signed.dtype, signed.max),
        (np.maximum, unsigned, 0),
        (np.minimum, unsigned, np.iinfo(unsigned).max),
        (np.fmax, real, -np.inf),
        (np.fmin, real, np.inf),
        (np.bitwise_or, unsigned, 0),
        (np.bitwise_and, signed.dtype, -1),
        (np.bitwise_xor, unsigned, 0),
    ]
    for function, dtype, neutral in operations:
        terms = formula(np.full(count, neutral, dtype).view(unsigned), operands)
        yield function.accumulate(np.concatenate([unchanged[:1], terms[:-1]]).view(dtype), dtype=dtype).view(unsigned)

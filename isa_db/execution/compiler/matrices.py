"""A matrix instruction as a gather by the layouts' rows, one batched product in float64, and a scatter."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from isa_db.execution.arrays import formats, integers
from isa_db.execution.arrays.floats import Float
from isa_db.execution.arrays.formats import F64
from isa_db.execution.arrays.graph import Array, Deferred, call, take
from isa_db.execution.arrays.integers import DOUBLE, WORD, Integer, Whole
from isa_db.execution.compiler.values import Arithmetic, Packed, Value
from isa_db.execution.waves import Waves
from isa_db.isa.matrices import Matrix
from isa_db.semantics.layouts import MatrixLayout
from isa_db.semantics.notation.reals import Real
from isa_db.semantics.notation.types import FloatType, FormulaError, ScalarType

_GROUP = 4  # of so many neighbours in a row of a sparse matrix, two are stored
_EXACT_INTEGERS = 1 << 53


class Stacked(list[Value]):
    """Elements that are the slices of one array, so that they can all be rounded at once."""

    def __init__(self, whole: Float | Integer, count: int) -> None:
        self.whole = whole
        self._count = count
        is_float = isinstance(whole, Float)
        parts = self.split(whole.bits if isinstance(whole, Float) else whole)
        super().__init__(Float(part, F64) if is_float else part for part in parts)

    def split(self, number: Whole) -> list[Whole]:
        def part(index: int, width: int) -> Deferred:
            return call(take, integers.wrapped(number, width), index)

        return [Integer(*integers.bounds(number), partial(part, index)) for index in range(self._count)]


class _Places(NamedTuple):
    """For each element of a matrix, in arrays of blocks, rows and columns."""

    lanes: Array
    bits: Array  # from the start of the lane's registers
    stride: int


def _places(layouts: list[MatrixLayout], matrix: Matrix, type_name: str | None = None) -> tuple[_Places, Array]:
    """Also gives every place that there is, as rows of block, row, column, lane and bit."""
    fitting = [each for each in layouts if each.rule.matrix is matrix and type_name in (None, each.rule.type)]
    if not fitting:
        raise FormulaError(f"its matrix {matrix} has no such layout")
    return _places_of(fitting[0])


@lru_cache(256)
def _places_of(layout: MatrixLayout) -> tuple[_Places, Array]:
    rows = np.array([(*place[1:5], WORD * place.register + place.lsb) for place in layout.places()])
    shape = layout.instruction.blocks, *layout.instruction.size_of(layout.rule.matrix)
    first = rows[:: layout.copies]
    return _Places(first[:, 3].reshape(shape), first[:, 4].reshape(shape), layout.rule.stride), rows


def _gathered(
    waves: Deferred, lanes: int, elements: list[Value], at: tuple[Array, Array], with_: Arithmetic
) -> Deferred:
    """An array of float64, with the element at each pair of a lane and a slot for each wave."""
    lane, slot = at
    if isinstance(elements, Packed) and elements.type.width in (8, 16, WORD):
        each = WORD // elements.type.width
        words = (integers.wrapped(word, WORD) for word in elements.words)
        return call(_from_words, waves, elements.type, (slot // each * lanes + lane) * each + slot % each, *words)
    doubles = (integers.wrapped(with_.to_bits(element, F64), DOUBLE) for element in elements)
    return call(_from_doubles, waves, slot * lanes + lane, *doubles)


def _stack(waves: Waves, parts: Sequence[Array]) -> Array:
    stacked = np.empty((waves.count, len(parts), waves.lanes), parts[0].dtype)
    for index, part in enumerate(parts):
        stacked[:, index] = part
    return stacked.reshape(waves.count, -1)


def _from_words(waves: Waves, type_: ScalarType, indexes: Array, *words: Array) -> Array:
    is_native = not isinstance(type_, FloatType) or type_.name in (formats.F16.name, formats.F32.name)
    kind = "f" if is_native and isinstance(type_, FloatType) else "i" if is_native and type_.is_signed else "u"
    bits = _stack(waves, words).view(f"{kind}{type_.width // 8}").take(indexes, axis=1)
    return formats.decode(bits, type_) if isinstance(type_, FloatType) and not is_native else bits.astype(np.float64)


def _from_doubles(waves: Waves, indexes: Array, *bits: Array) -> Array:
    return _stack(waves, bits).view(np.float64).take(indexes, axis=1)


def _spread(waves: Waves, index: _Places, positions: Array, first: Array, second: Array) -> Array:
    """Expands a sparse A with its zeros. `first` and `second` are the two stored values of each element's group."""
    pairs = np.broadcast_to(positions, (waves.count, waves.lanes))[:, index.lanes] >> index.bits.astype(np.uint64)
    own = np.arange(index.lanes.shape[-1]) % _GROUP
    return np.where(pairs % _GROUP == own, first, 0) + np.where((pairs >> 2) % _GROUP == own, second, 0)


def _product(a: Array, b: Array, c: Array, indexes: Array, is_used: Array | None) -> Array:
    """Gives an array of slots, waves and lanes."""
    total = a @ b
    total += c
    placed = total.reshape(len(total), -1).take(indexes, axis=1)
    return np.asarray(placed if is_used is None else np.where(is_used, placed, 0)).swapaxes(0, 1)


def multiply(
    waves: Deferred,
    layouts: list[MatrixLayout],
    operands: Sequence[list[Value]],
    type_names: Sequence[str | None],
    positions: Whole,
    arithmetic: Arithmetic,
) -> Stacked:
    """A * B + C, from a lane's elements of each."""
    lanes, arrays = layouts[0].wave, []
    for matrix, elements, name in zip((Matrix.A, Matrix.B, Matrix.C), operands, (*type_names, None), strict=True):
        places, _ = _places(layouts, matrix, name)
        slots = places.bits // places.stride
        if matrix is Matrix.A and layouts[0].instruction.is_sparse:
            stored = (_gathered(waves, lanes, elements, (places.lanes, 2 * slots + n), arithmetic) for n in (0, 1))
            index, _ = _places(layouts, Matrix.INDEX)
            arrays.append(call(_spread, waves, index, integers.wrapped(positions, DOUBLE), *stored))
        else:
            arrays.append(_gathered(waves, lanes, elements, (places.lanes, slots), arithmetic))
    places, rows = _places(layouts, Matrix.D)
    indexes = np.full((len(operands[-1]), lanes), -1)
    indexes[rows[:, 4] // places.stride, rows[:, 3]] = np.ravel_multi_index(tuple(rows[:, :3].T), places.lanes.shape)
    total = call(_product, *arrays, indexes, indexes >= 0 if (indexes < 0).any() else None)
    if any(isinstance(element, Float | Real) for element in operands[-1]):
        return Stacked(Float(integers.of_bits(call(np.ndarray.view, total, np.uint64), DOUBLE), F64), len(indexes))
    whole = integers.of_array(call(np.ndarray.astype, total, np.int64), -_EXACT_INTEGERS, _EXACT_INTEGERS)
    return Stacked(whole, len(indexes))

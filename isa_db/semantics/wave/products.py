"""The exact product of matrices that are spread over a wave."""

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from isa_db.isa.matrices import Matrix
from isa_db.semantics.binding.context import WORD
from isa_db.semantics.layouts import ElementPlace, MatrixLayout
from isa_db.semantics.notation import reals
from isa_db.semantics.notation.reals import Number, Real
from isa_db.semantics.notation.types import FormulaError

_GROUP = 4  # of so many neighbours in a row of a sparse matrix, two are stored

_Lines = dict[tuple[int, int], dict[int, Number]]
"""By block and row of A, or block and column of B: the elements along K."""


class Share(NamedTuple):
    """What one lane holds of each matrix, in the order of its slots."""

    a: list[Number]
    b: list[Number]
    c: list[Number]
    positions: int  # the index of a sparse A
    a_type: str | None  # picks among the layouts; None for the first
    b_type: str | None


def multiply(layouts: list[MatrixLayout], shares: list[Share]) -> list[list[Number]]:
    """Each lane's share of A * B + C. Slots that the layout leaves unused are 0."""
    rows = _rows(layouts, shares)
    columns: _Lines = {}
    for place, slot in _slots(layouts, Matrix.B, shares[0].b_type):
        columns.setdefault((place.block, place.column), {}).setdefault(place.row, shares[place.lane].b[slot])
    addends = {place[1:4]: shares[place.lane].c[slot] for place, slot in _slots(layouts, Matrix.C)}
    (whole_rows, row_unit), (whole_columns, column_unit) = _as_integers(rows), _as_integers(columns)
    results: list[list[Number]] = [[0] * len(share.c) for share in shares]
    for place, slot in _slots(layouts, Matrix.D):
        row, column, addend = (place.block, place.row), (place.block, place.column), addends[place[1:4]]
        total = None
        if row in whole_rows and column in whole_columns:
            along = whole_columns[column]
            total = sum(number * along[k] for k, number in whole_rows[row].items())
        if total is not None and isinstance(addend, int):
            results[place.lane][slot] = total + addend
        elif total:
            results[place.lane][slot] = reals.add(Real.of(Fraction(total, row_unit * column_unit)), Real.of(addend))
        else:  # the sign of a zero, an infinity or a NaN takes every term
            terms = (reals.multiply(Real.of(number), Real.of(columns[column][k])) for k, number in rows[row].items())
            results[place.lane][slot] = reduce(reals.add, [*terms, Real.of(addend)])
    return results


def _rows(layouts: list[MatrixLayout], shares: list[Share]) -> _Lines:
    rows: _Lines = {}
    is_sparse = layouts[0].instruction.is_sparse
    indices = {place[1:4]: place for place, _ in _slots(layouts, Matrix.INDEX)} if is_sparse else {}
    for place, slot in _slots(layouts, Matrix.A, shares[0].a_type):
        row, stored = rows.setdefault((place.block, place.row), {}), shares[place.lane].a
        if not is_sparse:
            row.setdefault(place.column, stored[slot])
            continue
        index = indices[place[1:4]]
        pair = shares[index.lane].positions >> (WORD * index.register + index.lsb)
        for which in (0, 1):
            if (pair >> (2 * which)) % _GROUP == place.column % _GROUP:
                row[place.column] = _sum(row.get(place.column), stored[2 * slot + which])
    return rows


def _sum(earlier: Number | None, number: Number) -> Number:
    """The two positions of a group ought to differ. Where they do not, both elements count."""
    if earlier is None:
        return number
    add = operator.add if isinstance(number, int) else lambda a, b: reals.add(Real.of(a), Real.of(b))
    total: Number = add(earlier, number)
    return total


def _slots(
    layouts: list[MatrixLayout], matrix: Matrix, type_name: str | None = None
) -> Iterator[tuple[ElementPlace, int]]:
    fitting = [each for each in layouts if each.rule.matrix is matrix and type_name in (None, each.rule.type)]
    if not fitting:
        raise FormulaError(f"its matrix {matrix} has no such layout")
    return ((place, (WORD * place.register + place.lsb) // fitting[0].rule.stride) for place in fitting[0].places())


def _as_integers(lines: _Lines) -> tuple[dict[tuple[int, int], dict[int, int]], int]:
    """The lines that are finite, over one denominator. Integers multiply far more quickly than fractions."""
    values = {key: {k: Real.of(number).value for k, number in line.items()} for key, line in lines.items()}
    finite = {key: line for key, line in values.items() if not any(isinstance(each, float) for each in line.values())}
    unit = math.lcm(*(Fraction(each).denominator for line in finite.values() for each in line.values()))
    return {key: {k: int(each * unit) for k, each in line.items()} for key, line in finite.items()}, unit

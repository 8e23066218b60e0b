"""Works through a formula as the exact interpreter does, where some values are not known until it runs."""

import ast
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial, reduce

from isa_db.execution.arrays import integers
from isa_db.execution.arrays.floats import Rounding
from isa_db.execution.arrays.graph import Deferred
from isa_db.execution.arrays.integers import Whole
from isa_db.execution.compiler import values
from isa_db.execution.compiler.values import Arithmetic, Packed, Value, each, is_pending, whole_number
from isa_db.isa.formulas import Convention
from isa_db.semantics.binding.mode import FloatMode
from isa_db.semantics.notation.functions import LONGEST_LIST, OF_NUMBERS, bounded
from isa_db.semantics.notation.interpreter import MOST_STEPS, Bindings, Interpreter
from isa_db.semantics.notation.types import FloatType, FormulaError, integer, scalar_type

_ROUNDING = "to_bits", "stochastic"
_WITHOUT_IEEE = {"minnum": "min", "maxnum": "max"}


class Tracer(Interpreter):
    """Both arms of a condition that differs by lane are worked out, and `guard` says where the present one counts."""

    def __init__(self, operands: Bindings, mode: FloatMode, conventions: Collection[Convention]) -> None:
        super().__init__(operands)
        self.guard: Whole = 1
        self._mode = mode
        self._conventions = conventions

    def wanted(self) -> Deferred:
        """The lanes whose results matter, or None for all."""
        return None if isinstance(self.guard, int) else integers.truth(self.guard)

    @property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(Rounding(self.wanted))

    def trace(self, statements: tuple[ast.stmt, ...]) -> None:
        for statement in statements:
            self.finish(statement, self.work_out(statement))

    def truth(self, node: ast.expr) -> Whole:
        return self.arithmetic.truth(self.value(node))

    def _argument(self, node: ast.expr) -> Value:
        """As in the interpreter, but a list is not copied, since a copy would forget where its elements lie."""
        value = self._evaluate(node)
        size = len(value) if isinstance(value, list) else 1
        self._steps += size or 1
        if self._steps > MOST_STEPS or size > LONGEST_LIST:
            raise FormulaError("it takes too many steps, or makes too long a list")
        return bounded(value) if type(value) is int else value

    def _evaluate(self, node: ast.expr) -> Value:
        match node:
            case ast.BinOp(left=left, op=op, right=right) | ast.Compare(left=left, ops=[op], comparators=[right]):
                return each(partial(self.arithmetic.apply, type(op)), self.value(left), self.value(right))
            case ast.UnaryOp(op=op, operand=operand):
                return each(partial(self.arithmetic.apply, type(op)), self.value(operand))
            case ast.Compare(left=left, ops=[op, last_op], comparators=[middle, right]):
                return self._all([ast.Compare(left, [op], [middle]), ast.Compare(middle, [last_op], [right])], True)
            case ast.BoolOp(op=op, values=parts):
                return self._all(parts, isinstance(op, ast.And))
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return self._either(self.truth(test), body, orelse)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self._call(name, arguments)
            case ast.Subscript(value=options, slice=index) if not isinstance(index, ast.Slice):
                if is_pending(chosen := self.value(index)):
                    return values.choose(self._list(options), whole_number(chosen))
                node = ast.Subscript(options, ast.Constant(integer(chosen)))
            case ast.ListComp(generators=[loop]) | ast.GeneratorExp(generators=[loop]) if loop.ifs:
                kept = list(self._filtered(node.elt, loop))
                if any(is_pending(condition) for _, condition in kept):
                    raise FormulaError("the length of a list differs from lane to lane")
                return [item for item, _ in kept]
        return super()._evaluate(node)

    @contextmanager
    def _guarded(self, condition: Whole) -> Iterator[None]:
        outer, self.guard = self.guard, integers.bit_and(self.guard, condition)
        yield
        self.guard = outer

    def _all(self, parts: list[ast.expr], sought: bool) -> Whole:
        """Whether every part is true or, with `sought` false, whether any is."""
        undecided: Whole = 1
        for part in parts:
            if undecided != 0:
                with self._guarded(undecided):
                    truth = self.truth(part)
                undecided = integers.bit_and(undecided, truth if sought else integers.is_clear(truth))
        return undecided if sought else integers.is_clear(undecided)

    def _either(self, condition: Whole, body: ast.expr, orelse: ast.expr) -> Value:
        if isinstance(condition, int):
            return self._argument(body if condition else orelse)
        with self._guarded(condition):
            chosen = self.value(body)
        with self._guarded(integers.is_clear(condition)):
            other = self.value(orelse)
        return each(partial(values.select, condition), chosen, other)

    def _filtered(self, item: ast.expr, loop: ast.comprehension) -> Iterator[tuple[Value, Whole]]:
        for _ in self._rounds(ast.comprehension(loop.target, loop.iter, [], 0)):
            if (condition := self._all(loop.ifs, True)) != 0:
                with self._guarded(condition):
                    number = self._number(item)
                yield number, condition

    def _terms(self, node: ast.expr) -> list[Value]:
        """The terms of a sum. One that a comprehension's condition leaves out becomes 0."""
        if isinstance(node, ast.GeneratorExp | ast.ListComp) and len(node.generators) == 1:
            return [values.select(kept, item, 0) for item, kept in self._filtered(node.elt, node.generators[0])]
        return self._list(node)

    def _call(self, name: str, arguments: list[ast.expr]) -> Value:
        arithmetic = self.arithmetic
        name = name if self._mode.ieee else _WITHOUT_IEEE.get(name, name)
        match name, arguments:
            case "sum", [terms]:
                return reduce(partial(arithmetic.apply, ast.Add), self._terms(terms) or [0])
            case "any", [terms]:
                return reduce(integers.bit_or, [0, *map(arithmetic.truth, self._terms(terms))])
            case "unpack", [words, element, count]:
                kind: Value = self._argument(element)
                return Packed(list(map(whole_number, self._list(words))), kind, integer(self.value(count)))
        if name not in OF_NUMBERS and not scalar_type(name):
            return super()._evaluate(ast.Call(ast.Name(name), arguments, []))
        first, *rest = map(self._argument, arguments)
        type_: Value = rest[-1] if name in _ROUNDING else scalar_type(name)
        if isinstance(type_, FloatType) and self._mode.saturates(type_):
            first = each(lambda number: arithmetic.limit(number, type_, self._mode, self._conventions), first)
        if name in OF_NUMBERS:
            return each(partial(arithmetic.apply, name), first, *rest)
        return each(partial(arithmetic.convert, type_), first, *rest)

"""Works out a formula for one lane, exactly. A formula never reaches Python's `eval`."""

import ast
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from isa_db.semantics.notation import reals
from isa_db.semantics.notation.functions import CONSTANTS, LONGEST_LIST, OF_LISTS, OF_NUMBERS, bit_count, bounded
from isa_db.semantics.notation.reals import Number, Real
from isa_db.semantics.notation.syntax import ParsedFormula
from isa_db.semantics.notation.types import FormulaError, ScalarType, integer, scalar_type

MOST_STEPS = 20000

Value = Number | list[Number]


class Bindings(Protocol):
    """The names that a formula shares with its instruction."""

    def __contains__(self, name: str) -> bool: ...
    def __getitem__(self, name: str) -> Value: ...
    def __setitem__(self, name: str, value: Value) -> None: ...


def run(program: ParsedFormula, operands: Bindings) -> None:
    """For a formula that uses none of the wave's primitives."""
    interpreter = Interpreter(operands)
    with as_formula_errors():
        for statement in program.statements:
            interpreter.finish(statement, interpreter.work_out(statement))


@contextmanager
def as_formula_errors() -> Iterator[None]:
    try:
        yield
    except RecursionError as error:
        raise FormulaError("it nests too deeply") from error
    except (TypeError, AttributeError, LookupError, ValueError, ArithmeticError) as error:
        raise FormulaError("it gives an operator or a function what that does not take") from error


def _arithmetic(
    on_integers: Callable[[int, int], int], on_reals: Callable[[Real, Real], Real]
) -> Callable[..., Number]:
    def apply(a: Number, b: Number) -> Number:
        return on_integers(a, b) if isinstance(a, int) and isinstance(b, int) else on_reals(Real.of(a), Real.of(b))

    return apply


def _comparison(test: Callable[[Any, Any], bool]) -> Callable[..., Number]:
    return lambda a, b: reals.compare(test, Real.of(a), Real.of(b))


def _power(base: Number, exponent: Number) -> Number:
    if base != 2:
        raise FormulaError("only 2 can be raised to a power")
    size = 1 << bit_count(abs(integer(exponent)))
    return size if integer(exponent) >= 0 else reals.divide(Real.of(1), Real.of(size))


OPERATORS: dict[type[ast.AST], Callable[..., Number]] = {
    ast.Add: _arithmetic(operator.add, reals.add),
    ast.Sub: _arithmetic(operator.sub, reals.subtract),
    ast.Mult: _arithmetic(operator.mul, reals.multiply),
    ast.Div: lambda a, b: reals.divide(Real.of(a), Real.of(b)),
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.LShift: lambda bits, count: bits << bit_count(count),
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
    ast.USub: operator.neg,
    ast.Invert: lambda bits: -1 - integer(bits),
    ast.Not: operator.not_,
    ast.Eq: _comparison(operator.eq),
    ast.NotEq: _comparison(operator.ne),
    ast.Lt: _comparison(operator.lt),
    ast.LtE: _comparison(operator.le),
    ast.Gt: _comparison(operator.gt),
    ast.GtE: _comparison(operator.ge),
}


class Interpreter:
    """A statement has two phases, so that all lanes can work out its value before any of them assigns it."""

    def __init__(self, operands: Bindings) -> None:
        self._operands = operands
        self._locals: dict[str, Value | ScalarType] = {}
        self._steps = 0

    def work_out(self, statement: ast.stmt) -> Value | ScalarType:
        return self._argument(statement.value) if isinstance(statement, ast.Assign | ast.Expr) else 0

    def finish(self, statement: ast.stmt, value: Value | ScalarType) -> None:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) if name in self._operands:
                self._operands[name] = _no_type(value)
            case ast.Assign(targets=[ast.Name(id=name)]):
                self._locals[name] = value
            case ast.Assign(targets=[ast.Attribute(value=ast.Name(id=owner), attr=field)]):
                self._operands[f"{owner}.{field}"] = _no_type(value)

    def value(self, node: ast.expr) -> Value:
        return _no_type(self._argument(node))

    def _argument(self, node: ast.expr) -> Value | ScalarType:
        """Every value passes through here, so this is where the work is bounded."""
        value = self._evaluate(node)
        elements = value if isinstance(value, list) else [value]
        self._steps += max(len(elements), 1)
        if self._steps > MOST_STEPS:
            raise FormulaError(f"it takes more than {MOST_STEPS} steps")
        if len(elements) > LONGEST_LIST:
            raise FormulaError(f"it makes a list of more than {LONGEST_LIST} values")
        return list(map(bounded, value)) if isinstance(value, list) else bounded(value)

    def _evaluate(self, node: ast.expr) -> Value | ScalarType:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.Constant(value=float(number)):
                return Real.of(number)
            case ast.Name(id=name):
                return self._look_up(name)
            case ast.Attribute(value=ast.Name(id=owner), attr=field):
                return self._look_up(f"{owner}.{field}")
            case ast.UnaryOp(op=op, operand=operand):
                return _each(OPERATORS[type(op)], self.value(operand))
            case ast.BinOp(left=left, op=op, right=right) | ast.Compare(left=left, ops=[op], comparators=[right]):
                return _each(OPERATORS[type(op)], self.value(left), self.value(right))
            case ast.Compare(left=left, ops=[op, last_op], comparators=[middle, right]):
                links = ast.Compare(left, [op], [middle]), ast.Compare(middle, [last_op], [right])
                return all(map(self._number, links))
            case ast.BoolOp(op=op, values=values):
                return (all if isinstance(op, ast.And) else any)(map(self._number, values))
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return self._argument(body if self._number(test) else orelse)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                _function(name)  # an unknown one is refused before its arguments are looked at
                return self._apply(name, list(map(self._argument, arguments)))
            case ast.Subscript(
                value=packed, slice=ast.Slice(lower=ast.expr() as low, upper=ast.expr() as high, step=None)
            ):
                return self._list(packed)[integer(self.value(low)) : integer(self.value(high))]
            case ast.Subscript(value=ast.List(elts=items), slice=index) if ast.Starred not in map(type, items):
                return self._argument(items[integer(self.value(index))])
            case ast.Subscript(value=packed, slice=index):
                return self._list(packed)[integer(self.value(index))]
            case ast.List(elts=items):
                return [number for item in items for number in self._spread(item)]
            case ast.ListComp(elt=item, generators=[loop]) | ast.GeneratorExp(elt=item, generators=[loop]):
                return [self._number(item) for _ in self._rounds(loop)]
        raise FormulaError(f"the notation has no {type(node).__name__} of this kind")

    def _apply(self, name: str, arguments: list[Value | ScalarType]) -> Value:
        return _function(name)(*arguments)

    def _look_up(self, name: str) -> Value | ScalarType:
        if name in self._locals:
            return self._locals[name]
        if name in self._operands:
            return self._operands[name]
        if found := CONSTANTS.get(name) or scalar_type(name):
            return found
        raise FormulaError(f"it uses the unknown name {name}")

    def _number(self, node: ast.expr) -> Number:
        value = self.value(node)
        if isinstance(value, list):
            raise FormulaError("it has a list where one number is needed")
        return value

    def _list(self, node: ast.expr) -> list[Number]:
        value = self.value(node)
        if not isinstance(value, list):
            raise FormulaError("it has one number where a list is needed")
        return value

    def _spread(self, item: ast.expr) -> list[Number]:
        return self._list(item.value) if isinstance(item, ast.Starred) else [self._number(item)]

    def _rounds(self, loop: ast.comprehension) -> Iterator[None]:
        """Sets the loop's name to each value that passes its conditions."""
        if not isinstance(loop.target, ast.Name):
            raise FormulaError("a loop has one name")
        for number in self._list(loop.iter):
            self._locals[loop.target.id] = number
            if all(map(self._number, loop.ifs)):
                yield


def _function(name: str) -> Callable[..., Value]:
    if name in OF_LISTS:
        return OF_LISTS[name]
    if name in OF_NUMBERS:
        return partial(_each, OF_NUMBERS[name])
    if type_ := scalar_type(name):
        return partial(_each, type_.convert)
    raise FormulaError(f"it calls the unknown function {name}")


def _each(function: Callable[..., Number], *arguments: Value | ScalarType) -> Value:
    """Applies the function element by element where there are lists, with the other arguments alike for all."""
    lengths = [len(argument) for argument in arguments if isinstance(argument, list)]
    if not lengths:
        return function(*arguments)
    columns = (argument if isinstance(argument, list) else [argument] * lengths[0] for argument in arguments)
    return [function(*row) for row in zip(*columns, strict=True)]


def _no_type(value: Value | ScalarType) -> Value:
    if isinstance(value, ScalarType):
        raise FormulaError(f"the type {value.name} is no value")
    return value

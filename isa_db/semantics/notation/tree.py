"""A formula as a syntax tree of JSON values. docs/formulas.md describes its nodes."""

import ast
import math
from functools import lru_cache
from typing import Any

from isa_db.semantics.notation.syntax import parse_statements
from isa_db.semantics.notation.types import FormulaError

Tree = dict[str, Any] | str | int | float

_SYMBOLS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"},
    **{ast.LShift: "<<", ast.RShift: ">>", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.Invert: "~"},
    **{ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
    **{ast.USub: "negate", ast.Not: "not", ast.And: "and", ast.Or: "or"},
}


@lru_cache(maxsize=1024)
def syntax_tree(text: str) -> list[Tree] | None:
    """A node for each statement. None for a text that is not in the notation, as a user's own row may be."""
    try:
        return list(map(_tree, parse_statements(text)))
    except (FormulaError, KeyError, RecursionError):
        return None


def _tree(node: ast.AST) -> Tree:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return "inf" if number == math.inf else number  # JSON has no infinity
        case ast.Name(id=name):
            return name
        case ast.Pass():
            return _node("pass")
        case ast.Expr(value=ast.Call() as call):
            return _tree(call)
        case ast.Assign(targets=[ast.Name() | ast.Attribute() as target], value=value):
            return _node("=", target, value)
        case ast.Attribute(value=owner, attr=field):
            return _node("field", owner) | {"name": field}
        case ast.UnaryOp(op=op, operand=operand):
            return _node(_SYMBOLS[type(op)], operand)
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return _node(_SYMBOLS[type(op)], left, right)
        case ast.Compare(left, [first_op, last_op], [middle, right]):
            return _node("and", ast.Compare(left, [first_op], [middle]), ast.Compare(middle, [last_op], [right]))
        case ast.BoolOp(op=op, values=values):
            return _node(_SYMBOLS[type(op)], *values)
        case ast.IfExp(test=test, body=body, orelse=orelse):
            return _node("if", test, body, orelse)
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=keywords):
            named = {each.arg: _tree(each.value) for each in keywords}
            return _node("call", *arguments) | {"name": name} | ({"keywords": named} if named else {})
        case ast.Lambda(args=ast.arguments(args=[ast.arg(arg=name)]), body=body):
            return _node("lambda", body) | {"name": name}
        case ast.Subscript(value=packed, slice=ast.Slice(lower=ast.expr() as low, upper=ast.expr() as high, step=None)):
            return _node("slice", packed, low, high)
        case ast.Subscript(value=packed, slice=index):
            return _node("index", packed, index)
        case ast.List(elts=items):
            return _node("list", *items)
        case ast.Starred(value=packed):
            return _node("spread", packed)
        case ast.ListComp(item, [loop]) | ast.GeneratorExp(item, [loop]) if isinstance(loop.target, ast.Name):
            return _node("for", item, loop.iter, *loop.ifs) | {"name": loop.target.id}
    raise FormulaError(f"the notation has no {type(node).__name__} of this kind")


def _node(op: str, *arguments: ast.AST) -> dict[str, Any]:
    return {"op": op, "args": list(map(_tree, arguments))}

"""Reads a formula. Python's parser does the work, but only what is spelt out here is taken."""

import ast
import warnings
from functools import lru_cache
from typing import NamedTuple

from isa_db.semantics.notation.types import FormulaError

LONGEST_FORMULA = 2000


class ParsedFormula(NamedTuple):
    statements: tuple[ast.stmt, ...]  # assignments to a name or a field, calls, and `pass`
    names: frozenset[str]  # every name in it
    targets: tuple[str, ...]  # the names that are assigned, whole or a field of them
    fields: frozenset[tuple[str, str]]  # such as ("srsrc", "stride")

    @property
    def does_nothing(self) -> bool:
        return all(isinstance(statement, ast.Pass) for statement in self.statements)


@lru_cache(maxsize=1024)
def parse(text: str) -> ParsedFormula:
    statements = parse_statements(text)
    names, fields = set(), set()
    for node in ast.walk(ast.Module(list(statements), [])):
        match node:
            case ast.Name(id=name):
                names.add(name)
            case ast.Attribute(value=ast.Name(id=owner), attr=field):
                fields.add((owner, field))
    return ParsedFormula(statements, frozenset(names), tuple(filter(None, map(_target, statements))), frozenset(fields))


def parse_statements(text: str) -> tuple[ast.stmt, ...]:
    if len(text) > LONGEST_FORMULA:
        raise FormulaError(f"it is longer than {LONGEST_FORMULA} characters")
    if not text.isprintable():
        raise FormulaError("it must be one line of printable text")
    try:
        with warnings.catch_warnings(action="error"):
            return tuple(ast.parse(text).body)
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise FormulaError("it is not in the notation") from error


def _target(statement: ast.stmt) -> str | None:
    match statement:
        case ast.Assign(targets=[ast.Name(id=name) | ast.Attribute(value=ast.Name(id=name))]):
            return name
        case ast.Expr(value=ast.Call()) | ast.Pass():
            return None
    raise FormulaError("it may hold only assignments and calls")

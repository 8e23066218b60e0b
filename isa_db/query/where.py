"""Reads the text of --where.

    expression := term ("or" term)*
    term       := factor ("and" factor)*
    factor     := "not" factor | "(" expression ")" | "operand" "(" [expression] ")" [test] | FIELD [test]
    test       := ("=" | "!=" | "<" | "<=" | ">" | ">=" | "~" | "only") VALUE

It is written out because importing Lark or pyparsing takes longer than a whole query.
"""

import re
from collections.abc import Callable

from isa_db.errors import IsadbError
from isa_db.query.tree import BARE_WORD, EVERYTHING, KEYWORDS, Comparison, Node, Operands, Operator, join, negation

_LONGEST_TEXT = 2000
_DEEPEST = 12
_TOKEN = re.compile(rf""""(?:[^"]|"")*"|'(?:[^']|'')*'|[<>=!]=|{BARE_WORD}|\S""")
_OPERATORS = {operator.value: operator for operator in Operator if operator} | dict.fromkeys(
    ("==", "!="), Operator.EQUAL
)


def check_text(text: str, what: str, longest: int) -> None:
    """Refuses what is too long, or would not print as itself."""
    if len(text) > longest:
        raise IsadbError(f"{what} takes at most {longest} characters")
    if not "".join(text.split()).isprintable():
        raise IsadbError(f"{what} has a character that cannot be printed: {text!a}")


def parse_where(text: str) -> Node:
    check_text(text, "--where", _LONGEST_TEXT)
    parser = _Parser(" ".join(text.split()))
    node = parser.expression(0)
    if parser.tokens:
        raise parser.expected('"and" or "or"')
    return node


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self.tokens: list[str] = _TOKEN.findall(text)

    def expected(self, what: str) -> IsadbError:
        found = f"not {self.tokens[0]!r}" if self.tokens else "at its end"
        return IsadbError(f"--where {self._text!r} needs {what}, {found}")

    def expression(self, depth: int) -> Node:
        return self._joined("or", lambda: self._joined("and", lambda: self._factor(depth + 1)))

    def _joined(self, keyword: str, read: Callable[[], Node]) -> Node:
        parts = [read()]
        while self._take(keyword):
            parts.append(read())
        return join(keyword == "or", parts)

    def _factor(self, depth: int) -> Node:
        if depth > _DEEPEST:
            raise IsadbError(f"--where nests at most {_DEEPEST} deep")
        if self._take("not"):
            return negation(self._factor(depth + 1))
        if self._take("("):
            return self._closed(self.expression(depth))
        if not self.tokens or not self.tokens[0].replace("-", "_").isidentifier() or self.tokens[0] in KEYWORDS:
            raise self.expected("a field")
        field = self.tokens.pop(0).lower().replace("-", "_")
        if field == "operand" and self._take("("):
            condition = EVERYTHING if self._take(")") else self._closed(self.expression(depth))
            return Operands(condition, *self._test())
        return Comparison(field, *self._test())

    def _closed(self, node: Node) -> Node:
        if not self._take(")"):
            raise self.expected('")"')
        return node

    def _test(self) -> tuple[Operator, str, bool]:
        if not self.tokens or self.tokens[0].lower() not in _OPERATORS:
            return Operator.ANY, "", False
        sign = self.tokens.pop(0).lower()
        return _OPERATORS[sign], self._value(), sign == "!="

    def _value(self) -> str:
        token = self.tokens[0] if self.tokens else ""
        if len(token) > 2 and token[0] in "'\"":
            return self.tokens.pop(0)[1:-1].replace(token[0] * 2, token[0])
        if not re.fullmatch(BARE_WORD, token) or token.lower() in KEYWORDS:
            raise self.expected("a value")
        return self.tokens.pop(0)

    def _take(self, text: str) -> bool:
        if is_next := bool(self.tokens) and self.tokens[0].lower() == text:
            del self.tokens[0]
        return is_next

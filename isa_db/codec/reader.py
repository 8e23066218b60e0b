"""Reading numbers, names and punctuation from the text of an operand."""

import re
from collections.abc import Mapping
from typing import NoReturn

from isa_db.codec.expression import NAME, Expression, evaluate, parse_expression, skip_blanks, symbol_names
from isa_db.errors import EncodeError, did_you_mean
from isa_db.isa.machine import Machine

_match_name = re.compile(NAME).match
_match_plain_integer = re.compile(r"(-?(?:0|[1-9][0-9]{0,17}|0x[0-9a-f]{1,15}))(?=$|[,\])]|:| [a-z_])").match
_match_register_name = re.compile(r"(?:[vsa]|ttmp|acc)\d+(?:\.[lh])?|[vsa]|ttmp").fullmatch


def looks_like_register(gpu: Machine, name: str) -> bool:
    return bool(_match_register_name(name.lower())) or name.lower() in gpu.all_register_names


def undefined_symbol(gpu: Machine, name: str) -> str:
    if looks_like_register(gpu, name) and name != name.lower():
        return f"undefined symbol {name!r}; registers are written in lower case: {name.lower()}"
    return f"undefined symbol {name!r}"


class SymbolScope:
    """The symbols that a line may use. What was worked out from one must not be remembered for another line."""

    __slots__ = ("gpu", "symbols", "was_consulted")

    def __init__(self, gpu: Machine, symbols: Mapping[str, int]) -> None:
        self.gpu = gpu
        self.symbols = symbols
        self.was_consulted = False

    def evaluate(self, expression: Expression) -> int | None:
        if not (names := symbol_names(expression)):
            return evaluate(expression, self.symbols)
        self.was_consulted = True
        if any(name.startswith("UC_VERSION_") for name in names):
            given = {name: self.symbols[name] for name in names if name in self.symbols}
            return evaluate(expression, self.gpu.names["version"].values | given)
        return evaluate(expression, self.symbols)

    def require(self, expression: Expression, column: int) -> int:
        if (value := self.evaluate(expression)) is not None:
            return value
        missing = [name for name in symbol_names(expression) if name not in self.symbols]
        raise EncodeError(undefined_symbol(self.gpu, missing[0]) if missing else "expected a known number", column)


class Reader:
    """A position in a text. Every method skips blanks first."""

    __slots__ = ("position", "scope", "text")

    def __init__(self, text: str, scope: SymbolScope, position: int = 0) -> None:
        self.text = text
        self.scope = scope
        self.position = position

    def skip_blanks(self) -> int:
        if self.text[self.position : self.position + 1] in (" ", "\t"):
            self.position = skip_blanks(self.text, self.position)
        return self.position

    def fail(self, message: str, position: int | None = None) -> NoReturn:
        raise EncodeError(message, 1 + (self.skip_blanks() if position is None else position))

    def at_end(self) -> bool:
        return self.skip_blanks() >= len(self.text)

    def finish(self) -> None:
        if not self.at_end():
            self.fail(f"unexpected {self.text[self.position : self.position + 20]!r}")

    def sees(self, punctuation: str) -> bool:
        return self.text.startswith(punctuation, self.skip_blanks())

    def take(self, punctuation: str) -> bool:
        if found := self.sees(punctuation):
            self.position += len(punctuation)
        return found

    def expect(self, punctuation: str) -> None:
        if not self.take(punctuation):
            self.fail(f"expected {punctuation!r}")

    def peek_name(self) -> str:
        found = _match_name(self.text, self.skip_blanks())
        return found[0] if found else ""

    def name(self) -> str:
        name = self.peek_name()
        self.position += len(name)
        return name

    def take_call(self, name: str) -> bool:
        """Steps over `name(`."""
        start = self.position
        if self.name() == name and self.take("("):
            return True
        self.position = start
        return False

    def integer(self) -> int:
        start = self.skip_blanks()
        if plain := _match_plain_integer(self.text, start):
            self.position = plain.end()
            return int(plain[1], 0)
        expression, self.position = parse_expression(self.text, start)
        return self.scope.require(expression, start + 1)

    def integer_in(self, low: int, high: int, what: str) -> int:
        start = self.skip_blanks()
        if not low <= (value := self.integer()) <= high:
            self.fail(f"{what} must be in {low}..{high}, not {value}", start)
        return value

    def integers(self, fewest: int, most: int, high: int, what: str) -> list[int]:
        """A list in brackets."""
        self.expect("[")
        values = [self.integer_in(0, high, what)]
        while len(values) < most and (len(values) < fewest or not self.sees("]")):
            self.expect(",")
            values.append(self.integer_in(0, high, what))
        self.expect("]")
        return values

    def symbol(self, kind: str, what: str) -> int:
        """A name of this kind of symbol."""
        gpu, start, name = self.scope.gpu, self.skip_blanks(), self.name()
        names = gpu.names[kind].values
        if name not in names:
            if gpu.knows_symbol(kind, name):
                self.fail(f"{gpu.name} has no {what} {name}", start)
            self.fail(f"unknown {what} {name!r}{did_you_mean(name, names)}" if name else f"expected a {what}", start)
        return names[name]

    def symbol_or_integer(self, kind: str, what: str, high: int) -> int:
        name = self.peek_name()
        if name and (name in self.scope.gpu.names[kind].values or name not in self.scope.symbols):
            return self.symbol(kind, what)
        return self.integer_in(0, high, what)

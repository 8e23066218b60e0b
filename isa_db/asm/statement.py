"""A statement, and reading its arguments."""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cache, lru_cache
from typing import NamedTuple

from isa_db.codec.expression import NAME, Expression, parse_expression
from isa_db.errors import EncodeError
from isa_db.lines import STRING

SYMBOL = rf"""{NAME}|"(?:[^"\\]|\\.)++\""""

_ESCAPES = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b'"': b'"', b"\\": b"\\"}
_match_blanks = re.compile(r"\s*").match
_compile: Callable[[str], re.Pattern[str]] = cache(re.compile)
_parse_expression = lru_cache(1 << 14)(parse_expression)  # macros and loops read the same lines again


class StatementKind(Enum):
    LABEL = auto()
    ASSIGNMENT = auto()
    DIRECTIVE = auto()
    INSTRUCTION = auto()
    COMMENT = auto()  # a line with nothing else


class Statement(NamedTuple):
    """What is left once macros, conditions and includes are dealt with."""

    kind: StatementKind
    position: int
    text: str  # the line, without comments unless it is one
    start: int = 0  # of the name or the mnemonic, in `text`
    name: str = ""
    end: int = 0  # where the arguments start
    block: Sequence[str] = ()  # the lines that follow, for a directive that takes them as they are

    @property
    def column(self) -> int:
        return self.start + 1

    def arguments(self) -> "Arguments":
        return Arguments(self.text, self.end)


class Arguments:
    """A cursor in the text of a statement."""

    def __init__(self, text: str, position: int) -> None:
        self.text = text
        self.move(position)

    @property
    def column(self) -> int:
        return self.position + 1

    @property
    def is_done(self) -> bool:
        return self.position >= len(self.text)

    def sees(self, text: str) -> bool:
        return self.text.startswith(text, self.position)

    def take(self, pattern: str) -> str | None:
        found = _compile(pattern).match(self.text, self.position)
        if not found:
            return None
        self.move(found.end())
        return found[0]

    def expect(self, pattern: str, what: str) -> str:
        found = self.take(pattern)
        if found is None:
            raise EncodeError(f"expected {what}", self.column)
        return found

    def rest(self) -> str:
        text = self.text[self.position :]
        self.move(len(self.text))
        return text

    def finish(self) -> None:
        if not self.is_done:
            raise EncodeError(f"unexpected {self.text[self.position :][:40]!a}", self.column)

    def each(self) -> Iterator[int]:
        """Steps over the commas of a list, and gives the column of each item for the caller to read."""
        if not self.is_done:
            yield self.column
            while self.take(","):
                yield self.column

    def name(self) -> str:
        return unquote(self.expect(SYMBOL, "a symbol's name"))

    def expression(self) -> Expression:
        expression, end = _parse_expression(self.text, self.position)
        self.move(end)
        return expression

    def quoted(self) -> str:
        """A string as it is written between its quotes, where a backslash is just that."""
        return self.expect(STRING, "a string in double quotes")[1:-1]

    def string(self) -> bytes:
        column = self.column

        def unescape(escape: re.Match[bytes]) -> bytes:
            if escape[1]:
                return bytes([int(escape[1][-2:], 16)])
            if escape[2] and int(escape[2], 8) < 256:
                return bytes([int(escape[2], 8)])
            if escape[3] not in _ESCAPES:
                raise EncodeError(f"unknown escape {escape[0].decode('ascii', 'replace')}", column)
            return _ESCAPES[escape[3]]

        written = self.quoted().encode(errors="surrogateescape")
        return re.sub(rb"\\(?:[xX]([0-9a-fA-F]+)|([0-7]{1,3})|(.))", unescape, written)

    def words(self) -> str:
        """A string that is text rather than data."""
        return self.string().decode(errors="surrogateescape")

    def move(self, position: int) -> None:
        blanks = _match_blanks(self.text, position)
        self.position = blanks.end() if blanks else position


def unquote(name: str) -> str:
    return name[1:-1] if name.startswith('"') else name

"""A source file as lines that can be edited, while comments, layout and line ends stay."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from isa_db.lines import strip_comments

_BOM = b"\xef\xbb\xbf"
_match_labels = re.compile(r"""\s*(?:(?:[\w.$\\@+()]+|"[^"]*")[ \t]*:\s*)*""").match


class Line(NamedTuple):
    """Its parts, joined, are the line as it is written."""

    number: int  # in the file as it was, which an inserted line shares with the one that it stands before
    lead: str  # blanks and labels, and the end of a comment
    code: str
    tail: str  # blanks and a comment
    end: str

    @property
    def indent(self) -> str:
        """As wide as the lead."""
        return re.sub(r"[^\t]", " ", self.lead)

    @property
    def has_label(self) -> bool:
        return bool(self.lead.strip())


class Text:
    """Edits go by the lines of the last `render`, counted from 1."""

    def __init__(self, data: bytes) -> None:
        self._start = _BOM if data.startswith(_BOM) else b""
        self.lines = [_parse(number, line) for number, line in enumerate(data[len(self._start) :].splitlines(True), 1)]
        self._newline = next((line.end for line in self.lines if line.end), "\n")
        self._before: dict[int, Sequence[str]] = {}
        self._instead: dict[int, Sequence[str]] = {}

    def __getitem__(self, number: int) -> Line:
        return self.lines[number - 1]

    def code(self, number: int) -> str:
        """With the edits so far."""
        return "\n".join(self._instead.get(number, [self[number].code]))

    def is_edited(self, number: int) -> bool:
        """Whether something has been put before it."""
        return number in self._before

    def insert_before(self, number: int, statements: Sequence[str]) -> None:
        self._before[number] = statements

    def replace(self, number: int, statements: Sequence[str]) -> None:
        self._instead[number] = statements

    def render(self) -> bytes:
        self.lines = [new for number, line in enumerate(self.lines, 1) for new in self._edited(number, line)]
        self._before, self._instead = {}, {}
        return self._start + "".join("".join(line[1:]) for line in self.lines).encode(errors="surrogateescape")

    def _edited(self, number: int, line: Line) -> list[Line]:
        """A label stays on the first line, so that branches meet the new code. A comment stays on the last."""
        if number not in self._before and number not in self._instead:
            return [line]
        statements = [*self._before.get(number, ()), *self._instead.get(number, [line.code])]
        if not statements:
            return [line._replace(code="", tail=line.tail.lstrip())] if (line.lead + line.tail).strip() else []
        *earlier, last = statements
        lines = [Line(line.number, line.indent, each, "", line.end or self._newline) for each in earlier]
        lines.append(line._replace(lead=line.indent, code=last))
        return [lines[0]._replace(lead=line.lead), *lines[1:]]


def _parse(number: int, data: bytes) -> Line:
    whole = data.decode(errors="surrogateescape")
    text = whole.rstrip("\r\n")
    closed = text.find("*/")
    skipped = closed + 2 if closed >= 0 and not re.search(r"/\*|;|//", text[:closed]) else 0
    bare, _ = strip_comments(" " * skipped + text[skipped:])
    start = labels.end() if (labels := _match_labels(bare)) else 0
    return Line(number, text[:start], text[start : len(bare)], text[len(bare) :], whole[len(text) :])

"""The text of one generated file or excerpt, and an account of which parts of it were read."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, TypeVar

from isa_db.errors import IsadbError

Span = tuple[int, int]
Key = TypeVar("Key")
Value = TypeVar("Value")


def pattern(source: str) -> re.Pattern[str]:
    """Compile `source`, in which a space stands for white space as C++ allows it: only words must have some between."""
    spaced = re.sub(r"(?<=[A-Za-z]) (?=\(?(?:\\w|[A-Za-z]))", r"\\s++", source)
    return re.compile(spaced.replace(" ", r"\s*+"), re.ASCII)


DIFFERENT_BUILDS = "import the files of different builds as different sources"

_UNREAD = "not a complete row of a table that isadb reads"
_TABLE_END = pattern(r"\} ;")
_INTEGER = pattern(r"-?\d{1,10}")
_ENUM_ENTRY = pattern(r"\b(\w++) = (\d{1,9})\b")
_QUALIFIED_NAME = pattern(r"::(\w++)")
_COMMENT = re.compile(r"//[^\n]*+|/\*[^*\n]{0,200}+\*/")
# What stands between rows and says nothing: punctuation, line numbers, declarations, and a code browser's legend.
_NOISE = re.compile(
    r"""[\s\d|{}(),;:.…`>*-]++
    | //[^\n{]*+(?<!,)(?=\n|\Z) | /\*\ \d++\ \*/ | \#(?:if|ifdef|ifndef|undef|endif)\b[^\n]*+
    | (?:static|extern)\ const(?:expr)?\ [\w:\ ]{1,200}+\[\w*+\]\ =
    | [\w/\\:.@+~-]{1,300}\.inc
    | reference,\ declaration\ →\ definition
    | definition\ →\ references,\ declarations,\ derived\ classes,\ virtual\ overrides
    | reference\ to\ multiple\ definitions\ →\ definitions
    | unreferenced | References""",
    re.VERBOSE,
)


def unqualified_names(text: str) -> tuple[str, ...]:
    """`AMDGPU::EXEC, AMDGPU::M0` gives EXEC and M0."""
    return tuple(_QUALIFIED_NAME.findall(text))


class Problem(NamedTuple):
    """Lines that could not be read."""

    first_line: int
    last_line: int
    reason: str
    text: str  # how the first of them starts


class Document:
    def __init__(self, name: str, text: str, *, is_whole: bool, is_numbered: bool, first_line: int = 1) -> None:
        self.name = name
        self.text = text
        self.is_whole = is_whole  # so tables that are read by position have no gaps
        self.is_numbered = is_numbered
        self.counts: Counter[str] = Counter()
        self._first_line = first_line
        self._handled: list[Span] = []
        self._refused: list[tuple[Span, str]] = []
        # A whole file is mostly C++ that holds no facts; every line of an excerpt was copied for a reason.
        self._expected: list[Span] = [] if is_whole else [(0, len(text))]

    def take(self, span: Span, what: str | None = None, count: int = 1) -> None:
        """Marks the text as read. The report counts it as so many of `what`."""
        self._handled.append(span)
        if what and count:
            self.counts[what] += count

    def refuse(self, span: Span, reason: str) -> None:
        self._handled.append(span)
        self._refused.append((span, reason))

    def keep(self, known: dict[Key, Value], key: Key, value: Value, span: Span) -> None:
        """Add a fact to `known`, unless an earlier row contradicts it."""
        if known.setdefault(key, value) != value:
            line = self._first_line + self.text.count("\n", 0, span[0])
            raise IsadbError(f"{self.name}:{line}: an earlier row says otherwise about {key}; {DIFFERENT_BUILDS}")

    def tables(self, header: re.Pattern[str]) -> Iterator[tuple[re.Match[str], Span]]:
        """Each table that `header` opens and `};` closes, with the span of its body."""
        position = 0
        while opening := header.search(self.text, position):
            closing = _TABLE_END.search(self.text, opening.end())
            if not closing:
                if self.is_whole:
                    self.refuse(opening.span(), "the file ends within this table")
                return
            yield opening, (opening.end(), closing.start())
            position = closing.end()

    def table(self, header: re.Pattern[str]) -> Span | None:
        return next((body for _, body in self.tables(header)), None)

    def expect_rows(self, header: re.Pattern[str]) -> None:
        """Count whatever is left unread in these tables as a problem."""
        if self.is_whole:
            self._expected += [body for _, body in self.tables(header)]

    def integers(self, span: Span) -> list[int]:
        return [int(number) for number in _INTEGER.findall(_COMMENT.sub("", self.text[span[0] : span[1]]))]

    def enum_entries(self, span: Span) -> list[tuple[str, int]]:
        return [(name, int(number)) for name, number in _ENUM_ENTRY.findall(self.text, *span)]

    def may_end_in_line_number(self, row: re.Match[str], next_row: re.Pattern[str]) -> bool:
        """Refuse a row whose last digits may be the next row's line number, as where line ends were lost."""
        if not (self.is_numbered and row[0][-1].isdigit() and next_row.match(self.text, row.end())):
            return False
        self.refuse(row.span(), "this row runs into the next one's line number")
        return True

    def problems(self) -> list[Problem]:
        """What was refused or left unread, in order. Neighbouring lines with one reason come as one problem."""
        unread = [(span, _UNREAD) for span in self._unread()]
        problems: list[Problem] = []
        line, position = self._first_line, 0
        for (start, end), reason in sorted(self._refused + unread):
            line += self.text.count("\n", position, start)
            position = start
            last_line = line + self.text.count("\n", start, end - 1)
            is_rest_of_line = bool(problems) and reason == _UNREAD and line == problems[-1].last_line
            if is_rest_of_line or (problems and problems[-1].reason == reason and line <= problems[-1].last_line + 1):
                problems[-1] = problems[-1]._replace(last_line=max(last_line, problems[-1].last_line))
            else:
                text = " ".join(self.text[start : min(end, start + 60)].partition("\n")[0].split())
                problems.append(Problem(line, last_line, reason, text))
        return problems

    def _unread(self) -> Iterator[Span]:
        for start, end in self._gaps():
            while start < end:
                line_start = start
                while start < end and (noise := _NOISE.match(self.text, start, end)):
                    start = noise.end()
                if start < end:
                    line_start = max(line_start, self.text.rfind("\n", line_start, start) + 1)
                    line_end = self.text.find("\n", start, end)
                    start = end if line_end < 0 else line_end + 1
                    yield line_start, start

    def _gaps(self) -> Iterator[Span]:
        """The parts of the expected spans that no reader handled."""
        handled = sorted(self._handled, reverse=True)
        position = 0
        for start, end in sorted(self._expected):
            position = max(position, start)
            while handled and handled[-1][0] < end:
                handled_start, handled_end = handled.pop()
                if handled_start > position:
                    yield position, handled_start
                position = max(position, handled_end)
            if position < end:
                yield position, end
                position = end

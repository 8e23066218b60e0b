"""Errors and warnings, each at its line."""

from typing import NamedTuple, Self

from isa_db.asm.locations import Caller, Positions
from isa_db.errors import EncodeError, IsadbError

MAX_ERRORS = 1000
"""After this many, the file is taken to be something other than assembly. As many warnings are kept."""

_MOST_ECHOES = 10_000  # After this many repeats of a mistake, a long loop is not worth finishing.
_LONGEST_MESSAGE = 2000
_SHOWN_CALLERS = 10


class Diagnostic(NamedTuple):
    severity: str  # "error" or "warning"
    message: str
    file: str
    line: int
    column: int
    text: str  # the line, with a macro's arguments filled in
    callers: tuple[Caller, ...] = ()  # the innermost first

    def __str__(self) -> str:
        return "\n".join([self.title, *map(str, self.shown_callers)])

    @property
    def title(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.severity}: {self.message}"

    @property
    def shown_callers(self) -> list[Caller]:
        """A recursion's lines are shown once."""
        callers = list(dict.fromkeys(self.callers))
        return callers if len(callers) <= 2 * _SHOWN_CALLERS else callers[:_SHOWN_CALLERS] + callers[-_SHOWN_CALLERS:]


class AssemblyError(IsadbError):
    """`diagnostics` holds every error and warning, in the order of the file. `printed` holds what `.print` said."""

    def __init__(self, diagnostics: list[Diagnostic], printed: tuple[str, ...] = ()) -> None:
        super().__init__("\n".join(str(each) for each in diagnostics if each.severity == "error"))
        self.diagnostics = diagnostics
        self.printed = printed

    def __reduce__(self) -> tuple[type[Self], tuple[list[Diagnostic], tuple[str, ...]]]:
        return type(self), (self.diagnostics, self.printed)


class FatalError(EncodeError):
    """Whatever followed would only be wrong because of this, so assembling stops."""


class Place(NamedTuple):
    """A place in the source, kept for a message that can only be written once the whole source is read."""

    position: int
    text: str
    column: int = 1


class Report:
    """The diagnostics of one pass. `position` and `text` are those of the line being read."""

    def __init__(self, positions: Positions) -> None:
        self.positions = positions
        self.position = 1
        self.text = ""
        self.errors = 0
        self._attempts = 0  # errors, with those that only repeat another
        self.has_gaps = False  # a mistake has hidden lines or definitions, so that undefined names prove nothing
        self._found: list[tuple[int, Diagnostic]] = []
        self._seen: set[object] = set()

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return [diagnostic for _, diagnostic in sorted(self._found, key=lambda each: each[0])]

    @property
    def is_hopeless(self) -> bool:
        return self.errors >= MAX_ERRORS or self._attempts >= _MOST_ECHOES

    def place(self, column: int = 1) -> Place:
        return Place(self.position, self.text, column)

    def place_of(self, position: int) -> Place:
        """For a line whose text was not kept."""
        source, line = self.positions.origin(position)
        return Place(position, source.line(line))

    def error(self, message: str, place: Place) -> None:
        self._attempts += 1
        is_consequence = self.has_gaps and message.startswith("undefined ")
        if self.errors >= MAX_ERRORS or (self.errors and is_consequence) or self._is_echo("error", message, place):
            return
        self.errors += 1
        if self.errors == MAX_ERRORS:
            message += f" (stopping at the limit of {MAX_ERRORS} errors)"
        self._add("error", message, place)

    def warn(self, message: str, place: Place) -> None:
        if len(self._found) - self.errors < MAX_ERRORS and not self._is_echo("warning", message, place):
            self._add("warning", message, place)

    def _add(self, severity: str, message: str, place: Place) -> None:
        file, line, callers = self.positions.locate(place.position)
        found = Diagnostic(severity, escaped(message[:_LONGEST_MESSAGE]), file, line, place.column, place.text, callers)
        self._found.append((self.positions.main_line(place.position), found))

    def _is_echo(self, severity: str, message: str, place: Place) -> bool:
        """Whether this message repeats an earlier mistake.

        It does if the two share any two of their line, their outermost call and their text, or if both are about the
        same undefined symbol.
        """
        origin, call = self.positions.origin(place.position), self.positions.outermost_call(place.position)
        marks: set[object] = {(severity, origin, message)}
        if call and severity == "error":
            marks |= {(origin, call), (call, message)}
        if message.startswith("undefined "):
            marks.add(message)
        if marks & self._seen:
            return True
        self._seen |= marks
        return False


def escaped(text: str) -> str:
    """With nothing in it that a terminal would obey."""
    return text if text.isprintable() else "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)

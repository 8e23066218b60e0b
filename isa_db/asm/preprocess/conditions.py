"""`.if` and its kin."""

import operator
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from isa_db.asm.diagnostics import FatalError, Place, Report
from isa_db.asm.preprocess.reading import InputStack, match_directive
from isa_db.asm.statement import Arguments
from isa_db.errors import EncodeError
from isa_db.lines import STRING

_match_two_texts = re.compile(rf"((?:{STRING}|[^,])*+),(.*)").match


class Surroundings(Protocol):
    """What preprocessing needs of the program that its statements build."""

    known_lines: dict[str, bytes]

    def number(self, arguments: Arguments) -> int: ...

    def is_defined(self, name: str) -> bool: ...


Handler = Callable[[Arguments, Place], None]
_Test = Callable[[Surroundings, Arguments], bool]


class _OpenCondition(NamedTuple):
    place: Place
    is_in_else: bool


class Conditions:
    """Handles `.if` and its kin. It skips an untaken branch at once, so other code sees only taken ones."""

    def __init__(self, reading: InputStack, report: Report, surroundings: Surroundings) -> None:
        self.open: list[_OpenCondition] = []
        self.handlers: dict[str, Handler] = {
            **{name: partial(self._if, test) for name, test in _TESTS.items()},
            ".elseif": partial(self._leave_branch, False),
            ".else": partial(self._leave_branch, True),
            ".endif": self._endif,
        }
        self._reading = reading
        self._report = report
        self._surroundings = surroundings

    def finish(self) -> None:
        if self.open and not self._report.has_gaps:
            self._refuse_open()

    def _if(self, test: _Test, arguments: Arguments, place: Place) -> None:
        self.open.append(_OpenCondition(place, False))
        if not (holds := self._holds(test, arguments)):
            self._skip(seeks_branch=holds is not None)

    def _holds(self, test: _Test, arguments: Arguments) -> bool | None:
        """Whether the condition holds. It is None after an error, and then no branch is taken."""
        try:
            holds = test(self._surroundings, arguments)
            arguments.finish()
        except FatalError:
            raise
        except EncodeError as error:
            self._report.error(error.message, self._report.place(error.column))
            self._report.has_gaps = True
            return None
        return holds

    def _leave_branch(self, is_else: bool, arguments: Arguments, place: Place) -> None:
        self._start_branch(is_else, place)
        self._skip(seeks_branch=False)

    def _start_branch(self, is_else: bool, place: Place) -> None:
        if not self.open:
            raise EncodeError("there is no .if for this to continue", place.column)
        if self.open[-1].is_in_else:
            self._report.error("this follows the .else of its condition", place)
        self.open[-1] = _OpenCondition(self.open[-1].place, is_else)

    def _endif(self, arguments: Arguments, place: Place) -> None:
        if not self.open:
            raise EncodeError("there is no .if for this to close", place.column)
        self.open.pop()
        arguments.finish()

    def _skip(self, seeks_branch: bool) -> None:
        """Passes over lines up to the open condition's .endif, or to a branch of it that is to be taken."""
        depth = 0
        for position, line in self._reading.frames[-1].lines:
            text = self._reading.uncomment(position, line)[1] if "/*" in line else line
            if not (found := match_directive(text)):
                continue
            name = found[1].lower()
            depth += (name in _TESTS) - (name == ".endif")
            if depth < 0:
                self.open.pop()
                return
            if not depth and name in (".else", ".elseif"):
                arguments = Arguments(self._reading.uncomment(position, text)[1], found.end())
                self._start_branch(name == ".else", self._report.place(found.start(1) + 1))
                if seeks_branch:
                    if holds := self._holds(_always if name == ".else" else _TESTS[".if"], arguments):
                        return
                    seeks_branch = holds is not None
        self._refuse_open()

    def _refuse_open(self) -> None:
        self._report.error("this condition has no .endif", self.open.pop().place)
        self._report.has_gaps = True


def _always(surroundings: Surroundings, arguments: Arguments) -> bool:
    return True


def _compares(relation: Callable[[int, int], bool]) -> _Test:
    return lambda surroundings, arguments: relation(surroundings.number(arguments), 0)


def _opposite(test: _Test) -> _Test:
    return lambda surroundings, arguments: not test(surroundings, arguments)


def _is_defined(surroundings: Surroundings, arguments: Arguments) -> bool:
    return surroundings.is_defined(arguments.name())


def _is_blank(surroundings: Surroundings, arguments: Arguments) -> bool:
    return not arguments.rest()


def _are_same_texts(surroundings: Surroundings, arguments: Arguments) -> bool:
    column = arguments.column
    if not (texts := _match_two_texts(arguments.rest())):
        raise EncodeError("expected two texts with a comma between them", column)
    return texts[1].strip() == texts[2].strip()


def _are_same_strings(surroundings: Surroundings, arguments: Arguments) -> bool:
    first = arguments.quoted()
    arguments.expect(",", "a comma")
    return first == arguments.quoted()


_TESTS: dict[str, _Test] = {
    ".if": _compares(operator.ne),
    **{f".if{relation}": _compares(getattr(operator, relation)) for relation in ("eq", "ne", "lt", "le", "gt", "ge")},
    ".ifdef": _is_defined,
    ".ifndef": _opposite(_is_defined),
    ".ifnotdef": _opposite(_is_defined),
    ".ifb": _is_blank,
    ".ifnb": _opposite(_is_blank),
    ".ifc": _are_same_texts,
    ".ifnc": _opposite(_are_same_texts),
    ".ifeqs": _are_same_strings,
    ".ifnes": _opposite(_are_same_strings),
}

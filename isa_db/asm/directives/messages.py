"""What a source has to say to its user."""

from collections.abc import Callable

from isa_db.asm.diagnostics import FatalError, escaped
from isa_db.asm.program import Program
from isa_db.asm.statement import Arguments
from isa_db.errors import EncodeError


def _abort(program: Program, arguments: Arguments) -> None:
    column = arguments.column
    raise FatalError(f"stopped by .abort {arguments.rest()}".rstrip(), column)


def _error(program: Program, arguments: Arguments) -> None:
    column = arguments.column
    program.report.has_gaps = True  # An .error usually stands in for definitions that later lines need.
    raise EncodeError("stopped by a directive" if arguments.is_done else arguments.quoted(), column)


def _warning(program: Program, arguments: Arguments) -> None:
    column = arguments.column
    program.warn("a warning by a directive" if arguments.is_done else arguments.quoted(), column)


def _print(program: Program, arguments: Arguments) -> None:
    program.printed.append(escaped(arguments.quoted()))


HANDLERS: dict[str, Callable[[Program, Arguments], None]] = {
    ".error .err": _error,
    ".abort": _abort,
    ".warning": _warning,
    ".print": _print,
}

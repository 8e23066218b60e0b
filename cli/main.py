"""The `isadb` program: choosing a command, and turning errors into messages."""

import errno
import inspect
import os
import re
import sqlite3
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperGroup

from isa_db.errors import IsadbError, IsadbWarning

from .output import tell, warn

COMMANDS = {
    "query": "Find instructions, by a question or by filters.",
    "show": "Describe an instruction.",
    "list": "List the vocabulary: GPUs, operand classes, flags and more.",
    "diff": "Compare two GPUs or two sources.",
    "export": "Write every instruction of a GPU as JSON.",
    "eval": "Run one ALU instruction on values that you give.",
    "layout": "Say where a matrix instruction keeps each element.",
    "encode": "Turn assembly into bytes or a code object.",
    "decode": "Turn bytes or a code object into assembly.",
    "check": "Find missing waits, hazards and other faults in kernels.",
    "run": "Run a kernel on the CPU, and find its faults.",
    "kernels": "Summarize kernels: arguments, registers, occupancy, instruction mix.",
    "occupancy": "Count the waves that fit, from registers and LDS.",
    "site": "Write the reference as static web pages.",
    "sql": "Run read-only SQL.",
    "schema": "Describe the tables and views.",
    "path": "Print the path of the SQLite file.",
    "import": "Add tables from TableGen's .inc files.",
    "extract": "Add tables from an installed LLVM.",
}
_MODULES = {"import": "import_", "list": "list_", "eval": "eval_"}
_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


class _LazyGroup(TyperGroup):
    """Holds a placeholder for each command, and imports only the one that is chosen."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, placeholder, rest = super().resolve_command(ctx, args)
        return name, _load_command(name) if name else placeholder, rest

    def make_context(self, *args: Any, **options: Any) -> Any:
        with _errors_as_messages():  # --help and --version print from here
            return super().make_context(*args, **options)

    def invoke(self, ctx: Any) -> None:
        with _errors_as_messages(), warnings.catch_warnings(action="always", category=IsadbWarning):
            warnings.showwarning = lambda message, *_: warn(str(message))
            super().invoke(ctx)


@contextmanager
def _errors_as_messages() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _discard_output()
        sys.exit(_CLOSED_PIPE)
    except IsadbError as error:
        _refuse(str(error))
    except OSError as error:
        cause = "standard input or output is closed" if error.errno == errno.EBADF else error.strerror or str(error)
        _refuse(f"{error.filename}: {cause}" if error.filename else cause)
    except UnicodeDecodeError as error:
        _refuse(f"the input is not {error.encoding.upper()} text (byte {error.object[error.start]:#04x})")
    except UnicodeEncodeError as error:
        _refuse(f"{error.object[error.start : error.end]!a} is not {error.encoding.upper()} text")
    except MemoryError:
        _refuse("there is not enough memory for this input")
    except sqlite3.Error as error:
        _refuse(f"cannot read the database: {error}")


def _load_command(name: str) -> Any:
    function = import_module(f".{_MODULES.get(name, name)}", __package__).command
    # A \b line stops the help formatter from running the lines of an example together.
    text = re.sub(r"\n\n(?=Example| +\S|isadb |\$ )", "\n\n\b\n", inspect.getdoc(function) or COMMANDS[name])
    app = typer.Typer(add_completion=False, rich_markup_mode=None)
    app.command(name, help=text)(function)
    command = typer.main.get_command(app)
    for parameter in command.params:
        if parameter.name == "mattr":  # Typer has no option that may repeat and yet gives one string
            parameter.multiple = True
            parameter.callback = lambda _context, _parameter, values: ",".join(values or ()) or None
    return command


def _discard_output() -> None:
    """Stops Python from reporting the same failed write again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _refuse(message: str) -> NoReturn:
    tell(f"error: {message}")
    try:
        sys.stdout.flush()
    except OSError:
        _discard_output()
    sys.exit(1)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"isadb {version('isadb')}")
        raise typer.Exit


def _isadb(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """LLVM's GPU instruction tables as a database, with an exact encoder and decoder."""


def main(args: Sequence[str] | None = None) -> None:
    """Runs one command line, and ends by raising SystemExit."""
    args = sys.argv[1:] if args is None else args
    chosen = [name for name in args[:1] if name in COMMANDS]  # Typer takes a millisecond over each command
    app = typer.Typer(
        cls=_LazyGroup,
        add_completion=not chosen,
        callback=_isadb,
        no_args_is_help=True,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in chosen or COMMANDS:
        app.command(name, short_help=COMMANDS[name])(lambda: None)
    typer.main.get_command(app).main(args, prog_name="isadb")

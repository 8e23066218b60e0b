"""The `isadb` program: choosing a command."""

import inspect
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from .failures import reported

COMMANDS = {
    "query": "Find instructions, by a question or by filters.",
    "show": "Describe an instruction.",
    "list": "List the vocabulary: GPUs, operand classes, flags and more.",
    "diff": "Compare two GPUs or two sources.",
    "export": "Write every instruction of a GPU as JSON.",
    "eval": "Run one instruction on values that you give.",
    "layout": "Say where a matrix keeps each element, or which lane reads which.",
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


class _LazyGroup(TyperGroup):
    """Holds a placeholder for each command, and imports only the one that is chosen."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, placeholder, rest = super().resolve_command(ctx, args)
        return name, _load_command(name) if name else placeholder, rest

    def make_context(self, *args: Any, **options: Any) -> Any:
        with reported():  # --help and --version print from here
            return super().make_context(*args, **options)

    def invoke(self, ctx: Any) -> None:
        with reported():
            super().invoke(ctx)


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

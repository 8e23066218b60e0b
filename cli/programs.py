"""What `check` and `kernels` share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import Annotated, TypeVar

import typer

from isa_db.errors import IsadbError
from isa_db.listing.inputs import File

from .source_options import print_diagnostics

_Result = TypeVar("_Result")

Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help="Source files, code objects or libraries; - is standard input.")
]
Kernel = Annotated[str | None, typer.Option("--kernel", metavar="GLOB", help="Only these kernels or functions.")]


def inputs(files: list[str]) -> list[File]:
    return [sys.stdin.buffer if file == "-" else file for file in files]


@contextmanager
def reading(results: Iterator[_Result], messages: list[str] | None = None) -> Iterator[Iterator[_Result]]:
    """Holds back a file's failure until the results before it are written whole. `messages` gets its text at once."""
    failures = []

    def rest() -> Iterator[_Result]:
        try:
            yield from results
        except IsadbError as error:
            failures.append(error)
            if messages is not None:
                messages.append(str(error))

    remaining = rest()
    first = list(islice(remaining, 1))
    if first or not failures:
        yield chain(first, remaining)
    for failure in failures:
        with refusing():
            raise failure


@contextmanager
def refusing() -> Iterator[None]:
    """Shows a source's errors as `encode` does."""
    from isa_db.asm.diagnostics import AssemblyError

    try:
        yield
    except AssemblyError as failure:
        print_diagnostics(failure.diagnostics)
        raise typer.Exit(1) from None

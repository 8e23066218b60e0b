"""Where `encode` and `decode` read from and write to."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Annotated, TextIO

import typer

from isa_db.errors import EncodeError, IsadbError
from isa_db.files import is_same_file
from isa_db.lines import LINE_TOO_LONG, MAX_LINE, NOT_TEXT

File = Annotated[str | None, typer.Option("--file", metavar="FILE|-", help="Read this file, or standard input.")]
EachLine = Annotated[
    bool, typer.Option("--each-line", help="Take every line as one instruction, and print exactly one line for it.")
]
Explain = Annotated[bool, typer.Option("--explain", help="Draw each instruction's bits, with what they mean.")]


def choose_file(words: list[str], file: str | None, looks_like_file: Callable[[str], object]) -> str | None:
    """The file to read, "-" for standard input, or None where the arguments are themselves the input."""
    if words and file is not None:
        raise typer.BadParameter("give arguments or --file, not both")
    if not words:
        if file is None and sys.stdin.isatty():
            raise typer.BadParameter("give the input as arguments, as a file, or on standard input")
        return "-" if file is None else file
    # os.path, unlike pathlib, says no to text that is too long to be a name.
    is_file = len(words) == 1 and (words[0] == "-" or os.path.exists(words[0]) or looks_like_file(words[0]))  # noqa: PTH110
    return words[0] if is_file else None


def choose_files(words: list[str], file: str | None, looks_like_file: Callable[[str], object]) -> list[str]:
    """As `choose_file`, where there may be several. The first word tells; none means that the words are the input."""
    first = choose_file(words[:1], file, looks_like_file)
    if first is None or (len(words) > 1 and re.fullmatch("[0-9A-Fa-f]{2}|[0-9A-Fa-f]{8}|//", first)):
        return []
    return [first, *words[1:]]


def protect_inputs(output: str | None, inputs: Iterable[str | Path]) -> None:
    """Refuses to write to a file that is being read. None is standard output, and "-" standard input."""
    destination = sys.stdout if output is None else output
    for each in inputs:
        if is_same_file(destination, sys.stdin if each == "-" else each):
            writer = "standard output" if output is None else f"-o {output}"
            raise typer.BadParameter(printable(f"{writer} would overwrite the input {name_of(str(each))}"))


def name_of(file: str) -> str:
    return "<stdin>" if file == "-" else file


@contextmanager
def open_text(file: str) -> Iterator[TextIO]:
    with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="surrogateescape")
        try:
            yield text
        finally:
            text.detach()


def answer_each_line(file: str | None, text: str, answer: Callable[[str], str]) -> None:
    """Prints one line for each line of the file, or else of the text, and exits with 1 if any was refused."""
    if file is None:
        is_clean = _answer(io.StringIO(text, newline=None), answer)
    else:
        with open_text(file) as stream:
            is_clean = _answer(stream, answer)
    if not is_clean:
        raise typer.Exit(1)


def printable(text: str) -> str:
    """Text from a user's file, with nothing in it that a terminal would obey. Every column stays in place."""
    return text if text.isprintable() else "".join(each if each.isprintable() else "?" for each in text)


def _answer(stream: TextIO, answer: Callable[[str], str]) -> bool:
    is_clean, write = True, sys.stdout.write
    for line in iter(partial(stream.readline, MAX_LINE + 1), ""):
        try:
            if len(line) > MAX_LINE:
                while line and not line.endswith("\n"):
                    line = stream.readline(MAX_LINE)
                raise IsadbError(LINE_TOO_LONG)
            if "\0" in line:
                raise IsadbError(NOT_TEXT)
            write(answer(line) + "\n")
        except IsadbError as error:
            is_clean = False
            place = f" (column {error.column})" if isinstance(error, EncodeError) else ""
            write(f"error: {printable(str(error))}{place}\n")
    return is_clean

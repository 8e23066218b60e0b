"""Rows on standard output; warnings and progress on standard error."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from enum import StrEnum
from itertools import chain, islice

Row = Sequence[object]

_MEASURED_ROWS = 1000  # a table takes its column widths from this many rows, and streams the rest
_WIDEST_PADDING = 60
_NARROWEST_WRAP = 24
_GAP = 2
_STRING_OR_INFINITY = re.compile(r'("(?:[^"\\]|\\.)*")|Infinity')
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(0x20), *range(0x7F, 0xA0))}


class RowFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


class ListFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    names = "names"


class _LineFeeds:
    """Ends rows with a line feed alone. Told to do so itself, `csv` would not quote a carriage return in a cell."""

    def write(self, row: str) -> None:
        sys.stdout.write(row.removesuffix("\r\n") + "\n")


def warn(text: str) -> None:
    tell(f"warning: {text}")


def tell(text: str) -> None:
    """On standard error. What a message quotes from a user's file cannot steer the terminal."""
    print("\n".join(line.translate(_ESCAPES) for line in text.split("\n")), file=sys.stderr)


def takes_colour() -> bool:
    """Whether standard output does."""
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def count(number: int, noun: str) -> str:
    plural = f"{noun}es" if noun.endswith("s") else f"{noun}s"
    return f"{number:,} {noun if number == 1 else plural}"


def write_rows(columns: Sequence[str], rows: Iterable[Row], format: str = "table", null: str = "") -> None:
    """Streams rows as a table, JSON or CSV. A cell may be a list; `null` is how a table shows None."""
    if format == RowFormat.json:
        _write_json(columns, rows)
    elif format == RowFormat.csv:
        import csv

        writer = csv.writer(_LineFeeds())
        writer.writerow(map(_csv_cell, columns))
        writer.writerows(map(_csv_cell, row) for row in rows)
    else:
        cells = ([_text(cell, null).translate(_ESCAPES) for cell in row] for row in chain([columns], rows))
        _write_table(cells)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[str, float], None]]:
    """Yields `progress(step, fraction_done)`. Nothing is shown, or imported, until that is first called."""
    with ExitStack() as stack:
        show: Callable[[str, float], None] | None = None

        def progress(step: str, fraction: float) -> None:
            nonlocal show
            show = show or _start_progress(title, stack)
            show(step, fraction)

        yield progress


def _start_progress(title: str, stack: ExitStack) -> Callable[[str, float], None]:
    if not sys.stderr.isatty():
        print(f"{title}...", file=sys.stderr, flush=True)
        return lambda step, fraction: None

    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        TaskProgressColumn(),
        TextColumn("{task.fields[step]}", style="dim", markup=False),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task(title, total=1, step="")
    stack.enter_context(bar)
    return lambda step, fraction: bar.update(task, completed=fraction, step=step)


def _text(cell: object, null: str) -> str:
    if cell is None:
        return null
    if isinstance(cell, bytes):
        return f"x'{cell.hex()}'"
    if isinstance(cell, list | tuple):
        return ", ".join(_text(item, null) for item in cell)
    return str(cell)


def _csv_cell(cell: object) -> str:
    """A spreadsheet would run text that starts like a formula, unless it follows an apostrophe."""
    text = _text(cell, "")
    return f"'{text}" if text.startswith(_FORMULA_STARTS) and not isinstance(cell, int | float) else text


def _write_json(columns: Sequence[str], rows: Iterable[Row]) -> None:
    names: list[str] = []
    for name in columns:
        while name in names:  # a repeated key would hide a column
            name += "_"
        names.append(name)
    write_json_array(dict(zip(names, row, strict=True)) for row in rows)


def write_json_array(items: Iterable[object]) -> None:
    """Streams the items, one a line."""
    import json

    encode = json.JSONEncoder(default=lambda cell: _text(cell, ""), check_circular=False).encode
    before = "["
    for text in map(encode, items):
        if "Infinity" in text:  # JSON has no such word; SQLite writes the number so too
            text = _STRING_OR_INFINITY.sub(lambda found: found[1] or "9e999", text)
        sys.stdout.write(before + text)
        before = ",\n "
    print("[]" if before == "[" else "]")


def _write_table(lines: Iterator[list[str]]) -> None:
    """The first line is the header."""
    measured = list(islice(lines, _MEASURED_ROWS))
    widths = [max(map(len, column)) for column in zip(*measured, strict=True)]
    if sys.stdout.isatty() and len(measured) < _MEASURED_ROWS:
        _draw_table(measured[0], measured[1:], widths)
        return
    widths = [min(width, _WIDEST_PADDING) for width in widths]
    for line in chain(measured, lines):
        sys.stdout.write((" " * _GAP).join(map(str.ljust, line, widths)).rstrip() + "\n")


def _draw_table(header: list[str], rows: list[list[str]], widths: list[int]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console()
    room = console.width - _GAP * (len(widths) - 1)
    # Lists and sentences may wrap between words; a name stays whole.
    least = [
        max(min(width, _NARROWEST_WRAP), *(len(word) for cell in column for word in cell.split(" ")))
        for width, column in zip(widths, zip(header, *rows, strict=True), strict=True)
    ]
    table = Table(box=None, pad_edge=False)
    if sum(least) <= room or not rows:
        while sum(widths) > room and widths != least:
            widths[max(range(len(widths)), key=lambda column: widths[column] - least[column])] -= 1
        for name, width in zip(header, widths, strict=True):
            table.add_column(Text(name), width=width, overflow="fold")
        for row in rows:
            table.add_row(*map(Text, row))
    else:  # too many columns for the screen, so a line for each cell
        table.show_header = False
        table.add_column(style="bold", overflow="fold")
        table.add_column(overflow="fold")
        for number, row in enumerate(rows):
            if number:
                table.add_row()
            for name, cell in zip(header, row, strict=True):
                table.add_row(Text(name), Text(cell))
    console.print(table)

"""Pages of labelled, wrapped text: bold labels on a terminal, plain when piped."""

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from textwrap import wrap

from .output import takes_colour

PIPED_WIDTH = 80
_WIDEST = 120
_NARROWEST = 50
_WIDEST_LABEL = 26
_GLUE = "\0"  # stands for a space at which a line must not break
BREAK = " \1"  # stands for a place without a space at which a line may break


class PageFormat(StrEnum):
    table = "table"
    json = "json"


def print_json(value: object, indent: int | None = None) -> None:
    print(json.dumps(value, indent=indent, check_circular=False))


def page_width() -> int:
    if not sys.stdout.isatty() and "COLUMNS" not in os.environ:
        return PIPED_WIDTH
    return max(_NARROWEST, min(shutil.get_terminal_size().columns, _WIDEST))


def bold(text: str) -> str:
    return f"\x1b[1m{text}\x1b[0m" if takes_colour() and text.strip() else text


def heading(text: str) -> None:
    print(f"\n{bold(text)}")


def paragraph(text: str, indent: int = 0, hang: int = 0) -> None:
    print_lines(paragraph_lines(text, page_width(), indent, hang))


def labelled(rows: Iterable[tuple[str, str]], indent: int = 0, hang: int = 0) -> None:
    print_lines(labelled_lines(rows, page_width(), indent, hang))


def print_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def paragraph_lines(text: str, width: int, indent: int = 0, hang: int = 0) -> Iterator[str]:
    for number, line in enumerate(_wrapped(text, width - indent, hang)):
        yield " " * (indent + hang * bool(number)) + line


def labelled_lines(rows: Iterable[tuple[str, str]], width: int, indent: int = 0, hang: int = 0) -> Iterator[str]:
    """Texts wrapped in a column beside their labels. Labels at the margin are bold."""
    rows = list(rows)
    column = max((len(label) for label, _ in rows if len(label) <= _WIDEST_LABEL), default=2) + 2
    for label, text in rows:
        lines = _wrapped(text, width - indent - column, hang) or [""]
        shown = " " * indent + label if indent else bold(label)
        if len(label) > _WIDEST_LABEL:
            yield shown
            yield " " * (indent + column) + lines[0]
        else:
            yield (shown + " " * (column - len(label)) + lines[0]).rstrip()
        yield from (" " * (indent + column + hang) + line for line in lines[1:])


def some(names: Sequence[str], limit: int) -> str:
    """A list that is cut short past `limit` names."""
    if len(names) <= limit + 1:
        return ", ".join(names)
    return f"{', '.join(names[:limit])} and {glued(f'{len(names) - limit:,} more')}"


def glued(text: str) -> str:
    return text.replace(" ", _GLUE)


def _wrapped(text: str, width: int, hang: int) -> list[str]:
    lines = wrap(text, width, subsequent_indent=" " * hang, break_long_words=False, break_on_hyphens=False)
    return [line.replace(BREAK, "").lstrip(BREAK).replace(_GLUE, " ") for line in lines]

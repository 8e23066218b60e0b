"""Lines of text as users save them, and the comments in them."""

import re
from collections.abc import Iterator
from functools import partial
from typing import TextIO

from isa_db.errors import IsadbError

MAX_LINE = 1 << 20
"""Characters in a line."""
LINE_TOO_LONG = f"the line is longer than the limit of {MAX_LINE:,} characters"
NOT_TEXT = "not UTF-8 text (it holds a zero byte, as binary and UTF-16 files do)"
STRING = r'"(?:[^"\\]|\\.)*+"'

_find_comment_mark = re.compile("[;/#]").search
# A string that never closes runs to the end of the line, so that no quote is scanned twice.
_find_pieces = re.compile(rf"""{STRING}?|'(?:\\.|[^\\])'|;|//|/\*.*?(?:\*/|$)""", re.DOTALL).finditer


def read_lines(stream: TextIO, name: str) -> Iterator[str]:
    """The lines of a file, each with its newline. Stops at once at a file that is not text."""
    for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 1), ""), 1):
        if "\0" in line:
            raise IsadbError(f"{name}:{number}: {NOT_TEXT}")
        if len(line) > MAX_LINE:
            raise IsadbError(f"{name}:{number}: {LINE_TOO_LONG}")
        yield line


def strip_comments(line: str) -> tuple[str, bool]:
    """The line without its comments, all columns kept, and whether a `/*` is still open at its end."""
    if not _find_comment_mark(line):
        return line.rstrip(), False
    if line.lstrip().startswith("#"):
        return "", False
    kept, start, end, is_open = [], 0, len(line), False
    for piece in _find_pieces(line):
        text = piece[0]
        if text in (";", "//"):
            end = piece.start()
            break
        if text.startswith("/*"):
            kept += [line[start : piece.start()], " " * len(text)]
            start, is_open = piece.end(), not text.endswith("*/", 2)
    return "".join([*kept, line[start:end]]).rstrip(), is_open

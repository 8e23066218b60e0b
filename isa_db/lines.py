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
# A comment may start with the same words, as in "# if the lane is off", so the rest of the line must fit too.
_match_c_directive = re.compile(
    r"""\s*+(?:
        (?P<close>\#(?:if|ifdef|ifndef|elif|elifdef|elifndef|else|endif|define|undef|include|error))\b
            (?!\s+[a-z]+\s+[a-z]+\s+[a-z]+\b)
      | \#\s++(?P<apart>
            (?:ifdef|ifndef|undef)(?=\s+\w+\s*(?:$|/))
          | (?:if|elif)(?=[\s(!]+defined\s*[(A-Z_]|\s+[01]\s*$)
          | endif(?=\s*(?:$|/))
          | include(?=\s*["<])
          | define(?=\s+(?:[A-Z_][A-Z0-9_]+(?:\s*$|\s+[^\sa-z]|\s+[vsa][\[0-9])|\w+\(|\w+\s+[0-9]\w*\s*$))
        )
    )""",
    re.VERBOSE,
).match


def needs_c_preprocessor(line: str) -> str | None:
    """The message for a line such as `#ifdef X`, which an assembler would take for a comment."""
    if "#" not in line or not (found := _match_c_directive(line)):
        return None
    return (
        f"{found['close'] or '#' + found['apart']} needs the C preprocessor; run that first, as in "
        "`cpp -x assembler-with-cpp FILE > plain.s` (or, if the line is a comment, start it with ;)"
    )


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


def split_operands(text: str) -> list[str]:
    """At the commas outside brackets."""
    operands, depth = [""], 0
    for character in text:
        depth += (character in "([") - (character in ")]")
        if character == "," and not depth:
            operands.append("")
        else:
            operands[-1] += character
    return [operand.strip() for operand in operands] if text.strip() else []

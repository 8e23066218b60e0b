"""Dumps with an offset before each line's bytes: hexdump, od, xxd, gdb, `llvm-objdump -s` and `llvm-readelf -x`."""

import re
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from isa_db.errors import IsadbError, warn
from isa_db.listing.dumps.numbers import HexError, blank_comments, excerpt

MAX_REPEATED = 256 << 20
"""Bytes that the `*` lines of a dump may stand for."""

_match_offset = re.compile(r"(?ai)\s*+(?:=> *)?(?:0x)?(?P<offset>[0-9a-f]{1,16})(?P<colon>(?: <.*>)?:)?(?!\S)").match
_match_group = re.compile(r"(?ai)\s++(0x)?((?:[0-9a-f]{2}){1,2}|(?:[0-9a-f]{8}){1,2}),?(?!\S)").match
_match_heading = re.compile("(?:Contents|Hex dump) of section ").match
_match_instruction = re.compile(r"\s+[a-z]+_\w+").match
_AS_SHOWN = bytes(byte if 0x20 <= byte < 0x7F else ord(".") for byte in range(256))
_MOST_GROUPS_IN_TEXT = 12
_RADIXES = 16, 8, 10


class _Row(NamedTuple):
    """A group of several bytes is written in memory order by some tools, and as a number by others."""

    offset: str
    in_memory_order: bytes
    as_numbers: bytes
    shows: frozenset[bool] = frozenset()  # the values of "is in memory order" that its text column fits
    follows_star: bool = False


class OffsetDump:
    """Takes the lines of a dump in turn, once one of them has shown that they start with offsets."""

    def __init__(self, name: str) -> None:
        self.rows: list[_Row] = []
        self._name = name
        self._is_starred = False
        self._is_memory_order: bool | None = False  # as far as the layout tells
        self._has_heading = False

    def take(self, line: str, following: str, may_start: bool) -> bool:
        """Whether the line is part of such a dump. Raises HexError for one that is, and is faulty."""
        if _match_heading(line):
            self._has_heading = True
            return True
        if self.rows and line.strip() == "*":
            self._is_starred = True
            return True
        start = _match_offset(line)
        if not start or not (self.rows or may_start or self._has_heading or start["colon"]):
            return False
        try:
            row, groups = _read_row(start)
        except HexError:
            if self.rows:
                raise
            return False
        if not self.rows:
            if not groups or not (self._has_heading or _is_offset(start, row, groups, following)):
                return False
            self._is_memory_order = self._has_heading or _usual_order(start, row, groups)
        self.rows.append(row._replace(follows_star=self._is_starred))
        self._is_starred = False
        return True

    def read(self) -> bytes:
        is_memory_order = self._find_order()
        counts = next(filter(None, (self._counts(radix) for radix in _RADIXES)), None)
        if self._is_starred or (counts is None and any(row.follows_star for row in self.rows)):
            raise IsadbError(f"{self._name}: the offsets do not tell how many lines a * stands for")
        if counts is None:
            warn(f"{self._name}: its offsets do not follow one another; the bytes are read as if they did")
            counts = [1] * len(self.rows)
        pieces = [row.in_memory_order if is_memory_order else row.as_numbers for row in self.rows]
        if sum(len(piece) * (count - 1) for piece, count in zip(pieces, counts, strict=True)) > MAX_REPEATED:
            raise IsadbError(f"{self._name}: its * lines stand for more than the limit of {MAX_REPEATED >> 20} MiB")
        return b"".join(piece * count for piece, count in zip(pieces, counts, strict=True))

    def _find_order(self) -> bool:
        for row in self.rows:
            if len(row.shows) == 1:
                return True in row.shows
        if self._is_memory_order is None and any(row.in_memory_order != row.as_numbers for row in self.rows):
            raise IsadbError(f"{self._name}: nothing tells `xxd -g4` from `xxd -e` here; dump it with plain `xxd`")
        return bool(self._is_memory_order)

    def _counts(self, radix: int) -> list[int] | None:
        """How often each row stands in the data, or None if the offsets do not fit this radix."""
        counts = []
        for row, after in pairwise(self.rows):
            distance, size = _distance(row.offset, after.offset, radix), len(row.as_numbers)
            if after.follows_star and size and distance > 0 and distance % size == 0:
                counts.append(distance // size)
            elif distance == size:
                counts.append(1)
            else:
                return None
        return [*counts, 1]


def _read_row(start: re.Match[str]) -> tuple[_Row, list[re.Match[str]]]:
    line, end = start.string, start.end()
    groups: list[re.Match[str]] = []
    while group := _match_group(line, end):
        groups.append(group)
        end = group.end()
    pieces = [bytes.fromhex(group[2]) for group in groups]
    # The text column may start with what looks like groups. Only beside wide ones does a single blank set it off.
    for count in range(len(groups), 0, -1)[:_MOST_GROUPS_IN_TEXT]:
        rest = line[groups[count - 1].end() :]
        if rest.startswith("  ") or len(pieces[0]) > 2:
            readings = _readings(pieces[:count])
            if shows := _fitting_orders(rest, readings):
                return _Row(start["offset"], *readings, shows), groups[:count]
    rest = blank_comments(line[end:])
    if rest.strip() and not (groups and _match_instruction(rest)):
        word = rest.split()[0]
        raise HexError(f"{excerpt(word)} is neither hex nor the text of the bytes before it", line.find(word, end) + 1)
    return _Row(start["offset"], *_readings(pieces)), groups


def _readings(pieces: list[bytes]) -> tuple[bytes, bytes]:
    return b"".join(pieces), b"".join([piece[::-1] for piece in pieces])


def _fitting_orders(rest: str, readings: tuple[bytes, bytes]) -> frozenset[bool]:
    """The byte orders that agree with the line's column of text, where True is memory order.

    Blanks are ignored, since pasting may have changed them.
    """
    column = "".join(rest.split())
    if not column:
        return frozenset()
    texts = (reading.translate(_AS_SHOWN).decode().replace(" ", "") for reading in readings)
    fits = (column in (text, f"|{text}|", f">{text}<") for text in texts)
    return frozenset(order for order, does_fit in zip((True, False), fits, strict=True) if does_fit)


def _is_offset(start: re.Match[str], row: _Row, groups: list[re.Match[str]], following: str) -> bool:
    """Whether the first number of a dump is an offset, rather than a byte or a word."""
    offset = start["offset"]
    if start["colon"] or row.shows:
        return True
    if len(offset) <= 2:
        return False
    after = _match_offset(following)
    if after and any(_distance(offset, after["offset"], radix) == len(row.as_numbers) for radix in _RADIXES):
        return True
    is_wider = len(offset) != len(groups[0][2])
    is_set_apart = groups[0][0].startswith(("  ", "\t")) and groups[-1][0].count(" ") == 1
    return (
        (is_wider and not offset.strip("0")) or (is_set_apart and offset.startswith("00")) or following.strip() == "*"
    )


def _usual_order(start: re.Match[str], row: _Row, groups: list[re.Match[str]]) -> bool | None:
    """Guesses from the line's layout whether its tool writes memory order. None for xxd, which writes either."""
    has_prefix, digits = groups[0][1], len(groups[0][2])
    if has_prefix:
        return False
    if start["colon"]:
        return None if row.shows and digits > 4 else digits <= 4
    return bool(row.shows) and not start.string.rstrip().endswith("<")


def _distance(offset: str, later: str, radix: int) -> int:
    with suppress(ValueError):
        return int(later, radix) - int(offset, radix)
    return -1

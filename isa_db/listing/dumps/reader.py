"""Telling text from machine code, and the forms that a line of text may have."""

import io
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, pairwise
from typing import NamedTuple

from isa_db.errors import IsadbError, warn
from isa_db.lines import read_lines
from isa_db.listing.dumps.arrays import read_arrays
from isa_db.listing.dumps.columns import OffsetDump
from isa_db.listing.dumps.numbers import HexError, blank_comments, parse_numbers, parse_plain

MAX_TEXT = 256 << 20
"""Bytes of a file that is read as hex."""
_LONGEST_PREAMBLE = 100_000  # lines before the first that shows a tool's form
_JUDGED = 4096  # bytes that tell text from machine code


class _LineForm(NamedTuple):
    tool: str
    pattern: str  # its first group holds the bytes
    parse: Callable[[str, int], bytes] = parse_numbers


def _parse_digits(text: str, _column: int) -> bytes:
    return bytes.fromhex(text.replace("\\x", ""))


def _parse_encoding(text: str, column: int) -> bytes:
    """llvm-mc writes a letter for each byte that waits for a symbol's value."""
    return parse_numbers(_replace_fixups("00", text), column)


_EXPLAINED = _LineForm("isadb --explain", r"^((?:[0-9a-f]{2} )++) [A-Z]\w+\s*$")
_ENCODING = _LineForm("llvm-mc, isadb encode", r"encoding: *(\[[^\]]*\]?)", _parse_encoding)
_FORMS = [
    _ENCODING,
    _LineForm("llvm-objdump, isadb decode", r"(?://|;) *[0-9A-Fa-f]{12}(?:[0-9A-Fa-f]{4})?:([^<;]*)"),
    _LineForm("umr", r"\bpgm\[[^\]]*\] *= *(\w+)"),
    _LineForm("a driver's listing", r"^\s*+[a-z]++_\w++[^;]*+; *+((?:(?:0x)?[0-9A-Fa-f]{8}\b *+)++)"),
    _LineForm("isadb --format json", r'^\s*+\{.*?"bytes": ?"([0-9a-f ]*)"'),
    _EXPLAINED,
    _LineForm("a string of C or Python", r"""^[^"']*+["']((?:\\x[0-9A-Fa-f]{2})++)["'][^"']*$""", _parse_digits),
]
_match_postscript = re.compile(r"[0-9a-f]{60}\n(?:(?:[0-9a-f]{2})++\n?)*+\s*").fullmatch  # xxd -p
_match_content = re.compile(
    r"\s*+(?:[a-z]+_\w++(?!\s*[=:.])|\.(?:byte|short|long|quad|fill)\b|(?:0x)?[0-9a-fA-F]{2,8}[ ,]+(?:0x)?\w\w\b)"
).match
_match_offset = re.compile(r"\s*+(?:=> *)?(?:0x)?[0-9a-fA-F]{4,16}(?::|\s)").match
_replace_fixups = re.compile(r"(?<=[\[,])(?:[A-Z]|0b[01A-Z]{8})(?=[,\]])").sub
_strip_colours = re.compile(r"\x1b\[[0-9;]*[mK]").sub
_find_control = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\ufffd]").search
_match_utf16 = re.compile(rb"(?:\xff\xfe)?(?:[\t\n\r -~]\0){3,}|(?:\xfe\xff)?(?:\0[\t\n\r -~]){3,}").match


def is_text(data: bytes | memoryview) -> bool:
    """Whether the data starts as UTF-8 or UTF-16 without control characters, or with a line of hex in any encoding."""
    head = bytes(data[:_JUDGED])
    if (wide := _match_utf16(head)) and wide.end() >= min(len(head), 32):
        return True
    text = _strip_colours("", head.decode("utf-8-sig", "replace"))
    if not _find_control(text if len(data) <= _JUDGED else text[:-8]):  # the cut may split a character or a colour
        return True
    return any(map(_holds_word, re.findall(r"(?m)^[^0-9A-Za-z\n]{0,8}([ -~\t]{8,})", text.replace("\0", ""))))


def read_dump(data: bytes | memoryview, name: str) -> bytes:
    """The bytes that a text file writes."""
    if len(data) > MAX_TEXT:
        raise IsadbError(f"{name} is longer than the limit of {MAX_TEXT >> 20} MiB for hex")
    text = _as_typed(str(data, "utf-8-sig", "replace")).replace("\r\n", "\n").replace("\r", "\n")
    if _match_postscript(text):
        return bytes.fromhex(text)
    if (arrays := read_arrays(text, name)) is not None:
        return arrays
    return _Dump(name).read(read_lines(io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8"), name))


def read_dump_line(line: str) -> bytes:
    """The bytes of one line that stands alone. Raises HexError, which does not name a place."""
    dump = _Dump("the line")
    dump.take(_as_typed(line), "", 1)
    return dump.finish()


class _Dump:
    """In a tool's output, lines without bytes are passed over. In plain hex they are refused."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._data = bytearray()
        self._columns = OffsetDump(name)
        self._forms: set[_LineForm] = set()
        self._fixups: list[int] = []  # the numbers of such lines
        self._left_out: list[int] = []

    @property
    def size(self) -> int:
        return len(self._data) + sum(len(row.as_numbers) for row in self._columns.rows)

    @property
    def _is_from_tool(self) -> bool:
        return bool(self._forms or self._columns.rows)

    def read(self, lines: Iterable[str]) -> bytes:
        first_fault = offset_fault = None
        numbered = ((number, line) for number, line in enumerate(lines, 1) if not line.isspace())
        for (number, line), (_, following) in pairwise(chain(numbered, [(0, "")])):
            try:
                self.take(line, following, number)
            except HexError as error:
                fault = IsadbError(f"{self._name}:{number}:{error.column}: {error}")
                if _find_form(line):
                    raise fault from None
                first_fault = first_fault or fault
                if number > _LONGEST_PREAMBLE and not self._is_from_tool:
                    break
                if _match_offset(line):
                    offset_fault = offset_fault or fault
                if _match_content(line):
                    self._left_out.append(number)
        if offset_fault and self._columns.rows:
            raise offset_fault
        if first_fault and not self._is_from_tool:
            raise first_fault
        return self.finish()

    def take(self, line: str, following: str, number: int) -> None:
        if self._data and (plain := parse_plain(line)) is not None:
            self._data += plain
        elif not self._forms and self._columns.take(line, following, may_start=not self._data):
            pass
        elif found := _find_form(line):
            form, place = found
            self._forms.add(form)
            self._data += form.parse(place[1], place.start(1) + 1)
            if form is _ENCODING and _replace_fixups("", place[1]) != place[1]:
                self._fixups.append(number)
        else:
            self._data += parse_numbers(blank_comments(line))

    def finish(self) -> bytes:
        if self._fixups:
            warn(f"{self._name}: bytes that wait for a symbol's value are read as zeros, {_in_lines(self._fixups)}")
        if self._left_out and _EXPLAINED not in self._forms:
            warn(f"{self._name}: code or data that comes without its bytes is left out, {_in_lines(self._left_out)}")
        if self._columns.rows and self._data:
            raise IsadbError(f"{self._name}: some of its lines start with an offset, and others do not")
        return self._columns.read() if self._columns.rows else bytes(self._data)


def _as_typed(text: str) -> str:
    """Without a terminal's colours, and with plain spaces for those that a web page keeps from breaking."""
    return _strip_colours("", text).replace("\xa0", " ")


def _find_form(line: str) -> tuple[_LineForm, re.Match[str]] | None:
    return next(((form, place) for form in _FORMS if (place := re.search(form.pattern, line))), None)


def _holds_word(line: str) -> bool:
    dump = _Dump("")
    with suppress(IsadbError):
        dump.take(line, "", 1)
        return dump.size >= 4
    return False


def _in_lines(numbers: list[int]) -> str:
    return f"in line {numbers[0]}" + (f" and {len(numbers) - 1:,} more" if len(numbers) > 1 else "")

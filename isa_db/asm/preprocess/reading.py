"""The files and expansions that are being read, one inside another."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from isa_db.asm.diagnostics import FatalError, Place, Report
from isa_db.lines import LINE_TOO_LONG, MAX_LINE, needs_c_preprocessor, strip_comments

MAX_DEPTH = 200
"""How deep macros, repetitions and includes may nest."""
MAX_EXPANDED = {
    "expansions": 300_000,
    "levels of nesting, summed over all expansions": 1_000_000,  # macros that multiply meet this one early
    "lines": 5_000_000,
    "characters": 200_000_000,
    "characters of arguments": 8_000_000,
}
"""What macros, repetitions and repeated includes may make, all together."""

match_directive = re.compile(r"\s*(\.[\w.$]*)").match
_match_quoted_value = re.compile(r"""[^;/"']*+'(?:[^']|'')*+'\s*""").fullmatch

Line = tuple[int, str]
"""A position and its text."""


class Frame(NamedTuple):
    lines: Iterator[Line]
    conditions: int | None = None  # for an expansion, how many were open at its start
    repeats: int = 1  # how often its lines will be read, with the repetitions around it


class InputStack:
    def __init__(self, lines: Iterator[Line], report: Report) -> None:
        self.frames = [Frame(lines)]
        self._report = report
        self._spent = dict.fromkeys(MAX_EXPANDED, 0)

    def lines(self) -> Iterator[Line]:
        frames = self.frames
        while frames:
            frame = frames[-1]
            for line in frame.lines:
                yield line
                if not frames or frames[-1] is not frame:
                    break
            else:
                frames.pop()

    def enter(self, frame: Frame, place: Place) -> None:
        if len(self.frames) > MAX_DEPTH:
            raise FatalError(f"macros and includes nest deeper than the limit of {MAX_DEPTH}", place.column)
        self.frames.append(frame)

    def spend(self, lines: int, characters: int, arguments: int, repeats: int, place: Place) -> None:
        """Refuses an expansion before it is made if it is too large, or would be once it is made `repeats` times."""
        spent, counts = self._spent, (1, len(self.frames), lines, characters, arguments)
        for (unit, limit), count in zip(MAX_EXPANDED.items(), counts, strict=True):
            spent[unit] += count
            if spent[unit] > limit or count * repeats > limit:
                raise FatalError(f"macros and repetitions would pass the limit of {limit:,} {unit}", place.column)

    def uncomment(self, position: int, line: str) -> Line:
        """Strips the line's comments, and makes it the line that errors refer to.

        If a block comment spans several lines, the statement continues after its end.
        """
        report = self._report
        report.position, report.text = position, line
        if len(line) > MAX_LINE:
            raise FatalError(LINE_TOO_LONG)
        text, is_open = strip_comments(line)
        if not text and (message := needs_c_preprocessor(line)):
            raise FatalError(message, line.index("#") + 1)
        if not is_open:
            return position, text
        for later, rest in self.frames[-1].lines:
            if (end := rest.find("*/")) >= 0:
                if not text:
                    report.position, report.text = later, rest
                rest, is_open = strip_comments(" " * (end + 2) + rest[end + 2 :])
                text += rest
                if len(text) > MAX_LINE:
                    raise FatalError(LINE_TOO_LONG)
                if not is_open:
                    return report.position, text
        raise FatalError("the comment has no closing */", report.text.rfind("/*") + 1)

    def read_block(self, openers: Sequence[str], closers: Sequence[str], place: Place) -> list[str]:
        """Reads the lines up to the matching closer. Blank lines stand in for comments, so line numbers hold."""
        lines: list[str] = []
        depth = 0
        for position, line in self.frames[-1].lines:
            position, text = self.uncomment(position, line)
            name = found[1].lower() if (found := match_directive(text)) else ""
            depth += (name in openers) - (name in closers)
            if depth < 0:
                break
            lines += [""] * (position - place.position - 1 - len(lines))
            lines.append(line if _match_quoted_value(line) else text)  # YAML's quotes may hold a semicolon
        self._report.position, self._report.text = place.position, place.text
        if depth >= 0:
            raise FatalError(f"{place.text[place.column - 1 :].split()[0]} has no {closers[0]}", place.column)
        return lines

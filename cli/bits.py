"""Drawing the bits of an instruction, a 32-bit word at a time."""

import sys
from collections.abc import Iterable

_WORD = 32
_WIDEST = 100
_ASCII = str.maketrans("┌┬┐└┴┘│─", "++++++|-")

_Cell = tuple[str, str, str]  # the range of bits, the text and the name


def bit_range(lsb: int, width: int) -> str:
    return f"{lsb + width - 1}:{lsb}" if width > 1 else str(lsb)


def draw_bits(fields: Iterable[tuple[str, int, int, str]], columns: int = _WIDEST) -> str:
    """Boxes for fields given as (name, lsb, width, text), with the highest bit of each word on the left.

    A field that spans words is split, and so is its text if that has a character for each bit.
    """
    words: dict[int, list[_Cell]] = {}
    for name, lsb, width, text in sorted(fields, key=lambda field: -field[1]):
        end = lsb + width
        for word in range(lsb // _WORD, (end - 1) // _WORD + 1):
            low, high = max(lsb, word * _WORD), min(end, (word + 1) * _WORD)
            part = text[end - high : end - low] if len(text) == width else text
            words.setdefault(word, []).append((bit_range(low, high - low), part, "" if name == "reserved" else name))
    rows = (row for word in sorted(words) for row in _wrap(words[word], columns))
    drawing = "\n".join(line for row in rows for line in _draw_row(row))
    return drawing if "utf" in (sys.stdout.encoding or "").lower() else drawing.translate(_ASCII)


def _width(cell: _Cell) -> int:
    return max(map(len, cell)) + 2


def _wrap(cells: list[_Cell], columns: int) -> list[list[_Cell]]:
    rows: list[list[_Cell]] = [[]]
    for cell in cells:
        if rows[-1] and sum(_width(each) + 1 for each in [*rows[-1], cell]) >= columns:
            rows.append([])
        rows[-1].append(cell)
    return rows


def _draw_row(cells: list[_Cell]) -> list[str]:
    ranges, texts, names = ([cell[part].center(_width(cell)) for cell in cells] for part in range(3))
    rules = ["─" * _width(cell) for cell in cells]
    return [
        f" {' '.join(ranges)}".rstrip(),
        f"┌{'┬'.join(rules)}┐",
        f"│{'│'.join(texts)}│",
        f"│{'│'.join(names)}│",
        f"└{'┴'.join(rules)}┘",
    ]

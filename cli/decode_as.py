"""`isadb decode --as`."""

import re

from isa_db.errors import IsadbError
from isa_db.reference.hardware.words import DecodedWords

from . import streams
from .bits import bit_range
from .text import print_json

_MOST_CHARACTERS = 1 << 12
_SEPARATORS = re.compile(r"[\s,;{}\[\]()]+")
_WORD = re.compile(r"(?:0x)?([0-9a-f]{1,8})", re.IGNORECASE)


def read_words(arguments: list[str], path: str | None) -> list[int]:
    """From the arguments, unless there is a file, which may be standard input."""
    text = " ".join(arguments)
    if path is not None:
        with streams.open_text(path) as stream:
            text = stream.read(_MOST_CHARACTERS + 1)
    if len(text) > _MOST_CHARACTERS:
        raise IsadbError("--as takes the few words of one descriptor or register, and this is far more")
    words = []
    for word in filter(None, _SEPARATORS.split(text)):
        if not (digits := _WORD.fullmatch(word)):
            raise IsadbError(f"{word[:40]!r} is no word of 32 bits in hex, such as 00020000")
        words.append(int(digits[1], 16))
    return words


def print_fields(decoded: DecodedWords, as_json: bool) -> None:
    if as_json:
        print_json(decoded.values)
        return
    cells = [("bits", "field", "value")]
    for field in decoded.fields:
        place = ",".join(bit_range(*piece) for piece in reversed(field.pieces))
        cells.append((place, field.name, f"{field.value:#x}" if field.value > 9 else str(field.value)))
    texts = ["meaning", *(field.reading or (field.meaning if field.value else "") for field in decoded.fields)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row, text in zip(cells, texts, strict=True):
        print("  ".join([*map(str.ljust, row, widths), text]).rstrip())

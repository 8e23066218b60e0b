"""Encoded instructions and data as the text that `encode` prints."""

from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from functools import lru_cache

from isa_db.asm.emitted import Emitted
from isa_db.asm.single import encode_line
from isa_db.codec.codec import Codec

from . import streams

_COMMENT_COLUMN = 31  # llvm-mc's 40, less the tab
_CACHED_LINES = 1 << 17


class EncodeFormat(StrEnum):
    listing = "listing"
    hex = "hex"
    raw = "raw"
    json = "json"
    object = "object"
    hsaco = "hsaco"


def render(pieces: Iterable[Emitted], format: EncodeFormat, explain: bool) -> Iterator[str]:
    if format == EncodeFormat.hex:
        return (data.hex(" ") + "\n" for piece in pieces for data in _rows(piece))
    return _json_lines(pieces, explain) if format == EncodeFormat.json else _listing(pieces, explain)


def line_encoder(codec: Codec, format: EncodeFormat, explain: bool) -> Callable[[str], str]:
    import json

    def answer(line: str) -> str:
        data, warnings = encode_line(codec, line)
        if not data:
            return ""
        if format == EncodeFormat.json:
            warning = {"warning": "; ".join(warnings)} if warnings else {}
            return json.dumps(_description(data, codec, explain) | warning)
        result = data.hex(" ") if format == EncodeFormat.hex else _listing_line(data, codec)
        return " ; warning: ".join([result, *warnings])

    return answer


def _json_lines(pieces: Iterable[Emitted], explain: bool) -> Iterator[str]:
    import json

    description = lru_cache(_CACHED_LINES)(_description)
    for piece in pieces:
        row = {"offset": piece.offset, "line": piece.line} | description(piece.data, piece.codec, explain)
        yield json.dumps(row) + "\n"


def _description(data: bytes, codec: Codec | None, explain: bool) -> dict[str, object]:
    from isa_db.listing.spelling import describe

    from .explain import explanation

    if codec is None:
        return {"bytes": data.hex(" "), "text": None, "record": None}
    instruction = codec.decode(data)
    return describe(instruction) | {"bytes": data.hex(" ")} | (explanation(instruction, codec) if explain else {})


def _listing(pieces: Iterable[Emitted], explain: bool) -> Iterator[str]:
    listing_line = lru_cache(_CACHED_LINES)(_listing_line)
    for piece in pieces:
        if explain and piece.codec:
            from .explain import explain as draw

            yield ("\n" if piece.offset else "") + draw(piece.codec.decode(piece.data), piece.codec)
            continue
        for label in piece.labels:
            yield f"{streams.printable(label)}:\n"
        for data in _rows(piece):
            yield listing_line(data, piece.codec) + "\n"


def _rows(piece: Emitted) -> Iterable[bytes]:
    if piece.codec:
        return (piece.data,)
    from isa_db.listing.spelling import data_rows

    return data_rows(piece.data)


def _listing_line(data: bytes, codec: Codec | None) -> str:
    instruction = codec.decode(data) if codec else None
    if instruction and instruction.text and instruction.data == data:
        text = instruction.text
    else:
        from isa_db.listing.spelling import data_directive

        text = data_directive(data)
    return f"\t{text:{_COMMENT_COLUMN}} ; encoding: [0x{data.hex(',').replace(',', ',0x')}]"

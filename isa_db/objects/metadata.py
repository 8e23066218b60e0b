"""The metadata of a code object: MessagePack in its note, YAML in a source file, and plain values between."""

from collections.abc import Sequence
from typing import Any

import msgpack

from isa_db.errors import IsadbError
from isa_db.objects.model import Note

NOTE_OWNER, NOTE_TYPE = "AMDGPU", 32

_SINGLE_RANGE = 2.0**-126, (2 - 2.0**-23) * 2.0**127
_KEY_ORDER = {int: 0, type(None): 1, bool: 2, float: 3, str: 4}
_TEXT_ERRORS = "surrogateescape"


def read_metadata(notes: Sequence[Note]) -> list[dict[Any, Any]]:
    """A document for each metadata note. An object that was linked from several has several."""
    documents = []
    for note in notes:
        is_metadata = (note.owner, note.type) == (NOTE_OWNER, NOTE_TYPE)
        if note.is_cut:
            which = "the metadata note" if is_metadata else "a note, which may hold or hide the metadata,"
            raise IsadbError(f"{which} is corrupt: its stated size reaches past the end of its section")
        if is_metadata:
            documents.append(_unpack(note.data))
    return documents


def metadata_note(document: dict[Any, Any]) -> Note:
    return Note(NOTE_OWNER, NOTE_TYPE, _pack(document, msgpack.Packer(unicode_errors=_TEXT_ERRORS)))


def _unpack(data: bytes) -> dict[Any, Any]:
    try:
        document = msgpack.unpackb(data, strict_map_key=False, unicode_errors=_TEXT_ERRORS)
    except (ValueError, TypeError, msgpack.UnpackException) as error:
        raise IsadbError(f"the metadata note is corrupt: {str(error)[:100] or type(error).__name__}") from error
    if not isinstance(document, dict):
        raise IsadbError("the metadata note is corrupt: it holds no map")
    return document


def _pack(value: object, packer: msgpack.Packer) -> bytes:
    """With LLVM's choices, so that the bytes are the same: keys are sorted, and floats are single where in range."""
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: (_KEY_ORDER[type(key)], key))
        members = (_pack(each, packer) for key in keys for each in (key, value[key]))
        return b"".join([packer.pack_map_header(len(value)), *members])
    if isinstance(value, list):
        return b"".join([packer.pack_array_header(len(value)), *(_pack(each, packer) for each in value)])
    if isinstance(value, float) and _SINGLE_RANGE[0] <= abs(value) <= _SINGLE_RANGE[1]:
        return bytes(msgpack.packb(value, use_single_float=True))
    return bytes(packer.pack(value))

"""The comment that sets an instruction's unused bits."""

import re

from isa_db.codec.codec import Codec
from isa_db.errors import EncodeError

MARK = "isadb:"
_find_request = re.compile(rf"(?:;|//)\s*{MARK}\s*unused\b([^;/]*)").search


def with_unused_bits(codec: Codec, data: bytes, line: str) -> tuple[bytes, list[str]]:
    """`data` starts with the instruction on the line. Gives as many bytes again, and any warnings."""
    if not (request := _find_request(line)):
        return data, []
    try:
        changed, warnings = codec.with_unused_bits(data, request[1])
    except EncodeError as error:
        raise EncodeError(error.message, request.start(1) + 2) from None
    return changed + data[len(changed) :], warnings

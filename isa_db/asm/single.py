"""A line that is one instruction, independent of any other."""

from isa_db.asm.unused_bits import with_unused_bits
from isa_db.codec.codec import Codec
from isa_db.codec.expression import symbol_names
from isa_db.errors import EncodeError
from isa_db.lines import needs_c_preprocessor, strip_comments


def encode_line(codec: Codec, line: str) -> tuple[bytes, tuple[str, ...]]:
    """The bytes and any warnings of a line that stands alone. A line with no instruction gives no bytes."""
    text, is_open = strip_comments(line)
    if is_open:
        raise EncodeError("the comment has no closing */", len(text) + 1)
    if not (statement := text.lstrip()):
        if message := needs_c_preprocessor(line):
            raise EncodeError(message, line.index("#") + 1)
        return b"", ()
    indent = len(text) - len(statement)
    try:
        encoded = codec.assemble(statement)
    except EncodeError as error:
        error.column += indent
        raise
    if encoded.fixups:
        fixup = encoded.fixups[0]
        names = symbol_names(fixup.expression)
        message = codec.undefined_symbol(names[0]) if names else "the expression has no value that isadb can work out"
        raise EncodeError(message, indent + fixup.column)
    data, warnings = with_unused_bits(codec, encoded.data, line)
    return data, (*encoded.warnings, *warnings)

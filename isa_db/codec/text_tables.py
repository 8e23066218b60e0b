"""Tables from an operand's bits to its text. They fill as they are used, and all records of a GPU share them."""

from functools import cached_property

from isa_db.codec.compiler import Template
from isa_db.codec.constants import LITERAL
from isa_db.codec.operands.immediates import Branch
from isa_db.codec.operands.piece import InvalidBitsError, Piece
from isa_db.codec.operands.register import RegisterOperand
from isa_db.codec.operands.source import Source
from isa_db.isa.machine import BoundSlot
from isa_db.isa.memo import Memo

# These stand in a piece's table for a 32-bit literal, and for bits that need a closer look:
# a fault, a wide literal, or text that may not read back.
LITERAL_MARK, CLOSER_LOOK = "\1", "\0"
_MOST_MERGED_BITS = 7

_Prefixed = tuple[Piece, str]
"""A piece, and the text that goes before it."""


def _text_table(key: _Prefixed) -> Memo[int, str]:
    piece, prefix = key
    literal_bits = piece.bits.put(LITERAL) if isinstance(piece, Source) and piece.takes_literal else None

    def text_for(bits: int) -> str:
        if bits == literal_bits:
            return prefix + LITERAL_MARK
        try:
            text = piece.sure_text(bits)
        except InvalidBitsError:
            return CLOSER_LOOK
        return CLOSER_LOOK if text is None else text and prefix + text

    table = Memo(text_for)
    if isinstance(piece, RegisterOperand):
        for keys, texts in piece.plain_registers(prefix):
            table.update(zip(keys, texts, strict=False))
    return table


def _joint_table(keys: tuple[_Prefixed, ...]) -> Memo[int, str]:
    tables = [(_text_table(key), key[0].mask) for key in keys]
    return Memo(lambda bits: "".join([table[bits & mask] for table, mask in tables]))


def _runs(printed: list[tuple[BoundSlot, Piece]]) -> list[tuple[tuple[_Prefixed, ...], int]]:
    """The pieces of each table, and their bits. A run of tokens and small modifiers shares one, to save look-ups."""
    runs: list[tuple[tuple[_Prefixed, ...], int]] = []
    for slot, piece in printed:
        keys, mask = runs[-1] if runs else ((), 0)
        if keys and (not mask or not piece.mask or (mask | piece.mask).bit_count() <= _MOST_MERGED_BITS):
            runs[-1] = (*keys, (piece, slot.prefix)), mask | piece.mask
        else:
            runs.append((((piece, slot.prefix),), piece.mask))
    return runs


def _table_name(keys: tuple[_Prefixed, ...]) -> bytes:
    """It is the same in every process, so that a table on disk is found by any record that has these pieces."""
    from hashlib import blake2b

    described = [(type(piece), vars(piece), prefix) for piece, prefix in keys]
    return blake2b(repr(described).encode(), digest_size=16).digest()


class TextTables:
    """What prints the operands of a template."""

    def __init__(self, template: Template) -> None:
        self._template = template
        self._runs = _runs(template.printed)
        shared = template.subject.shared
        self.merged = [
            (shared(_joint_table, keys) if len(keys) > 1 else shared(_text_table, keys[0]), mask)
            for keys, mask in self._runs
        ]
        # Calling the method is quicker than a subscript, for a subclass of dict.
        self.lookups = [(table.__getitem__, mask) for table, mask in self.merged]
        pieces = [piece for _, piece in template.printed]
        self._sources = [(each, each.mask, each.bits.put(LITERAL)) for each in pieces if isinstance(each, Source)]
        self.has_hex_literals = all(each.has_hex_literals for each, _, _ in self._sources if each.takes_literal)
        self.branch = next((each for each in pieces if isinstance(each, Branch)), None)

    @staticmethod
    def of(template: Template) -> "TextTables":
        return template.subject.shared(TextTables, template)

    @cached_property
    def names(self) -> list[tuple[bytes, int]]:
        """The name and the mask of each table of `merged`."""
        return [(self._template.subject.shared(_table_name, keys), mask) for keys, mask in self._runs]

    @cached_property
    def separate(self) -> list[tuple[Memo[int, str], int]]:
        shared = self._template.subject.shared
        return [(shared(_text_table, (piece, slot.prefix)), piece.mask) for slot, piece in self._template.printed]

    def with_literal(self, text: str, word: int) -> str:
        """The text with its literal if that surely reads back, or else CLOSER_LOOK."""
        for source, mask, bits in self._sources:
            if word & mask == bits:
                literal, is_plain = source.show_literal(word, 4)
                text = text.replace(LITERAL_MARK, literal, 1)
                return text if is_plain and LITERAL_MARK not in text else CLOSER_LOOK
        return CLOSER_LOOK

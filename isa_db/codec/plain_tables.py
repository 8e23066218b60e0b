"""What a listing needs of each record, as data that is kept on disk.

Compiling a record takes as long as printing a hundred instructions. So a record is compiled when it is first met, and
after that only for what the data cannot answer.
"""

from typing import NamedTuple
from zlib import crc32

from isa_db.codec.compiler import Template
from isa_db.codec.constants import inline_words
from isa_db.codec.decoder import Decoder
from isa_db.codec.rules.rule import Shortcut, shortcuts_of
from isa_db.codec.text_tables import TextTables
from isa_db.isa.bits import Run, ones
from isa_db.isa.machine import RealEntry
from isa_db.isa.memo import Memo
from isa_db.store.shelf import Shelf

_MOST_ENTRIES = 1 << 13  # A table of offsets could grow until loading it costs more than it saves.
_FIRST_TWO_WORDS = ones(64)  # Only a prefix has its opcode in later bits, and a prefix is never plain.

FixedBits = tuple[int, int, str]
"""The mask and the value of a record's fixed bits, and its name."""


class PlainForm(NamedTuple):
    """How a record is printed when there is nothing to warn of."""

    mask: int  # of the bits that are fixed or unused
    bits: int | None  # their usual value, or None if the record is never plain
    mnemonic: str
    tables: list[tuple[bytes, int]]  # the name and the mask of each
    shortcuts: list[Shortcut]
    more_words: int  # after the first
    more_words_with_literal: int
    hex_literal_lsb: int | None  # where its literal lies, if that is printed in hex unless it is an inline constant
    branch: tuple[Run, ...] | None  # where its distance lies


class PlainTables:
    """Of one GPU in one mode. Records go by their names, so that none has to be read from the database."""

    def __init__(self, decoder: Decoder) -> None:
        self._decoder = decoder
        gpu, table_set = decoder.gpu, decoder.gpu.catalog.table_set
        features = crc32(" ".join(sorted(gpu.features)).encode())
        self._shelf = shelf = Shelf(table_set.connection, f"{table_set.source}-{gpu.name}-{features:08x}")
        self.opcode_masks: list[int] = shelf.get("opcode masks", self._compile_opcode_masks)  # by the top byte
        self.inline_words: set[int] = shelf.get("inline words", inline_words)
        self.forms = Memo(self._load_form)
        self.templates = Memo[str, Template](lambda name: decoder.compiler.template(self._records[name]))
        self._records = Memo(self._read_record)
        self._tables: dict[bytes, dict[int, str]] = {}
        self._compiled_tables: dict[bytes, Memo[int, str]] = {}

    def candidates(self, word: int) -> list[FixedBits]:
        """The records that have this word's opcode, in the order in which they are tried."""
        opcode = self._decoder.sole_opcode(word)
        return self._shelf.get(opcode, lambda: self._compile_candidates(*opcode)) if opcode else []

    def table(self, name: bytes, record: str) -> dict[int, str]:
        """One of the record's tables. It may lack entries, which `fill` adds."""
        if name not in self._tables:
            self._tables[name] = self._shelf.get(name, lambda: dict(self._compiled_table(name, record)))
        return self._tables[name]

    def fill(self, record: str, word: int) -> None:
        """Gives each of the record's tables an entry for this word."""
        for name, mask in self.forms[record].tables:
            if word & mask not in (table := self._tables[name]):
                if len(table) >= _MOST_ENTRIES:
                    table.clear()
                table[word & mask] = self._compiled_table(name, record)[word & mask]
                self._shelf.put(name, table)

    def save(self) -> None:
        self._shelf.save()

    def _load_form(self, name: str) -> PlainForm:
        return PlainForm._make(self._shelf.get(name, lambda: tuple(self._compile_form(name))))

    def _read_record(self, name: str) -> RealEntry:
        record = self._decoder.gpu.record(name)
        assert record
        return record

    def _compile_opcode_masks(self) -> list[int]:
        return [self._decoder.opcode_mask(top_byte) & _FIRST_TWO_WORDS for top_byte in range(256)]

    def _compile_candidates(self, format_name: str, opcode: int) -> list[FixedBits]:
        candidates = self._decoder.with_opcode[format_name, opcode]
        self._records.update((each.record.name, each.record) for each in candidates)
        return [(each.mask, each.match, each.record.name) for each in candidates]

    def _compile_form(self, name: str) -> PlainForm:
        printer = self._decoder.printers[self._records[name]]
        template, tables = printer.template, TextTables.of(printer.template)
        return PlainForm(
            mask=printer.plain_mask,
            bits=printer.plain_bits,
            mnemonic=printer.record.printed_name,
            tables=[] if printer.plain_bits is None else tables.names,
            shortcuts=[shortcut for check in template.checks for shortcut in shortcuts_of(check)],
            more_words=printer.size // 4 - 1,
            more_words_with_literal=printer.size_with_literal // 4 - 1,
            hex_literal_lsb=template.subject.literal_lsb if tables.has_hex_literals else None,
            branch=tables.branch.bits.runs if tables.branch else None,
        )

    def _compiled_table(self, name: bytes, record: str) -> Memo[int, str]:
        """Many records share a table, and only the first to need it is compiled."""
        if name not in self._compiled_tables:
            merged = TextTables.of(self.templates[record]).merged
            for (each, _), (table, _) in zip(self.forms[record].tables, merged, strict=True):
                self._compiled_tables[each] = table
        return self._compiled_tables[name]

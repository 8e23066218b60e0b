"""Reads the assembler's private match table out of LLVM's static library."""

import struct
from collections.abc import Iterator, Mapping
from io import BytesIO
from typing import NamedTuple

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from isa_db.errors import IsadbError

_PREDICATE_SET_BYTES = 48
_VARIANTS = 6
_CLASS_COUNTS = range(20, 48)  # a row has room for the longest instruction's, and a fork may add a longer one


class RawRow(NamedTuple):
    """A match row, with LLVM's numbers still in place of names."""

    mnemonic: str
    record: int
    predicates: tuple[int, ...]
    classes: tuple[int, ...]
    variant: int


class _LayoutError(IsadbError):
    def __init__(self, what: str) -> None:
        super().__init__(f"this LLVM's AMDGPU match table is not laid out as expected: {what}")


def read_constants(object_file: bytes) -> dict[str, bytes]:
    """The bytes of each variable of an object file, by its mangled name."""
    file = ELFFile(BytesIO(object_file))
    symbols = file.get_section_by_name(".symtab")
    assert isinstance(symbols, SymbolTableSection)
    constants = {}
    for symbol in symbols.iter_symbols():
        if symbol["st_info"]["type"] == "STT_OBJECT" and isinstance(symbol["st_shndx"], int):
            start = file.get_section(symbol["st_shndx"])["sh_offset"] + symbol["st_value"]
            constants[symbol.name] = object_file[start : start + symbol["st_size"]]
    return constants


def read_only_data(object_file: bytes) -> bytes:
    """Of an object file. Its strings are there."""
    sections = ELFFile(BytesIO(object_file)).iter_sections()
    return b"\0".join(section.data() for section in sections if section.name.startswith(".rodata"))


def read_match_rows(constants: Mapping[str, bytes], row_start: str, record_count: int) -> list[RawRow]:
    """Reads the match table. `row_start` is the layout of a row before its classes.

    The number of classes in a row is not declared, so it takes the number that makes every row valid.
    """

    def table(name: str) -> bytes:
        found = [data for symbol, data in constants.items() if symbol.endswith(f"{len(name)}{name}")]
        if len(found) != 1:
            raise _LayoutError(f"it has no {name}")
        return found[0]

    mnemonics, predicate_sets = table("MnemonicTable"), _predicate_sets(table("FeatureBitsets"))
    variants = [table(f"MatchTable{variant}") for variant in range(_VARIANTS)]

    def rows(layout: struct.Struct) -> Iterator[RawRow]:
        for variant, data in enumerate(variants):
            previous = ""
            for offset, record, _, predicate_set, *classes in layout.iter_unpack(data):
                if offset >= len(mnemonics) or record >= record_count or predicate_set >= len(predicate_sets):
                    raise _LayoutError("a number is out of range")
                mnemonic = mnemonics[offset + 1 : offset + 1 + mnemonics[offset]].decode("ascii", "replace")
                if mnemonic < previous:
                    raise _LayoutError("the mnemonics are not sorted")
                previous = mnemonic
                yield RawRow(mnemonic, record, predicate_sets[predicate_set], tuple(filter(None, classes)), variant)

    fault = _LayoutError("the size of a row differs")
    for layout in (struct.Struct(f"{row_start}{count}H") for count in _CLASS_COUNTS):
        if not any(len(data) % layout.size for data in variants):
            try:
                return list(rows(layout))
            except _LayoutError as error:
                fault = error
    raise fault


def _predicate_sets(bitsets: bytes) -> list[tuple[int, ...]]:
    if len(bitsets) % _PREDICATE_SET_BYTES:
        raise _LayoutError("the size of a predicate set differs")
    starts = range(0, len(bitsets), _PREDICATE_SET_BYTES)
    sets = (int.from_bytes(bitsets[start : start + _PREDICATE_SET_BYTES], "little") for start in starts)
    return [tuple(bit for bit in range(bits.bit_length()) if (bits >> bit) & 1) for bits in sets]

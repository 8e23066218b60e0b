"""Reading ELF files: an AMDGPU code object as a value, and the sections of a host file.

It uses struct, since pyelftools takes longer to import than a small object takes to list, and a library has many.
"""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.objects.elf_format import (
    HEADER,
    NOTE,
    RELA,
    RELOCATABLE,
    SECTION,
    SPECIAL_SECTIONS,
    SYMBOL,
    TableType,
    aligned,
)
from isa_db.objects.model import (
    Note,
    ObjectFile,
    ObjectSection,
    ObjectSymbol,
    ObjectTarget,
    Relocation,
    RelocationType,
    SectionFlag,
    SectionType,
    SymbolBinding,
    SymbolType,
    Visibility,
)

MAGIC = b"\x7fELF"
MAGIC_64_BIT_LITTLE_ENDIAN = MAGIC + b"\x02\x01"
CODE_OBJECT_START = rb"\x7fELF\x02\x01\x01.{11}\xe0\x00"
"""The pattern of a 64-bit little-endian header whose machine is EM_AMDGPU."""

_WORD = struct.Struct("<I")
_NULL, _REL, _SYMTAB_SHNDX, _ADDRESS_SIGNIFICANCE = 0, 9, 18, 0x6FFF4C03  # types of sections that isadb never writes
_RELOCATIONS = {TableType.RELA: RELA, _REL: struct.Struct("<QII")}
_DESCRIBING = {*TableType, SectionType.NOTE, _NULL, _REL, _SYMTAB_SHNDX, _ADDRESS_SIGNIFICANCE}
_SPECIAL_SECTIONS = {index: meaning for meaning, index in SPECIAL_SECTIONS.items()}
_INDEX_IS_ELSEWHERE = 0xFFFF
_SYMBOL_TYPES = {kind.value: kind for kind in SymbolType}
_BINDINGS = {binding.value: binding for binding in SymbolBinding}
_VISIBILITIES = list(Visibility)
_RELOCATION_TYPES = {kind.value: kind for kind in RelocationType}


class ElfHeader(NamedTuple):
    target: ObjectTarget
    is_linked: bool
    table: int  # where the section headers are
    section_count: int
    names: int  # the section that holds the sections' names

    @property
    def size(self) -> int:
        """Up to the end of the section table, which LLVM's tools write last."""
        return max(self.table + SECTION.size * self.section_count, HEADER.size)


class SectionHeader(NamedTuple):
    name: str
    type: int
    flags: int
    address: int
    offset: int
    size: int
    link: int
    info: int
    alignment: int
    entry_size: int


def is_code_object(data: memoryview) -> bool:
    return bool(re.match(CODE_OBJECT_START, data, re.DOTALL))


def require_bytes(data: memoryview, what: str, end: int) -> None:
    if end > len(data):
        raise IsadbError(f"cut short or corrupt: {what} ends at offset {end:#x}, past the end at {len(data):#x}")


def read_header(data: memoryview) -> ElfHeader:
    if len(data) < HEADER.size:
        raise IsadbError(f"the ELF header is cut short: it takes {HEADER.size} bytes, and {len(data)} are there")
    _, os_abi, abi_version, kind, *_, table, flags, _, _, _, entry_size, count, names = HEADER.unpack_from(data)
    if table and entry_size != SECTION.size:
        raise IsadbError(f"corrupt: its section headers take {entry_size} bytes, not {SECTION.size}")
    if table and (not count or names == _INDEX_IS_ELSEWHERE):  # past 65,279 sections, the first header has these
        require_bytes(data, "the section table", table + SECTION.size)
        first = SectionHeader._make(SECTION.unpack_from(data, table))
        count = count or first.size
        names = first.link if names == _INDEX_IS_ELSEWHERE else names
    return ElfHeader(ObjectTarget(os_abi, abi_version, flags), kind != RELOCATABLE, table, count, names)


def read_section_headers(data: memoryview) -> list[SectionHeader]:
    header = read_header(data)
    if not header.table or not header.section_count:
        return []
    require_bytes(data, "the section table", header.size)
    rows = list(SECTION.iter_unpack(data[header.table : header.size]))
    if header.names >= len(rows):
        raise IsadbError(f"corrupt: the names of its {len(rows)} sections are in section {header.names}")
    table = SectionHeader._make(rows[header.names])
    names = bytes(data[table.offset : table.offset + table.size])
    sections = [SectionHeader(_string(names, name), *rest) for name, *rest in rows]
    for section in sections:
        if section.type not in (SectionType.NOBITS, _NULL):
            require_bytes(data, f"section {section.name[:80]!a}", section.offset + section.size)
    return sections


def read_object(data: memoryview) -> ObjectFile:
    """The sections' bytes are views of `data`."""
    return _ObjectReader(data).read()


class _ObjectReader:
    def __init__(self, data: memoryview) -> None:
        self._data = data
        self._header = read_header(data)
        self._sections = read_section_headers(data)
        if not self._sections:
            raise IsadbError("the code object has no section table, so nothing says where its code is")
        self._kept = [index for index, section in enumerate(self._sections) if section.type not in _DESCRIBING]
        self._string_tables: dict[int, bytes] = {}
        self._symbol_tables = {
            index: self._read_symbols(index) for index in self._of_type(TableType.SYMTAB, TableType.DYNSYM)
        }

    def read(self) -> ObjectFile:
        relocations, groups = self._read_relocations(), dict(self._read_groups())
        sections = []
        for index in self._kept:
            header = self._sections[index]
            is_reserved = header.type == SectionType.NOBITS
            group, is_comdat = groups.get(index, (None, False))
            section = ObjectSection(
                name=header.name,
                data=b"" if is_reserved else self._bytes(header),
                type=header.type,
                flags=SectionFlag(header.flags),
                alignment=header.alignment or 1,
                relocations=sorted(relocations[index], key=lambda relocation: relocation.offset),
                address=header.address,
                reserved=header.size if is_reserved else 0,
                entry_size=header.entry_size,
                group=group,
                is_comdat=is_comdat,
            )
            sections.append(section)
        tables = self._of_type(TableType.SYMTAB) or self._of_type(TableType.DYNSYM)
        symbols = list(filter(None, self._symbol_tables[tables[0]])) if tables else []
        notes = [note for index in self._of_type(SectionType.NOTE) for note in self._read_notes(index)]
        return ObjectFile(self._header.target, sections, symbols, notes, self._header.is_linked)

    def _read_symbols(self, index: int) -> list[ObjectSymbol | None]:
        """The table's symbols. None stands for the null symbol, and for one in a table section, like _DYNAMIC."""
        table = self._sections[index]
        if table.link >= len(self._sections):
            raise IsadbError(f"the symbol table at offset {table.offset:#x} is corrupt")
        names = self._string_tables[table.link] = bytes(self._bytes(self._sections[table.link]))
        far_indexes = [row for each in self._of_type(_SYMTAB_SHNDX) for (row,) in self._rows(each, _WORD)]
        numbers = {index: number for number, index in enumerate(self._kept)}
        symbols: list[ObjectSymbol | None] = []
        for name, info, other, home, value, size in self._rows(index, SYMBOL):
            if (section := _SPECIAL_SECTIONS.get(home)) is None:
                if home == _INDEX_IS_ELSEWHERE and len(symbols) < len(far_indexes):
                    home = far_indexes[len(symbols)]
                section = numbers.get(home)
                if section is not None and self._header.is_linked:
                    value -= self._sections[home].address
            if section is None or value < 0 or not symbols:
                symbols.append(None)
                continue
            kind = _SYMBOL_TYPES.get(info & 15, SymbolType.NOTYPE)
            binding, visibility = _BINDINGS.get(info >> 4, SymbolBinding.GLOBAL), _VISIBILITIES[other & 3]
            symbols.append(ObjectSymbol(_string(names, name), section, value, size, kind, binding, visibility))
        return symbols

    def _read_relocations(self) -> dict[int, list[Relocation]]:
        """By the section that they change. A linked file has one table for all, which gives addresses."""
        found: dict[int, list[Relocation]] = {index: [] for index in self._kept}
        loaded = [index for index in self._kept if self._sections[index].flags & SectionFlag.ALLOC.value]
        starts = sorted((self._sections[index].address, index) for index in loaded if self._sections[index].size)
        for index in self._of_type(*_RELOCATIONS):
            table = self._sections[index]
            for offset, kind, number, *addend in self._rows(index, _RELOCATIONS[table.type]):
                home = table.info
                if self._header.is_linked and not home and starts:
                    home = starts[bisect_right(starts, (offset, len(self._sections))) - 1][1]
                if home not in found:
                    continue
                section = self._sections[home]
                offset -= section.address if self._header.is_linked else 0
                if kind not in _RELOCATION_TYPES or not 0 <= offset < section.size:
                    raise IsadbError(f"corrupt: {table.name[:80]!a} has a relocation of type {kind} at {offset:#x}")
                if not addend:  # it is in the bytes
                    addend = [int.from_bytes(self._bytes(section)[offset : offset + 4], "little", signed=True)]
                found[home].append(Relocation(offset, _RELOCATION_TYPES[kind], self._symbol(table, number), *addend))
        return found

    def _read_groups(self) -> Iterator[tuple[int, tuple[str, bool]]]:
        for index in self._of_type(TableType.GROUP):
            table = self._sections[index]
            words = [word for (word,) in self._rows(index, _WORD)]
            name = self._group_name(table)
            yield from ((member, (name, bool(words[0] & 1))) for member in words[1:])

    def _group_name(self, group: SectionHeader) -> str:
        """Reads the name from the symbol table, since a group's symbol may be one that `_read_symbols` leaves out."""
        if group.info >= len(self._symbol_tables.get(group.link, ())):
            raise IsadbError(f"corrupt: {group.name[:80]!a} names a symbol that is not there")
        table = self._sections[group.link]
        name, *_ = SYMBOL.unpack_from(self._bytes(table), group.info * SYMBOL.size)
        return _string(self._string_tables[table.link], name)

    def _read_notes(self, index: int) -> Iterator[Note]:
        data = self._bytes(self._sections[index])
        while len(data) >= NOTE.size:
            owner_size, size, kind = NOTE.unpack_from(data)
            start = NOTE.size + aligned(owner_size, 4)
            owner = bytes(data[NOTE.size : start]).partition(b"\0")[0].decode(errors="replace")
            yield Note(owner, kind, bytes(data[start : start + size]), is_cut=start + size > len(data))
            data = data[start + aligned(size, 4) :]
        if any(data):
            yield Note("", 0, bytes(data), is_cut=True)

    def _symbol(self, user: SectionHeader, number: int) -> ObjectSymbol | None:
        symbols = self._symbol_tables.get(user.link, [None])
        if number >= len(symbols):
            raise IsadbError(f"corrupt: {user.name[:80]!a} names symbol {number} of {len(symbols)}")
        return symbols[number]

    def _of_type(self, *types: int) -> list[int]:
        return [index for index, section in enumerate(self._sections) if section.type in types]

    def _rows(self, index: int, row: struct.Struct) -> Iterator[tuple[int, ...]]:
        table = self._sections[index]
        if table.size % row.size:
            raise IsadbError(f"corrupt: the size of {table.name[:80]!a} is no multiple of {row.size}")
        return row.iter_unpack(self._bytes(table))

    def _bytes(self, section: SectionHeader) -> memoryview:
        return self._data[section.offset : section.offset + section.size]


def _string(table: bytes, start: int) -> str:
    if (end := table.find(b"\0", start)) < 0:
        raise IsadbError(f"corrupt: a name starts at {start:#x}, outside its string table")
    return table[start:end].decode(errors="replace")

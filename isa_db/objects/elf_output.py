"""The parts of an ELF file as it is written, which a relocatable and a linked one share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from isa_db.errors import IsadbError
from isa_db.objects import elf_format as elf
from isa_db.objects.elf_format import TableType, aligned
from isa_db.objects.model import (
    Note,
    ObjectSection,
    ObjectSymbol,
    ObjectTarget,
    SectionFlag,
    SectionType,
    SymbolBinding,
)

MAX_GAPS = 256 << 20
"""Bytes that the alignment of sections may add to a file."""


@dataclass(eq=False)
class OutputSection:
    name: str
    type: int
    flags: int = 0
    data: bytes | bytearray | memoryview = b""
    alignment: int = 1
    entry_size: int = 0
    reserved: int = 0  # zeros that take no room in the file
    link: "OutputSection | None" = None
    info: int = 0
    index: int = 0
    address: int = 0
    offset: int | None = None  # in the file; None for wherever there is room

    @property
    def size(self) -> int:
        return len(self.data) + self.reserved


class StringTable:
    def __init__(self) -> None:
        self.data = bytearray(1)
        self._offsets = {"": 0}

    def add(self, text: str) -> int:
        if text not in self._offsets:
            self._offsets[text] = len(self.data)
            self.data += name_bytes(text) + b"\0"
        return self._offsets[text]


def name_bytes(name: str) -> bytes:
    return name.encode(errors="surrogateescape")


def check_gaps(size: int) -> None:
    if size > MAX_GAPS:
        raise IsadbError(f"aligning the sections would take more than the limit of {MAX_GAPS >> 20} MiB")


def note_sections(notes: Sequence[Note]) -> list[ObjectSection]:
    """One, unless there is no note."""
    parts = []
    for note in notes:
        owner = name_bytes(note.owner) + b"\0"
        parts += [elf.NOTE.pack(len(owner), len(note.data), note.type), owner, note.data]
    data = b"".join(part.ljust(aligned(len(part), 4), b"\0") for part in parts)
    return [ObjectSection(".note", data, SectionType.NOTE, SectionFlag.ALLOC, 4)] if notes else []


def symbol_table(name: str, kind: TableType, strings: OutputSection, flags: int = 0) -> OutputSection:
    return OutputSection(name, kind, flags, alignment=8, entry_size=elf.SYMBOL.size, link=strings)


def locals_first(symbols: Iterable[ObjectSymbol]) -> list[ObjectSymbol]:
    return sorted(symbols, key=lambda symbol: symbol.binding != SymbolBinding.LOCAL)


def fill_symbol_table(table: OutputSection, symbols: Sequence[ObjectSymbol]) -> None:
    """Fills its strings too. Here a symbol's section is its number in the file, and its offset is its value."""
    strings, rows = StringTable(), [bytes(elf.SYMBOL.size)]
    for name, section, value, size, kind, binding, visibility in symbols:
        section = elf.SPECIAL_SECTIONS.get(section, section)
        rows.append(elf.SYMBOL.pack(strings.add(name), (binding << 4) | kind, visibility, section, value % 2**64, size))
    assert table.link
    table.data, table.link.data = b"".join(rows), strings.data
    table.info = 1 + sum(symbol.binding == SymbolBinding.LOCAL for symbol in symbols)


def number_sections(sections: list[OutputSection]) -> None:
    for index, section in enumerate(sections, 1):
        section.index = index


def elf_file(target: ObjectTarget, sections: list[OutputSection], segments: Sequence[bytes] = ()) -> bytes:
    """It is a linked file if it has segments. Adds the table of the sections' names."""
    names = StringTable()
    sections = [*sections, OutputSection(".shstrtab", TableType.STRTAB, data=names.data)]
    name_offsets = [names.add(section.name) for section in sections]
    image = bytearray(elf.HEADER.size) + b"".join(segments)
    headers, gaps = [bytes(elf.SECTION.size)], 0
    for name, section in zip(name_offsets, sections, strict=True):
        offset = aligned(len(image), section.alignment) if section.offset is None else section.offset
        if section.type != SectionType.NOBITS:
            check_gaps(gaps := gaps + offset - len(image))
            image += bytes(offset - len(image)) + section.data
        link = section.link.index if section.link else 0
        place = section.address, offset, section.size
        details = link, section.info, section.alignment, section.entry_size
        headers.append(elf.SECTION.pack(name, section.type, section.flags, *place, *details))
    image += bytes(-len(image) % 8)
    identity = elf.IDENTITY, target.os_abi, target.abi_version
    kind = elf.SHARED if segments else elf.RELOCATABLE, elf.MACHINE_AMDGPU, 1
    offsets = 0, elf.HEADER.size if segments else 0, len(image)  # of the entry point, the segments and the sections
    tables = elf.SEGMENT.size if segments else 0, len(segments), elf.SECTION.size, len(headers), len(sections)
    elf.HEADER.pack_into(image, 0, *identity, *kind, *offsets, target.flags, elf.HEADER.size, *tables)
    return b"".join([image, *headers])

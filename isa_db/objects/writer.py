"""An object value as a relocatable ELF file."""

import struct

from isa_db.objects import elf_format as elf
from isa_db.objects.elf_format import TableType
from isa_db.objects.elf_output import (
    OutputSection,
    elf_file,
    fill_symbol_table,
    locals_first,
    note_sections,
    number_sections,
    symbol_table,
)
from isa_db.objects.model import UNDEFINED, ObjectFile, ObjectSection, ObjectSymbol, SectionFlag

_INFO_IS_SECTION = 0x40


def write_relocatable(value: ObjectFile) -> bytes:
    inputs = [*value.sections, *note_sections(value.notes)]
    strings = OutputSection(".strtab", TableType.STRTAB)
    table = symbol_table(".symtab", TableType.SYMTAB, strings)
    groups = {
        section.group: OutputSection(
            ".group", TableType.GROUP, 0, struct.pack("<I", section.is_comdat), 4, 4, link=table
        )
        for section in inputs
        if section.group is not None
    }
    contents = [_contents(section) for section in inputs]
    relocations = {index: _relocation_table(each, table) for index, each in enumerate(inputs) if each.relocations}
    sections = [*groups.values(), *contents, *relocations.values(), table, strings]
    number_sections(sections)

    symbols = _symbols_in_file(value, contents, groups)
    rows = {symbol: row for row, symbol in enumerate(symbols, 1)}
    fill_symbol_table(table, list(symbols.values()))
    for index, output in relocations.items():
        output.info = contents[index].index
        output.data = b"".join(
            elf.RELA.pack(offset, kind, rows[symbol] if symbol else 0, addend)
            for offset, kind, symbol, addend in inputs[index].relocations
        )
    rows_by_name = {symbol.name: row for symbol, row in rows.items()}
    for index, section in enumerate(inputs):
        if section.group is not None:
            group, members = groups[section.group], filter(None, [contents[index], relocations.get(index)])
            group.info = rows_by_name[section.group]
            group.data = b"".join([group.data, *(struct.pack("<I", member.index) for member in members)])
    return elf_file(value.target, sections)


def _contents(section: ObjectSection) -> OutputSection:
    name, data, kind, flags, alignment = section[:5]
    return OutputSection(name, kind, flags, data, alignment, section.entry_size, section.reserved)


def _relocation_table(section: ObjectSection, symbols: OutputSection) -> OutputSection:
    flags = (section.flags & SectionFlag.GROUP) or _INFO_IS_SECTION
    return OutputSection(f".rela{section.name}", TableType.RELA, flags, b"", 8, elf.RELA.size, link=symbols)


def _symbols_in_file(
    value: ObjectFile, contents: list[OutputSection], groups: dict[str, OutputSection]
) -> dict[ObjectSymbol, ObjectSymbol]:
    """Maps each symbol, in the table's order, to a copy that has its section's number in the file."""
    named = [each.symbol for section in value.sections for each in section.relocations if each.symbol]
    placed = {
        symbol: symbol._replace(section=contents[symbol.section].index) if symbol.section >= 0 else symbol
        for symbol in (*value.symbols, *named)
    }
    for name in sorted(groups.keys() - {symbol.name for symbol in placed}):  # a group needs a symbol for its name
        placed[ObjectSymbol(name, UNDEFINED)] = ObjectSymbol(name, groups[name].index)
    return {symbol: placed[symbol] for symbol in locals_first(placed)}

"""Which line of the original source each instruction was compiled from."""

import io
import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import Any, NamedTuple

from isa_db.errors import IsadbError
from isa_db.objects.model import ObjectFile, ObjectSection, RelocationType

_PREFIX = ".debug_"
_SIZES = {RelocationType.ABS32: 4, RelocationType.ABS64: 8}
_SECTION_ROOM = 1 << 32  # an object that is not linked has no addresses, so each code section is given this many


class LineRow(NamedTuple):
    """It holds from its offset up to the next row."""

    section: int
    offset: int
    file: str
    line: int  # 0 where no line made the code


class LineTable:
    def __init__(self, rows: Iterable[LineRow]) -> None:
        """Of several rows for one offset, the last holds."""
        self._rows: dict[int, list[LineRow]] = defaultdict(list)
        for row in sorted(rows, key=attrgetter("offset")):
            self._rows[row.section].append(row)

    def at(self, section: int, offset: int) -> LineRow | None:
        rows = self._rows[section]
        index = bisect_right(rows, offset, key=attrgetter("offset"))
        return rows[index - 1] if index and rows[index - 1].line else None


def source_path(*parts: bytes) -> str:
    """From folders and a name, of which a later one may start again at the root."""
    return posixpath.normpath(posixpath.join(*parts)).decode(errors="replace")


def read_line_rows(value: ObjectFile) -> list[LineRow]:
    """From DWARF; none if the object has no line table."""
    if not any(section.name == ".debug_line" for section in value.sections):
        return []
    starts = {
        index: section.address if value.is_linked else (index + 1) * _SECTION_ROOM
        for index, section in enumerate(value.sections)
        if section.is_code
    }
    try:
        addressed = list(_read_dwarf(value, starts))
    except Exception as error:  # pyelftools meets a corrupt table with errors of any type
        raise IsadbError("its debug information cannot be read") from error
    ordered = sorted(starts, key=starts.__getitem__)
    rows = []
    # Where one function ends and the next starts, the start must come last.
    for address, file, line in sorted(addressed, key=lambda each: bool(each[1])):
        if after := bisect_right(ordered, address, key=starts.__getitem__):
            rows.append(LineRow(ordered[after - 1], address - starts[ordered[after - 1]], file, line))
    return rows


def _read_dwarf(value: ObjectFile, starts: dict[int, int]) -> Iterator[tuple[int, str, int]]:
    """Addresses with their files and lines. The end of a sequence has no file."""
    from elftools.elf.elffile import ELFFile

    from isa_db.objects.writer import write_relocatable

    # pyelftools reads only whole files, and knows no relocations of AMDGPU.
    sections = [_relocated(each, starts) for each in value.sections if each.name.startswith(_PREFIX)]
    image = write_relocatable(ObjectFile(value.target, sections, []))
    dwarf: Any = ELFFile(io.BytesIO(image)).get_dwarf_info(relocate_dwarf_sections=False)
    for unit in dwarf.iter_CUs():
        if program := dwarf.line_program_for_CU(unit):
            home = unit.get_top_DIE().attributes.get("DW_AT_comp_dir")
            files = _files(program.header, home.value if home else b"")
            for state in filter(None, (entry.state for entry in program.get_entries())):
                yield (state.address, "", 0) if state.end_sequence else (state.address, files[state.file], state.line)


def _files(header: Any, home: bytes) -> dict[int, str]:
    """Before DWARF 5 files count from 1, and folder 0 is that of the compilation."""
    first = int(header.version < 5)
    folders = [b""] * first + list(header.include_directory)
    entries = enumerate(header.file_entry, first)
    return {number: source_path(home, folders[file.dir_index], file.name) for number, file in entries}


def _relocated(section: ObjectSection, starts: dict[int, int]) -> ObjectSection:
    data = bytearray(section.data)
    for offset, kind, symbol, addend in section.relocations:
        if size := _SIZES.get(kind):
            address = addend + (starts.get(symbol.section, 0) + symbol.offset if symbol else 0)
            data[offset : offset + size] = (address % (1 << 8 * size)).to_bytes(size, "little")
    return section._replace(data=bytes(data), relocations=(), group=None)

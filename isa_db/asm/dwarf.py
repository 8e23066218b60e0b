"""The debug sections that an assembler must make itself: the table of lines, and that of call frames."""

import struct
from collections import defaultdict
from collections.abc import Iterable

from isa_db.asm.diagnostics import Report
from isa_db.asm.numbers import leb128
from isa_db.asm.program import DebugFile, DebugInfo, DebugLine
from isa_db.objects.model import ObjectSection, Relocation, RelocationType, SectionFlag, section_symbol

_UNIT = 4  # addresses advance by whole words
_LINE_BASE, _LINE_RANGE, _FIRST_SPECIAL = -5, 14, 13
_FIXED_STEP = (255 - _FIRST_SPECIAL) // _LINE_RANGE
_OPERAND_COUNTS = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])
_COPY, _ADVANCE_ADDRESS, _ADVANCE_LINE, _SET_FILE, _SET_COLUMN, _NEGATE_STATEMENT = 1, 2, 3, 4, 5, 6
_ADD_FIXED_STEP, _SET_ISA = 8, 12
_SWITCHES = {"basic_block": 7, "prologue_end": 10, "epilogue_begin": 11}
_END_SEQUENCE, _SET_ADDRESS, _SET_DISCRIMINATOR = 1, 2, 4
_NEAR_ADVANCE, _FAR_ADVANCES = 0x40, ((2, 1), (3, 2), (4, 4))
# What a file's entry holds, each as a content type and a form.
_PATH, _FOLDER, _CHECKSUM, _SOURCE = b"\x01\x1f", b"\x02\x0f", b"\x05\x1e", b"\x81\x40\x1f"
# Version 4, addresses of 8 bytes, code and data in words, the return address in register 16, and no rules.
_COMMON_FRAME_ENTRY = struct.pack("<Ii8B", 12, -1, 4, 0, 8, 0, _UNIT, 4, 16, 0)


class _Appendix:
    """Adds to a section, which is made if there is none."""

    def __init__(self, sections: list[ObjectSection], header: ObjectSection) -> None:
        names = [section.name for section in sections]
        if header.name not in names:
            names.append(header.name)
            sections.append(header)
        self.index = names.index(header.name)
        self.data = bytearray(sections[self.index].data)
        self._sections = sections
        self._relocations = list(sections[self.index].relocations)

    def refer(self, section: int, offset: int, size: int) -> None:
        kind = RelocationType.ABS64 if size == 8 else RelocationType.ABS32
        self._relocations.append(Relocation(len(self.data), kind, section_symbol(section), offset))
        self.data += bytes(size)

    def begin_length(self) -> int:
        self.data += bytes(4)
        return len(self.data)

    def end_length(self, start: int) -> None:
        struct.pack_into("<I", self.data, start - 4, len(self.data) - start)

    def close(self) -> None:
        section = self._sections[self.index]
        self._sections[self.index] = section._replace(data=bytes(self.data), relocations=tuple(self._relocations))


def add_debug_sections(sections: list[ObjectSection], debug: DebugInfo, report: Report) -> None:
    if debug.frame_rule:
        report.warn(
            "isadb writes call frames only in .debug_frame and with a kernel's rules, so leaves them out",
            debug.frame_rule,
        )
    elif debug.frames:
        _add_frames(sections, debug)
    if debug.files:
        _add_lines(sections, debug)


def _add_frames(sections: list[ObjectSection], debug: DebugInfo) -> None:
    table = _Appendix(sections, ObjectSection(".debug_frame", alignment=8))
    common = len(table.data)
    table.data += _COMMON_FRAME_ENTRY
    for count, (start, end, rules) in enumerate(debug.frames, 1):
        entry = table.begin_length()
        table.refer(table.index, common, 4)
        table.refer(start.section.index, start.offset, 8)
        table.data += struct.pack("<Q", end.offset - start.offset)
        reached = start.offset
        for offset, rule in rules:
            table.data += _advance_frame((offset - reached) // _UNIT) + rule
            reached = offset
        table.data += bytes(-len(table.data) % (8 if count == len(debug.frames) else 4))
        table.end_length(entry)
    table.close()


def _advance_frame(words: int) -> bytes:
    """A short distance shares its byte with the opcode, and each of three longer ones has an opcode."""
    if words < _NEAR_ADVANCE:
        return bytes([_NEAR_ADVANCE | words]) if words else b""
    opcode, size = next(each for each in _FAR_ADVANCES if words < 1 << (8 * each[1]))
    return bytes([opcode]) + words.to_bytes(size, "little")


def _add_lines(sections: list[ObjectSection], debug: DebugInfo) -> None:
    """File 0 came with version 5 of DWARF."""
    is_version_5 = 0 in debug.files
    table = _Appendix(sections, ObjectSection(".debug_line"))
    unit = table.begin_length()
    table.data += struct.pack("<HBB", 5, 8, 0) if is_version_5 else struct.pack("<H", 4)
    header = table.begin_length()
    table.data += struct.pack("<BBBbBB", _UNIT, 1, 1, _LINE_BASE, _LINE_RANGE, _FIRST_SPECIAL) + _OPERAND_COUNTS
    folders, files = _list_files(debug)
    if is_version_5:
        _add_file_tables(table, sections, folders, files)
    else:
        table.data += b"".join(folder + b"\0" for folder in folders[1:]) + b"\0"
        table.data += b"".join(file.name + b"\0" + leb128(folders.index(file.folder)) + b"\0\0" for file in files)
        table.data += b"\0"
    table.end_length(header)
    for rows in _rows_by_section(debug.lines):
        _add_sequence(table, rows)
    table.end_length(unit)
    table.close()


def _rows_by_section(rows: list[DebugLine]) -> Iterable[list[DebugLine]]:
    """Each row gets its `is_stmt`, which holds until a later row sets it."""
    by_section: dict[int, list[DebugLine]] = defaultdict(list)
    is_statement = 1
    for row in rows:
        is_statement = row.options.get("is_stmt", is_statement)
        by_section[row.address.section.index].append(row._replace(options={**row.options, "is_stmt": is_statement}))
    return by_section.values()


def _list_files(debug: DebugInfo) -> tuple[list[bytes], list[DebugFile]]:
    """The first folder is the compiler's own."""
    home = debug.files[0].folder if 0 in debug.files else b""
    files = []
    for number in range(0 if 0 in debug.files else 1, max(debug.files) + 1):
        file = debug.files.get(number, DebugFile(home, b"?", None, None))
        if number and file.folder in (b"", home):
            folder, _, name = file.name.rpartition(b"/")
            file = file._replace(folder=folder, name=name) if folder else file._replace(folder=home)
        files.append(file)
    return list(dict.fromkeys([home, *(file.folder for file in files)])), files


def _add_file_tables(
    table: _Appendix, sections: list[ObjectSection], folders: list[bytes], files: list[DebugFile]
) -> None:
    header = ObjectSection(".debug_line_str", flags=SectionFlag.MERGE | SectionFlag.STRINGS, entry_size=1)
    strings, offsets = _Appendix(sections, header), dict[bytes, int]()

    def add_string(text: bytes) -> None:
        if text not in offsets:
            offsets[text] = len(strings.data)
            strings.data += text + b"\0"
        table.refer(strings.index, offsets[text], 4)

    table.data += b"\x01" + _PATH + leb128(len(folders))
    for folder in folders:
        add_string(folder)
    has_checksums, has_sources = all(file.checksum for file in files), any(file.source is not None for file in files)
    columns = [_PATH, _FOLDER] + ([_CHECKSUM] if has_checksums else []) + ([_SOURCE] if has_sources else [])
    table.data += bytes([len(columns)]) + b"".join(columns) + leb128(len(files))
    for file in files:
        add_string(file.name)
        table.data += leb128(folders.index(file.folder))
        if has_checksums:
            table.data += file.checksum or b""
        if has_sources:
            add_string(b"\n" if file.source == b"" else file.source or b"")  # an empty string means "none"
    strings.close()


def _add_sequence(table: _Appendix, rows: list[DebugLine]) -> None:
    section = rows[0].address.section
    last = rows[0]._replace(file=1, line=1, column=0, options={"is_stmt": 1})
    for row in rows:
        table.data += _changes(last, row)
        if row is rows[0]:
            table.data += _extended(_SET_ADDRESS, bytes(8))[:-8]
            table.refer(section.index, row.address.offset, 8)
        table.data += _advance(row.line - last.line, (row.address.offset - last.address.offset) // _UNIT)
        last = row
    words = (section.size - last.address.offset) // _UNIT
    if words:
        table.data += bytes([_ADD_FIXED_STEP]) if words == _FIXED_STEP else _standard(_ADVANCE_ADDRESS, words)
    table.data += _extended(_END_SEQUENCE, b"")


def _changes(last: DebugLine, row: DebugLine) -> bytes:
    """Sets all of a row but its address and line."""
    discriminator, isa = row.options.get("discriminator", 0), row.options.get("isa", 0)
    steps = [
        (row.file != last.file, _standard(_SET_FILE, row.file)),
        (row.column != last.column, _standard(_SET_COLUMN, row.column)),
        (discriminator, _extended(_SET_DISCRIMINATOR, leb128(discriminator))),
        (isa != last.options.get("isa", 0), _standard(_SET_ISA, isa)),
        (row.options["is_stmt"] != last.options["is_stmt"], bytes([_NEGATE_STATEMENT])),
        *((name in row.options, bytes([opcode])) for name, opcode in _SWITCHES.items()),
    ]
    return b"".join(code for is_needed, code in steps if is_needed)


def _advance(lines: int, words: int) -> bytes:
    """The opcodes that advance the line and the address and add a row. One special opcode is used if it fits."""
    is_near = 0 <= lines - _LINE_BASE < _LINE_RANGE
    before = b"" if is_near else bytes([_ADVANCE_LINE]) + leb128(lines, is_signed=True)
    lines = lines if is_near else 0
    if not lines and not words:
        return before + bytes([_COPY])
    standing = _FIRST_SPECIAL + lines - _LINE_BASE
    for prefix, rest in (([], words), ([_ADD_FIXED_STEP], words - _FIXED_STEP)):
        if standing + rest * _LINE_RANGE <= 255:
            return before + bytes([*prefix, standing + rest * _LINE_RANGE])
    return before + _standard(_ADVANCE_ADDRESS, words) + bytes([standing if is_near else _COPY])


def _standard(opcode: int, operand: int) -> bytes:
    return bytes([opcode]) + leb128(operand)


def _extended(opcode: int, operand: bytes) -> bytes:
    return bytes([0, 1 + len(operand), opcode]) + operand

"""Which section of the code object each section goes into, and where in memory that lies."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.objects import elf_format as elf
from isa_db.objects.elf_format import aligned
from isa_db.objects.elf_output import OutputSection, check_gaps
from isa_db.objects.model import ObjectSection, SectionFlag, SectionType

PAGE = 0x1000
COMMON_SECTION = ".bss.COMMON"

# A section whose name continues one of these after a dot joins it.
_FAMILIES = (".text", ".rodata", ".data.rel.ro", ".data", ".bss.rel.ro", ".bss", ".init_array", ".fini_array")
_FIXED_AFTER_LOADING = (
    ".data.rel.ro",
    ".bss.rel.ro",
    ".init_array",
    ".fini_array",
    ".preinit_array",
    ".dynamic",
    ".got",
)
_PADDING = ".relro_padding"
_ONLY_FOR_LINKERS = SectionFlag.GROUP | SectionFlag.RETAIN
_LOAD, _DYNAMIC, _NOTE, _HEADERS, _STACK, _FIXED = 1, 2, 4, 6, 0x6474E551, 0x6474E552
_SINGLE_SEGMENTS = 4  # one of each of these types but _LOAD and _NOTE
_RUN, _WRITE, _READ = 1, 2, 4


class Placement(NamedTuple):
    section: OutputSection
    offset: int

    @property
    def address(self) -> int:
        return self.section.address + self.offset


def gather(sections: Sequence[ObjectSection]) -> list[Placement | None]:
    """None for a section that is left out."""
    outputs: dict[str, OutputSection] = {}
    placements: list[Placement | None] = [None] * len(sections)
    gaps = 0
    for index, section in sorted(enumerate(sections), key=lambda each: _priority(each[1].name)):
        if SectionFlag.EXCLUDE in section.flags or section.name == ".note.GNU-stack":
            continue
        if SectionFlag.TLS in section.flags:
            raise IsadbError(f"section {section.name!a} is local to a thread, which a GPU's loader cannot provide")
        name = next((family for family in _FAMILIES if f"{section.name}.".startswith(f"{family}.")), section.name)
        output = outputs.setdefault(
            name, OutputSection(name, section.type, data=bytearray(), entry_size=section.entry_size)
        )
        offset = aligned(output.size, section.alignment)
        if section.type == output.type == SectionType.NOBITS:
            output.reserved = offset + section.size
        else:
            check_gaps(gaps := gaps + offset - len(output.data) + section.reserved)
            output.data += bytes(offset - len(output.data) + section.reserved) + section.data  # type: ignore[operator]
            output.type = section.type if section.type == output.type else SectionType.PROGBITS
            output.reserved = 0
        output.flags |= section.flags & ~_ONLY_FOR_LINKERS
        output.alignment = max(output.alignment, section.alignment)
        output.entry_size = output.entry_size if output.entry_size == section.entry_size else 0
        placements[index] = Placement(output, offset)
    return placements


def arrange(sections: list[OutputSection]) -> list[OutputSection]:
    """In the order of memory: what is only read, code, what the loader writes, data; then what is not loaded."""
    padding = OutputSection(_PADDING, SectionType.NOBITS, SectionFlag.ALLOC | SectionFlag.WRITE)
    return sorted([*sections, padding], key=_rank)


def place_in_memory(sections: list[OutputSection]) -> list[bytes]:
    """Gives each loaded section its address and its offset in the file, and returns the segments' headers."""
    loaded = [section for section in sections if section.flags & SectionFlag.ALLOC]
    loads = [list(members) for _, members in groupby(loaded, key=lambda each: (_access(each), _is_fixed(each)))]
    note_sections = (section for section in loaded if section.type == SectionType.NOTE)
    notes = [list(members) for _, members in groupby(note_sections, key=lambda each: each.alignment)]
    table_size = (len(loads) + len(notes) + _SINGLE_SEGMENTS) * elf.SEGMENT.size
    _give_addresses(loads, elf.HEADER.size + table_size)
    filled = [members for members in loads[1:] if any(section.size for section in members)]
    headers = OutputSection("", 0, data=bytes(table_size), address=elf.HEADER.size, offset=elf.HEADER.size)
    start = OutputSection("", 0, offset=0)
    return [
        _segment(_HEADERS, _READ, [headers], 8),
        _segment(_LOAD, _READ, [start, *loads[0]], _page(loads[0])),
        *(_segment(_LOAD, _access(members[0]), members, _page(members)) for members in filled),
        _segment(_DYNAMIC, _READ | _WRITE, [each for each in loaded if each.type == elf.TableType.DYNAMIC], 8),
        _segment(_FIXED, _READ, [each for each in loaded if _is_fixed(each)], 1),
        _segment(_STACK, _READ | _WRITE, [start], 0),
        *(_segment(_NOTE, _READ, members, members[0].alignment) for members in notes),
    ]


def _give_addresses(loads: list[list[OutputSection]], start: int) -> None:
    address = offset = start
    for members in loads:
        if members is not loads[0]:  # a page of its own in memory, but none in the file
            address = aligned(address, PAGE) + address % PAGE
        address = aligned(address, members[0].alignment)
        offset += (address - offset) % _page(members)
        shift = address - offset
        for section in members:
            section.address = address = aligned(address, section.alignment)
            section.offset = offset if section.type == SectionType.NOBITS else address - shift
            address, offset = address + section.size, section.offset + len(section.data)
            if section.name == _PADDING:  # it fills a page that the next segment leaves anyway
                section.reserved = -address % PAGE


def _priority(name: str) -> int:
    """Common symbols come first, and constructors run in the order of the numbers in their sections' names."""
    if name == COMMON_SECTION:
        return -1
    family, _, number = name.rpartition(".")
    is_numbered = family in (".init_array", ".fini_array") and number.isdecimal() and len(number) < 9
    return int(number) if is_numbered else 1 << 16


def _access(section: OutputSection) -> int:
    write = _WRITE if section.flags & SectionFlag.WRITE else 0
    run = _RUN if section.flags & SectionFlag.CODE else 0
    return _READ | write | run


def _is_fixed(section: OutputSection) -> bool:
    return bool(section.flags & SectionFlag.WRITE) and section.name in (*_FIXED_AFTER_LOADING, _PADDING)


def _rank(section: OutputSection) -> tuple[int, ...]:
    if not section.flags & SectionFlag.ALLOC:
        return (1,)
    is_empty, is_note = section.type == SectionType.NOBITS, section.type == SectionType.NOTE
    is_constant = _access(section) == _READ and section.type == SectionType.PROGBITS
    order = [_READ, _READ | _RUN, _READ | _WRITE | _RUN, _READ | _WRITE].index(_access(section))
    return 0, order, not _is_fixed(section), is_empty, not is_note, is_constant


def _page(members: list[OutputSection]) -> int:
    return max(PAGE, *(section.alignment for section in members))


def _segment(kind: int, access: int, members: list[OutputSection], alignment: int) -> bytes:
    first, last = members[0], members[-1]
    start, end = first.offset or 0, (last.offset or 0) + len(last.data)
    in_memory = last.address + last.size - first.address
    return elf.SEGMENT.pack(kind, access, start, first.address, first.address, end - start, in_memory, alignment)

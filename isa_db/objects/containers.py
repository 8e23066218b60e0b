"""Finding the code objects in a file, however they are wrapped."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.objects import bundles, elf
from isa_db.objects.model import SectionType

_FAT_BINARY_SECTION = ".hip_fatbin"
_ARCHIVE, _OFFLOAD_PACKAGE, _BITCODE, _SPIRV = b"!<arch>\n", b"\x10\xff\x10\xad", b"BC\xc0\xde", b"\x03\x02\x23\x07"
_THIN_ARCHIVE = b"!<thin>\n"
# The machine (x86-64 or ARM64), no optional header, and the name of the first section.
_match_windows_object = re.compile(rb"\x64[\x86\xaa].{14}\0\0..\.[a-z]{3}", re.DOTALL).match
_MEMBER_HEADER_SIZE = 60
_match_member_header = re.compile(rb"(?P<name>.{16}).{32}(?=.{10}`\n)(?P<size>\d+) *`\n", re.DOTALL).match
_find_content = re.compile(b"[^\0]").search
# A bundle's magic also occurs as a mere string, in programs that read bundles; so a plausible count must follow.
_EMBEDDED_START = b"|".join(
    [
        elf.CODE_OBJECT_START,
        bundles.MAGIC + rb"[^\0]\0{7}.{16}[^\0]\0{7}[a-z]",
        bundles.COMPRESSED_MAGIC + rb"[\1-\3]\0[\0\1]\0.{12,24}?(?:\x28\xb5\x2f\xfd|\x78[\x01\x5e\x9c\xda])",
    ]
)


class Embedded(NamedTuple):
    """What should be a code object. It may prove unreadable."""

    data: memoryview
    place: str  # for messages: "the code object at offset 0x1000"
    offset: int  # in the file; for a compressed one, that of its bundle


def is_container(data: memoryview) -> bool:
    """Whether the file is of a kind that holds code objects, rather than bare machine code."""
    magics = (elf.MAGIC, bundles.MAGIC, bundles.COMPRESSED_MAGIC, _ARCHIVE, _THIN_ARCHIVE, _OFFLOAD_PACKAGE, _BITCODE)
    head = bytes(data[:64])
    windows_signature = bytes(data[int.from_bytes(head[60:], "little") :][:4])
    is_windows_program = head.startswith(b"MZ") and windows_signature == b"PE\0\0"
    return head.startswith(magics) or is_windows_program or bool(_match_windows_object(head))


def find_code_objects(data: memoryview) -> Iterator[Embedded]:
    """In file order. A compressed bundle is unpacked only when it is reached.

    Damage to an archive or a bundle is raised last, after all that can still be found.
    """
    damage: list[IsadbError] = []
    is_found = False
    for embedded in _search(data, damage):
        is_found = True
        yield embedded
    if damage:
        raise damage[0]
    if not is_found:
        raise IsadbError("it holds no AMDGPU machine code (bitcode, SPIR-V and other processors' code are not read)")


@contextmanager
def located(place: str) -> Iterator[None]:
    """Says where an error lies."""
    try:
        yield
    except IsadbError as error:
        raise IsadbError(f"{place}: {error}" if place else str(error)) from error


def _search(data: memoryview, damage: list[IsadbError]) -> Iterator[Embedded]:
    head = bytes(data[:32])
    if elf.is_code_object(data):
        yield Embedded(data, "", 0)
    elif head.startswith((bundles.MAGIC, bundles.COMPRESSED_MAGIC)):
        yield from _walk_bundles(data, 0, damage)
    elif head.startswith(_THIN_ARCHIVE):
        raise IsadbError("it is a thin archive, which only names other files; decode those")
    elif fat_binaries := _fat_binaries(data):
        for section in fat_binaries:
            yield from _walk_bundles(data[: section.offset + section.size], section.offset, damage)
    else:
        if head.startswith(_ARCHIVE) and (end := _archive_size(data)) > len(data):
            damage.append(IsadbError(f"the archive is cut short: it has {len(data):,} bytes of at least {end:,}"))
        yield from _scan(data, 0, damage)


def _fat_binaries(data: memoryview) -> list[elf.SectionHeader]:
    is_host_file = elf.MAGIC_64_BIT_LITTLE_ENDIAN.startswith(bytes(data[:6]))  # or is one that is cut short
    sections = elf.read_section_headers(data) if is_host_file else []
    return [each for each in sections if each.name == _FAT_BINARY_SECTION and each.type != SectionType.NOBITS]


def _archive_size(data: memoryview) -> int:
    """The size that the archive should have. Its index of symbols reveals members that were cut off."""
    position = end = len(_ARCHIVE)
    while position < len(data):
        start = position + _MEMBER_HEADER_SIZE
        header = _match_member_header(data, position)
        if not header:
            return max(start, end)
        member = data[start : start + int(header["size"])]
        if header["name"].rstrip() == b"/" and (count := int.from_bytes(member[:4], "big")):
            end = int.from_bytes(member[4 * count :][:4], "big") + _MEMBER_HEADER_SIZE
        position = start + int(header["size"])
        end = max(end, position)
        position += position % 2
    return end


def _walk_bundles(data: memoryview, position: int, damage: list[IsadbError]) -> Iterator[Embedded]:
    """Bundles follow one another, with zeros between."""
    while content := _find_content(data, position):
        try:
            found, position = _open_bundle(data, content.start())
        except IsadbError as error:
            damage.append(error)
            yield from _scan(data, content.end(), damage)
            return
        yield from found


def _scan(data: memoryview, position: int, damage: list[IsadbError]) -> Iterator[Embedded]:
    """Finds what archives, offload packages and programs embed, by how it starts."""
    while start := re.compile(_EMBEDDED_START, re.DOTALL).search(data, position):
        open_next = _open_code_object if start[0].startswith(elf.MAGIC) else _open_bundle
        try:
            found, position = open_next(data, start.start())
        except IsadbError as error:
            damage.append(error)
            found, position = [], start.end()
        yield from found


def _open_code_object(data: memoryview, start: int) -> tuple[list[Embedded], int]:
    """The code object at `start`, and where to search on."""
    place = f"the code object at offset {start:#x}"
    try:
        size = elf.read_header(data[start:]).size
    except IsadbError:  # which its reader will report
        size = len(data)
    is_whole = start + size <= len(data)
    return [Embedded(data[start : start + size], place, start)], start + (size if is_whole else 1)


def _open_bundle(data: memoryview, start: int) -> tuple[list[Embedded], int]:
    """The code objects of the bundle at `start`, and where it ends."""
    bundle, packed_size = data[start:], None
    is_compressed = bundle[:4] == bundles.COMPRESSED_MAGIC
    place = f"the {'compressed bundle' if is_compressed else 'bundle'} at offset {start:#x}"
    with located(place):
        if is_compressed:
            bundle, packed_size = bundles.decompress(bundle)
        if bundle[: len(bundles.MAGIC)] != bundles.MAGIC:
            raise IsadbError(f"corrupt: it does not start with {bundles.MAGIC.decode()}")
        entries, size = bundles.read_bundle(bundle)
    found = []
    for entry in entries:
        content = bundle[entry.offset : entry.offset + entry.size]
        claims_code = content and "amdgcn-" in entry.name and bytes(content[:4]) not in (_BITCODE, _SPIRV)
        if claims_code or elf.is_code_object(content):
            offset = start if is_compressed else start + entry.offset
            found.append(Embedded(content, f"{place}: entry {entry.name}", offset))
    return found, start + (packed_size or size)

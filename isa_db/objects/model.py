"""An object file as a plain value, which the assembler and the readers make and the writers take."""

from collections.abc import Sequence
from enum import IntEnum, IntFlag
from typing import NamedTuple

UNDEFINED, ABSOLUTE, COMMON, LDS = -1, -2, -3, -4
"""What a symbol has in place of a section's index. Storage that a linker places is COMMON or LDS."""

DESCRIPTOR_SIZE = 64
DESCRIPTOR_SUFFIX = ".kd"
"""A kernel's descriptor has the kernel's name with this after it."""
OLD_KERNEL_HEADER_SIZE = 256
"""Code objects of version 2 have no descriptors, but put a header before each kernel's code."""


class SectionType(IntEnum):
    PROGBITS = 1
    NOTE = 7
    NOBITS = 8
    INIT_ARRAY = 14
    FINI_ARRAY = 15
    PREINIT_ARRAY = 16


class SectionFlag(IntFlag):
    WRITE = 0x1
    ALLOC = 0x2
    CODE = 0x4
    MERGE = 0x10
    STRINGS = 0x20
    GROUP = 0x200
    TLS = 0x400
    RETAIN = 0x200000
    EXCLUDE = 0x80000000


class SymbolType(IntEnum):
    NOTYPE = 0
    OBJECT = 1
    FUNCTION = 2
    SECTION = 3
    FILE = 4
    COMMON = 5
    TLS = 6
    OLD_KERNEL = 10  # its code starts with a header


class SymbolBinding(IntEnum):
    LOCAL = 0
    GLOBAL = 1
    WEAK = 2


class Visibility(IntEnum):
    DEFAULT = 0
    INTERNAL = 1
    HIDDEN = 2
    PROTECTED = 3


class RelocationType(IntEnum):
    """ELF's names, less `R_AMDGPU_`."""

    NONE = 0
    ABS32_LO = 1
    ABS32_HI = 2
    ABS64 = 3
    REL32 = 4
    REL64 = 5
    ABS32 = 6
    GOTPCREL = 7
    GOTPCREL32_LO = 8
    GOTPCREL32_HI = 9
    REL32_LO = 10
    REL32_HI = 11
    RELATIVE64 = 13
    REL16 = 14


SPECIFIERS = {
    "abs32@lo": RelocationType.ABS32_LO,
    "abs32@hi": RelocationType.ABS32_HI,
    "abs64": RelocationType.ABS64,
    "rel64": RelocationType.REL64,
    "gotpcrel": RelocationType.GOTPCREL,
    "gotpcrel32@lo": RelocationType.GOTPCREL32_LO,
    "gotpcrel32@hi": RelocationType.GOTPCREL32_HI,
    "rel32@lo": RelocationType.REL32_LO,
    "rel32@hi": RelocationType.REL32_HI,
}
"""The relocation that `symbol@SPECIFIER` asks for."""


class ObjectSymbol(NamedTuple):
    name: str  # empty for the one that stands for a section
    section: int  # an index into ObjectFile.sections, or UNDEFINED, ABSOLUTE, COMMON or LDS
    offset: int = 0  # in its section, also in a linked file; the value if ABSOLUTE, the alignment if COMMON or LDS
    size: int = 0
    type: SymbolType = SymbolType.NOTYPE
    binding: SymbolBinding = SymbolBinding.LOCAL
    visibility: Visibility = Visibility.DEFAULT


def section_symbol(section: int) -> ObjectSymbol:
    return ObjectSymbol("", section, type=SymbolType.SECTION)


class Relocation(NamedTuple):
    offset: int  # of the bytes to fill in, in their section
    type: RelocationType
    symbol: ObjectSymbol | None  # None where the addend is all
    addend: int = 0


class ObjectSection(NamedTuple):
    name: str
    data: bytes | memoryview = b""
    type: int = SectionType.PROGBITS
    flags: SectionFlag = SectionFlag(0)
    alignment: int = 1
    relocations: Sequence[Relocation] = ()
    address: int = 0  # in a linked file
    reserved: int = 0  # the size of a NOBITS section, which has no data
    entry_size: int = 0
    group: str | None = None  # the symbol that names its group
    is_comdat: bool = False  # a linker keeps one group of the name

    @property
    def size(self) -> int:
        return len(self.data) + self.reserved

    @property
    def is_code(self) -> bool:
        return self.type == SectionType.PROGBITS and SectionFlag.CODE in self.flags


class Note(NamedTuple):
    owner: str
    type: int
    data: bytes
    is_cut: bool = False  # Its stated size reaches past its section, so no later note can be found either.


class ObjectTarget(NamedTuple):
    """The fields of the ELF header that say what the code is for."""

    os_abi: int
    abi_version: int
    flags: int  # the processor, its xnack and sramecc settings, and a generic processor's version


class ObjectFile(NamedTuple):
    """Tables that only describe the others (symbols, strings, relocations, groups, notes) are not among `sections`."""

    target: ObjectTarget
    sections: Sequence[ObjectSection]
    symbols: Sequence[ObjectSymbol]
    notes: Sequence[Note] = ()
    is_linked: bool = False

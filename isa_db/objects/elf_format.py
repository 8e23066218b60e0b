"""The structures and numbers of a 64-bit little-endian ELF file."""

import struct
from enum import IntEnum

from isa_db.objects import model

IDENTITY = b"\x7fELF\x02\x01\x01"
MACHINE_AMDGPU = 224
RELOCATABLE, SHARED = 1, 3

HEADER = struct.Struct("<7sBB7xHHIQQQIHHHHHH")
SEGMENT = struct.Struct("<IIQQQQQQ")
SECTION = struct.Struct("<IIQQQQIIQQ")
SYMBOL = struct.Struct("<IBBHQQ")
RELA = struct.Struct("<QIIq")
NOTE = struct.Struct("<III")

SPECIAL_SECTIONS = {model.UNDEFINED: 0, model.LDS: 0xFF00, model.ABSOLUTE: 0xFFF1, model.COMMON: 0xFFF2}


class TableType(IntEnum):
    """The types of the sections that describe others."""

    SYMTAB = 2
    STRTAB = 3
    RELA = 4
    HASH = 5
    DYNAMIC = 6
    DYNSYM = 11
    GROUP = 17
    GNU_HASH = 0x6FFFFFF6


def aligned(number: int, alignment: int) -> int:
    return number + (-number % alignment)

"""The sections of a program while it is assembled."""

from array import array
from typing import NamedTuple

from isa_db.asm.diagnostics import FatalError, Place
from isa_db.codec.codec import Codec
from isa_db.errors import EncodeError
from isa_db.objects.model import ObjectSection, SectionFlag, SectionType

MAX_PADDING = 64 << 20
"""Bytes that fills, alignment and .incbin may add to a program, all together."""
MAX_SECTIONS = 30_000
"""With a table of relocations for each, they still fit ELF's plain numbering."""

TEXT = ObjectSection(".text", flags=SectionFlag.ALLOC | SectionFlag.CODE, alignment=4)


class Draft:
    """A section's bytes so far, divided into pieces: an instruction each, or what one directive adds."""

    def __init__(self, header: ObjectSection, index: int) -> None:
        self.header = header  # all but its contents
        self.index = index
        self.data = bytearray()
        self.reserved = 0  # zeros that take no room in the file
        self.ends = array("I")  # of each piece
        self.positions = array("I")
        self.data_pieces: set[int] = set()
        self.codecs: dict[int, Codec] = {}  # by the piece from which each applies
        self.codec: Codec | None = None  # the last of them
        self.labels: dict[int, list[str]] = {}  # by the piece that follows
        self.unknown_bytes: list[tuple[str, Place]] = []  # why some of `data` only stands in

    @property
    def size(self) -> int:
        return len(self.data) + self.reserved

    @property
    def here(self) -> "Address":
        return Address(self, len(self.data) + self.reserved)

    @property
    def is_empty_in_file(self) -> bool:
        return self.header.type == SectionType.NOBITS

    @property
    def only_zeros_message(self) -> str:
        return f"section {self.header.name} can hold only zeros"

    def align_to(self, alignment: int) -> None:
        self.header = self.header._replace(alignment=max(alignment, self.header.alignment))

    def add(self, data: bytes, position: int) -> None:
        self.data += data
        self.ends.append(len(self.data))
        self.positions.append(position)

    def add_data(self, pattern: bytes, position: int, count: int = 1) -> None:
        if not pattern or not count:
            return
        if not self.is_empty_in_file:
            self.data_pieces.add(len(self.ends))
            self.add(pattern * count, position)
        elif any(pattern):
            raise EncodeError(self.only_zeros_message)
        elif (self.size + len(pattern) * count) >> 48:
            raise EncodeError(f"section {self.header.name} would be larger than any GPU's memory")
        else:
            self.reserved += len(pattern) * count


class Address(NamedTuple):
    section: Draft
    offset: int


class Sections:
    def __init__(self) -> None:
        self.current = Draft(TEXT, 0)
        self.previous: Draft | None = None
        self.stack: list[tuple[Draft, Draft | None]] = []
        self.all: list[Draft] = [self.current]
        self._by_identity: dict[tuple[str, str | None, int | None], Draft] = {(TEXT.name, None, None): self.current}
        self._padding = 0

    def find(self, header: ObjectSection, unique: int | None = None) -> Draft:
        """The section of this name and group, which is made if there is none. `unique` tells such sections apart."""
        identity = header.name, header.group, unique
        if identity not in self._by_identity:
            if len(self.all) >= MAX_SECTIONS:
                raise FatalError(f"there are more sections than the limit of {MAX_SECTIONS:,}")
            self.all.append(Draft(header, len(self.all)))
            self._by_identity[identity] = self.all[-1]
        return self._by_identity[identity]

    def enter(self, section: Draft) -> None:
        self.previous, self.current = self.current, section

    def spend(self, size: int, column: int) -> None:
        """Counts bytes that a short line asks for."""
        if self._padding + size > MAX_PADDING:
            limit = f"the limit of {MAX_PADDING >> 20} MiB for fills, alignment and .incbin"
            raise EncodeError(f"{size:,} more bytes would pass {limit}", column)
        self._padding += size

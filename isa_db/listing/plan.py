"""Dividing code objects into jobs that can be laid out in any order."""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from isa_db.codec.codec import Codec
from isa_db.listing.code_object import CodeObject
from isa_db.listing.colours import Painter
from isa_db.listing.parts import CodePart, cut
from isa_db.listing.spelling import WAVE_COMMENT, quote, release_comment
from isa_db.objects.stretches import Stretch, StretchKind

_LABELLED_PART = 512 << 10  # a branch out of its part keeps its number
_PLAIN_PART = 32 << 10


class ListingFormat(StrEnum):
    listing = "listing"
    text = "text"
    asm = "asm"
    json = "json"

    @property
    def has_labels(self) -> bool:
        return self in (ListingFormat.listing, ListingFormat.asm)


class NamedRelocation(NamedTuple):
    offset: int  # in its section
    type: str
    symbol: str | None
    addend: int

    def __str__(self) -> str:
        addend = f"{self.addend:+#x}" if self.addend or not self.symbol else ""
        return f"{self.type} {quote(self.symbol) if self.symbol else ''}{addend}"


class Job(NamedTuple):
    """A part of a stretch, with what the code before it decides. It holds nothing of the file, which may be large."""

    part: CodePart
    codec: Codec
    kind: StretchKind
    offset: int  # in its section
    address: int
    labels: dict[int, str]  # by address
    relocations: list[NamedRelocation]
    owner: dict[str, object]  # the keys of JSON that say whose code it is
    heading: str
    label_prefix: str
    progress: float  # how far into the input it ends


def owner_of(code_object: CodeObject, stretch: Stretch) -> dict[str, object]:
    return {"symbol": stretch.name, "gpu": code_object.gpu, "code_object": code_object.number, "file": code_object.file}


def _relocations(code_object: CodeObject, stretch: Stretch) -> Iterator[NamedRelocation]:
    """The symbol that stands for a section goes by the section's name."""
    for offset, kind, symbol, addend in stretch.relocations:
        is_section = symbol and symbol.section >= 0 and not symbol.name
        name = symbol and (code_object.value.sections[symbol.section].name if is_section else symbol.name)
        yield NamedRelocation(offset, f"R_AMDGPU_{kind.name}", name, addend)


class Planner:
    """Gives each stretch its heading, and keeps names from being defined twice."""

    def __init__(self, format: ListingFormat, paint: Painter, names_files: bool) -> None:
        self._format = format
        self._paint = paint
        self._names_files = names_files
        self._defined: set[str] = set()
        self._sections = 0
        self._wave: int | None = None

    def jobs(self, code_objects: Iterable[CodeObject]) -> Iterator[Job]:
        for code_object in code_objects:
            section = None
            for stretch in code_object.stretches:
                lines = self._heading(code_object, stretch, stretch.section != section)
                yield from self._jobs(code_object, stretch, "".join(f"{line}\n" for line in lines))
                section = stretch.section

    def _jobs(self, code_object: CodeObject, stretch: Stretch, heading: str) -> Iterator[Job]:
        codec, base = code_object.codec(stretch), stretch.address - stretch.offset
        labels = {base + each.offset: each.name for each in stretch.labels if self._may_define(each.name)}
        relocations, owner = list(_relocations(code_object, stretch)), owner_of(code_object, stretch)
        prefix = f".L{self._sections}_" if self._sections > 1 else ".L"
        first, last = code_object.progress
        size = code_object.stretches[-1].offset + len(code_object.stretches[-1].data)
        for part in cut(stretch, codec, _LABELLED_PART if self._format.has_labels else _PLAIN_PART):
            offset, address = stretch.offset + part.distance, stretch.address + part.distance
            end = offset + len(part.data)
            inside = [each for each in relocations if offset <= each.offset < end]
            progress = first + (last - first) * end / max(size, end, 1)
            yield Job(part, codec, stretch.kind, offset, address, labels, inside, owner, heading, prefix, progress)
            heading = ""

    def _heading(self, code_object: CodeObject, stretch: Stretch, starts_section: bool) -> Iterator[str]:
        if not self._format.has_labels:
            return
        if self._sections and (starts_section or stretch.names):
            yield ""
        if starts_section:
            self._sections += 1
            self._wave = None
            yield from self._title(code_object, stretch)
        if self._format == ListingFormat.listing:
            states_wave = stretch.kind == StretchKind.KERNEL and stretch.wave
            note = self._paint.dim(f"  ; wave{stretch.wave}") if states_wave else ""
            yield from (self._paint.symbol(f"{quote(name)}:") + note for name in stretch.names)
            return
        wave = code_object.codec(stretch).wave
        if wave != self._wave:
            self._wave = wave
            yield f"{WAVE_COMMENT}{wave}"
        yield from (f"{quote(name)}:" if self._may_define(name) else f"; {quote(name)}:" for name in stretch.names)

    def _title(self, code_object: CodeObject, stretch: Stretch) -> Iterator[str]:
        if self._names_files:
            yield self._paint.dim(f"; file {code_object.file!r}")
        if code_object.number:
            section = quote(code_object.value.sections[stretch.section].name)
            yield self._paint.dim(f"; code object {code_object.number}: {code_object.gpu}, section {section}")
        if self._format == ListingFormat.asm:
            yield f'\t.amdgcn_target "amdgcn-amd-amdhsa--{code_object.read_as}"'
            yield from release_comment(code_object.codec())

    def _may_define(self, name: str) -> bool:
        """Source may define a name once, and none that is like the labels made for branches."""
        if self._format != ListingFormat.asm:
            return True
        if name in self._defined or name.startswith(".L") or name == ".":
            return False
        self._defined.add(name)
        return True

"""What assembling gives: the sections with the line behind each byte, and the object that they make."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from isa_db.asm.diagnostics import AssemblyError, Diagnostic, FatalError, Place, escaped
from isa_db.asm.emitted import Emitted
from isa_db.asm.layout import Reference
from isa_db.asm.locations import Location
from isa_db.asm.program import Program
from isa_db.asm.sections import Draft
from isa_db.asm.source import SourceText
from isa_db.codec.codec import Codec
from isa_db.errors import IsadbError, warn
from isa_db.objects.model import ObjectFile

if TYPE_CHECKING:
    from isa_db.asm.descriptors import WrittenKernel
    from isa_db.objects.source_lines import LineRow


class StatedField(NamedTuple):
    value: int
    location: Location


class SourceKernel(NamedTuple):
    """An `.amdhsa_kernel` block."""

    name: str
    location: Location
    fields: dict[str, StatedField]  # those that the source gives, by their names less `.amdhsa_`


class Assembly:
    """`warnings` grows as a section or the object is asked for. Those need the database to be still open."""

    def __init__(
        self, program: Program, references: list[Reference], kernels: list["WrittenKernel"], version: int
    ) -> None:
        self.printed = tuple(program.printed)  # by `.print`
        self._program = program
        self._report = program.report
        self._references = references
        self._kernels = kernels
        self._descriptor_faults: dict[str, Place] = {}  # the wrong GPU gives every kernel the same ones
        for message, place in (fault for kernel in kernels for fault in kernel.faults):
            self._descriptor_faults.setdefault(message, place)
        self._version = program.version or version

    @property
    def warnings(self) -> list[Diagnostic]:
        return [each for each in self._report.diagnostics if each.severity == "warning"]

    @property
    def files_read(self) -> set[Path]:
        """By `.include` and `.incbin`."""
        return self._program.folders.read

    @property
    def sources(self) -> list[SourceText]:
        """The main file, then those that it includes."""
        return [self._report.positions.origin(1)[0], *self._program.folders.included]

    @property
    def line_rows(self) -> list["LineRow"]:
        """What `.loc` says of the original source."""
        from isa_db.objects.source_lines import LineRow, source_path

        debug = self._program.debug
        home = debug.files[0].folder if 0 in debug.files else b""
        paths = {number: source_path(home, file.folder, file.name) for number, file in debug.files.items()}
        return [
            LineRow(each.address.section.index, each.address.offset, paths[each.file], each.line)
            for each in debug.lines
            if each.file in paths
        ]

    @property
    def target_id(self) -> str:
        return self._program.gpu.target_id

    @property
    def kernels(self) -> list[SourceKernel]:
        return [
            SourceKernel(
                block.name,
                self._locate(block.place),
                {name: StatedField(value, self._locate(block.fields[name][1])) for name, value in stated.items()},
            )
            for block, stated, *_ in self._kernels
        ]

    def locate(self, section: int, offset: int) -> Location:
        """The line that made a byte. `section` is an index into the object's sections."""
        draft = self._program.sections.all[section]
        return self._report.positions.locate(draft.positions[bisect_right(draft.ends, offset)])

    def symbolic_offsets(self, section: int) -> list[int]:
        """Of the bytes whose value comes from a label or an undefined symbol, in order."""
        return sorted(hole.address.offset for hole in self._program.holes if hole.address.section.index == section)

    def codec_at(self, section: int, offset: int) -> Codec:
        """That of the GPU and the wave size that a byte was assembled for."""
        draft = self._program.sections.all[section]
        piece = bisect_right(draft.ends, offset)
        earlier = [codec for start, codec in draft.codecs.items() if start <= piece]
        return earlier[-1] if earlier else self._program.gpu.codec

    def section_data(self, name: str = ".text") -> bytes:
        """One section on its own. Where only a linker could fill bytes in, they are zeros, with a warning."""
        return bytes(self._take_alone(name).data)

    def pieces(self, name: str = ".text") -> Iterator[Emitted]:
        """The same, divided into instructions and data."""
        return self._pieces(self._take_alone(name))

    @cached_property
    def object(self) -> ObjectFile:
        """Raises AssemblyError for what only an object needs to be right, such as descriptors and metadata.

        Of a source for PAL or an old version, which isadb cannot write, it still has the code and the symbols.
        """
        from isa_db.asm.objects import build_object

        for fault in self._descriptor_faults.items():
            self._report.error(*fault)
        try:
            built = build_object(self._program, self._references, self._version)
        except FatalError as error:
            raise IsadbError(error.message) from None
        self._raise_errors()
        return built

    def relocatable(self) -> bytes:
        """The ELF file that `llvm-mc -filetype=obj` would write."""
        from isa_db.objects.writer import write_relocatable

        return write_relocatable(self._writable_object())

    def code_object(self) -> bytes:
        """The loadable ELF file that `ld.lld -shared` would make of that."""
        from isa_db.objects.linker import LinkError, link

        try:
            return link(self._writable_object())
        except LinkError as error:
            places = {(each.address.section.index, each.address.offset): each.place for each in self._references}
            for message, where in error.faults:
                if where not in places:
                    raise IsadbError(message) from None
                self._report.error(message, places[where])
        raise AssemblyError(self._report.diagnostics, self.printed)

    def _writable_object(self) -> ObjectFile:
        for fault in self._program.not_for_objects:
            self._report.error(*fault)
        targets = self._program.target_ids
        if len(targets) > 1:
            second = list(targets.values())[1]
            self._report.error(f"an object is for one target, but this file has code for {', '.join(targets)}", second)
        self._raise_errors()
        if not any(draft.size for draft in self._program.sections.all):
            warn("the source holds no instructions or data, so the object is empty")
        return self.object

    def _take_alone(self, name: str) -> Draft:
        drafts = self._program.sections.all
        named = [draft for draft in drafts if draft.header.name == name]
        filled = [draft for draft in named if draft.size]
        if not named:
            names = ", ".join(dict.fromkeys(draft.header.name for draft in drafts))
            raise IsadbError(f"the source has no section {name!a}, only {escaped(names[:1000])}")
        if len(filled) > 1:
            raise IsadbError(f"{len(filled)} sections are named {name!a}; only an object can hold them all")
        chosen = (filled or named)[0]
        if chosen.reserved:
            raise IsadbError(f"section {name!a} is {chosen.reserved} zeros that take no room in a file")
        for fault in chosen.unknown_bytes:
            self._report.error(*fault)
        self._raise_errors()
        self._warn_of_rest(chosen)
        return chosen

    def _warn_of_rest(self, chosen: Draft) -> None:
        for reference in self._references:
            if reference.address.section is chosen and reference.warning:
                self._report.warn(reference.warning, reference.place)
        for fault in self._descriptor_faults.items():
            self._report.warn(*fault)
        if not chosen.header.is_code:
            return
        for draft in self._program.sections.all:
            if draft is not chosen and len(draft.data_pieces) < len(draft.ends):
                first = next(each for index, each in enumerate(draft.positions) if index not in draft.data_pieces)
                message = f"the code in section {draft.header.name} is left out; --section chooses it"
                self._report.warn(message, self._report.place_of(first))

    def _pieces(self, draft: Draft) -> Iterator[Emitted]:
        data, start, codec, main_line = bytes(draft.data), 0, None, self._report.positions.main_line
        for index, (end, position) in enumerate(zip(draft.ends, draft.positions, strict=True)):
            codec = draft.codecs.get(index, codec)
            own_codec = None if index in draft.data_pieces else codec
            yield Emitted(start, data[start:end], main_line(position), draft.labels.get(index, ()), own_codec)
            start = end

    def _locate(self, place: Place) -> Location:
        return self._report.positions.locate(place.position)

    def _raise_errors(self) -> None:
        if self._report.errors:
            raise AssemblyError(self._report.diagnostics, self.printed)

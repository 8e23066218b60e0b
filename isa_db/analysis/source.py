"""A source file as a module, whose places are lines."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from isa_db.analysis.finding import Position
from isa_db.analysis.ignoring import ignored_by_comments
from isa_db.analysis.module import Module
from isa_db.asm.assembler import assemble
from isa_db.asm.assembly import Assembly
from isa_db.asm.locations import Location
from isa_db.asm.source import Folders, SourceText
from isa_db.codec.codec import Codec
from isa_db.codec.codecs import Codecs
from isa_db.errors import warn
from isa_db.listing.code_object import CodeObject
from isa_db.listing.inputs import LoadedFile
from isa_db.listing.targets import CodeTarget
from isa_db.objects.model import OLD_KERNEL_HEADER_SIZE, ObjectSymbol, SymbolType
from isa_db.objects.source_lines import LineRow
from isa_db.objects.stretches import Stretch
from isa_db.objects.target import settings_of


def assemble_file(
    file: LoadedFile,
    codecs: Codecs,
    include: Sequence[str | os.PathLike[str]],
    confine: bool,
    defsym: Mapping[str, int],
) -> Assembly:
    """It may also include from its own folder."""
    own_folder = [Path(file.name).parent] if Path(file.name).is_file() else []
    text = io.TextIOWrapper(io.BytesIO(file.data), encoding="utf-8", errors="surrogateescape")
    folders = Folders([*include, *own_folder], confine)
    assembly = assemble(SourceText(file.name, text), codecs, folders, defsym, version=None)
    for warning in assembly.warnings:
        warn(f"{warning.file}:{warning.line}: {warning.message}")
    return assembly


class SourceModule(Module):
    def __init__(self, assembly: Assembly, name: str, codecs: Codecs, is_filtered: bool) -> None:
        self.assembly = assembly
        self._blocks = {kernel.name: kernel for kernel in assembly.kernels}
        value = assembly.object
        symbols = [each._replace(type=self._type_of(each)) for each in value.symbols]
        processor = assembly.target_id.partition(":")[0]
        target = CodeTarget(processor, settings_of(value.target), processor)
        super().__init__(CodeObject(value._replace(symbols=symbols), target, codecs, name, 1), is_filtered)
        self.locations: dict[Position, Location] = {}  # of the places that it has given out
        self._ignored = ignored_by_comments(assembly.sources, self.code.codec().machine.catalog)

    def ignored_at(self, place: Position) -> Iterable[str]:
        """By a comment on its line, or on a call or include that led there."""
        if not self._ignored or (location := self.locations.get(place)) is None:
            return ()
        lines = [(location.file, location.line), *((caller.file, caller.line) for caller in location.callers)]
        return [name for line in lines for name in self._ignored.get(line, ())]

    def _line_rows(self) -> list[LineRow]:
        return self.assembly.line_rows

    def _type_of(self, symbol: ObjectSymbol) -> SymbolType:
        """The type that analysis should take the symbol for.

        A label that a descriptor names is a function, even without `.type`. An old kernel's header is recognized by the
        zeros that the assembler writes for it.
        """
        if symbol.name in self._blocks:
            return SymbolType.FUNCTION
        if symbol.type != SymbolType.FUNCTION or symbol.section < 0:
            return symbol.type
        data = self.assembly.object.sections[symbol.section].data
        start = data[symbol.offset : symbol.offset + OLD_KERNEL_HEADER_SIZE]
        return SymbolType.OLD_KERNEL if start == bytes(OLD_KERNEL_HEADER_SIZE) else symbol.type

    def place_at(self, section: int, offset: int) -> Position:
        return self._place(self.assembly.locate(section, offset))

    def codec_of(self, stretch: Stretch) -> Codec:
        return self.assembly.codec_at(stretch.section, stretch.offset)

    def _directives_of(self, kernel: str) -> Mapping[str, tuple[int, Position]]:
        fields = self._blocks[kernel].fields if kernel in self._blocks else {}
        return {name: (value, self._place(location)) for name, (value, location) in fields.items()}

    def _place(self, location: Location) -> Position:
        place = Position(location.file, location.line, callers=tuple(map(str, location.callers)))
        self.locations[place] = location
        return place

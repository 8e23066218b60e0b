"""A code object as routines, with the places that findings name."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, partial
from typing import Any

from isa_db.analysis.declaration import Declaration, maps_under
from isa_db.analysis.finding import Position
from isa_db.analysis.routine import Routine
from isa_db.analysis.steps import Steps
from isa_db.codec.codec import Codec
from isa_db.errors import IsadbError, warn
from isa_db.listing.code_object import CodeObject
from isa_db.objects.model import DESCRIPTOR_SUFFIX, RelocationType, SymbolType
from isa_db.objects.source_lines import LineRow, LineTable, read_line_rows
from isa_db.objects.stretches import Stretch, StretchKind

_WORD = 4


class Module:
    """Its places are addresses. `SourceModule` gives lines."""

    def __init__(self, code: CodeObject, is_filtered: bool = False) -> None:
        self.code = code
        self.is_filtered = is_filtered  # the user chose among its kernels

    @cached_property
    def stretches(self) -> list[Stretch]:
        """The code of each routine."""
        return list(self._cut_to_size(self._joined()))

    def routine(self, stretch: Stretch, steps: Mapping[Codec, Steps]) -> Routine:
        codec = self.codec_of(stretch)
        name = next((name for name in stretch.names if name in self.kernels), stretch.name)
        declaration = self.declaration(name)
        return Routine(
            name,
            codec,
            *steps[codec].read(stretch.data, stretch.offset),
            partial(self.place_at, stretch.section),
            partial(self.source_at, stretch.section),
            declaration,
            is_function=stretch.kind == StretchKind.FUNCTION and name in self._function_sizes,
            is_split=_is_split(declaration) if declaration else self._are_callers_split,
            relocated=self._relocated_branches[stretch.section],
        )

    @cached_property
    def kernels(self) -> dict[str, Position]:
        """Those that have a descriptor, with its place."""
        return {
            symbol.name.removesuffix(DESCRIPTOR_SUFFIX): self.place_at(symbol.section, symbol.offset)
            for symbol in self.code.value.symbols
            if symbol.name.endswith(DESCRIPTOR_SUFFIX) and symbol.section >= 0
        }

    @cached_property
    def metadata(self) -> dict[str, dict[str, Any]]:
        """Each kernel's entry, by the symbol of its descriptor."""
        entries = (entry for document in self.code.metadata for entry in maps_under(document, "amdhsa.kernels"))
        return {str(entry.get(".symbol")): entry for entry in entries}

    def place_of(self, name: str) -> Position:
        """The start of a routine or, if there is none of this name, of the code."""
        stretches = [each for each in self.stretches if name in each.names] or self.stretches
        return self.place_at(stretches[0].section, stretches[0].offset) if stretches else Position(self.code.file)

    def place_at(self, section: int, offset: int) -> Position:
        return Position(self.code.file, address=self.code.value.sections[section].address + offset)

    def ignored_at(self, place: Position) -> Iterable[str]:
        """The rules and hazards that the user does not want to hear of there."""
        return ()

    def source_at(self, section: int, offset: int) -> Position | None:
        row = self._line_table.at(section, offset)
        return Position(row.file, row.line) if row else None

    @cached_property
    def _line_table(self) -> LineTable:
        try:
            return LineTable(self._line_rows())
        except IsadbError as error:
            warn(f"{self.code.file}: {error}, so findings name no line of the source")
            return LineTable(())

    def _line_rows(self) -> list[LineRow]:
        return read_line_rows(self.code.value)

    def codec_of(self, stretch: Stretch) -> Codec:
        return self.code.codec(stretch)

    def _directives_of(self, kernel: str) -> Mapping[str, tuple[int, Position]]:
        return {}

    def declaration(self, name: str | None) -> Declaration | None:
        if name is None or (descriptor := self.code.descriptor(name)) is None:
            return None
        directives = self._directives_of(name)
        return Declaration(
            descriptor,
            self.code.descriptor_layout,
            self.metadata.get(name + DESCRIPTOR_SUFFIX),
            self.kernels[name],
            stated={field: value for field, (value, _) in directives.items()},
            places={field: place for field, (_, place) in directives.items()},
        )

    @cached_property
    def _are_callers_split(self) -> bool:
        """Whether the kernels split their workgroups. A whole compilation has one mode, so any kernel tells."""
        return _is_split(self.declaration(next(iter(self.kernels), None)))

    @cached_property
    def _function_sizes(self) -> dict[str | None, int]:
        return {each.name: each.size for each in self.code.value.symbols if each.type == SymbolType.FUNCTION}

    @cached_property
    def _relocated_branches(self) -> list[dict[int, int | None]]:
        """For each section. A branch to a global label is left to the linker."""
        return [
            {
                offset: symbol.offset + addend if symbol and symbol.section == index else None
                for offset, kind, symbol, addend in section.relocations
                if kind == RelocationType.REL16
            }
            for index, section in enumerate(self.code.value.sections)
        ]

    def _joined(self) -> list[Stretch]:
        """Joins stretches that run into each other. A global label without a type does not start a routine."""
        groups: list[list[Stretch]] = []
        for stretch in self.code.functions:
            is_start = stretch.kind == StretchKind.KERNEL or any(name in self._function_sizes for name in stretch.names)
            if groups and not is_start and _runs_into(groups[-1][-1], stretch):
                groups[-1].append(stretch)
            elif stretch.data:
                groups.append([stretch])
        return [group[0]._replace(data=b"".join(each.data for each in group)) for group in groups]

    def _cut_to_size(self, stretches: list[Stretch]) -> Iterator[Stretch]:
        """Cuts each function to its symbol's size. The rest is unnamed code, or padding if it repeats one word."""
        for stretch in stretches:
            size = self._function_sizes.get(stretch.name) or len(stretch.data)
            yield stretch._replace(data=stretch.data[:size])
            rest = stretch.data[size:]
            is_padding = rest[_WORD:] == rest[:-_WORD]
            if not is_padding:
                yield stretch._replace(data=rest, offset=stretch.offset + size, names=(), kind=StretchKind.FUNCTION)


def _runs_into(first: Stretch, second: Stretch) -> bool:
    return first.section == second.section and first.offset + len(first.data) == second.offset


def _is_split(declaration: Declaration | None) -> bool:
    return bool(declaration and declaration.descriptor.values.get("tg_split"))

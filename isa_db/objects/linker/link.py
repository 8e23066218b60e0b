"""Giving symbols their addresses, and applying relocations or passing them on to the loader."""

from collections.abc import Callable, Iterator

from isa_db.errors import IsadbError
from isa_db.objects.elf_format import TableType
from isa_db.objects.elf_output import (
    OutputSection,
    elf_file,
    fill_symbol_table,
    locals_first,
    note_sections,
    number_sections,
    symbol_table,
)
from isa_db.objects.linker.dynamic import DynamicTables
from isa_db.objects.linker.segments import COMMON_SECTION, Placement, arrange, gather, place_in_memory
from isa_db.objects.model import (
    ABSOLUTE,
    COMMON,
    LDS,
    UNDEFINED,
    ObjectFile,
    ObjectSection,
    ObjectSymbol,
    Relocation,
    RelocationType,
    SectionFlag,
    SectionType,
    SymbolBinding,
    SymbolType,
    Visibility,
)
from isa_db.objects.relocations import Origin, field_bytes, origin_of

_WRITABLE = SectionFlag.ALLOC | SectionFlag.WRITE
_SLOT = 8  # bytes for each address in the global offset table


class LinkError(IsadbError):
    """Each fault has the section and offset of its relocation."""

    def __init__(self, faults: list[tuple[str, tuple[int, int]]]) -> None:
        super().__init__(faults[0][0])
        self.faults = faults


def link(value: ObjectFile) -> bytes:
    return _Linker(value).write()


class _Linker:
    def __init__(self, value: ObjectFile) -> None:
        self._value = value
        self._inputs = [*value.sections, *note_sections(value.notes)]
        self._commons: dict[ObjectSymbol, int] = {}  # each with the section that is made for it
        for symbol in value.symbols:
            if symbol.section == COMMON:
                self._commons[symbol] = len(self._inputs)
                zeros = ObjectSection(
                    COMMON_SECTION, b"", SectionType.NOBITS, _WRITABLE, symbol.offset, reserved=symbol.size
                )
                self._inputs.append(zeros)
        self._placements = gather(self._inputs)
        self._got = OutputSection(".got", SectionType.PROGBITS, _WRITABLE, alignment=_SLOT)
        self._slots: dict[ObjectSymbol | None, int] = {}  # offsets in that table
        self._for_loader: list[tuple[Placement, ObjectSymbol | None, int]] = []  # addresses that it must write

    def write(self) -> bytes:
        self._for_each_relocation(self._plan)
        self._fill_slots()
        contents = list(dict.fromkeys(each.section for each in self._placements if each))
        dynamic, strings = DynamicTables(), OutputSection(".strtab", TableType.STRTAB)
        table = symbol_table(".symtab", TableType.SYMTAB, strings)
        self._fill_dynamic(dynamic, contents)
        got = [self._got] if self._slots else []
        sections = arrange([*contents, *dynamic.sections, *got, table, strings])
        number_sections(sections)
        segments = place_in_memory(sections)
        self._fill_dynamic(dynamic, contents)
        self._for_each_relocation(self._apply)
        own = ObjectSymbol("_DYNAMIC", dynamic.index.index, dynamic.index.address, visibility=Visibility.HIDDEN)
        fill_symbol_table(table, locals_first([*self._linked_symbols(), own]))
        return elf_file(self._value.target, sections, segments)

    def _for_each_relocation(self, act: Callable[[Placement, Relocation], None]) -> None:
        faults = []
        for index, (section, placement) in enumerate(zip(self._inputs, self._placements, strict=True)):
            if not placement:
                continue
            for relocation in section.relocations:
                try:
                    act(Placement(placement.section, placement.offset + relocation.offset), relocation)
                except IsadbError as error:
                    faults.append((str(error), (index, relocation.offset)))
        if faults:
            raise LinkError(faults)

    def _plan(self, place: Placement, relocation: Relocation) -> None:
        """Sees that the value can be known now, or makes room for the loader to write it."""
        symbol, origin = relocation.symbol, origin_of(relocation.type)
        if not place.section.flags & SectionFlag.ALLOC:
            return
        name = (symbol.name if symbol else "") or "this"
        is_number = _is_number(symbol)
        if symbol and symbol.section == UNDEFINED and not (_is_replaceable(symbol) and origin != Origin.PLACE):
            raise IsadbError(f"undefined symbol {name!r}")
        if symbol and symbol.section == LDS:
            raise IsadbError(f"{name} is in LDS by .amdgpu_lds, which no linker places; give it an offset with .set")
        if symbol and symbol.section >= 0 and not self._placements[symbol.section]:
            raise IsadbError(f"{name} is in a section that is left out of a code object")
        if origin == Origin.TABLE:
            self._slots[symbol] = 0
        elif origin == Origin.PLACE:
            if is_number:
                raise IsadbError("a number is taken for an address here, since it is only set after its use")
            if symbol and _is_replaceable(symbol):
                raise IsadbError(f"a loader may replace the global {name}; make it .protected or .hidden")
        elif relocation.type == RelocationType.ABS64 and place.section.flags & SectionFlag.WRITE and not is_number:
            self._for_loader.append((place, symbol, relocation.addend))
        elif not is_number:
            what = f"undefined symbol {name!r}: its" if symbol and symbol.section == UNDEFINED else f"{name}'s"
            raise IsadbError(
                f"{what} address is only known once it is loaded; in code use @rel32@lo and @rel32@hi, "
                "and for data a .quad in a writable section"
            )

    def _fill_slots(self) -> None:
        """In the order of the object's symbols, the global ones first."""
        order = [each for each in self._value.symbols if each.binding != SymbolBinding.LOCAL and each in self._slots]
        self._slots = {symbol: _SLOT * index for index, symbol in enumerate(dict.fromkeys([*order, *self._slots]))}
        self._for_loader += [(Placement(self._got, offset), symbol, 0) for symbol, offset in self._slots.items()]
        self._got.data = bytes(_SLOT * len(self._slots))

    def _apply(self, place: Placement, relocation: Relocation) -> None:
        symbol, origin = relocation.symbol, origin_of(relocation.type)
        if origin == Origin.TABLE:
            value = self._got.address + self._slots.get(symbol, 0) - place.address
        elif origin == Origin.PLACE:
            value = self._address(symbol) - place.address
        elif place.section.flags & SectionFlag.ALLOC and not _is_number(symbol):
            return  # the loader writes it
        else:
            value = self._address(symbol)
        data = field_bytes(relocation.type, value + relocation.addend)
        if place.offset + len(data) > place.section.size:
            raise IsadbError(f"the relocation takes {len(data)} bytes, and runs past the end of its section")
        assert isinstance(place.section.data, bytearray)
        place.section.data[place.offset : place.offset + len(data)] = data

    def _fill_dynamic(self, dynamic: DynamicTables, contents: list[OutputSection]) -> None:
        relocations = [
            Relocation(place.address, RelocationType.ABS64, symbol, addend)
            if symbol and _is_replaceable(symbol)
            else Relocation(place.address, RelocationType.RELATIVE64, None, self._address(symbol) + addend)
            for place, symbol, addend in self._for_loader
        ]
        exported = [symbol for symbol in self._linked_symbols() if symbol.binding != SymbolBinding.LOCAL]
        dynamic.fill(exported, relocations, contents)

    def _placement(self, symbol: ObjectSymbol) -> Placement | None:
        index, offset = (self._commons[symbol], 0) if symbol.section == COMMON else (symbol.section, symbol.offset)
        start = self._placements[index] if index >= 0 else None
        return Placement(start.section, start.offset + offset) if start else None

    def _address(self, symbol: ObjectSymbol | None) -> int:
        if symbol is None:
            return 0
        return place.address if (place := self._placement(symbol)) else symbol.offset

    def _linked_symbols(self) -> Iterator[ObjectSymbol]:
        """With addresses, and the numbers that their sections have in the file."""
        for symbol in self._value.symbols:
            place = self._placement(symbol)
            is_temporary = symbol.binding == SymbolBinding.LOCAL and symbol.name.startswith(".L")
            is_loadable = symbol.section == UNDEFINED and _is_replaceable(symbol)
            has_value = place or is_loadable or symbol.section == ABSOLUTE
            if symbol.type == SymbolType.SECTION or is_temporary or not has_value:
                continue
            if symbol.visibility in (Visibility.HIDDEN, Visibility.INTERNAL):
                symbol = symbol._replace(binding=SymbolBinding.LOCAL)
            yield symbol._replace(section=place.section.index, offset=place.address) if place else symbol


def _is_number(symbol: ObjectSymbol | None) -> bool:
    """Whether its value is the same wherever the code object is loaded."""
    return symbol is None or (symbol.section == ABSOLUTE and not _is_replaceable(symbol))


def _is_replaceable(symbol: ObjectSymbol) -> bool:
    """Whether a loader may take it from another code object."""
    return symbol.binding != SymbolBinding.LOCAL and symbol.visibility == Visibility.DEFAULT

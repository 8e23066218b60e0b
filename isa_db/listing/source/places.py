"""Names for the places of an object, and the lines that define them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import NamedTuple

from isa_db.listing.spelling import is_plain_name
from isa_db.objects.model import (
    DESCRIPTOR_SUFFIX,
    ObjectFile,
    ObjectSection,
    ObjectSymbol,
    Relocation,
    SectionFlag,
    SymbolBinding,
    SymbolType,
    Visibility,
)

GOT = ".got"
_MADE_BY_LINKER = (GOT, ".relro_padding")
_UNWINDING = (".eh_frame", ".eh_frame_hdr")
_PREDEFINED = (".amdgcn.", ".option.", ".kernel.")


class SectionOffset(NamedTuple):
    section: int
    offset: int


class Caveats(Counter[str]):
    """What the source does not keep, or an edit could make wrong, with how often."""

    def note(self, caveat: str) -> str:
        self[caveat] += 1
        return caveat


def is_written(section: ObjectSection) -> bool:
    is_loaded = SectionFlag.ALLOC in section.flags or section.is_code
    return is_loaded and section.name not in (*_MADE_BY_LINKER, *_UNWINDING)


def plus(number: int) -> str:
    return f"{number:+}" if number else ""


def _writable(name: str) -> str:
    """U+FFFD stands for bytes that were not UTF-8."""
    safe = "".join(each if each.isprintable() and each not in '"\\\ufffd' else "_" for each in name)
    return "_" if safe == "." else safe


class Places:
    """`is_register` tells the names that an operand cannot use."""

    def __init__(self, value: ObjectFile, is_register: Callable[[str], bool], caveats: Caveats) -> None:
        self.value = value
        self.names: dict[ObjectSymbol, str] = {}  # as source spells each symbol that it defines or declares
        self.labels: dict[int, dict[int, str]] = defaultdict(dict)  # the ones made here, by section and offset
        self._is_register = is_register
        self._taken: set[str] = set()
        self.renamed: dict[str, str] = {}  # the new names of those that metadata can refer to, by their old ones
        self._name_symbols(list(filter(self._is_wanted, value.symbols)), caveats)
        self._by_name = {symbol.name: name for symbol, name in reversed(self.names.items())}
        self._anchors = sorted(
            (SectionOffset(each.section, each.offset), each) for each in self.names if self._is_anchor(each)
        )
        self._by_place = {place: symbol for place, symbol in self._anchors if not symbol.binding}

    def label(self, place: SectionOffset) -> str:
        """A local name, which the assembler resolves by itself."""
        if symbol := self._by_place.get(place):
            return self.names[symbol]
        labels = self.labels[place.section]
        if place.offset not in labels:
            labels[place.offset] = self.new_label(".L", place)
        return labels[place.offset]

    def new_label(self, prefix: str, place: SectionOffset) -> str:
        """It is named after the address that a listing shows. The caller defines it."""
        start = self.value.sections[place.section].address
        section = f"{place.section}_" if place.section and not self.value.is_linked else ""
        return self._unique(f"{prefix}{section}{start + place.offset:x}")

    def expression(self, place: SectionOffset) -> tuple[str, int]:
        """A name for the place, and the number to add to it. A place in data is named by the symbol that holds it."""
        section = self.value.sections[place.section]
        if index := bisect_right(self._anchors, place, key=lambda anchor: anchor[0]):
            start, symbol = self._anchors[index - 1]
            distance = place.offset - start.offset
            if start.section == place.section and (not distance or (distance < symbol.size and not section.is_code)):
                return self.names[symbol], distance
        inside = min(max(place.offset, 0), section.size)
        return self.label(SectionOffset(place.section, inside)), place.offset - inside

    def target_of(self, relocation: Relocation, skew: int = 0) -> tuple[str, int] | None:
        """A name and an addend for the relocation's target, less `skew`. None if the source has no name for it."""
        symbol, addend = relocation.symbol, relocation.addend - skew
        if symbol is None:
            place = self.at_address(addend)
        elif symbol.binding or symbol in self.names:
            # A linked file's relocations name symbols of another table, which may differ in more than the name.
            name = self.names.get(symbol) or self._by_name.get(symbol.name)
            return (name, addend) if name and not self._is_register(name) else None
        else:
            place = SectionOffset(symbol.section, symbol.offset + addend) if symbol.section >= 0 else None
        return self.expression(place) if place and is_written(self.value.sections[place.section]) else None

    def at_address(self, address: int) -> SectionOffset | None:
        """In a linked file. The end of a section counts where no other starts there."""
        found = [
            SectionOffset(index, address - section.address)
            for index, section in enumerate(self.value.sections)
            if SectionFlag.ALLOC in section.flags and 0 <= address - section.address <= section.size
        ]
        return min(found, key=lambda place: place.offset, default=None) if self.value.is_linked else None

    def _is_wanted(self, symbol: ObjectSymbol) -> bool:
        if not symbol.name or symbol.type in (SymbolType.SECTION, SymbolType.FILE):
            return False
        if symbol.section < 0:
            return not symbol.name.startswith(_PREDEFINED)
        section = self.value.sections[symbol.section]
        return is_written(section) and symbol.offset <= section.size

    def _is_anchor(self, symbol: ObjectSymbol) -> bool:
        """Whether code may address it directly: no other object can take its place."""
        is_own = symbol.binding == SymbolBinding.LOCAL or symbol.visibility != Visibility.DEFAULT
        return symbol.section >= 0 and is_own and not self._is_register(symbol.name)

    def _name_symbols(self, symbols: list[ObjectSymbol], caveats: Caveats) -> None:
        """Gives each symbol a unique name that source can spell.

        If names clash, a global symbol keeps its own. A descriptor is renamed together with its kernel.
        """
        symbols.sort(key=lambda each: not each.binding)
        chosen: dict[ObjectSymbol, str] = {}
        for symbol in symbols:
            if _writable(symbol.name) == symbol.name and symbol.name not in self._taken:
                chosen[symbol] = self._unique(symbol.name)
        kept = set(self._taken)
        for symbol in sorted((each for each in symbols if each not in chosen), key=lambda each: len(each.name)):
            caveats.note("a symbol is renamed, since its name is taken or cannot be written")
            kernel = self.renamed.get(symbol.name.removesuffix(DESCRIPTOR_SUFFIX))
            is_descriptor = kernel and symbol.name.endswith(DESCRIPTOR_SUFFIX)
            chosen[symbol] = self._unique(f"{kernel}{DESCRIPTOR_SUFFIX}" if is_descriptor else _writable(symbol.name))
            if symbol.name not in kept:
                self.renamed.setdefault(symbol.name, chosen[symbol])
        for symbol in symbols:
            self.names[symbol] = chosen[symbol] if is_plain_name(chosen[symbol]) else f'"{chosen[symbol]}"'

    def _unique(self, name: str) -> str:
        unique, count = name, 0
        while unique in self._taken:
            count += 1
            unique = f"{name}.{len(self._taken)}_{count}"
        self._taken.add(unique)
        return unique

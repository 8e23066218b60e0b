"""An object's code sections, divided at its symbols into kernels, functions, data and padding."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise
from operator import attrgetter
from typing import TypeVar

from isa_db.isa.wave_bits import WaveBits
from isa_db.objects.model import (
    OLD_KERNEL_HEADER_SIZE,
    ObjectFile,
    ObjectSection,
    ObjectSymbol,
    Relocation,
    SymbolBinding,
    SymbolType,
)
from isa_db.objects.stretches import Stretch, StretchKind
from isa_db.objects.waves import kernel_waves

_NAMING_TYPES = (SymbolType.NOTYPE, SymbolType.OBJECT, SymbolType.FUNCTION, SymbolType.OLD_KERNEL)
_offset_of = attrgetter("offset")
_Placed = TypeVar("_Placed", ObjectSymbol, Relocation)


def find_stretches(value: ObjectFile, wave_bits: WaveBits) -> Iterator[Stretch]:
    """Every byte of every code section, in order."""
    waves = kernel_waves(value, wave_bits)
    symbols = defaultdict(list)
    for symbol in value.symbols:
        if symbol.name and symbol.type in _NAMING_TYPES:
            symbols[symbol.section].append(symbol)
    stated = {waves[symbol.name] for inside in symbols.values() for symbol in inside if symbol.name in waves}
    callers_wave = stated.pop() if len(stated) == 1 else None
    for index, section in enumerate(value.sections):
        if section.is_code:
            inside = [symbol for symbol in symbols[index] if symbol.offset < section.size]
            yield from _divide(section, index, inside, waves, callers_wave)


def _divide(
    section: ObjectSection, index: int, symbols: list[ObjectSymbol], waves: Mapping[str, int], callers_wave: int | None
) -> Iterator[Stretch]:
    starts = _find_starts([symbol for symbol in symbols if not _is_label(symbol)], section.size)
    labels = sorted(filter(_is_label, symbols), key=_offset_of)
    relocations = sorted(section.relocations, key=_offset_of)
    sizes = {symbol.offset: symbol.size for symbol in symbols if symbol.type == SymbolType.FUNCTION}
    code = memoryview(section.data)
    for start, end in pairwise([*sorted(starts), section.size]):
        names, is_data = starts[start]
        stop = start + sizes.get(start, 0)
        is_padded = start < stop < end and not any(code[stop:end]) and not _between(labels, stop, end)
        stop = stop if is_padded else end
        own_wave = next((waves[name] for name in names if name in waves), None)
        wave = own_wave or callers_wave
        code_kind = StretchKind.KERNEL if own_wave else StretchKind.FUNCTION
        kind = StretchKind.DATA if is_data else code_kind
        if start < stop:
            inside = _between(labels, start, stop), _between(relocations, start, stop)
            yield Stretch(code[start:stop], kind, tuple(names), index, start, section.address + start, wave, *inside)
        if stop < end:
            yield Stretch(code[stop:end], StretchKind.PADDING, (), index, stop, section.address + stop, wave)


def _find_starts(symbols: list[ObjectSymbol], size: int) -> dict[int, tuple[list[str], bool]]:
    """Where stretches start, with their names and whether they are data."""
    starts: dict[int, tuple[list[str], bool]] = {0: ([], False)}
    for symbol in symbols:
        names = starts.get(symbol.offset, ([], False))[0]
        names.append(symbol.name)
        starts[symbol.offset] = names, symbol.type in (SymbolType.OBJECT, SymbolType.OLD_KERNEL)
        if symbol.type == SymbolType.OLD_KERNEL and symbol.offset + OLD_KERNEL_HEADER_SIZE < size:
            starts[symbol.offset + OLD_KERNEL_HEADER_SIZE] = [symbol.name], False
        elif symbol.type == SymbolType.OBJECT and symbol.offset + symbol.size < size:
            starts.setdefault(symbol.offset + symbol.size, ([], False))
    return starts


def _is_label(symbol: ObjectSymbol) -> bool:
    return symbol.type == SymbolType.NOTYPE and symbol.binding == SymbolBinding.LOCAL and symbol.offset > 0


def _between(ordered: list[_Placed], start: int, end: int) -> list[_Placed]:
    return ordered[bisect_left(ordered, start, key=_offset_of) : bisect_left(ordered, end, key=_offset_of)]

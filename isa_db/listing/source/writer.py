"""The source of a code object: its target, sections, symbols, descriptors and metadata."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from isa_db.errors import IsadbError, warn
from isa_db.isa.effects import effects_of
from isa_db.listing.code_object import CodeObject
from isa_db.listing.source.code import FunctionWriter
from isa_db.listing.source.data import data_statements, relocated_fields
from isa_db.listing.source.places import Caveats, Places, SectionOffset, is_written, plus
from isa_db.listing.source.reserves import fitted
from isa_db.listing.spelling import WAVE_COMMENT, quote, release_comment
from isa_db.objects import metadata, model
from isa_db.objects.metadata_text import format_metadata
from isa_db.objects.model import (
    ObjectSection,
    ObjectSymbol,
    RelocationType,
    SectionFlag,
    SectionType,
    SymbolType,
    Visibility,
)
from isa_db.objects.stretches import Stretch, StretchKind
from isa_db.objects.target import HSA_TRIPLE, VERSIONS, settings_of, version_of

_KERNEL_ALIGNMENT = 256
_BINDINGS = {model.SymbolBinding.GLOBAL: ".globl", model.SymbolBinding.WEAK: ".weak"}
_TYPES = {SymbolType.FUNCTION: "@function", SymbolType.OBJECT: "@object"}
_FLAG_LETTERS = {
    SectionFlag.ALLOC: "a",
    SectionFlag.CODE: "x",
    SectionFlag.WRITE: "w",
    SectionFlag.MERGE: "M",
    SectionFlag.STRINGS: "S",
    SectionFlag.GROUP: "G",
    SectionFlag.RETAIN: "R",
}

_Statements = dict[int, str]
"""By their offset in the section. Together they cover it."""


def write_source(code_object: CodeObject) -> str:
    if code_object.number is None:
        raise IsadbError(f"{code_object.file} is bare machine code, not a code object; --format asm writes it")
    if version_of(code_object.value.target) not in VERSIONS:
        kinds = f"HSA code objects of version {VERSIONS[0]} to {VERSIONS[-1]}"
        raise IsadbError(f"{code_object.file}: only {kinds} can be built again; --format asm writes its code")
    writer = _Writer(code_object)
    text = "".join(f"{line}\n" for line in writer.lines())
    for caveat in writer.counted_caveats():
        warn(f"{code_object.file}: {caveat}")
    return text


class _Writer:
    def __init__(self, code_object: CodeObject) -> None:
        self._object = code_object
        self._value = value = code_object.value
        self._caveats = Caveats()
        self._places = Places(value, code_object.codec().looks_like_register, self._caveats)
        self._symbols: dict[int, list[ObjectSymbol]] = defaultdict(list)
        for symbol in self._places.names:
            self._symbols[symbol.section].append(symbol)
        self._kernels = self._find_kernels()
        self._functions = {name: function for function in code_object.functions for name in function.names}
        self._descriptor_of = {kernel: symbol for symbol, kernel in self._kernels.items()}
        self._in_blocks: set[ObjectSymbol] = set()  # the descriptors that .amdhsa_kernel defines, and their kernels
        self._remarks: dict[ObjectSymbol, list[str]] = {}
        self._waves: dict[int, dict[int, int | None]] = defaultdict(dict)  # by section and offset

    def lines(self) -> Iterator[str]:
        # Code comes first, since a descriptor's symbol copies what is known of its kernel's.
        written = [(index, section) for index, section in enumerate(self._value.sections) if is_written(section)]
        written.sort(key=lambda each: not each[1].is_code)
        # Every label must be known before any section is written, and those in data before it is cut into lines.
        code = {index: self._code(index) for index, section in written if section.is_code}
        fields = {index: self._fields(index, section) for index, section in written}
        body = []
        names = Counter((section.name, section.group) for _, section in written)
        for index, section in written:
            statements = code.get(index, {}) | self._data(index, section, fields[index])
            unique = f",unique,{index}" if names[section.name, section.group] > 1 else ""
            body += ["", f"\t{_section_directive(section)}{unique}", *self._section(index, section, statements)]
        self._note_what_is_left_out()
        yield from self._preamble()
        yield from body
        yield from self._symbols_without_section()
        for document in self._object.metadata:
            yield from ("", "\t.amdgpu_metadata", _yaml(self._with_new_names(document)), "\t.end_amdgpu_metadata")

    def _with_new_names(self, value: Any, key: object = None) -> Any:
        """The runtime finds a kernel by the symbol that its metadata names."""
        if isinstance(value, dict):
            is_kernel = ".symbol" in value
            return {name: self._with_new_names(each, name if is_kernel else None) for name, each in value.items()}
        if isinstance(value, list):
            return [self._with_new_names(each) for each in value]
        if isinstance(value, str) and key in (".symbol", ".name"):
            return self._places.renamed.get(value.encode(errors="surrogateescape").decode(errors="replace"), value)
        return value

    def counted_caveats(self) -> list[str]:
        return [caveat + (f" ({count:,} times)" if count > 1 else "") for caveat, count in self._caveats.items()]

    def _preamble(self) -> Iterator[str]:
        codec, settings = self._object.codec(), settings_of(self._value.target)
        waves = {wave or 0 for inside in self._waves.values() for wave in inside.values()}
        features = [f"{'+' if is_on else '-'}{name}" for name, is_on in settings.items()]
        features += [f"+wavefrontsize{wave}" for wave in sorted(waves) if waves != {codec.wave}]
        mattr = f" -mattr={','.join(features)}" if features else ""
        yield "; Build with: isadb encode FILE --format hsaco -o OUT"
        yield f"; or: llvm-mc -triple=amdgcn-amd-amdhsa -mcpu={codec.gpu}{mattr} -filetype=obj FILE, and ld.lld -shared"
        yield from (f"; Caution: {caveat}" for caveat in self.counted_caveats())
        yield f'\t.amdgcn_target "{HSA_TRIPLE}{self._object.read_as}"'
        yield from release_comment(codec)
        yield f"\t.amdhsa_code_object_version {version_of(self._value.target)}"

    def _note_what_is_left_out(self) -> None:
        if any(section.name.startswith((".debug", ".eh_frame")) for section in self._value.sections):
            self._caveats.note("debug information is left out, since edits would make it wrong")
        for note in self._value.notes:
            if (note.owner, note.type) != (metadata.NOTE_OWNER, metadata.NOTE_TYPE):
                self._caveats.note(f"a note of type {note.type} from {quote(note.owner)} is left out")

    def _find_kernels(self) -> dict[ObjectSymbol, ObjectSymbol]:
        """Each descriptor's symbol, with that of its code."""
        defined = {symbol.name: symbol for symbol in self._places.names if symbol.section >= 0}
        suffix = model.DESCRIPTOR_SUFFIX
        pairs = ((symbol, defined.get(name.removesuffix(suffix))) for name, symbol in defined.items())
        return {symbol: code for symbol, code in pairs if code and code != symbol}

    def _code(self, index: int) -> _Statements:
        machine = self._object.codec().machine
        effects = effects_of(machine.catalog, machine.configuration)
        ends = {each.offset: each.offset + each.size for each in self._symbols[index] if each.size}
        kernels = {each.offset for each in self._kernels.values() if each.section == index}
        statements: _Statements = {}
        for stretch in self._object.stretches:
            if stretch.section != index or stretch.kind == StretchKind.DATA:
                continue
            end = stretch.offset + len(stretch.data)
            start_of_filling = stretch.offset if stretch.kind == StretchKind.PADDING else ends.get(stretch.offset, end)
            if filling := _filling(stretch, start_of_filling, precedes_kernel=end in kernels):
                statements[start_of_filling] = filling
                stretch = stretch._replace(data=stretch.data[: start_of_filling - stretch.offset])
            if stretch.data:
                codec = self._object.codec(stretch)
                self._waves[index][stretch.offset] = codec.wave
                statements.update(FunctionWriter(stretch, codec, effects, self._places, self._caveats).statements())
        return statements

    def _data_ranges(self, index: int, section: ObjectSection) -> list[tuple[int, int]]:
        if not section.is_code:
            return [(0, section.size)]
        data = (each for each in self._object.stretches if each.section == index and each.kind == StretchKind.DATA)
        return [(each.offset, each.offset + len(each.data)) for each in data]

    def _fields(self, index: int, section: ObjectSection) -> dict[int, tuple[int, str]]:
        """The size and text of what in the data is more than a number, by its offset."""
        ranges = self._data_ranges(index, section)
        relocations = [each for each in section.relocations if any(start <= each.offset < end for start, end in ranges)]
        found = relocated_fields(relocations, self._places, self._caveats)
        fields = {offset: (size, text) for offset, size, text in found}
        for symbol, kernel in self._kernels.items():
            if symbol.section == index and any(start <= symbol.offset < end for start, end in ranges):
                self._add_descriptor(fields, symbol, kernel)
        return fields

    def _add_descriptor(self, fields: dict[int, tuple[int, str]], symbol: ObjectSymbol, kernel: ObjectSymbol) -> None:
        if not (read := self._object.descriptor(kernel.name)):
            return
        read = fitted(read, self._object, self._functions.get(kernel.name))
        inside = self._object.descriptor_layout.entry_offset
        entry = self._entry_point(symbol, read.entry, inside)
        if entry and is_written(self._value.sections[entry.section]):
            name, distance = self._places.expression(entry)
            fields[symbol.offset + inside] = 8, f".quad {name}@rel64{plus(distance + inside)}"
        elif symbol.offset + inside not in fields:
            self._caveats.note("a descriptor's entry point is outside the object, and stays a number")
        if read.is_exact and entry == (kernel.section, kernel.offset) and _is_usual_pair(symbol, kernel):
            del fields[symbol.offset + inside]
            directives = [f"\t{line}" for line in read.directives()]
            block = [f".amdhsa_kernel {self._places.names[kernel]}", *directives, ".end_amdhsa_kernel"]
            fields[symbol.offset] = model.DESCRIPTOR_SIZE, "\n\t".join(block)
            self._in_blocks |= {symbol, kernel}
        else:
            caveat = self._caveats.note("a descriptor is written as data, since no .amdhsa_kernel block gives the same")
            self._remarks[symbol] = [f"{caveat}; the nearest is:", *read.directives()]

    def _entry_point(self, symbol: ObjectSymbol, distance: int, inside: int) -> SectionOffset | None:
        """Where a descriptor's kernel starts.

        In a linked file, that is `distance` from the descriptor. Otherwise the relocation at `inside` gives it.
        """
        section, offset = self._value.sections[symbol.section], symbol.offset + inside
        if self._value.is_linked:
            return self._places.at_address(section.address + symbol.offset + distance)
        index = bisect_left(section.relocations, offset, key=lambda relocation: relocation.offset)
        for each in section.relocations[index : index + 1]:
            if (each.offset, each.type) == (offset, RelocationType.REL64) and each.symbol and each.symbol.section >= 0:
                return SectionOffset(each.symbol.section, each.symbol.offset + each.addend - inside)
        return None

    def _data(self, index: int, section: ObjectSection, fields: dict[int, tuple[int, str]]) -> _Statements:
        symbols = [edge for each in self._symbols[index] for edge in (each.offset, each.offset + each.size)]
        cuts = sorted({*symbols, *self._places.labels[index]})
        offsets = sorted(fields)
        statements: _Statements = {}
        for start, end in self._data_ranges(index, section):
            for stop in [*offsets[bisect_left(offsets, start) : bisect_left(offsets, end)], end]:
                inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, stop)]
                statements.update(data_statements(section, start, stop, inside))
                if stop < end:
                    size, statements[stop] = fields[stop]
                    start = stop + size
        return statements

    def _section(self, index: int, section: ObjectSection, statements: _Statements) -> Iterator[str]:
        """The statements, with the symbols and labels among them."""
        starts: dict[int, list[ObjectSymbol]] = defaultdict(list)
        ends: dict[int, list[ObjectSymbol]] = defaultdict(list)
        for symbol in self._symbols[index]:
            starts[symbol.offset].append(symbol)
            if symbol.size and not self._is_defined_by_block(symbol):
                ends[min(symbol.offset + symbol.size, section.size)].append(symbol)
        labels = self._places.labels[index]
        marks = sorted({*starts, *ends, *labels}, reverse=True)
        wave, waves = None, self._waves[index]
        yield f"\t.p2align {section.alignment.bit_length() - 1}"
        for offset, end in pairwise([*sorted(statements), section.size, section.size + 1]):
            while marks and marks[-1] < end:
                mark = marks.pop()
                for symbol in ends[mark]:
                    name = self._places.names[symbol]
                    yield f"\t.size {name}, .-{name}{plus(symbol.offset + symbol.size - offset)}"
                for symbol in starts[mark]:
                    yield from self._introduce(symbol, section, mark - offset)
                if mark in labels:
                    yield _define(labels[mark], mark - offset)
            if wave != waves.get(offset, wave):
                wave = waves[offset]
                yield f"{WAVE_COMMENT}{wave}"
            if offset in statements:
                yield f"\t{statements[offset]}"

    def _introduce(self, symbol: ObjectSymbol, section: ObjectSection, distance: int) -> Iterator[str]:
        """The lines that align and define a symbol, which lies `distance` bytes into the next statement."""
        is_label = symbol.type == SymbolType.NOTYPE and not symbol.binding
        if not is_label:
            yield ""
        # The symbol must keep its present alignment after an edit.
        alignment = min(symbol.offset & -symbol.offset, section.alignment)
        is_kernel = alignment >= _KERNEL_ALIGNMENT and symbol in self._descriptor_of
        if not distance and alignment > 1 and (is_kernel or not section.is_code):
            yield f"\t.p2align {min(alignment, _KERNEL_ALIGNMENT).bit_length() - 1}"
        if not self._is_defined_by_block(symbol):
            yield from self._attributes(symbol)
            yield _define(self._places.names[symbol], distance)
            yield from (f"\t; {line}" for line in self._remarks.get(symbol, ()))

    def _attributes(self, symbol: ObjectSymbol) -> Iterator[str]:
        name = self._places.names[symbol]
        visibility = symbol.visibility
        if symbol in self._in_blocks:  # the block gives its descriptor this visibility, and then protects the kernel
            visibility = self._descriptor_of[symbol].visibility
        if symbol.binding in _BINDINGS:
            yield f"\t{_BINDINGS[symbol.binding]} {name}"
        if visibility != Visibility.DEFAULT:
            yield f"\t.{visibility.name.lower()} {name}"
        if symbol.type in _TYPES:
            yield f"\t.type {name},{_TYPES[symbol.type]}"

    def _is_defined_by_block(self, symbol: ObjectSymbol) -> bool:
        return symbol in self._kernels and symbol in self._in_blocks

    def _symbols_without_section(self) -> Iterator[str]:
        """Declares these symbols. They go last, where a name cannot change how an operand is read."""
        symbols = [symbol for symbol in self._places.names if symbol.section < 0]
        if symbols:
            yield ""
        for symbol in symbols:
            name = self._places.names[symbol]
            yield from self._attributes(symbol)
            if symbol.section == model.ABSOLUTE:
                yield f"\t.set {name}, {symbol.offset:#x}"
            elif symbol.section == model.LDS:
                yield f"\t.amdgpu_lds {name}, {symbol.size}, {symbol.offset}"
            elif symbol.section == model.COMMON:
                yield f"\t.comm {name}, {symbol.size}, {max(symbol.offset, 1).bit_length() - 1}"


def _filling(stretch: Stretch, start: int, precedes_kernel: bool) -> str | None:
    """One directive for the stretch from `start` on, if that is one word again and again."""
    data = bytes(stretch.data[start - stretch.offset :])
    is_named = any(each.offset >= start for each in stretch.labels)
    is_named |= any(each.offset >= start for each in stretch.relocations)
    if not data or start % 4 or is_named or data != data[:4] * (len(data) // 4):
        return None
    word = f"{int.from_bytes(data[:4], 'little'):#010x}"
    if precedes_kernel and len(data) == -start % _KERNEL_ALIGNMENT:
        return f".p2alignl {_KERNEL_ALIGNMENT.bit_length() - 1}, {word}"
    return f".fill {len(data) // 4}, 4, {word}"


def _is_usual_pair(symbol: ObjectSymbol, kernel: ObjectSymbol) -> bool:
    """Whether `.amdhsa_kernel` would make these two symbols."""
    visibility = symbol.visibility or Visibility.PROTECTED
    is_usual = (symbol.size, symbol.type) == (model.DESCRIPTOR_SIZE, SymbolType.OBJECT)
    return is_usual and (kernel.binding, kernel.visibility) == (symbol.binding, visibility)


def _yaml(document: dict[Any, Any]) -> str:
    try:
        return format_metadata(document).rstrip()
    except UnicodeError:
        raise IsadbError("the metadata holds a string that is not UTF-8, which source cannot write") from None


def _define(name: str, distance: int) -> str:
    return f"\t.set {name}, .+{distance}" if distance else f"{name}:"


def _section_directive(section: ObjectSection) -> str:
    flags = section.flags if section.group else section.flags & ~SectionFlag.GROUP
    letters = "".join(letter for flag, letter in _FLAG_LETTERS.items() if flag in flags)
    kind = SectionType(section.type).name.lower() if section.type in list(SectionType) else f"{section.type:#x}"
    arguments = [quote(section.name), f'"{letters}"', f"@{kind}"]
    if SectionFlag.MERGE in flags:
        arguments.append(str(section.entry_size))
    if section.group:
        arguments += [quote(section.group), "comdat"] if section.is_comdat else [quote(section.group)]
    return f".section {','.join(arguments)}"

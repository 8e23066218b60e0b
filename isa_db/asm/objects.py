"""A program as an object value."""

from collections import defaultdict
from collections.abc import Iterator

from isa_db.asm import dwarf
from isa_db.asm.diagnostics import Place
from isa_db.asm.layout import Reference, is_temporary
from isa_db.asm.program import Program, TextBlock, require_number
from isa_db.asm.symbols import Attributes, Definition
from isa_db.errors import EncodeError, IsadbError
from isa_db.isa.elf_machines import processors_by_machine
from isa_db.objects.model import (
    ABSOLUTE,
    UNDEFINED,
    Note,
    ObjectFile,
    ObjectSymbol,
    ObjectTarget,
    Relocation,
    RelocationType,
    SectionFlag,
    SymbolBinding,
    section_symbol,
)
from isa_db.objects.target import HSA_TRIPLE, VERSIONS, make_target

_UNRESOLVED_BRANCH = b"\xff\xff"  # what LLVM leaves for the linker to overwrite
_TARGET_KEY = "amdhsa.target"


def build_object(program: Program, references: list[Reference], version: int) -> ObjectFile:
    """Makes the object. Errors are not raised, but go into the program's report."""
    report = program.report
    symbols = _Symbols(program)
    relocations: dict[int, list[Relocation]] = defaultdict(list)
    for reference in sorted(references, key=lambda each: each.address.offset):
        section, offset = reference.address
        if reference.type is None:
            report.error("no relocation can give this value, and it is not known before linking", reference.place)
            continue
        relocations[section.index].append(Relocation(offset, reference.type, *symbols.refer(reference)))
    sections = []
    for draft in program.sections.all:
        data = bytearray(draft.data)
        for branch in (each for each in relocations[draft.index] if each.type == RelocationType.REL16):
            data[branch.offset : branch.offset + len(_UNRESOLVED_BRANCH)] = _UNRESOLVED_BRANCH
        header = draft.header._replace(data=bytes(data), reserved=draft.reserved)
        sections.append(header._replace(relocations=tuple(relocations[draft.index])))
    if not report.errors:
        dwarf.add_debug_sections(sections, program.debug, report)
    notes = [note for block in program.metadata for note in _metadata_note(program, block)]
    return ObjectFile(_target(program, version), sections, list(symbols.listed.values()), notes)


def _target(program: Program, version: int) -> ObjectTarget:
    codec = program.gpu.codec
    machines = {name: number for number, name in processors_by_machine(codec.machine.catalog.table_set).items()}
    if codec.gpu not in machines:
        raise IsadbError(f"{codec.gpu} has no number in ELF's header, so no object can be for it")
    generic_version = codec.machine.limits.get("generic_version", 0)
    if generic_version and version < VERSIONS[-1]:
        raise IsadbError(f"{codec.gpu} needs a code object of version {VERSIONS[-1]}, not {version}")
    return make_target(machines[codec.gpu], codec.features, program.gpu.settings, version, generic_version)


def _metadata_note(program: Program, block: TextBlock) -> Iterator[Note]:
    from isa_db.objects.metadata import metadata_note
    from isa_db.objects.metadata_text import MetadataError, parse_metadata

    try:
        document = parse_metadata("".join(f"{line}\n" for line in block.lines))
    except MetadataError as error:
        program.report.error(str(error), _place_in(block, error.line))
        return
    if program.gpu.is_overridden and _TARGET_KEY in document:
        document[_TARGET_KEY] = HSA_TRIPLE + program.gpu.target_id
    yield metadata_note(document)


def _place_in(block: TextBlock, line: int) -> Place:
    if not block.lines:
        return block.place
    line = min(line, len(block.lines) - 1)
    text = block.lines[line]
    return Place(block.place.position + 1 + line, text, len(text) - len(text.lstrip()) + 1)


class _Symbols:
    """The symbols of the object."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._table = table = program.symbols
        self.listed: dict[str, ObjectSymbol] = {}
        names = *table.definitions, *table.numbers, *table.attributes, *program.predefined.restarted
        for name in dict.fromkeys(names):
            if not is_temporary(name) and (symbol := self._describe(table.definition(name))):
                self.listed[name] = symbol

    def refer(self, reference: Reference) -> tuple[ObjectSymbol | None, int]:
        """What a relocation names, and its addend. For a local label that is its section, as with LLVM."""
        target, addend = reference.target, reference.addend
        if target is None:
            return None, addend
        value = self._table.value_of(target)
        if (address := value.address) and self._table.binding(target) == SymbolBinding.LOCAL:
            # A linker may move each entry of a merged section, and so must be told which one is meant.
            if not addend or SectionFlag.MERGE not in address.section.header.flags:
                return section_symbol(address.section.index), addend + address.offset
            if target.name not in self.listed and (symbol := self._describe(target)):
                self.listed[target.name] = symbol
        if target.name not in self.listed:
            self._program.report.error(f"{target.name} stands for no address", reference.place)
        return self.listed.get(target.name), addend

    def _describe(self, definition: Definition) -> ObjectSymbol | None:
        """The object's symbol for a definition, or None if no symbol can hold its value."""
        attributes = self._attributes(definition)
        try:
            value = self._table.value_of(definition)
        except EncodeError:
            return None
        if attributes.storage:
            section, offset = attributes.storage
        elif address := value.address:
            section, offset = address.section.index, address.offset
        elif value.is_number:
            section, offset = ABSOLUTE, value.number % (1 << 64)
        elif definition.is_defined:
            return None
        else:
            section, offset = UNDEFINED, 0
        original = self._attributes(definition.stands_for or definition)
        kind, size = max(attributes.type, original.type), self._size(attributes if attributes.size else original)
        return ObjectSymbol(
            definition.name, section, offset, size, kind, self._table.binding(definition), attributes.visibility
        )

    def _attributes(self, definition: Definition) -> Attributes:
        return self._table.attributes.get(definition.name) or Attributes()

    def _size(self, attributes: Attributes) -> int:
        if attributes.size is None:
            return 0
        formula, place = attributes.size
        try:
            return require_number(self._table.evaluate(formula), place.column) % (1 << 64)
        except EncodeError as error:
            self._program.report.error(error.message, place)
            return 0

"""Choosing the section that follows."""

from collections.abc import Callable
from functools import partial

from isa_db.asm.program import Program
from isa_db.asm.statement import Arguments, unquote
from isa_db.errors import EncodeError, did_you_mean
from isa_db.lines import STRING
from isa_db.objects.model import ObjectSection, SectionFlag, SectionType

_NO_FLAGS, _READ = SectionFlag(0), SectionFlag.ALLOC
_RUN, _WRITE = _READ | SectionFlag.CODE, _READ | SectionFlag.WRITE
# What a name implies, also for the names that continue it after a dot.
_BY_NAME = {
    ".text": (_RUN, SectionType.PROGBITS),
    ".rodata": (_READ, SectionType.PROGBITS),
    ".data": (_WRITE, SectionType.PROGBITS),
    ".bss": (_WRITE, SectionType.NOBITS),
    ".tdata": (_WRITE | SectionFlag.TLS, SectionType.PROGBITS),
    ".tbss": (_WRITE | SectionFlag.TLS, SectionType.NOBITS),
    ".init_array": (_WRITE, SectionType.INIT_ARRAY),
    ".fini_array": (_WRITE, SectionType.FINI_ARRAY),
    ".preinit_array": (_WRITE, SectionType.PREINIT_ARRAY),
}
_LIKE = {".init": ".text", ".fini": ".text", ".rodata1": ".rodata", ".data1": ".data"}
_LETTERS = {
    "a": SectionFlag.ALLOC,
    "w": SectionFlag.WRITE,
    "x": SectionFlag.CODE,
    "M": SectionFlag.MERGE,
    "S": SectionFlag.STRINGS,
    "G": SectionFlag.GROUP,
    "T": SectionFlag.TLS,
    "R": SectionFlag.RETAIN,
    "e": SectionFlag.EXCLUDE,
}
_WORDS = {"alloc": "a", "write": "w", "execinstr": "x", "tls": "T", "exclude": "e"}
_TYPES = {kind.name.lower(): kind.value for kind in SectionType} | {"llvm_offloading": 0x6FFF4C0B}


def header_for(name: str) -> ObjectSection:
    family = _LIKE.get(name) or ".".join(name.split(".")[:2])
    flags, kind = _BY_NAME.get(family, (_NO_FLAGS, SectionType.PROGBITS))
    return ObjectSection(name, type=SectionType.NOTE if name.startswith(".note") else kind, flags=flags)


def _section(program: Program, arguments: Arguments, may_number: bool = False) -> None:
    column = arguments.column
    implied = header = header_for(unquote(arguments.expect(rf'{STRING}|[^\s,"]+', "a section's name")))
    unique, is_described = None, False
    has_more = arguments.take(",")
    if has_more and may_number and not arguments.sees('"'):
        _subsection(program, arguments)
        has_more = arguments.take(",")
    if has_more:
        flags = _read_flags(program, arguments)
        header, is_described = header._replace(flags=implied.flags | flags), bool(flags)
        if arguments.take(","):
            header, is_described = _read_details(program, arguments, header), True
            unique = program.number(arguments) if arguments.take(r",\s*unique\s*,") else None
        elif flags & (SectionFlag.MERGE | SectionFlag.GROUP):
            raise EncodeError("expected the section's type, as in @progbits", arguments.column)
    section = program.sections.find(header, unique)
    program.sections.enter(section)
    if is_described and section.header._replace(alignment=1) != header:
        raise EncodeError(f"section {header.name} already has other flags, or another type or entry size", column)


def _read_flags(program: Program, arguments: Arguments) -> SectionFlag:
    column, letters = arguments.column, ""
    while word := arguments.take(rf"(?:,\s*)?#(?:{'|'.join(_WORDS)})"):
        letters += _WORDS[word.partition("#")[2]]
    letters = letters or arguments.words()
    if unknown := [letter for letter in letters if letter not in _LETTERS]:
        raise EncodeError(f"the section flag {unknown[0]!r} is not supported; isadb knows {''.join(_LETTERS)}", column)
    return SectionFlag(sum({_LETTERS[letter] for letter in letters}))


def _read_details(program: Program, arguments: Arguments, header: ObjectSection) -> ObjectSection:
    """The type, and whatever the flags call for after it."""
    column = arguments.column
    name = unquote(arguments.expect(rf"[@%]\w{{1,40}}|{STRING}", "the section's type, as in @progbits")).lstrip("@%")
    try:
        header = header._replace(type=_TYPES.get(name) or int(name, 0) % (1 << 32))
    except ValueError:
        raise EncodeError(f"unknown section type {name}{did_you_mean(name, _TYPES)}", column) from None
    if SectionFlag.MERGE in header.flags:
        arguments.expect(",", "the size of the section's entries")
        column, size = arguments.column, program.number(arguments)
        if not 0 < size < 1 << 32:
            raise EncodeError(f"an entry cannot take {size} bytes", column)
        header = header._replace(entry_size=size)
    if SectionFlag.GROUP in header.flags:
        arguments.expect(",", "the name of the section's group")
        header = header._replace(group=arguments.name(), is_comdat=bool(arguments.take(r",\s*comdat\b")))
    return header


def _subsection(program: Program, arguments: Arguments) -> None:
    column = arguments.column
    if not arguments.is_done and program.number(arguments):
        raise EncodeError("subsections are not supported", column)


def _named_section(name: str, program: Program, arguments: Arguments) -> None:
    _subsection(program, arguments)
    program.sections.enter(program.sections.find(header_for(name)))


def _push(program: Program, arguments: Arguments) -> None:
    program.sections.stack.append((program.sections.current, program.sections.previous))
    _section(program, arguments, may_number=True)


def _pop(program: Program, arguments: Arguments) -> None:
    if not program.sections.stack:
        raise EncodeError(".popsection has no .pushsection before it")
    program.sections.current, program.sections.previous = program.sections.stack.pop()


def _previous(program: Program, arguments: Arguments) -> None:
    program.sections.enter(program.sections.previous or program.sections.current)


def _identify(program: Program, arguments: Arguments) -> None:
    header = ObjectSection(".comment", flags=SectionFlag.MERGE | SectionFlag.STRINGS, entry_size=1)
    section = program.sections.find(header)
    opening = b"" if section.size else b"\0"
    section.add_data(opening + arguments.string() + b"\0", program.report.position)


HANDLERS: dict[str, Callable[[Program, Arguments], None]] = {
    **{name: partial(_named_section, name) for name in (".text", ".data", ".rodata", ".bss")},
    ".section": _section,
    ".subsection": _subsection,
    ".pushsection": _push,
    ".popsection": _pop,
    ".previous": _previous,
    ".ident": _identify,
}

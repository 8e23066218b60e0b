"""The values and attributes of symbols."""

from collections.abc import Callable
from functools import partial

from isa_db.asm.directives.padding import check_alignment, move_to, power_of_two
from isa_db.asm.directives.sections import header_for
from isa_db.asm.program import Program
from isa_db.asm.statement import Arguments
from isa_db.asm.symbols import BoundExpression
from isa_db.codec.expression import StackOperation
from isa_db.errors import EncodeError, did_you_mean
from isa_db.objects.model import COMMON, LDS, SymbolBinding, SymbolType, Visibility

_TYPES = {
    **dict.fromkeys(("function", "STT_FUNC"), SymbolType.FUNCTION),
    **dict.fromkeys(("object", "STT_OBJECT", "common", "STT_COMMON"), SymbolType.OBJECT),
    **dict.fromkeys(("notype", "STT_NOTYPE"), SymbolType.NOTYPE),
    **dict.fromkeys(("tls_object", "STT_TLS"), SymbolType.TLS),
}
_LDS_ALIGNMENT = 4


def assign(program: Program, arguments: Arguments, name: str, column: int) -> None:
    try:
        if name == ".":
            move_to(program, arguments)
        elif name.isdigit():
            raise EncodeError("a number cannot be given a value", column)
        else:
            program.assign(name, arguments, column)
        arguments.finish()
    except EncodeError:
        program.report.has_gaps = True
        raise


def set_size(program: Program, name: str, size: int) -> None:
    program.symbols.attributes_of(name).size = (
        BoundExpression((StackOperation("number", "", size, 1),), {}),
        program.report.place(),
    )


def _set(program: Program, arguments: Arguments, may_redefine: bool = True) -> None:
    column, name = arguments.column, arguments.name()
    arguments.expect(",", "a comma")
    if not may_redefine:
        program.symbols.require_new(name, column)
    assign(program, arguments, name, column)


def _bind(binding: SymbolBinding, program: Program, arguments: Arguments) -> None:
    for column in arguments.each():
        attributes = program.symbols.attributes_of(name := arguments.name())
        if attributes.binding not in (None, binding) and binding != SymbolBinding.WEAK:
            program.refuse_for_objects(f"{name} has been declared with another binding", column)
        attributes.binding = binding


def _set_visibility(visibility: Visibility, program: Program, arguments: Arguments) -> None:
    for _ in arguments.each():
        program.symbols.attributes_of(arguments.name()).visibility = visibility


def _declare_external(program: Program, arguments: Arguments) -> None:
    program.symbols.externals.update(arguments.name() for _ in arguments.each())


def _set_type(program: Program, arguments: Arguments) -> None:
    attributes = program.symbols.attributes_of(arguments.name())
    arguments.take(",")
    column, name = arguments.column, arguments.expect(r'[@%#]?\w+|"\w+"', "a type such as @function").strip('@%#"')
    if name not in _TYPES:
        program.refuse_for_objects(f"unknown symbol type {name}{did_you_mean(name, _TYPES)}", column)
    attributes.type = max(attributes.type, _TYPES.get(name, SymbolType.NOTYPE))


def _size(program: Program, arguments: Arguments) -> None:
    attributes = program.symbols.attributes_of(arguments.name())
    arguments.expect(",", "a comma")
    place = program.report.place(arguments.column)
    attributes.size = program.formula(arguments), place


def _reserve(where: int | None, program: Program, arguments: Arguments) -> None:
    """Storage that a linker places in COMMON or LDS, or that goes into .bss at once if it is local."""
    column, name = arguments.column, arguments.name()
    arguments.expect(",", "a comma")
    size, alignment = program.number(arguments), program.optional_number(arguments)
    if where == LDS:
        alignment = check_alignment(alignment or _LDS_ALIGNMENT, column)
    else:
        alignment = power_of_two(alignment or 0, column)
    if size < 0:
        raise EncodeError(f"the size is negative ({size})", column)
    program.symbols.require_new(name, column)
    attributes = program.symbols.attributes_of(name)
    attributes.type = SymbolType.OBJECT
    set_size(program, name, size)
    if where is None or (where == COMMON and attributes.binding == SymbolBinding.LOCAL):
        section = program.sections.find(header_for(".bss"))
        section.align_to(alignment)
        section.add_data(b"\0", program.report.position, -section.size % alignment)
        program.symbols.define_label(name, section.here, column)
        section.add_data(b"\0", program.report.position, size)
        attributes.binding = SymbolBinding.LOCAL
    else:
        attributes.storage = where, alignment


def _pass_over(program: Program, arguments: Arguments) -> None:
    """Skips a directive that is only an optional hint to the linker."""
    arguments.rest()


def _refuse_version(program: Program, arguments: Arguments) -> None:
    program.refuse_for_objects("isadb does not write the versions of symbols", 1)
    arguments.rest()


HANDLERS: dict[str, Callable[[Program, Arguments], None]] = {
    ".set .equ": _set,
    ".equiv": partial(_set, may_redefine=False),
    ".globl .global": partial(_bind, SymbolBinding.GLOBAL),
    ".weak": partial(_bind, SymbolBinding.WEAK),
    ".local": partial(_bind, SymbolBinding.LOCAL),
    **{f".{each.name.lower()}": partial(_set_visibility, each) for each in Visibility if each},
    ".extern": _declare_external,
    ".type": _set_type,
    ".size": _size,
    ".comm .common": partial(_reserve, COMMON),
    ".lcomm": partial(_reserve, None),
    ".amdgpu_lds": partial(_reserve, LDS),
    ".addrsig .addrsig_sym .cg_profile": _pass_over,
    ".symver": _refuse_version,
}

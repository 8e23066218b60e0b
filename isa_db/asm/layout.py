"""Filling in the values that had to wait for later lines, and finding those that only a linker knows."""

from typing import NamedTuple

from isa_db.asm.diagnostics import Place
from isa_db.asm.numbers import low_bytes, pack
from isa_db.asm.program import Hole, Program
from isa_db.asm.sections import Address
from isa_db.asm.symbols import Definition, Value
from isa_db.codec.encoded import FixupKind
from isa_db.codec.expression import Expression
from isa_db.errors import EncodeError, IsadbError
from isa_db.objects.model import SPECIFIERS, RelocationType, SymbolBinding
from isa_db.objects.relocations import branch_words

_PLAIN_TYPES = {
    (4, False): RelocationType.ABS32,
    (8, False): RelocationType.ABS64,
    (4, True): RelocationType.REL32,
    (8, True): RelocationType.REL64,
}
_PATCHED_BY_DRIVERS = ("SCRATCH_RSRC_DWORD0", "SCRATCH_RSRC_DWORD1")
_SET_TOO_LATE = " (LLVM takes a symbol for an address unless it is set to a number before its use)"


class Reference(NamedTuple):
    """Bytes that an object leaves to the linker."""

    address: Address
    type: RelocationType | None  # None where ELF has none for it
    target: Definition | None
    addend: int
    place: Place
    warning: str | None  # for those who take the bytes as they are; None if they are right all the same


def fill_holes(program: Program) -> list[Reference]:
    references = []
    for hole in program.holes:
        try:
            if reference := _fill(program, hole):
                references.append(reference)
        except IsadbError as error:
            program.report.error(str(error), hole.place)
    return references


def is_temporary(name: str) -> bool:
    """Whether it stays out of the object's symbols."""
    return name.startswith(".L") or name == "." or (name[:-1].isdigit() and name[-1] in "bf")


def settled_distance(program: Program, hole: Hole, value: Value) -> int | None:
    """From the hole to a label that no linker can move or replace: a local one in the same section."""
    if not (goal := value.address) or goal.section is not hole.address.section:
        return None
    (label,) = value.terms
    return goal.offset - hole.address.offset if program.symbols.binding(label) == SymbolBinding.LOCAL else None


def _fill(program: Program, hole: Hole) -> Reference | None:
    value = program.symbols.evaluate(hole.formula)
    _refuse_undefined(program, hole, value)
    if value.obstacle:
        raise EncodeError(f"{value.obstacle} cannot be worked out here: it needs plain numbers")
    is_branch = hole.kind == FixupKind.BRANCH
    is_relative = is_branch or (hole.kind == FixupKind.LITERAL and _is_relative(hole.formula.expression))
    if value.is_number and (is_branch or not is_relative):
        _write(hole, value.number)
        return None
    if is_relative and (distance := settled_distance(program, hole, value)) is not None:
        _write(hole, branch_words(distance) if is_branch else distance)
        return None
    reference = _reference(hole, value, is_relative)
    if is_branch and (goal := value.address) and goal.section is hole.address.section:
        _write(hole, branch_words(goal.offset - hole.address.offset))  # for those who take the section alone
        return reference._replace(warning=None)
    return reference


def _write(hole: Hole, number: int) -> None:
    """A literal such as `distance >> 32` is cut to size."""
    data = low_bytes(number, hole.size) if hole.kind == FixupKind.LITERAL else pack(number, hole.size, 1)
    hole.address.section.data[hole.address.offset : hole.address.offset + hole.size] = data


def _reference(hole: Hole, value: Value, is_relative: bool) -> Reference:
    """The relocation for a value. It can add one address, and subtract one from the hole's own section."""
    terms, addend = dict(value.terms), value.number
    for term, factor in value.terms.items():
        if factor == -1 and not is_relative and term.address and term.address.section is hole.address.section:
            del terms[term]
            is_relative, addend = True, addend + hole.address.offset - term.address.offset
    target = next(iter(terms), None)
    if value.terms and list(terms.values()) != [1]:
        kind = None
    elif target and target.name in _PATCHED_BY_DRIVERS:
        kind = RelocationType.ABS32_LO
    elif value.specifier:
        kind = SPECIFIERS[value.specifier]
    elif hole.kind == FixupKind.BRANCH:
        kind = RelocationType.REL16
    else:
        kind = _PLAIN_TYPES.get((hole.size, is_relative))
    names = ", ".join(hole.formula.definitions) or "this"
    warning = f"{names} needs a relocation, which only a linker can apply; zeros are left in its place"
    if value.is_number:
        warning += _SET_TOO_LATE
    return Reference(hole.address, kind, target, addend, hole.place, warning)


def _refuse_undefined(program: Program, hole: Hole, value: Value) -> None:
    for name in (term.name for term in value.undefined):
        if name.startswith(".kernel."):
            raise EncodeError(f"LLVM's old predefined symbol {name} is not supported; give it with .set")
        codec = program.gpu.current
        is_meant = value.specifier or program.symbols.is_declared(name)
        if codec and hole.kind and not is_meant and codec.looks_like_register(name):
            raise EncodeError(codec.undefined_symbol(name))
        if hole.kind == FixupKind.BRANCH or is_temporary(name):
            raise EncodeError(f"undefined label {name}")
        if value.obstacle:
            raise EncodeError(f"undefined symbol {name!r}: {value.obstacle} cannot be worked out without its value")


def _is_relative(expression: Expression) -> bool:
    """Whether LLVM makes the literal PC-relative. It does for a symbol outside any difference or function."""
    stack: list[bool] = []
    for step in expression:
        if step.kind == "operator":
            is_closed = step.text.isalpha() or (step.text, step.value) == ("-", 2)
            stack[-step.value :] = [not is_closed and any(stack[-step.value :])]
        elif step.kind != "specifier":
            stack.append(step.kind == "symbol")
    return stack[0]

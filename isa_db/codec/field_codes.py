"""The values of a hardware field, in words."""

import re
from collections.abc import Iterable

from isa_db.codec.compiler import Template
from isa_db.codec.constants import FIRST_FLOAT, LITERAL, inline_constants
from isa_db.codec.operands.macros import SymbolicImmediate
from isa_db.codec.operands.modifiers import OutputScale
from isa_db.codec.operands.piece import Piece
from isa_db.isa.bit_fields import HardwareField
from isa_db.isa.machine import Machine

_WIDEST_LISTED = 9
_MOST_LISTED = 16
_split_number = re.compile(r"(.*?)(\d*)").fullmatch


def operand_codes(gpu: Machine, with_constants: bool) -> str:
    """The commonest codes of what is neither an SGPR nor a VGPR."""
    registers = gpu.names["register"].values
    texts = [f"{name} {registers[name]}" for name in ("vcc", "m0", "null", "exec") if name in registers]
    if with_constants:
        constants = inline_constants("f32", gpu.has("inv-2pi-inline-imm"), False)
        floats = [text for code, text in constants.texts.items() if code >= FIRST_FLOAT]
        texts += [f"0..64 from {constants.code(0)}", f"-1..-16 from {constants.code(-1)}"]
        texts += [f"{' '.join(floats)} from {FIRST_FLOAT}", f"a literal {LITERAL}, with its value in the next word"]
    return ", ".join(texts)


def symbol_codes(template: Template, field: HardwareField) -> str | None:
    """For a field whose values or parts have names."""
    owners = (piece for _, piece in template.printed if piece.mask & field.mask and not field.coding)
    piece = next(owners, None)
    return template.subject.shared(_symbol_codes, (piece, field)) if piece else None


def _symbol_codes(key: tuple[Piece, HardwareField]) -> str | None:
    piece, field = key
    if isinstance(piece, SymbolicImmediate) and piece.kind:
        return piece.describe_parts()
    if not 1 < field.width <= _WIDEST_LISTED:
        return None
    values = (value for value in range(1 << field.width) if value & field.fixed_mask == field.fixed_bits)
    groups = _numbered_runs((value, name) for value in values if (name := _name_of(piece, field, value)))
    return ", ".join(groups) if len(groups) <= _MOST_LISTED else "the view `symbols` has the values"


def _name_of(piece: Piece, field: HardwareField, value: int) -> str | None:
    word = value << field.lsb
    if isinstance(piece, OutputScale):
        return piece.show(word)
    settings = piece.settings(word)
    symbol = settings[field.name].symbol if field.name in settings else None
    symbol = symbol or (next(iter(settings.values())).symbol if len(settings) == 1 else None)
    if symbol in settings:  # a DPP control, whose argument is a setting too
        return None if settings[symbol].entries else piece.gpu.names["dpp_control"].name(value)
    return symbol


def _numbered_runs(named: Iterable[tuple[int, str]]) -> list[str]:
    """Names that count up with their values are given once: `BYTE_0..3 from 0`."""
    runs: list[list[tuple[int, str, str]]] = []
    for value, name in named:
        stem, number = found.groups() if (found := _split_number(name)) else (name, "")
        last = runs[-1][-1] if runs else None
        if last and number and last == (value - 1, stem, str(int(number) - 1)):
            runs[-1].append((value, stem, number))
        else:
            runs.append([(value, stem, number)])
    return [
        f"{stem}{number}..{rest[-1][2]} from {value}" if rest else f"{stem}{number} is {value}"
        for (value, stem, number), *rest in runs
    ]

"""Where a result goes, and the output modifier and clamp that it passes on its way."""

from fractions import Fraction
from typing import NamedTuple

from isa_db.codec.instruction import OperandValue, RegisterRange
from isa_db.codec.settings import Selection
from isa_db.isa.formulas import Convention
from isa_db.semantics.binding.context import BYTE, HALF, Context, half_lsb
from isa_db.semantics.notation.types import LANE_BIT, FormulaError, OperandType

_FIRST_DESTINATION_ENTRY = 2  # of the two in op_sel that choose a byte


class Destination(NamedTuple):
    """For the type `bit`, the selection is that of lane 0, and the bits of inactive lanes become 0."""

    name: str  # in the formula
    text: str
    type: OperandType
    register: RegisterRange | None  # None where the result is dropped
    selection: Selection
    extends_sign: bool = False  # through the bits above the selection
    keeps_rest: bool = False  # otherwise the bits outside the selection become 0
    clamps: bool = False
    factor: Fraction = Fraction(1)


def bind_destination(context: Context, name: str, operand: OperandValue | None, type_: OperandType) -> Destination:
    if operand and not operand.register:
        raise FormulaError(f"it assigns to {name}, which is no register")
    register = operand.register if operand else None
    written = register if operand and operand.is_written and register and register.text != "null" else None
    plain = Destination(name, register.text if register else "", type_, written, Selection(0, type_.width))
    if not operand or type_.element is LANE_BIT:
        return plain
    modifiers, conventions = context.modifiers, context.conventions
    by_sdwa, unused = modifiers.take_selection("dst_sel"), modifiers.take_symbol("dst_unused")
    selection = by_sdwa or _select(context, register, type_.width)
    # The codec counts a destination as read where a part of it stays.
    keeps_rest = selection.lsb > 0 or (operand.is_read and Convention.ZEROES_HIGH_HALF not in conventions)
    clamps = "clamp" not in context.names and bool(modifiers.take_number("clamp"))
    factor = modifiers.take_factor()
    return plain._replace(
        selection=selection,
        extends_sign=unused == "UNUSED_SEXT",
        keeps_rest=unused == "UNUSED_PRESERVE" if by_sdwa else keeps_rest,
        clamps=clamps and Convention.IGNORES_CLAMP not in conventions,
        factor=factor if type_.length == 1 and Convention.IGNORES_OMOD not in conventions else Fraction(1),
    )


def _select(context: Context, register: RegisterRange | None, width: int) -> Selection:
    if width == BYTE:
        return Selection(BYTE * context.modifiers.take_byte(_FIRST_DESTINATION_ENTRY), BYTE)
    if width != HALF:
        return Selection(0, width)
    is_high = not context.is_packed_format and context.modifiers.take_bit("op_sel", -1)
    is_high |= Convention.WRITES_HIGH_HALF in context.conventions
    return Selection(half_lsb(register) if register and register.half else HALF * is_high, HALF)

"""Reading a source: its register or constant, the part that is selected, and its sign."""

from isa_db.codec.constants import FIRST_FLOAT, LITERAL64, inline_constants
from isa_db.codec.instruction import OperandKind, OperandValue
from isa_db.errors import IsadbError
from isa_db.isa.bits import ones, signed
from isa_db.isa.formulas import Convention
from isa_db.semantics.lane.context import Context, Passed, half_lsb
from isa_db.semantics.lane.modifiers import BYTE, Selection
from isa_db.semantics.lane.registers import HALF, WORD, bits_of
from isa_db.semantics.notation.types import LANE_BIT, FloatType, IntegerType, OperandType, ScalarType

_POSITIONS = {"src0": 0, "src1": 1, "src2": 2}
_CODE_BITS = 8
_DOUBLE = 2 * WORD


def read_source(context: Context, name: str, operand: OperandValue, type_: OperandType) -> Passed:
    position = _POSITIONS.get(name)
    if type_.element is LANE_BIT and operand.register:
        bits = fetch(context, operand, type_, Selection(context.lane_bit(operand.register), 1))
    elif position is None:
        bits = fetch(context, operand, type_, Selection(half_lsb(operand.register), type_.width))
    elif type_.alternative:
        type_, bits = _mixed(context, operand, position, type_.element, type_.alternative)
    elif context.is_packed_format:
        bits = _packed(context, operand, position, type_)
    else:
        bits = _selected(context, operand, position, type_)
    bits = _with_sign_modifiers(name, operand, type_, bits)
    return Passed(name, operand.text, type_, type_.unpack(bits), bits, type_.width)


def fetch(context: Context, operand: OperandValue, type_: OperandType, selection: Selection) -> int:
    if register := operand.register:
        return context.registers.read(register.text, bits_of(register.parts, *selection), type_.element)
    return (_number(context, operand, type_) >> selection.lsb) & ones(selection.width)


def _selected(context: Context, operand: OperandValue, position: int, type_: OperandType) -> int:
    """By SDWA, by .l or .h, or by op_sel or byte_sel."""
    modifiers, register = context.modifiers, operand.register
    if selection := modifiers.take_selection(f"src{position}_sel"):
        width = min(selection.width, type_.width)
        bits = fetch(context, operand, type_, Selection(selection.lsb, width))
        return signed(bits, width) & ones(type_.width) if "sext" in operand.modifiers else bits
    lsb = 0
    if type_.width == HALF or (register and register.half):
        is_high = modifiers.take_bit("op_sel", position)
        lsb = half_lsb(register) if register and register.half else HALF * is_high
    elif type_.width == BYTE:
        lsb = BYTE * modifiers.take_byte(position)
    return fetch(context, operand, type_, Selection(lsb, type_.width))


def _mixed(
    context: Context, operand: OperandValue, position: int, wide: ScalarType, narrow: ScalarType
) -> tuple[OperandType, int]:
    is_narrow = context.modifiers.take_bit("op_sel_hi", position)
    is_high = context.modifiers.take_bit("op_sel", position)
    type_ = OperandType(narrow if is_narrow else wide)
    return type_, fetch(context, operand, type_, Selection(HALF * is_high * is_narrow, type_.width))


def _packed(context: Context, operand: OperandValue, position: int, type_: OperandType) -> int:
    """op_sel and neg_lo make the low half of the source, and op_sel_hi and neg_hi the high half."""
    modifiers, width = context.modifiers, type_.width // 2
    is_scalar = not operand.register or operand.register.file != "v"
    if Convention.REPEATS_SCALARS in context.conventions and is_scalar:
        halves = [fetch(context, operand, type_, Selection(0, width))] * 2
        bits = halves[0] | (halves[1] << width)
    else:
        bits = fetch(context, operand, type_, Selection(0, type_.width))
        halves = [bits & ones(width), bits >> width]
    high = modifiers.take_bit("op_sel_hi", position, default=1)
    if type_.length > 1 and "op_sel" not in context.names:
        bits = halves[modifiers.take_bit("op_sel", position)] | (halves[high] << width)
    if isinstance(type_.element, FloatType) and type_.length <= 2:
        for index, name in enumerate(("neg_lo", "neg_hi")[: type_.length], 1):
            bits ^= modifiers.take_bit(name, position) << (index * type_.element.width - 1)
    return bits


def _with_sign_modifiers(name: str, operand: OperandValue, type_: OperandType, bits: int) -> int:
    if not {"abs", "neg"}.intersection(operand.modifiers):
        return bits
    if type_.length > 1 or (isinstance(type_.element, IntegerType) and not type_.element.is_plain_bits):
        raise IsadbError(f"no manual says what neg and abs do to {name}, which is {type_}")
    sign = 1 << (type_.width - 1)
    bits = bits & ~sign if "abs" in operand.modifiers else bits
    return bits ^ sign if "neg" in operand.modifiers else bits


def _number(context: Context, operand: OperandValue, type_: OperandType) -> int:
    """What the hardware makes of a constant for this type. It is negative where ones fill the bits above."""
    code = operand.value & ones(_CODE_BITS)
    if operand.kind is OperandKind.CONSTANT:
        return _inline(context, operand, code, type_)
    if operand.kind is OperandKind.IMMEDIATE or operand.name.startswith("imm"):
        return operand.value
    size = _DOUBLE if code == LITERAL64 else WORD
    literal = int.from_bytes(context.instruction.data[-size // BYTE :], "little")
    element = type_.element
    if element.width <= size:
        return literal
    if isinstance(element, FloatType):
        return literal << WORD
    return signed(literal, WORD) if element.is_signed else literal


def _inline(context: Context, operand: OperandValue, code: int, type_: OperandType) -> int:
    element = type_.element
    is_float_element = isinstance(element, FloatType) and element.width >= HALF
    if isinstance(element, FloatType) and not is_float_element and code >= FIRST_FLOAT:
        raise IsadbError(f"an inline float has no defined value as {element.name}; give its bits")
    form = element.name if is_float_element else "f64" if element.width == _DOUBLE else "f32"
    if form == "bf16" and Convention.WIDENS_CONSTANTS in context.conventions and code >= FIRST_FLOAT:
        context.warnings.append(f"this GPU reads {operand.text} as an f32, so the bf16 is in its high half (op_sel)")
        form = "f32"
    constants = inline_constants(form, True, False)
    bits = constants.bits[code] if code >= FIRST_FLOAT else int(constants.numbers[code])
    if type_.length == 2 and Convention.REPEATS_CONSTANTS in context.conventions:
        return (bits & ones(HALF)) * (1 + (1 << HALF))
    return bits

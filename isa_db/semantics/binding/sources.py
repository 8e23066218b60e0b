"""Where a source's bits come from: its register or constant, the parts that are selected, and its sign."""

from collections.abc import Callable
from typing import NamedTuple

from isa_db.codec.constants import FIRST_FLOAT, LITERAL64, inline_constants
from isa_db.codec.instruction import OperandKind, OperandValue, RegisterFile, RegisterRange
from isa_db.codec.settings import Selection
from isa_db.errors import IsadbError
from isa_db.isa.bits import ones, signed
from isa_db.isa.formulas import Convention
from isa_db.semantics.binding.context import BYTE, HALF, WORD, Context, half_lsb
from isa_db.semantics.notation.types import FLOAT_TYPES, LANE_BIT, FloatType, IntegerType, OperandType

_POSITIONS = {"src0": 0, "src1": 1, "src2": 2}
_ADDEND = _POSITIONS["src2"]
_CODE_BITS = 8
_DOUBLE = 2 * WORD


class Source(NamedTuple):
    """For the type `bit`, the one piece is that of lane 0, and each lane takes its own bit. SCC has one for all."""

    name: str  # in the formula
    text: str  # the register or the constant; empty if the instruction lacks the operand, which then reads as 0
    type: OperandType
    register: RegisterRange | None
    pieces: tuple[Selection, ...]  # of the register, lowest first. Words beyond its end are 0.
    extends_sign: bool = False  # from the pieces' width to the type's
    cleared: int = 0  # by abs
    flipped: int = 0  # by neg
    constant: int = 0  # the final bits, where there is no register

    @property
    def is_present(self) -> bool:
        return bool(self.text)

    def gather(self, fetch: Callable[[Selection], int]) -> int:
        """The bits that the formula sees, given those of each piece."""
        bits = width = 0
        for piece in self.pieces:
            bits, width = bits | (fetch(piece) << width), width + piece.width
        bits = signed(bits, width) & ones(self.type.width) if self.extends_sign else bits
        return (bits & ~self.cleared) ^ self.flipped


def bind_source(context: Context, name: str, operand: OperandValue | None, type_: OperandType) -> Source:
    if operand is None:
        return Source(name, "", type_, None, ())
    source = Source(name, operand.text, type_, operand.register, (Selection(half_lsb(operand.register), type_.width),))
    position = _POSITIONS.get(name)
    if position is None or type_.element is LANE_BIT:
        pass
    elif context.is_matrix:
        source = _of_matrix(context, source, position)
    elif type_.alternative:
        source = _mixed(context, source, position)
    elif context.is_packed_format:
        source = _packed(context, source, position)
    else:
        source = _selected(context, source, position)._replace(extends_sign="sext" in operand.modifiers)
    source = _with_sign_modifiers(source, operand)
    if Convention.SCALES_BY_BYTES in context.conventions and name.startswith("scale_"):
        return _scales(context, source, operand)
    if source.register:
        return source
    number = _number(context, operand, source.type)
    return source._replace(constant=source.gather(lambda piece: (number >> piece.lsb) & ones(piece.width)))


def _selected(context: Context, source: Source, position: int) -> Source:
    """By SDWA, by .l or .h, or by op_sel or byte_sel."""
    modifiers, register, width = context.modifiers, source.register, source.type.width
    if selection := modifiers.take_selection(f"src{position}_sel"):
        return source._replace(pieces=(Selection(selection.lsb, min(selection.width, width)),))
    lsb = 0
    if width == HALF or (register and register.half):
        is_high = modifiers.take_bit("op_sel", position)
        lsb = half_lsb(register) if register and register.half else HALF * is_high
    elif width == BYTE:
        lsb = BYTE * modifiers.take_byte(position)
    return source._replace(pieces=(Selection(lsb, width),))


def _mixed(context: Context, source: Source, position: int) -> Source:
    is_narrow = context.modifiers.take_bit("op_sel_hi", position)
    is_high = context.modifiers.take_bit("op_sel", position)
    type_ = OperandType((source.type.alternative if is_narrow else None) or source.type.element)
    return source._replace(type=type_, pieces=(Selection(HALF * is_high * is_narrow, type_.width),))


def _packed(context: Context, source: Source, position: int) -> Source:
    """op_sel and neg_lo make the low half of the source, and op_sel_hi and neg_hi the high half."""
    modifiers, type_, width = context.modifiers, source.type, source.type.width // 2
    halves = [0, modifiers.take_bit("op_sel_hi", position, default=1)]
    if type_.length > 1 and "op_sel" not in context.names:
        halves[0] = modifiers.take_bit("op_sel", position)
    else:
        halves[1] = 1
    if Convention.REPEATS_SCALARS in context.conventions and not _is_vector(source):
        halves = [0, 0]
    if halves != [0, 1]:
        source = source._replace(pieces=tuple(Selection(half * width, width) for half in halves))
    if isinstance(type_.element, FloatType) and type_.length <= 2:
        negations = (modifiers.take_bit(name, position) for name in ("neg_lo", "neg_hi")[: type_.length])
        source = source._replace(flipped=_signs(type_, *negations))
    return source


def _of_matrix(context: Context, source: Source, position: int) -> Source:
    """neg_lo and neg_hi negate the even and odd elements of a 16-bit A or B. On C they are neg and abs."""
    type_, modifiers = source.type, context.modifiers
    if not _is_vector(source):  # one value fills the matrix
        source = source._replace(pieces=(Selection(0, type_.element.width),) * type_.length)
    if not isinstance(type_.element, FloatType) or (position != _ADDEND and type_.element.width != HALF):
        return source
    low, high = (modifiers.take_bit(name, position) for name in ("neg_lo", "neg_hi"))
    if position == _ADDEND:
        return source._replace(flipped=_signs(type_, low), cleared=_signs(type_, high))
    return source._replace(flipped=_signs(type_, low, high))


def _scales(context: Context, source: Source, operand: OperandValue) -> Source:
    """Binds a scale operand. If it is not a VGPR, a single byte may stand for every scale."""
    count = source.type.width // BYTE
    if _is_vector(source) or (source.register and not context.machine.has("gfx1250-insts")):
        return source
    if source.register:
        return source._replace(pieces=(Selection(0, BYTE),) * count)
    single = FLOAT_TYPES["f32"]
    bits = _number(context, operand, OperandType(single))
    if not context.machine.has("gfx1250-insts"):
        byte = (bits >> single.fraction_bits) & ones(BYTE)
    elif bits == 0:
        byte = single.bias
    else:
        raise IsadbError(f"no manual says what the constant {operand.text} is as a scale")
    return source._replace(constant=int.from_bytes(bytes([byte] * count)))


def _is_vector(source: Source) -> bool:
    return source.register is not None and source.register.file in (RegisterFile.VGPR, RegisterFile.AGPR)


def _signs(type_: OperandType, *pattern: int) -> int:
    """The sign bits of the elements that a repeating pattern picks."""
    width = type_.element.width
    return sum(pattern[index % len(pattern)] << ((index + 1) * width - 1) for index in range(type_.length))


def _with_sign_modifiers(source: Source, operand: OperandValue) -> Source:
    if not {"abs", "neg"}.intersection(operand.modifiers):
        return source
    type_ = source.type
    if type_.length > 1 or (isinstance(type_.element, IntegerType) and not type_.element.is_plain_bits):
        raise IsadbError(f"no manual says what neg and abs do to {source.name}, which is {type_}")
    cleared, flipped = (_signs(type_, name in operand.modifiers) for name in ("abs", "neg"))
    return source._replace(cleared=cleared, flipped=flipped ^ source.flipped)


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

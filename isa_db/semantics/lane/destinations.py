"""Writing a result: the output modifier, clamp, and the part of the register that takes it."""

from fractions import Fraction

from isa_db.codec.instruction import OperandValue, RegisterRange
from isa_db.isa.bits import ones, signed
from isa_db.isa.formulas import Convention
from isa_db.semantics.lane.context import Context, Passed, half_lsb
from isa_db.semantics.lane.modifiers import BYTE, Selection
from isa_db.semantics.lane.registers import HALF, SCC, WORD, bits_of
from isa_db.semantics.notation import reals
from isa_db.semantics.notation.functions import flush
from isa_db.semantics.notation.reals import Number, Real
from isa_db.semantics.notation.types import LANE_BIT, FloatType, IntegerType, OperandType

_FIRST_DESTINATION_ENTRY = 2  # of the two in op_sel that choose a byte


class Destination:
    def __init__(
        self, context: Context, name: str, operand: OperandValue, register: RegisterRange, type_: OperandType
    ) -> None:
        self._context = context
        self._name = name
        self._register = register
        self._type = type_
        modifiers, conventions = context.modifiers, context.conventions
        is_result = type_.element is not LANE_BIT
        by_sdwa = modifiers.take_selection("dst_sel") if is_result else None
        unused = modifiers.take_text("dst_unused") if is_result else None
        self.selection = by_sdwa or self._select()
        self._extends_sign = unused == "UNUSED_SEXT"
        self._keeps_rest = unused == "UNUSED_PRESERVE" if by_sdwa else self._keeps_rest_of(operand)
        clamps = is_result and "clamp" not in context.names and modifiers.take_number("clamp")
        self._clamps = clamps and Convention.IGNORES_CLAMP not in conventions
        factor = modifiers.take_factor() if is_result else Fraction(1)
        self._factor = factor if type_.length == 1 and Convention.IGNORES_OMOD not in conventions else Fraction(1)

    def write(self, numbers: list[Number]) -> Passed:
        register, (lsb, width) = self._register, self.selection
        stored = self._type.pack([self._finish(number) for number in numbers])
        whole = HALF if register.half else 1 if register.parts == (SCC,) else WORD * register.count
        part = signed(stored, width) if self._extends_sign else stored & ones(width)
        bits = part << (lsb - half_lsb(register))
        if self._keeps_rest and width < whole:
            written = bits_of(register.parts, lsb, width)
            bits |= self._context.registers.read_to_keep(register.text, written, self._type) & ~(ones(width) << lsb)
        return Passed(self._name, register.text, self._type, self._type.unpack(stored), bits & ones(whole), whole)

    def _select(self) -> Selection:
        context, register, width = self._context, self._register, self._type.width
        if self._type.element is LANE_BIT:
            return Selection(context.lane_bit(register), 1)
        if width == BYTE:
            return Selection(BYTE * context.modifiers.take_byte(_FIRST_DESTINATION_ENTRY), BYTE)
        if width != HALF:
            return Selection(0, width)
        is_high = not context.is_packed_format and context.modifiers.take_bit("op_sel", -1)
        is_high |= Convention.WRITES_HIGH_HALF in context.conventions
        return Selection(half_lsb(register) if register.half else HALF * is_high, HALF)

    def _keeps_rest_of(self, operand: OperandValue) -> bool:
        """The codec counts a destination as read where a part of it stays."""
        if self._type.element is LANE_BIT:
            return False
        is_zeroed = Convention.ZEROES_HIGH_HALF in self._context.conventions or not operand.is_read
        return self.selection.lsb > 0 or not is_zeroed

    def _finish(self, number: Number) -> Number:
        element = self._type.element
        if isinstance(element, IntegerType):
            return element.saturate(number) if self._clamps and not element.is_plain_bits else number
        real = self._scaled(element, number) if self._factor != 1 else Real.of(number)
        if not self._clamps:
            return real
        return 0 if real.is_nan or real.is_negative else min(real, Real.of(1), key=reals.rank)

    def _scaled(self, element: FloatType, number: Number) -> Real:
        """An output modifier gives neither denormals nor -0."""
        if not self._context.machine.has("gfx12-insts"):
            self._context.warnings.append("this GPU ignores mul: and div: unless IEEE mode and denormals are off")
        real = flush(element.convert(reals.multiply(element.convert(number), Real.of(self._factor))))
        return real or abs(real)

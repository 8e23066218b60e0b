"""Sources that may be numbers: inline constants and literals."""

from collections.abc import Iterable

from isa_db.codec.constants import (
    FIRST_FLOAT,
    INVERSE_TWO_PI,
    LITERAL,
    LITERAL64,
    NUMBER_TYPES,
    Literal,
    inline_constants,
    narrow_float,
    operand_number_type,
    wide_literal,
)
from isa_db.codec.operands.piece import InvalidBitsError, IsAllowed, Piece, Placed, Site, written_number
from isa_db.codec.operands.register import MODIFIER_KINDS, RegisterOperand
from isa_db.codec.reader import SymbolScope
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError
from isa_db.isa.bits import fits, ones

_DOUBLE_SIGN = 1 << 63
_WORD = 0xFFFFFFFF
_LARGEST_INLINE = 64
_MISTYPED_BY_FLAG = {"f64": "IsWMMA", "i32": "IsMAI"}  # LLVM gives their C this type even where it holds f32
_DOUBLE_WORD = (1 << 64) - 1


def _fold(value: int, term: Term, width: int) -> int:
    """Applies neg and abs to the number itself, for a form that has no bits for them."""
    sign = _DOUBLE_SIGN if term.is_float else 1 << (width - 1)
    value = value & ~sign if "abs" in term.modifiers else value
    return value ^ sign if "neg" in term.modifiers else value


def _narrow(value: int, term: Term, written_type: str, number_type: str) -> int:
    """The number as an operand of up to 32 bits holds it."""
    if not term.is_float:
        if not fits(value, width := NUMBER_TYPES[written_type].width):
            raise EncodeError(f"{term.text} does not fit in {width} bits")
        return value
    range_form = "f16" if NUMBER_TYPES[written_type].width == 16 else NUMBER_TYPES[written_type].floats
    bits = narrow_float(value, NUMBER_TYPES[number_type].floats)
    if bits is None or narrow_float(value, range_form) is None:
        raise EncodeError(f"{term.text} is out of the range of {range_form}")
    return bits


class Source(RegisterOperand, kind="source"):
    takes_inline_values = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        subject, gpu = site.subject, self.gpu
        llvm_type = site.operand.type if site.operand else ""
        self.written_type = site.assembler_class.value_type or "i32"
        self.number_type = operand_number_type(llvm_type) or self.written_type
        is_splat = llvm_type.endswith("_SPLAT") and gpu.has("gfx11-insts")
        has_inverse_two_pi = gpu.has("inv-2pi-inline-imm")
        self.inline = inline_constants(self.number_type, has_inverse_two_pi, is_splat, gpu.release.prints_i16_floats)
        self.has_inline = "NOINLINE" not in llvm_type
        self.has_usual_floats = not is_splat and "i16" not in (self.number_type, self.written_type)
        self.format = subject.format
        self.literal_lsb = subject.literal_lsb
        self.wants_literal = site.assembler_class.constants == "literal"
        is_short = self.literal_lsb == 32
        self.takes_literal = self.wants_literal and (is_short or (self.literal_lsb == 64 and gpu.has("vop3-literal")))
        self.takes_literal64 = self.takes_literal and is_short and gpu.has("64-bit-literals")
        self.has_hex_literals = NUMBER_TYPES[self.number_type].width == 32 and not self.modifier_bits
        self.is_mistyped = self.role == "src2" and _MISTYPED_BY_FLAG.get(self.written_type) in subject.flags
        self.shares_constant = subject.has_constant
        can_fold = self.wants_literal and not self.modifier_kind and self.format != "VOPD"
        self.foldable = site.foldable - ({"float"} if self.literal_lsb > 32 else set()) if can_fold else frozenset()

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if term.expression is None:
            return super().place(term, scope)
        if self.implied:
            return None
        if term.text.startswith("--") and "float" in (self.modifier_kind, *self.foldable):
            raise EncodeError("two minus signs are ambiguous here; write neg(-...)")
        if "lit64" in term.modifiers and not self.gpu.has("64-bit-literals"):
            raise EncodeError(f"{self.gpu.name} takes no 64-bit literal")
        value = written_number(term, scope)
        if value is None:
            literal = Literal(0, 8 if self.takes_literal64 and self.number_type == "i64" else 4)
            if not self.takes_literal or self.modifier_kind or NUMBER_TYPES[self.written_type].width == 16:
                scope.require(term.expression, 1)
            return Placed(self.bits.put(literal.code), literal=literal, unresolved=term.expression)
        modifiers = term.modifiers & MODIFIER_KINDS.keys()
        is_folded = bool(modifiers) and all(MODIFIER_KINDS[name] in self.foldable for name in modifiers)
        is_wide = NUMBER_TYPES[self.number_type].width == 64
        placed = self._place_wide(value, term, is_folded) if is_wide else self._place_narrow(value, term, is_folded)
        if placed.literal:
            self._require_literal(placed.literal, term)
        if modifiers and not is_folded:
            return self.modified(placed, term)
        return placed if placed.literal or placed.warning else placed.bits

    def _place_narrow(self, value: int, term: Term, is_folded: bool) -> Placed:
        width = NUMBER_TYPES[self.number_type].width
        if is_folded and "sext" not in term.modifiers:
            _narrow(value, term, self.written_type, self.number_type)
            value = _fold(value, term, 16 if self.number_type.endswith("16") else 32)
            value = value if term.is_float else value & ones(width)
        value = _narrow(value, term, self.written_type, self.number_type)
        code = self.inline.code(value) if self.has_inline and term.modifiers.isdisjoint(("lit", "lit64")) else None
        # LLVM tries a float in an i16 operand as a half, which is too coarse for this constant.
        is_too_fine = code == INVERSE_TWO_PI and term.is_float and self.written_type == "i16" and not self.wants_literal
        if code is not None and not is_too_fine:
            return Placed(self.bits.put(code))
        return Placed(self.bits.put(LITERAL), literal=Literal(value & ones(NUMBER_TYPES[self.number_type].compared), 4))

    def _place_wide(self, value: int, term: Term, is_folded: bool) -> Placed:
        is_float_operand = self.number_type == "f64"
        has_sign_modifier = not term.modifiers.isdisjoint(("neg", "abs"))
        if is_folded and not term.is_float and has_sign_modifier:
            raise EncodeError("neg and abs on an integer in a 64-bit operand need the _e64 form")
        value = _fold(value, term, 64) if is_folded else value
        is_forced = not term.modifiers.isdisjoint(("lit", "lit64"))
        code = self.inline.code(value)
        if code is not None and not is_forced:
            return Placed(self.bits.put(code))
        if term.is_float and not is_float_operand:
            raise EncodeError("a 64-bit integer operand takes no float as a literal")
        if is_float_operand and has_sign_modifier and not term.is_float and code is None:
            raise EncodeError("neg and abs cannot apply to an integer literal in a 64-bit operand")
        # Where there are 64-bit literals, a wide integer gives a double's bits even if only their high half fits.
        is_double = is_float_operand and self.gpu.has("64-bit-literals") and not fits(value, 32) and not value & _WORD
        if "lit" in term.modifiers and self.gpu.release.has_exact_lit:
            literal = wide_literal(value, is_float_operand, term.is_float, has_literal64=False)
        else:
            literal = wide_literal(value, is_float_operand, term.is_float or is_double, self.takes_literal64)
        if literal is None:
            raise EncodeError(f"{term.text} does not fit in a 32-bit literal")
        warning = None
        if "lit64" in term.modifiers:
            literal = Literal(value & _DOUBLE_WORD, 8)
        elif is_forced and self.gpu.has("64-bit-literals") and not self.gpu.release.has_exact_lit:
            literal = Literal((value >> 32 if term.is_float else value) & _WORD, 8)
            warning = f"as in LLVM 22, lit() here makes the 64-bit literal {literal.value:#x}; lit64() is exact"
        elif is_float_operand and literal.size == 4:
            if term.is_float and value & _WORD:
                warning = f"only the high 32 bits of {term.text} are kept"
            if self.wants_literal and not is_forced and (code := self.inline.code(literal.value << 32)) is not None:
                return Placed(self.bits.put(code), warning=warning)
            literal = Literal(literal.value << 32, 8) if self.shares_constant else literal
        return Placed(self.bits.put(literal.code), literal=literal, warning=warning)

    def _require_literal(self, literal: Literal, term: Term) -> None:
        if not self.wants_literal:
            raise EncodeError(f"{self.label()} takes no literal, and {term.text} is not an inline constant")
        if problem := self._why_no_literal(literal.code):
            raise EncodeError(problem)

    def _why_no_literal(self, code: int) -> str | None:
        if not self.wants_literal:
            return f"{self.label()} takes no literal"
        if not self.takes_literal:
            return f"{self.format} takes no literal on {self.gpu.name}"
        if code == LITERAL64 and not self.takes_literal64:
            return f"{self.format if self.gpu.has('64-bit-literals') else self.gpu.name} takes no 64-bit literal"
        return None

    def literal_size(self, word: int) -> int:
        """The bytes of the literal that the bits call for."""
        value = self.value(word)
        return 4 if value == LITERAL else 8 if value == LITERAL64 and self.gpu.has("64-bit-literals") else 0

    def literal(self, word: int, size: int) -> int:
        return (word >> self.literal_lsb) & (_WORD if size == 4 else _DOUBLE_WORD)

    def show(self, word: int) -> str:
        value = self.value(word)
        if value in self.inline.texts:
            return self.decorate(word, self.inline.texts[value], is_number=True)
        if value in (LITERAL, LITERAL64) and self.literal_size(word):
            raise InvalidBitsError(self._why_no_literal(value) or "", "<literal>")
        return super().show(word)

    def show_literal(self, word: int, size: int) -> tuple[str, bool]:
        """The text of the literal that follows in `word`, and whether it surely reads back."""
        value = self.literal(word, size)
        if self.has_hex_literals and size == 4 and self.inline.code(value) is None:
            return hex(value), True  # as below, but most literals are of this kind
        width = NUMBER_TYPES[self.number_type].width
        is_double = self.number_type == "f64"
        code = self.inline.code(value << 32 if is_double and size == 4 else value)
        if size == 8 and value <= _WORD:
            text = f"lit64({value:#x})"
        elif code is not None and (self.has_inline or code < FIRST_FLOAT):
            is_marked = size == 4 and self.has_inline and (not is_double or self.gpu.release.has_exact_lit)
            text = f"lit({value:#x})" if is_marked else self.inline.texts[code]
        elif size == 8:
            text = hex(value >> 32 if is_double and not value & _WORD else value)
        else:
            text = hex(value & 0xFFFF if width == 16 else value)
        if width == 32 or code is not None or size == 8 or self.shares_constant:
            is_plain = width == 32 and code is None and size == 4
        elif is_double:
            is_plain = value > _LARGEST_INLINE and not any(word & mask for _, mask in self.modifier_bits)
        else:
            is_plain = value < 1 << (16 if width == 16 else 31)
        return self.decorate(word, text, is_number=not text.startswith("lit")), is_plain

    def reads_back(self, word: int, text: str) -> bool:
        is_usual = self.has_inline and not self.implied and (self.value(word) < FIRST_FLOAT or self.has_usual_floats)
        return self.bits.put(self.value(word)) == word & self.bits.mask if is_usual else super().reads_back(word, text)

    def choices(self, is_allowed: IsAllowed) -> list[str]:
        if self.implied:
            return super().choices(is_allowed)
        number_type = "" if self.is_mistyped else f"{self.written_type} "
        numbers = [f"an inline {number_type}constant"] * (self.has_inline and is_allowed(FIRST_FLOAT))
        return super().choices(is_allowed) + numbers + ["a literal"] * (self.takes_literal and is_allowed(LITERAL))

    def plainest(self) -> int:
        return self.bits.put(FIRST_FLOAT) if self.registers.banks == "s" else super().plainest()

    def samples(self, position: int) -> Iterable[str]:
        return [*super().samples(position), "1"]

    def shape(self) -> frozenset[str]:
        return super().shape() | {"number"}


class Constant(Piece, kind="constant"):
    """A literal that is always there, as in v_fmaak_f32."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.bits = site.subject.bits("imm")
        self.mask = self.bits.mask
        self.number_type = site.assembler_class.value_type or "f32"

    def place(self, term: Term, scope: SymbolScope) -> Placed | None:
        if term.expression is None or not term.modifiers <= {"lit", "lit64"}:
            return None
        value = written_number(term, scope)
        if value is None:
            value = scope.require(term.expression, 1)
        if self.number_type == "f64":
            is_high_half = not term.is_float and fits(value, 32) and "lit64" not in term.modifiers
            return Placed(0, literal=Literal((value << 32 if is_high_half else value) & _DOUBLE_WORD, 8))
        if self.gpu.has("volcanic-islands") and not term.is_float and not fits(value, 16) and self.number_type == "f16":
            warning = f"LLVM no longer takes a 32-bit constant here; the GPU reads only {value & 0xFFFF:#x}"
            return Placed(0, literal=Literal(_narrow(value, term, "f32", "f32") & _WORD, 4), warning=warning)
        return Placed(0, literal=Literal(_narrow(value, term, self.number_type, self.number_type) & _WORD, 4))

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        if self.number_type != "f64":
            return hex(value)
        return f"lit64({value:#x})" if value <= _WORD else hex(value if value & _WORD else value >> 32)

    def reads_back(self, word: int, text: str) -> bool:
        value = self.bits.get(word)
        # A negative number that fits in 32 bits would be read as the high half of a double.
        return value <= 0xFFFF if self.number_type == "f16" else value < (1 << 64) - (1 << 31)

    def admits(self) -> str:
        return f"an {self.number_type} literal"

    def samples(self, position: int) -> Iterable[str]:
        return ["2.5"]

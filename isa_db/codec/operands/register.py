"""Operands that are registers, and fixed words that look like them."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import takewhile

from isa_db.codec.operands.piece import InvalidBitsError, IsAllowed, Piece, Placed, Site, one_of
from isa_db.codec.reader import SymbolScope
from isa_db.codec.registers import ACCUMULATOR, HIGH_HALF, VECTOR, Numbering, SpeltRegister, register_text
from isa_db.codec.settings import Setting
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError
from isa_db.isa.bits import name_bits, ones
from isa_db.isa.facts import Fact
from isa_db.isa.machine import RegisterSet

# The bits of a source's companion operand, such as src0_modifiers.
NEG, ABS, OP_SEL, OP_SEL_HI, SEXT = (1 << bit for bit in range(5))
MODIFIER_KINDS = {"neg": "float", "abs": "float", "sext": "int"}
_BANK_NAMES = {"v": "VGPR", "a": "AGPR", "s": "SGPR"}
_APERTURES = ("src_shared_base", "src_shared_limit", "src_private_base", "src_private_limit")
_SOME_SGPR, _SOME_ODD_VGPR = 8, 101
_SGPRS_OF_EVERY_GPU = 102
_SDWA_EXPLICIT = 1 << 7
_NO_REGISTERS = RegisterSet("", 32, frozenset())


@lru_cache(1 << 10)
def _register_texts(registers: RegisterSet, bank: str, count: int, step: int, prefix: str) -> list[str]:
    """From the first of `count` registers on, for as long as the class has them."""
    if prefix:
        return list(map(prefix.__add__, _register_texts(registers, bank, count, step, "")))
    texts = [register_text(bank, first, registers.words) for first in range(0, count + 1 - registers.words, step)]
    return list(takewhile(registers.texts.__contains__, texts))


class Token(Piece, kind="token"):
    is_exact = True

    def place(self, term: Term, scope: SymbolScope) -> int | None:
        text = term.register.text if term.register and not term.modifiers else term.text
        return 0 if text == self.keyword else None

    def show(self, word: int) -> str:
        return self.keyword

    def settings(self, word: int) -> dict[str, Setting]:
        """A word such as offen or lds is a modifier that the record always has."""
        is_operand = self.keyword == "off" or self.keyword in self.gpu.names["register"].values
        is_modifier = self.keyword.isidentifier() and not is_operand and not self.keyword.startswith("v_")
        return {self.keyword: Setting(1)} if is_modifier else {}

    def admits(self) -> str:
        return self.keyword


class Carry(Token, kind="carry"):
    """The vcc that an instruction has no field for."""

    def show(self, word: int) -> str:
        return "vcc_lo" if self.gpu.wave == 32 else "vcc"

    def admits(self) -> str:
        return f"{self.show(0)}, in wave{self.gpu.wave}"

    def shape(self) -> frozenset[str]:
        return frozenset({"s1", "s2"})


class RegisterOperand(Piece, kind="register"):
    takes_inline_values = False

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        subject = site.subject
        self.registers = self._choose_class(site)
        self.numbering = subject.shared(Numbering, (self.gpu, self.registers))
        self.modifier_kind = site.assembler_class.modifiers
        companion = subject.bits(f"{self.role}_modifiers")
        wanted = {"float": {"neg": NEG, "abs": ABS}, "int": {"sext": SEXT}}.get(self.modifier_kind or "", {})
        if Fact.NO_ABSOLUTE_VALUE in subject.facts or subject.format == "VOPD3":
            wanted.pop("abs", None)
        self.modifier_bits = tuple((name, companion.only(bit)) for name, bit in wanted.items())
        self.mask |= sum(mask for _, mask in self.modifier_bits)
        # LLVM's SDWA form of v_pk_fmac_f16 takes neg and abs, although it is typed as integer and never prints them.
        is_mistyped = self.modifier_kind == "int" and "SDWA" in subject.flags and companion.held & NEG
        self.unprinted_bits = (("neg", companion.only(NEG)), ("abs", companion.only(ABS))) if is_mistyped else ()
        self.is_null = Fact.NULL_REGISTER in subject.facts
        self.fixed = self.bits.mask & subject.layout.shared
        may_be_odd = self.role == "vdst" and Fact.UNALIGNED_RESULT in subject.facts
        self.is_even = self.registers.words > 1 and self.gpu.has("vgpr-align2") and not may_be_odd
        banks, held = self.registers.banks, self.bits.held
        self.implied = VECTOR if not held & VECTOR and banks not in ("", "s") else 0
        self.implied_accumulator = ACCUMULATOR if "a" in banks and "v" not in banks else 0
        # With 8 bits for a half, the top bit of the number gives way to the choice of half.
        self.unused = 1 << 7 if self.bits.only(HIGH_HALF) & self.bits.only(1 << 7) else 0

    def _choose_class(self, site: Site) -> RegisterSet:
        """The registers that the operand takes: the assembler's class, or its own if their widths differ."""
        classes = self.gpu.register_classes
        if Fact.EVEN_DATA in site.subject.facts and self.gpu.has("gfx90a-insts"):
            return classes["AV_32"]
        own = site.operand.register_class if site.operand else None
        admitted = site.assembler_class.register_class
        if own is None or admitted is None:
            only = own or admitted
            return classes[only] if only else _NO_REGISTERS
        if own == admitted or classes[own].words == classes[admitted].words:
            return classes[admitted]
        return classes[own]

    def value(self, word: int) -> int:
        value = self.bits.get(word) | self.implied
        return (value & ~self.unused) | self.implied_accumulator if value & VECTOR else value & 0xFF

    def register(self, word: int) -> SpeltRegister | None:
        """The register that the bits name, whether or not this operand may be it."""
        return self.numbering.registers[self.value(word)]

    def takes(self, register: SpeltRegister) -> bool:
        if self.implied and not register.value & VECTOR:
            return False
        if self.is_even and register.value & VECTOR and register.first % 2:
            return False
        if register.text in self.registers.texts:
            # A class of single registers has the low halves of the apertures, which have no name of their own.
            return self.takes_inline_values or self.registers.words > 1 or register.text not in _APERTURES
        if register.text == "null" and self.registers.banks == "s" and "XNULL" not in self.registers.name:
            return True
        return self.takes_inline_values and register.is_inline_value and bool(self.registers.texts)

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        register = term.register
        if register is None:
            return None
        bits = self.encode_register(register)
        if not self.takes(register) or self.value(bits) != register.value:
            raise EncodeError(f"{self.label()} must be {self.admits()}, not {register.text}{self._hint(register)}")
        if not term.modifiers and not self.fixed:
            return bits
        return self.modified(Placed(bits, self.fixed if register.value & VECTOR else 0), term)

    def encode_register(self, register: SpeltRegister) -> int:
        return self.bits.put(register.value)

    def modified(self, placed: Placed, term: Term) -> Placed:
        """Adds the bits for neg, abs or sext."""
        places = dict(self.modifier_bits + self.unprinted_bits)
        for name in sorted(term.modifiers & MODIFIER_KINDS.keys()):
            if name not in places:
                raise EncodeError(f"{self.label()} takes no {name} modifier")
            warning = placed.warning if places[name] else f"{name} has no bit for {self.label()} and is dropped"
            placed = placed._replace(bits=placed.bits | places[name], warning=warning)
        return placed

    def _hint(self, register: SpeltRegister) -> str:
        if register.bank == "v" and "." in register.text and not self.registers.has_halves:
            return " (halves need --mattr=+real-true16)" if self.gpu.configuration.true16 is False else ""
        return ""

    def label(self) -> str:
        return "this operand" if self.role.startswith("operand") else self.role

    def show(self, word: int) -> str:
        register = self.register(word)
        if register is None:
            value = self.value(word)
            raise InvalidBitsError(f"{self.label()} must be {self.admits()}, and code {value} is none", f"<{value}>")
        return self._show_register(register, word)

    def sure_text(self, word: int) -> str | None:
        register = self.register(word)
        if register is None:
            return super().sure_text(word)
        return self._show_register(register, word) if self.encode_register(register) == word & self.bits.mask else None

    def plain_registers(self, prefix: str) -> Iterator[tuple[range, list[str]]]:
        """The bits and texts of its numbered registers without modifiers, which is far quicker than one at a time."""
        unit, registers = self.bits.only(1), self.registers
        vector_step, scalar_step = 2 if self.is_even else 1, min(4, 1 << (registers.words - 1).bit_length())
        banks = [("v", VECTOR, 0x100, vector_step), ("s", 0, _SGPRS_OF_EVERY_GPU, scalar_step)]
        banks += [("a", VECTOR | ACCUMULATOR, 0x100, vector_step)] * self.gpu.has("mai-insts")
        for bank, first, count, step in banks if unit else ():
            if bank in registers.banks and self.value(bits := self.bits.put(first)) == first:
                span = ones((count - 1).bit_length())
                if self.bits.put(first | span) == bits + span * unit:
                    keys = range(bits, bits + count * unit, step * unit)
                    yield keys, _register_texts(registers, bank, count, step, prefix)

    def _show_register(self, register: SpeltRegister, word: int) -> str:
        if register.bank == "a" and not self.gpu.has("mai-insts"):
            stray = name_bits(self.bits.only(ACCUMULATOR))
            raise InvalidBitsError(f"{stray} must be 0 on {self.gpu.name}", f"v{register.text[1:]}")
        if problem := self.numbering.problems[register]:
            raise InvalidBitsError(f"{self.label()} {problem}", register.text)
        if not self.takes(register):
            raise InvalidBitsError(f"{self.label()} must be {self.admits()}, not {register.text}", register.text)
        return self.decorate(word, register.text, is_number=False)

    def decorate(self, word: int, text: str, is_number: bool) -> str:
        present = self.modifier_bits and [name for name, mask in self.modifier_bits if word & mask]
        if not present:
            return text
        if "abs" in present:
            return f"-|{text}|" if "neg" in present else f"|{text}|"
        return f"{present[0]}({text})" if is_number or present == ["sext"] else f"-{text}"

    def choices(self, is_allowed: IsAllowed) -> list[str]:
        takes_scalars = not self.implied and is_allowed(_SOME_SGPR)
        lacking = "s" * (not takes_scalars) + "a" * (not self.gpu.has("mai-insts"))
        return [self._choice(bank, is_allowed) for bank in self.registers.banks if bank not in lacking]

    def _choice(self, bank: str, is_allowed: IsAllowed) -> str:
        registers, name = self.registers, _BANK_NAMES[bank]
        words = registers.words
        count = f"{words} {name}s" if words > 1 else f"{'a' if bank == 'v' else 'an'} {name}"
        if bank == "s":
            return count + ("" if words == 1 else " from an even one" if words == 2 else " from a multiple of 4")
        half = ".l" if registers.has_halves else ""
        is_even = self.is_even or register_text(bank, 1, words, half) not in registers.texts
        is_even |= words == 1 and not is_allowed(VECTOR | _SOME_ODD_VGPR)
        is_low = register_text(bank, 128, words, half) not in registers.texts
        return count + " half (.l or .h)" * bool(half) + " from an even one" * is_even + f" below {bank}128" * is_low

    def settings(self, word: int) -> dict[str, Setting]:
        return {}

    def admits(self) -> str:
        return self.offer(lambda _: True)

    def offer(self, is_allowed: IsAllowed) -> str:
        modifiers = " and ".join(name for name, mask in self.modifier_bits if mask)
        choices = ["null"] if self.is_null else self.choices(is_allowed)
        return one_of(choices) + (f" (with {modifiers})" if modifiers else "")

    def plainest(self) -> int:
        return self.bits.put(0 if self.registers.banks == "s" else VECTOR)

    def samples(self, position: int) -> Iterable[str]:
        registers = self.registers
        step = registers.words if registers.words <= 2 else -(-registers.words // 4) * 4
        half = ".l" if registers.has_halves else ""
        for bank in registers.banks:
            suffix = "" if bank == "s" else half
            yield from (register_text(bank, (position + n) * step % 96, registers.words, suffix) for n in range(2))
        yield from ("null", "m0") if registers.banks == "s" else ()

    def shape(self) -> frozenset[str]:
        width = "h" if self.registers.has_halves else self.registers.words
        return frozenset(f"{bank}{self.registers.words if bank == 's' else width}" for bank in self.registers.banks)


class LaneBits(RegisterOperand, kind="condition"):
    """A mask with a bit for each lane, so its width follows the wave size."""

    takes_inline_values = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        # An SDWA compare writes vcc unless a bit says that the register is given.
        self.is_sdwa = bool(site.operand and site.operand.type == "OPERAND_SDWA_VOPC_DST")

    def value(self, word: int) -> int:
        value = super().value(word)
        if self.is_sdwa:
            return value ^ _SDWA_EXPLICIT if value & _SDWA_EXPLICIT else self.gpu.names["register"].values["vcc"]
        return value

    def encode_register(self, register: SpeltRegister) -> int:
        if self.is_sdwa:
            return 0 if register.text in ("vcc", "vcc_lo") else self.bits.put(register.value | _SDWA_EXPLICIT)
        return super().encode_register(register)

    def offer(self, is_allowed: IsAllowed) -> str:
        return f"{super().offer(is_allowed)} or {'vcc_lo' if self.gpu.wave == 32 else 'vcc'} in wave{self.gpu.wave}"

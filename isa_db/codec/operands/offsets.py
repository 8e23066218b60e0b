"""The offsets of memory instructions."""

from collections.abc import Iterable

from isa_db.codec.operands.modifiers import Integer
from isa_db.codec.operands.piece import Piece, Placed, Site, plain_integer
from isa_db.codec.reader import SymbolScope
from isa_db.codec.settings import Setting, zero_by_default
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError
from isa_db.isa.bits import ones, signed
from isa_db.isa.facts import Fact


class Offset(Integer, kind="offset"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.width = self.bits.held.bit_length()
        self.is_signed = site.subject.format == "VBUFFER"
        # LLVM takes 16 bits even where a buffer instruction has 12.
        self.high = self.bits.held >> 1 if self.is_signed else 0xFFFF

    def number(self, word: int) -> int:
        return signed(self.bits.get(word), self.width) if self.is_signed else self.bits.get(word)


class FlatOffset(Offset, kind="flat_offset"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.is_signed = site.subject.has_any("FlatGlobal", "FlatScratch") or self.gpu.has("gfx12-insts")
        self.width = self.gpu.limits.get("flat_offset_bits", 1)
        self.high = ones(self.width - 1) if self.gpu.has("flat-inst-offsets") else 0
        self.low = -self.high - 1 if self.is_signed else 0

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if term.key == "inst_offset" and term.argument:
            return self.read(term.read_argument(scope))
        return super().place(term, scope)


class ScalarOffset(Piece, kind="scalar_offset"):
    """A bare number, or offset:N after a register."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        is_buffer = Fact.SCALAR_BUFFER in site.subject.facts
        self.width = self.gpu.limits["scalar_offset_bits"]
        self.is_signed = self.gpu.has("gfx9-insts")
        self.high = ones(self.width - self.is_signed)
        self.low = -self.high - 1 if self.is_signed and not is_buffer else 0

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if self.keyword:
            value = term.read_argument(scope).integer() if term.key == self.keyword and term.argument else None
        else:
            value = plain_integer(term, scope)
        if value is not None and not self.low <= value <= self.high:
            raise EncodeError(f"the offset must be in {self.low:#x}..{self.high:#x}, not {value:#x}")
        return None if value is None else self.bits.put(value)

    def number(self, word: int) -> int:
        value = self.bits.get(word) & ones(self.width)
        return signed(value, self.width) if self.is_signed else value

    def show(self, word: int) -> str:
        return f"offset:{self.number(word):#x}" if self.keyword else hex(self.number(word))

    def reads_back(self, word: int, text: str) -> bool:
        return self.low <= (value := self.number(word)) and self.bits.put(value) == word & self.mask

    def settings(self, word: int) -> dict[str, Setting]:
        return {"offset": zero_by_default(self.number(word))}

    def admits(self) -> str:
        return f"{'offset:' if self.keyword else 'an offset in '}{self.low:#x}..{self.high:#x}"

    def samples(self, position: int) -> Iterable[str]:
        return [self.show(self.bits.put(self.low + 16 if self.low > 0 else 16))]


class ScalarLiteralOffset(ScalarOffset, kind="scalar_literal_offset"):
    """GFX7's offset that is too large for the first word."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.low, self.width, self.high = self.high + 1, self.bits.held.bit_length(), self.bits.held

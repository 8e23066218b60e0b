"""The plain numbers of scalar instructions."""

from collections.abc import Iterable

from isa_db.codec.constants import inline_constants
from isa_db.codec.operands.piece import Piece, Placed, Site, plain_integer
from isa_db.codec.reader import SymbolScope
from isa_db.codec.settings import Setting
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError
from isa_db.isa.bits import Bits, fits, signed
from isa_db.isa.facts import Fact

_VERSION = 0xFF


class Immediate(Piece, kind="immediate"):
    """Any number; LLVM keeps what fits."""

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        value = plain_integer(term, scope)
        return None if value is None else self.put(value)

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        constants = inline_constants("i32", self.gpu.has("inv-2pi-inline-imm"), False)
        code = constants.code(value)
        return hex(value) if code is None else constants.texts[code]

    def reads_back(self, word: int, text: str) -> bool:
        return "." not in text  # a float is printed as a single, but read as a double

    def admits(self) -> str:
        return f"a {self.bits.held.bit_length()}-bit number"


class Sixteen(Piece, kind="signed16"):
    """A 16-bit number, signed or not."""

    is_exact = True
    low, high = -0x8000, 0xFFFF

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.names_version = Fact.NAMES_VERSION in site.subject.facts

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        value = plain_integer(term, scope)
        if value is not None and not self.low <= value <= self.high:
            raise EncodeError(f"expected a number in {self.low}..65535, not {value}")
        return None if value is None else self.put(value)

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        return (self.names_version and self._version(value)) or hex(value)

    def _version(self, value: int) -> str | None:
        names = self.gpu.names["version"]
        options = {name: bit for name, bit in names.values.items() if bit > _VERSION and value & bit}
        if value & ~_VERSION != sum(options.values()):
            return None
        text = names.name(value & _VERSION) or str(value & _VERSION)
        for count, name in enumerate(sorted(options, key=options.__getitem__)):
            text = f"({text})|{name}" if count else f"{text}|{name}"
        return text

    def admits(self) -> str:
        return f"a number in {self.low}..65535"


class UnsignedSixteen(Sixteen, kind="unsigned16"):
    low = 0


class EndCode(UnsignedSixteen, kind="end_code"):
    def show(self, word: int) -> str:
        return str(self.bits.get(word) or "")


def branch_distance(bits: Bits, word: int) -> int:
    """In bytes, from the start of the branch."""
    return 4 + 4 * signed(bits.get(word), 16)


class Branch(Piece, kind="branch"):
    is_exact = True

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if term.expression is None or term.modifiers or term.is_float:
            return None
        value = scope.evaluate(term.expression)
        if value is None:
            if len(term.expression) > 1:
                raise EncodeError("a branch takes a label or a known number, not an expression of labels")
            return Placed(0, unresolved=term.expression)
        if not fits(value, 16):
            raise EncodeError(f"a branch reaches -32768..32767 words, not {value}")
        return self.bits.put(value)

    def show(self, word: int) -> str:
        return str(self.bits.get(word))

    def settings(self, word: int) -> dict[str, Setting]:
        return {self.role: Setting(signed(self.bits.get(word), 16))}

    def admits(self) -> str:
        return "a label, or -32768..32767 words from the next instruction"

    def samples(self, position: int) -> Iterable[str]:
        return ["4"]

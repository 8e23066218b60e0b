"""What every operand syntax provides: reading a term into bits, and printing those bits again."""

from collections.abc import Callable, Iterable
from typing import ClassVar, NamedTuple

from isa_db.codec.constants import Literal
from isa_db.codec.expression import Expression
from isa_db.codec.reader import Reader, SymbolScope
from isa_db.codec.settings import Setting
from isa_db.codec.subject import Subject
from isa_db.codec.terms import Term, read_terms
from isa_db.errors import EncodeError
from isa_db.isa.bits import Bits
from isa_db.isa.machine import NamedOperand
from isa_db.sources.parts import AssemblerClass


class Placed(NamedTuple):
    """A term's bits, where there is more to say than the bits."""

    bits: int
    fixed: int = 0  # bits that no other term may give another value
    literal: Literal | None = None
    warning: str | None = None
    unresolved: Expression | None = None  # what the caller must fill in


class InvalidBitsError(Exception):
    """An operand's bits mean nothing. `reading` is the most likely text."""

    def __init__(self, cause: str, reading: str) -> None:
        super().__init__(cause)
        self.cause = cause
        self.reading = reading


class Site(NamedTuple):
    """One slot of one record."""

    subject: Subject
    assembler_class: AssemblerClass
    operand: NamedOperand | None
    foldable: frozenset[str]  # the modifiers ("float", "int") that some form of the mnemonic takes


IsAllowed = Callable[[int], bool]
KINDS: dict[str, type["Piece"]] = {}


class Piece:
    """The syntax of one slot.

    Pieces with equal attributes are one object, and share a table on disk. So an attribute must be hashable, and its
    `repr` must tell it from any other.
    """

    is_exact: ClassVar[bool] = False  # whatever `show` prints, `place` turns back into the same bits

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            KINDS[kind] = cls

    def __init__(self, site: Site) -> None:
        self.gpu = site.subject.gpu
        self.keyword = site.assembler_class.keyword or ""
        self.role = site.operand.name if site.operand else self.keyword
        self.bits = site.subject.bits(self.role) if site.operand else Bits()
        self.mask = self.bits.mask  # the bits that `show` accounts for
        self.default = 0 if site.assembler_class.is_optional else None  # the bits where the term is left out

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        """The term's bits; None if it is not this kind of operand. Raises EncodeError for a wrong value."""
        raise NotImplementedError

    def show(self, word: int) -> str:
        """The text, which is empty where it would be left out. Raises InvalidBitsError."""
        raise NotImplementedError

    def settings(self, word: int) -> dict[str, Setting]:
        """What the bits mean, as named numbers. They depend only on the bits of `mask`."""
        return {self.keyword or self.role: Setting(self.bits.get(word), word & self.mask == self.default)}

    def admits(self) -> str:
        """What may be written here, in plain words."""
        raise NotImplementedError

    def offer(self, is_allowed: IsAllowed) -> str:
        """As `admits`, without the values that the instruction's rules refuse."""
        return self.admits()

    def plainest(self) -> int:
        """The bits that are least likely to break a rule."""
        return self.default or 0

    def samples(self, position: int) -> Iterable[str]:
        """Texts to try when making an example, the plainest first."""
        return [""] if self.default is not None else [self.show(self.bits.put(1))]

    def shape(self) -> frozenset[str]:
        """Two pieces whose shapes have nothing in common never take the same term."""
        return frozenset({self.keyword or "number"})

    def sure_text(self, word: int) -> str | None:
        """As `show`, but None unless the text gives the same bits again."""
        text = self.show(word)
        return text if self.reads_back(word, text) else None

    def reads_back(self, word: int, text: str) -> bool:
        """Whether `text`, which `show` gave for `word`, gives the same bits again."""
        if self.is_exact:
            return True
        if not text:
            return self.default == word & self.mask
        scope = SymbolScope(self.gpu, {})
        try:
            terms = read_terms(text, 0, scope)
            placed = self.place(terms[0], scope) if len(terms) == 1 else None
        except EncodeError:
            return False
        if isinstance(placed, Placed):
            return placed.bits == word & self.mask and not placed.literal and not placed.unresolved
        return placed == word & self.mask

    def put(self, value: int) -> int | Placed:
        """The value's bits, with a warning where LLVM too would drop some, but silently."""
        bits, held = self.bits.put(value), self.bits.held
        if value & ~held and not -((held + 1) >> 1) <= value < 0:
            kept = f"keeps only {value & held:#x} of {value:#x}" if held else "has no bits here and is dropped"
            return Placed(bits, warning=f"{self.keyword or self.role} {kept}")
        return bits


class Keyed(Piece):
    """A modifier written keyword:argument."""

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if term.key != self.keyword or not term.argument:
            return None
        reader = term.read_argument(scope)
        placed = self.read(reader)
        reader.finish()
        return placed

    def read(self, reader: Reader) -> int | Placed:
        raise NotImplementedError


def written_number(term: Term, scope: SymbolScope) -> int | None:
    """An integer's value or a float's bits as a double; None while a symbol in it is unknown."""
    assert term.expression
    if term.is_float:
        return (term.expression[0].value % (1 << 64)) ^ ((len(term.expression) > 1) << 63)
    return scope.require(term.expression, 1) if term.modifiers else scope.evaluate(term.expression)


def plain_integer(term: Term, scope: SymbolScope) -> int | None:
    """The value of a term that is a known number. A lone unknown name is no number: it may be a modifier."""
    if term.expression is None or not term.modifiers <= {"lit"}:
        return None
    value = written_number(term, scope)
    return scope.require(term.expression, 1) if value is None and len(term.expression) > 1 else value


def listed(values: Iterable[object]) -> str:
    return f"[{','.join(map(str, values))}]"


def one_of(names: Iterable[str], most: int = 8) -> str:
    *others, last = names = list(names) or ["nothing"]
    if len(names) > most:
        return f"{', '.join(names[: most - 1])}, ... {last}"
    return f"{', '.join(others)} or {last}" if others else last

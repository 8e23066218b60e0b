"""One match row, compiled: fits terms to its slots and makes the bytes."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

from isa_db.codec.compiler import Compiler
from isa_db.codec.constants import Literal
from isa_db.codec.encoded import Encoded, Fixup, FixupKind
from isa_db.codec.operands.buffer_format import BufferFormat
from isa_db.codec.operands.graphics import ExportSource, compress_export
from isa_db.codec.operands.immediates import Branch
from isa_db.codec.operands.piece import Piece, Placed
from isa_db.codec.reader import SymbolScope, undefined_symbol
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError, did_you_mean
from isa_db.isa.bits import spans
from isa_db.isa.machine import UsableRow
from isa_db.isa.memo import MOST_ENTRIES

_NO_FIT = -1
_MOST_SURPLUS = 6
Fits = dict[str, int | Placed]
"""What each text has given in one piece so far."""


class Mismatch(NamedTuple):
    """Why a term does not fit a form."""

    has_cause: bool
    position: int  # of the term
    column: int
    message: str  # with {} for what is expected, if that is given
    expected: str | None = None


def _no_fits(_: Piece) -> Fits:
    return {}


def _learn(piece: Piece, fits: Fits, term: Term, scope: SymbolScope) -> int | Placed:
    scope.was_consulted = term.is_symbolic
    try:
        placed = piece.place(term, scope)
    except EncodeError:
        placed = None
    placed = _NO_FIT if placed is None else placed
    if not scope.was_consulted:
        if len(fits) >= MOST_ENTRIES:
            fits.clear()
        fits[term.text] = placed
    return placed


class Form:
    def __init__(self, compiler: Compiler, row: UsableRow, foldable: frozenset[str]) -> None:
        self._compiler = compiler
        self._row = row
        self._foldable = foldable
        self.record = row.record
        self.is_widest = row.variant == 1
        # A pair that breaks VOPD's rules may still be VOPD3.
        self.gives_way = row.record.format == "VOPD" and compiler.gpu.has("gfx1250-insts")

    @cached_property
    def pieces(self) -> list[Piece]:
        compiler = self._compiler
        self._template = compiler.template(self.record)
        self._base = compiler.gpu.fixed_bits(self.record)
        self._size = self._template.subject.layout.size
        pieces = [piece for _, piece in compiler.pieces(self._template.subject, self._row.slot_list_id, self._foldable)]
        formats = [partial(each.arrange, index=n) for n, each in enumerate(pieces) if isinstance(each, BufferFormat)]
        self._arrange: Callable[[list[Term]], list[Term] | None] | None = formats[0] if formats else None
        self._exports = [piece for piece in pieces if isinstance(piece, ExportSource)]
        return pieces

    @cached_property
    def _slots(self) -> list[tuple[Piece, Fits, int | None]]:
        return [(piece, self._template.subject.shared(_no_fits, piece), piece.default) for piece in self.pieces]

    def needed_keywords(self) -> set[str]:
        """The tokens and modifiers that a line must have. Finding them compiles nothing."""
        classes = (slot.assembler_class for slot in self._compiler.gpu.slots[self._row.slot_list_id])
        return {each.keyword for each in classes if each.keyword and not each.is_optional and each.kind != "carry"}

    def encode(self, terms: list[Term], scope: SymbolScope) -> Encoded | None:
        """None if the terms do not fit. Raises EncodeError if they fit but break a rule."""
        slots = self._slots
        if self._arrange:
            terms = self._arrange(terms) or [Term()]
        word = self._base
        extras: list[tuple[Term, Placed]] = []
        waiting = iter(terms)
        term = next(waiting, None)
        for piece, fits, default in slots:
            if term:
                placed = fits.get(term.text)
                if placed is None:
                    placed = _learn(piece, fits, term, scope)
                if placed != _NO_FIT:
                    if isinstance(placed, int):
                        word |= placed
                    else:
                        word |= placed.bits
                        extras.append((term, placed))
                    term = next(waiting, None)
                    continue
            if default is None:
                return None
            word |= default
        if term:
            return None
        if self._exports:
            word = compress_export(self._exports, word)
        for check in self._template.checks:
            if violation := check(word):
                raise EncodeError(violation.message, self._column_of(violation.role, terms, scope))
        if extras:
            return self._encode_extras(word, extras)
        return Encoded(word.to_bytes(self._size, "little"), self.record.name)

    def _encode_extras(self, word: int, extras: list[tuple[Term, Placed]]) -> Encoded:
        literal: Literal | None = None
        fixups: list[Fixup] = []
        offset = self._template.subject.literal_lsb // 8
        for index, (term, placed) in enumerate(extras):
            for earlier, other in extras[:index] if placed.fixed else ():
                if (placed.bits ^ other.bits) & placed.fixed & other.fixed:
                    raise EncodeError(self._describe_clash(earlier, term), term.start + 1)
            if placed.literal:
                if literal and (literal != placed.literal or fixups or placed.unresolved):
                    raise EncodeError(
                        "an instruction holds one literal, but this has two different ones", term.start + 1
                    )
                literal = placed.literal
            if placed.unresolved:
                place = (FixupKind.LITERAL, offset, placed.literal.size) if placed.literal else self._branch_place()
                fixups.append(Fixup(*place, placed.unresolved, term.start + 1))
        size = max(self._size, offset + literal.size) if literal else self._size
        word |= literal.value << (8 * offset) if literal else 0
        warnings = tuple([placed.warning for _, placed in extras if placed.warning])
        return Encoded(word.to_bytes(size, "little"), self.record.name, warnings, tuple(fixups))

    def _branch_place(self) -> tuple[FixupKind, int, int]:
        ((lsb, width),) = spans(next(piece.mask for piece in self.pieces if isinstance(piece, Branch)))
        return FixupKind.BRANCH, lsb // 8, width // 8

    def _describe_clash(self, earlier: Term, term: Term) -> str:
        if self.record.format == "VOPD":
            return f"one destination must be even and the other odd, unlike {earlier.text} and {term.text}"
        return f"{term.text} contradicts {earlier.text}"

    def _walk(self, terms: list[Term], scope: SymbolScope) -> tuple[dict[str, Term], list[Mismatch]]:
        """`encode` again, slowly: the term of each role, and why the terms do not fit."""
        pieces = self.pieces
        if self._arrange and (arranged := self._arrange(terms)) is None:
            culprit = next(term for term in terms if term.key == "format")
            return {}, [
                Mismatch(True, terms.index(culprit), culprit.start + 1, "format belongs after the offset register")
            ]
        terms = arranged or terms if self._arrange else terms
        taken: dict[str, Term] = {}
        index = 0
        mismatches: list[Mismatch] = []
        for piece in pieces:
            term = terms[index] if index < len(terms) else None
            try:
                if term and piece.place(term, scope) is not None:
                    taken[piece.role] = term
                elif piece.default is None:
                    mismatches.append(self._expected(piece, terms, index, scope))
                    if not term or term.key:
                        continue
                else:
                    continue
            except EncodeError as error:
                mismatches.append(Mismatch(True, index, terms[index].start + error.column, error.message))
            index += 1
        return taken, mismatches + [
            self._unexpected(terms, each, scope) for each in range(index, len(terms))[:_MOST_SURPLUS]
        ]

    def _expected(self, piece: Piece, terms: list[Term], index: int, scope: SymbolScope) -> Mismatch:
        if index == len(terms):
            end = terms[-1].start + len(terms[-1].text) if terms else 0
            return Mismatch(False, index, end + 1, "too few operands: expected {}", piece.admits())
        term = terms[index]
        if term.text in scope.gpu.all_register_names and not term.register:
            return Mismatch(True, index, term.start + 1, f"{scope.gpu.name} has no register {term.text}")
        if term.text.isidentifier() and "lower case" in (hint := undefined_symbol(scope.gpu, term.text)):
            return Mismatch(True, index, term.start + 1, hint)
        return Mismatch(False, index, term.start + 1, f"expected {{}}, not {term.text}", piece.admits())

    def _unexpected(self, terms: list[Term], index: int, scope: SymbolScope) -> Mismatch:
        term = terms[index]
        modifiers = [piece for piece in self.pieces if piece.default is not None and piece.keyword and piece.admits()]
        for piece in modifiers:
            if _learn(piece, {}, term, scope) != _NO_FIT:
                order = " ".join("cache-policy" if each.role == "cpol" else each.keyword for each in modifiers)
                return Mismatch(
                    True, index, term.start + 1, f"{term.text} is repeated or out of order; the order is: {order}"
                )
        if term.register or not (term.key or term.members or term.text.isidentifier()):
            return Mismatch(False, index, term.start + 1, f"too many operands: {term.text}")
        offer = did_you_mean(term.key or term.text, (piece.keyword for piece in modifiers))
        message = f"{self.record.mnemonic} takes no {term.key or term.text} on {scope.gpu.name} in this form{offer}"
        return Mismatch(False, index, term.start + 1, message)

    def _column_of(self, role: str, terms: list[Term], scope: SymbolScope) -> int:
        term = self._walk(terms, scope)[0].get(role)
        return term.start + 1 if term else 1

    def explain(self, terms: list[Term], scope: SymbolScope) -> list[Mismatch]:
        return self._walk(terms, scope)[1]

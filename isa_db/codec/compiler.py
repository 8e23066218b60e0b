"""Turns a record's rows into pieces and checks, once for all the records that share those rows."""

from collections.abc import Hashable

import isa_db.codec.operands  # noqa: F401 (registers the kinds)
from isa_db.codec.operands.piece import KINDS, Piece, Site
from isa_db.codec.operands.register import RegisterOperand
from isa_db.codec.rules import OTHER_RULES, SELECTING_RULES
from isa_db.codec.subject import Subject
from isa_db.errors import IsadbError
from isa_db.isa.machine import BoundSlot, Machine, RealEntry, Traits
from isa_db.isa.memo import Memo


class Template:
    """All that records with the same traits have in common."""

    def __init__(self, compiler: "Compiler", traits: Traits) -> None:
        self.subject = subject = Subject(compiler.gpu, traits)
        self.printed = compiler.pieces(subject, traits.syntax_id)
        self.registers = {piece.role: piece for _, piece in self.printed if isinstance(piece, RegisterOperand)}
        self.selectors = [check for rule in SELECTING_RULES if (check := rule(subject, self.registers))]
        self.checks = self.selectors + [check for rule in OTHER_RULES if (check := rule(subject, self.registers))]

    def is_broken_by(self, word: int) -> bool:
        return any(check(word) for check in self.checks)


class Compiler:
    def __init__(self, gpu: Machine) -> None:
        self.gpu = gpu
        self._templates = Memo[Traits, Template](lambda traits: Template(self, traits))
        self._pieces: dict[tuple[object, ...], Piece] = {}
        self._piece_lists: dict[Hashable, list[tuple[BoundSlot, Piece]]] = {}

    def template(self, record: RealEntry) -> Template:
        return self._templates[self.gpu.traits[record]]

    def refused_modifiers(self, record: RealEntry) -> set[str]:
        """The classes of its optional slots that take nothing on this GPU. Only those slots are compiled."""
        subject = Subject(self.gpu, self.gpu.traits[record])
        optional = (slot for slot in self.gpu.slots[record.syntax_id] if slot.assembler_class.is_optional)
        return {slot.assembler_class.name for slot in optional if not self._piece(subject, slot, frozenset()).admits()}

    def pieces(
        self, subject: Subject, slot_list_id: int, foldable: frozenset[str] = frozenset()
    ) -> list[tuple[BoundSlot, Piece]]:
        key = (subject, slot_list_id, foldable)
        if key not in self._piece_lists:
            # An attribute's channel is written, and so is handled, with the attribute.
            slots = [slot for slot in self.gpu.slots[slot_list_id] if slot.assembler_class.kind != "channel"]
            self._piece_lists[key] = [(slot, self._piece(subject, slot, foldable)) for slot in slots]
        return self._piece_lists[key]

    def _piece(self, subject: Subject, slot: BoundSlot, foldable: frozenset[str]) -> Piece:
        """The slot's piece. A record's forms share it, unless they differ in which modifiers fold into a literal."""
        foldable = foldable if slot.assembler_class.constants == "literal" else frozenset()
        key = (slot.assembler_class.name, slot.operand, foldable)
        if key not in subject.pieces:
            subject.pieces[key] = self._make_piece(subject, slot, foldable)
        piece: Piece = subject.pieces[key]
        return piece

    def _make_piece(self, subject: Subject, slot: BoundSlot, foldable: frozenset[str]) -> Piece:
        kind = KINDS.get(slot.assembler_class.kind or "")
        if kind is None:
            raise IsadbError(f"this isadb has no syntax for the operand class {slot.assembler_class.name}")
        operand = None if slot.operand is None else subject.operands[slot.operand]
        piece = kind(Site(subject, slot.assembler_class, operand, foldable))
        return self._pieces.setdefault((kind, *vars(piece).values()), piece)

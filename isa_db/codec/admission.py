"""What each place of a line takes, less what the instruction's rules always refuse there."""

from collections.abc import Iterator
from functools import partial

from isa_db.codec.compiler import Template
from isa_db.codec.encoded import Admitted
from isa_db.codec.operands.piece import Piece
from isa_db.codec.rules.rule import Check


def admitted_by(template: Template) -> Iterator[Admitted]:
    """What each operand takes, found by trying its values while the others keep their plainest ones.

    The rules that only choose among records are not applied.
    """
    plainest = 0
    for _, piece in template.printed:
        plainest |= piece.plainest()
    checks = template.checks[len(template.selectors) :]
    for slot, piece in template.printed:
        text = piece.offer(partial(_is_allowed, checks, plainest, piece))
        if text and (slot.operand is not None or piece.mask):
            yield Admitted(piece.role, slot.assembler_class.name, text, piece.default is not None)


def _is_allowed(checks: list[Check], plainest: int, piece: Piece, value: int) -> bool:
    """Whether the operand may have this value. A rule that the other operands already break is ignored."""
    word = (plainest & ~piece.bits.mask) | piece.bits.put(value)
    return not any(check(word) and not check(plainest) for check in checks)

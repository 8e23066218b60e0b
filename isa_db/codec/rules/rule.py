"""What a rule is."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from isa_db.codec.operands.register import RegisterOperand
from isa_db.codec.subject import Subject


class Violation(NamedTuple):
    message: str
    role: str = ""  # the operand to point at
    ignored: int = 0  # the bits at fault, if the hardware ignores them and only LLVM objects


Check = Callable[[int], Violation | None]
"""Judges an instruction's bits."""

Shortcut = tuple[int, int, int, int]
"""A mask, a value, and the fewest and the most bits of that mask that may differ from the value."""

_NO_SHORTCUT: Shortcut = 0, 0, 1, 1  # never holds

Registers = Mapping[str, RegisterOperand]
"""A record's register and source operands, by role."""

Restriction = Callable[[Subject, Registers], Check | None]
"""Gives the check for a record, or None where the rule cannot be broken."""


class ShortenedCheck:
    """A check that surely passes if all its shortcuts hold. They are plain data, so they can be stored."""

    def __init__(self, check: Check, shortcuts: list[Shortcut]) -> None:
        self._check = check
        self.shortcuts = shortcuts

    def __call__(self, word: int) -> Violation | None:
        for mask, bits, fewest, most in self.shortcuts:
            if not fewest <= ((word & mask) ^ bits).bit_count() <= most:
                return self._check(word)
        return None


def shortcuts_of(check: Check) -> list[Shortcut]:
    return check.shortcuts if isinstance(check, ShortenedCheck) else [_NO_SHORTCUT]

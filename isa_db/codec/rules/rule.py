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

Registers = Mapping[str, RegisterOperand]
"""A record's register and source operands, by role."""

Restriction = Callable[[Subject, Registers], Check | None]
"""Gives the check for a record, or None where the rule cannot be broken."""

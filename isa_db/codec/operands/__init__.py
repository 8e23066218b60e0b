"""The syntax of each kind of operand, its parsing beside its printing. Importing a module registers its kinds."""

from isa_db.codec.operands import (
    buffer_format,
    cache_policy,
    events,
    graphics,
    halves,
    immediates,
    lanes,
    macros,
    modifiers,
    offsets,
    register,
    source,
)

__all__ = [
    "buffer_format",
    "cache_policy",
    "events",
    "graphics",
    "halves",
    "immediates",
    "lanes",
    "macros",
    "modifiers",
    "offsets",
    "register",
    "source",
]

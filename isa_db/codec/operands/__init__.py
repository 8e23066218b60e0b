"""The syntax of each kind of operand, its parsing beside its printing. Importing a module registers its kinds."""

from isa_db.codec.operands import graphics, halves, immediates, lanes, macros, memory, modifiers, register, source

__all__ = ["graphics", "halves", "immediates", "lanes", "macros", "memory", "modifiers", "register", "source"]

"""The operand of s_wait_event, as LLVM writes it from release 23 on."""

from isa_db.codec.operands.macros import SymbolicImmediate
from isa_db.codec.reader import Reader


class WaitEvent(SymbolicImmediate, kind="wait_event"):
    """A GPU has one named bit in it."""

    kind = "wait_event"

    def read(self, reader: Reader) -> int:
        reader.expect("{")
        if reader.take("}"):
            return 0
        name, bits = self.read_part_name(reader)
        reader.expect(":")
        value = bits.put(reader.integer_in(0, bits.held, name))
        reader.expect("}")
        return value

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        fitting = (f"{{ {name}: {bits.get(value)} }}" for name, bits in self.parts.items() if not value & ~bits.mask)
        return next(fitting, hex(value))

    def admits(self) -> str:
        return "".join(f"{{ {name}: 0 or 1 }}, or " for name in self.parts) + "a number"

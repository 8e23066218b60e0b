"""Immediates with named parts: counters, delays, hardware registers and messages."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import or_
from typing import ClassVar

from isa_db.codec.operands.immediates import Sixteen
from isa_db.codec.operands.piece import InvalidBitsError, Placed, one_of
from isa_db.codec.reader import Reader, SymbolScope
from isa_db.codec.settings import Setting, zero_by_default
from isa_db.codec.terms import Term
from isa_db.errors import did_you_mean
from isa_db.isa.bits import Bits, name_bits

# For the messages that have operations, the kind of symbol that names those.
_OPERATIONS = {"MSG_GS": "gs_operation", "MSG_GS_DONE": "gs_operation", "MSG_SYSMSG": "system_operation"}


class SymbolicImmediate(Sixteen):
    """Written by its parts, or as one number."""

    is_exact = False
    low = 0
    kind: ClassVar[str] = ""
    remark: ClassVar[str] = ""  # what else a reader needs to work out the bits

    @property
    def parts(self) -> dict[str, Bits]:
        return self.gpu.counters[self.kind]

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if not term.key or term.argument:
            return super().place(term, scope)
        reader = Reader(term.text, scope)
        value = self.read(reader)
        reader.finish()
        return self.put(value)

    def read(self, reader: Reader) -> int:
        raise NotImplementedError

    def describe_parts(self) -> str:
        return ", ".join(f"{name} in {name_bits(bits.mask)}" for name, bits in self.parts.items()) + self.remark

    def read_part_name(self, reader: Reader, suffix: str = "") -> tuple[str, Bits]:
        start, name = reader.skip_blanks(), reader.name()
        if name.removesuffix(suffix) not in self.parts:
            offer = did_you_mean(name, self.parts) or f"; it has {', '.join(self.parts)}"
            reader.fail(f"{self.gpu.name} has no {name or 'such part'} here{offer}", start)
        return name, self.parts[name.removesuffix(suffix)]

    def open(self, reader: Reader, name: str) -> None:
        if not reader.take_call(name):
            reader.fail(f"expected {self.admits()}")


class Waitcnt(SymbolicImmediate, kind="waitcnt"):
    """A counter that is not named has its highest value, which waits for nothing."""

    kind = "waitcnt"
    remark = "; a counter that is left out is all ones"
    low, high = -(1 << 63), 1 << 63
    saturating = "_sat"
    may_repeat = True

    def unnamed(self) -> int:
        return sum(bits.mask for bits in self.parts.values())

    def read(self, reader: Reader) -> int:
        value, seen = self.unnamed(), set()
        while True:
            start = reader.skip_blanks()
            name, bits = self.read_part_name(reader, self.saturating)
            if name in seen and not self.may_repeat:
                reader.fail(f"{name} is given twice", start)
            seen.add(name)
            reader.expect("(")
            if name in self.parts:
                count = reader.integer_in(0, bits.held, name)
            elif not 0 <= (count := reader.integer()) <= bits.held:
                count = bits.held
            reader.expect(")")
            value = (value & ~bits.mask) | bits.put(count)
            if not (reader.take("&") or reader.take(",")) and reader.at_end():
                return value

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        waited = {name: bits for name, bits in self.parts.items() if bits.get(value) != bits.held}
        return " ".join(f"{name}({bits.get(value)})" for name, bits in (waited or self.parts).items())

    def settings(self, word: int) -> dict[str, Setting]:
        value = self.bits.get(word)
        return {name: Setting(bits.get(value), bits.get(value) == bits.held) for name, bits in self.parts.items()}

    def admits(self) -> str:
        return " ".join(f"{name}(0..{bits.held})" for name, bits in self.parts.items())

    def samples(self, position: int) -> Iterable[str]:
        return [f"{next(iter(self.parts))}(0)"]


class Depctr(Waitcnt, kind="depctr"):
    kind = "depctr"
    low, high = -0x8000, 0xFFFF
    saturating = ""
    may_repeat = False

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        return hex(value) if value & ~self.unnamed() else super().show(word)


class Delay(SymbolicImmediate, kind="delay"):
    kind = "delay"
    low, high = -(1 << 63), 1 << 63

    def read(self, reader: Reader) -> int:
        value = 0
        while True:
            name, bits = self.read_part_name(reader)
            reader.expect("(")
            value |= bits.put(reader.symbol(name.rstrip("01"), name))
            reader.expect(")")
            if not reader.take("|"):
                return value

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        given = {name: bits.get(value) for name, bits in self.parts.items() if bits.get(value)}
        names = {name: self.gpu.names[name.rstrip("01")].name(each) for name, each in given.items()}
        if reserved := [name for name in names if not names[name]]:
            raise InvalidBitsError(f"{reserved[0]} {given[reserved[0]]} is reserved", hex(value))
        return " | ".join(f"{name}({symbol})" for name, symbol in names.items()) or "0"

    def settings(self, word: int) -> dict[str, Setting]:
        values = {name: bits.get(self.bits.get(word)) for name, bits in self.parts.items()}
        return {
            name: zero_by_default(each, self.gpu.names[name.rstrip("01")].name(each)) for name, each in values.items()
        }

    def admits(self) -> str:
        return "instid0(DEPENDENCY) | instskip(SAME, NEXT or SKIP_1..4) | instid1(DEPENDENCY)"


class HardwareRegister(SymbolicImmediate, kind="hwreg"):
    kind = "hwreg"
    remark = "; the size is stored less one"
    _WHOLE = 32

    def read(self, reader: Reader) -> int:
        values = dict(self._read_braces(reader) if reader.take("{") else self._read_call(reader))
        parts = self.parts
        size = values.get("size", self._WHOLE)
        return (
            parts["id"].put(values.get("id", 0))
            | parts["offset"].put(values.get("offset", 0))
            | parts["size"].put(size - 1)
        )

    def _read_value(self, reader: Reader, name: str) -> tuple[str, int]:
        if name == "id":
            return name, reader.symbol_or_integer("hwreg", "hardware register", self.parts["id"].held)
        if name == "size":
            return name, reader.integer_in(1, self._WHOLE, "the width")
        return name, reader.integer_in(0, self._WHOLE - 1, name)

    def _read_call(self, reader: Reader) -> Iterator[tuple[str, int]]:
        self.open(reader, "hwreg")
        yield self._read_value(reader, "id")
        if not reader.take(")"):
            for name in ("offset", "size"):
                reader.expect(",")
                yield self._read_value(reader, name)
            reader.expect(")")

    def _read_braces(self, reader: Reader) -> Iterator[tuple[str, int]]:
        seen: set[str] = set()
        while not reader.take("}"):
            if seen:
                reader.expect(",")
            name, _ = self.read_part_name(reader)
            if name in seen:
                reader.fail(f"{name} is given twice", reader.position - len(name))
            seen.add(name)
            reader.expect(":")
            yield self._read_value(reader, name)

    def show(self, word: int) -> str:
        register, offset, size = (bits.get(self.bits.get(word)) for bits in self.parts.values())
        name = self.gpu.names["hwreg"].name(register) or register
        return f"hwreg({name}, {offset}, {size + 1})" if offset or size + 1 != self._WHOLE else f"hwreg({name})"

    def reads_back(self, word: int, text: str) -> bool:
        return True

    def settings(self, word: int) -> dict[str, Setting]:
        register, offset, size = (bits.get(self.bits.get(word)) for bits in self.parts.values())
        return {
            "hwreg": Setting(register, symbol=self.gpu.names["hwreg"].name(register)),
            "hwreg_offset": zero_by_default(offset),
            "hwreg_size": Setting(size + 1, size + 1 == self._WHOLE),
        }

    def admits(self) -> str:
        return "hwreg(HW_REG_* or 0..63), or hwreg(register, first bit 0..31, width 1..32)"

    def samples(self, position: int) -> Iterable[str]:
        return [self.show(self.bits.put(1 | self.parts["size"].mask))]


class Message(SymbolicImmediate, kind="message"):
    """A named message must be whole and valid; one given by number only has to fit."""

    kind = "message"

    def _arguments(self, name: str, operation: int) -> int | None:
        """How many arguments follow the name at most; None if the operation is invalid."""
        kind = _OPERATIONS.get(name)
        if kind is None:
            return None if operation else 0
        if not self.gpu.names[kind].name(operation) or (name == "MSG_GS" and not operation):
            return None
        return 2 if kind == "gs_operation" and operation else 1

    def read(self, reader: Reader) -> int:
        self.open(reader, "sendmsg")
        messages, start = self.gpu.names["message"], reader.skip_blanks()
        is_named = reader.peek_name() in messages.values
        values = [reader.symbol_or_integer("message", "message", self.parts["id"].held)]
        name = messages.name(values[0])
        if reader.take(","):
            kind = _OPERATIONS.get(name or "")
            values.append(
                reader.symbol_or_integer(kind, "operation", 7) if kind else reader.integer_in(0, 7, "the operation")
            )
            if reader.take(","):
                values.append(reader.integer_in(0, 3, "the stream"))
        reader.expect(")")
        if is_named and name:
            most = self._arguments(name, values[1] if len(values) > 1 else 0)
            if name in _OPERATIONS and (most is None or len(values) == 1):
                reader.fail(f"{name} needs one of its operations", start)
            if most is None or len(values) - 1 > most:
                reader.fail(f"{name} takes no {'stream here' if most else 'operation'}", start)
        return reduce(or_, map(Bits.put, self.parts.values(), values))

    def _split(self, value: int) -> tuple[int, int, int]:
        message, operation, stream = (bits.get(value) for bits in self.parts.values())
        if self.parts["id"].mask & self.parts["operation"].mask:  # a wider id has taken the operation's bits
            return message, 0, 0
        return message, operation, stream

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        message, operation, stream = self._split(value)
        name = self.gpu.names["message"].name(message)
        count = self._arguments(name, operation) if name else None
        if count is not None and (count == 2 or not stream):
            operation_name = self.gpu.names[_OPERATIONS[name or ""]].name(operation) if count else None
            return f"sendmsg({', '.join(map(str, [name, operation_name, stream][: count + 1]))})"
        parts = zip(self.parts.values(), (message, operation, stream), strict=True)
        is_whole = sum(bits.put(part) for bits, part in parts) == value
        return f"sendmsg({message}, {operation}, {stream})" if is_whole else str(value)

    def settings(self, word: int) -> dict[str, Setting]:
        message, operation, stream = self._split(self.bits.get(word))
        name = self.gpu.names["message"].name(message)
        kind = _OPERATIONS.get(name or "")
        return {
            "message": Setting(message, symbol=name),
            "message_operation": zero_by_default(operation, self.gpu.names[kind].name(operation) if kind else None),
            "message_stream": zero_by_default(stream),
        }

    def admits(self) -> str:
        return f"sendmsg({one_of(self.gpu.names['message'].values, 4)}[, operation[, stream]]), or a number"


class IndexMode(SymbolicImmediate, kind="index_mode"):
    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if term.expression and not term.modifiers:
            return self.put(Reader(term.text, scope).integer_in(0, 15, "the index mode"))
        return super().place(term, scope)

    def read(self, reader: Reader) -> int:
        self.open(reader, "gpr_idx")
        value = 0
        while not reader.take(")"):
            if value:
                reader.expect(",")
            start, mode = reader.skip_blanks(), reader.symbol("index_mode", "index mode")
            if value & mode:
                reader.fail("this index mode is given twice", start)
            value |= mode
        return value

    def show(self, word: int) -> str:
        value, modes = self.bits.get(word), self.gpu.names["index_mode"].values
        names = [name for name, bit in modes.items() if value & bit]
        return hex(value) if value > sum(modes.values()) else f"gpr_idx({','.join(names)})"

    def settings(self, word: int) -> dict[str, Setting]:
        value, modes = self.bits.get(word), self.gpu.names["index_mode"].values
        return {"gpr_idx": Setting(value, entries=tuple(int(bool(value & bit)) for bit in sorted(modes.values())))}

    def admits(self) -> str:
        return f"gpr_idx(any of {','.join(self.gpu.names['index_mode'].values)}), or 0..15"

"""Registers as they are written, and their numbers."""

import re
from typing import NamedTuple

from isa_db.codec.reader import Reader
from isa_db.isa.machine import Machine, RegisterSet
from isa_db.isa.memo import Memo

# The bits of an operand's value above the register's number.
VECTOR = 1 << 8
ACCUMULATOR = 1 << 9
HIGH_HALF = 1 << 10

_LAST_VECTOR_REGISTER = 255
_FIRST_READ_ONLY_CODE = 128
_VCC = ("vcc_lo", "vcc_hi")
_WIDTHS = {
    "v": (*range(1, 13), 16, 32),
    "a": (*range(1, 13), 16, 32),
    "s": (*range(1, 13), 16),
    "ttmp": (1, 2, 4, 8, 16),
}
_match_numbered = re.compile(r"(v|s|ttmp|acc|a)(?:([0-9]{1,9})(\.[lh])?(?![\w.$?])|[ \t]*(?=\[))").match
_split_numbered = re.compile(r"(s|ttmp)(\d+)").fullmatch
_match_half = re.compile(r"[ \t]*(\.[lh])(?![\w.$?])").match


class SpeltRegister(NamedTuple):
    text: str  # as LLVM prints it
    value: int
    bank: str = ""  # "v", "a", "s", "ttmp", or nothing for one with a name of its own
    first: int = 0
    words: int = 1

    @property
    def is_inline_value(self) -> bool:
        """A read-only value such as src_scc, which may stand wherever an inline constant may."""
        return not self.bank and (
            self.text == "null" or (self.value >= _FIRST_READ_ONLY_CODE and "lds" not in self.text)
        )


def register_text(bank: str, first: int, words: int, half: str = "") -> str:
    return f"{bank}{first}{half}" if words == 1 else f"{bank}[{first}:{first + words - 1}]"


def sees_register(reader: Reader) -> bool:
    return bool(_match_numbered(reader.text, reader.skip_blanks())) or reader.sees("[") or _sees_named(reader)


def _sees_named(reader: Reader) -> bool:
    name = reader.peek_name()
    return name in reader.scope.gpu.all_register_names


def read_register(reader: Reader) -> SpeltRegister:
    start = reader.skip_blanks()
    if reader.take("["):
        return _read_list(reader, start)
    if found := _match_numbered(reader.text, start):
        reader.position = found.end()
        bank = "a" if found[1] == "acc" else found[1]
        first, words, half = (int(found[2]), 1, found[3] or "") if found[2] else _read_range(reader)
        return _numbered(reader, start, bank, first, words, half)
    if not _sees_named(reader):
        reader.fail("expected a register")
    names, written = reader.scope.gpu.names["register"], reader.peek_name()
    value = reader.symbol("register", "register")
    return SpeltRegister(written if written in names.printed[value] else names.printed[value][0], value)


def _read_range(reader: Reader) -> tuple[int, int, str]:
    reader.expect("[")
    start = reader.skip_blanks()
    first = last = reader.integer_in(0, 0xFFFF, "a register's number")
    if reader.take(":"):
        last = reader.integer_in(0, 0xFFFF, "a register's number")
    reader.expect("]")
    if last < first:
        reader.fail("a range of registers must ascend", start)
    half = _match_half(reader.text, reader.position) if first == last else None
    reader.position = half.end() if half else reader.position
    return first, last - first + 1, half[1] if half else ""


def _read_list(reader: Reader, start: int) -> SpeltRegister:
    members: list[SpeltRegister] = []
    while not members or reader.take(","):
        position = reader.skip_blanks()
        if reader.sees("[") and reader.text.count("[", start, position) > 8:
            reader.fail("lists of registers nest too deeply")
        member = read_register(reader)
        if member.words != 1:
            reader.fail("a list holds single 32-bit registers", position)
        bank = members[0].bank if members and members[0].bank == "s" and member.text in _VCC else member.bank
        if members and (bank, member.value) != (members[0].bank, members[-1].value + 1):
            reader.fail("the registers of a list must be consecutive and of one kind", position)
        members.append(member)
    reader.expect("]")
    first = members[0]
    if first.bank and not members[-1].bank:  # from LLVM 23 on, the last SGPRs and VCC make tuples
        return SpeltRegister(f"[{','.join(each.text for each in members)}]", first.value, words=len(members))
    if first.bank:
        return _numbered(reader, start, first.bank, first.first, len(members), "")
    if len(members) == 1:
        return first
    pair = first.text.removesuffix("_lo")
    if len(members) > 2 or pair == first.text or pair not in reader.scope.gpu.names["register"].values:
        reader.fail("these registers form no pair", start)
    return SpeltRegister(pair, first.value)


def _numbered(reader: Reader, start: int, bank: str, first: int, words: int, half: str) -> SpeltRegister:
    if problem := why_missing(reader.scope.gpu, bank, first, words):
        reader.fail(problem, start)
    if bank in ("v", "a"):
        value = first | VECTOR | (ACCUMULATOR if bank == "a" else 0) | (HIGH_HALF if half == ".h" else 0)
    else:
        value = reader.scope.gpu.names["register"].values[f"{bank}{first}"]
    return SpeltRegister(register_text(bank, first, words, half), value, bank, first, words)


def why_missing(gpu: Machine, bank: str, first: int, words: int) -> str | None:
    """Why the GPU has no such run of registers, if it has none."""
    last = first + words - 1
    if words not in _WIDTHS[bank]:
        return f"no operand takes {words} {bank} registers"
    if bank in ("v", "a"):
        # Where there are more than 256, a tuple may begin below v256 and end above it.
        highest = first if bank == "v" and gpu.has("1024-addressable-vgprs") else last
        return f"{register_text(bank, first, words)} runs past {bank}255" if highest > _LAST_VECTOR_REGISTER else None
    step = min(4, 1 << (words - 1).bit_length())
    if first % step:
        return f"{register_text(bank, first, words)} must start at a multiple of {step}"
    names = gpu.names["register"].values
    if f"{bank}{last}" not in names:
        count = sum(name.removeprefix(bank).isdigit() for name in names)
        return f"{register_text(bank, first, words)} runs past {bank}{count - 1}, the last on {gpu.name}"
    return None


class Numbering:
    """What each value means in an operand of one class, whether or not the class has that register."""

    def __init__(self, key: tuple[Machine, RegisterSet]) -> None:
        self._gpu, self._class = key
        self.registers = Memo(self._register)
        self.problems = Memo(self._problem)

    def __repr__(self) -> str:
        return f"Numbering({self._gpu}, {self._class})"

    def _register(self, value: int) -> SpeltRegister | None:
        words = self._class.words
        if value & VECTOR:
            bank, first = "a" if value & ACCUMULATOR else "v", value & 0xFF
            half = (".h" if value & HIGH_HALF else ".l") if self._class.has_halves else ""
            return SpeltRegister(register_text(bank, first, words, half), value, bank, first, words)
        if not (names := self._gpu.names["register"].printed.get(value)):
            return None
        if numbered := _split_numbered(names[0]):
            bank, first = numbered[1], int(numbered[2])
            if words > 2 and (listed := self._as_list(value, words)) in self._class.texts:
                return SpeltRegister(listed, value, words=words)
            return SpeltRegister(register_text(bank, first, words), value, bank, first, words)
        return SpeltRegister(next((name for name in names if name in self._class.texts), names[0]), value)

    def _as_list(self, value: int, words: int) -> str:
        """How a tuple that ends in VCC is written."""
        printed = self._gpu.names["register"].printed
        return f"[{','.join(max(printed.get(each, ['']), key=len) for each in range(value, value + words))}]"

    def _problem(self, register: SpeltRegister) -> str | None:
        """Why the GPU has no such tuple, for a register of a bank that the class has."""
        if not register.bank or register.bank.replace("ttmp", "s") not in self._class.banks:
            return None
        return why_missing(self._gpu, register.bank, register.first, register.words)

"""An instruction for each record that LLVM can print and decode, with a different register in every operand."""

import re
from functools import cache

from isa_db.sources.definitions import Mode, Register
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.records import Record, Tables

DPP8_MARK = 0xE9  # what LLVM keeps in a DPP8 instruction's fi operand; fi:1 makes it 0xEA
_ALL_EXPORTS = 0xF
_ROW_SHARE = 0x150  # the only control that 64-bit operations take
_NUMBERED = re.compile(r"([vsa])\[?(\d+)(?::(\d+)\]|\.l)?")


def add_register_texts(raw: RawTarget, tables: Tables) -> list[Register]:
    (carrier,) = (record.number for record in tables.records if record.name == "S_SETPC_B64_vi")
    questions = (f"print {carrier} r{number}" for number in range(1, len(raw.registers)))
    registers = []
    for register, line in zip(tables.registers, raw.ask(["use gfx900", *questions])[1:], strict=True):
        # A VGPR past v255 prints as its low bits, with its own name in a comment.
        found = re.search(r"/\*(v[\d\[][^*]*)\*/", line or "") or re.match(r"\s*\S+ ([^/\s]+)", line or "")
        registers.append(register._replace(text=found[1] if found else None))
    return registers


class Samples:
    def __init__(self, tables: Tables) -> None:
        self.numbers = {register.name: number for number, register in enumerate(tables.registers, 1)}
        self._texts = {register.name: register.text or "" for register in tables.registers}
        self._classes = {each.name: each for each in tables.register_classes}
        self._pick = cache(self._next_register)

    def operands(self, record: Record, mode: Mode) -> tuple[list[str], dict[str, int]]:
        """The operands in the probe's notation, and the operand that each register's text stands for."""
        words: list[str] = []
        owners = {}
        taken = {"v": 0, "s": 0, "a": 0}
        roles = {operand.name for operand in record.operands or ()}
        # An offset of zero would be read as the form without one.
        numbers = {"offset": 4, "en": _ALL_EXPORTS, "dpp_ctrl": _ROW_SHARE, "fi": DPP8_MARK if "dpp8" in roles else 0}
        for index, operand in enumerate(record.operands or ()):
            if operand.tied_to is not None:
                words.append(words[operand.tied_to])
            elif operand.register_class:
                name, bank, end = self._pick(operand.register_class, mode.hw_mode, **taken)
                taken[bank] = end
                words.append(f"r{self.numbers[name]}")
                owners[self._texts[name]] = index
            else:
                words.append(f"i{numbers.get(operand.name or '', 0)}")
        return words, owners

    def _next_register(self, class_name: str, hw_mode: int, **taken: int) -> tuple[str, str, int]:
        """A free aligned register of the class, a vector one if possible; its bank, and where that is free again."""
        variants = dict(self._classes[class_name].variants)
        members = self._classes[variants.get(hw_mode, class_name)].registers or ()
        free = [
            ("vas".index(found[1]), int(found[2]), int(found[3] or found[2]) + 1, name)
            for name in members
            if (found := _NUMBERED.fullmatch(self._texts[name])) and int(found[2]) >= taken[found[1]]
            if int(found[2]) % 2 == 0
        ]
        bank, _, end, name = min(free, default=(0, 0, taken["v"], members[0]))  # a class of special registers only
        return name, "vas"[bank], end

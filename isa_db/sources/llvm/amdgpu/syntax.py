"""Links the places of a line of assembly to a record's operands, by reading what LLVM prints."""

import re
from collections.abc import Mapping

from isa_db.sources.parts import Slot
from isa_db.sources.records import Record
from isa_db.tsv import Row

_WORD = re.compile(r"(,? *)(::|\[|\]|[\w.]+(?:\[[^\]]*\]|\([^)]*\)|:\[[^\]]*\]|:\w+)?)")
_CARRIES = {"vcc": "VCC", "vcc_lo": "VCC_LO"}
_TOKENS = ("token", "carry")


class UnknownSyntaxError(Exception):
    """The classes of a match row are not all known, or do not line up with what LLVM prints."""


class PrintedSample:
    def __init__(self, record: Record, text: str, owners: Mapping[str, int]) -> None:
        """`owners` gives the operand that each register in `text` stands for."""
        self._record = record
        self.name, _, rest = re.sub(r"/\*.*?\*/", "", text).strip().partition(" ")
        self._words: list[tuple[str, str]] = _WORD.findall(f" {rest}")
        self._registers = [owners[word] for _, word in self._words if word in owners]

    def link(self, classes: list[Row]) -> tuple[Slot, ...]:
        """A match row's slots: registers in the order that they are printed, the others by role."""
        operands = self._record.operands or ()
        registers = list(self._registers)
        free = [index for index, each in enumerate(operands) if index not in registers and each.tied_to is None]
        slots = []
        for each in classes:
            operand = None
            if not each["kind"]:
                raise UnknownSyntaxError
            if roles := each["roles"].split():
                fitting = [index for role in (*roles, None) for index in free if operands[index].name == role]
                if fitting:
                    operand = fitting[0]
                    free.remove(operand)
            elif each["kind"] not in _TOKENS:
                if not registers:
                    raise UnknownSyntaxError
                operand = registers.pop(0)
            slots.append(Slot(each["name"], operand))
        return tuple(slots)

    def printed_slots(self, classes: list[Row]) -> tuple[Slot, ...]:
        """The same with their separators, and with the vcc that LLVM prints although no row has it."""
        # What is left out when it has its default value cannot be lined up with the sample.
        words = [(gap, word) for gap, word in self._words if not re.match(r"\w+:", word)]
        slots: list[Slot] = []

        def take_carries() -> None:
            while words and words[0][1] in _CARRIES:
                gap, word = words.pop(0)
                slots.append(Slot(_CARRIES[word], None, gap))

        for each, slot in zip(classes, self.link(classes), strict=True):
            if each["kind"] == "carry":
                continue
            take_carries()
            is_named = bool(each["keyword"]) and each["kind"] != "token"
            if each["kind"] == "channel":
                slots.append(slot)
            else:
                slots.append(slot._replace(prefix=" " if is_named or not words else words.pop(0)[0]))
        take_carries()
        # A buffer's format is matched before soffset and printed after it.
        for index in [index for index, slot in enumerate(slots) if slot.assembler_class == "FORMAT"]:
            slots[index : index + 2] = slots[index + 1], slots[index]
        return tuple(slots)

"""Bits that the hardware ignores, and that other assemblers fill in their own way.

Text cannot hold them, so source has them in a comment, by the hardware's names: `; isadb: unused src2=0x100`.
"""

import re
from collections import Counter
from functools import cached_property

from isa_db.codec.compiler import Template
from isa_db.errors import EncodeError
from isa_db.isa.bit_fields import INLINE_ZERO, HardwareField, bit_fields, ignored_bits
from isa_db.isa.bits import ones
from isa_db.isa.machine import RealEntry

_match_setting = re.compile(r"(\w+)=(0x[0-9a-f]{1,8}|[0-9]{1,9})").fullmatch


class UnusedFields:
    """Of one record."""

    def __init__(self, template: Template, record: RealEntry) -> None:
        self._template = template
        self._record = record
        layout, gpu = template.subject.layout, template.subject.gpu
        ignored = ignored_bits(gpu.catalog, record, gpu.configuration.mode_id)
        self.mask = ones(8 * layout.size) & ~(layout.mask & ~ignored)
        for _, piece in template.printed:
            self.mask &= ~piece.mask
        self.value = gpu.fixed_bits(record) & self.mask  # what the assembler writes

    @cached_property
    def _fields(self) -> dict[str, HardwareField]:
        """The fields by name. If several share a name, as `reserved` does, each gets its lowest bit's number added."""
        gpu = self._template.subject.gpu
        fields = bit_fields(gpu.catalog, self._record, gpu.configuration.mode_id)
        counts = Counter(field.name for field in fields)
        return {field.name + (str(field.lsb) if counts[field.name] > 1 else ""): field for field in fields}

    def _in_word(self, word: int) -> int:
        """The unused bits of this word: those of the record, and those that its operands make meaningless."""
        violations = (check(word) for check in self._template.checks)
        return self.mask | sum({violation.ignored for violation in violations if violation})

    def describe(self, word: int, changed: int, unused: int) -> str:
        """Text such as `src2=0x100` for each field that has `changed` bits. It shows only the `unused` bits."""
        found = {name: field for name, field in self._fields.items() if field.mask & changed}
        return " ".join(f"{name}={(word & unused & field.mask) >> field.lsb:#x}" for name, field in found.items())

    def is_usual(self, word: int, changed: int) -> bool:
        """Whether some LLVM writes these bits: an unused source is zeros before release 23, and inline 0 since."""
        return all(
            field.is_unused_source and (word & field.mask) >> field.lsb in _fillers(field)
            for field in self._fields.values()
            if field.mask & changed
        )

    def apply(self, word: int, settings: str) -> tuple[int, list[str]]:
        """The word with these settings, and a warning for each that has no place in it, as after an edit."""
        warnings = []
        for setting in settings.lower().split():
            if not (found := _match_setting(setting)):
                raise EncodeError(f"expected a field and its value, as in src2=0x80, not {setting[:40]!a}")
            field, value = self._fields.get(found[1]), int(found[2], 16 if "x" in found[2] else 10)
            if field and value >> field.width:
                raise EncodeError(f"{found[1]} has {field.width} bits, and {found[2]} does not fit")
            wanted = value << field.lsb if field else 0
            if room := field.mask & self._in_word(word | wanted) if field else 0:
                word = (word & ~room) | (wanted & room)
            else:
                warnings.append(f"this instruction has no unused field {found[1]}, so the comment does not set it")
        return word, warnings


def _fillers(field: HardwareField) -> tuple[int, ...]:
    """The values that some LLVM writes into this unused field. None writes zeros in a scale prefix's third source."""
    return (0, INLINE_ZERO) if field.name.startswith("src") else (INLINE_ZERO,)

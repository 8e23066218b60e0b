"""What a compute wave finds in its registers as it starts."""

from collections.abc import Iterable, Mapping
from enum import StrEnum, auto
from string import digits
from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration

USER_SGPR_COUNT = "user_sgpr_count"


class Placement(StrEnum):
    USER = auto()
    SYSTEM = auto()
    FIXED = auto()
    TRAP = auto()


class InitialRule(NamedTuple):
    """See the view `initial_registers`."""

    position: int
    name: str
    placement: str
    register: str | None
    registers: int
    lsb: int | None
    width: int | None
    enabled_by: str | None
    least: int | None
    meaning: str

    @property
    def fields(self) -> list[str]:
        return (self.enabled_by or "").split()

    @property
    def place(self) -> str:
        """In words, for any kernel."""
        if self.register:
            where = InitialValue(self.name, *_split(self.register), self.registers, self.lsb, self.width).text
        elif self.placement == Placement.SYSTEM:
            where = f"{_bits_text(self.lsb, self.width)}a system SGPR"
        else:
            where = f"{self.registers} user SGPRs" if self.registers > 1 else "a user SGPR for each word"
        if self.placement == Placement.TRAP:
            return f"{where}, for the trap handler"
        least = f" {self.least}" if (self.least or 1) > 1 else ""
        return f"{where}, with {' or '.join(self.fields)}{least}" if self.fields else where

    def is_enabled(self, descriptor: Mapping[str, int]) -> bool:
        return not self.fields or any(descriptor.get(field, 0) >= (self.least or 1) for field in self.fields)


class InitialValue(NamedTuple):
    """Where one kernel gets a value."""

    name: str
    file: str  # s, v or ttmp; or the name of a special register, such as exec
    first: int | None  # None for a special register
    registers: int
    lsb: int | None  # None where it takes whole registers
    width: int | None

    @property
    def text(self) -> str:
        """As in `s[0:1]` or `bits 31:16 of ttmp7`."""
        if self.first is None:
            return self.file
        numbers = self.first if self.registers == 1 else f"[{self.first}:{self.first + self.registers - 1}]"
        return f"{_bits_text(self.lsb, self.width)}{self.file}{numbers}"


def _split(register: str) -> tuple[str, int | None]:
    file = register.rstrip(digits)
    return file, int(register.removeprefix(file)) if file != register else None


def _bits_text(lsb: int | None, width: int | None) -> str:
    """What stands before a register's name to tell a part of it."""
    if lsb is None or width is None:
        return ""
    return f"bit {lsb} of " if width == 1 else f"bits {lsb + width - 1}:{lsb} of "


def initial_rules(catalog: Catalog, configuration: Configuration) -> list[InitialRule]:
    rows = catalog.curated_rows("initial_register", ", ".join(InitialRule._fields), configuration)
    return sorted(map(InitialRule._make, rows))


def initial_values(rules: Iterable[InitialRule], descriptor: Mapping[str, int]) -> list[InitialValue]:
    """For a kernel whose descriptor has these values. The first of a name is in its usual place."""
    values = []
    next_user = 0
    system: dict[str | None, int] = {}  # by the field that enables the SGPR
    for rule in rules:
        if not rule.is_enabled(descriptor):
            continue
        file, count = "s", rule.registers
        first: int | None
        if rule.placement == Placement.USER:
            count *= descriptor[rule.fields[0]]
            first, next_user = next_user, next_user + count
        elif rule.placement == Placement.SYSTEM:
            first = system.setdefault(rule.enabled_by, descriptor.get(USER_SGPR_COUNT, next_user) + len(system))
        else:
            file, first = _split(rule.register or "")
        values.append(InitialValue(rule.name, file, first, count, rule.lsb, rule.width))
    return values

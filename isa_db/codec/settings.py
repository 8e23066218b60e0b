"""An instruction's modifiers and immediates as numbers, so that nothing has to read its text."""

from typing import NamedTuple

_SELECTED_WIDTHS = {"BYTE": 8, "WORD": 16, "DWORD": 32}


class Setting(NamedTuple):
    number: int  # signed where the hardware takes it so; of a list, its entries packed with the first lowest
    is_default: bool = False  # it has the value that it gets when it is not written
    symbol: str | None = None  # the value's name: HW_REG_MODE, SCOPE_DEV, row_shl
    entries: tuple[int, ...] = ()  # of a list, such as op_sel or quad_perm


class Selection(NamedTuple):
    """Some bits of a register."""

    lsb: int
    width: int


def zero_by_default(number: int, symbol: str | None = None) -> Setting:
    return Setting(number, not number, symbol)


class Settings(dict[str, Setting]):
    """By name, each setting that the instruction has room for, whether or not it is written."""

    def number(self, name: str, absent: int = 0) -> int:
        return self[name].number if name in self else absent

    def symbol(self, name: str) -> str | None:
        return self[name].symbol if name in self else None

    def entry(self, name: str, index: int, absent: int = 0) -> int:
        entries = self[name].entries if name in self else ()
        return entries[index] if index < len(entries) else absent

    def is_given(self, name: str) -> bool:
        """Whether it is there, with another value than its default."""
        return name in self and not self[name].is_default

    def has(self, condition: str) -> bool:
        """For the curated tables: `glc` holds if that is given, and `dst_sel:DWORD` if it has that value."""
        name, _, value = condition.partition(":")
        if not value:
            return self.is_given(name)
        return name in self and value in (self[name].symbol, str(self[name].number))

    def selection(self, name: str) -> Selection | None:
        """The bits that one of SDWA's dst_sel, src0_sel and src1_sel picks."""
        if not (symbol := self.symbol(name)):
            return None
        unit, _, index = symbol.partition("_")
        return Selection(int(index or 0) * _SELECTED_WIDTHS[unit], _SELECTED_WIDTHS[unit])

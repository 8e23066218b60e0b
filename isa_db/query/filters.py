"""The filters of a query, as the user wrote them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from isa_db.errors import IsadbError

NOT = "not:"
OR = " or "
_LONGEST_VALUE = 500
_MOST_VALUES = 100


class Filter(NamedTuple):
    """One filter. It holds when any of `values` does or, if negated, when none does."""

    option: str  # "writes"
    values: tuple[str, ...]
    is_negated: bool = False

    @property
    def text(self) -> str:
        return f"{NOT if self.is_negated else ''}{OR.join(self.values)}"

    def __str__(self) -> str:
        return f"--{self.option} {self.text}"


class Filters(NamedTuple):
    """The fields are in the order in which a command is written."""

    gpu: tuple[str, ...] = ()
    encoding: tuple[str, ...] = ()
    opcode: tuple[str, ...] = ()
    name: tuple[str, ...] = ()
    operand: tuple[str, ...] = ()
    flag: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    writes: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    wave: int | None = None
    mattr: str | None = None

    def parsed(self) -> list[Filter]:
        found = list(dict.fromkeys(_parse(option, text) for option, text in self._texts()))
        if sum(len(each.values) for each in found) > _MOST_VALUES:
            raise IsadbError(f"a query takes at most {_MOST_VALUES} values")
        return found

    def arguments(self) -> list[str]:
        """The options of `isadb query` that give these filters."""
        settings = [(option, str(value)) for option, value in (("wave", self.wave), ("mattr", self.mattr)) if value]
        pairs = list(self._texts())
        pairs[len(self.gpu) : len(self.gpu)] = settings
        return [word for option, text in pairs for word in (f"--{option}", text)]

    def adding(self, added: Filter) -> "Filters":
        texts = dict.fromkeys([*getattr(self, added.option), added.text])
        return self._replace(**{added.option: tuple(texts)})  # type: ignore[arg-type]

    def _texts(self) -> Iterator[tuple[str, str]]:
        for option, texts in zip(self._fields, self, strict=True):
            if isinstance(texts, tuple):
                yield from ((option, text) for text in texts)


def _parse(option: str, text: str) -> Filter:
    text = " ".join(text.split())
    if len(text) > _LONGEST_VALUE:
        raise IsadbError(f"--{option} takes at most {_LONGEST_VALUE} characters")
    if not text.isprintable():
        raise IsadbError(f"--{option} has a character that cannot be printed: {text!a}")
    is_negated = text.lower().startswith(NOT)
    values = tuple(re.split(OR, text[len(NOT) if is_negated else 0 :].strip(), flags=re.IGNORECASE))
    if not all(values):
        raise IsadbError(f"--{option} needs a value")
    if any(value.lower().startswith(NOT) for value in values):
        raise IsadbError(f"--{option} takes {NOT} once, at the start, where it negates the whole value")
    return Filter(option, values, is_negated)

"""A filter as SQL over a record `r` and its pseudo. The text is meant to be read, so it holds names and not ids."""

from collections.abc import Iterable
from typing import NamedTuple

MODE_AND_GPU = "JOIN mode m ON m.id = mode_id JOIN processor g ON g.id = processor_id"
_ITEMS_PER_LINE = 7


class Condition(NamedTuple):
    holds: str  # true for a record that is known to pass; false or NULL for any other
    unknown: str | None = None  # where `holds` is not true, whether that is only because the source does not say
    lacks: str = ""  # what the source does not say: "predicates"

    def negated(self) -> "Condition":
        """What is unknown stays so."""
        fails = f"{group(self.holds)} IS NOT TRUE"
        if not self.unknown:
            return self._replace(holds=fails)
        return self._replace(holds=f"{fails}\nAND NOT {group(self.unknown)}", unknown=self.undecided())

    def undecided(self) -> str:
        return f"{group(self.unknown)} AND {group(self.holds)} IS NOT TRUE" if self.unknown else "0"


def either(conditions: Iterable[Condition]) -> Condition:
    conditions = list(conditions)
    unknown = [each.unknown for each in conditions if each.unknown]
    lacks = " or ".join(dict.fromkeys(each.lacks for each in conditions if each.unknown))
    return Condition(any_of(each.holds for each in conditions), any_of(unknown) if unknown else None, lacks)


def any_of(clauses: Iterable[str]) -> str:
    """A clause may have AND at its top level, and so may the result. An OR is always in parentheses."""
    distinct = list(dict.fromkeys(clauses)) or ["0"]
    return distinct[0] if len(distinct) == 1 else group("\nOR ".join(distinct))


def group(clause: str) -> str:
    return "(\n  " + clause.replace("\n", "\n  ") + ")" if "\n" in clause else f"({clause})"


def quote(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def is_in(column: str, values: Iterable[str | int]) -> str:
    items = [quote(value) if isinstance(value, str) else str(value) for value in dict.fromkeys(values)]
    if len(items) == 1:
        return f"{column} = {items[0]}"
    lines = (", ".join(items[start : start + _ITEMS_PER_LINE]) for start in range(0, len(items), _ITEMS_PER_LINE))
    return f"{column} IN (" + ",\n  ".join(lines) + ")"


def within(column: str, select: str, where: str) -> str:
    return f"{column} IN " + group(f"{select}\nWHERE {where}")


def has_flag(column: str, flag: str) -> str:
    select = "SELECT flag_set_id FROM flag_set_member JOIN flag f ON f.id = flag_id"
    return within(column, select, is_in("f.name", [flag]))


def has_predicate(where: str) -> str:
    """The record needs a predicate `p` for which `where` holds."""
    select = "SELECT predicate_set_id FROM predicate_set_member JOIN predicate p ON p.id = predicate_id"
    return within("r.predicate_set_id", select, where)


def in_modes(where: str, column: str = "r.mode_set_id") -> str:
    """The set has a mode `m`, of processor `g`, for which `where` holds."""
    return within(column, f"SELECT mode_set_id FROM mode_set_member\n{MODE_AND_GPU}", where)


MAY_BE_REAL = f"{group(has_flag('r.flag_set_id', 'Pseudo'))} IS NOT TRUE"

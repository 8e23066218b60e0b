"""The hazards of an instruction: a line for each case, and in brief a line for each rule."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from os.path import commonprefix
from typing import NamedTuple

from isa_db.isa.hazards import Hazard, Hazards, Membership, Role


class HazardLine(NamedTuple):
    role: Role  # which of the two instructions this one is
    rule: str
    text: str
    brief: str | None = None  # the whole rule, on its first line, if the hardware needs it


class HazardLines:
    """Those of one GPU. Mnemonics of the same kinds share their lines."""

    def __init__(self, hazards: Hazards) -> None:
        self._hazards = hazards
        self._lines: dict[tuple[Membership, ...], tuple[HazardLine, ...]] = {}

    def of(self, mnemonic: str, lacking: Collection[str] = ()) -> tuple[HazardLine, ...]:
        """`lacking` are the modifiers that the instruction cannot have here."""
        kinds = tuple(_possible(self._hazards.memberships(mnemonic), lacking))
        if kinds not in self._lines:
            rules = defaultdict[tuple[Role, str], dict[str | None, list[Hazard]]](lambda: defaultdict(list))
            for role, hazard, only_as in self._hazards.involving(kinds):
                rules[role, hazard.name][only_as].append(hazard)
            self._lines[kinds] = tuple(
                HazardLine(role, name, text, None if number else _brief(cases))
                for (role, name), cases in rules.items()
                for number, text in enumerate(_case_texts(cases))
            )
        return self._lines[kinds]

    def restrictions_of(self, mnemonic: str, lacking: Collection[str] = ()) -> tuple[str, ...]:
        """What one instruction alone may not do."""
        kinds = {each.kind for each in _possible(self._hazards.memberships(mnemonic), lacking)}
        rules = (each for each in self._hazards.restrictions if each.kind in kinds and each.severity != "note")
        return tuple(dict.fromkeys(f"{each.description} ({each.name})" for each in rules))


def _possible(memberships: list[Membership], lacking: Collection[str]) -> Iterator[Membership]:
    for each in memberships:
        words = (each.condition or "").split()
        if not any(word in lacking for word in words):
            open_words = [word for word in words if word.removeprefix("!") not in lacking]
            yield each._replace(condition=" ".join(open_words) or None)


def _case_texts(cases: dict[str | None, list[Hazard]]) -> list[str]:
    texts = (text + _conditions(row, only_as) for only_as, rows in cases.items() for row, text in _texts(rows))
    return list(dict.fromkeys(texts))


def _texts(rows: list[Hazard]) -> list[tuple[Hazard, str]]:
    """A rule on matrix instructions has a row for each kind of them. Those become one text, with a range."""
    counts = sorted(row.wait_states for row in rows if row.wait_states)
    if len(rows) > 2 and len(counts) == len(rows) and (description := _of_any_matrix(rows)):
        return [(rows[0]._replace(doubt=None), f"{description}: {counts[0]} to {counts[-1]} wait states, by its kind")]
    return [(row, f"{row.description}: {row.requirement}" + (f" (`{row.fix}`)" if row.fix else "")) for row in rows]


def _of_any_matrix(rows: list[Hazard]) -> str | None:
    start = re.fullmatch(r"(.{10,}) an?\b.*", commonprefix([row.description for row in rows]))  # noqa: RUF071
    return start and f"{start[1]} a matrix instruction"


def _brief(cases: dict[str | None, list[Hazard]]) -> str | None:
    """The case that needs the most, of those in which the hardware can go wrong."""
    if not (rows := [row for each in cases.values() for row in each if row.severity == "error"]):
        return None
    worst = max(rows, key=lambda row: int(row.requirement.split()[0]) if row.requirement[0].isdigit() else 0)
    is_varied = len({row.description for row in rows}) > 1
    description = (is_varied and len(rows) > 2 and _of_any_matrix(rows)) or worst.description
    most = "up to " if len({row.requirement for row in rows}) > 1 else ""
    xnack = ", with xnack" if all(row.is_for_xnack for row in rows) else ""
    return f"{description}: {most}{worst.requirement.partition(', or ')[0]}{xnack}"


def _conditions(hazard: Hazard, only_as: str | None) -> str:
    conditions = [only_as and f"only as: {only_as}", hazard.is_for_xnack and "only with xnack"]
    return "".join(f"; {each}" for each in (*conditions, hazard.doubt) if each)

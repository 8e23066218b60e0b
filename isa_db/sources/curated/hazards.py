"""What the hardware does not check by itself, from data/hazards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, modes_of
from isa_db.tsv import Row, read_table

TARGETS = ("amdgpu",)

_ANY = "any"
_WAIT_STATE = "wait_state"
_CASE_CELLS = "name", "gpus", "first", "second", "count", "unit"
# A table of rules has only those of these columns that it uses.
_OPTIONAL_CELLS = dict.fromkeys(
    [
        *("or_after", "relation", "replaced_by", "excused_by", "through", "bounded_by", "is_for_xnack", "fix"),
        *("primed_by", "primed_registers", "unprimed_by"),
    ],
    "",
)


def expand(scope: RuleScope) -> Expansion:
    kinds = {row["kind"]: row["description"] for row in read_table("hazards/kinds") if row["description"]}
    members = list(in_all_modes(scope, _members(scope)))
    modes_of_kind: dict[str, frozenset[int]] = defaultdict(frozenset, {_ANY: scope.modes("")})
    for kind, modes in {(member["kind"], member["modes"]) for member in members}:
        modes_of_kind[kind] |= modes
    hazards = [
        row | {"modes": modes}
        for case in _cases()
        for row in _pairs(case, kinds)
        if (modes := scope.modes(case["gpus"]) & modes_of_kind[row["first"]] & modes_of_kind[row["second"]])
    ]
    restrictions = [
        {**rule, "modes": modes}
        for rule in read_table("hazards/restrictions")
        if (modes := scope.modes(rule["gpus"]) & modes_of_kind[rule["kind"]])
    ]
    return {
        "hazard_kind": [{"name": name, "description": description} for name, description in kinds.items()],
        "hazard_member": members,
        "hazard": hazards,
        "restriction": restrictions,
        "clause_member": list(in_all_modes(scope, scope.first_rules(read_table("hazards/clause_types")))),
    }


def in_all_modes(scope: RuleScope, rows: Iterable[CuratedRow]) -> Iterator[CuratedRow]:
    """For facts of a processor. They hold too for an instruction of another of its modes, such as v_mov_b16."""
    processors = [mode.processor for mode in scope.tables.modes]

    @cache
    def widened(modes: frozenset[int]) -> frozenset[int]:
        found = {processors[mode] for mode in modes}
        return frozenset(mode for mode, processor in enumerate(processors) if processor in found)

    return (row | {"modes": widened(row["modes"])} for row in rows)


def _members(scope: RuleScope) -> Iterator[CuratedRow]:
    for row in scope.every_rule(read_table("hazards/kinds")):
        if row["condition"].startswith("extension="):
            extension = row["condition"].split()[0].partition("=")[2]
            row["modes"] &= modes_of(each for each in scope.records[row["mnemonic"]] if each.extension == extension)
        if row["modes"]:
            yield row | {"pattern": None, "bits": None}


def _cases() -> Iterator[Row]:
    """A row without a description takes what it leaves out from the row above."""
    rule: Row = {}
    for row in read_table("hazards/rules"):
        rule = _OPTIONAL_CELLS | row if row["description"] else rule
        yield rule | {column: row[column] for column in _CASE_CELLS}


def _pairs(case: Row, kinds: dict[str, str]) -> Iterator[CuratedRow]:
    """A row for each first kind of the case with each second one."""
    alternatives = [term.split() for term in case["or_after"].split(",") if term]
    needs = [[case["count"], case["unit"]], *alternatives]
    for first, second in product(case["first"].split(), case["second"].split()):
        article = "an" if kinds[first].startswith("8") else "a"
        yield {
            **case,
            "first": first,
            "second": second,
            "relation": case["relation"] or "overlap",
            "needs": ", ".join(count if unit == _WAIT_STATE else f"{count} {unit}" for count, unit in needs),
            "wait_states": case["count"] if case["unit"] == _WAIT_STATE else None,
            "requirement": ", or ".join(_in_words(count, unit, kinds) for count, unit in needs),
            "description": case["description"].format(first=f"{article} {kinds[first]}"),
        }


def _in_words(count: str, unit: str, kinds: dict[str, str]) -> str:
    if unit.startswith("!"):
        return f"{count} instruction that is no {kinds[unit[1:]]}"
    return f"{count} {'wait state' if unit == _WAIT_STATE else kinds[unit]}{'' if count == '1' else 's'}"

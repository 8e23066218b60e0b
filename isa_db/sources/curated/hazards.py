"""The pairs of instructions that must be kept apart, from data/hazards."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import product

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, modes_of
from isa_db.tsv import Row, read_table

TARGETS = ("amdgpu",)

# A table of rules has only those of these columns that it uses.
_OPTIONAL_CELLS = dict.fromkeys(["relation", "replaced_by", "through", "bounded_by", "is_for_xnack", "fix"], "")


def expand(scope: RuleScope) -> Expansion:
    kinds = {row["kind"]: row["description"] for row in read_table("hazards/kinds") if row["description"]}
    members = list(_members(scope))
    modes_of_kind: dict[str, set[int]] = defaultdict(set)
    for kind, modes in {(member["kind"], member["modes"]) for member in members}:
        modes_of_kind[kind] |= modes
    hazards = [
        row | {"modes": modes}
        for rule in read_table("hazards/rules")
        for row in _pairs(_OPTIONAL_CELLS | rule, kinds)
        if (modes := scope.modes(rule["gpus"]) & modes_of_kind[row["first"]] & modes_of_kind[row["second"]])
    ]
    described = [{"name": name, "description": description} for name, description in kinds.items()]
    return {"hazard_kind": described, "hazard_member": members, "hazard": hazards}


def _members(scope: RuleScope) -> Iterator[CuratedRow]:
    """Hazards are those of a processor, so a member is one in all its modes."""
    processors = [mode.processor for mode in scope.tables.modes]

    @cache
    def widened(modes: frozenset[int]) -> frozenset[int]:
        found = {processors[mode] for mode in modes}
        return frozenset(mode for mode, processor in enumerate(processors) if processor in found)

    for row in scope.every_rule(read_table("hazards/kinds")):
        if row["extension"]:
            forms = (each for each in scope.records[row["mnemonic"]] if each.extension == row["extension"])
            row["modes"] &= modes_of(forms)
        if row["modes"]:
            yield row | {"modes": widened(row["modes"])}


def _pairs(rule: Row, kinds: dict[str, str]) -> Iterator[CuratedRow]:
    """A row for each first kind of the rule with each second one."""
    firsts = rule["first"].split()
    with_needs = zip(firsts, _needs_of_each(rule["needs"], len(firsts)), strict=True)
    for (first, needs), second in product(with_needs, rule["second"].split()):
        article = "an" if kinds[first].startswith("8") else "a"
        first_need = needs.partition(",")[0]
        yield {
            **rule,
            "first": first,
            "second": second,
            "relation": rule["relation"] or "overlap",
            "needs": needs,
            "wait_states": first_need if first_need.isdigit() else None,
            "requirement": ", or ".join(_in_words(term, kinds) for term in needs.split(", ")),
            "description": rule["description"].format(first=f"{article} {kinds[first]}"),
        }


def _needs_of_each(needs: str, count: int) -> list[str]:
    """`4 8 valu` for two kinds gives `4 valu` and `8 valu`."""
    words = needs.split()
    if count > 1 and all(word.isdigit() for word in words[:count]):
        return [" ".join([number, *words[count:]]) for number in words[:count]]
    return [needs] * count


def _in_words(term: str, kinds: dict[str, str]) -> str:
    count, _, kind = term.partition(" ")
    if kind.startswith("!"):
        return f"{count} instruction that is no {kinds[kind[1:]]}"
    return f"{count} {kinds[kind] if kind else 'wait state'}{'' if count == '1' else 's'}"

"""The wait counters, what raises them and what waits for them, from data/counters."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from isa_db.sources.curated.hazards import in_all_modes
from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    counters = scope.named_rules(read_table("counters/counters"))
    having: dict[str, frozenset[int]] = defaultdict(frozenset)
    for counter in counters:
        having[counter["name"]] |= counter["modes"]
    return {
        "wait_counter": counters,
        "raised_counter": list(_raises(scope, having)),
        "expert_counter": list(in_all_modes(scope, scope.every_rule(read_table("counters/expert")))),
        "counter_wait": list(_waits(scope, having)),
    }


def _raises(scope: RuleScope, having: dict[str, frozenset[int]]) -> Iterator[CuratedRow]:
    @cache
    def rules_of(families: str, modes: frozenset[int]) -> list[CuratedRow]:
        return [
            {**rule, "modes": covered}
            for family in families.split()
            for rule in read_table("counters/raises")
            if family in rule["families"].split()
            if (covered := having[rule["counter"]] & modes & scope.modes(rule["gpus"]))
        ]

    for member in scope.first_rules(read_table("counters/families")):
        yield from (member | rule for rule in rules_of(member["families"], member["modes"]))


def _waits(scope: RuleScope, having: dict[str, frozenset[int]]) -> Iterator[CuratedRow]:
    stated: dict[str, set[int]] = defaultdict(set)
    for row in scope.every_rule(read_table("counters/waits")):
        stated[row["mnemonic"]] |= row["modes"]
        for counter in row["counters"].split():
            if modes := having[counter] & row["modes"]:
                yield row | {"counter": counter, "modes": modes}
    for kind, counter, mask, all_modes in scope.tables.counters:
        mnemonic = f"s_{kind}"
        if counter in having and (modes := frozenset(all_modes) - stated[mnemonic]):
            place = {"operand": "simm16", "mask": mask, "is_implied": None}
            yield {"mnemonic": mnemonic, "modes": modes, "counter": counter, "origin": "LLVM", **place}

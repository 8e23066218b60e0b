"""What modifiers do and mean, from data/modifier_effects and data/modifiers.tsv."""

from collections import defaultdict

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, modes_of
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)

_KEYWORD_SYMBOLS = ("cache_policy", "scalar_cache_policy", "dpp_control")


def expand(scope: RuleScope) -> Expansion:
    return {"modifier_effect": _effects(scope), "modifier_meaning": _meanings(scope)}


def _effects(scope: RuleScope) -> list[CuratedRow]:
    """A modifier that is one of LLVM's symbols is described only where the assembler takes it."""
    taken: dict[str, set[int]] = defaultdict(set)
    for symbol in scope.tables.symbols:
        if symbol.kind in _KEYWORD_SYMBOLS:
            taken[symbol.name.partition(":")[0]].update(symbol.modes)
    rows = []
    for rule in read_table("modifier_effects"):
        modes = scope.modes(rule["gpus"])
        if modes := modes.intersection(taken.get(rule["modifier"], modes)):
            rows.append({**rule, "modes": modes})
    return rows


def _meanings(scope: RuleScope) -> list[CuratedRow]:
    """Of a modifier's rules the first that covers a mnemonic wins. It counts only where a record has the modifier."""
    keywords = {each.name: each.keyword for each in scope.tables.assembler_classes}

    def modes_with(mnemonic: str, modifier: str) -> frozenset[int]:
        return modes_of(
            record
            for record in scope.records[mnemonic]
            if any(keywords.get(slot.assembler_class or "") == modifier for slot in record.syntax or ())
        )

    rules = read_table("modifiers")
    return [
        row | {"modes": modes}
        for modifier in dict.fromkeys(rule["modifier"] for rule in rules)
        for row in scope.first_rules(rule for rule in rules if rule["modifier"] == modifier)
        if (modes := row["modes"] & modes_with(row["mnemonic"], modifier))
    ]

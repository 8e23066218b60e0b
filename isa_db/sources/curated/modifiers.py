"""What a modifier means on the instructions where its name misleads, from data/modifiers.tsv."""

from isa_db.sources.curated.scope import Expansion, RuleScope, modes_of
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    """Of a modifier's rules the first that covers a mnemonic wins. It counts only where a record has the modifier."""
    keywords = {each.name: each.keyword for each in scope.tables.assembler_classes}

    def modes_with(mnemonic: str, modifier: str) -> frozenset[int]:
        return modes_of(
            record
            for record in scope.records[mnemonic]
            if any(keywords.get(slot.assembler_class or "") == modifier for slot in record.syntax or ())
        )

    rules = read_table("modifiers")
    rows = [
        row | {"modes": modes}
        for modifier in dict.fromkeys(rule["modifier"] for rule in rules)
        for row in scope.first_rules(rule for rule in rules if rule["modifier"] == modifier)
        if (modes := row["modes"] & modes_with(row["mnemonic"], modifier))
    ]
    return {"modifier_meaning": rows}

"""Effects on control flow and on the choice of registers, from data/effects.tsv."""

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    return {"effect": scope.first_rules(read_table("effects"))}

"""Where an instruction does not do what its text suggests, from data/traps.tsv."""

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    return {"trap": scope.every_rule(read_table("traps"))}

"""The sizes of the hardware, from data/limits."""

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    return {"gpu_limit": scope.named_rules(read_table("limits"))}

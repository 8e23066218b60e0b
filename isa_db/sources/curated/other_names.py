"""The names that stand for one another across releases and GPUs."""

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(_: RuleScope) -> Expansion:
    return {
        "renamed_name": list(read_table("renamed_names")),
        "format_successor": list(read_table("format_successors")),
    }

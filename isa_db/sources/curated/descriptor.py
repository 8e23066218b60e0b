"""The fields of a kernel descriptor, from data/descriptor.tsv."""

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    return {"descriptor_field": [row | _default(row["default"]) for row in scope.named_rules(read_table("descriptor"))]}


def _default(cell: str) -> CuratedRow:
    """The cell is a number, a feature with its sign, or empty."""
    is_feature = cell.startswith(("+", "-"))
    return {"default_value": None if is_feature else cell, "default_feature": cell if is_feature else None}

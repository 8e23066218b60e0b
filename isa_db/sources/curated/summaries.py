"""What each instruction does, from data/summaries."""

from collections.abc import Iterator

from isa_db.sources.curated.name_parts import fill
from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    return {"summary": list(_rows(scope))}


def _rows(scope: RuleScope) -> Iterator[CuratedRow]:
    """A table without the columns `documented` and `origin` was written from the manuals."""
    for rule in scope.first_rules(read_table("summaries")):
        if row := fill(rule | {"summary": rule["summary"] + "{searched_width}"}, "summary"):
            origin = "model-written, from " + row.get("origin", "AMD's manuals")
            yield row | {"text": row["summary"], "is_documented": row.get("documented", True), "origin": origin}

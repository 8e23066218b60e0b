"""What each instruction does, from data/summaries."""

from collections import defaultdict
from collections.abc import Iterator

from isa_db.sources.curated.name_parts import fill
from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    return {"summary": list(_rows(scope))}


def _rows(scope: RuleScope) -> Iterator[CuratedRow]:
    """A table without the columns `documented` and `origin` was written from the manuals."""
    shared = defaultdict(list)
    for each in scope.every_rule(read_table("keywords")):
        shared[each["mnemonic"]].append(each)
    for rule in scope.first_rules(read_table("summaries")):
        fitting = (each for each in shared[rule["mnemonic"]] if each["modes"] & rule["modes"])
        keywords = " ".join(each["keywords"] for each in (rule, *fitting)).strip()
        if row := fill(rule | {"summary": rule["summary"] + "{searched_width}", "keywords": keywords}, "summary"):
            origin = "model-written, from " + row.get("origin", "AMD's manuals")
            yield row | {"text": row["summary"], "is_documented": row.get("documented", True), "origin": origin}

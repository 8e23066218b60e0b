"""What each instruction does, from data/summaries and data/ptx_summaries.tsv."""

import re
from collections.abc import Iterator

from isa_db.sources.curated.name_parts import fill
from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu", "nvptx")

_END_OF_PTX_WORD = re.compile(r"\.|::|$")


def expand(scope: RuleScope) -> Expansion:
    return {"summary": list(_of_ptx(scope) if scope.tables.target == "nvptx" else _of_amdgpu(scope))}


def _of_amdgpu(scope: RuleScope) -> Iterator[CuratedRow]:
    """A table without the columns `documented` and `origin` was written from the manuals."""
    for rule in scope.first_rules(read_table("summaries")):
        if row := fill(rule | {"summary": rule["summary"] + "{searched_width}"}, "summary"):
            origin = "model-written, from " + row.get("origin", "AMD's manuals")
            yield row | {"text": row["summary"], "is_documented": row.get("documented", True), "origin": origin}


def _of_ptx(scope: RuleScope) -> Iterator[CuratedRow]:
    """Every mnemonic gets a row with its base instruction's sentence, so that both targets are looked up alike."""
    rules = {rule["instruction"]: rule for rule in read_table("ptx_summaries")}
    unknown = dict.fromkeys(["modes", "is_documented"])
    for mnemonic in sorted({record.mnemonic for record in scope.tables.records if record.mnemonic}):
        starts = [mnemonic[: end.start()] for end in _END_OF_PTX_WORD.finditer(mnemonic)]
        if rule := next((rules[start] for start in reversed(starts) if start in rules), None):
            yield {**rule, **unknown, "mnemonic": mnemonic, "text": rule["summary"], "origin": "model-written"}

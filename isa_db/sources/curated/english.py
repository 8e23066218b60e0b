"""The words of questions, from data/english.tsv and data/synonyms.tsv."""

import re

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, expand_braces
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)  # whose rows serve questions about any target

_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{]*\})")


def expand(_: RuleScope) -> Expansion:
    # A synonym matches however it is spaced or hyphened.
    synonyms = [row | {"key": re.sub("[ _-]", "", row["phrase"])} for row in _by_phrase("synonyms")]
    return {"english_word": _by_phrase("english"), "english_synonym": synonyms}


def _by_phrase(table: str) -> list[CuratedRow]:
    return [
        {**rule, "phrase": phrase}
        for rule in read_table(table)
        for phrases in _COMMA_OUTSIDE_BRACES.split(rule["phrases"])
        for phrase in expand_braces(phrases)
    ]

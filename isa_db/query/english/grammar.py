"""Reads the rules of data/english_grammar.tsv, and applies them."""

from functools import cache, partial

from isa_db.query.english import meanings
from isa_db.query.english.rules import Rule, Word, rewrite
from isa_db.tsv import Row, read_table

_TWO_WAYS = "it can be read two ways; --where takes parentheses"


def apply_stage(stage: str, words: list[Word]) -> list[Word]:
    return rewrite(words, rules_of(stage))


@cache
def rules_of(stage: str) -> list[list[Rule]]:
    """The rules of one list take turns."""
    rules: list[list[Rule]] = []
    for row in read_table("english_grammar"):
        if row["stage"] == stage:
            rule = _rule(row)
            rules.append([*rules.pop(), rule] if row["pattern"].startswith("+") else [rule])
    return rules


def _rule(row: Row) -> Rule:
    pattern, makes = row["pattern"].removeprefix("+"), row["makes"]
    if makes == "REFUSE":
        return Rule(pattern, makes, partial(_advice, row["meaning"] or _TWO_WAYS), ())
    name, *order = (row["meaning"] or "first").split()
    return Rule(pattern, makes, getattr(meanings, name), tuple(map(int, order)))


def _advice(template: str, *passed: Word) -> str:
    return template.format(*(word.text.lower() for word in passed))

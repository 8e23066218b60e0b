"""What the rules of several files build."""

from isa_db.query.english.patterns import Word
from isa_db.query.fields import FIELDS
from isa_db.query.tree import (
    RANGE,
    Comparison,
    Node,
    Operands,
    Operator,
    all_of,
    alternatives,
    comparisons,
    negation,
    one_of,
)


def both(one: Word, other: Word) -> Node:
    return all_of([one.value, other.value])


def either(one: Word, other: Word) -> Node:
    return one_of([one.value, other.value])


def opposite(word: Word) -> Node:
    return negation(word.value)


def negated(cue: Word | None, node: Node) -> Node:
    return negation(node) if cue else node


def governed(head: Word, term: Word, cue: Word | None = None) -> Word | None:
    """The condition that a verb, noun or unit makes with its object.

    The result remembers both words, so that a neighbouring phrase that lacks one can borrow it.
    """
    term = term.readings.get("OBJECT", term)
    if not (node := head.value(term)):
        return None
    node = negated(cue, node)
    if not isinstance(node, Operands) and all(FIELDS[each.field].is_of_operand for each in comparisons(node)):
        whole = term.has("AMOUNT") and head.value(term, of_operand=False)  # 8 bytes, if no operand is named
        return Word("", {"ASPECT": node, "QUALITY": node} | ({"MEASURE": whole} if whole else {}))
    return Word("", {"COND": node, "GOVERNED": head.value, "OBJECT": term})


def sole(word: Word) -> Node | None:
    """The condition that this is the only value. For a range of GPUs, that no GPU outside it has the instruction."""
    node = word.value
    if not isinstance(node, Comparison) or node.is_negated or not FIELDS[node.field].sole_field:
        return None
    values = {Operator.EQUAL: node.value, Operator.AT_LEAST: node.value + RANGE, Operator.AT_MOST: RANGE + node.value}
    value = values.get(node.operator)
    return Comparison(FIELDS[node.field].sole_field, Operator.ONLY, value) if value else None


def field_of(word: Word | None) -> str | None:
    return next((each.field for each in comparisons(word.readings["COND"])), None) if word else None


def with_field(node: Node | None, old: str, new: str) -> Node | None:
    """The same values of another field, if the node only tests the old one."""
    tests = alternatives(node) if node else ()
    return one_of(test._replace(field=new) for test in tests) if tests and tests[0].field == old else None

"""Conditions on feature bits, as TableGen writes them in C++, turned into terms that must all hold."""

from collections.abc import Collection, Mapping

from isa_db.sources.definitions import Clause
from isa_db.sources.inc.document import pattern

MAX_NESTING = 50
MAX_TERMS = 256
MAX_CONDITION_LENGTH = 10_000

_UNREADABLE = "the condition is not made of feature bits, !, && and ||"
_TOKEN = pattern(r"FB\[\w++::(\w++)\]|&&|\|\||\S")

_Clauses = list[frozenset[tuple[str, bool]]]


def parse_formula(condition: str) -> tuple[Clause, ...]:
    """Raises ValueError, with the reason, for a condition that it cannot read."""
    if len(condition) > MAX_CONDITION_LENGTH:
        raise ValueError(f"the condition is longer than {MAX_CONDITION_LENGTH:,} characters")
    tokens = [(token[0], token[1]) for token in _TOKEN.finditer(condition)]
    tokens = [("", None), *reversed(tokens)]
    clauses = _chain(tokens, "||", True, 0)
    if len(tokens) > 1:
        raise ValueError(_UNREADABLE)
    terms = {
        Clause(tuple(sorted(name for name, on in clause if on)), tuple(sorted(name for name, on in clause if not on)))
        for clause in clauses
    }
    return tuple(sorted(terms))


def respell(formula: tuple[Clause, ...], spellings: Mapping[str, str]) -> tuple[Clause, ...] | None:
    """The formula over other names for its features, or None if one has none."""
    try:
        return tuple(Clause(*(tuple(sorted({spellings[name] for name in side})) for side in term)) for term in formula)
    except KeyError:
        return None


def holds(formula: tuple[Clause, ...], features: Collection[str]) -> bool:
    return all(clause.holds(features) for clause in formula)


def _chain(tokens: list[tuple[str, str | None]], operator: str, is_positive: bool, depth: int) -> _Clauses:
    """Operands joined by `operator`. Negation is pushed down to the features, which swaps && and ||."""

    def operand() -> _Clauses:
        return _chain(tokens, "&&", is_positive, depth) if operator == "||" else _factor(tokens, is_positive, depth)

    clauses = operand()
    while tokens[-1][0] == operator:
        tokens.pop()
        more = operand()
        is_conjunction = (operator == "&&") == is_positive
        if (len(clauses) + len(more) if is_conjunction else len(clauses) * len(more)) > MAX_TERMS:
            raise ValueError(f"the condition has more than {MAX_TERMS} terms")
        clauses = clauses + more if is_conjunction else [left | right for left in clauses for right in more]
    return clauses


def _factor(tokens: list[tuple[str, str | None]], is_positive: bool, depth: int) -> _Clauses:
    if depth > MAX_NESTING:
        raise ValueError(f"the condition is nested more than {MAX_NESTING} deep")
    text, feature = tokens.pop()
    if feature:
        return [frozenset({(feature, is_positive)})]
    if text == "!":
        return _factor(tokens, not is_positive, depth + 1)
    if text == "(":
        clauses = _chain(tokens, "||", is_positive, depth + 1)
        if tokens.pop()[0] == ")":
            return clauses
    raise ValueError(_UNREADABLE)

"""All that a query asks for, and the options of `isadb query` that say the same."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.query.tree import EVERYTHING, Node, Operator, all_of, alternatives, conjuncts, equals, negation, one_of
from isa_db.query.where import check_text, parse_where

WHETHER = "whether"  # what is asked by a question that wants a yes or a no
NOT = "not:"
OR = " or "
# The fields that have an option of their own, in the order in which a command is written.
FILTERS = ("gpu", "encoding", "opcode", "name", "operand", "flag", "reads", "writes", "requires", "builtin", "about")
_LONGEST_VALUE = 500


class Request(NamedTuple):
    where: Node = EVERYTHING
    wave: int | None = None
    mattr: str | None = None
    by_mnemonic: bool = False
    is_count: bool = False
    columns: tuple[str, ...] = ()
    sort: tuple[str, ...] = ()  # a field, with - before it for the highest first
    group_by: tuple[str, ...] = ()

    def arguments(self) -> list[str]:
        filters = {part: filter_of(part) for part in conjuncts(self.where)}
        options = [
            *filter(None, filters.values()),
            ("where", str(all_of(part for part, option in filters.items() if not option))),
            ("wave", str(self.wave or "")),
            ("mattr", self.mattr or ""),
            ("by", "mnemonic" * self.by_mnemonic),
            ("columns", ",".join(self.columns)),
            ("sort", ",".join(self.sort)),
            ("group-by", ",".join(self.group_by)),
        ]
        order = [FILTERS[0], "wave", "mattr", *FILTERS[1:], "where", "by", "columns", "sort", "group-by"]
        options.sort(key=lambda option: order.index(option[0]))
        return [word for name, text in options if text for word in (f"--{name}", text)] + ["--count"] * self.is_count


def read_filters(filters: Mapping[str, Iterable[str]], where: Iterable[str] = ()) -> Node:
    """`filters` has the texts given for each field: a value or "A or B", perhaps after "not:"."""
    parts = [_read_filter(field, text) for field, texts in filters.items() for text in texts]
    return all_of([*parts, *map(parse_where, where)])


def filter_of(node: Node) -> tuple[str, str] | None:
    """The option and its text, where a filter can say what the node does."""
    for prefix, positive in (("", node), (NOT, negation(node))):
        tests = alternatives(positive)
        is_plain = all(test.operator is Operator.EQUAL and OR not in test.value.lower() for test in tests)
        if tests and tests[0].field in FILTERS and is_plain:
            return tests[0].field, prefix + OR.join(test.value for test in tests)
    return None


def option_text(node: Node) -> str:
    """For messages, and for comments in SQL."""
    return "--{} {}".format(*filter_of(node) or ("where", node))


def _read_filter(field: str, text: str) -> Node:
    text = " ".join(text.split())
    check_text(text, f"--{field}", _LONGEST_VALUE)
    is_negated = text.lower().startswith(NOT)
    values = re.split(OR, text[len(NOT) if is_negated else 0 :].strip(), flags=re.IGNORECASE)
    if not all(values):
        raise IsadbError(f"--{field} needs a value")
    if any(value.lower().startswith(NOT) for value in values):
        raise IsadbError(f"--{field} takes {NOT} once, at the start, where it negates the whole value")
    node = one_of(equals(field, value) for value in values)
    return negation(node) if is_negated else node

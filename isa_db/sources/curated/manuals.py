"""Which processors no manual covers, and what becomes of the rules' rows there."""

from collections.abc import Iterator
from functools import cache

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope

TARGETS = ("amdgpu",)

_MARK = "; inferred, since no manual covers this GPU"


def expand(scope: RuleScope) -> Expansion:
    return {"missing_manual": [{"gpu": gpu, "nearest": nearest} for gpu, nearest in scope.without_manual.items()]}


def confined_to_manuals(scope: RuleScope, rows: list[CuratedRow], infers: bool) -> Iterator[CuratedRow]:
    """Takes those processors out of each row. With `infers` they stay, in a row of their own if it has an `origin`."""
    unsure = frozenset(index for index, mode in enumerate(scope.tables.modes) if mode.processor in scope.without_manual)

    @cache
    def parts(modes: frozenset[int]) -> tuple[frozenset[int], frozenset[int]]:
        return modes - unsure, modes & unsure

    for row in rows:
        covered, uncovered = parts(row.get("modes") or frozenset())
        if not uncovered or (infers and "origin" not in row):
            yield row
            continue
        if covered:
            yield row | {"modes": covered}
        if infers:
            documented = {"is_documented": False} if "is_documented" in row else {}
            yield row | documented | {"modes": uncovered, "origin": row["origin"] + _MARK}

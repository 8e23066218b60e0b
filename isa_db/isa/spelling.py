"""Telling that two spellings are one name."""

from collections.abc import Iterator
from functools import lru_cache

from isa_db.store.table_sets import TableSet, default_source


@lru_cache(1 << 12)
def name_key(name: str) -> str:
    """What the old and new spellings of a name share."""
    return "".join(name.lower().replace("_", "").replace("-", "").split())


def former_and_later_names(table_set: TableSet, kind: str, name: str) -> Iterator[str]:
    """What other releases of LLVM call the class, predicate or encoding."""
    select = "SELECT name, other_name FROM renamed_name WHERE kind = ? AND table_set_id = ?"
    for pair in table_set.connection.execute(select, (kind, (default_source(table_set) or table_set).id)):
        yield from (other for typed, other in (pair, pair[::-1]) if name_key(typed) == name_key(name))

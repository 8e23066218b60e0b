"""Telling that two spellings are one name, and reading the curated tables in data/."""

from collections.abc import Iterator
from functools import cache

from isa_db.store.bundled import ROOT


def name_key(name: str) -> str:
    """What the old and new spellings of a name share."""
    return "".join(name.lower().replace("_", "").replace("-", "").split())


def former_and_later_names(target: str, kind: str, name: str) -> Iterator[str]:
    """What other releases of LLVM call the class, predicate or encoding."""
    for of_target, of_kind, *pair in curated_rows("renamed_names"):
        if (of_target, of_kind) == (target.lower(), kind):
            yield from (other for typed, other in (pair, pair[::-1]) if name_key(typed) == name_key(name))


@cache
def curated_rows(table: str) -> list[list[str]]:
    """The rows of a file in data/, without its header."""
    lines = (ROOT / "data" / f"{table}.tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines[1:]]

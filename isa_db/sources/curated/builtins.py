"""Builtins and intrinsics, from data/builtins. `python -m isa_db.probing` makes all its tables but two."""

import re
from collections.abc import Iterator
from fnmatch import translate
from functools import cache

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, expand_braces
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)

_BUILTIN_PREFIX = "__builtin_amdgcn_"


def expand(scope: RuleScope) -> Expansion:
    probed = read_table("builtins/modes")
    order = [row["mode"] for row in probed]
    alike = [
        scope.modes(" ".join(f"{gpu}&wave{row['mode'].partition('/')[2]}" for gpu in row["gpus"].split()))
        for row in probed
    ]

    @cache
    def modes(cell: str) -> frozenset[int]:
        """For modes of modes.tsv, and ranges of them."""
        ranges = [[order.index(end) for end in each.split("..")] for each in cell.split()]
        return frozenset[int]().union(*(each for ends in ranges for each in alike[ends[0] : ends[-1] + 1]))

    builtins = [
        {
            **row,
            "kind": "builtin" if row["name"].startswith(_BUILTIN_PREFIX) else "intrinsic",
            "modes": modes(row["modes_with_feature"]),
            "constant_arguments": row["constants"],
            "note": _note(row["name"]),
            "origin": probed[0]["compiler"],
        }
        for row in read_table("builtins/names")
    ]
    links = [
        {"builtin": row["name"], "condition": row["condition"], "modes": modes(row["modes"]), **step}
        for row in read_table("builtins/links")
        for step in _steps(row["instructions"])
        if modes(row["modes"])
    ]
    return {"builtin": builtins, "builtin_link": links}


def short_name(name: str) -> str:
    """As rules write it, which name builtins and intrinsics alike."""
    return name.removeprefix(_BUILTIN_PREFIX).removeprefix("llvm.amdgcn.").replace(".", "_")


@cache
def names_pattern(cell: str) -> re.Pattern[str]:
    return re.compile("|".join(translate(glob) for pattern in cell.split() for glob in expand_braces(pattern)))


@cache
def _note(name: str) -> str:
    short = short_name(name)
    return next(
        (rule["note"] for rule in read_table("builtins/notes") if names_pattern(rule["names"]).match(short)), ""
    )


def _steps(cell: str) -> Iterator[CuratedRow]:
    """Brackets mark those that only serve the others."""
    for word in cell.split() or [""]:
        mnemonic, _, extension = word.strip("()").partition("/")
        yield {"mnemonic": mnemonic, "extension": extension, "is_main": bool(word) and not word.startswith("(")}

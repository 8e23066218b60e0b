"""What kind each instruction is and what it does to memory, from data/kinds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, modes_of
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)

_NO_WIDTH = {"bytes": None, "addresses": None}


def expand(scope: RuleScope) -> Expansion:
    kinds = [rule | {"name": rule["kind"]} for rule in read_table("kinds/kinds") if rule["aspect"]]
    members = [
        {"kind": kind["name"], "mnemonic": mnemonic, "modes": modes}
        for kind in kinds
        for mnemonic, modes in scope.covered(f"@{kind['name']}").items()
    ]
    return {"kind": list(kinds), "kind_member": members, "memory_access": list(_accesses(scope))}


def _accesses(scope: RuleScope) -> Iterator[CuratedRow]:
    widths = _by_mnemonic(scope.first_rules_of("kinds/widths"))
    modifiers = _by_mnemonic(scope.every_rule(read_table("kinds/memory_modifiers")))
    for rule in scope.first_rules_of("kinds/memory"):
        mnemonic = rule["mnemonic"]
        for width, returns in product(widths[mnemonic] or [rule | _NO_WIDTH], (False, True)):
            # A record returns a value just where LLVM gives it a result.
            records = (each for each in scope.records[mnemonic] if bool(each.num_defs) == returns)
            modes = rule["modes"] & width["modes"] & modes_of(records)
            plain = width | rule | {"modes": modes, "returns": returns, "modifier": None}
            yield from (row for row in _with_modifiers(plain, modifiers[mnemonic]) if row["modes"])


def _by_mnemonic(rows: list[CuratedRow]) -> dict[str, list[CuratedRow]]:
    found = defaultdict(list)
    for row in rows:
        found[row["mnemonic"]].append(row)
    return found


def _with_modifiers(plain: CuratedRow, rules: list[CuratedRow]) -> Iterator[CuratedRow]:
    """An access with the modifier that its records are written with, and then with each that may be added."""
    needed = [rule for rule in rules if rule["returns"] == ("yes" if plain["returns"] else "no")]
    yield plain | {"modes": plain["modes"].difference(*(rule["modes"] for rule in needed))}
    for rule in needed + [rule for rule in rules if rule["memory"]]:
        changes = {column: rule[column] for column in ("modifier", "memory", "is_lds_copy") if rule[column]}
        yield plain | changes | {"modes": plain["modes"] & rule["modes"]}

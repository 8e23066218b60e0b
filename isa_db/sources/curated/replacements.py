"""What to use where a GPU lacks an instruction, from data/replacements.tsv."""

from collections.abc import Iterator

from isa_db.sources.curated.name_parts import fill
from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, first_in_each_mode
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)


def expand(scope: RuleScope) -> Expansion:
    return {"replacement": first_in_each_mode(_candidates(scope), "mnemonic")}


def _candidates(scope: RuleScope) -> Iterator[CuratedRow]:
    """A rule can hold where the GPU lacks the mnemonic, and has all that replace it."""
    having = scope.mnemonic_modes
    for rule in read_table("replacements"):
        for mnemonic in scope.mnemonics(rule["mnemonics"]) + rule["manual_names"].split():
            if row := fill(rule | {"mnemonic": mnemonic}, "example", "instead", "note"):
                lines = row["instead"].replace("; ", "\n")
                needed = [having.get(line.split()[0], ()) for line in lines.splitlines()]
                modes = scope.modes(rule["gpus"]).intersection(*needed).difference(having.get(mnemonic, ()))
                yield row | {"modes": modes, "instead": lines, "origin": "model-written", "is_exact": rule["exact"]}

"""From which target and version on PTX has each record, and how its suffixes are spelt."""

import re

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("nvptx",)


def expand(scope: RuleScope) -> Expansion:
    every = [row["name"] for row in read_table("nvptx/processors")]
    known = {record.name for record in scope.tables.records}
    rows = []
    for rule in read_table("nvptx/requirements"):
        targets = rule["targets"].split()
        requirement = {
            "min_sm": re.sub(r"\D", "", targets[0]),
            "min_ptx": rule["version"],
            "only_targets": None if targets == every[every.index(targets[0]) :] else ", ".join(targets),
            "origin": "NVIDIA's ptxas",
        }
        rows += [requirement | {"record": name} for name in rule["records"].split() if name in known]
    suffixes = [row | {"spelling": each} for row in read_table("ptx_suffixes") for each in row["spellings"].split()]
    return {"ptx_requirement": rows, "ptx_suffix": suffixes}

"""From which target and version on PTX has each record, and how its suffixes are spelt."""

import re
from zlib import crc32

from isa_db.sources.curated.scope import Expansion, RuleScope
from isa_db.sources.records import Record
from isa_db.tsv import read_table

TARGETS = ("nvptx",)


def requirement_key(record: Record) -> str:
    """Its name in data/nvptx/requirements.tsv. Anonymous records are numbered anew in every build of LLVM, so they go
    by a checksum of their syntax.
    """
    if not record.name.startswith("anonymous_"):
        return record.name
    places = "".join(f"{slot.prefix}{slot.assembler_class}" for slot in record.syntax or ())
    return f"{crc32(f'{record.printed_name}{places}'.encode()):08x}"


def expand(scope: RuleScope) -> Expansion:
    every = [row["name"] for row in read_table("nvptx/processors")]
    requirements = {}
    for rule in read_table("nvptx/requirements"):
        targets = rule["targets"].split()
        requirement = {
            "min_sm": re.sub(r"\D", "", targets[0]),
            "min_ptx": rule["version"],
            "only_targets": None if targets == every[every.index(targets[0]) :] else ", ".join(targets),
            "origin": "NVIDIA's ptxas",
        }
        requirements |= dict.fromkeys(rule["records"].split(), requirement)
    found = ((record.name, requirements.get(requirement_key(record))) for record in scope.tables.records)
    rows = [each | {"record": name} for name, each in found if each]
    suffixes = [row | {"spelling": each} for row in read_table("ptx_suffixes") for each in row["spellings"].split()]
    return {"ptx_requirement": rows, "ptx_suffix": suffixes}

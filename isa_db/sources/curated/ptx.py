"""PTX's instructions and spellings, and from which target and version on it has each record."""

import re
from collections import defaultdict
from zlib import crc32

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.sources.ptx.patterns import instruction_of
from isa_db.sources.ptx.targets import read_targets
from isa_db.sources.records import Record
from isa_db.tsv import Row, read_table

TARGETS = ("nvptx",)

_WRITTEN = "model-written, from NVIDIA's manual of PTX"


def requirement_key(record: Record) -> str:
    """Its name in data/nvptx/requirements.tsv. Anonymous records are numbered anew in every build of LLVM, so they go
    by a checksum of their syntax.
    """
    if not record.name.startswith("anonymous_"):
        return record.name
    places = "".join(f"{slot.prefix}{slot.assembler_class}" for slot in record.syntax or ())
    return f"{crc32(f'{record.printed_name}{places}'.encode()):08x}"


def expand(scope: RuleScope) -> Expansion:
    requirements: dict[str, CuratedRow] = {}
    for rule in read_table("nvptx/requirements"):
        requirements |= dict.fromkeys(rule["records"].split(), _requirement(rule))
    found = ((record.name, requirements.get(requirement_key(record))) for record in scope.tables.records)
    rules, instructions = read_table("ptx/instructions"), _instruction_of_each_mnemonic(scope)
    emitted = {rule["instruction"] for rule in instructions.values()}
    unemitted = {rule["instruction"]: rule for rule in rules if rule["instruction"] not in emitted}
    unknown = dict.fromkeys(["modes", "is_documented"])
    return {
        "ptx_requirement": [each | {"record": name} for name, each in found if each],
        "ptx_suffix": _each_word(read_table("ptx_suffixes"), "spellings", "spelling"),
        "ptx_ordered_suffix": _each_word(read_table("ptx/ordered"), "suffixes", "suffix"),
        "ptx_instruction": [
            rule | {"name": rule["instruction"], "has_llvm_record": rule["instruction"] in emitted} for rule in rules
        ],
        "ptx_spelling": [
            row | _requirement(row) | {"first_word": row["opcode"].partition(".")[0]}
            for row in read_table("ptx/spellings")
        ],
        # Each mnemonic has its instruction's sentence too, so that both targets are searched alike.
        "summary": [
            {**rule, **unknown, "mnemonic": mnemonic, "text": rule["summary"], "origin": _WRITTEN}
            for mnemonic, rule in (unemitted | instructions).items()
        ],
    }


def _requirement(row: Row) -> CuratedRow:
    targets = read_targets(row["targets"])
    return {
        "min_sm": re.sub(r"\D", "", targets[0]),
        "min_ptx": row["version"],
        "only_targets": None if row["targets"].endswith("+") else ", ".join(targets),
        "targets": ", ".join(targets),
        "origin": "NVIDIA's ptxas",
    }


def _instruction_of_each_mnemonic(scope: RuleScope) -> dict[str, Row]:
    rules = {rule["instruction"]: rule for rule in read_table("ptx/instructions")}
    by_first_word = defaultdict(list)
    for name in rules:
        by_first_word[name.partition(".")[0]].append(name)
    found = {}
    for mnemonic in sorted({record.mnemonic for record in scope.tables.records if record.mnemonic}):
        words = mnemonic.split(".")
        if instruction := instruction_of(words, by_first_word[words[0]]):
            found[mnemonic] = rules[instruction]
    return found


def _each_word(rows: list[Row], cell: str, column: str) -> list[CuratedRow]:
    return [{**row, column: word} for row in rows for word in row[cell].split()]

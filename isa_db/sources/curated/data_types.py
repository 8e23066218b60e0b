"""The types of the data that instructions work on: from data/data_types.tsv, and from PTX's own suffixes."""

import re
from collections.abc import Iterator

from isa_db.sources.curated.name_parts import fill
from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.sources.records import Record
from isa_db.tsv import read_table

TARGETS = ("amdgpu", "nvptx")

_PTX_WORD = re.compile(r"[\w.:]+")
_PTX_TYPE = re.compile(r"\.(pred|(?:bf|tf|[bfsu])\d+|u?e\dm\d)(?:x\d+)?(?=\.|$)")


def expand(scope: RuleScope) -> Expansion:
    return {"data_type": list(_of_ptx(scope) if scope.tables.target == "nvptx" else _of_amdgpu(scope))}


def _of_amdgpu(scope: RuleScope) -> Iterator[CuratedRow]:
    for rule in scope.first_rules(read_table("data_types")):
        if row := fill(rule, "result", "inputs"):
            results, inputs = row["result"].split(), row["inputs"].split()
            for name in dict.fromkeys(results + inputs):
                roles = {"is_input": name in inputs, "is_result": name in results}
                yield row | roles | {"record": None, "type": name, "origin": "model-written"}


def _of_ptx(scope: RuleScope) -> Iterator[CuratedRow]:
    """For each record, since a mnemonic ends at the first suffix that an operand chooses: `add{.ftz}.f32` is `add`."""
    unknown = dict.fromkeys(["modes", "is_input", "is_result"])
    for record in scope.tables.records:
        if record.mnemonic:
            for name in dict.fromkeys(_PTX_TYPE.findall(_ptx_opcode(record))):
                yield {"mnemonic": record.mnemonic, "record": record.name, "type": name, "origin": "LLVM", **unknown}


def _ptx_opcode(record: Record) -> str:
    """The mnemonic with all its fixed suffixes. In a block of statements, the longest, as the others pack operands."""
    text = "".join([record.printed_name or "", *(slot.prefix for slot in record.syntax or ())])
    return max((word for word in _PTX_WORD.findall(text) if word.startswith(record.mnemonic)), key=len, default="")

"""What each ALU instruction computes, from data/formulas."""

import re
from functools import cache
from string import Template

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope
from isa_db.tsv import read_table

TARGETS = ("amdgpu",)

_TYPE = re.compile(r"(?<=_)(bf|fp|[biuf])(\d+)(?=_|$)")
_COUNT = re.compile(r"_(?:pk|dot)(\d+)")
_OPERANDS = ("vdst", "vdst1", "sdst", "src0", "src1", "src2", "simm16", "imm", "exec", "vcc", "scc")


def expand(scope: RuleScope) -> Expansion:
    formulas = scope.first_rules(read_table("formulas/rules"))
    conventions = scope.every_rule(read_table("formulas/conventions"))
    return {
        "formula": list(map(_fill, formulas)),
        "formula_convention": [row | {"name": row["convention"]} for row in conventions],
    }


def _fill(row: CuratedRow) -> CuratedRow:
    words = _placeholders(row["mnemonic"])
    text = Template(row["formula"]).substitute(words)
    usual = f"2x{words['T']}" if row["mnemonic"].startswith("v_pk_") else words["T"]
    return row | {"text": text, "types": _types(text, Template(row["types"]).substitute(words) or usual)}


def _placeholders(mnemonic: str) -> dict[str, str]:
    """What a rule can take from the mnemonic. docs/formulas.md lists them."""
    types = _TYPE.findall(mnemonic)
    kind, width = types[-1]
    count = _COUNT.search(mnemonic)
    return {
        "dst": f"{mnemonic[0]}dst",
        "D": "".join(types[0]),
        "T": kind + width,
        "K": kind,
        "W": width,
        "M": str(int(width) - 1),
        "N": count[1] if count else "2",
        "test": _tests().get(mnemonic.split("_")[2], ""),
    }


@cache
def _tests() -> dict[str, str]:
    return {word: row["test"] for row in read_table("formulas/tests") for word in row["words"].split()}


@cache
def _types(formula: str, cell: str) -> str:
    """The type of each operand that the formula names. In the cell, a type alone holds for those not listed."""
    listed = {"scc": "bit"} | {name: type_ for name, _, type_ in (entry.rpartition(":") for entry in cell.split())}
    named = set(re.findall(r"\w+", formula))
    return ", ".join(f"{name}:{listed.get(name) or listed['']}" for name in _OPERANDS if name in named)

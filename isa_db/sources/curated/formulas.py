"""What each instruction does, from data/formulas."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from string import Template

from isa_db.sources.curated.scope import CuratedRow, Expansion, RuleScope, first_in_each_mode
from isa_db.tsv import Row, read_table

TARGETS = ("amdgpu",)

_TYPE = re.compile(r"(?<=_)(bf|fp|[biuf])(\d+)(?=_|$)")
_COUNT = re.compile(r"_(?:pk|dot)(\d+)")
_SHAPE = re.compile(r"_(\d+)x\d+x\d+")
_STEP = re.compile(r"\$\{?([a-z][a-z_]+)\}?")
_NAME = re.compile(r"(?<![.\w])\w+")
_OPERANDS = (
    *("vdst", "vdst1", "sdst", "vdata", "sdata", "src0", "src1", "src2", "idx", "scale_src0", "scale_src1"),
    *("data0", "data1", "addr", "vaddr", "saddr", "sbase", "srsrc", "soffset", "simm16", "imm"),
    *("exec", "vcc", "scc", "m0", "mode"),
)
_USUAL_TYPES = {"scc": "bit", "m0": "u32", "mode": "b32"}

_Steps = dict[tuple[str, str], list[CuratedRow]]
"""By a step's name and a mnemonic, the rules that may give it, in their order."""


def expand(scope: RuleScope) -> Expansion:
    steps: _Steps = defaultdict(list)
    for row in scope.every_rule(_whole_rules("formulas/steps")):
        steps[row["name"], row["mnemonic"]].append(row)
    sizes = {row["mnemonic"]: row for row in scope.first_rules_of("kinds/widths")}
    rules = scope.first_rules(_whole_rules("formulas/rules"))
    formulas = [_fill(row, sizes.get(row["mnemonic"])) for rule in rules for row in _with_steps(rule, steps)]
    covering = first_in_each_mode(formulas + scope.every_rule(read_table("formulas/gaps")), "mnemonic")
    conventions = scope.every_rule(read_table("formulas/conventions"))
    return {
        "formula": formulas,
        "formula_gap": [row for row in covering if "reason" in row],
        "formula_convention": [row | {"name": row["convention"]} for row in conventions],
        "lane_control": list(_lane_controls(scope)),
    }


def _whole_rules(table: str) -> list[Row]:
    """A row that has only a formula adds a statement to the rule above it."""
    rules: list[Row] = []
    for row in read_table(table):
        if next(iter(row.values())):
            rules.append(dict(row))
        else:
            rules[-1]["formula"] += f"; {row['formula']}"
    return rules


def _with_steps(row: CuratedRow, steps: _Steps) -> Iterable[CuratedRow]:
    """The rule with its shared steps written out, once for each way in which GPUs differ in them."""
    name = next(
        (name for name in _STEP.findall(f"{row['formula']} {row['types']}") if name not in ("dst", "test")), None
    )
    if name is None:
        yield row
        return
    left = row["modes"]
    for step in steps[name, row["mnemonic"]]:
        if modes := left & step["modes"]:
            left -= modes
            formula, types = (_put(row[cell], name, step["formula"]) for cell in ("formula", "types"))
            filled = {"modes": modes, "formula": formula, "types": f"{types} {step['types']}".strip()}
            yield from _with_steps(row | filled, steps)


def _put(text: str, name: str, step: str) -> str:
    """An empty step leaves no empty statement."""
    return "; ".join(filter(None, map(str.strip, Template(text).safe_substitute({name: step}).split(";"))))


def _fill(row: CuratedRow, size: CuratedRow | None) -> CuratedRow:
    words = _placeholders(row["mnemonic"]) | (_sizes(int(size["bytes"])) if size and size["bytes"] else {})
    text = Template(row["formula"]).substitute(words)
    usual = f"2x{words['T']}" if row["mnemonic"].startswith("v_pk_") else words["T"]
    return row | {"text": text, "types": _types(text, Template(row["types"]).substitute(words) or usual)}


@cache
def _placeholders(mnemonic: str) -> dict[str, str]:
    """What a rule can take from the mnemonic. docs/formulas.md lists them."""
    types = _TYPE.findall(mnemonic) or [("b", "32")]
    kind, width = types[-1]
    count, shape = _COUNT.search(mnemonic), _SHAPE.search(mnemonic)
    return {
        "dst": f"{mnemonic[0]}dst",
        "D": "".join(types[0]),
        "T": kind + width,
        "K": kind,
        "W": width,
        "M": str(int(width) - 1),
        "N": count[1] if count else "2",
        "ROWS": shape[1] if shape else "",
        "test": _tests().get(f"{mnemonic}__".split("_")[2], ""),
    }


def _sizes(size: int) -> dict[str, str]:
    """What a rule can take from the size of an access."""
    starts = str(list(range(0, size, 4))) if size <= 16 else f"range(0, {size}, 4)"
    return {"BYTES": str(size), "BITS": str(8 * size), "WORDS": str(max(size // 4, 1)), "STARTS": starts}


@cache
def _tests() -> dict[str, str]:
    return {word: row["test"] for row in read_table("formulas/tests") for word in row["words"].split()}


@cache
def _types(formula: str, cell: str) -> str:
    """The type of each operand that the formula names. In the cell, a type alone holds for those not listed."""
    listed = _USUAL_TYPES | {name: type_ for name, _, type_ in (entry.rpartition(":") for entry in cell.split())}
    named = set(_NAME.findall(formula))
    return ", ".join(f"{name}:{listed.get(name) or listed['']}" for name in _OPERANDS if name in named)


def _lane_controls(scope: RuleScope) -> Iterator[CuratedRow]:
    """A row whose name starts with $ holds steps that the controls share."""
    rules = [rule | {"modes": scope.modes(rule["gpus"])} for rule in _whole_rules("formulas/lane_controls")]
    steps: _Steps = defaultdict(list)
    for rule in rules:
        steps[rule["name"].removeprefix("$"), ""].append(rule | {"types": ""})
    for rule in (rule for rule in rules if not rule["name"].startswith("$")):
        yield from (row | {"text": row["formula"]} for row in _with_steps(rule | {"mnemonic": "", "types": ""}, steps))

"""What each instruction does, from data/formulas."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from string import Template
from typing import NamedTuple

from isa_db.sources.curated.scope import Covered, CuratedRow, Expansion, RuleScope, first_in_each_mode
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

_Modes = frozenset[int]


class _Step(NamedTuple):
    """One way to write out a name such as $address."""

    covered: Covered
    modes: _Modes
    formula: str
    types: str


_Steps = dict[str, list[_Step]]


def expand(scope: RuleScope) -> Expansion:
    steps: _Steps = defaultdict(list)
    for rule in _whole_rules("formulas/steps"):
        covered, modes = scope.covered(rule["mnemonics"]), scope.modes(rule["gpus"])
        steps[rule["name"]].append(_Step(covered, modes, rule["formula"], rule["types"]))
    sizes = {row["mnemonic"]: row["bytes"] for row in scope.first_rules_of("kinds/widths")}
    formulas = [
        rule | {"modes": modes} | _fill(rule["mnemonic"], formula, types, sizes.get(rule["mnemonic"], ""))
        for rule in scope.first_rules(_whole_rules("formulas/rules"))
        for formula, types, modes in _with_steps(steps, rule["mnemonic"], rule["formula"], rule["types"], rule["modes"])
    ]
    gaps = scope.every_rule(read_table("formulas/gaps"))
    in_question = {row["mnemonic"] for row in gaps}
    covering = first_in_each_mode([row for row in formulas if row["mnemonic"] in in_question] + gaps, "mnemonic")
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


def _with_steps(steps: _Steps, mnemonic: str, formula: str, types: str, left: _Modes) -> list[tuple[str, str, _Modes]]:
    """A rule with its shared steps written out, once for each way in which GPUs differ in them."""
    if not (name := _first_step(formula, types)):
        return [(formula, types, left)]
    found = []
    for step in steps[name]:
        if left and mnemonic in step.covered:
            modes, left = _split(left, step.covered[mnemonic], step.modes)
            if modes:
                found += _with_steps(steps, mnemonic, *_put(formula, types, name, step.formula, step.types), modes)
    return found


@cache
def _split(modes: _Modes, having: _Modes, meant: _Modes) -> tuple[_Modes, _Modes]:
    taken = modes & having & meant
    return taken, modes - taken


@cache
def _first_step(formula: str, types: str) -> str | None:
    return next((name for name in _STEP.findall(f"{formula} {types}") if name not in ("dst", "test")), None)


@cache
def _put(formula: str, types: str, name: str, step: str, step_types: str) -> tuple[str, str]:
    """An empty step leaves no empty statement."""
    statements = Template(formula).safe_substitute({name: step}).split(";")
    types = f"{Template(types).safe_substitute({name: step})} {step_types}"
    return "; ".join(filter(None, map(str.strip, statements))), types.strip()


@cache
def _fill(mnemonic: str, formula: str, types: str, size: str) -> dict[str, str]:
    words = _placeholders(mnemonic) | (_sizes(int(size)) if size else {})
    text = Template(formula).substitute(words)
    usual = f"2x{words['T']}" if mnemonic.startswith("v_pk_") else words["T"]
    return {"text": text, "types": _types(text, Template(types).substitute(words) or usual)}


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
    rules = _whole_rules("formulas/lane_controls")
    steps: _Steps = defaultdict(list)
    for rule in rules:
        modes = scope.modes(rule["gpus"])
        if rule["name"].startswith("$"):
            steps[rule["name"][1:]].append(_Step({"": modes}, modes, rule["formula"], ""))
    for rule in (rule for rule in rules if not rule["name"].startswith("$")):
        for text, _, modes in _with_steps(steps, "", rule["formula"], "", scope.modes(rule["gpus"])):
            yield rule | {"text": text, "modes": modes}

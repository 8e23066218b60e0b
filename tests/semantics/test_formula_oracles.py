"""Every formula is held against a model in Python or a worked case, and many against LLVM."""

import csv
import re
from pathlib import Path

import compiled
import modelled
import pytest
from support import require_tool

from isa_db.sources.curated.scope import expand_braces
from isa_db.tsv import read_table

pytestmark = pytest.mark.filterwarnings("ignore::isa_db.IsadbWarning")

with Path(__file__).with_name("worked.tsv").open(encoding="utf-8") as file:
    WORKED = list(csv.DictReader((line for line in file if not line.startswith("#")), delimiter="\t"))

WITHOUT_FORMULA = """SELECT DISTINCT mnemonic FROM instruction_gpus WHERE source = 'llvm-22' AND gpu = ?1
    EXCEPT SELECT mnemonic FROM formulas WHERE source = 'llvm-22' AND gpu = ?1"""


def pairs(cell):
    return [entry.split("=") for entry in cell.split()]


@pytest.mark.parametrize("case", WORKED, ids=lambda case: f"{case['gpu']} {case['text']}")
def test_worked_case(db, case):
    written = db.evaluate(case["text"], case["gpu"], pairs(case["given"])).registers
    assert {name: hex(bits) for name, bits in written.items()} == {
        name: hex(int(bits, 0)) for name, bits in pairs(case["written"])
    }


def test_every_formula_agrees_with_its_model(db):
    assert modelled.sweep(db, rounds=4) == []


def test_every_formula_has_a_model_or_a_worked_case(db):
    worked = {case["text"].split()[0] for case in WORKED}
    unmodelled = [mnemonic for mnemonic, _ in modelled.every_formula(db) if not modelled.model_of(mnemonic)]
    assert set(unmodelled) <= worked
    assert len(unmodelled) == len(set(unmodelled)), "a worked case vouches for only one formula of a mnemonic"


@pytest.mark.parametrize(("gpu", "start"), [("gfx900", 0), ("gfx1150", 1)])
def test_compiled_code_gives_what_the_host_or_the_optimizer_does(db, gpu, start):
    require_tool("clang-22")
    require_tool("opt-22")
    cases = compiled.every_case()
    sample = cases[start::13] + [case for case in cases if case.expression == "a / b"]
    failures, met = compiled.sweep(db, sample, [gpu], rounds=3)
    assert failures == []
    assert {"v_div_scale_f32", "v_div_fixup_f64"} <= met["host"]
    assert met["folded"]


@pytest.mark.parametrize(
    "gpu", ["gfx600", "gfx803", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"]
)
def test_an_instruction_has_a_formula_or_a_reason(db, gpu):
    reasons = db.sql("SELECT mnemonic FROM formula_gaps WHERE source = 'llvm-22' AND gpu = ?", [gpu])
    assert set(db.sql(WITHOUT_FORMULA, [gpu])) == set(reasons)
    plain_access = r"(s|s_buffer|buffer|flat|global|scratch)_(load|store|atomic)_(?!.*format|lds_dword$|ordered)"
    assert [mnemonic for (mnemonic,) in reasons if re.match(plain_access, mnemonic)] == []


@pytest.mark.parametrize(("table", "rules"), [("formula", "rules"), ("formula_convention", "conventions")])
def test_every_pattern_of_a_rule_covers_something(db, table, rules):
    covered = "\n".join(mnemonic for (mnemonic,) in db.sql(f"SELECT mnemonic FROM {table}"))
    terms = [term for rule in read_table(f"formulas/{rules}") for term in rule["mnemonics"].split()]
    patterns = [term for term in terms if not re.search("[@=!]", term)]

    def covers(pattern):
        expressions = (glob.replace("*", ".*").replace("?", ".") for glob in expand_braces(pattern))
        return re.search(f"^({'|'.join(expressions)})$", covered, re.MULTILINE)

    assert [pattern for pattern in patterns if not covers(pattern)] == []

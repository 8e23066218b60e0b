"""PTX is found as it is written, and a target has it just where ptxas takes it."""

import json
import re

import pytest
from support import require_module

from isa_db import open_database
from isa_db.sources.ptx.patterns import instruction_of, read_pattern, spelling_of
from isa_db.tsv import read_table


@pytest.fixture(scope="module")
def ptx():
    with open_database(target="nvptx") as database:
        yield database


@pytest.mark.parametrize(
    ("spelling", "having", "lacking", "needs"),
    [
        ("ld.acquire", "sm_70", "sm_60", "sm_70 or later, with PTX 6.0"),
        ("ld.global.v8.b32", "B200", "H100", "sm_100 or later, with PTX 8.8"),
        ("ld.v8.b32.global", "sm_120", "sm_90", "sm_100 or later, with PTX 8.8"),
        ("cvt.rn.satfinite.e2m1x2.f32", "sm_120a", "sm_120", "with PTX 8.6"),
        ("tensormap.replace", "sm_120a", "sm_120", "sm_90a, "),
        ("tcgen05", "B200", "RTX 5090", "sm_100a"),
        ("lop3.b32", "sm_50", "sm_35", "sm_50 or later, with PTX 4.3"),
        ("wgmma.mma_async", "H100", "B200", "sm_90a, with PTX 8.0"),
        ("movmatrix", "sm_75", "sm_70", "sm_75 or later, with PTX 7.8"),
        ("multimem", "sm_90", "sm_89", "sm_90 or later, with PTX 8.1"),
        ("st.async", "sm_90", "sm_89", "sm_90 or later, with PTX 8.1"),
        ("mbarrier.init.shared::cta.b64", "sm_80", "sm_75", "sm_80 or later, with PTX 7.8"),
        ("$L__BB0_1: @!%p1 atom.relaxed.gpu.global.add.u32 %r1, [%rd1+4], 1; // count", "sm_70", "sm_60", "sm_70"),
        ("max.f32 %f1, %f2, %f3, %f4;", "sm_100", "sm_90", "sm_100 or later"),
    ],
)
def test_suffixes_and_operands_decide(isadb, spelling, having, lacking, needs):
    assert isadb("show", spelling, "--gpu", having).exit_code == 0
    refused = isadb("show", spelling, "--gpu", lacking)
    assert (refused.exit_code, needs in refused.stderr) == (1, True), refused.stderr


@pytest.mark.parametrize(
    ("spelling", "cause"),
    [
        ("cvt.f16.f32", "it takes cvt.r"),
        ("mul.u32", "it takes mul."),
        ("ld.acquire.u32", "as it stands"),
        ("ld.globl.u32", "did you mean .global"),
        ("add.sat.f64", "it takes add.f64"),
        ("cvt.rn.f32.f16", "no target"),
        ("mad.u32.lo", "as it stands"),
    ],
)
def test_what_ptxas_refuses_is_refused_with_the_cause(isadb, spelling, cause):
    result = isadb("show", spelling, "--gpu", "sm_90")
    assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr


@pytest.mark.parametrize(
    ("spelling", "words"),
    [
        ("mad.lo.u32", "Adds c to a * b"),
        ("selp.u32", "predicate c"),
        ("red", "returns nothing"),
        ("max.NaN.xorsign.abs.f16", "XOR of the two signs"),
        ("mbarrier.arrive.expect_tx.shared.b64", "Raises the number of bytes"),
    ],
)
def test_a_spelling_leads_to_its_own_page(isadb, spelling, words):
    described = json.loads(isadb("show", spelling, "--format", "json").stdout)
    assert all(words in each["summary"] for each in described)
    assert all(each["mnemonic"].split(".")[0] == spelling.split(".")[0] for each in described)


def test_json_has_the_spelling_s_needs_and_operands(db):
    (wide, *_) = db.show("ld.global.v8.b32")
    assert (wide["min_sm"], wide["min_ptx"], wide["gpus"][0]) == (100, "8.8", "sm_100")
    (lookup,) = db.show("lop3.b32")
    assert (lookup["name"], lookup["ptx"]["has_llvm_record"]) == (None, False)
    assert [each["name"] for each in lookup["operands"]] == ["d", "a", "b", "c", "table"]


def test_every_spelling_has_a_summary_and_every_summary_a_spelling():
    names = [row["instruction"] for row in read_table("ptx/instructions")]
    words = {}
    for row in read_table("ptx/spellings"):
        pattern = read_pattern(row["suffixes"])
        shortest = spelling_of(row["opcode"], (min(group, key=len) for group in pattern))
        assert instruction_of(shortest.split("."), names), shortest
        every = spelling_of(row["opcode"], sum(pattern, ())).split(".")
        words.setdefault(every[0], set()).update(word.partition("::")[0] for word in every)
    assert [name for name in names if not words[name.split(".")[0]].issuperset(name.split("."))] == []


def test_random_spellings_agree_with_ptxas(ptx):
    require_module("triton")
    from ptxas_oracle import disagreements

    found = list(disagreements(ptx, 300, seed=1))
    assert [each for each in found if each[2]] == []
    assert len(found) <= 6, found


@pytest.mark.parametrize("target", ["sm_80", "sm_90a", "sm_100a"])
def test_every_line_that_triton_writes_is_found(ptx, target):
    require_module("triton")
    from triton_kernels import ptx_of

    text = ptx_of("attention", int(target[3:].rstrip("a")))
    statements = re.findall(r"^\s*((?:@!?%?\w+\s+)?[a-z][\w.:]*(?:\s[^;\n]*)?;)", text, re.MULTILINE)
    assert len(statements) > 300
    for statement in {each.split()[each.startswith("@")]: each for each in statements}.values():
        assert ptx.look_up(statement, target).ptx.is_whole, statement

import csv
import random
import re
from collections import Counter
from pathlib import Path

import hazard_sweep
import pytest
from support import require_tool

from isa_db.tsv import read_table

with (Path(__file__).parent / "hazard_cases.tsv").open() as file:
    CASES = list(csv.DictReader(file, delimiter="\t"))
KERNEL = """.amdgcn_target "amdgcn-amd-amdhsa--{}"
k: s_load_dword s4, s[0:1], 0
   s_load_dword s0, s[0:1], 4
   s_endpgm
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 8
.end_amdhsa_kernel
"""


def hazards(db, text, gpu=None):
    return [each for each in db.check(text.encode(), gpu) if each.rule == "hazard"]


def inserted(lines, number, fix):
    """After the label of that line."""
    label, line = re.fullmatch(r"(\w+: )?(.*)", lines[number - 1]).groups("")
    return "\n".join([*lines[: number - 1], label, *fix, line, *lines[number:]])


def shortened(fix):
    *others, last = fix
    nop = re.fullmatch(r"s_nop ([1-9]\d*)", last)
    return [*others, f"s_nop {int(nop[1]) - 1}"] if nop else others


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['gpu']}-{case['rule'] or 'none'}")
def test_a_hazard_is_found_and_its_fix_is_the_least(db, case):
    lines, gpu = case["program"].split(" | "), case["gpu"]
    found = hazards(db, "\n".join(lines), gpu)
    if not case["rule"]:
        assert found == []
        return
    (finding,) = found
    fix = finding.fix.splitlines()
    assert f"({case['rule']})" in finding.message
    assert re.findall(r" \(([^()]+)\); between", finding.message) == case["registers"].split()
    assert fix == case["fix"].split(" | ")
    assert len(finding.instructions) == 2
    assert hazards(db, inserted(lines, finding.place.line, fix), gpu) == []
    assert hazards(db, inserted(lines, finding.place.line, shortened(fix)), gpu)


def test_every_rule_has_a_case_and_every_kind_a_use(db):
    rules = read_table("hazards/rules")
    names = {rule["name"] for rule in rules}
    assert names == {name for (name,) in db.sql("SELECT rule FROM hazards")} == {case["rule"] for case in CASES} - {""}
    columns = "first", "second", "needs", "through", "replaced_by"
    used = {kind for rule in rules for name in columns for kind in re.findall(r"[a-z]\w+", rule.get(name, ""))}
    assert used | {"nop"} == {kind for (kind,) in db.sql("SELECT DISTINCT kind FROM hazard_member")}


def test_an_mfma_is_of_the_kind_that_its_cycles_say(db):
    rows = db.sql("""SELECT mnemonic, gpu, cycles / 4, group_concat(first) FROM matrix_instructions
        JOIN instruction_hazards USING (mnemonic, gpu) WHERE gpu IN ('gfx90a', 'gfx942', 'gfx950') AND role = 'first'
        AND rule = 'mfma-valu-read' AND only_as IS NULL AND a_type != 'f64' GROUP BY 1, 2""")
    assert len(rows) > 100
    assert [row for row in rows if row[3] not in (f"xdl{row[2]}", f"sgemm{row[2]}")] == []


def test_sql_says_which_forms_of_a_mnemonic_take_part(db):
    assert db.sql("""SELECT role, wait_states, only_as FROM instruction_hazards
        WHERE mnemonic = 'v_add_f32' AND gpu = 'gfx803' AND rule = 'vgpr-dpp' ORDER BY role""") == [
        ("first", 2, None),
        ("second", 2, "DPP instruction"),
    ]


@pytest.mark.parametrize(
    ("target", "count"), [("gfx900", 1), ("gfx900:xnack+", 1), ("gfx900:xnack-", 0), ("gfx803", 0)]
)
def test_a_kernel_must_allow_a_replay_unless_its_target_rules_xnack_out(db, target, count):
    assert len(hazards(db, KERNEL.format(target))) == count


def test_a_doubtful_error_says_so_and_hides_no_certain_one(db):
    carry = "v_add_co_u32 v0, vcc, v0, v2\nv_addc_co_u32 v1, vcc, v1, v3, vcc"
    found = hazards(db, f"v_readfirstlane_b32 s0, v0\n{carry}\nv_readlane_b32 s1, v5, s0", "gfx942")
    assert [(each.severity, each.place.line, "the manual asks for none" in each.message) for each in found] == [
        ("error", 3, True),
        ("error", 4, False),
    ]


def test_a_warning_is_given_once(db):
    (finding,) = hazards(db, "s_setreg_b32 hwreg(HW_REG_MODE), s0\n" * 4, "gfx1030")
    assert (finding.severity, finding.place.line) == ("warning", 2)
    assert finding.message.endswith("(2 more like it)")


@pytest.mark.parametrize("gpu", ["gfx908", "gfx950", "gfx1010", "gfx1250"])
def test_llc_pads_random_programs_as_the_rules_ask(db, gpu):
    require_tool("clang-22"), require_tool("llc-22")
    words = hazard_sweep.vocabulary(hazard_sweep.compiled(hazard_sweep.KERNELS[0], gpu), gpu)
    programs = hazard_sweep.shuffled(words, 150, random.Random(0))
    counts = Counter(verdict for verdict, _ in hazard_sweep.sweep(db, programs, gpu))
    assert counts["false error"] == counts["missed"] == counts["warning"] == 0
    assert counts["error"] >= 5

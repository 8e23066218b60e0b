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


def hazards(db, text, gpu=None, **options):
    gpu, _, wave = (gpu or "").partition(" wave")
    found = db.check(text.replace(" | ", "\n").encode(), gpu or None, wave=int(wave) if wave else None, **options)
    return [each for each in found if each.rule == "hazard"]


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
    found = hazards(db, "\n".join(lines), gpu, notes=True)
    if not case["rule"]:
        assert found == []
        return
    (finding,) = found
    assert finding.hazard == case["rule"]
    if not case["fix"]:
        assert finding.edit is None
        return
    fix = finding.fix.splitlines()
    assert re.findall(r" \(([^()]+)\); between", finding.message) == case["registers"].split()
    assert fix == case["fix"].split(" | ")
    assert len(finding.instructions) == 2
    assert hazards(db, inserted(lines, finding.place.line, fix), gpu, notes=True) == []
    assert hazards(db, inserted(lines, finding.place.line, shortened(fix)), gpu, notes=True)


def test_every_rule_has_a_case_and_every_kind_a_use(db):
    rules = read_table("hazards/rules") + read_table("hazards/restrictions")
    stored = db.sql("SELECT rule FROM hazards UNION SELECT rule FROM instruction_restrictions")
    tested = {case["rule"] for case in CASES} - {"", "clause-length", "clause-type"}
    assert {rule["name"] for rule in rules} == {name for (name,) in stored} == tested
    columns = "first second kind unit or_after through replaced_by excused_by primed_by unprimed_by"
    used = {kind for rule in rules for name in columns.split() for kind in re.findall(r"[a-z]\w+", rule.get(name, ""))}
    known = {kind for (kind,) in db.sql("SELECT DISTINCT kind FROM hazard_member")}
    assert used - {"any", "wait_state"} == known - {"narrow"}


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


def test_what_only_llvm_demands_is_a_note_and_hides_no_error(db):
    text = "v_readfirstlane_b32 s0, v0 | v_add_co_u32 v0, vcc, v0, v2 | v_addc_co_u32 v1, vcc, v1, v3, vcc"
    text += " | v_readlane_b32 s1, v5, s0"

    def found(**options):
        return [(each.severity, each.place.line) for each in hazards(db, text, "gfx942", **options)]

    assert found() == [("error", 4)]
    assert found(notes=True) == [("note", 3), ("error", 4)]
    assert found(strict=True) == [("error", 3), ("error", 4)]


def test_strict_leaves_a_warning_that_llvm_does_not_share(db):
    found = hazards(db, "s_setreg_b32 hwreg(HW_REG_MODE), s0\n" * 3, "gfx1030", strict=True)
    assert [(each.severity, each.place.line) for each in found] == [("warning", 2), ("warning", 3)]


MFMA = "v_mfma_f32_32x32x8f16 a[{0}:{1}], v[0:1], v[2:3], a[{0}:{1}] | "
MFMAS = [MFMA.format(first, first + 15) for first in (0, 16, 32)]


@pytest.mark.parametrize(
    ("gpu", "program", "severity"),
    [
        ("gfx908", "".join(MFMAS) + "v_accvgpr_read_b32 v4, a0", "note"),
        ("gfx908", "".join(MFMAS[:2]) + "s_nop 1 | v_accvgpr_read_b32 v4, a0", "note"),
        ("gfx908", "".join(MFMAS[:2]) + "s_nop 0 | v_accvgpr_read_b32 v4, a0", "error"),
        ("gfx908", MFMAS[0] + "s_cbranch_scc1 x | " + "".join(MFMAS[1:]) + "x: v_accvgpr_read_b32 v4, a0", "error"),
        ("gfx942", "v_readlane_b32 s8, v3, 0 | s_and_b32 s8, s8, 15 | v_mul_lo_u32 v6, v5, s8", "note"),
        ("gfx942", "v_readlane_b32 s8, v3, 0 | s_and_b32 s9, s7, 15 | v_mul_lo_u32 v6, v5, s8", "error"),
        ("gfx900", "v_cmp_eq_u32 s[0:1], v0, v1 | s_mov_b32 s0, 0 | buffer_load_dword v1, off, s[0:3], 0", "error"),
    ],
)
def test_a_busy_matrix_unit_and_a_scalar_rewrite_keep_a_pair_apart(db, gpu, program, severity):
    assert [each.severity for each in hazards(db, program, gpu, notes=True)] == [severity]
    assert [each.severity for each in hazards(db, program, gpu, strict=True)] == ["error"]


@pytest.mark.parametrize("gpu", ["gfx908", "gfx950", "gfx1010", "gfx1250"])
def test_llc_pads_random_programs_as_the_rules_ask(db, gpu):
    require_tool("clang-22"), require_tool("llc-22")
    words = hazard_sweep.vocabulary(hazard_sweep.compiled(hazard_sweep.KERNELS[0], gpu), gpu)
    programs = hazard_sweep.shuffled(words, 150, random.Random(0))
    counts = Counter(verdict for verdict, _ in hazard_sweep.sweep(db, programs, gpu))
    assert counts["false error"] == counts["missed"] == counts["warning"] == 0
    assert counts["error"] >= 5

"""The `wait` rule on short programs, whose expected fixes are model-written, and on what clang makes."""

import csv
import random
import re
from collections import defaultdict
from pathlib import Path

import mutations
import pytest
from support import require_tool

from isa_db.analysis.dataflow import visit_until_stable
from isa_db.analysis.flow import BasicBlock, Graph

EXPERT_MODE = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2), 2"
REPLAY_MODE = "s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE, 25, 1), 1"

with (Path(__file__).parent / "waits.tsv").open(encoding="utf-8") as file:
    CASES = defaultdict(list)
    for gpu, *case in list(csv.reader(file, delimiter="\t"))[1:]:
        CASES[gpu].append(case)


def wait_errors(db, texts, gpu):
    found = [[] for _ in texts]
    for error in mutations.errors(db, texts, gpu):
        if error.rule == "wait":
            found[int(error.place.file)].append((error.place.line, error.fix))
    return found


def with_fix(program, fix):
    return program.replace("EXPERT", EXPERT_MODE).replace("!", f"{fix} | " * bool(fix)).replace(" | ", "\n")


@pytest.mark.parametrize("gpu", CASES)
def test_each_fault_is_found_at_its_line_with_its_fix(db, gpu):
    found = wait_errors(db, [with_fix(program, "") for program, _, _ in CASES[gpu]], gpu)
    expected = {
        case: [] if fix == "-" else [(program.partition("!")[0].count("|") + 1, fix.replace(" | ", "\n"))]
        for program, fix, case in CASES[gpu]
    }
    assert dict(zip(expected, found, strict=True)) == expected


@pytest.mark.parametrize("gpu", CASES)
def test_a_fix_mends_and_a_looser_one_does_not(db, gpu):
    faulty = [(program, fix) for program, fix, case in CASES[gpu] if fix != "-"]
    assert not any(wait_errors(db, [with_fix(*each) for each in faulty], gpu))
    looser = [
        with_fix(program, re.sub(r"\d+", lambda count: str(int(count[0]) + 1), fix, count=1))
        for program, fix in faulty
        if "(14)" not in fix and "_lds" not in program  # a full counter, and counts that depend on addresses
    ]
    assert all(wait_errors(db, looser, gpu))


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("s_swappc_b64 s[30:31], s[4:5] | s_swappc_b64 s[30:31], s[6:7]", "calls code"),
        ("s_setpc_b64 s[4:5]", "not followed"),
        ("s_branch 100", "not followed"),
        ("s_movrels_b32 s0, s1 | s_set_gpr_idx_on s0, gpr_idx(SRC0)", "at run time"),
        ("ds_read_b32 v2, v1 | ds_write_b32 v0, v1 | s_barrier | s_barrier", "known to have written LDS"),
        ("ds_read_b32 v2, v1 | s_barrier | ds_write_b32 v0, v1", "known to have read LDS"),
        ("ds_write_b32 v0, v1 | global_load_lds_dword v[2:3], off | ds_read_b32 v0, v1", "safe at other addresses"),
        ("ds_read_b32 v0, v1 | global_load_lds_dword v[2:3], off | s_waitcnt lgkmcnt(1) | v_mov_b32 v1, v0", "LLVM"),
    ],
)
def test_what_cannot_be_known_is_one_warning(db, program, words):
    (finding,) = [each for each in db.check(with_fix(program, "").encode(), "gfx942") if each.rule == "wait"]
    assert finding.severity == "warning"
    assert words in finding.message


@pytest.mark.parametrize(
    ("gpu", "program", "severity"),
    [
        ("gfx1201", "ds_load_b32 v0, v9 | .rept 63 | ds_store_b32 v9, v8 | .endr | v_mov_b32 v1, v0", "note"),
        ("gfx1201", "ds_load_b32 v0, v9 | .rept 62 | ds_store_b32 v9, v8 | .endr | v_mov_b32 v1, v0", "error"),
        ("gfx1250", "global_load_b32 v0, v[2:3], off | v_mov_b32 v2, 0", "note"),
        ("gfx1250", f"{REPLAY_MODE} | global_load_b32 v0, v[2:3], off | v_mov_b32 v2, 0", "error"),
        (
            "gfx1250",
            f"{REPLAY_MODE} | global_store_b32 v[4:5], v1, off | s_barrier_signal -1 | v_mov_b32 v1, 0",
            "note",
        ),
        ("gfx1250", "EXPERT | v_mov_b32 v2, 0 | .rept 31 | s_nop 0 | .endr | ds_load_b32 v0, v2", "error"),
        ("gfx1250", "EXPERT | v_mov_b32 v2, 0 | .rept 32 | s_nop 0 | .endr | ds_load_b32 v0, v2", "warning"),
        ("gfx1250", f"{REPLAY_MODE} | s_load_b32 s0, s[2:3], 0 | s_mov_b32 s2, 0", "note"),
    ],
)
def test_a_wait_that_only_llvm_needs_is_no_error(db, gpu, program, severity):
    def found(**options):
        return [
            each.severity for each in db.check(with_fix(program, "").encode(), gpu, **options) if each.rule == "wait"
        ]

    assert (found(notes=True), found(strict=True)) == ([severity], ["error"])
    assert found() == [severity] * (severity != "note")


def test_deeply_nested_loops_are_visited_a_few_times():
    depth = 300
    blocks = [BasicBlock(number, number + 1, [number + 1]) for number in range(2 * depth)]
    blocks[-1].successors.clear()
    for level in range(depth):
        blocks[-1 - level].successors.append(level)
    facts, visits = [{number} for number in range(len(blocks))], []

    def visit(number):
        visits.append(number)
        changed = [each for each in blocks[number].successors if not facts[number] <= facts[each]]
        for each in changed:
            facts[each] |= facts[number]
        return changed

    visit_until_stable(Graph(blocks, set(), {}), visit)
    assert len(facts[depth]) == len(blocks)
    assert len(visits) <= 3 * len(blocks)


def test_a_split_workgroup_has_no_lds_to_wait_for(db):
    text = """k: flat_load_dword v0, v[2:3]\ns_waitcnt vmcnt(0)\nv_mov_b32 v1, v0\ns_endpgm\n.rodata\n.amdhsa_kernel k
        .amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 0\n.amdhsa_accum_offset 4\n.amdhsa_tg_split {}
        .end_amdhsa_kernel"""
    assert wait_errors(db, [text.format(0), text.format(1)], "gfx90a") == [[(3, "s_waitcnt lgkmcnt(0)")], []]


@pytest.mark.parametrize(
    ("gpu", "file"),
    [("gfx803", "special.cl"), ("gfx942", "memory.cl"), ("gfx1100", "pixel.ll"), ("gfx1201", "special.cl")],
)
def test_compiled_code_is_clean_until_a_wait_is_taken_out(db, gpu, file):
    for tool in "clang-22", "llc-22", "opt-22":
        require_tool(tool)
    assembly = mutations.with_only_needed_waits(mutations.to_ir(Path(__file__).parent / "kernels" / file, gpu), gpu)
    assert mutations.errors(db, [assembly], gpu) == []
    waits = [each for each in mutations.mutants(assembly) if each.kind == "wait"]
    assert waits
    assert mutations.missed(db, random.Random(0).sample(waits, min(len(waits), 20)), gpu) == []


@pytest.mark.parametrize("gpu", ["gfx1201", "gfx1250"])
def test_code_compiled_for_expert_mode_is_clean_until_its_alu_waits_are_taken_out(db, gpu):
    require_tool("llc-22")
    ir = mutations.to_ir(Path(__file__).parent / "kernels" / "special.cl", gpu)
    assembly = mutations.llc(ir, gpu, None, "-amdgpu-expert-scheduling-mode")
    assert mutations.errors(db, [assembly], gpu, strict=False) == []
    found = mutations.errors(db, [re.sub(r"\s*s_wait_alu.*", "", assembly)], gpu, strict=False)
    assert "expert-result" in {each.hazard for each in found}


def test_the_fixes_mend_compiled_code_that_lost_every_wait(db):
    require_tool("llc-22")
    assembly = mutations.llc(mutations.to_ir(mutations.KERNELS[-1], "gfx1250"), "gfx1250", None)
    lines = [line for line in assembly.splitlines() if not re.match(r"\s*s_wait_\w+cnt", line)]
    (errors,) = wait_errors(db, ["\n".join(lines)], "gfx1250")
    assert len(errors) > 10
    for line, fix in errors:
        lines[line - 1] = f"{fix}\n{lines[line - 1]}"
    assert wait_errors(db, ["\n".join(lines)], "gfx1250") == [[]]

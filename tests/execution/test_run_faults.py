"""What stops a run, and what the sanitizer finds."""

import pickle

import numpy as np
import pytest
from assembly import source

from isa_db import IsadbError, RunError

STORE = "global_store_dword v1, v2, s[6:7]"
LOAD = "global_load_dword v2, v1, s[4:5]"
GFX12_PROLOGUE = "s_load_b128 s[4:7], s[0:1], 0 | v_lshlrev_b32 v1, 2, v0 | s_wait_kmcnt 0\n"


def findings(db, kernel, groups=1, threads=128, **options):
    try:
        arrays = np.arange(128, dtype=np.uint32), np.zeros(128, np.uint32)
        return db.run(kernel, arrays, groups=groups, threads=threads, lds=512, **options).findings
    except RunError as error:
        return error.findings


@pytest.mark.parametrize(
    ("body", "rule", "words"),
    [
        (f"{LOAD} offset:4", "bounds", ["lane 63 of wave 1 of workgroup 0 reads 4 bytes", "byte 512 of argument 0"]),
        (f"{STORE} offset:-8", "bounds", ["lane 0 of wave 0", "writes", "8 bytes before the start of argument 1"]),
        (f"s_mov_b64 s[4:5], 0 | {LOAD}", "bounds", ["null"]),
        (f"s_mov_b32 s5, 0x7fff | {LOAD}", "bounds", ["far from every buffer; the nearest is argument 1"]),
        ("s_load_dwordx4 s[8:11], s[4:5], 500", "bounds", ["reads 16 bytes", "byte 500 of argument 0"]),
        ("global_atomic_add v1, v0, s[6:7] offset:4", "bounds", ["updates"]),
        ("ds_write_b64 v1, v[0:1]", "bounds", ["lane 63 of wave 1", "byte 508 of LDS", "512"]),
        ("scratch_load_dword v2, v1, off", "bounds", ["scratch, of which a lane has 0"]),
        ("s_setpc_b64 s[4:5]", "bounds", ["no code"]),
        ("v_mov_b32 v16, 0", "bounds", ["v16", "16 VGPRs"]),
        ("again: s_branch again", "steps", ["5,000 instructions"]),
        ("s_trap 2", "unsupported", ["trap handler"]),
        ("buffer_load_format_x v2, off, s[4:7], 0", "unsupported", ["buffer_load_format_x has no formula"]),
        (".long 0xffffffff", "unsupported", []),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 1 | v_add_f32 v2, v0, v0", "unsupported", ["nearest even"]),
    ],
)
def test_a_fault_stops_the_run_and_names_its_instruction(db, body, rule, words):
    (finding,) = findings(db, source(body), max_steps=5000)
    assert finding.rule == rule
    assert all(word in finding.message for word in words), finding.message
    assert finding.place.line == 9 + body.count(" | ")


def test_inactive_lanes_and_a_buffers_range_check_reach_nothing(db):
    masked = f"v_cmpx_gt_u32 vcc, 127, v0 | {LOAD} offset:4"
    checked = "s_mov_b32 s6, 512 | s_mov_b32 s7, 0x20000 | buffer_load_dwordx4 v[2:5], v1, s[4:7], 0 offen"
    assert findings(db, source(masked)) == findings(db, source(checked)) == []


def test_a_barrier_that_cannot_complete(db):
    body = "v_readfirstlane_b32 s8, v0 | s_cmp_eq_u32 s8, 32 | s_cbranch_scc1 wait | s_barrier_signal -1"
    (finding,) = findings(db, source(f"{body} | wait: s_barrier_wait -1", "gfx1201", GFX12_PROLOGUE))
    assert (finding.rule, finding.instructions[0].text) == ("deadlock", "s_barrier_wait 0xffff")
    assert "wave 1 will never signal" in finding.message


def test_a_barrier_does_not_wait_for_waves_that_have_ended(db):
    body = "v_readfirstlane_b32 s8, v0 | s_cmp_eq_u32 s8, 0 | s_cbranch_scc0 done | s_barrier | done:"
    assert findings(db, source(body)) == []


def test_a_wave_that_spins_lets_the_one_that_it_waits_for_run(db):
    body = """v_mov_b32 v3, 0 | v_readfirstlane_b32 s8, v0 | s_cmp_eq_u32 s8, 0 | s_cbranch_scc0 tell
        spin: ds_read_b32 v2, v3 | s_waitcnt lgkmcnt(0) | v_cmp_eq_u32 vcc, 0, v2 | s_cbranch_vccnz spin | s_endpgm
        tell: ds_write_b32 v3, v0"""
    assert findings(db, source(body)) == []


EXCHANGE = "ds_write_b32 v1, v0 | s_waitcnt lgkmcnt(0) | {} | v_xor_b32 v3, 256, v1 | ds_read_b32 v2, v3"
TO_LDS = "v_readfirstlane_b32 s8, v1 | s_mov_b32 m0, s8 | global_load_lds_dword v1, s[4:5] | {} | ds_read_b32 v2, v1"


@pytest.mark.parametrize(
    ("wrong", "right", "rule", "words"),
    [
        (EXCHANGE.format("s_nop 0"), EXCHANGE.format("s_barrier"), "race", ["of LDS", "wave 1", "no barrier"]),
        (
            f"{EXCHANGE.format('s_barrier')} | ds_write_b32 v1, v1",
            f"{EXCHANGE.format('s_barrier')} | s_barrier | ds_write_b32 v1, v1",
            "race",
            ["writes byte", "reads it"],
        ),
        (
            "v_mov_b32 v3, 0 | global_store_dword v3, v0, s[6:7]",
            "v_mov_b32 v3, 0 | global_store_dword v3, v3, s[6:7]",
            "race",
            ["byte 0 of argument 1"],
        ),
        (
            "v_and_b32 v3, 63, v0 | global_store_byte v3, v0, s[6:7]",
            "global_store_byte v0, v0, s[6:7]",
            "race",
            ["argument 1"],
        ),
        (
            "global_atomic_add v1, v0, s[4:5] | v_xor_b32 v3, 256, v1 | global_load_dword v2, v3, s[4:5]",
            "global_atomic_add v1, v0, s[4:5] | v_xor_b32 v3, 256, v1 | global_atomic_add v3, v0, s[4:5]",
            "race",
            ["argument 0"],
        ),
        (f"v_add_f32 v2, v9, v0 | {STORE}", f"v_and_b32 v2, 0, v9 | {STORE}", "uninitialized", ["reads v9", "stored"]),
        (
            f"v_cmpx_gt_u32 vcc, 9, v0 | v_mov_b32 v2, 1 | s_mov_b64 exec, -1 | {STORE}",
            f"v_cmpx_gt_u32 vcc, 9, v0 | v_mov_b32 v2, 1 | {STORE}",
            "uninitialized",
            ["lane 9 of wave 0", "v2"],
        ),
        (
            "s_cmp_lt_u32 s20, 4 | s_cbranch_scc1 on | s_nop 0 | on:",
            "s_mov_b32 s21, s20",
            "uninitialized",
            ["s20", "a branch"],
        ),
        ("global_load_dword v2, v9, s[4:5]", LOAD, "uninitialized", ["v9", "an address"]),
        (
            f"ds_read_b32 v2, v1 | s_waitcnt lgkmcnt(0) | {STORE}",
            f"ds_write_b32 v1, v0 | ds_read_b32 v2, v1 | s_waitcnt lgkmcnt(0) | {STORE}",
            "uninitialized",
            ["reads LDS"],
        ),
        (
            f"ds_add_u32 v1, v0 | ds_read_b32 v2, v1 | s_waitcnt lgkmcnt(0) | {STORE}",
            "ds_add_u32 v1, v0",
            "uninitialized",
            ["reads LDS"],
        ),
        (f"{LOAD} | {STORE}", f"{LOAD} | s_waitcnt vmcnt(0) | {STORE}", "wait", ["reads v2"]),
        (
            f"global_load_dword v3, v1, s[4:5] | {LOAD} | s_waitcnt vmcnt(1) | {STORE}",
            f"{LOAD} | global_load_dword v3, v1, s[4:5] | s_waitcnt vmcnt(1) | {STORE}",
            "wait",
            ["reads v2"],
        ),
        (
            "s_load_dword s8, s[4:5], 0 | s_load_dword s9, s[4:5], 4 | s_waitcnt lgkmcnt(1) | v_mov_b32 v2, s8",
            "s_load_dword s8, s[4:5], 0 | s_load_dword s9, s[4:5], 4 | s_waitcnt lgkmcnt(0) | v_mov_b32 v2, s8",
            "wait",
            ["reads s8"],
        ),
        (TO_LDS.format("s_nop 0"), TO_LDS.format("s_waitcnt vmcnt(0)"), "wait", ["byte 0 of LDS"]),
    ],
)
def test_the_sanitizer_tells_a_wrong_kernel_from_its_right_twin(db, wrong, right, rule, words):
    assert findings(db, source(wrong)) == findings(db, source(right), sanitize=True) == []
    found = findings(db, source(wrong), sanitize=True)
    assert {finding.rule for finding in found} == {rule}
    assert all(word in found[0].message for word in words), found[0].message


def test_no_barrier_orders_workgroups_even_of_different_batches(db):
    body = "v_mov_b32 v2, s2 | s_mul_i32 s8, s2, 7 | s_cmp_eq_u32 s8, 0 | s_cbranch_scc1 go | s_cmp_eq_u32 s2, 599"
    kernel = source(f"{body} | s_cbranch_scc0 done | go: s_barrier | {STORE} | done:")
    (finding,) = findings(db, kernel, groups=600, sanitize=True)
    assert "of workgroup 599 writes byte 0 of argument 1, and wave 0 of workgroup 0 writes it" in finding.message


def test_a_missing_wait_comes_with_its_fix_and_its_load(db):
    (finding,) = findings(db, source(f"{LOAD} | global_load_dword v3, v1, s[4:5] | {STORE}"), sanitize=True)
    assert finding.fix == "s_waitcnt vmcnt(1)"
    assert [quote.text for quote in finding.instructions] == [LOAD, STORE]


def test_an_unwritten_value_is_followed_through_lds_to_where_it_was_read(db):
    body = f"v_mov_b32 v3, v9 | ds_write_b32 v1, v3 | ds_read_b32 v2, v1 | s_waitcnt lgkmcnt(0) | {STORE}"
    (finding,) = findings(db, source(body), sanitize=True)
    assert [quote.text for quote in finding.instructions] == ["v_mov_b32_e32 v3, v9", STORE]


def test_the_error_carries_its_findings_through_a_pickle(db):
    with pytest.raises(IsadbError, match=r"\[bounds\]") as caught:
        db.run(source(LOAD), [None, None], groups=1, threads=1)
    assert pickle.loads(pickle.dumps(caught.value)).findings == caught.value.findings


def test_a_read_only_array_is_never_written(db):
    kept = np.frombuffer(bytes(4), np.uint32)
    with pytest.raises(RunError, match="argument 1, which is read-only"):
        db.run(source(STORE), [None, kept], groups=1, threads=1)


def test_one_workgroup_goes_ahead_to_find_an_endless_loop(db):
    with pytest.raises(RunError) as caught:
        db.run(source("again: s_branch again"), [None, None], groups=500, threads=64, max_steps=200_000)
    assert caught.value.report.instructions < 500 * 200_000 / 4


def test_the_others_follow_if_the_loop_ends(db):
    loop = "s_mov_b32 s8, 0 | again: s_add_u32 s8, s8, 1 | s_cmp_lt_u32 s8, 12000 | s_cbranch_scc1 again"
    out = np.zeros(3, np.uint32)
    store = f"v_lshlrev_b32 v1, 2, s2 | v_mov_b32 v2, s8 | {STORE}"
    db.run(source(f"{loop} | {store}"), [None, out], groups=3, threads=1)
    assert out.tolist() == [12000] * 3

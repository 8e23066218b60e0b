"""`isadb run` and `Database.run`: arguments, results and refusals."""

import json
import shutil
import sqlite3
import tracemalloc

import numpy as np
import pytest
from assembly import source

from isa_db import IsadbError, open_database

SCALE = """s_load_dword s8, s[0:1], 16 | global_load_dword v2, v1, s[4:5] | s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mul_f32 v2, s8, v2 | global_store_dword v1, v2, s[6:7]"""
METADATA = b""".amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 20, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 32, .vgpr_count: 16,
     .max_flat_workgroup_size: 256, .args: [
       {.name: x, .offset: 0, .size: 8, .value_kind: global_buffer},
       {.name: out, .offset: 8, .size: 8, .value_kind: global_buffer},
       {.name: factor, .offset: 16, .size: 4, .value_kind: by_value}]}
.end_amdgpu_metadata
"""
GRID = "--groups", 1, "--threads", 4


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.s").write_bytes(source(SCALE) + METADATA)
    np.save("x.npy", np.arange(4, dtype=np.float32))


def test_buffers_go_to_the_folder_and_the_input_stays(isadb):
    result = isadb("run", "k.s", "x.npy", "f32[2,2]", "f32=2.5", *GRID, "-o", "out", "--format", "json")
    assert json.loads(result.stdout) == {
        "kernel": "k",
        "gpu": "gfx942",
        "instructions": 9,
        "approximate": [],
        "findings": [],
    }
    assert np.load("out/1.npy").tolist() == [[0, 2.5], [5, 7.5]]
    assert np.load("out/0.npy").tolist() == np.load("x.npy").tolist() == [0, 1, 2, 3]


def test_without_a_folder_the_buffers_are_shown(isadb):
    result = isadb("run", "k.s", "x.npy", "F32[4]", "f32=-2", *GRID)
    assert (result.exit_code, result.stdout.splitlines()[1]) == (0, "argument 1: [-0. -2. -4. -6.]")


@pytest.mark.parametrize("saved", [np.array([[0, 1], [2, 3]], ">f4"), np.asfortranarray([[0, 1], [2, 3]], "f4")])
def test_a_file_in_another_order_gives_the_same(isadb, saved):
    np.save("x.npy", saved)
    assert isadb("run", "k.s", "x.npy", "f32[4]", "f32=1", *GRID, "-o", ".").exit_code == 0
    assert np.load("1.npy").tolist() == [0, 1, 2, 3]


def test_small_floats_can_be_read_back(isadb):
    assert isadb("run", "k.s", "bf8[16]", "bf16[8]", "f32=1", *GRID, "-o", "out").exit_code == 0
    assert isadb("run", "k.s", "out/0.npy", "out/1.npy", "f32=1", *GRID).exit_code == 0
    assert np.load("out/1.npy").nbytes == 16


def test_json_is_one_object_after_a_fault_too(isadb):
    result = isadb("run", "k.s", "x.npy", "f32[3]", "f32=1", *GRID, "--format", "json", "--trace", "--profile")
    document = json.loads(result.stdout)
    (finding,) = document["findings"]
    assert (result.exit_code, finding["rule"], finding["line"]) == (1, "bounds", 13)
    assert "lane 3" in finding["message"]
    assert "argument 1 (out)" in finding["message"]
    assert document["trace"][1]["written"]["v1"][:5] == [0, 4, 8, 12, 0]
    assert [each["count"] for each in document["profile"]] == [1] * 8


def test_the_trace_follows_the_chosen_wave(isadb):
    result = isadb("run", "k.s", "f32[70]", "f32[70]", "f32=1", "--groups", 1, "--threads", 66, "--trace-wave", 1)
    assert result.stdout.splitlines()[1].split(" | ")[1].split() == [
        "v_lshlrev_b32_e32",
        "v1,",
        "2,",
        "v0",
        "v1",
        "=",
        "[0x100",
        "0x104",
        "0x0*62]",
    ]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["x.npy", *GRID], "k takes 3 arguments, not 1"),
        (["x.npy", "x.npy", "f64=1", *GRID], "argument 2 must be a value of 4 bytes (factor), not a value of 8 bytes"),
        (["x.npy", "x.npy", "null", *GRID], "not null"),
        (["x.npy", "x.npy", "f32[1]", *GRID], "not a buffer"),
        (["i32=1", "x.npy", "f32=1", *GRID], "argument 0 must be a buffer (x)"),
        (["null", "null", "f32=1", "--groups", 1, "--threads", "32,33"], "1,056 threads passes the 1,024"),
        (["null", "null", "f32=1", "--groups", 1, "--threads", 257], "the 256 that k allows"),
        (["null", "null", "f32=1", *GRID, "--lds", 65537], "pass the 65,536 of gfx942"),
        (["null", "null", "f32=1", "--groups", 2**31, "--threads", 2], "threads along x"),
    ],
)
def test_a_wrong_launch_lists_the_arguments(isadb, words, message):
    result = isadb("run", "k.s", *words)
    assert result.exit_code == 1
    assert message in result.stderr
    assert result.stderr.endswith("  0: a buffer (x)\n  1: a buffer (out)\n  2: a value of 4 bytes (factor)\n")


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("5", "is no argument"),
        ("f33[4]", "did you mean f32"),
        ("i8=200", "does not fit"),
        ("u32=-1", "does not fit"),
        ("i32=1.5", "no value of the type i32"),
        ("f16=1e9", "beyond the range"),
        ("f64[99999999999,99999999999]", "not enough memory"),
        ("missing.npy", "No such file"),
        ("pickled.npy", "never unpickled"),
        ("cut.npy", "cannot read cut.npy"),
        ("empty.npy", "cannot read empty.npy"),
    ],
)
def test_a_wrong_argument_is_refused(isadb, tmp_path, argument, message):
    np.save("pickled.npy", np.array([{}]))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "x.npy").read_bytes()[:-3])
    (tmp_path / "empty.npy").touch()
    result = isadb("run", "k.s", argument, "null", "f32=1", *GRID)
    assert result.exit_code == 1
    assert message in result.stderr


def test_the_folder_may_not_hold_an_input(isadb):
    shutil.copy("x.npy", "1.npy")
    result = isadb("run", "k.s", "1.npy", "f32[4]", "f32=2", *GRID, "-o", ".")
    assert (result.exit_code, np.load("1.npy").tolist()) == (2, [0, 1, 2, 3])


def test_code_without_a_descriptor_is_no_kernel(isadb):
    result = isadb("run", "-", *GRID, "--gpu", "gfx942", stdin="s_endpgm\n")
    assert "no kernel to run" in result.stderr


def test_arrays_change_in_place_whatever_their_strides(db):
    both = np.arange(8, dtype=np.float32)
    db.run("k.s", [both[::2], both[1::2], np.float32(10)], groups=1, threads=4)
    assert both.tolist() == [0, 0, 2, 20, 4, 40, 6, 60]
    db.run("k.s", [both, both, np.float32(2)], groups=1, threads=4)
    assert both[:4].tolist() == [0, 0, 4, 40]


def test_a_python_number_has_no_size(db):
    with pytest.raises(IsadbError, match=r"argument 2 is of type float.*numpy\.int32"):
        db.run("k.s", [None, None, 2.0], groups=1, threads=1)


@pytest.mark.parametrize(
    ("instruction", "directives", "expected"),
    [
        ("v_add_f32 v2, 1, v3", {"float_denorm_mode_32": 3}, 1),
        ("v_add_f32 v2, 1, v3", {"float_denorm_mode_32": 0}, 0),
        ("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3 | v_add_f32 v2, 1, v3", {"float_denorm_mode_32": 0}, 1),
        ("v_add_f32 v2, 1.0, v3 mul:2", {"ieee_mode": 0}, 0x40000000),
        ("v_add_f32 v2, 1.0, v3 mul:2", {"ieee_mode": 1}, 0x3F800000),
        ("v_cvt_f16_f32 v2, 0x48000000", {"fp16_overflow": 1}, 0x7BFF),
        ("v_mov_b32 v5, 7 | s_set_gpr_idx_on 2, gpr_idx(SRC0) | v_mov_b32 v2, v3 | s_set_gpr_idx_off", {}, 7),
    ],
)
def test_the_kernels_mode_counts(db, instruction, directives, expected):
    out, body = np.zeros(1, np.uint32), f"v_mov_b32 v3, 0 | {instruction} | global_store_dword v1, v2, s[6:7]"
    db.run(source(body, **directives), [None, out], groups=1, threads=1)
    assert out[0] == expected


def test_high_vgprs_are_registers_of_their_own(db):
    body = """s_load_b128 s[4:7], s[0:1], 0 | v_mov_b32 v2, 5 | s_set_vgpr_msb 0xc0 | v_mov_b32 v2, 30
        s_set_vgpr_msb 3 | v_add_nc_u32 v2, v2, v2 | s_set_vgpr_msb 0 | s_wait_kmcnt 0
        global_store_b32 v0, v2, s[6:7]"""
    out = np.zeros(1, np.uint32)
    db.run(source(body, "gfx1250", "", next_free_vgpr=800), [None, out], groups=1, threads=1, sanitize=True)
    assert out[0] == 35


def test_an_unlinked_source_reaches_its_data(db):
    body = """s_getpc_b64 s[8:9] | s_add_u32 s8, s8, table@rel32@lo+4 | s_addc_u32 s9, s9, table@rel32@hi+12
        global_load_dword v2, v1, s[8:9] | s_waitcnt vmcnt(0) | global_store_dword v1, v2, s[6:7]"""
    out = np.zeros(2, np.uint32)
    db.run(source(body) + b"table: .long 11, 13\n", [None, out], groups=1, threads=2)
    assert out.tolist() == [11, 13]


def test_the_report_names_what_was_approximate(db):
    report = db.run(source("v_rcp_f32 v2, v0 | s_endpgm | v_exp_f32 v2, v0"), [None, None], groups=3, threads=65)
    assert (report.approximate, report.instructions) == (["v_rcp_f32"], 3 * 2 * 5)


@pytest.mark.parametrize(("shift", "conflicts"), [(2, 0), (3, 2), (7, 62)])
def test_the_profile_counts_matrix_cycles_and_bank_conflicts(db, shift, conflicts):
    body = f"v_lshlrev_b32 v2, {shift}, v0 | ds_read_b32 v3, v2 | v_mfma_f32_16x16x16_f16 v[4:7], v[0:1], v[0:1], 0"
    profile = db.run(source(body), [None, None], groups=3, threads=64, lds=8192, profile=True).profile
    assert [each[2:5] for each in profile[4:6]] == [(3, None, 3 * conflicts), (3, 3 * 16, None)]


def test_a_changed_row_changes_the_run(db, tmp_path):
    shutil.copy(db.path, tmp_path / "own.db")
    (tmp_path / "own.db").chmod(0o644)
    with sqlite3.connect(tmp_path / "own.db") as connection:
        connection.execute("UPDATE formula SET text = 'vdst = src0 - src1' WHERE mnemonic = 'v_mul_f32'")
    connection.close()
    x, out = np.arange(4, dtype=np.float32), np.zeros(4, np.float32)
    with open_database(tmp_path / "own.db") as changed:
        changed.run("k.s", [x, out, np.float32(10)], groups=1, threads=4)
    assert out.tolist() == [10, 9, 8, 7]


def test_memory_does_not_grow_with_the_grid(db):
    peaks = []
    for groups in (1, 3000, 30000):
        tracemalloc.start()
        db.run(source(""), [None, None], groups=groups, threads=64)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_a_source_runs_in_the_wave_size_of_its_descriptor(db):
    body = "v_mbcnt_lo_u32_b32 v2, -1, 0 | v_mbcnt_hi_u32_b32 v2, -1, v2 | global_store_b32 v1, v2, s[6:7]"
    out = np.zeros(64, np.uint32)
    db.run(source(body, "gfx1100", wavefront_size32=0), [None, out], groups=1, threads=64)
    assert out.tolist() == list(range(64))

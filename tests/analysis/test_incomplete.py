"""Code that was not read never gets a clean report."""

import struct

import pytest

from isa_db import IsadbWarning

SCHED_MODE = "hwreg(HW_REG_WAVE_SCHED_MODE, 0, 2)"
KERNEL = """.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.globl k
.p2align 8
k: {}
.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 8
  .amdhsa_next_free_sgpr 8
  .amdhsa_accum_offset 8
  {}
.end_amdhsa_kernel
"""


def source(text):
    return text.replace(" | ", "\n").encode()


def unknowns(db, file, gpu=None, **options):
    found = db.check(file, gpu, **options)
    return [(each.rule, each.severity, each.hazard) for each in found if (each.hazard or "").startswith("unknown")]


@pytest.mark.parametrize(
    ("gpu", "program", "name"),
    [
        ("gfx942", "s_nop 0 | .long 0xffffffff | s_endpgm", "unknown-bytes"),
        ("gfx942", "s_swappc_b64 s[30:31], s[4:5] | .long 0xffffffff", "unknown-bytes"),
        ("gfx942", "s_branch 1 | v_mov_b32 v0, 0x12345678 | s_endpgm", "unknown-bytes"),
        ("gfx1310", "s_endpgm", "unknown-gpu"),
        ("gfx1170", "s_nop 3 | s_endpgm", "unknown-gpu"),
        ("gfx1201", f"s_setreg_imm32_b32 {SCHED_MODE}, 1", "unknown-mode"),
        ("gfx1250", f"s_setreg_b32 {SCHED_MODE}, s0", "unknown-mode"),
    ],
)
def test_reachable_code_that_cannot_be_judged_is_an_error(db, gpu, program, name):
    assert ("incomplete", "error", name) in unknowns(db, source(program), gpu)


def test_data_that_no_known_path_reaches_is_no_error(db):
    assert unknowns(db, source("s_endpgm | .long 0xffffffff"), "gfx942") == []
    found = unknowns(db, source("s_setpc_b64 s[0:1] | .long 0xffffffff"), "gfx942")
    assert {severity for _, severity, _ in found} == {"warning"}


def test_a_kernel_that_runs_past_its_end_says_so(db):
    assert unknowns(db, source(KERNEL.format("s_nop 0", ""))) == [("wait", "warning", "unknown-jump")]


def test_a_kernel_with_preloaded_arguments_is_read_from_its_second_entry(db):
    code = "s_endpgm | .p2align 8 | v_rcp_f32 v1, v0 | v_mul_f32 v2, v1, v1 | s_endpgm"
    preload = ".amdhsa_user_sgpr_kernarg_segment_ptr 1 | .amdhsa_user_sgpr_kernarg_preload_length 1"
    assert "trans-result" in [each.hazard for each in db.check(source(KERNEL.format(code, preload)))]


def test_a_summary_warns_of_what_it_did_not_count(db):
    with pytest.warns(IsadbWarning, match="summary of this code is incomplete"):
        list(db.kernels(source("s_nop 0 | .long 0xffffffff | s_endpgm"), "gfx942"))


def test_a_cut_entry_of_a_bundle_is_an_error(db, isadb, tmp_path):
    (tmp_path / "k.s").write_bytes(source(KERNEL.format("s_endpgm", "")))
    isadb("encode", str(tmp_path / "k.s"), "--format", "hsaco", "-o", str(tmp_path / "k.co"))
    whole, name = (tmp_path / "k.co").read_bytes(), b"hipv4-amdgcn-amd-amdhsa--gfx942"
    entries = [struct.pack("<3Q", 256, size, len(name)) + name for size in (len(whole), 200)]
    bundle = b"".join([b"__CLANG_OFFLOAD_BUNDLE__", struct.pack("<Q", 2), *entries]).ljust(256, b"\0") + whole
    assert unknowns(db, bundle) == [("incomplete", "error", "unknown-part")]
    assert unknowns(db, bundle, ignore=["incomplete"]) == []

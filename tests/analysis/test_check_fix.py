"""`check --fix` and `--diff`."""

import re
import subprocess

import mutations
import pytest
from support import require_tool
from test_check_kernels import kernel

from isa_db import Database

LOADS = "global_load_dword v1, v[2:3], off\nglobal_load_dword v4, v[2:3], off\n"


@pytest.fixture(scope="module")
def database():
    with Database() as opened:
        yield opened


@pytest.fixture
def fix(database):
    def run(text, gpu="gfx942", **options):
        mended = database.fix(text.encode(), gpu, **options)
        return mended.text.decode(), [each.message for each in mended.remaining]

    return run


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("\tv_mov_b32 v0, v1 ; why\n", "\ts_waitcnt vmcnt(1)\n\tv_mov_b32 v0, v1 ; why\n"),
        ("top: v_mov_b32 v0, v4", "top: s_waitcnt vmcnt(0)\n     v_mov_b32 v0, v4"),
        ("/* a\nb */ v_mov_b32 v0, v4\n", "/* a\nb */ s_waitcnt vmcnt(0)\n     v_mov_b32 v0, v4\n"),
        ("s_waitcnt vmcnt(1) // old\nv_mov_b32 v0, v4\n", "s_waitcnt vmcnt(0) // old\nv_mov_b32 v0, v4\n"),
        (
            "s_waitcnt vmcnt(1)\nl: v_mov_b32 v0, v4\n",
            "s_waitcnt vmcnt(1)\nl: s_waitcnt vmcnt(0)\n   v_mov_b32 v0, v4\n",
        ),
        ("v_mov_b32 v0, v1 ; isadb: ignore wait\n", "v_mov_b32 v0, v1 ; isadb: ignore wait\n"),
        (
            "v_mov_b32 v7, 0\nv_mov_b32_dpp v8, v7 row_shr:1\n",
            "v_mov_b32 v7, 0\ns_nop 1\nv_mov_b32_dpp v8, v7 row_shr:1\n",
        ),
        (
            ".macro use r\n  v_mov_b32 v0, \\r\n.endm\nuse v1\nuse v4\n",
            ".macro use r\n  s_waitcnt vmcnt(0)\n  v_mov_b32 v0, \\r\n.endm\nuse v1\nuse v4\n",
        ),
    ],
)
def test_the_edit(fix, before, after):
    assert fix(LOADS + before) == (LOADS + after, [])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("s_cbranch_scc0 1\nv_mov_b32 v0, v1\ns_endpgm", "by a count of bytes"),
        (".long 0x7e000301", "written as data"),
        ('.include "use.inc"', "in an included file"),
    ],
)
def test_what_cannot_be_fixed_says_why(fix, tmp_path, text, reason):
    (tmp_path / "use.inc").write_text("v_mov_b32 v0, v1")
    after, (message,) = fix(LOADS + text, include=tmp_path)
    assert after == LOADS + text
    assert reason in message.partition("not fixed, since")[2]


def test_an_address_from_the_pc_keeps_its_aim(fix):
    text = "s_getpc_b64 s[0:1]\nv_mov_b32 v0, v1\ns_add_u32 s0, s0, t@rel32@lo+8\ns_addc_u32 s1, s1, t@rel32@hi+16\n"
    after, _ = fix(LOADS + text)
    assert re.findall(r"\+(\d+)", after) == ["12", "20"]


def test_a_wait_goes_before_a_clause(fix):
    loads = "global_load_b32 v1, v0, s[0:1]\nglobal_load_b32 v2, v0, s[0:1]\n"
    clause = "s_clause 1\nglobal_load_b32 v3, v0, s[0:1]\nglobal_load_b32 v4, v1, s[0:1]\n"
    assert fix(loads + clause, "gfx1201") == (f"{loads}s_wait_loadcnt 1\n{clause}", [])


def test_the_command_keeps_the_bytes_of_the_file(isadb, tmp_path):
    file = tmp_path / "k.s"
    original = b"\xef\xbb\xbf; caf\xe9\r\nDS_READ_B32 v1, v0\r\n  v_mov_b32 v0, v1"
    mended = original.replace(b"  v_mov", b"  s_waitcnt lgkmcnt(0)\r\n  v_mov")
    file.write_bytes(original)
    shown = isadb("check", file, "--gpu", "gfx900", "--diff")
    assert (shown.exit_code, file.read_bytes()) == (1, original)
    assert b"+  s_waitcnt lgkmcnt(0)\r\n" in shown.stdout_bytes
    assert (isadb("check", file, "--gpu", "gfx900", "--fix").exit_code, file.read_bytes()) == (0, mended)
    assert isadb("check", file, "--gpu", "gfx900", "--diff")[:2] == (0, "")


def test_a_code_object_is_left_alone(isadb, database, tmp_path):
    built = database.build(kernel("ds_read_b32 v1, v0\nv_mov_b32 v0, v1"))
    (tmp_path / "k.co").write_bytes(built)
    result = isadb("check", tmp_path / "k.co", "--fix")
    assert (result.exit_code, (tmp_path / "k.co").read_bytes()) == (1, built)
    assert "is no source" in result.stderr


@pytest.mark.parametrize(
    ("gpu", "to", "before", "after"),
    [
        ("gfx1030", "gfx1100", "ds_write_b32 v[1+1], v0 offset:2*4 ; x", "ds_store_b32 v[1+1], v0 offset:2*4 ; x"),
        ("gfx900", "gfx1030", "V_ADD_U32_e32 v0, v1, v2", "V_ADD_NC_U32_e32 v0, v1, v2"),
        ("gfx1100", "gfx1201", " s_barrier", " s_barrier_signal -1\n s_barrier_wait -1"),
        ("gfx700", "gfx803", "v_lshl_b32 v[2*2], 4, v1", "v_lshlrev_b32 v[2*2], v1, 4"),
        ("gfx1100", "gfx1030", "s_delay_alu instid0(VALU_DEP_1)\ns_endpgm", "s_endpgm"),
        ("gfx900", "gfx1100", "v_mac_f32 v0, v1, v2", "v_mac_f32 v0, v1, v2"),
        (
            *("gfx1030", "gfx942", "v_mov_b32 v7, 0\nv_mov_b32_dpp v8, v7 row_shr:1"),
            "v_mov_b32 v7, 0\ns_nop 1\nv_mov_b32_dpp v8, v7 row_shr:1",
        ),
    ],
)
def test_porting_makes_only_what_is_exact(fix, gpu, to, before, after):
    text, remaining = fix(before, gpu, to=to)
    assert text == after
    assert bool(remaining) == (before == after)


def test_porting_a_kernel_keeps_what_is_left_in_view(database):
    fields = {"ieee_mode": 1, "user_sgpr_kernarg_segment_ptr": 1, "wavefront_size32": 0}
    mended = database.fix(kernel("s_barrier\nv_mov_b32 v1, s2", "gfx1100", fields).encode(), to="gfx1201")
    assert b"--gfx1201" in mended.text
    assert b"ieee_mode" not in mended.text
    (error,) = [each for each in mended.remaining if each.severity == "error"]
    assert "ttmp9" in error.message
    assert mended.text.splitlines()[error.place.line - 1] == b"v_mov_b32 v1, s2"


@pytest.mark.parametrize("gpu", ["gfx942", "gfx1201"])
def test_a_compiled_kernel_without_its_waits_comes_back_clean(database, gpu):
    require_tool("clang-22")
    command = ["clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-cl-std=CL2.0", "-O2", "-w"]
    source = next(each for each in mutations.KERNELS if each.stem == "special")
    compiled = subprocess.run([*command, "-S", source, "-o", "-"], check=True, capture_output=True).stdout
    bare = re.sub(rb"\t(s_wait|s_nop).*\n", b"", compiled)
    mended = database.fix(bare, strict=True)
    assert len(mended.fixed) > 10
    assert [each for each in database.check(mended.text, strict=True) if each.severity == "error"] == []
    assert re.sub(rb"\t(s_wait|s_nop).*\n", b"", mended.text) == bare

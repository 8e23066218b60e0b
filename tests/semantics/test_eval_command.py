"""`isadb eval` and `Database.evaluate`, as users meet them."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from isa_db import IsadbWarning, open_database

ADD = "v_add_f32 v0, v1, v2"


def test_json_maps_each_written_register_to_its_bits(isadb):
    given = "v1=0xffffffff", "v2=2", "v99=1.5", "s[2:3]=7"
    result = isadb("eval", "v_add_co_u32 v0, vcc, v1, v2", "--gpu", "gfx900", *given, "--format", "json")
    assert (result.exit_code, result.stderr) == (0, "")
    assert json.loads(result.stdout) == {"v0": "0x00000001", "vcc": "0x0000000000000001"}


def test_the_table_has_the_formula_that_show_prints(isadb):
    (shown, *_) = json.loads(isadb("show", "v_bfe_u32", "--gpu", "gfx1100", "--format", "json").stdout)
    lines = isadb("eval", "v_bfe_u32 v0, v1, 8, 4", "--gpu", "gfx1100", "V1=0xABCD").stdout.splitlines()
    assert lines[0] == shown["formula"] == "vdst = (src0 >> (src1 & 31)) & mask(src2 & 31)"
    assert lines[-1].split() == ["written", "vdst", "v0", "u32", "0x0000000b", "11"]


def test_the_wave_size_decides_the_mask(isadb):
    words = "eval", "v_cmpx_eq_u32 v1, v1", "--gpu", "gfx1100", "v1=1", "--format", "json"
    assert json.loads(isadb(*words).stdout).keys() == {"exec_lo"}
    assert json.loads(isadb(*words, "--wave", "64").stdout).keys() == {"exec"}


@pytest.mark.parametrize(
    ("gpu", "text", "given", "warning"),
    [
        ("gfx900", "v_rcp_f32 v0, v1", "v1=3.0", "only approximates v_rcp_f32: within 1 ULP"),
        ("gfx1030", "v_add_f16 v0, v1, v1", "v1=1.0", "the rest of v0 keeps its value"),
        ("gfx900", "v_add_f32 v0, v1, v1 mul:2", "v1=1.0", "unless IEEE mode and denormals are off"),
        ("gfx900", "v_add_f16 v0, v1, v1", "v1=1e10", "beyond the range of f16"),
        ("gfx1250", "v_pk_add_bf16 v0, v1, 1.0", "v1=1.0", "in its high half"),
    ],
)
def test_what_is_uncertain_is_said(isadb, gpu, text, given, warning):
    result = isadb("eval", text, "--gpu", gpu, given, "--format", "json")
    assert result.exit_code == 0
    assert warning in result.stderr
    assert json.loads(result.stdout).keys() == {"v0"}


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        (ADD, "v1=1.0", "v2 is read"),
        ("v_cndmask_b32 v0, v1, v2, vcc_lo", "v2=1 vcc=1", "v1 is read"),
        ("v_fmac_f32 v0, v1, v1", "v1=1.0", "v0 is read"),
        ("s_addc_u32 s0, s1, s1", "s1=1", "scc is read"),
        ("s_cmov_b32 s0, s1", "s1=1 scc=0", "s0 is read"),
        ("s_and_saveexec_b32 s0, s1", "s1=1", "exec_lo is read"),
        ("v_ceil_f64 v[0:1], v[2:3]", "v2=0", "v3 is read"),
        ("v_mbcnt_lo_u32_b32 v0, -1, 0", "", "lane=NUMBER"),
        (ADD, "v1=1 v2=1 lane=32", "from 0 to 31"),
        (ADD, "v1=1 v2=0x100000000", "does not fit in 32 bits"),
        (ADD, "v1=1 v2=1 v[0:1]=0", "given two values"),
        (ADD, "v1=1 v2=one", "'one' is no value for v2"),
        (ADD, "v1=1 v2=1e99999999", "is no value"),
        (ADD, "v1=1 v2=1.0,2.0", "v2 holds 1 of type f32"),
        (ADD, "v1=1 w2=1", "'w2' is no register of gfx1100"),
        (ADD, "v1=1 v2", "expected REGISTER=VALUE"),
        (ADD, "v1=1 v2=1 scc=2", "0 or 1"),
        ("v_add_nc_u32 v0, v1, v1", "v1=1.5", "must be an integer"),
        ("v_ceil_f64 v[0:1], v[2:3]", "v2=1.0 v3=0", "only part of an f64"),
        (ADD, "v1=1 v2=1,2,3", "one for each of the 32 lanes"),
        (ADD, "v1=1 v2=lane**lane", "only 2 can be raised"),
        (ADD, "v1=1 v2=1 mode=1", "otherwise than to nearest even"),
        ("s_not_b32 s0, s1", "s1=lane", "only a VGPR has one for each lane"),
        ("ds_load_b32 v0, v1", "v1=0 lds[0]=0x100000000", "at most 32 bits"),
        ("ds_load_b32 v0, v1 gds", "v1=0", "what gds does"),
        ("s_sendmsg sendmsg(MSG_INTERRUPT)", "", "holds only if message == 3"),
        ("image_load v0, v0, s[0:7] dmask:1 dim:SQ_RSRC_IMG_1D", "", "no formula on gfx1100: images are"),
        ("v_pk_add_u16 v0, v1, v1 neg_lo:[1,0]", "v1=1", "what neg_lo[0] does"),
        ("v_add_f32 v0, v1", "v1=1", "too few operands"),
        ("", "", "error: "),
    ],
)
def test_refusals(isadb, text, given, message):
    result = isadb("eval", text, "--gpu", "gfx1100", *given.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


def test_a_gpu_is_needed(isadb):
    assert isadb("eval", ADD, "v1=1", "v2=1").exit_code == 2


def test_python_takes_numbers_and_gives_typed_values():
    with open_database() as database:
        evaluation = database.evaluate(ADD, "MI300X", {"v1": 1.5, "v2": 0x3F800000})
        assert evaluation.registers == {"v0": 0x40200000}
        assert [operand.values for operand in (*evaluation.read, *evaluation.written)] == [(1.5,), (1.0,), (2.5,)]
        with pytest.warns(IsadbWarning, match="approximates"):
            database.evaluate("v_exp_f32 v0, 1.0", "gfx900")


def test_a_formula_from_a_users_database_is_run_but_never_as_python(isadb, tmp_path):
    copy = shutil.copyfile(isadb("path").stdout.strip(), tmp_path / "mine.db")

    def evaluated(formula):
        with closing(sqlite3.connect(copy)) as connection, connection:
            connection.execute("UPDATE formula SET text = ? WHERE mnemonic = 'v_not_b32'", (formula,))
        return isadb("eval", "v_not_b32 v0, v1", "--gpu", "gfx900", "v1=20", "--db", copy, "--format", "json")

    assert json.loads(evaluated("vdst = src0 * 2").stdout) == {"v0": "0x00000028"}
    marker = tmp_path / "marker"
    result = evaluated(f"vdst = open({str(marker)!r}, 'w')")
    assert result.exit_code == 1
    assert "the formula of v_not_b32 cannot be run" in result.stderr
    assert not marker.exists()

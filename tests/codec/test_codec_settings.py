import pytest

from isa_db import open_database


def settings_of(db, gpu, line):
    codec = db.codec(gpu)
    return codec.decode(codec.encode(line)).settings


@pytest.mark.parametrize(
    ("gpu", "line", "given"),
    [
        ("gfx942", "s_getreg_b32 s0, hwreg(HW_REG_MODE, 24, 8)", {"hwreg": 1, "hwreg_offset": 24, "hwreg_size": 8}),
        ("gfx942", "s_waitcnt vmcnt(17)", {"vmcnt": 17}),
        ("gfx942", "buffer_load_dword v1, v2, s[4:7], 0 offen offset:16 nt", {"offen": 1, "offset": 16, "nt": 1}),
        ("gfx942", "v_pk_add_f16 v0, v1, v2 op_sel:[0,1] op_sel_hi:[1,0]", {"op_sel": 2, "op_sel_hi": 1}),
        ("gfx942", "v_mov_b32_dpp v0, v1 row_shr:3 row_mask:5", {"dpp_ctrl": 0x113, "row_shr": 3, "row_mask": 5}),
        ("gfx942", "s_load_dword s0, s[0:1], -4", {"offset": -4}),
        ("gfx942", "v_add_f32 v0, v1, v2 clamp div:2", {"clamp": 1, "div": 2}),
        ("gfx942", "s_branch -3", {"simm16": -3}),
        ("gfx900", "s_sendmsg sendmsg(MSG_GS, GS_OP_CUT)", {"message": 2, "message_operation": 1}),
        ("gfx1201", "global_load_b32 v0, v0, s[0:1] offset:-8 scope:SCOPE_DEV", {"offset": -8, "scope": 2}),
        ("gfx1201", "s_wait_alu depctr_va_vdst(0)", {"depctr_va_vdst": 0}),
        ("gfx1201", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v2", {}),
    ],
)
def test_what_is_written_comes_back_as_numbers(db, gpu, line, given):
    settings = settings_of(db, gpu, line)
    assert {name: each.number for name, each in settings.items() if not each.is_default} == given


def test_lists_selections_and_symbols(db):
    assert settings_of(db, "gfx942", "v_mov_b32_dpp v0, v1 quad_perm:[3,0,2,1]")["quad_perm"].entries == (3, 0, 2, 1)
    assert settings_of(db, "gfx942", "v_pk_add_f16 v0, v1, v2")["op_sel_hi"].entries == (1, 1)
    sdwa = settings_of(db, "gfx942", "v_mov_b32_sdwa v0, v1 src0_sel:BYTE_2")
    assert (sdwa.selection("src0_sel"), sdwa.selection("dst_sel")) == ((16, 8), (0, 32))
    assert sdwa.has("src0_sel:BYTE_2")
    assert not sdwa.has("dst_sel")


def test_the_names_of_defaults_outlive_the_database():
    with open_database() as database:
        instruction = database.codec("gfx1201").decode(bytes.fromhex("000087bf"))
    assert instruction.settings.symbol("instid0") == "NO_DEP"

"""Known values, which need no LLVM."""

import re
import shutil
import sqlite3
from functools import cache

import generate
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from make_cases import CASES
from support import SHARED

from isa_db.errors import EncodeError
from isa_db.store.database import database_path

codec_for = cache(lambda gpu, mattr="": generate.open_codec((gpu, mattr)))


@pytest.mark.parametrize("config", generate.FAMILIES, ids=" ".join)
def test_generated_cases(config):
    codec = codec_for(*config)
    cases = [row[2:] for line in CASES.read_text().splitlines() if tuple((row := line.split("\t"))[:2]) == config]
    assert cases
    for text, code in cases:
        if code == "refused":
            assert generate.encode_or_none(codec, text) is None, text
        else:
            instruction = codec.decode(bytes.fromhex(code))
            assert (codec.encode(text).hex(" "), instruction.text.split()) == (code, text.split())
            assert (instruction.error, instruction.warning) == (None, None)


@pytest.mark.parametrize(
    ("gpu", "text", "code"),
    [
        ("gfx1010", "s_load_dword s1, s[2:3] glc dlc", "41 40 01 f4 00 00 00 fa"),
        ("gfx900", "V_ADD_F32 v[1], [v2], v[1+2]", "02 07 02 02"),
        ("gfx900", "\tv_add_f32  v1,v2 ,v3 ", "02 07 02 02"),
        ("gfx900", "v_add_f32 v1, v2, s3", "01 00 01 d1 02 07 00 00"),
        ("gfx900", "v_add_f32 v1, neg(1.0), v3", "f3 06 02 02"),
        ("gfx900", "s_mov_b64 [exec_lo, exec_hi], [s4, s5]", "04 01 fe be"),
        ("gfx900", "s_mov_b32 s0, 1 -2", "c1 00 80 be"),
        ("gfx900", "s_waitcnt vmcnt(17), lgkmcnt_sat(99)", "71 4f 8c bf"),
        ("gfx900", "s_getreg_b32 s2, {id: 1, size: 4}", "01 18 82 b8"),
        ("gfx803", "exp null v0, v0, v0, v0", "9f 00 00 c4 00 00 00 00"),
        ("gfx803", "tbuffer_load_format_x v1, off, s[4:7], dfmt:15, nfmt:2, s1", "00 00 78 e9 00 01 01 01"),
        ("gfx803", "v_add_f16 v1, -32768, v2", "ff 04 02 3e 00 80 00 00"),
        ("gfx1100", "v_dot2_bf16_bf16 v2.l, v0, v2, 0.15915494", "02 00 67 d6 00 05 e2 03"),
        ("gfx1200", "s_add_u32 s0, s1, s2", "01 02 00 80"),
        ("gfx1200", "s_version UC_VERSION_GFX12 | UC_VERSION_W32_BIT", "09 40 80 b0"),
        ("gfx900", "v_fract_f64_e64 v[0:1], 0xbff00000", "00 00 72 d1 f3 00 00 00"),
        ("gfx1250", "v_ceil_f64 v[0:1], 1.1", "fe 30 00 7e 9a 99 99 99 99 99 f1 3f"),
    ],
)
def test_spellings(gpu, text, code):
    codec = codec_for(gpu)
    # The second time, the line is built from remembered parts.
    assert [codec.encode(text).hex(" ") for _ in range(2)] == [code, code]


@pytest.mark.parametrize(
    ("gpu", "text", "culprit", "cause"),
    [
        ("gfx1100", "v_fmaak_f32 v2, 0xaf123456, v5, -1", "-1", "two different"),
        ("gfx900", "v_add_f32 v0, s0, s1", "s1", "constant bus carries one scalar value.*s0 and s1"),
        ("gfx900", "v_add_f32_e64 v0, 1.5, v1", "1.5", "VOP3 takes no literal on gfx900"),
        ("gfx900", "v_add_f32 v0, v1, V2", "V2", "lower case: v2"),
        ("gfx900", "v_mov_b32 v0, V2", "V2", "lower case: v2"),
        ("gfx900", "v_mov_b32 V0, v2", "V0", "lower case: v0"),
        ("gfx900", "v_mov_b32 v0, null", "null", "gfx900 has no register null"),
        ("gfx900", "s_mov_b64 s[1:2], 0", "s[1:2]", "multiple of 2"),
        ("gfx900", "s_mov_b32 s102, 0", "s102", "past s101"),
        ("gfx900", "v_ad_f32 v0, v1, v2", "v_ad_f32", "did you mean .*v_add_f32"),
        ("gfx900", "v_add_f32 v0, v1, v2 mul:2 clamp", "clamp", "out of order"),
        ("gfx900", "global_load_dword v0, v[0:1], off offset:4096", "4096", r"-4096\.\.4095"),
        ("gfx900", "global_load_dword v0, v[0:1], off dlc", "dlc", "no dlc on gfx900"),
        ("gfx900", "s_waitcnt vmcnt(0) lgkmcnt(16)", "16", r"0\.\.15"),
        ("gfx900", "s_getreg_b32 s0, hwreg(HW_REG_HW_ID1)", "HW_REG", "gfx900 has no hardware register"),
        ("gfx900", "global_atomic_add v0, v[0:1], v2, off gds", "gds", "expected glc, which returns"),
        ("gfx900", "buffer_load_dword v0, v1, s[0:3], 0 offset:4", "offset", "expected idxen; or offen"),
        ("gfx90a", "v_add_f64 v[1:2], v[2:3], v[4:5]", "v[1:2]", "even"),
        ("gfx908", "flat_atomic_dec a0, v[2:3], a2 glc", "flat", "gfx90a-insts"),
        ("gfx1010", "v_dot2_f32_f16 v0, v1, v2, v3", "v_dot2", "dot10-insts.*gfx1011"),
        ("gfx1030", "v_addc_co_u32 v0, vcc_lo, v1, v2, vcc_lo", "v_addc", "v_add_co_ci_u32"),
        ("gfx1030", "v_cmp_eq_f32_e32 vcc, v0, v1", "vcc", "vcc_lo"),
        ("gfx1030", "image_load v0, v0, s[0:7] dmask:0x3 dim:1D", "v0, v0", "2 data registers"),
        ("gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v2, v3", "v2", "even and the other odd"),
        ("gfx1100", "v_dual_mul_f32 v0, v1, v2 :: v_dual_mul_f32 v3, v5, v4", "v5", "banks"),
        ("gfx1100", "v_add_f16 v0.l, v1.h, v2.l op_sel:[0,1,0]", "op_sel", "contradicts"),
        ("gfx1250", "v_dual_fma_f32 v0, |s1|, v0, v1 :: v_dual_add_nc_u32 v7, s1, v1", "|s1|", "no abs"),
        ("tonga", "v_addc_u32_e64 v1, s[0:1], v2, v3, -1", "-1", "SGPRs"),
        ("tonga", "v_addc_u32_e64 v1, vcc, v2, v3, -1", "-1", "SGPRs"),
    ],
)
def test_an_error_points_at_its_cause(gpu, text, culprit, cause):
    with pytest.raises(EncodeError, match=cause) as refusal:
        codec_for(gpu).encode(text)
    assert refusal.value.column == text.index(culprit) + 1


@pytest.mark.parametrize(
    ("gpu", "text", "code", "warning"),
    [
        ("tonga", "v_add_i32_e32 v1, vcc, v2, v3", "02 07 02 32", "v_add_u32"),
        ("tonga", "v_ashrrev_b16_e32 v1, v2, v3", "02 07 02 58", "v_ashrrev_i16"),
        ("tonga", "v_madmk_f16_e32 v1, v2, 0x42800000, v3", "02 07 02 48 00 00 80 42", "32-bit constant"),
        ("gfx900", "buffer_load_dword v0, off, s[0:3], 0 offset:4097", "01 00 50 e0 00 00 00 80", "keeps only 0x1"),
        ("gfx900", "v_rcp_f64 v[0:1], 1.1", "ff 4a 00 7e 99 99 f1 3f", "high 32 bits"),
    ],
)
def test_what_is_lost_or_outdated_gets_a_warning(gpu, text, code, warning):
    encoded = codec_for(gpu).assemble(text)
    assert encoded.data.hex(" ") == code
    assert warning in " ".join(encoded.warnings)


@pytest.mark.parametrize(
    ("gpu", "code", "text", "error", "warning"),
    [
        ("gfx900", "00 00 03 d1 00 fe 01 00", "v_subrev_f32_e64 v0, s0, <literal>", "VOP3 takes no literal", None),
        ("gfx950", "00 00 54 d2 00 00 00 00", None, "src0 must be", None),
        ("gfx1201", "00 00 02 cd 00 00 00 00", None, "must be a VGPR", None),
        ("gfx1250", "ff 00 70 d6 64 fd e9 00 e2 80 b6 64 80 00 fd 1b", None, "VOP3 takes no 64-bit literal", None),
        ("gfx1030", "0b 00 61 d7 01 40 2d 04", "v_writelane_b32 v11, s1, 32", None, "stray bits 50-51, 53, 58"),
        ("gfx1030", "1e 1a 28 f4 00 00 00 50", "s_buffer_load_dwordx4 s[104:107], s[60:63], s40", "past s105", None),
        ("gfx700", "ff 82 00 c0 45 23 01 00", "s_load_dword s1, s[2:3], 0x12345", None, None),
        ("gfx1100", "81 03 04 6a", "v_mul_f16_e32 v2.l, v1.h, v1.l", None, None),
        ("gfx1030", "00 40 03 d7 03 09 01 00", "v_add_nc_u16 v0, v3, 4 op_sel:[0,0,1]", None, None),
        ("gfx700", "ff 82 00 c0 10 00 00 00", "s_load_dword s1, s[2:3], 0x10", None, "other bytes"),
        ("gfx900", "00 00 01 d1 00 02 00 00", "v_add_f32_e64 v0, s0, s1", None, "constant bus"),
        ("gfx1030", "ff fe 01 7e 01 02 03 04", None, "no VOP1 opcode 0xff", None),
        ("gfx1250", "00 01 00 48 ff ff ff ff ff ff ff ff", None, None, "does not keep"),
        ("gfx1250", "fe 16 a3 be 71 a1 00 00 00 00 00 00", "s_bcnt0_i32_b32 s35, lit64(0xa171)", None, "other bytes"),
        ("gfx1250", "fe 02 00 7e 71 a1 00 00 00 00 01 00", None, None, "does not fit in 32 bits"),
        ("gfx1030", "ff 02 00 7e 01", None, "needs 8 bytes", None),
        (
            "gfx1251",
            "fa ac 38 7e 3b 56 01 ff",
            "v_rsq_f16_dpp v28, v59 row_share:6 row_mask:0xf bank_mask:0xf",
            None,
            None,
        ),
    ],
)
def test_decoding_takes_the_whole_instruction_and_says_what_is_wrong(gpu, code, text, error, warning):
    instruction = codec_for(gpu).decode(bytes.fromhex(code))
    assert instruction.data.hex(" ") == code
    assert text in (None, instruction.text)
    assert error in instruction.error if error else instruction.error is None
    assert warning in instruction.warning if warning else instruction.warning is None


def test_less_than_a_word_is_not_taken_for_the_record_of_opcode_zero():
    instruction = codec_for("gfx900").decode(bytes.fromhex("02 07"))
    assert (instruction.record, instruction.error) == (None, "an instruction needs 4 bytes, but only 2 are left")


def test_a_branch_before_a_nop_is_two_instructions_on_gfx6():
    texts = [each.text for each in codec_for("gfx600").decode_all(bytes.fromhex("010082bf 000080bf"))]
    assert texts == ["s_branch 1", "s_nop 0"]


def test_a_symbol_is_not_remembered_between_lines():
    codec = codec_for("gfx900")
    for value in (1, 2):
        assert codec.assemble("v_mov_b32 v[n], n", {"n": value}).data == codec.encode(f"v_mov_b32 v{value}, {value}")


def test_registers_read_and_written():
    codec = codec_for("gfx1030")
    instruction = codec.decode(codec.encode("v_add_co_ci_u32 v0, vcc_lo, s1, v2, vcc_lo"))
    assert (instruction.reads, instruction.writes) == (["s1", "v2", "vcc_lo", "exec_lo"], ["v0", "vcc_lo"])
    assert codec.decode(codec.encode("v_fmac_f32 v3, v1, v2")).reads[:3] == ["v1", "v2", "v3"]


@pytest.mark.skipif(not SHARED.exists(), reason="needs the owner's excerpts")
def test_the_vi_excerpt():
    lines = (SHARED / "excerpts/vi-vop2-encodings.txt").read_text().splitlines()
    cases = [found.groups() for line in lines if (found := re.search(r"# VI: (.*?) ; encoding: \[([\w,]*)", line))]
    assert len(cases) == 81
    for text, listed in cases:  # some lists are cut short
        assert ",".join(f"{byte:#04x}" for byte in codec_for("tonga").encode(text)).startswith(listed)


def test_encode_and_decode_follow_the_database(isadb, tmp_path):
    copy = tmp_path / "changed.db"
    shutil.copyfile(database_path(None), copy)
    with sqlite3.connect(copy) as connection:
        connection.execute("UPDATE record SET opcode = 0x3d WHERE name = 'V_ADD_F32_e32_vi'")
    options = ("--db", copy, "--gpu", "tonga", "--format")
    assert isadb("encode", *options, "hex", "v_add_f32 v1, v2, v3").stdout == "02 07 02 7a\n"
    assert isadb("decode", *options, "text", "02 07 02 7a").stdout == "v_add_f32_e32 v1, v2, v3\n"
    assert isadb("decode", *options, "text", "02 07 02 02").exit_code == 1


@settings(derandomize=True, deadline=None, database=None, max_examples=1500)
@given(st.sampled_from(generate.FAMILIES), st.integers(0, 255), st.binary(min_size=3, max_size=19))
def test_any_bytes_decode_and_clean_text_encodes_back(config, top, rest):
    codec, data = codec_for(*config), rest[:3] + bytes([top]) + rest[3:]
    instructions = list(codec.decode_all(data))
    assert b"".join(each.data for each in instructions) == data
    for each in instructions:
        assert sum(field.width for field in each.fields) == 8 * len(each.data)
        if not each.error and not each.warning:
            assert codec.encode(each.text) == each.data


def test_a_half_chosen_of_a_literal_gets_a_warning():
    instruction = generate.open_codec(("gfx1100", "")).decode(bytes.fromhex("d5 10 5d d6 ff fe 29 01 fa 52 00 00"))
    assert instruction.warning == "this text does not keep bit 12"

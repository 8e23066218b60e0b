"""Instructions as other assemblers write them. The words are from AMD's AITER kernels and from Triton."""

import pytest

from isa_db.errors import IsadbError

MULTIPLY = "v_mul_lo_u32 v1, v1, v2"
SHIPPED = [
    ("gfx1250", "d0310000 00000000 7c7c1c18", "tensor_load_to_lds s[24:27], s[28:35]"),
    ("gfx1250", "cc350000 000389c8 cc330098 02022124", "v_wmma_scale_f32_16x16x128_f8f6f4 v[152:159], "),
    ("gfx1250", "cc880064 1a021108", "v_wmma_f32_32x16x128_f4 v[100:115], "),
    ("gfx1250", "cc280074 18002974", "v_pk_mul_f32 v[116:117], v[116:117], s[20:21]"),
    ("gfx1250", "7e000100", "v_nop"),
    ("gfx950", "d3ac6000 000351ae d3ad8c00 84021168", "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], "),
]


def code(words):
    return b"".join(bytes.fromhex(word)[::-1] for word in words.split())


@pytest.mark.parametrize(("gpu", "words", "start"), SHIPPED)
def test_shipped_code_decodes_and_builds_again(db, isadb, gpu, words, start):
    (instruction,) = db.codec(gpu).decode_all(code(words))
    assert (instruction.error, instruction.text[: len(start)]) == (None, start)
    assert instruction.warning
    source = isadb("decode", "--gpu", gpu, "--format", "asm", words).stdout
    assert start in source
    assert ".long" not in source
    assert db.assemble(source) == code(words)


def test_inline_zero_in_an_unused_source_is_ordinary(db, isadb):
    words = "d72c0001 02020501"
    assert isadb("decode", "--gpu", "gfx1100", "--format", "text", words).stdout == f"{MULTIPLY}\n"
    assert db.assemble(isadb("decode", "--gpu", "gfx1100", "--format", "asm", words).stdout) == code(words)
    assert db.codec("gfx1100").decode(code("d72c0001 02060501")).warning


def test_the_comment_holds_for_its_own_line_only(db):
    source = f"{MULTIPLY}\n{MULTIPLY} ; isadb: unused src2=0x80\n{MULTIPLY} ; another remark\n"
    assert db.assemble(source, "gfx1100") == code("d72c0001 00020501 d72c0001 02020501 d72c0001 00020501")


def test_an_edit_keeps_the_bits_unless_an_operand_needs_them(db, isadb):
    assert db.assemble("v_mul_hi_u32 v7, v1, v2 ; isadb: unused src2=0x80", "gfx1100") == code("d72d0007 02020501")
    result = isadb("encode", "--gpu", "gfx1100", "v_fma_f32 v1, v1, v2, s0 ; isadb: unused src2=0x80")
    assert result.stdout == isadb("encode", "--gpu", "gfx1100", "v_fma_f32 v1, v1, v2, s0").stdout
    assert "no unused field src2" in result.stderr


def test_the_comment_cannot_change_a_vector_sources_half(db):
    line = "v_pk_mul_f32 v[0:1], v[2:3], v[4:5] op_sel_hi:[1,0]"
    assert db.assembly(f"{line} ; isadb: unused opsel_hi=2", "gfx1250").warnings


@pytest.mark.parametrize(("settings", "cause"), [("src2", "expected a field and its value"), ("src2=512", "9 bits")])
def test_a_wrong_comment_is_refused(db, settings, cause):
    with pytest.raises(IsadbError, match=cause):
        db.assemble(f"{MULTIPLY} ; isadb: unused {settings}", "gfx1100")

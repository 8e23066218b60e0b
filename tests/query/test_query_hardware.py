"""The fields that say what the hardware does, and the relations between records."""

import random
import re
from contextlib import suppress

import pytest

from isa_db.errors import IsadbError

pytestmark = pytest.mark.filterwarnings("ignore::isa_db.errors.IsadbWarning")
OF_SOURCE = "source = 'llvm-23' AND target = 'amdgpu'"


def mnemonics(db, gpu, where):
    return {match.mnemonic for match in db.query(gpu=gpu, where=where)}


@pytest.mark.parametrize(
    ("gpu", "where", "among", "not_among"),
    [
        ("gfx90a", "access = atomic and not returns", "ds_add_u32 global_atomic_add", "ds_write_b32 ds_add_rtn_u32"),
        ("gfx1030", "access = load", "s_load_dword image_sample", "exp s_waitcnt_vmcnt s_wakeup ds_add_u32"),
        ("gfx942", "writes_memory = lds", "global_load_lds_dword buffer_load_dword ds_add_f32", "ds_read_b32"),
        ("gfx1250", "reads_memory = lds", "global_store_async_from_lds_b8 ds_load_b32", "tensor_load_to_lds"),
        ("gfx942", "writes_memory = global", "global_store_byte s_atomic_or", "global_load_lds_dword"),
        ("gfx942", "bytes = 4 and access = load", "flat_load_dword", "s_wakeup ds_read2_b32 buffer_load_format_x"),
        ("gfx900", "writes = EXEC", "s_cbranch_g_fork s_cbranch_join", "s_cbranch_execz"),
        ("gfx1100", "reads = M0", "ds_append", "ds_nop ds_load_b32"),
        ("gfx803", "writes = VCC and encoding = SDWA", "v_cmp_eq_f32 v_add_u32", "v_add_f32"),
        ("gfx1250", "accepts = literal64", "s_mov_b64 v_fmaak_f64 v_add_f64", "v_fma_f64 s_mov_b32"),
        ("gfx950", "input_type = f32 and result_type = bf16", "v_cvt_pk_bf16_f32", "v_cvt_scalef32_pk_bf16_fp8"),
    ],
)
def test_what_a_filter_finds(db, gpu, where, among, not_among):
    assert mnemonics(db, gpu, where) & {*among.split(), *not_among.split()} == set(among.split())


def test_no_literal_has_64_bits_before_gfx1250(db):
    assert db.query(gpu="gfx900 or gfx1201", where="accepts = literal64") == []


def test_a_pseudo_is_neither_a_load_nor_anything_else(db):
    for where in ("access = load", "not access = load"):
        with pytest.raises(IsadbError, match="lacks their kinds"):
            db.query(name="DS_READ_B32_gfx9", flag="Pseudo", where=where)


@pytest.mark.parametrize("gpu", ["gfx803", "gfx900", "gfx1100"])
def test_filters_pages_and_sql_give_the_same_registers(db, gpu):
    select = f"SELECT access, register, instruction FROM implicit_registers WHERE {OF_SOURCE} AND gpu = '{gpu}'"
    in_sql = db.sql(f"{select} AND register IN ('VCC', 'M0', 'MODE', 'SCC')")
    assert len(in_sql) == len(set(in_sql))
    for access, register in {row[:2] for row in in_sql}:
        found = {match.name for match in db.query(gpu=gpu, **{f"{access}s": register})}
        assert found == {row[2] for row in in_sql if row[:2] == (access, register)}, (access, register)
    for (name,) in db.sql(f"SELECT DISTINCT instruction FROM ({select} AND is_corrected)")[::10]:
        (record,) = db.show(name, gpu=gpu)
        shown = {(access, each, name) for access in ("read", "write") for each in record[f"implicit_{access}s"]}
        assert shown == set(db.sql(f"{select} AND instruction = '{name}'"))


@pytest.mark.parametrize(
    ("where", "names"),
    [
        ("reals = V_ADD_F32_e32_gfx10", ["V_ADD_F32_e32"]),
        ("pseudo = V_ADD_F32_e32 and gpu = gfx1100", ["V_ADD_F32_e32_gfx11"]),
        ("other_sizes = V_ADD_F32_e32_gfx10", ["V_ADD_F32_e64_gfx10"]),
        ("other_sizes = V_ADD_F32_e64", ["V_ADD_F32_e32"]),
        ("other_sizes = V_ADD_F16_t16_e64_dpp8_gfx11", ["V_ADD_F16_t16_dpp8_gfx11"]),
        ("commuted = V_SUB_F32_e64_vi", ["V_SUBREV_F32_e64_vi"]),
        ("commuted = s_cmp_le_u32 and gpu = gfx900", ["S_CMP_GE_U32_vi"]),
        ("commuted = s_and_b32 and gpu = gfx900", ["S_AND_B32_vi"]),
        ("commuted = v_lshlrev_b32 and gpu = gfx900", []),
    ],
)
def test_relations(db, where, names):
    assert [match.name for match in db.query(where=where)] == names


def test_relations_are_rows(db):
    select = f"SELECT relation, related FROM instruction_relations WHERE {OF_SOURCE} AND instruction = ? ORDER BY 1"
    rows = [("commuted", "V_SUBREV_F32_e32_vi"), ("other_sizes", "V_SUB_F32_e64_vi"), ("pseudo", "V_SUB_F32_e32")]
    assert db.sql(select, ["V_SUB_F32_e32_vi"]) == rows


@pytest.mark.parametrize("gpu", ["gfx700", "gfx1201"])
def test_a_commuted_instruction_computes_the_same(db, gpu):
    def evaluated(text, values):
        read = codec.decode(codec.encode(text)).reads
        return db.evaluate(text, gpu, {name: bits for name, bits in values.items() if name in read}).registers

    numbers = random.Random(1)
    answer = db.ask(filters={"gpu": gpu, "encoding": "VOP3"}, where="commuted and formula", columns="name,commuted")
    codec, compared = db.codec(gpu), 0
    for name, twin in list(answer.rows())[::2]:
        line, other = (codec.example(each) if "," not in each else None for each in (name, twin))
        sources = re.findall(r", (v\d+)\b(?![.])", line or "")
        if not other or len(sources) < 2 or re.search(r"\[|vcc|\bs\d", line):  # operands other than single VGPRs
            continue
        first, second = sources[:2]
        values = {each: numbers.randrange(0x3C00, 0x4400) * 0x10001 for each in re.findall(r"\bv\d+", line)}
        swapped = values | {first: values[second], second: values[first]}
        with suppress(IsadbError):  # it reads an implicit register
            assert evaluated(line, values) == evaluated(other, swapped), line
            compared += 1
    assert compared > 10


@pytest.mark.parametrize(
    ("question", "headline"),
    [
        ("is v_fmac_f32 commutable", "yes"),
        ("is v_sub_f32 commutative", "yes, but only by a change of opcode, to v_subrev_f32"),
        ("is ds_write_b32 an atomic", "no"),
        ("does s_cbranch_g_fork write EXEC", "yes"),
        ("does v_add_co_u32 write vcc on gfx942", "yes, as VOP2, VOP2+DPP16, VOP2+SDWA but not as VOP3"),
        ("does ds_read_b32 need m0", "yes, on GFX6-GFX8"),
        ("does v_sub_f32 have a commuted form", "yes: v_subrev_f32"),
        ("does gfx1100 have mfma", "no, nothing matches"),
        ("does gfx942 support v_add_f32", "yes, gfx942 has v_add_f32"),
        ("does gfx1010 lack v_dot2_f32_f16", "v_dot2_f32_f16 is not on gfx1010"),
        ("which gpus support 64-bit literals", "gfx1250, gfx1251, GFX13"),
        ("what are the operands of s_bfe_u32", "s_bfe_u32, syntax: s_bfe_u32 sdst, src0, src1"),
        ("is there a popcount instruction", None),
    ],
)
def test_the_answer_comes_first(db, question, headline):
    assert db.ask(question).headline() == headline


@pytest.mark.parametrize(
    ("question", "best"),
    [
        ("how do I reverse bits", "v_bfrev_b32 s_brev_b32 s_brev_b64"),
        ("how do I do a 64-bit add on gfx90a", "v_add_co_u32 v_addc_co_u32 s_add_u32 s_addc_u32"),
        ("how do I read a specific lane", "v_readlane_b32"),
    ],
)
def test_the_best_matches_come_first(db, question, best):
    assert {row[0] for row in list(db.ask(question).rows())[: len(best.split())]} == set(best.split())


def test_a_long_list_of_records_says_how_to_get_mnemonics(isadb):
    assert "--by mnemonic" in isadb("query", "VOP2 on gfx900").stderr
    assert "--by mnemonic" not in isadb("query", "SOPK on gfx900").stderr

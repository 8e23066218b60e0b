"""Each field against the views, the encoder or `diff`, which reach the same facts another way."""

import pytest

import isa_db
from isa_db.query.fields import FIELDS


def mnemonics(db, where, **filters):
    return {name for (name,) in db.ask(None, filters, where=where, by_mnemonic=True).rows("name")}


def of_view(db, view, condition):
    select = f"SELECT DISTINCT mnemonic FROM {view} WHERE source = 'llvm-23' AND target = 'amdgpu' AND {condition}"
    return {name for (name,) in db.sql(select)}


ON = "instruction IN (SELECT instruction FROM instruction_gpus WHERE gpu = '{gpu}')"
OPERANDS = "instruction_operands"


@pytest.mark.parametrize(
    ("gpu", "where", "view", "condition"),
    [
        (
            "gfx900",
            "operand(role = src2 and width = 64)",
            OPERANDS,
            f"role = 'src2' AND register_class GLOB '*_64*' AND {ON}",
        ),
        (
            "gfx900",
            "operand(destination and accepts = SGPR)",
            OPERANDS,
            f"(is_def OR instruction GLOB 'S_MOVRELD*' AND position = 0) AND register_class GLOB 'S*' AND {ON}",
        ),
        ("gfx90a", "accepts = AGPR", OPERANDS, f"(register_class GLOB 'A*' OR register_class GLOB '*|A*') AND {ON}"),
        ("gfx942", "tied", OPERANDS, f"tied_to NOT NULL AND {ON}"),
        ("gfx942", "operand(destination and early_clobber)", OPERANDS, f"is_early_clobber AND {ON}"),
        ("gfx942", "modifier = op_sel_hi", OPERANDS, f"role = 'op_sel_hi' AND {ON}"),
        ("gfx900", "destinations = 2", OPERANDS, f"is_def AND position = 1 AND {ON}"),
        ("gfx900", "operand(destination) >= 2", OPERANDS, f"is_def AND position = 1 AND {ON}"),
        ("gfx900", "opcode = 0x10..0x12", "encodings", f"opcode BETWEEN 16 AND 18 AND {ON}"),
        ("gfx1030", "size > 12", "encodings", f"size > 12 AND {ON}"),
        ("gfx900", "form = SDWA", "encodings", f"extension = 'SDWA' AND {ON}"),
        ("gfx942", "latency = 32..64", "latencies", "cycles BETWEEN 32 AND 64 AND gpu = '{gpu}'"),
        ("gfx90a", "type = bf16", "data_types", "type = 'bf16' AND gpu = '{gpu}'"),
        ("gfx950", "result_type = fp8", "data_types", "type = 'fp8' AND is_result AND gpu = '{gpu}'"),
        ("gfx803", "summary ~ CARRY", "summaries", "summary LIKE '%carry%' AND gpu = '{gpu}'"),
        ("gfx900", "formula", "formulas", "gpu = '{gpu}'"),
        ("gfx1200", "counter = kmcnt", "instruction_counters", "counter = 'kmcnt' AND gpu = '{gpu}'"),
        ("gfx1200", "waits_for = dscnt", "instruction_waits", "counter = 'dscnt' AND gpu = '{gpu}'"),
        ("gfx942", "shape = 16x16 and cycles > 16", "matrix_instructions", "m = 16 AND cycles > 16 AND gpu = '{gpu}'"),
        ("gfx1200", "trap", "traps", "gpu = '{gpu}'"),
        ("gfx900", "wait_states >= 5", "instruction_hazards", "wait_states >= 5 AND gpu = '{gpu}'"),
    ],
)
def test_a_field_agrees_with_its_view(db, gpu, where, view, condition):
    assert mnemonics(db, where, gpu=gpu) == of_view(db, view, condition.format(gpu=gpu)) != set()


def test_every_column_can_be_shown_sorted_and_grouped(db):
    columns = [name for name, field in FIELDS.items() if field.values and not field.is_of_operand]
    filters = {"gpu": "gfx942", "name": "v_mfma_f32_32x32x8_bf16"}
    for by_mnemonic in (False, True):
        answer = db.ask(None, filters, columns=columns, sort=columns[:8], by_mnemonic=by_mnemonic)
        row = dict(zip(columns, next(answer.rows()), strict=True))
        expected = {"cycles": 32, "shape": "32x32x8", "type": "bf16, f32", "sources": 3, "size": 8, "min_sm": None}
        assert expected.items() <= row.items()
    assert all(next(db.ask(None, filters, group_by=name).rows())[-1] == 1 for name in columns)


@pytest.mark.parametrize("gpu", ["gfx900", "gfx1100"])
def test_a_relative_move_has_the_destination_that_llvm_lists_as_a_source(db, gpu):
    moves = mnemonics(db, "size > 0", gpu=gpu, name="?_movrel*")
    assert "s_movreld_b32" in moves
    assert mnemonics(db, "destinations = 1 and operand(destination) = 1", gpu=gpu, name="?_movrel*") == moves
    assert mnemonics(db, "sources > 1", gpu=gpu, name="?_movrel*") == set()


def test_conditions_in_one_operand_are_on_the_same_one(db):
    apart, together = "operand(destination) and operand(width = 64)", "operand(destination and width = 64)"
    assert mnemonics(db, apart, gpu="gfx900", name="v_cvt_f*_f[36]*") >= {"v_cvt_f32_f64", "v_cvt_f64_f32"}
    assert mnemonics(db, together, gpu="gfx900", name="v_cvt_f*_f[36]*") == {"v_cvt_f64_f32"}


def test_a_width_follows_the_wave_size(db):
    for wave in (32, 64):
        where = f"name = v_cmp_eq_f32 and operand(role = sdst and width = {wave})"
        assert [len(db.query(gpu="gfx1030", where=where, wave=each)) > 0 for each in (wave, 96 - wave)] == [True, False]


@pytest.mark.parametrize("gpu", ["gfx900", "gfx1030"])
def test_a_literal_is_accepted_where_the_encoder_takes_one(db, gpu):
    for record, role, line in [
        ("v_add_f32_e32", "src0", "v_add_f32_e32 v0, 0x1234, v1"),
        ("v_add_f32_e32", "src1", "v_add_f32_e32 v0, v1, 0x1234"),
        ("v_fma_f32", "src2", "v_fma_f32 v0, v1, v2, 0x1234"),
        ("v_add_f32_sdwa", "src0", "v_add_f32_sdwa v0, 0x1234, v1"),
        ("s_add_u32", "src1", "s_add_u32 s0, s1, 0x1234"),
    ]:
        is_found = bool(db.query(gpu=gpu, name=record, where=f"operand(role = {role} and accepts = literal)"))
        try:
            is_encoded = bool(db.codec(gpu).encode(line))
        except isa_db.EncodeError:
            is_encoded = False
        assert is_found == is_encoded, line


def test_a_type_is_not_read_from_the_name(db):
    assert "global_atomic_fmin_x2" in mnemonics(db, "type = f64", gpu="gfx1030")
    assert "v_mfma_f32_16x16x16f16" in mnemonics(db, "input_type only f16", gpu="gfx90a")


def test_a_counter_follows_whether_an_atomic_returns(db):
    found = db.query(gpu="gfx1100", name="global_atomic_add_u32", where="counter = vmcnt")
    assert {"RTN" in match.name for match in found} == {True}


def test_forms(db):
    assert "v_madmk_f32" in mnemonics(db, "form only VOP2", gpu="gfx900")
    assert mnemonics(db, "not form = SDWA", gpu="gfx900", name="v_mov_b32 or v_swap_b32") == {"v_swap_b32"}
    assert {"v_add_f32", "v_and_b32"} < mnemonics(db, "form = VOPD", gpu="gfx1100", encoding="VOP2")


def test_comparisons_follow_renames_as_diff_does(db):
    diff = db.diff("gfx1030", "gfx1100")
    assert mnemonics(db, "gpu = gfx1030 and not gpu = gfx1100") == set(diff.removed)
    assert mnemonics(db, "new_in = gfx1100") == set(db.diff("rdna2", "gfx1100").added)
    assert mnemonics(db, "removed_in = gfx950") == set(db.diff("gfx942", "gfx950").removed) != set()


def test_ranges_of_gpus(db):
    def gpus(where):
        return {row[0] for row in db.ask(where=f"{where} and name = s_endpgm", group_by="architecture").rows()}

    assert gpus("gpu < gfx8") == {"GCN1", "GCN2"}
    assert gpus("gpu >= MI300X") == {"CDNA3", "CDNA4", "CDNA5"}
    assert gpus("gpu = rdna2..rdna3.5") == {"RDNA2", "RDNA3", "RDNA3.5"}
    assert mnemonics(db, "gpu only gfx950", name="v_permlane*") == {"v_permlane32_swap_b32"}  # gfx1250 has the other


def test_only_in_wave32_is_about_the_mnemonic(db):
    only = mnemonics(db, "wave only 32", gpu="gfx1100")
    assert only == mnemonics(db, "encoding = VOPD", gpu="gfx1100")  # and not v_cmp_*, which has a record for each size
    assert "v_dual_add_nc_u32" in only


def test_a_second_half_is_found_and_takes_no_facts_from_the_first(db):
    assert mnemonics(db, "name = v_dual_add_nc_u32", gpu="gfx1100") == {"v_dual_add_nc_u32"}
    assert len(db.query(gpu="gfx1100", name="v_dual_add_nc_u32")) == 14
    answer = db.ask(None, {"gpu": "gfx1100", "encoding": "VOPD", "reads": "VCC"}, by_mnemonic=True)
    assert "v_dual_add_nc_u32" not in {name for (name,) in answer.rows("name")}
    assert "v_dual_add_nc_u32" in answer.omissions()[0]


@pytest.mark.parametrize(
    ("written", "records"),
    [
        ("add.f32", ["FADDf32ri", "FADDf32rr"]),
        ("ADD.ftz.f32", ["FADDf32ri", "FADDf32rr"]),
        ("ld.global.f32", ["LD_i32"]),
        ("st.volatile.shared.v2.u8", ["STV_i16_v2"]),
        ("setp.lt.s64", ["SETP_i64ir", "SETP_i64ri", "SETP_i64rr"]),
        ("wgmma", ["WGMMA_COMMIT_GROUP_SYNC_ALIGNED", "WGMMA_FENCE_SYNC_ALIGNED", "WGMMA_WAIT_GROUP_SYNC_ALIGNED"]),
    ],
)
def test_ptx_is_found_as_it_is_written(isadb, written, records):
    assert isadb("query", "--target", "nvptx", "--name", written, "--format", "names").stdout.split() == records


def test_ptx_that_no_record_prints_is_refused(isadb):
    assert "no instruction named" in isadb("query", "--target", "nvptx", "--name", "ld.global.f33").stderr


def test_least_sm_and_ptx_version(db):
    with pytest.warns(isa_db.IsadbWarning, match="could not be judged"):
        assert {match.mnemonic[:5] for match in db.query(gpu="H100", where="min_sm = 90 and not gpu = sm_90")} >= {
            "wgmma"
        }
    answer = db.ask(None, {"name": "ld.global.f32 or wgmma.fence"}, columns="min_sm,min_ptx", sort="-min_ptx")
    assert list(answer.rows()) == [(90, "8.0"), (20, "2.3")]

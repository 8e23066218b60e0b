"""Summaries, the search over them, and data types."""

import pytest

from isa_db import open_database
from isa_db.isa.data_types import data_types_of
from isa_db.isa.gpus import configure
from isa_db.isa.summaries import meanings_of, summary_of


@pytest.fixture(scope="module")
def catalog():
    with open_database() as database:
        yield database._catalog


@pytest.fixture(scope="module")
def ptx():
    with open_database(target="nvptx") as database:
        yield database._catalog


@pytest.mark.parametrize(
    ("mnemonic", "gpu", "words"),
    [
        ("v_add_u32", "gfx803", "writes each lane's unsigned carry"),
        ("v_add_u32", "gfx900", "no carry out"),
        ("v_lshlrev_b64", "gfx1100", "Shifts src1 left by the low 6 bits of src0"),
        ("s_lshl_b32", "gfx1100", "Shifts src0 left by the low 5 bits of src1; SCC"),
        ("v_cmp_nge_f16", "gfx1030", "src0 < src1 as f16 or either is NaN"),
        ("v_cmpx_lt_u32", "gfx1030", "only EXEC is written"),
        ("s_orn1_saveexec_b64", "gfx900", "~src0 | EXEC"),
        ("global_atomic_fmin_x2", "gfx1030", "smaller of the data and the f64 in global memory; with glc"),
        ("global_atomic_add", "gfx942", "with sc0"),
        ("global_atomic_add_f32", "gfx908", "cannot return"),
        ("ds_cmpst_rtn_b32", "gfx900", "with data1 if it equals data0, and returns the old value"),
        ("v_mfma_f32_32x32x4bf16_1k", "gfx90a", "in 2 separate blocks"),
        ("s_prefetch_data", "gfx1201", "if MODE.scalar_prefetch_en is set"),
        ("s_buffer_prefetch_data", "gfx1250", "if MODE.scalar_prefetch_en is set"),
        ("s_sleep", "gfx1201", "if bit 15 is set, for ever"),
        ("s_trap", "gfx942", "without a handler"),
        ("s_alloc_vgpr", "gfx1201", "ignored unless"),
        ("global_load_tr_b128", "gfx1201", "all lanes must be active"),
        ("ds_load_tr16_b128", "gfx1250", "ignores EXEC"),
        ("v_dual_lshlrev_b32", "gfx1100", "half of a VOPD pair"),
    ],
)
def test_summary(catalog, mnemonic, gpu, words):
    assert words in summary_of(catalog, mnemonic, configure(catalog.table_set, gpu)).text


def test_meanings_with_and_without_a_gpu(catalog):
    usual, old = meanings_of(catalog, "v_add_u32")
    assert ("gfx900" in usual.gpus, "gfx803" in old.gpus) == (True, True)
    assert summary_of(catalog, "v_add_u32") == usual.summary
    assert summary_of(catalog, "v_add_u32", configure(catalog.table_set, "gfx1100")) is None


def test_what_no_manual_describes_is_marked(catalog):
    marks = [summary_of(catalog, name).is_documented for name in ("s_nop", "tensor_save", "v_rcp_clamp_f32")]
    assert marks == [True, False, None]


def test_a_ptx_mnemonic_takes_its_longest_base_instruction(ptx):
    assert summary_of(ptx, "add.s32") == summary_of(ptx, "add.f64")
    assert "read-only cache" in summary_of(ptx, "ld.global.nc.v2").text
    assert "tensor memory" in summary_of(ptx, "tcgen05.wait::ld.sync.aligned").text
    assert ptx.column("SELECT gpu FROM summaries WHERE mnemonic = 'popc.b32'") == (None,)


@pytest.mark.parametrize(
    ("words", "gpu", "mnemonic"),
    [
        ("count leading zeros", "gfx1100", "v_clz_i32_u32"),
        ("rotate", "gfx1100", "v_alignbit_b32"),
        ("popcount", "gfx942", "v_bcnt_u32_b32"),
        ("byte swap", "gfx900", "v_perm_b32"),
        ("shuffle", "gfx900", "ds_bpermute_b32"),
        ("syncthreads", "gfx1200", "s_barrier_signal"),
        ("lane id", "gfx1030", "v_mbcnt_lo_u32_b32"),
    ],
)
def test_the_index_finds_an_instruction_by_other_words(catalog, words, gpu, mnemonic):
    found = catalog.column(
        """SELECT mnemonic FROM summary_search WHERE summary_search MATCH ?
        AND mnemonic IN (SELECT mnemonic FROM summaries WHERE gpu = ?) ORDER BY rank LIMIT 6""",
        words,
        gpu,
    )
    assert mnemonic in found


@pytest.mark.parametrize(
    ("mnemonic", "results", "inputs"),
    [
        ("v_mfma_f32_16x16x16f16", "f32", "f16"),
        ("v_mfma_f32_32x32x4bf16_1k", "f32", "bf16"),
        ("v_mfma_f32_16x16x32_fp8_bf8", "f32", "fp8 bf8"),
        ("v_mfma_scale_f32_16x16x128_f8f6f4", "f32", "fp8 bf8 fp6 bf6 fp4"),
        ("v_wmma_i32_16x16x16_iu8", "i32", "i8 u8"),
        ("global_atomic_fmin_x2", "f64", "f64"),
        ("buffer_atomic_smax", "i32", "i32"),
        ("v_fma_mix_f32", "f32", "f32 f16"),
        ("v_cvt_f16_f32", "f16", "f32"),
        ("v_cmp_lt_i64", "", "i64"),
        ("buffer_load_ubyte", "u8", ""),
        ("s_load_dwordx4", "b128", ""),
        ("ds_write_b16_d16_hi", "", "b16"),
        ("buffer_load_format_d16_x", "", ""),
    ],
)
def test_data_types(catalog, mnemonic, results, inputs):
    types = data_types_of(catalog, catalog.entries("r.mnemonic = ?", mnemonic)[0])
    assert [each.name for each in types if each.is_result] == results.split()
    assert [each.name for each in types if each.is_input] == inputs.split()


@pytest.mark.parametrize(
    ("record", "types"),
    [("FADDf32rr", "f32"), ("FADDf16x2rr", "f16"), ("CVT_f32_f64", "f32 f64"), ("CVT_f16x2_e2m1x2", "f16 e2m1")],
)
def test_ptx_types_go_by_record(ptx, record, types):
    (entry,) = ptx.entries("r.name = ?", record)
    assert [each.name for each in data_types_of(ptx, entry)] == types.split()


def test_the_index_shows_one_release_and_its_twin_both(catalog):
    select = """SELECT DISTINCT source FROM {0} s JOIN summary y ON y.id = s.rowid
        JOIN table_set t ON t.id = table_set_id WHERE {0} MATCH 'popcount' ORDER BY 1"""
    assert catalog.column(select.format("summary_search")) == ("llvm-22",)
    assert catalog.column(select.format("summary_search_all_releases")) == ("llvm-22", "llvm-23")


def test_every_ptx_mnemonic_has_a_summary(catalog):
    select = """SELECT mnemonic FROM record JOIN table_set t ON t.id = table_set_id WHERE target = 'nvptx'
        AND mnemonic NOT NULL AND mnemonic NOT IN (SELECT mnemonic FROM summary WHERE table_set_id = t.id)"""
    assert catalog.column(select) == ()

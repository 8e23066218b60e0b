import random
import re
import shlex

import pytest


def names(objects):
    return [each["name"] for each in objects]


def test_a_record_as_json(as_json):
    (record,) = as_json("show", "V_FMA_F64_gfx10", "--gpu", "gfx1030")
    assert (record["mnemonic"], record["pseudo"], record["size"]) == ("v_fma_f64", "V_FMA_F64_e64", 8)
    assert (record["num_operands"], record["num_defs"], record["latency"]) == (9, 1, 22)
    assert "Commutable" in record["pseudo_flags"]
    assert "Commutable" not in record["flags"]
    assert record["implicit_uses"] == ["MODE", "EXEC"]
    assert "gfx1010" in record["gpus"]
    encoding = record["encoding"]
    assert (encoding["format"], encoding["opcode"], encoding["match"]) == ("VOP3", 332, "0xd54c0000")
    assert {"name": "src0", "lsb": 32, "width": 9, "value_lsb": 0, "is_inverted": False} in encoding["fields"]
    assert "latency" not in as_json("show", "V_FMA_F64_gfx10")[0]


def test_an_operand_has_its_assembler_class_and_its_register_class(as_json):
    source = as_json("show", "V_MOV_B32_e32_gfx10")[0]["operands"][1]
    assert (source["name"], source["class"], source["register_class"]) == ("src0", "VSrc_b32", "VS_32")


@pytest.mark.parametrize(("gpu", "held"), [("gfx900", "VReg_64"), ("gfx90a", "VReg_64_Align2")])
def test_a_register_class_is_that_of_the_gpu(as_json, gpu, held):
    assert as_json("show", "V_FMA_F64_vi", "--gpu", gpu)[0]["operands"][0]["register_class"] == held


def test_target_flags_are_unsigned(as_json, amdgpu):
    name, stored = amdgpu.table_set.connection.execute(
        "SELECT name, ts_flags FROM record WHERE ts_flags < 0"
    ).fetchone()
    assert as_json("show", name)[0]["ts_flags"] == stored + 2**64


@pytest.mark.parametrize(
    ("name", "gpu", "records"),
    [
        ("V_fma_F64", "gfx1030", ["V_FMA_F64_gfx10"]),
        ("v_fma_f64_gfx10", "gfx1030", ["V_FMA_F64_gfx10"]),
        ("V_FMA_F64_e64", "gfx1030", ["V_FMA_F64_gfx10"]),  # a pseudo leads to its real record
        ("s_add_u32", "gfx1200", ["S_ADD_U32_gfx12"]),
        ("v_add_nc_u32_e32", "RDNA2", ["V_ADD_NC_U32_e32_gfx10"]),
        ("v_pk_max_f16", "gfx1200", ["V_PK_MAX_NUM_F16_gfx12"]),
    ],
)
def test_what_a_name_finds(as_json, name, gpu, records):
    assert names(as_json("show", name, "--gpu", gpu)) == records


def test_a_printed_name_that_finds_a_pseudo_points_to_its_mnemonic(isadb):
    assert "`isadb show v_mov_b32`" in isadb("show", "v_mov_b32_e32").stderr
    assert isadb("show", "V_MOV_B32_e32").stderr == ""


def test_a_record_in_its_exact_case_wins_over_a_mnemonic(as_json):
    assert names(as_json("show", "S_MOV_B32")) == ["S_MOV_B32"]
    assert "S_MOV_B32_gfx10" in names(as_json("show", "s_mov_b32"))


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("v_addc_co_u32", "--gpu", "gfx1030"), "it is on GFX9; on gfx1030 it is called v_add_co_ci_u32"),
        (("v_mac_f32", "--gpu", "rdna3"), "is not on rdna3, which lacks mad-mac-f32-insts"),
        (("V_ADD_F16_t16_e32_gfx11", "--gpu", "gfx1100", "--mattr=-real-true16"), "needs true16 mode"),
        (("v_mac_f32", "--gpu", "gfx1100"), "(nearest: gfx101"),
        (("s_barrier", "--gpu", "gfx1200"), "`s_barrier_signal -1` then `s_barrier_wait -1`"),
        (("wgmma", "--gpu", "A100"), "is not on A100 (sm_80): it needs sm_90a"),
        (("cvt.rn.bf16x2.f32", "--gpu", "T4"), "it needs sm_80 or later, with PTX 7.0\n"),
        (("COPY", "--gpu", "gfx900"), "is a pseudo"),
        (("v_add_f3",), "did you mean v_add_f32"),
        (("x' OR 1 --",), "has no instruction"),
    ],
)
def test_a_refusal_names_its_cause(isadb, args, words):
    result = isadb("show", *args)
    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


def test_what_a_source_does_not_say_is_null(as_json, isadb):
    (record,) = as_json("show", "V_FMA_F64", "--source", "excerpts")
    assert "Commutable" in record["flags"]
    assert [record[key] for key in ("operands", "implicit_uses", "predicates", "gpus", "encoding")] == [None] * 5
    assert re.search("Implicit use +not in source excerpts", isadb("show", "V_FMA_F64", "--source", "excerpts").stdout)


def test_the_page_of_an_instruction(isadb):
    page = isadb("show", "global_load_dword", "--gpu", "gfx1030", "--full").stdout
    for expected in (
        r"global_load_dword vdst, vaddr, saddr \[offset\] \[cpol\]",
        r"offset .*-2048\.\.2047",
        r"0001100",
        r"HasFlatGlobalInsts \(flat-global-insts\)",
        r"320 cycles in LLVM's scheduling model",
        r"GPUs +GFX9, GFX10",
        r"GFX11, GFX12 +global_load_b32 +GLOBAL 20",
    ):
        assert re.search(expected, page), expected


@pytest.mark.parametrize(("wave", "carry"), [(32, "vcc_lo"), (64, "vcc")])
def test_the_carry_follows_the_wave_size(isadb, wave, carry):
    assert f"v_cmp_eq_u32_e32 {carry}, src0" in isadb("show", "v_cmp_eq_u32", "--gpu", "gfx1030", "--wave", wave).stdout


def test_a_reused_name_is_marked(isadb):
    page = isadb("show", "v_add_u32", "--gpu", "gfx900", "--full").stdout
    assert re.search(r"GFX8 +v_add_u32 .*\(another operation\)", page)


@pytest.mark.parametrize(
    ("name", "gpu"),
    [
        ("v_add_f32", "gfx1030"),
        ("v_add_f16", "gfx1100"),
        ("v_cmp_eq_u32", "tonga"),
        ("image_sample_c_d_cl_o", "gfx1030"),
        ("buffer_load_dword", "gfx900"),
        ("v_dual_and_b32", "gfx1200"),
        ("v_mfma_f32_16x16x4_f32", "gfx942"),
        ("s_waitcnt", "gfx900"),
    ],
)
def test_a_page_fits_80_columns_and_its_example_assembles(isadb, name, gpu):
    lines = isadb("show", name, "--gpu", gpu).stdout.splitlines()
    (example,) = [line.removeprefix("Example").strip() for line in lines if line.startswith("Example")]
    assert name in example
    assert isadb("encode", "--gpu", gpu, example).exit_code == 0
    assert [line for line in lines if len(line) > 80 and example not in line] == []


@pytest.mark.parametrize(
    ("name", "gpu", "min_sm", "min_ptx"),
    [("add.f32", "T4", 20, "2.3"), ("ld.global.f32", "sm_80", 20, "2.3"), ("wgmma", "H100", 90, "8.0")],
)
def test_ptx_is_found_as_it_is_written(as_json, isadb, name, gpu, min_sm, min_ptx):
    assert {(each["min_sm"], each["min_ptx"]) for each in as_json("show", name, "--gpu", gpu)} == {(min_sm, min_ptx)}
    assert f"with PTX {min_ptx}" in isadb("show", name).stdout


@pytest.mark.parametrize(
    ("name", "gpu", "present", "absent"),
    [
        ("v_dual_add_nc_u32", "gfx1100", r":: v_dual_add_nc_u32 vdstY", "MoveImm"),
        ("v_permlanex16_b32", "gfx1100", r"op_sel .*inactive lanes.*bound control", "low half"),
        ("v_mfma_scale_f32_16x16x128_f8f6f4", "gfx950", r"op_sel .*byte that holds the scale", "low half"),
        ("v_wmma_i32_16x16x16_iu8", "gfx1100", r"neg_lo .*signedness", "f64|negate"),
        ("ds_read_b128", "gfx942", r"4 AGPRs from an even one.*GFX11-GFX13 ds_load_b128", "gds"),
        ("ds_read_b128", "gfx900", r"\[gds\]", "AGPR"),
        ("v_mfma_f32_32x32x8_bf16", "gfx942", r"Matrix D \(32x32 f32\).* 32 cycles", "8 cycles"),
        ("v_mfma_f32_32x32x4bf16", "gfx942", "v_mfma_f32_32x32x4_2b_bf16 on gfx942", "not on"),
        ("global_store_b32", "gfx1100", "`s_waitcnt_vscnt null, 0`", "vmcnt"),
        ("buffer_store_dword", "gfx900", "vdata a VGPR", r"\[tfe\]|with tfe"),
        (
            "v_add_f32",
            "gfx942",
            r"comes second .* the result of a matrix instruction: \d+ to \d+ wait states",
            "Wait ",
        ),
        ("v_add_u32", "gfx900", r"no carry.* The same name on other GPUs GFX8 .*carry", "Wait "),
        ("s_waitcnt", "gfx1200", "Beware", "Formula"),
        ("v_writelane_b32", "gfx900", "Beware .*constant bus.* m0", "Wait "),
        ("v_writelane_b32", "gfx1030", "v_writelane_b32 v0, s1, s2", "constant bus"),
        ("v_bfe_u32", "gfx1030", r"Formula vdst = ", "Matrix"),
    ],
)
def test_what_a_page_says(isadb, name, gpu, present, absent):
    page = " ".join(isadb("show", name, "--gpu", gpu, "--full").stdout.split())
    assert re.search(present, page)
    assert not re.search(absent, page)


def test_what_it_does_as_json(as_json):
    (matrix, *_) = as_json("show", "v_mfma_f32_32x32x8_bf16", "--gpu", "gfx942")
    assert (matrix["cycles"], matrix["counters"], matrix["matrix"]["k"]) == (32, [], 8)
    atomics = as_json("show", "global_atomic_add_u32", "--gpu", "gfx1100")
    assert {(each["num_defs"], *each["counters"]) for each in atomics} == {(1, "vmcnt"), (0, "vscnt")}
    assert as_json("show", "global_store_b32", "--gpu", "gfx12")[0]["cycles"] is None
    carries = {each["name"]: "sdst" in each["formula"] for each in as_json("show", "v_add_u32")}
    assert (carries["V_ADD_U32_e32_vi"], carries["V_ADD_U32_e32_gfx9"]) == (True, False)
    assert "&" in as_json("show", "v_dual_and_b32", "--gpu", "gfx1100")[0]["formula"]


@pytest.mark.parametrize(
    ("name", "kind", "key", "member"),
    [
        ("VSrcB32", "operand class", "instructions", "v_mov_b32"),
        ("VReg_64_Align2", "operand class", "instructions", "v_fma_f64"),
        ("isGFX10Only", "predicate", "formula", "not gfx11-insts"),
        ("isWave64", "predicate", "gpus", "gfx1100"),
        ("dot2-insts", "feature", "instructions", "v_dot2_i32_i16"),
        ("exec_lo", "register", "written_by", "s_and_saveexec_b64"),
        ("MI300X", "gpu", "features", "mai-insts"),
        ("AMD Instinct MI300X", "gpu", "processors", "gfx942"),
        ("NVIDIA A100", "gpu", "processors", "sm_80"),
        ("rdna3", "gpu", "processors", "gfx1103"),
    ],
)
def test_other_things_have_pages(as_json, isadb, name, kind, key, member):
    (subject,) = as_json("show", name)
    assert subject["kind"] == kind
    assert member in subject[key]
    page = isadb("show", name).stdout
    assert page.startswith(subject["name"])
    assert max(map(len, page.splitlines())) <= 80


def test_a_gpu_narrows_the_instructions_of_a_class(as_json):
    (subject,) = as_json("show", "VSrc_b32", "--gpu", "gfx1030")
    listed = as_json("query", "--operand", "VSrc_b32", "--gpu", "gfx1030")
    assert set(subject["instructions"]) == {each["mnemonic"] for each in listed}


def test_the_query_that_a_page_offers_lists_what_the_page_cuts_short(as_json, isadb):
    args = "show", "vcc", "--gpu", "RX 7900 XTX"
    command = re.search("`isadb (query --writes .*)` lists them", isadb(*args).stdout)[1]
    assert {each["mnemonic"] for each in as_json(*shlex.split(command))} == set(as_json(*args)[0]["written_by"])


def test_a_gpu_that_keeps_the_name_is_not_listed_under_another(isadb):
    history = isadb("show", "global_load_dword", "--full").stdout.partition("Name and opcode by GPU")[2]
    assert "global_load_b32" in history
    assert "global_load_lds_dword" not in history


def test_a_page_has_nothing_that_its_gpu_lacks(isadb):
    def page(gpu):
        return " ".join(isadb("show", "buffer_load_dword", "--gpu", gpu, "--full").stdout.split())

    assert "the LDS that it writes" in page("gfx942")
    assert ("with tfe" in page("gfx900"), "with tfe" in page("gfx942")) == (True, False)
    wide = isadb("show", "buffer_load_dwordx4", "--gpu", "gfx942", "--full").stdout
    assert ("LDS" in wide, "tfe" in wide, " a instruction" in wide) == (False, False, False)


@pytest.mark.parametrize("gpu", ["gfx942", "gfx1100", "gfx1250"])
def test_a_page_fits_70_lines_and_leads_with_what_it_does(isadb, db, monkeypatch, gpu):
    monkeypatch.setenv("COLUMNS", "100")
    mnemonics = [name for (name,) in db.ask(None, {"gpu": gpu}, by_mnemonic=True).rows("mnemonic")]
    for name in [*random.Random(1).sample(mnemonics, 20), "v_div_fixup_f64"]:
        page = isadb("show", name, "--gpu", gpu).stdout
        assert 5 < len(page.splitlines()) <= 70, name
        assert "Target flags" not in page


def test_without_a_gpu_the_page_is_of_the_most_widespread_record(isadb):
    assert isadb("show", "v_add_f32").stdout.startswith("v_add_f32 on gfx950 (wave64); --gpu chooses another of GFX6")

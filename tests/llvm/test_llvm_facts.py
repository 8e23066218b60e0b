"""Facts of the bundled snapshots that LLVM's tables do not give as they stand."""

import pytest

import isa_db


def test_only_gfx8_reads_m0_for_plain_lds_accesses(db):
    assert [len(db.query(gpu=gpu, reads="M0", name="ds_read_b32")) for gpu in ("gfx803", "gfx900", "gfx942")] == [
        1,
        0,
        0,
    ]


@pytest.mark.parametrize(
    ("mnemonic", "gpu", "cycles"),
    [("v_mfma_f32_32x32x8_bf16", "gfx942", 32), ("v_mfma_f32_4x4x1f32", "gfx908", 8), ("v_add_f32", "gfx942", 1)],
)
def test_latencies_are_cycles(db, mnemonic, gpu, cycles):
    assert db.sql("SELECT DISTINCT cycles FROM latencies WHERE mnemonic = ? AND gpu = ?", [mnemonic, gpu]) == [
        (cycles,)
    ]


def test_an_alias_that_is_a_match_row(db):
    assert {each["mnemonic"] for each in db.show("v_mfma_f32_32x32x4bf16", "gfx942")} == {"v_mfma_f32_32x32x4_2b_bf16"}


def test_a_gpu_without_agprs_never_speaks_of_them(db):
    instruction = db.codec("gfx700").decode(bytes.fromhex("00 00 33 dc bb 00 80 2f"))
    assert (instruction.text, instruction.error) == (
        "flat_load_dword v47, v[187:188] glc slc",
        "bit 55 must be 0 on gfx700",
    )


@pytest.mark.parametrize(
    ("product", "gpu"),
    [
        ("AMD Instinct MI300X", "gfx942"),
        ("AMD Instinct™ MI250X Accelerator", "gfx90a"),
        ("Radeon RX 7900 XTX", "gfx1100"),
        ("7900xtx", "gfx1100"),
        ("RX 6700", "gfx1031"),
        ("RX 6950 XT", "gfx1030"),
        ("R9700", "gfx1201"),
        ("AMD Radeon VII", "gfx906"),
        ("MI455X", "gfx1250"),
    ],
)
def test_products_as_vendors_spell_them(db, product, gpu):
    assert db.codec(product).gpu == gpu


@pytest.mark.parametrize("name", ["RX 7650", "MI400", "5600M"])
def test_a_product_of_another_generation_is_not_offered(db, name):
    with pytest.raises(isa_db.IsadbError, match="names them all"):
        db.codec(name)


@pytest.mark.parametrize(
    ("mnemonic", "requirement"),
    [
        ("add.s32", (20, "2.3", None)),
        ("dp4a.s32.s32", (61, "5.0", None)),
        ("shfl.sync.up.b32", (30, "6.0", None)),
        ("redux.sync.min.u32", (80, "7.0", None)),
        ("wgmma.commit_group.sync.aligned", (90, "8.0", "sm_90a")),
    ],
)
def test_ptx_requirements(db, mnemonic, requirement):
    select = "SELECT DISTINCT min_sm, min_ptx, only_targets FROM ptx_requirements WHERE mnemonic = ?"
    assert db.sql(select, [mnemonic]) == [requirement]


def test_an_architecture_s_own_instructions_are_on_its_targets_alone():
    with isa_db.open_database(target="nvptx") as db, pytest.warns(isa_db.IsadbWarning, match="could not be judged"):
        found = {gpu: bool(db.query(gpu=gpu, name="wgmma*")) for gpu in ("A100", "sm_90", "NVIDIA H100", "B200")}
        db.query(gpu="T4")
    assert found == {"A100": False, "sm_90": False, "NVIDIA H100": True, "B200": False}

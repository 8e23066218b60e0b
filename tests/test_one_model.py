"""Every command gives the same answer to "does this GPU have it?", whatever features are changed."""

import json

import pytest

import isa_db

CONFIGURATIONS = [
    ("gfx700", "+wavefrontsize64"),
    ("gfx942", "-dot2-insts"),
    ("gfx1030", "+wavefrontsize32,+mai-insts"),
    ("gfx1100", "+wavefrontsize64,-real-true16,-dot7-insts"),
]
MNEMONICS = ["v_mfma_f32_4x4x1f32", "v_dot2_i32_i16", "v_dot4_u32_u8", "ds_read_b32", "v_add_f16", "v_dual_add_nc_u32"]


@pytest.mark.parametrize(("gpu", "mattr"), CONFIGURATIONS)
def test_query_export_show_and_the_codec_agree(isadb, gpu, mattr):
    options = "--gpu", gpu, f"--mattr={mattr}"
    found = set(isadb("query", *options, "--format", "names").stdout.split())
    exported = json.loads(isadb("export", *options).stdout)
    with isa_db.open_database(source="llvm-23") as db:
        machine = db.codec(gpu, mattr).machine
        records = machine.records()
    assert found == {each["name"] for each in exported} == {record.name for record in records}
    for mnemonic in MNEMONICS:
        having = {record.name for record in records if mnemonic in (record.mnemonic, record.second_mnemonic)}
        shown = isadb("show", mnemonic, *options, "--format", "json")
        named = {each["name"] for each in json.loads(shown.stdout or "[]")}
        assert named >= having
        assert named <= found


@pytest.mark.parametrize("mattr", [None, "+mai-insts"])
def test_diff_agrees_with_query(mattr):
    with isa_db.open_database() as db:
        old, new = ({match.mnemonic for match in db.query(gpu=gpu, mattr=mattr)} for gpu in ("gfx906", "gfx1030"))
        diff = db.diff("gfx906", "gfx1030", mattr)
    assert {*diff.removed, *(former for former, _ in diff.renamed)} >= old - new >= set(diff.removed)
    assert {*diff.added, *(later for _, later in diff.renamed)} >= new - old >= set(diff.added)


def test_a_feature_brings_instructions_that_encode():
    with isa_db.open_database() as db:
        brought = {match.name for match in db.query(gpu="gfx1030", mattr="+mai-insts", name="v_accvgpr*")}
        codec = db.codec("gfx1030", "+mai-insts")
        assert brought
        assert [name for name in brought if not codec.example(name)] == []


def test_what_a_record_takes_from_its_pseudo_is_the_same_everywhere():
    record = "S_BITSET1_B32_gfx10"
    with isa_db.open_database() as db:
        tied = db.sql("SELECT role FROM instruction_operands WHERE instruction = ? AND tied_to NOT NULL", [record])
        (shown,) = db.show(record)
        flags = {flag for (flag,) in db.sql("SELECT flag FROM instruction_flags WHERE instruction = ?", [record])}
        instruction = db.codec("gfx1030").decode(db.codec("gfx1030").encode("s_bitset1_b32 s1, s2"))
    assert tied == [(each["name"],) for each in shown["operands"] if each["tied_to"] is not None] == [("sdst_in",)]
    assert "s1" in instruction.reads
    assert flags <= instruction.flags

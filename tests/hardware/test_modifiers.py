"""What modifiers do: their pages, an instruction's page, and --explain."""

import json

import pytest

from isa_db import IsadbError


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("name", "gpu", "words"),
    [
        ("sc0", "gfx942", "Returns the old value"),
        ("SC1", "MI300X", "Device scope"),
        ("dlc", "gfx1030", "GL1"),
        ("dlc", "gfx1100", "last-level"),
        ("th:TH_LOAD_LU", "gfx1201", "Last use"),
        ("SCOPE_SYS", "gfx1250", "host"),
        ("row_ror:3", "gfx900", "wrap round"),
        ("dpp", "gfx1100", "row_xmask"),
        ("vopd", "gfx1100", "different banks"),
        ("op_sel", "gfx1100", "fetch from inactive lanes"),
    ],
)
def test_page(isadb, name, gpu, words):
    assert words in flat(isadb("show", name, "--gpu", gpu).stdout)


def test_a_gpu_has_only_its_own(database):
    assert "row_bcast" not in {line["modifier"] for line in database.show("dpp", "gfx1100")[-1]["effects"]}
    with pytest.raises(IsadbError, match="no sc0 on gfx1100; it does on gfx942, gfx950"):
        database.show("sc0", "gfx1100")


@pytest.mark.parametrize(
    ("gpu", "text", "name", "words"),
    [
        ("gfx900", "v_mov_b32_dpp v0, v1 row_bcast:15", "dpp_ctrl", "last lane of the row before"),
        ("gfx900", "v_mov_b32_dpp v0, v1 row_bcast:31", "dpp_ctrl", "read lane 31"),
        ("gfx1100", "v_mov_b32_dpp v0, v1 row_shr:3", "dpp_ctrl", "the lane 3 below"),
        ("gfx1100", "v_mov_b32_dpp v0, v1 row_share:0", "dpp_ctrl", "its lane 0"),
        ("gfx942", "global_load_dword v0, v[0:1], off sc0", "sc0", "Workgroup scope"),
        ("gfx942", "global_load_dword v0, v[0:1], off sc0 sc1", "sc0", "system scope"),
        ("gfx942", "global_atomic_add v0, v[0:1], v2, off sc0 sc1", "sc0", "Returns the old value"),
        ("gfx1201", "global_store_b32 v[0:1], v2, off th:TH_STORE_NT", "th", "Non-temporal"),
        ("gfx1201", "global_store_b32 v[0:1], v2, off scope:SCOPE_DEV", "scope", "within the device"),
    ],
)
def test_explain(isadb, gpu, text, name, words):
    explained = json.loads(isadb("encode", text, "--gpu", gpu, "--explain", "--format", "json").stdout)
    assert words in explained["modifiers"][name]
    assert words in flat(isadb("encode", text, "--gpu", gpu, "--explain").stdout)


def test_an_instruction_has_the_lines_for_its_kind(isadb):
    load, atomic = (
        flat(isadb("show", name, "--gpu", "gfx942", "--full").stdout)
        for name in ("buffer_load_dwordx4", "flat_atomic_add")
    )
    assert ("sc1: Device scope" in load, "sc1: Device scope" in atomic) == (True, False)
    assert "buffer descriptor" in load
    assert "different banks" in flat(isadb("show", "v_dual_add_f32", "--gpu", "gfx1100").stdout)

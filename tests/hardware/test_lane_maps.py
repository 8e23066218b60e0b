"""`layout` for instructions that move values between lanes."""

import json

import pytest

from isa_db import IsadbError


@pytest.mark.parametrize(
    ("gpu", "text", "values", "source"),
    [
        ("gfx1100", "v_mov_b32_dpp v0, v1 row_ror:3", {}, lambda lane: lane & 16 | (lane - 3) % 16),
        ("gfx1100", "v_add_f32_dpp v0, v1, v2 row_shl:1", {}, lambda lane: None if lane % 16 == 15 else lane + 1),
        (
            "gfx900",
            "v_mov_b32_dpp v0, v1 row_bcast:15 row_mask:0xa",
            {},
            lambda lane: lane // 16 * 16 - 1 if lane & 16 else None,
        ),
        ("gfx1201", "v_mov_b32_dpp v0, v1 dpp8:[7,6,5,4,3,2,1,0]", {}, lambda lane: lane ^ 7),
        ("gfx942", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,4) ; a comment", {}, lambda lane: lane ^ 4),
        ("gfx942", "ds_bpermute_b32 v0, v1, v2", {"v1": "4*(63-lane)"}, lambda lane: 63 - lane),
    ],
)
def test_sources(database, gpu, text, values, source):
    found = database.lane_map(text, gpu, values)
    assert found.lanes == [(lane, source(lane)) for lane in range(found.wave)]


@pytest.mark.parametrize(
    ("gpu", "text", "width", "lane_1"),
    [
        ("gfx950", "ds_read_b64_tr_b16", 16, [(0, 1), (4, 1), (8, 1), (12, 1)]),
        ("gfx950", "ds_read_b64_tr_b4 v[0:1], v2 offset:64", 4, [(row, 1) for row in range(16)]),
        ("gfx1201", "global_load_tr_b128 v[0:3], v4, s[0:1] offset:-8", 16, [(row, 1) for row in range(8)]),
    ],
)
def test_a_transposing_load_puts_each_element_once(database, gpu, text, width, lane_1):
    elements = database.lane_map(text, gpu).elements
    assert [(each.source, each.source_element) for each in elements if each.lane == 1] == lane_1
    assert {each[1:3] for each in elements} == {(each.lane, each.element) for each in elements}
    assert {each.width for each in elements} == {width}


def test_the_command(isadb):
    command = "layout", "v_mov_b32_dpp v0, v1 row_shr:1", "--gpu", "gfx1100"
    assert json.loads(isadb(*command, "--format", "json").stdout)[:2] == [
        {"lane": 0, "source": None},
        {"lane": 1, "source": 0},
    ]
    assert "reads   -   0   1" in isadb(*command).stdout
    assert "4:1" in isadb("layout", "ds_read_b64_tr_b16", "--gpu", "gfx950").stdout
    assert "It swaps" in isadb("layout", "v_permlane32_swap_b32 v0, v1", "--gpu", "gfx950").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ds_bpermute_b32", "give the whole instruction"),
        ("ds_bpermute_b32 v0, v1, v2", "give it a value"),
        ("v_add_f32 v0, v1, v2", "between lanes"),
    ],
)
def test_refusals(database, text, message):
    with pytest.raises(IsadbError, match=message):
        database.lane_map(text, "gfx942")

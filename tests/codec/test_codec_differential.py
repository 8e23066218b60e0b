"""A sample of the records, with random operands and with bits flipped, against llvm-mc."""

import generate
import llvm_mc
import pytest
from differential import compare
from known_differences import Difference, kind_of
from support import require_tool

SAMPLED = 8  # one record in so many; the long mode takes them all


@pytest.mark.parametrize("config", generate.FAMILIES, ids=" ".join)
def test_differs_from_llvm_only_in_known_ways(config):
    require_tool(llvm_mc.LLVM_MC)
    names = generate.first_homes()[config][::SAMPLED] or generate.record_names(generate.open_codec(config))[::200]
    counts, differences = compare(config, names)
    assert counts["clean"] > 0
    assert [each for each in differences if not kind_of(each)] == []


@pytest.mark.parametrize("config", generate.NEWER_FAMILIES, ids=" ".join)
def test_differs_from_llvm_23_only_in_known_ways(config):
    counts, differences = compare(config, generate.first_homes(newer=True)[config][:: 2 * SAMPLED])
    assert counts["clean"] > 0
    assert [each for each in differences if not kind_of(each)] == []


def test_a_new_kind_of_difference_is_not_excused():
    for theirs, ours in ("00", None), (None, "00"), ("00", "01"):
        assert kind_of(Difference("encode", ("gfx1250", ""), "v_add_f32 v1, lit(2), v3", theirs, ours, "why")) is None

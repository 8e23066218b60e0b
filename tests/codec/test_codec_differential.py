"""Every record, with random operands and with bits flipped, against llvm-mc."""

import generate
import llvm_mc
import pytest
from differential import compare_all
from support import require_tool


@pytest.fixture(scope="module")
def comparison():
    require_tool(llvm_mc.LLVM_MC)
    return compare_all(generate.first_homes())


@pytest.mark.parametrize(
    ("kind", "fewest", "agreement"),
    [("decode", 25_000, 0.9995), ("encode", 25_000, 0.9995), ("clean", 30_000, 0.999), ("mutated", 30_000, 0.997)],
)
def test_agrees_with_llvm(comparison, kind, fewest, agreement):
    counts, differences = comparison
    wrong = [each for each in differences if each.kind == kind]
    assert counts[kind] >= fewest
    assert 1 - len(wrong) / counts[kind] >= agreement, wrong[:10]

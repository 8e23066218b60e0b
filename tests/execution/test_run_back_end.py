"""The compiled formulas against the exact interpreter, bit for bit."""

import itertools
import re

import both_back_ends
import numpy as np
import pytest
from assembly import source

from isa_db.execution import atomics
from isa_db.semantics.notation.types import FLOAT_TYPES

pytestmark = pytest.mark.filterwarnings("ignore::isa_db.IsadbWarning")


def differences(results):
    return [difference for _, _, found in results for difference in found]


def test_every_formula(db):
    results = list(both_back_ends.sweep(both_back_ends.examples(db, every_matrix=False), range(4), is_quick=True))
    assert differences(results) == []
    assert {mnemonic for mnemonic, is_judged, _ in results if not is_judged} == {"s_trap"}  # which stops a run
    assert len(results) > 1000


def test_operands_and_modifiers_of_every_kind(db):
    cases = both_back_ends.codec_cases(db, gpus=("gfx900", "gfx950", "gfx1101", "gfx1250"))
    of_vectors = (case for case in cases if re.match(r"v_(?!\w*(mfma|mma))", case[1]))
    results = list(both_back_ends.sweep(itertools.islice(of_vectors, 0, None, 2), [0], is_quick=True))
    assert differences(results) == []
    assert sum(is_judged for _, is_judged, _ in results) > 60


@pytest.mark.parametrize(
    ("type_", "operands"),
    [
        ("f32", (1 + 2**-12, 1 + 2**-12, 2**-80)),  # float64 rounds the sum onto a tie of f32
        ("f32", (2**-75 * (1 + 2**-23), 2**-75 * (1 - 2**-24), 0)),
        ("f64", (1 + 2**-27, 1 + 2**-26, 2**-200)),
        ("f64", (1 + 2**-27, 1 + 2**-26, -(2**-200))),
        ("f64", (2**-537 * (1 + 2**-52), 2**-538, 0)),
        ("f64", (2.0**1023, 2.5, -(2.0**1023))),
    ],
)
def test_a_fused_result_is_rounded_once(db, type_, operands):
    dtype, words = (np.float32, 1) if type_ == "f32" else (np.float64, 2)
    registers = [f"v{first}" if words == 1 else f"v[{first}:{first + 1}]" for first in (2, 4, 6)]
    suffix, text = "x2" * (words - 1), f"v_fma_{type_} {registers[0]}, {', '.join(registers)}"
    loads = [f"global_load_dword{suffix} {each}, v1, s[4:5] offset:{4 * words * n}" for n, each in enumerate(registers)]
    body = " | ".join([*loads, text, f"global_store_dword{suffix} v1, {registers[0]}, s[6:7]"])
    out = np.zeros(1, dtype)
    db.run(source(body, float_denorm_mode_32=3), [np.array(operands, dtype), out], groups=1, threads=1)
    exact = db.evaluate(text, "gfx942", dict(zip(registers, map(float, operands), strict=True)))
    assert int.from_bytes(out.tobytes(), "little") == exact.registers[registers[0]]
    assert FLOAT_TYPES[type_].decode(exact.registers[registers[0]]).size


@pytest.mark.parametrize(
    "formula",
    [
        lambda old, data: old + data,
        lambda old, data: np.maximum(old.view(np.int32), data.view(np.int32)).view(np.uint32),
        lambda old, data: (old.view(np.float32) + data.astype(np.float32) / 7).view(np.uint32),
        lambda old, data: data,
        lambda old, data: np.where(old == data % 3, data, old),
        lambda old, data: np.where(old >= data % 5, 0, old + 1).astype(np.uint32),
    ],
)
def test_lanes_that_share_an_address_go_one_after_another(formula):
    random = np.random.default_rng(0)
    places, data = np.minimum(random.geometric(0.4, 900), 9), random.integers(0, 2**32, 900, np.uint32)
    memory, expected = np.zeros(10, np.uint32), []
    rows = memory[places].view(np.uint8).reshape(-1, 4)
    with np.errstate(all="ignore"):
        found, offsets, last = atomics.update(lambda old, given: formula(old, *given), rows, places, [data])
    for lane, place in enumerate(places):
        expected.append(memory[place])
        memory[place] = formula(memory[[place]], data[[lane]])[0]
    assert found.view(np.uint32).ravel().tolist() == expected
    assert np.array_equal(last.view(np.uint32).ravel(), memory[offsets])

"""What to use instead, and traps."""

from functools import cache
from itertools import permutations

import pytest

from isa_db import EncodeError
from isa_db.isa.gpus import configure
from isa_db.isa.presence import Presence
from isa_db.isa.renames import compare_repertoires, repertoire_of
from isa_db.isa.replacements import replacement_of
from isa_db.isa.traps import TrapKind, meaning_changes, traps_anywhere, traps_of

# A processor for each set of instructions, in each mode that changes how a line is spelt.
SETTINGS = [
    *((gpu, None) for gpu in ("gfx600", "gfx700", "gfx803", "gfx900", "gfx904", "gfx906", "gfx908", "gfx90a")),
    *((gpu, None) for gpu in ("gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1150", "gfx1250")),
    *((gpu, "+wavefrontsize64") for gpu in ("gfx1030", "gfx1100", "gfx1200")),
    *((gpu, f"{sign}real-true16") for gpu in ("gfx1100", "gfx1200", "gfx1250") for sign in "+-"),
    ("gfx1100", "+wavefrontsize64,-real-true16"),
]


@pytest.fixture(scope="module")
def catalog(db):
    return db._catalog


@pytest.fixture(scope="module")
def codec(db):
    return cache(db.codec)


def on(catalog, gpu, mattr=None):
    return configure(catalog.table_set, gpu, mattr)


def refusal(codec, line):
    try:
        codec.encode(line)
    except EncodeError as error:
        return f"{line}: {error}"
    return None


@pytest.mark.parametrize(("gpu", "mattr"), SETTINGS)
def test_every_replacement_encodes(catalog, codec, gpu, mattr):
    rows = catalog.curated_rows("replacement", "instead", on(catalog, gpu, mattr))
    lines = {line for (instead,) in rows for line in (instead or "").splitlines()}
    assert lines
    assert [error for line in sorted(lines) if (error := refusal(codec(gpu, mattr), line))] == []


def test_every_example_encodes_on_a_gpu_that_has_it(catalog, codec):
    left = set(catalog.rows("SELECT mnemonic, example FROM replacement WHERE example NOT NULL"))
    for setting in SETTINGS:
        here = {mnemonic for (mnemonic,) in catalog.curated_rows("summary", "mnemonic", on(catalog, *setting))}
        left = {(mnemonic, line) for mnemonic, line in left if mnemonic not in here or refusal(codec(*setting), line)}
    assert left == set()


def test_a_plain_rename_has_no_replacement(catalog):
    """But for those whose operands or meaning change along with the name."""
    repertoires = {gpu: repertoire_of(catalog, Presence(catalog, gpu)) for gpu in dict(SETTINGS)}
    replaced = {gpu: set(catalog.column("SELECT mnemonic FROM replacements WHERE gpu = ?", gpu)) for gpu in repertoires}
    both = {
        (mnemonic, new)
        for old, new in permutations(repertoires, 2)
        for mnemonic in replaced[new].intersection(compare_repertoires(repertoires[old], repertoires[new]).renamed)
    }
    changed = "ds_cmpst", "v_dot4_i32_i", "v_dot8_i32_i", "v_mfma_f32_32x32x4bf16"
    assert {(name, gpu) for name, gpu in both if not name.startswith(changed)} == set()


@pytest.mark.parametrize(
    ("mnemonic", "gpu", "lines"),
    [
        ("s_barrier", "gfx1200", ["s_barrier_signal -1", "s_barrier_wait -1"]),
        ("s_memtime", "gfx1250", ["s_get_shader_cycles_u64 s[0:1]"]),
        ("s_memtime", "gfx1100", ["s_getreg_b32 s0, hwreg(HW_REG_SHADER_CYCLES)"]),
        ("buffer_gl0_inv", "gfx1201", ["global_inv scope:SCOPE_SE"]),
        ("s_waitcnt_vscnt", "gfx1201", ["s_wait_storecnt 0"]),
        ("s_waitcnt_vscnt", "gfx942", ["s_waitcnt vmcnt(0)"]),
        ("v_mac_f32", "gfx1030", ["v_fmac_f32 v0, v1, v2"]),
        ("v_mad_mix_f32", "gfx90a", ["v_fma_mix_f32 v0, v1, v2, v3"]),
        ("v_lshl_b64", "gfx900", ["v_lshlrev_b64 v[0:1], v6, v[2:3]"]),
        ("ds_cmpst_b32", "gfx1100", ["ds_cmpstore_b32 v8, v4, v2"]),
        ("image_gather8h_pck", "gfx900", []),
    ],
)
def test_replacement(catalog, mnemonic, gpu, lines):
    assert list(replacement_of(catalog, mnemonic, on(catalog, gpu)).lines) == lines


def test_none_where_the_gpu_has_the_instruction_or_lacks_its_replacement(catalog):
    assert replacement_of(catalog, "v_mac_f32", on(catalog, "gfx906")) is None
    assert replacement_of(catalog, "s_memrealtime", on(catalog, "gfx600")) is None


def test_advice_shows_the_example_only_where_it_has_operands(catalog):
    def advice(mnemonic):
        return replacement_of(catalog, mnemonic, on(catalog, "gfx1200")).advice

    assert advice("s_barrier").startswith("write `s_barrier_signal -1` then `s_barrier_wait -1`: ")
    assert advice("v_mac_f32").startswith("for `v_mac_f32 v0, v1, v2` write `v_fmac_f32 v0, v1, v2`: it rounds once")
    assert advice("s_setvskip") == "branch over the vector instructions"


@pytest.mark.parametrize(
    ("mnemonic", "before", "after", "words"),
    [
        ("s_waitcnt", "gfx1100", "gfx1200", "operand is ignored"),
        ("s_waitcnt", "gfx906", "gfx1030", "does not count stores"),
        ("v_cvt_f32_fp8", "gfx942", "gfx950", "biases 7 and 15"),
        ("v_mfma_f32_16x16x32_fp8_fp8", "gfx950", "gfx942", "biases 8 and 16"),
        ("v_add_u32", "gfx803", "gfx900", "no carry"),
        ("v_cmpx_lt_f32", "gfx900", "gfx1030", "EXEC alone"),
    ],
)
def test_a_change_of_meaning(catalog, mnemonic, before, after, words):
    (change,) = meaning_changes(catalog, mnemonic, on(catalog, before), on(catalog, after))
    assert words in change.after.text


def test_no_change_where_the_same_trap_holds_on_both(catalog):
    assert meaning_changes(catalog, "s_waitcnt", on(catalog, "gfx1030"), on(catalog, "gfx1100")) == []
    assert meaning_changes(catalog, "v_cvt_f32_fp8", on(catalog, "gfx950"), on(catalog, "gfx1201")) == []


def test_what_llvm_22_accepts_and_the_hardware_lacks(catalog):
    catalog, mnemonic = catalog.releases[0], "v_wmma_f32_16x16x16_f16"
    assert [trap.kind for trap in traps_of(catalog, mnemonic, on(catalog, "gfx1250"))] == [TrapKind.ABSENT]
    absent = [gpus for trap, gpus in traps_anywhere(catalog, mnemonic) if trap.kind is TrapKind.ABSENT]
    assert absent == [("gfx1250", "gfx1251")]

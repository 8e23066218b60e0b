import re
import shutil
import subprocess
from dataclasses import fields, replace
from functools import cache

import pytest
import sample_tables
from support import require_tool

from isa_db.reference.compare.sources import compare_sources
from isa_db.sources.records import Alias
from isa_db.store.write import add_source

PAIRS = [("gfx1030", "gfx1100"), ("gfx1100", "gfx1200"), ("gfx942", "gfx950"), ("gfx803", "gfx900")]
NO_FACTS = {"is_llvm_name", "operands_label", "implicit_uses_label", "implicit_defs_label"}
SECOND_HALVES = {"v_dual_add_nc_u32", "v_dual_and_b32", "v_dual_lshlrev_b32"}


@pytest.fixture(scope="module")
def diff(as_json):
    return cache(lambda *words: as_json("diff", *words))


def changed(diff, mnemonic):
    return next((each for each in diff["changed"] if each["mnemonic"] == mnemonic), None)


@pytest.mark.parametrize(
    ("old", "new", "pair"),
    [
        ("gfx1030", "gfx1100", ["global_load_dword", "global_load_b32"]),
        ("gfx1030", "gfx1100", ["v_mul_legacy_f32", "v_mul_dx9_zero_f32"]),
        ("gfx1100", "gfx1030", ["v_cmp_t_f16", "v_cmp_tru_f16"]),
        ("rdna3", "rdna4", ["image_atomic_smax", "image_atomic_max_int"]),
        ("rdna3", "rdna4", ["v_dual_max_f32", "v_dual_max_num_f32"]),
        ("gfx803", "gfx900", ["v_add_u32", "v_add_co_u32"]),
        ("gfx803", "gfx900", ["v_fma_f16", "v_fma_legacy_f16"]),
    ],
)
def test_renames(diff, old, new, pair):
    found = diff(old, new)
    assert pair in found["renamed"]
    assert pair[0] not in found["removed"]
    assert pair[1] not in found["added"]


def test_a_small_step(diff, isadb):
    found = diff("gfx942", "gfx950")
    assert found["removed"] == ["v_mfma_f32_16x16x8_xf32", "v_mfma_f32_32x32x4_xf32"]
    assert "v_bitop3_b32" in found["added"]
    assert "bitop3-insts" in found["features"]["added"]
    assert changed(found, "buffer_load_dwordx4")["operands"] == {"removed": [], "added": ["lds"]}
    assert re.search("buffer_load_dwordx4 +operands: added lds", isadb("diff", "MI300X", "gfx950").stdout)


def test_changes(diff):
    found = diff("gfx1030", "gfx1100")
    assert changed(found, "global_load_b32")["opcodes"] == {"removed": ["GLOBAL 12"], "added": ["GLOBAL 20"]}
    assert changed(found, "global_load_b32")["old_mnemonic"] == "global_load_dword"
    assert changed(found, "v_add_f32")["forms"]["removed"] == ["VOP2 SDWA"]
    assert changed(found, "s_add_u32") is None
    assert "src0 of 256 bits" in changed(diff("rdna3", "rdna4"), "v_wmma_f32_16x16x16_f16")["operands"]["removed"]


def test_second_halves_count(diff):
    assert set(diff("gfx1030", "gfx1100")["added"]) >= SECOND_HALVES


def test_a_removed_instruction_has_its_replacement(diff):
    assert diff("gfx1100", "gfx1200")["replacements"]["s_barrier"]["lines"] == [
        "s_barrier_signal -1",
        "s_barrier_wait -1",
    ]


def test_the_reverse_is_a_mirror(diff):
    forward, back = diff("gfx1030", "gfx1100"), diff("gfx1100", "gfx1030")
    assert (forward["added"], forward["removed"]) == (back["removed"], back["added"])
    assert sorted(pair[::-1] for pair in forward["renamed"]) == back["renamed"]


def test_the_table_fits_80_columns(isadb):
    assert max(map(len, isadb("diff", "gfx90a", "gfx1200").stdout.splitlines())) <= 80


def assemble(gpu, lines):
    command = [require_tool("llvm-mc-22"), "-triple=amdgcn", f"-mcpu={gpu}"]
    return subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, timeout=60)


def known_to_llvm(gpu, mnemonics):
    """A line cannot start with a second half, so those are tried in a whole pair."""
    lines = [f"v_dual_mov_b32 v0, v1 :: {name} v3, v4, v6" if name in SECOND_HALVES else name for name in mnemonics]
    errors = assemble(gpu, lines).stderr
    refused = re.findall(r":(\d+):1: error: (?:invalid instruction|instruction not supported on this GPU)", errors)
    return set(mnemonics) - {mnemonics[int(line) - 1] for line in refused}


@pytest.mark.parametrize(("old", "new"), PAIRS)
def test_llvm_knows_each_name_on_the_right_side(diff, old, new):
    found = diff(old, new, "--source", "llvm-22")
    was, now = ([pair[side] for pair in found["renamed"]] for side in (0, 1))
    assert known_to_llvm(old, found["removed"] + was + found["added"]) == {*found["removed"], *was}
    assert known_to_llvm(new, found["added"] + now + found["removed"]) == {*found["added"], *now}


@pytest.fixture(scope="module")
def patched_db(sample_db, tmp_path_factory):
    """The sample tables as `before`, and with a patch as `after`."""
    file = shutil.copy(sample_db, tmp_path_factory.mktemp("sources"))
    before, after = sample_tables.amdgpu(), sample_tables.amdgpu()
    record = next(each for each in before.records if each.operands and each.predicates)
    before.records += [record._replace(name=name) for name in ("GONE", "PATCHED", "FORGOTTEN")]
    after.records += [
        record._replace(name="NEW"),
        record._replace(
            name="PATCHED",
            flags=(*record.flags, "Convergent"),
            operands=(record.operands[0]._replace(register_class="Wider"), *record.operands[1:]),
            implicit_defs=(*record.implicit_defs, "M0"),
            predicates=(),
            size=8,
        ),
        record._replace(name="FORGOTTEN", flags=None, operands=None),
    ]
    after.aliases.append(Alias("v_sum", "v_add"))
    add_source(file, "before", [before])
    add_source(file, "after", [after])
    return file


def test_two_sources(as_json, isadb, patched_db):
    args = "diff", "--sources", "before", "after", "--db", patched_db
    found = as_json(*args)
    assert (found["added"], found["removed"]) == (["NEW"], ["GONE"])
    (patched,) = found["changed"]
    assert patched["name"] == "PATCHED"
    assert patched["flags"] == {"removed": [], "added": ["Convergent"]}
    assert patched["operands"]["added"] == ["operand 0 class Wider"]
    assert patched["implicit_defs"]["added"] == ["M0"]
    assert patched["predicates"]["removed"]
    assert patched["size"] == {"removed": ["4"], "added": ["8"]}
    assert found["tables"]["aliases"]["added"] == ["v_sum v_add"]
    unpatched = as_json("diff", "--sources", "before", "before", "--db", patched_db)
    assert found["not_compared"]["flags"] == unpatched["not_compared"].get("flags", 0) + 1
    result = isadb(*args)
    assert "flags: added Convergent" in result.stdout
    assert "not compared, because a source does not say" in result.stderr


def test_a_sample_does_not_say_what_was_added(as_json):
    found = as_json("diff", "--sources", "excerpts", "llvm-22")
    assert found["added"] is None
    assert "V_MOV_FED_B32_e32_gfx10" in found["removed"]
    assert not any("operands" in each for each in found["changed"])


def test_no_changes_from_a_source_without_opcodes_come_with_a_warning(isadb):
    assert "changes are unknown" in isadb("diff", "gfx900", "gfx1030", "--source", "excerpts").stderr


def test_two_nvidia_gpus(diff):
    found = diff("A100", "H100")
    assert "wgmma.fence.sync.aligned" in found["added"]
    assert "wgmma.fence.sync.aligned" not in diff("sm_80", "sm_90")["added"]
    assert found["removed"] == []


def test_a_change_of_meaning(diff):
    assert "meaning" in changed(diff("gfx1100", "gfx1200"), "s_waitcnt")


def edits(row):
    """The row with each field changed in turn, and the field's name."""
    for field, value in row._asdict().items():
        if field in NO_FACTS or value is None or value == ():
            continue
        if isinstance(value, bool):
            yield field, row._replace(**{field: not value})
        elif isinstance(value, int | str):
            yield field, row._replace(**{field: value + type(value)(2)})
        elif hasattr(value, "_fields"):
            yield from ((f"{field}.{inner}", row._replace(**{field: each})) for inner, each in edits(value))
        else:
            yield field, row._replace(**{field: value[1:]})
            for inner, each in edits(value[0]) if hasattr(value[0], "_fields") else ():
                yield f"{field}.{inner}", row._replace(**{field: (each, *value[1:])})


def test_an_edit_of_any_fact_in_any_table_is_reported():
    before = sample_tables.amdgpu()
    tried, missed = set(), set()
    for table in (field.name for field in fields(before) if field.default_factory is list):
        rows = getattr(before, table)
        for position, row in enumerate(rows):
            for field, edited in edits(row):
                after = replace(before, **{table: [*rows[:position], edited, *rows[position + 1 :]]})
                found = compare_sources(before, after, ("before", "after"))
                tried.add(f"{table}.{field}")
                if not (any(found.records) or found.tables or found.renumbered):
                    missed.add(f"{table}[{position}].{field}")
    assert sorted(missed) == []
    named = "records.size records.sched_class records.syntax.assembler_class match_rows.slots aliases.mnemonic"
    assert tried >= {*named.split(), "assembler_classes.register_class", "symbols.value", "latencies.cycles"}

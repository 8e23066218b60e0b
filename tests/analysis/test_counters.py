"""The rows of data/counters and data/effects.tsv."""

import fnmatch

import pytest

from isa_db.isa.counters import Counters, wait_after
from isa_db.sources.curated.scope import expand_braces
from isa_db.tsv import read_table

GPUS = "gfx600", "gfx700", "gfx803", "gfx90a", "gfx950", "gfx1030", "gfx1151", "gfx1201", "gfx1250"


def counters_of(codec):
    return Counters(codec.machine.catalog, codec.machine.configuration)


@pytest.mark.parametrize(
    ("gpu", "line", "names", "wait"),
    [
        ("gfx900", "global_store_dword v[0:1], v2, off", "vmcnt", "s_waitcnt vmcnt(0)"),
        ("gfx1100", "global_store_b32 v[0:1], v2, off", "vscnt", "s_waitcnt_vscnt null, 0"),
        ("gfx1201", "global_store_b32 v[0:1], v2, off", "storecnt", "s_wait_storecnt 0"),
        ("gfx942", "global_load_lds_dword v[0:1], off", "vmcnt", "s_waitcnt vmcnt(0)"),
        ("gfx942", "flat_load_dword v0, v[0:1]", "vmcnt lgkmcnt", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
        ("gfx1030", "global_atomic_add v[0:1], v2, off", "vscnt", "s_waitcnt_vscnt null, 0"),
        ("gfx1030", "global_atomic_add v0, v[0:1], v2, off glc", "vmcnt", "s_waitcnt vmcnt(0)"),
        ("gfx600", "buffer_store_dword v0, off, s[0:3], 0", "vmcnt expcnt", "s_waitcnt vmcnt(0)"),
        ("gfx1201", "s_load_b32 s0, s[0:1], 0", "kmcnt", "s_wait_kmcnt 0"),
        ("gfx1250", "tensor_load_to_lds s[0:3], s[4:11]", "tensorcnt", "s_wait_tensorcnt 0"),
        ("gfx1250", "v_add_f32 v0, v1, v2", "", ""),
    ],
)
def test_what_an_instruction_raises(db, gpu, line, names, wait):
    codec = db.codec(gpu)
    raises = counters_of(codec).of_record(codec.machine.record(codec.assemble(line).record))
    assert [each.counter.name for each in raises] == names.split()
    assert "".join(wait_after(raises)) == wait


@pytest.mark.parametrize("gpu", GPUS)
def test_every_record_that_llvm_counts_raises_a_counter(db, gpu):
    codec = db.codec(gpu)
    counters, catalog = counters_of(codec), codec.machine.catalog
    counted = [
        record
        for record in codec.machine.records()
        if any(flag.endswith("_CNT") for flag in catalog.behaviour(record).target_flags)
    ]
    silent = {record.mnemonic for record in counted if not counters.of_record(record)}
    # From GFX10, LLVM waits for none of these.
    assert silent <= {"buffer_gl0_inv", "buffer_gl1_inv", "buffer_wbinvl1"}
    assert len(counted) > 100


@pytest.mark.parametrize("gpu", GPUS)
def test_the_wait_of_each_counter_assembles_and_reads_back(db, gpu):
    codec = db.codec(gpu)
    counters = counters_of(codec)
    for counter in counters.by_name.values():
        wait = codec.decode(codec.encode(counter.wait(counter.most - 1)))
        (field,) = [each for each in counters.wait_fields[wait.mnemonic] if each.counter == counter]
        assert field.bits.held == counter.most
        assert field.bits.get(wait.operands[-1].value) == counter.most - 1


@pytest.mark.parametrize(
    ("table", "view"),
    [
        ("counters/families", "instruction_counters"),
        ("counters/waits", "instruction_waits"),
        ("effects", "instruction_effects"),
    ],
)
def test_every_pattern_covers_something(isadb, table, view):
    covered = isadb("sql", f"SELECT DISTINCT mnemonic FROM {view}", "--format", "csv").stdout.split()
    for pattern in (pattern for rule in read_table(table) for pattern in rule["mnemonics"].split()):
        if set(pattern) & set("@="):  # an unknown kind or fact stops the build
            continue
        assert any(fnmatch.filter(covered, glob) for glob in expand_braces(pattern)), pattern


def test_every_family_has_members_and_rules():
    named, ruled = (
        {family for rule in read_table(f"counters/{table}") for family in rule["families"].split()}
        for table in ("families", "raises")
    )
    assert named == ruled

"""The one classification covers every mnemonic, and differs from LLVM's flags only where those mislead."""

import pytest

from isa_db.sources.curated import kinds
from isa_db.sources.curated.scope import RuleScope
from isa_db.sources.snapshot import read_snapshot
from isa_db.store.shipped import SNAPSHOTS
from isa_db.tsv import read_table


@pytest.fixture(scope="module")
def scope():
    return RuleScope(read_snapshot(SNAPSHOTS / "llvm-23.amdgpu.json.xz"))


def of_aspect(aspect):
    return [f"@{rule['kind']}" for rule in read_table("kinds/kinds") if rule["aspect"] == aspect]


def flagged(scope, flag):
    bit = next(each.bit for each in scope.tables.target_flags if each.name == flag)
    flags = {record.name: record.ts_flags for record in scope.tables.records}
    return {
        mnemonic
        for mnemonic, records in scope.records.items()
        if any((each.ts_flags | flags.get(each.pseudo, 0)) >> bit & 1 for each in records if "VOPD" not in each.format)
    }


def test_every_mnemonic_has_one_unit_and_an_operation(scope):
    assert scope.covered(" ".join(of_aspect("operation"))) == scope.mnemonic_modes
    assert sorted(name for unit in of_aspect("unit") for name in scope.mnemonics(unit)) == list(scope.records)


@pytest.mark.parametrize("table", ["kinds", "memory", "memory_modifiers", "widths"])
def test_no_term_is_idle(scope, table):
    terms = {term.removeprefix("!") for rule in read_table(f"kinds/{table}") for term in rule["mnemonics"].split()}
    assert [term for term in terms if not scope.mnemonics(term)] == []


@pytest.mark.parametrize(
    ("flag", "terms"),
    [
        ("TRANS", "@transcendental !v_r??_clamp_f64"),
        ("IsDOT", "@dot !@dual"),
        ("IsWMMA", "@wmma"),
        ("IsSWMMAC", "@swmmac"),
    ],
)
def test_kinds_agree_with_llvm_where_it_has_a_flag(scope, flag, terms):
    assert set(scope.mnemonics(terms)) == flagged(scope, flag)


def test_a_width_is_that_of_the_data_registers(scope):
    bits = {each.name: each.bits for each in scope.tables.register_classes}
    compared = 0
    for row in kinds.expand(scope)["memory_access"]:
        if row["access"] == "load" and row["returns"] and row["bytes"]:
            results = [
                each.operands[0]
                for each in scope.records[row["mnemonic"]]
                if each.num_defs and row["modes"] & set(each.modes)
            ]
            sizes = {bits[each.register_class] for each in results} - {None}
            assert max(int(row["bytes"]) * 8, 32) == min(sizes, default=None) or not sizes, row["mnemonic"]
            compared += bool(sizes)
    assert compared > 40


def test_terms_of_a_cell(scope):
    assert scope.mnemonics("@store&memory=flat&bytes={12,16} !*_b*") == ["flat_store_dwordx3", "flat_store_dwordx4"]
    assert scope.covered("cycles=64&v_mfma_f64_*") == {"v_mfma_f64_16x16x4_f64": scope.modes("gfx950")}
    assert not scope.covered("@carry_out")["v_add_u32"] & scope.modes("GFX9")
    with pytest.raises(ValueError, match="no kind 'lod'"):
        scope.mnemonics("@lod")


@pytest.mark.parametrize(
    ("mnemonic", "gpu", "rows"),
    [
        ("ds_write_b32", "gfx90a", [("store", "lds", 0, 4, 0, None)]),
        ("ds_add_f32", "gfx900", [("atomic", "lds", 0, 4, 0, None), ("atomic", "gds", 0, 4, 0, "gds")]),
        ("ds_read2_b64", "gfx942", [("load", "lds", 0, 16, 1, None)]),
        ("buffer_load_ubyte", "gfx942", [("load", "buffer", 1, 1, 0, "lds"), ("load", "buffer", 0, 1, 1, None)]),
        ("flat_atomic_add_x2", "gfx942", [("atomic", "flat", 0, 8, 0, None), ("atomic", "flat", 0, 8, 1, "sc0")]),
        ("s_atomic_add", "gfx942", [("atomic", "global", 0, 4, 0, None), ("atomic", "global", 0, 4, 1, "glc")]),
        ("global_atomic_add_f32", "gfx908", [("atomic", "global", 0, 4, 0, None)]),
        ("buffer_load_format_xy", "gfx1100", [("load", "buffer", 0, None, 1, None)]),
        ("s_wakeup", "gfx942", []),
        ("ds_bpermute_b32", "gfx942", []),
    ],
)
def test_memory_accesses(db, mnemonic, gpu, rows):
    columns = "access, memory, is_lds_copy, bytes, returns, modifier"
    found = db.sql(f"SELECT DISTINCT {columns} FROM memory_accesses WHERE mnemonic = '{mnemonic}' AND gpu = '{gpu}'")
    assert set(found) == set(rows)

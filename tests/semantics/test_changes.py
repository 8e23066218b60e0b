"""What a rename or a replacement changes is told, and `check --fix` makes no such change."""

import changes
import pytest

from isa_db import IsadbError


def test_a_trap_or_a_note_tells_of_every_change_that_the_formulas_show(db):
    found = changes.sweep(db, [("gfx803", "gfx942"), ("gfx900", "gfx1030"), ("gfx942", "gfx1201")])
    assert dict(found.untold) == {}
    assert set().union(*found.results.values()) >= {"equal", "other half", "inexact", "denormal", "nan"}


def test_porting_warns_of_a_rename_that_changes_results_and_does_not_make_it(isadb, tmp_path):
    source = tmp_path / "k.s"
    source.write_text("v_max_f32 v0, v0, v0\nv_add_u32 v0, v0, v0\ns_endpgm\n")
    result = isadb("check", source, "--gpu", "gfx900", "--to", "gfx1201", "--fix")
    assert "reads it differently (NaN)" in " ".join(result.stdout.split())
    assert source.read_text().split()[0:5:4] == ["v_max_f32", "v_add_nc_u32"]


def test_the_assembler_says_that_the_other_name_may_differ(db):
    with pytest.raises(IsadbError, match=r"called v_max_f32, which may differ \(NaN\)"):
        db.codec("gfx1100").encode("v_max_num_f32 v0, v1, v2")

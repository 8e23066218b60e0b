import json
import subprocess
import sys

import pytest

import isa_db


def test_every_exported_name_exists():
    assert all(getattr(isa_db, name) for name in isa_db.__all__)
    assert isa_db.Match._fields == ("name", "mnemonic", "format", "extension", "opcode", "syntax")


def test_importing_the_package_imports_nothing_else():
    code = "import os, sys; before = set(sys.modules); import isa_db; print(*set(sys.modules) - before)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "isa_db\n"


def test_it_gives_what_the_commands_give(db, isadb):
    def printed(*arguments):
        return json.loads(isadb(*arguments, "--format", "json").stdout)

    found = db.query("VOP3 instructions", gpu="gfx1030", flag=["Commutable", "not:Compare"], opcode=0x103)
    assert [match._asdict() for match in found] == printed("query", "--name", "V_ADD_F32_e64_gfx10")
    assert json.loads(json.dumps(db.show("v_fma_f64", "gfx1030"))) == printed("show", "v_fma_f64", "--gpu", "gfx1030")
    assert db.diff("gfx942", "gfx950").added == printed("diff", "gfx942", "gfx950")["added"]


def test_unjudged_records_are_a_warning(db):
    with pytest.warns(isa_db.IsadbWarning, match="could not be judged"):
        assert db.query(requires="HasDot2Insts")


def test_refusals(db):
    with pytest.raises(isa_db.IsadbError, match="compares whole GPUs"):
        db.query("gfx942 vs gfx950")
    with pytest.raises(isa_db.IsadbError, match="only read"):
        db.sql("ATTACH ? AS other", [":memory:"])
    with pytest.raises(isa_db.IsadbError, match="unknown source"):
        isa_db.open_database(source="llvm-2")
    with pytest.raises(isa_db.EncodeError):
        db.codec("gfx1030").encode("v_add_f32 v1")
    with pytest.raises(isa_db.AssemblyError, match=":2:"):
        db.assemble("s_nop 0\ns_nope", "gfx1030")


def test_gpus_of_two_targets_are_not_compared(db):
    with pytest.raises(isa_db.IsadbError, match="share no instructions"):
        db.diff("gfx90a", "sm_80")
    with pytest.raises(isa_db.IsadbError, match="unknown GPU 'sm_8'"):
        db.diff("sm_80", "sm_8")

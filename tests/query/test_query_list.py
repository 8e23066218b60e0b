import json
import subprocess
import sys

import pytest

EXPECTED = {
    "gpus": ("gfx1030", "--gpu"),
    "operands": ("VSrc_b32", "--operand"),
    "flags": ("SALU", "--flag"),
    "predicates": ("HasDPP", "--requires"),
    "features": ("dot2-insts", "--requires"),
    "registers": ("EXEC_LO", "--reads"),
    "encodings": ("DPP8", "--encoding"),
    "sources": ("excerpts", "--source"),
}


@pytest.mark.parametrize("kind", EXPECTED)
def test_a_filter_takes_what_is_listed(isadb, kind):
    known, option = EXPECTED[kind]
    names = [row["name"] for row in json.loads(isadb("list", kind, "--format", "json").stdout)]
    assert known in names
    assert isadb("list", kind, "--format", "names").stdout.splitlines() == list(dict.fromkeys(names))
    for name in names[:: len(names) // 5 + 1]:
        assert isadb("query", option, name, "--sql").exit_code == 0, name


def test_all_adds_tuples(isadb):
    assert "VGPR0_VGPR1" not in isadb("list", "registers").stdout
    assert "VGPR0_VGPR1" in isadb("list", "registers", "--all").stdout


def test_what_a_source_lacks(isadb):
    assert "lists no features" in isadb("list", "features", "--source", "excerpts").stderr
    assert "using those of llvm-23" in isadb("list", "gpus", "--source", "excerpts").stderr


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("query --gpu gfx94", ["gfx942"]),
        ("encode --gpu mi325", ["mi325X"]),
        ("query --operand VSrc_b3", ["VSrc_b32"]),
        ("query --name v_sqrt_f3", ["v_sqrt_f32"]),
        ("query --writes not:SC", ["not:SCC"]),
        ("query --target nvptx --operand B12", ["B128"]),
        ("show v_sqrt_f3", ["v_sqrt_f32"]),
        ("show VSrc_b3", ["VSrc_b32"]),
        ("diff gfx90a gfx94", ["gfx942"]),
        ("diff --sources llvm-22 ex", ["excerpts"]),
        ("query --db absent.db --gpu gfx", []),
    ],
)
def test_completion(isadb, monkeypatch, typed, offered):
    monkeypatch.setenv("_ISADB_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"isadb {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert isadb().stdout.split() == offered


def test_a_question_imports_nothing_heavy(isadb):
    isadb("path")
    arguments = ["query", "which GFX10 instructions use VSrcB32", "--format", "names"]
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "isa_db", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "isa_db.query.search" in imported
    assert not imported & {"rich", "sqlalchemy", "alembic", "elftools", "isa_db.codec"}

"""`isadb extract`, and the tables of targets that have no code of their own."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from llvms import probe_folder

from isa_db.errors import IsadbError
from isa_db.sources.llvm.extract import extract_tables
from isa_db.sources.llvm.probe import Llvm


def by_name(rows):
    return {row.name: row for row in rows}


@pytest.fixture
def extract(isadb, sample_cache, tmp_path):
    def run(*args, target="msp430", db=tmp_path / "my.db", source="mine"):
        return isadb("extract", "--target", target, "--db", db, "--source", source, *args)

    return run


def test_riscv64(llvm):
    tables = extract_tables(llvm, "RISCV64")
    records, registers, processors = map(by_name, (tables.records, tables.registers, tables.processors))
    assert tables.target == "riscv64"
    assert (records["ADD"].size, records["ADD"].num_defs, records["C_ADD"].size) == (4, 1, 2)
    assert [operand.register_class for operand in records["ADDI"].operands] == ["GPR", "GPR", None]
    assert [operand.tied_to for operand in records["C_ADD"].operands] == [None, 0, None]
    assert "Commutable" in records["ADD"].flags
    assert {"MayLoad", "MayStore"} & {*records["LD"].flags} == {"MayLoad"}
    assert records["PseudoCALL"].implicit_defs == ("X1",)
    assert (records["ADD"].predicates, records["ADD"].modes, records["ADD"].mnemonic) == (None, None, None)
    assert (registers["X10"].text, registers["X10"].encoding) == ("a0", 10)
    assert len(by_name(tables.register_classes)["GPR"].registers) == 32
    assert "f" in by_name(tables.features)["d"].implies
    assert {"64bit", "m", "d"} <= {*processors["sifive-u74"].features}
    latencies = {(each.sched_model, each.sched_class): each.cycles for each in tables.latencies}
    assert latencies[processors["rocket-rv64"].sched_model, records["ADD"].sched_class] == 1


@pytest.mark.parametrize(
    ("target", "register", "text"),
    [("arm", "R1", "r1"), ("arm", "Q0_Q1", None), ("wasm32", "SP32", None), ("bpf", "R1", None)],
)
def test_a_register_has_its_spelling_or_none(llvm, target, register, text):
    assert by_name(extract_tables(llvm, target).registers)[register].text == text


@pytest.mark.parametrize(("target", "pointers"), [("sparc", "IntRegs"), ("sparcv9", "I64Regs"), ("wasm64", None)])
def test_a_pointer_class_is_right_or_unknown(llvm, target, pointers):
    (operand,) = by_name(extract_tables(llvm, target).records)["LOAD_STACK_GUARD"].operands
    assert operand.register_class == pointers


def test_a_target_that_lists_no_register_classes(llvm):
    operands = by_name(extract_tables(llvm, "spirv").records)["OpIAddS"].operands
    assert [operand.register_class for operand in operands] == [None] * 4


def test_the_probe_outlives_a_fatal_error(llvm):
    # NVPTX has no eighth kind of virtual register.
    assert llvm.ask("nvptx64", [f"register {8 << 28}", "register 1"]) == [None, "%Depot"]


def test_an_unknown_target(llvm):
    with pytest.raises(IsadbError, match="no target 'riscv65'; did you mean riscv64"):
        extract_tables(llvm, "riscv65")


def test_the_command_adds_and_replaces(extract, llvm, tmp_path, monkeypatch):
    monkeypatch.setattr("isa_db.sources.llvm.probe.Llvm", lambda *_: llvm)
    assert extract().stdout.startswith("Source mine now has msp430: ")
    assert extract("--replace").exit_code == 0
    with closing(sqlite3.connect(tmp_path / "my.db")) as connection:
        rows = connection.execute("SELECT source, target, implicit_defs FROM instructions WHERE name = 'ADD16rr'")
        assert rows.fetchall() == [("mine", "msp430", "SR")]


def test_the_database_is_refused_before_llvm_is_looked_for(extract, isadb, tmp_path):
    (tmp_path / "notes.txt").write_text("precious")
    for cause, options in {
        "source llvm-22 already has amdgpu; --replace": {"source": "LLVM-22", "target": "amdgcn"},
        "notes.txt": {"db": tmp_path / "notes.txt"},
        "is not a file": {"db": tmp_path},
        "does not exist": {"db": tmp_path / "nowhere" / "my.db"},
        "is the bundled database": {"db": isadb("path").stdout.strip()},
    }.items():
        result = extract("--llvm-config", tmp_path / "absent", **options)
        assert result.exit_code == 1
        assert cause in result.stderr
    assert (tmp_path / "notes.txt").read_text() == "precious"


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.parametrize(
    ("version", "present", "cause"),
    [
        (None, (), "llvm-config-22 or llvm-config was not found"),
        ("clang version 22", (), "is not llvm-config"),
        ("19.1.7", (), "is LLVM 19.1.7"),
        ("22.1.0", ("c++",), "needs a C++ compiler and LLVM's headers"),
        ("22.1.0", ("llvm/MC/MCInstrInfo.h",), "needs a C++ compiler and LLVM's headers"),
    ],
)
def test_it_says_what_to_install(extract, tmp_path, monkeypatch, version, present, cause):
    script = f'#!{shutil.which("sh")}\n[ "$1" = --version ] && echo {version} || echo "{tmp_path}"\n'
    for name in (*present, "llvm-config") if version else ():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(script)
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    result = extract()
    assert result.exit_code == 1
    assert cause in result.stderr
    assert "apt-get install llvm-22-dev g++" in result.stderr
    assert not (tmp_path / "my.db").exists()


def test_a_build_folder_stands_for_its_llvm_config(llvm, tmp_path):
    with pytest.raises(IsadbError, match="has no bin/llvm-config"):
        Llvm(probe_folder(), str(tmp_path))
    assert Llvm(probe_folder(), llvm.setting("--prefix")).version == llvm.version

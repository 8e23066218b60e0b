"""The bundled snapshots of LLVM 22."""

import os
import subprocess
import sys

import pytest

from isa_db.sources.llvm import snapshots
from isa_db.sources.llvm.extract import extract_tables
from isa_db.sources.snapshot import read_snapshot, snapshot_content, write_snapshot

EXTRACT_NVPTX = """
import pathlib, sys
from isa_db.sources.llvm.extract import extract_tables
from isa_db.sources.llvm.probe import Llvm
from isa_db.sources.snapshot import write_snapshot
write_snapshot(extract_tables(Llvm(pathlib.Path(sys.argv[1])), "nvptx"), sys.argv[2])
"""


@pytest.mark.parametrize("target", snapshots.TARGETS)
def test_a_fresh_extraction_equals_the_snapshot(llvm, target, tmp_path):
    version = read_snapshot(snapshots.snapshot_path(target)).llvm_version
    if version != llvm.version:
        pytest.skip(f"the snapshot is of LLVM {version}, and {llvm.version} is installed")
    is_current = snapshots.is_current(extract_tables(llvm, target), tmp_path)
    assert is_current, f"run python -m isa_db.sources.llvm.snapshots --target {target}"


def test_the_hash_seed_changes_nothing(llvm, probe_folder, tmp_path):
    for seed in "12":
        command = [sys.executable, "-c", EXTRACT_NVPTX, probe_folder, tmp_path / seed]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": seed}, check=True)
    is_same = snapshot_content(tmp_path / "1") == snapshot_content(tmp_path / "2")
    assert is_same


def test_the_command_reports_and_mends_a_stale_snapshot(llvm, tmp_path, monkeypatch, capsys):
    fresh = read_snapshot(snapshots.snapshot_path("nvptx"))
    stale = read_snapshot(snapshots.snapshot_path("nvptx"))
    stale.records.pop()
    monkeypatch.setattr(snapshots, "FOLDER", tmp_path)
    monkeypatch.setattr(snapshots, "Llvm", lambda *_: llvm)
    monkeypatch.setattr(snapshots, "extract_tables", lambda *_: fresh)
    write_snapshot(stale, snapshots.snapshot_path("nvptx"))
    check = ["--target", "nvptx", "--check"]
    assert [snapshots.main(args) for args in (check, check, check[:2], check)] == [1, 1, 0, 0]
    verbs = [line.split()[1] for line in capsys.readouterr().out.splitlines()]
    assert verbs == ["differs", "differs", "written", "unchanged"]

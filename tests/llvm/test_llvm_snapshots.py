"""The bundled snapshots, against the libraries that they were made from."""

import os
import subprocess
import sys

import pytest
from llvms import installed_llvm, probe_folder

from isa_db.sources.llvm import snapshots
from isa_db.sources.llvm.releases import RELEASES
from isa_db.sources.snapshot import read_snapshot, snapshot_content, write_snapshot

EXTRACT_NVPTX = """
import pathlib, sys
from isa_db.sources.llvm.extract import extract_tables
from isa_db.sources.llvm.probe import Llvm
from isa_db.sources.snapshot import write_snapshot
write_snapshot(extract_tables(Llvm(pathlib.Path(sys.argv[1]), "llvm-config-22"), "nvptx"), sys.argv[2])
"""


@pytest.mark.parametrize("target", snapshots.TARGETS)
@pytest.mark.parametrize("release", RELEASES)
def test_a_fresh_extraction_equals_the_snapshot(release, target, tmp_path):
    llvm, path = installed_llvm(release), snapshots.snapshot_path(target, release)
    version = read_snapshot(path).llvm_version
    if version != llvm.version:
        pytest.skip(f"the snapshot is of LLVM {version}, and {llvm.version} is installed")
    is_current = snapshots.is_current(snapshots.extract_whole(llvm, target), path, tmp_path)
    assert is_current, f"run python -m isa_db.sources.llvm.snapshots --target {target}"


def test_the_hash_seed_changes_nothing(llvm, tmp_path):
    for seed in "12":
        command = [sys.executable, "-c", EXTRACT_NVPTX, probe_folder(), tmp_path / seed]
        subprocess.run(command, env={**os.environ, "PYTHONHASHSEED": seed}, check=True)
    is_same = snapshot_content(tmp_path / "1") == snapshot_content(tmp_path / "2")
    assert is_same


def test_the_command_reports_and_mends_a_stale_snapshot(llvm, tmp_path, monkeypatch, capsys):
    fresh = read_snapshot(snapshots.snapshot_path("nvptx", 22))
    stale = read_snapshot(snapshots.snapshot_path("nvptx", 22))
    stale.records.pop()
    monkeypatch.setattr(snapshots, "FOLDER", tmp_path)
    monkeypatch.setattr(snapshots, "Llvm", lambda *_: llvm)
    monkeypatch.setattr(snapshots, "extract_tables", lambda *_: fresh)
    write_snapshot(stale, snapshots.snapshot_path("nvptx", 22))
    check = ["--target", "nvptx", "--llvm-config", "llvm-config-22", "--check"]
    assert [snapshots.main(args) for args in (check, check, check[:-1], check)] == [1, 1, 0, 0]
    verbs = [line.split()[1] for line in capsys.readouterr().out.splitlines()]
    assert verbs == ["differs", "differs", "written", "unchanged"]

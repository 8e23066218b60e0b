import io
import os
import sys
from typing import NamedTuple

import pytest
import sample_tables

from isa_db import open_database
from isa_db.cli.main import main


class Result(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str
    stdout_bytes: bytes


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory, worker_id):
    with pytest.MonkeyPatch.context() as patch:
        base = tmp_path_factory.getbasetemp()
        if "ISADB_CACHE" not in os.environ:  # Naming a folder saves a build on each run.
            patch.setenv("ISADB_CACHE", str((base if worker_id == "master" else base.parent) / "cache"))
        patch.delenv("ISADB_DB", raising=False)
        yield


@pytest.fixture(scope="session")
def db(_private_cache):
    with open_database() as database:
        yield database


@pytest.fixture
def tables_folder(db, tmp_path, monkeypatch):
    """An empty folder, in which `db` keeps the tables that it compiles."""
    (folder := tmp_path / "tables").mkdir()
    monkeypatch.setattr(db._connection, "cache_folder", folder)
    return folder


def _stream(content=b""):
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", write_through=True)


@pytest.fixture(scope="session")
def isadb():
    """Runs the command line in this process: `isadb("sql", "-", stdin="select 1")`. `stdin` may be bytes."""

    def run(*args, stdin=""):
        stdout, stderr = _stream(), _stream()
        with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ending:
            patch.setattr(sys, "stdin", _stream(stdin.encode() if isinstance(stdin, str) else stdin))
            patch.setattr(sys, "stdout", stdout)
            patch.setattr(sys, "stderr", stderr)
            main([str(arg) for arg in args])
        output = stdout.buffer.getvalue()
        return Result(
            ending.value.code or 0, output.decode(errors="replace"), stderr.buffer.getvalue().decode(), output
        )

    return run


@pytest.fixture(scope="session")
def sample_snapshots(tmp_path_factory):
    """A folder with the snapshots of tests/sample_tables.py."""
    folder = tmp_path_factory.mktemp("snapshots")
    sample_tables.write_snapshots(folder)
    return folder


@pytest.fixture(scope="session")
def sample_db(tmp_path_factory, sample_snapshots):
    """The path of a database of those snapshots. Copy it before changing it."""
    from isa_db.store.build import build_database

    file = tmp_path_factory.mktemp("sample") / "sample.db"
    build_database(file, sorted(sample_snapshots.iterdir()))
    return file


@pytest.fixture
def sample_cache(tmp_path, monkeypatch, sample_snapshots):
    """Makes those snapshots the bundled ones, and returns the empty cache folder."""
    monkeypatch.setattr("isa_db.store.shipped.SNAPSHOTS", sample_snapshots)
    monkeypatch.setenv("ISADB_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"

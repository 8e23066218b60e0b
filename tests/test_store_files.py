"""Opening databases, the bundled one's cache, and adding to a user's file."""

import os
import re
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
import sample_tables
from sample_tables import python_with

import isa_db
from isa_db.errors import IsadbError
from isa_db.sources.records import Record, Tables
from isa_db.sources.snapshot import write_snapshot
from isa_db.store import shipped
from isa_db.store.database import connect, database_path
from isa_db.store.prebuilt import pack_prebuilt
from isa_db.store.read import read_tables
from isa_db.store.table_sets import open_tables
from isa_db.store.write import add_source

BUNDLED = ["excerpts/amdgpu", "llvm-22/amdgpu", "llvm-22/nvptx"]
MINE = Tables("riscv64", "mine", records=[Record("ADD")])


def sources(path):
    with closing(connect(path)) as connection:
        return sorted(row[0] for row in connection.execute("SELECT source || '/' || target FROM sources"))


@pytest.fixture
def copy(sample_db, tmp_path):
    return Path(shutil.copy(sample_db, tmp_path / "my ?#%41 é.db"))


def test_an_odd_path_opens_read_only(copy):
    assert sources(str(copy)) == BUNDLED
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        connect(copy).execute("DELETE FROM latency")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (Path.unlink, "does not exist"),
        (lambda file: file.write_text("some notes\n" * 50), "not a database"),
        (lambda file: file.write_bytes(file.read_bytes()[:9000]), "malformed"),
        (lambda file: sqlite3.connect(file).executescript("PRAGMA application_id = 0"), "not an isadb database"),
        (lambda file: sqlite3.connect(file).executescript("UPDATE alembic_version SET version_num = '0999'"), "0999"),
    ],
)
def test_an_unusable_file_is_refused(copy, spoil, message):
    spoil(copy)
    with pytest.raises(IsadbError, match=message):
        connect(copy)


def test_choosing_a_table_set(copy):
    add_source(copy, "Mine", [MINE])
    connection = connect(copy)
    assert open_tables(connection, None, None)[2:5] == ("llvm-22", "amdgpu", True)
    assert open_tables(connection, "EXCERPTS", "AMDGPU")[2:5] == ("excerpts", "amdgpu", False)
    assert open_tables(connection, "mine", None)[2:4] == ("Mine", "riscv64")
    with pytest.raises(IsadbError, match="did you mean llvm-22"):
        open_tables(connection, "llvm22")
    with pytest.raises(IsadbError, match="no target 'x86'; choose from: amdgpu, nvptx"):
        open_tables(connection, None, "x86")


def test_the_bundled_database_is_built_once(sample_cache):
    steps = []
    connect(None, lambda step, fraction: steps.append(fraction))
    assert steps == sorted(steps) != []
    connect(None, lambda step, fraction: pytest.fail("built again"))
    assert sources(None) == BUNDLED


def test_a_change_rebuilds_it_and_only_old_builds_are_removed(sample_cache, tmp_path, monkeypatch):
    old = database_path(None)
    for name, owner in ("00000000-00000000", tmp_path), ("11111111-11111111", tmp_path / "gone"), ("notes", "gone"):
        (sample_cache / name).mkdir()
        (sample_cache / name / "built-for").write_text(str(owner))
    monkeypatch.setattr(shipped, "SNAPSHOTS", shutil.copytree(shipped.SNAPSHOTS, tmp_path / "snapshots"))
    assert database_path(None) == old
    write_snapshot(Tables("nvptx", "changed"), shipped.SNAPSHOTS / "llvm-22.nvptx.json.xz")
    assert read_tables(connect(), None, "nvptx").origin == "changed"
    left = {folder.name for folder in sample_cache.iterdir()}
    assert left == {"00000000-00000000", "notes", database_path(None).parent.name}


def test_a_prebuilt_database_is_unpacked_only_while_it_fits(sample_cache, tmp_path, monkeypatch):
    (tmp_path / "isa_db_prebuilt").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    pack_prebuilt(tmp_path / "isa_db_prebuilt")
    steps = []
    connect(None, lambda step, fraction: steps.append(step))
    assert (steps, sources(None)) == (["starting"], BUNDLED)
    monkeypatch.setattr(shipped, "SNAPSHOTS", shutil.copytree(shipped.SNAPSHOTS, tmp_path / "snapshots"))
    write_snapshot(Tables("nvptx", "changed"), shipped.SNAPSHOTS / "llvm-22.nvptx.json.xz")
    assert read_tables(connect(), None, "nvptx").origin == "changed"


def test_a_damaged_cache_is_built_again(sample_cache):
    file = database_path(None)
    file.unlink()
    file.write_text("damaged" * 100)
    assert sources(None) == BUNDLED


def spoil_inner_pages(file):
    file.chmod(0o644)
    content = file.read_bytes()
    with closing(sqlite3.connect(file)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = 'record'").fetchone()
    file.write_bytes(content[: (page - 1) * 4096] + b"\xff" * 4096 + content[page * 4096 :])


def test_a_cache_with_damaged_inner_pages_is_built_again(sample_cache):
    file, count = database_path(None), "SELECT count(size) FROM record"
    expected = connect().execute(count).fetchall()
    time.sleep(0.02)  # a file's time is coarse
    spoil_inner_pages(file)
    assert connect().execute(count).fetchall() == expected
    spoil_inner_pages(file)
    os.utime(file, (0, 0))  # as a failing disk would leave it
    with pytest.raises(IsadbError, match="run this again"):
        connect().execute(count).fetchall()
    assert connect().execute(count).fetchall() == expected


def test_a_user_s_damaged_file_is_named(copy):
    spoil_inner_pages(copy)
    with pytest.raises(IsadbError, match=f"{re.escape(str(copy))}.*malformed"), isa_db.open_database(copy) as db:
        db.show("v_add")


def test_an_unwritable_cache_falls_back_to_a_private_folder(sample_cache, tmp_path, monkeypatch):
    sample_cache.write_text("a file, in which not even root can make a folder")
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    private = database_path(None).parents[1]
    assert (private.parent, private.stat().st_mode & 0o777) == (tmp_path, 0o700)
    private.chmod(0o777)
    with pytest.raises(IsadbError, match="not private"):
        database_path(None)


def test_eight_first_commands_at_once_after_a_kill(sample_cache, sample_snapshots):
    killed = """
        def die_halfway(file, *_):
            file.write_text("half a database")
            os.kill(os.getpid(), 9)
        import isa_db.store.build
        isa_db.store.build.build_database = die_halfway
        bundled.bundled_path()
    """
    assert subprocess.run(python_with(sample_snapshots, killed)).returncode == -signal.SIGKILL
    first = """
        from isa_db.store.database import connect
        connection = connect(None, lambda step, fraction: step == "saving" and print("built"))
        print(*connection.execute("SELECT count(*) FROM sources").fetchone())
    """
    runs = [subprocess.Popen(python_with(sample_snapshots, first), stdout=subprocess.PIPE, text=True) for _ in range(8)]
    assert sorted(run.communicate()[0] for run in runs) == ["3\n"] * 7 + ["built\n3\n"]


@pytest.mark.parametrize("is_empty_file", [False, True])
def test_a_new_file_starts_as_the_bundled_database(sample_cache, tmp_path, is_empty_file):
    if is_empty_file:
        (tmp_path / "new.db").touch()
    add_source(tmp_path / "new.db", "mine", [MINE])
    assert sources(tmp_path / "new.db") == [*BUNDLED, "mine/riscv64"]
    assert sources(None) == BUNDLED


def test_a_source_is_replaced_only_on_request(copy):
    changed = Tables("amdgpu", "changed")
    with pytest.raises(IsadbError, match="llvm-22 already has amdgpu; --replace"):
        add_source(copy, "LLVM-22", [MINE, changed])
    assert sources(copy) == BUNDLED
    add_source(copy, "LLVM-22", [changed], replace=True)
    assert sources(copy) == BUNDLED
    assert read_tables(connect(copy), None, None) == changed
    assert read_tables(connect(copy), None, "nvptx") == sample_tables.nvptx()


def test_the_bundled_file_is_never_written(sample_cache, tmp_path):
    (tmp_path / "link.db").symlink_to(database_path(None))
    with pytest.raises(IsadbError, match="bundled database"):
        add_source(tmp_path / "link.db", "mine", [MINE])


@pytest.mark.parametrize("name", ["", "two words", "=1+1"])
def test_an_odd_source_name_is_refused(copy, name):
    with pytest.raises(IsadbError, match="cannot name a source"):
        add_source(copy, name, [MINE])


def test_bad_input_leaves_the_file_as_it_was_or_absent(sample_cache, copy, tmp_path):
    before = copy.read_bytes()
    for file in copy, tmp_path / "new.db":
        with pytest.raises(IsadbError, match="more than once"):
            add_source(file, "llvm-22", [MINE, Tables("amdgpu", "", records=[Record("A")] * 2)], replace=True)
    assert copy.read_bytes() == before
    assert set(tmp_path.iterdir()) == {copy, sample_cache}


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_full_disk_or_a_kill_as_it_writes_loses_nothing(sample_cache, sample_snapshots, copy, is_new, is_killed):
    """A limit on file size stands for the full disk; its signal, where not ignored, is a kill halfway through."""
    database_path(None)
    before = copy.read_bytes()
    file = copy.with_name("new.db") if is_new else copy
    code = f"""
        import resource, signal
        from isa_db.sources.records import Record, Tables
        from isa_db.store.write import add_source
        signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if is_killed else "SIG_IGN"})
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) + 20_000},) * 2)
        add_source({str(file)!r}, "mine", [Tables("big", "", records=[Record(f"R{{n}}") for n in range(5000)])])
    """
    result = subprocess.run(python_with(sample_snapshots, code), capture_output=True, text=True)
    assert result.returncode == (-signal.SIGXFSZ if is_killed else 1)
    assert is_killed or "nothing was changed" in result.stderr
    assert {each.name for each in copy.parent.iterdir()} <= {copy.name, f"{copy.name}-journal", sample_cache.name}
    assert sources(copy) == BUNDLED
    assert copy.read_bytes() == before

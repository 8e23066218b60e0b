"""A file that an earlier release stored gets today's format and facts, and keeps what is its user's."""

import lzma
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sample_tables

from isa_db.errors import IsadbError, IsadbWarning
from isa_db.sources.records import Record, Tables
from isa_db.store import database, file, migrate, renew
from isa_db.store.counterparts import Described, counterparts
from isa_db.store.database import connect
from isa_db.store.read import read_tables
from isa_db.store.write import add_source

FORMATS = Path(__file__).with_name("formats")
OWN = """
CREATE TABLE notes (instruction, note); INSERT INTO notes VALUES ('V_ADD_vi', 'slow');
CREATE VIEW "my ""noted"" ones" AS SELECT name, note FROM instructions JOIN notes ON instruction = name;
CREATE VIEW plain AS SELECT name FROM alias;
CREATE TRIGGER guard BEFORE DELETE ON record BEGIN SELECT RAISE(ABORT, 'mine'); END;
"""


def change(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def rows(path, statement):
    with closing(connect(path)) as connection:
        return connection.execute(statement).fetchall()


@pytest.fixture
def stored(sample_db, sample_cache, tmp_path):
    """With sources and objects of its user's, a fact that has since been corrected, and an older edition."""
    path = Path(shutil.copy(sample_db, tmp_path / "my.db"))
    add_source(path, "mine", [Tables("riscv64", "mine", records=[Record("ADD")]), sample_tables.amdgpu()])
    change(path, f"{OWN} UPDATE latency SET cycles = 99; DELETE FROM gpu_limit; UPDATE table_set SET edition = 1")
    return path


@pytest.fixture
def add_revision(tmp_path, monkeypatch):
    def add(body):
        folder = shutil.copytree(migrate.MIGRATIONS, tmp_path / "100% migrations")
        (folder / "versions" / "9000.py").write_text(
            f"from alembic import op\nrevision = '9000'\ndown_revision = {file.FORMAT!r}\ndef upgrade():\n {body}"
        )
        monkeypatch.setattr(migrate, "MIGRATIONS", folder)
        for module in file, database:
            monkeypatch.setattr(module, "FORMAT", "9000")

    return add


def test_bundled_sources_are_renewed_and_the_user_s_are_kept(stored):
    assert rows(stored, "SELECT source, max(cycles) FROM latencies GROUP BY 1") == [("llvm-22", 5), ("mine", 99)]
    assert rows(stored, "SELECT DISTINCT source FROM gpu_limits ORDER BY 1") == [("llvm-22",), ("mine",)]
    assert read_tables(connect(stored), "mine", "amdgpu").records == sample_tables.amdgpu().records
    assert rows(stored, 'SELECT DISTINCT * FROM "my ""noted"" ones"') == [("V_ADD_vi", "slow")]
    assert rows(stored, "SELECT name FROM sqlite_master WHERE type = 'trigger'") == [("guard",)]
    assert rows(stored, "PRAGMA foreign_key_check") == []
    once = stored.read_bytes()
    connect(stored)
    assert stored.read_bytes() == once


def test_a_user_s_view_survives_a_table_that_is_made_anew(stored, add_revision):
    add_revision("with op.batch_alter_table('alias', recreate='always') as t: t.alter_column('name', nullable=True)")
    assert rows(stored, "SELECT count(*) FROM plain") == rows(stored, "SELECT count(*) FROM alias") != [(0,)]
    assert file.stored_format(stored) == "9000"


def test_a_failed_upgrade_changes_nothing(stored, add_revision):
    add_revision("op.execute('ALTER TABLE alias ADD later'); op.execute('DROP TABLE missing')")
    before = stored.read_bytes()
    with pytest.raises(IsadbError, match=r"cannot be upgraded.*missing"):
        connect(stored)
    assert stored.read_bytes() == before


def test_a_read_only_file_is_upgraded_in_memory(stored, monkeypatch):
    monkeypatch.setattr(renew, "open_file", lambda path, mode: file.open_file(path, "ro"))  # root may write anything
    before = stored.read_bytes()
    with pytest.warns(IsadbWarning, match="writable copy"):
        assert rows(stored, "SELECT max(cycles) FROM latencies WHERE source = 'llvm-22'") == [(5,)]
    assert stored.read_bytes() == before


def test_names_that_a_later_format_needs_stay_the_user_s(tmp_path, sample_cache):
    path = old_file(
        tmp_path,
        "0001",
        """CREATE TABLE Summary (x); INSERT INTO summary VALUES (1); CREATE VIEW summaries AS SELECT x FROM summary;
        CREATE VIEW gpu_limit AS SELECT 2""",
    )
    with pytest.warns(IsadbWarning) as warned:
        assert rows(path, "SELECT * FROM summaries, my_summary, my_gpu_limit") == [(1, 1, 2)]
    assert len(warned) == 3


def old_file(tmp_path, revision, script):
    path = tmp_path / "old.db"
    path.write_bytes(lzma.decompress(FORMATS.joinpath(f"{revision}.sqlite.xz").read_bytes()))
    change(path, script)
    return path


ANNOTATED = """
CREATE TABLE fav (id REFERENCES record(id), loose, name);
INSERT INTO fav SELECT id, id, name FROM record WHERE table_set_id = 1;
CREATE TABLE "odd ""keys" ("the alias" INTEGER PRIMARY KEY REFERENCES Alias, name) WITHOUT ROWID;
INSERT INTO "odd ""keys" SELECT id, name FROM alias;
CREATE TABLE seen (n, list, name, FOREIGN KEY (n, list) REFERENCES operand (position, operand_list_id));
INSERT INTO seen SELECT position, operand_list_id, name FROM operand;
ALTER TABLE processor ADD "my note"; UPDATE processor SET "my note" = 'about ' || name;
ALTER TABLE processor ADD best REFERENCES latency; UPDATE processor SET best = (SELECT min(id) FROM latency);
ALTER TABLE table_set ADD owner NOT NULL DEFAULT 'nobody'; UPDATE table_set SET owner = source;
ALTER TABLE operand ADD remark; UPDATE operand SET remark = position || name;
CREATE UNIQUE INDEX by_note ON processor (lower("my note"), table_set_id);
"""
STILL_ATTACHED = [
    "SELECT count(*) FROM fav JOIN record USING (id, name) WHERE loose = id",
    'SELECT count(*) FROM "odd ""keys" k JOIN alias ON id = "the alias" AND alias.name = k.name',
    "SELECT count(*) FROM seen JOIN operand o ON (n, list) = (position, operand_list_id) AND o.name IS seen.name",
    """SELECT count(*) FROM processor JOIN latency ON latency.id = best WHERE "my note" = 'about ' || name""",
    "SELECT count(*) FROM table_set WHERE owner = source",
    "SELECT count(*) FROM operand WHERE remark = position || name",
    "SELECT count(*) FROM sqlite_master WHERE name = 'by_note'",
]


def counts(path):
    with closing(sqlite3.connect(path)) as connection:
        return [connection.execute(statement).fetchone()[0] for statement in STILL_ATTACHED]


@pytest.mark.parametrize("revision", sorted(file.name[:4] for file in FORMATS.iterdir()))
def test_a_user_s_references_and_columns_survive(tmp_path, sample_cache, revision):
    path = old_file(tmp_path, revision, ANNOTATED)
    before = counts(path)
    connect(path)
    # A fixture of 0001 is too small to be taken for the bundled tables, so it is renewed once more as those.
    change(path, "UPDATE table_set SET edition = 1, is_bundled = source = 'llvm-22'")
    assert rows(path, "PRAGMA foreign_key_check") == []
    assert counts(path) == before
    assert all(before)


def test_they_survive_a_replacement_and_a_row_that_is_gone_is_kept(stored):
    mine = "table_set_id = (SELECT id FROM table_set WHERE target = 'riscv64')"
    change(stored, "DROP TRIGGER guard")
    add_source(stored, "mine", [Tables("riscv64", "", records=[Record("ADD"), Record("SUB")])], replace=True)
    change(
        stored,
        f"""CREATE TABLE fav (id REFERENCES record); INSERT INTO fav SELECT id FROM record WHERE {mine};
        ALTER TABLE record ADD note; UPDATE record SET note = lower(name) WHERE {mine}""",
    )
    with pytest.warns(IsadbWarning, match="1 of the rows of record.*retired_record keeps them"):
        add_source(stored, "mine", [Tables("riscv64", "", records=[Record("MUL"), Record("ADD")])], replace=True)
    assert rows(stored, "SELECT name, note FROM fav JOIN record USING (id)") == [("ADD", "add")]
    assert rows(stored, "SELECT name, note FROM fav JOIN retired_record USING (id)") == [("SUB", "sub")]


def test_stale_views_and_triggers_do_not_block_a_renaming(tmp_path, sample_cache):
    path = old_file(
        tmp_path,
        "0001",
        """CREATE TABLE formula (x); INSERT INTO formula VALUES (1); CREATE TABLE my_formula (y);
        CREATE VIEW fine AS SELECT x FROM formula; CREATE VIEW stale AS SELECT * FROM gone;
        CREATE TRIGGER on_stale INSTEAD OF DELETE ON stale BEGIN SELECT 1; END;
        CREATE TRIGGER broken AFTER DELETE ON my_formula BEGIN DELETE FROM gone; END;
        CREATE INDEX summary ON formula (x);
        ALTER TABLE record ADD second_mnemonic; UPDATE record SET second_mnemonic = 'mine'""",
    )
    with pytest.warns(IsadbWarning, match="yours is called"):
        assert rows(path, "SELECT * FROM fine, my_formula_2") == [(1, 1)]
    kept = "SELECT count(*) FROM sqlite_master WHERE name IN ('stale', 'on_stale', 'broken', 'my_summary')"
    assert rows(path, kept) == [(4,)]
    assert rows(path, "SELECT DISTINCT my_second_mnemonic FROM record WHERE table_set_id = 1") == [("mine",)]


def test_a_bundled_source_that_the_file_lacks_is_added(stored):
    change(stored, "UPDATE table_set SET source = 'older', is_bundled = 0 WHERE target = 'nvptx'")
    assert rows(stored, "SELECT source FROM table_set WHERE target = 'nvptx' ORDER BY id") == [("older",), ("llvm-22",)]


def test_a_rewritten_row_keeps_its_references_by_its_subject_and_gpus():
    def rows(*rows):
        return [Described((key,), {"mnemonic": "s_nop", "mode_set_id": gpus, "text": text}) for key, gpus, text in rows]

    old = rows((1, "GFX6", "Idles."), (2, "GFX9", "Idles longer."), (3, "GFX10", "Gone."))
    new = rows((7, "GFX9", "Waits longer."), (8, "GFX6", "Waits."))
    assert counterparts(old, new) == {(1,): (8,), (2,): (7,)}

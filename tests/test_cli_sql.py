"""`sql`, `schema` and `path`, and what all commands share."""

import csv
import json
import re
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from isa_db.cli.main import COMMANDS
from isa_db.cli.output import write_rows

ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)"


@pytest.fixture(autouse=True)
def _use_sample(sample_db, monkeypatch):
    monkeypatch.setenv("ISADB_DB", str(sample_db))


def start(*args):
    return subprocess.Popen([sys.executable, "-m", "isa_db", *args], stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_help_version_and_wrong_usage(isadb):
    assert re.findall(r"^  ([a-z]+) ", isadb("--help").stdout.partition("Commands")[2], re.MULTILINE) == list(COMMANDS)
    assert "Example:\n    isadb sql" in isadb("sql", "-h").stdout
    assert re.fullmatch(r"isadb \d+\.\d+\S*\n", isadb("--version").stdout)
    assert "Did you mean 'schema'" in isadb("shema").stderr
    assert [isadb(*args).exit_code for args in (["shema"], ["sql"], ["sql", "select 1", "--format", "xml"])] == [2] * 3


def test_completion_reaches_a_commands_options(isadb, monkeypatch):
    for name, value in {"_ISADB_COMPLETE": "complete_bash", "COMP_WORDS": "isadb sql --fo", "COMP_CWORD": "2"}.items():
        monkeypatch.setenv(name, value)
    assert isadb().stdout == "--format\n"


def test_a_piped_table_is_plain_and_aligned(isadb):
    result = isadb("sql", "SELECT '[bold]x' AS a, NULL AS b UNION ALL SELECT char(27, 10), x'00ff'")
    assert result[:3] == (0, "a        b\n[bold]x  NULL\n\\x1b\\n   x'00ff'\n", "")


def test_json_keeps_every_value(isadb):
    result = isadb("sql", "SELECT 1 a, NULL a, x'00' b, -1e999 c, 'é\"' d", "--format", "JSON")
    rows = json.loads(result.stdout, parse_constant=pytest.fail)
    assert rows == [{"a": 1, "a_": None, "b": "x'00'", "c": float("-inf"), "d": 'é"'}]
    assert json.loads(isadb("sql", "SELECT 1 WHERE 0", "--format", "json").stdout) == []


def test_csv(isadb):
    result = isadb("sql", "SELECT 'a,\"b' || char(10) AS x, NULL AS y", "--format", "csv")
    assert list(csv.reader(result.stdout.splitlines(keepends=True))) == [["x", "y"], ['a,"b\n', ""]]


@pytest.mark.parametrize("count", [3, 9])
def test_a_terminal_table_fits_and_keeps_names_whole(capsys, monkeypatch, count):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    names = [f"[red]V_NAME_{number}_e32" for number in range(count - 1)]
    write_rows([f"c{number}" for number in range(count)], [[*names, ["word"] * 30]])
    text = re.sub(r"\x1b\[[\d;]*m", "", capsys.readouterr().out)
    assert max(map(len, text.splitlines())) <= 80
    assert all(name in text for name in names)
    assert text.count("word") == 30


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_standard_input_as_other_systems_save_it(isadb, line_end):
    assert isadb("sql", "-", stdin="\ufeffSELECT 1 -- one\nAS a;\n\n".replace("\n", line_end)).stdout == "a\n1\n"


def test_standard_input_that_is_not_utf_8(isadb):
    assert isadb("sql", "-", stdin="SELECT 1".encode("utf-16"))[:3] == (
        1,
        "",
        "error: the input is not UTF-8 text (byte 0xff)\n",
    )


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM latency",
        "UPDATE record SET opcode = 0",
        "CREATE TEMP TABLE t (a)",
        "DROP VIEW gpus",
        "ATTACH '{}' AS other",
        "VACUUM INTO '{}'",
        "PRAGMA journal_mode = WAL",
        "PRAGMA writable_schema = ON",
        "SELECT load_extension('{}')",
        "BEGIN",
    ],
)
def test_sql_only_reads(isadb, sample_db, tmp_path, statement):
    before = sample_db.read_bytes()
    result = isadb("sql", statement.format(tmp_path / "other"))
    assert (result.exit_code, result.stderr) == (1, "error: the statement is refused: SQL may only read the database\n")
    assert (sample_db.read_bytes(), list(tmp_path.iterdir())) == (before, [])


@pytest.mark.parametrize(
    "statement",
    ["PRAGMA table_info(gpus)", "SELECT name FROM pragma_table_info('gpus')", "SELECT * FROM json_each('[\"gpu\"]')"],
)
def test_sql_may_describe(isadb, statement):
    assert "gpu" in isadb("sql", statement).stdout


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("SELECT * FROM instrucions", "did you mean instructions"),
        ("SELECT i.mnemnic FROM instructions i", "did you mean mnemonic"),
        ("SELEC 1", "syntax error"),
        ("SELECT 1; SELECT 2", "one statement at a time"),
        (" ;", "no query"),
        ("SELECT '\udcff'", "not UTF-8 text"),
        (f"{ENDLESS} SELECT abs(-9223372036854775800 - i) FROM n", "integer overflow"),
    ],
)
def test_sql_errors(isadb, statement, message):
    result = isadb("sql", statement)
    assert result.exit_code == 1
    assert result.stderr.startswith("error: ")
    assert message in result.stderr


def test_sql_may_search_the_summaries(isadb, monkeypatch):
    monkeypatch.delenv("ISADB_DB")
    found = isadb("sql", "SELECT mnemonic FROM summary_search WHERE summary_search MATCH 'popcount'")
    assert "v_bcnt_u32_b32" in found.stdout.split()


def test_a_user_s_broken_view_does_not_hide_the_error(isadb, sample_db, tmp_path):
    file = shutil.copy(sample_db, tmp_path)
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("CREATE VIEW broken AS SELECT * FROM gone")
    assert "did you mean mnemonic" in isadb("sql", "SELECT mnemnic FROM instructions", "--db", file).stderr


def test_a_closed_pipe_ends_quietly():
    with start("sql", f"{ENDLESS} SELECT i FROM n") as process:
        assert process.stdout.readline() == b"i\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_stops_a_runaway_statement(isadb):
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.3)
    try:
        assert isadb("sql", f"{ENDLESS} SELECT count(*) FROM n")[:3] == (130, "", "")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)


def test_a_warm_command_imports_nothing_heavy(sample_db):
    command = [sys.executable, "-X", "importtime", "-m", "isa_db", "sql", "SELECT 1"]
    imported = set(re.findall(r"\| +(\w+)", subprocess.run(command, capture_output=True, text=True, check=True).stderr))
    assert "sqlite3" in imported
    assert not imported & {"sqlalchemy", "alembic", "rich", "filelock"}


def test_schema_describes_everything(isadb):
    relations = [line.split(maxsplit=2) for line in isadb("schema").stdout.splitlines()[1:]]
    assert {len(relation) for relation in relations} == {3}
    assert {("instructions", "view"), ("record", "table")} <= {(name, kind) for name, kind, _ in relations}
    assert re.search(r"pseudo_id +integer +record +The record whose", isadb("schema", "RECORD").stdout)
    assert re.search(r"opcode +The hardware's", isadb("schema", "instructions").stdout)
    assert "did you mean record" in isadb("schema", "recrd").stderr


def test_path(isadb, sample_db, sample_cache, monkeypatch):
    assert isadb("path").stdout == f"{sample_db.resolve()}\n"
    assert isadb("path", "--db", "missing.db").exit_code == 1
    monkeypatch.delenv("ISADB_DB")
    first, second = isadb("path"), isadb("path")
    assert first.stdout == second.stdout == f"{next(sample_cache.glob('*/*.sqlite'))}\n"
    assert (first.stderr, second.stderr) == ("Building the database (once)...\n", "")

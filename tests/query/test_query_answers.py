"""The shape of an answer."""

import io
import json

import pytest

import isa_db


@pytest.fixture
def terminal(monkeypatch, isadb):
    """Runs a query whose output is a terminal."""

    class Terminal(io.TextIOWrapper):
        def isatty(self):
            return True

    monkeypatch.setattr(io, "TextIOWrapper", Terminal)
    return lambda *arguments: isadb("query", *arguments)


@pytest.mark.parametrize(
    ("question", "line"),
    [
        ("which GPUs have s_memtime", "s_memtime is on GFX6-GFX10"),
        ("opcode of v_add_f32 on gfx1030", "v_add_f32 on gfx1030, opcode: 0x3 = 3 (VOP2); 0x103 = 259 (VOP3)"),
        ("what's v_addc_co_u32 called on gfx1030", "v_addc_co_u32 is called v_add_co_ci_u32 on gfx1030"),
        ("what is ds_read_b32 called on gfx1100", "ds_read_b32 is called ds_load_b32 on gfx1100"),
        ("does gfx1010 have v_dot2_f32_f16?", "no, v_dot2_f32_f16 is not on gfx1010"),
        ("is v_dot2_f32_f16 on the MI100", "yes, gfx908 has v_dot2_f32_f16"),
        ("what does s_and_saveexec_b64 write", "s_and_saveexec_b64, writes: EXEC, SCC"),
    ],
)
def test_a_narrow_question_is_answered_first_in_a_line(isadb, question, line):
    asked = isadb("query", question)
    page = isadb(*asked.stderr.partition("read as: isadb ")[2].splitlines()[0].split())
    assert (asked.exit_code, asked.stdout) == (page.exit_code, f"{line}\n\n{page.stdout}")


def test_a_terminal_gets_the_line_alone_and_a_count_with_units(terminal, isadb):
    assert terminal("which GPUs have s_memtime").stdout == "s_memtime is on GFX6-GFX10\n"
    assert terminal("--gpu", "gfx1030", "--name", "v_add_f32", "--count").stdout == "5 records, 1 mnemonic\n"


def test_a_search_by_meaning_says_what_it_is_and_ranks(isadb):
    result = isadb("query", "count leading zeros on gfx1100")
    assert "ranked text search" in result.stderr
    assert "_clz_" in result.stdout.splitlines()[1]
    assert "Counts the zeros" in result.stdout
    assert isadb("query", "rotate", "--format", "names").stdout.split()[0] == "v_alignbit_b32"


def test_an_empty_answer_says_which_gpus_have_one(isadb):
    result = isadb("query", "what is VOP3 opcode 0x361 on gfx900")
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr.endswith("v_writelane_b32 matches on GFX10-GFX13\n")


def test_the_highest_value_is_that_among_the_other_tests(isadb):
    result = isadb("query", "the slowest VOP1 instructions on gfx1030", "--by", "mnemonic", "--format", "names")
    assert result.stdout.split() == ["v_rcp_f64", "v_rsq_f64", "v_sqrt_f64"]


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        (
            "--columns mnemonic,opcode --sort -opcode --encoding not:DPP",
            [("v_add_f32", 0x103), *[("v_add_f32", 3)] * 2],
        ),
        ("--columns name,opcode,size --by mnemonic", [("v_add_f32", "3, 259", "4, 8")]),
        ("--group-by format", [("VOP2", 4, 1), ("VOP3", 1, 1)]),
        ("--group-by format,size --sort -format,size", [("VOP3", 8, 1, 1), ("VOP2", 4, 1, 1), ("VOP2", 8, 3, 1)]),
    ],
)
def test_shapes_and_their_sql(isadb, options, rows):
    query = ["query", "--gpu", "gfx1030", "--name", "v_add_f32", *options.split()]
    printed = isadb(*query, "--format", "json").stdout
    assert [tuple(row.values()) for row in json.loads(printed)] == rows
    assert isadb("sql", "-", "--format", "json", stdin=isadb(*query, "--sql").stdout).stdout == printed


def test_the_api_gives_every_part_of_an_answer():
    with isa_db.open_database() as db:
        answer = db.ask("how many SOPK mnemonics on MI300X write SCC")
        assert answer.command_line == "isadb query --gpu gfx942 --encoding SOPK --writes SCC --by mnemonic --count"
        assert [(answer.count(),)] == db.sql(answer.sql())
        assert answer.counts() == (len(list(answer.records())), len(list(answer.rows())))
        page = db.ask("which GPUs have s_memtime")
        assert (page.command, page.subjects, page.headline()) == ("show", ("s_memtime",), "s_memtime is on GFX6-GFX10")
        with pytest.raises(isa_db.IsadbError, match="no query"):
            page.rows()
        assert "latency" in [row[0] for row in db.vocabulary("fields").rows]
        assert db.completions("where", "size > 4 and type = bf1") == ["size > 4 and type = bf16"]


@pytest.mark.parametrize(
    ("question", "note"),
    [("which instructions are barriers", "never falls through"), ("what waits for kmcnt", "these do the waiting")],
)
def test_a_word_that_may_mean_something_else_gets_a_note(isadb, question, note):
    assert note in isadb("query", question, "--count").stderr

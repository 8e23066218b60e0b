"""phrasings.tsv is model-labelled: each question has the command that means the same, or part of its refusal."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import isa_db
from isa_db.errors import IsadbError
from isa_db.query.english import grammar, spelling
from isa_db.query.english.reader import read_question
from isa_db.query.fields import FIELDS
from isa_db.query.fields.field import Field, ValueType, column
from isa_db.query.search import Search
from isa_db.query.tree import EVERYTHING, comparisons
from isa_db.query.where import parse_where
from isa_db.sources.curated.english import expand
from isa_db.store.database import connect
from isa_db.tsv import read_table

PHRASINGS = [
    line.split("\t") for line in Path(__file__).with_name("phrasings.tsv").read_text(encoding="utf-8").splitlines()[1:]
]
ANSWERED = [(question, means) for question, means in PHRASINGS if not means.startswith("refused: ")]
REFUSED = [(question, means[9:]) for question, means in PHRASINGS if means.startswith("refused: ")]


@pytest.fixture(scope="module")
def connection():
    return connect()


def test_phrasings_are_read_as_labelled(connection):
    assert [(question, read_question(connection, question).command_line()[6:]) for question, _ in ANSWERED] == ANSWERED


@pytest.mark.parametrize(("question", "cause"), REFUSED)
def test_refusal(connection, question, cause):
    with pytest.raises(IsadbError) as refusal:
        read_question(connection, question)
    assert cause in str(refusal.value)


def test_an_unknown_word_is_never_dropped(connection):
    for question in dict(map(reversed, ANSWERED[::40])).values():
        with pytest.raises(IsadbError, match="zzyzx"):
            read_question(connection, f"zzyzx {question}")


def test_the_printed_command_gives_the_same_output(isadb):
    for question in list(dict(map(reversed, ANSWERED)).values())[::30]:
        asked = isadb("query", question, "--format", "json")
        command = shlex.split(asked.stderr.partition("read as: isadb ")[2].splitlines()[0])
        assert asked.stdout == isadb(*command, "--format", "json").stdout, question
        assert asked.stdout or "is not on" in asked.stderr, question


@pytest.mark.parametrize(
    "arguments", [["SOPK", "on gfx900", "--format", "csv"], ["is v_sub_f32 commutable on gfx900"], ["zzyzx"]]
)
def test_a_plain_question_is_answered_alike_without_typer(isadb, arguments):
    program = "import sys; sys.modules['typer'] = None; from isa_db.cli.start import start; start()"
    alone = subprocess.run([sys.executable, "-c", program, "query", *arguments], capture_output=True, text=True)
    assert (alone.returncode, alone.stdout, alone.stderr) == isadb("query", *arguments)[:3]


def test_a_question_combines_with_filters(isadb):
    result = isadb("query", "v_add_f32", "on", "Navi", "21", "--encoding", "VOP3", "--format", "names")
    assert result.stderr == "read as: isadb query --gpu gfx1030 --encoding VOP3 --name v_add_f32\n"
    assert result.stdout == "V_ADD_F32_e64_gfx10\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["which GPUs have v_dot2_f32_f16", "--count"], "isadb show v_dot2_f32_f16"),
        (["NVPTX loads", "--target", "amdgpu"], "contradicts"),
        (["wave32 branches on gfx1030", "--wave", "64"], "contradicts"),
        (["what writes EXEC", "--source", "excerpts"], "source excerpts names no register"),
        (["branches " * 100], "at most 500 characters"),
        (["branches\0"], "cannot be printed"),
    ],
)
def test_refused_command(isadb, arguments, cause):
    result = isadb("query", *arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_every_synonym_names_something():
    with isa_db.open_database() as db:
        for row in read_table("synonyms"):
            for test in comparisons(parse_where(row["means"])):
                answer = db.ask(where=str(test))
                assert answer.sql()
                assert not [note for note in answer.notes() if note.startswith("no ")], row


def _outcome(connection, question):
    try:
        reading = read_question(connection, question)
        return reading.command_line(), reading.asked
    except IsadbError as refusal:
        return str(refusal)


def test_each_pattern_is_needed_for_the_labelled_question_beside_it(connection):
    labelled, idle = dict(PHRASINGS), []
    for rules in (*grammar.WORDS, *grammar.SHAPE, *grammar.PHRASES, *grammar.LOGIC):
        for place, rule in enumerate(rules):
            for pattern, question in rule.cases.items():
                assert question in labelled
                with_it = _outcome(connection, question)
                rules[place] = rule._replace(cases={each: "" for each in rule.cases if each != pattern})
                try:
                    idle += [pattern] if _outcome(connection, question) == with_it else []
                finally:
                    rules[place] = rule
    assert idle == []


def test_a_new_field_needs_no_code_in_the_reader(monkeypatch, connection):
    field = Field("number", ValueType.NUMBER, "LLVM's enum value.", column("r.number"), nouns="enum value")
    monkeypatch.setitem(FIELDS, "number", field)
    monkeypatch.setattr(spelling, "_words_by_start", spelling._words_by_start.__wrapped__)
    reading = read_question(connection, "instructions whose enum value is below 3, sorted by enum value")
    assert reading.command_line() == "isadb query --where 'number < 3' --sort number"
    assert next(Search(reading.catalog, reading.request).rows())[0] == "PHI"


@pytest.mark.parametrize(
    ("question", "offer"),
    [
        ("comutable VOP2 on gfx900", "That is: isadb query --gpu gfx900 --encoding VOP2 --flag Commutable"),
        ("VOP3 with distances on gfx900", "isadb query --gpu gfx900 --encoding VOP3 --about distances"),
        ("which fast GFX10 instructions use VSrcB32", "say what can be asked"),
    ],
)
def test_a_refusal_offers_what_works(isadb, question, offer):
    result = isadb("query", question)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.endswith(f"{offer}\n")


def test_a_question_about_one_instruction_says_that_only_implicit_registers_count(isadb):
    assert "only implicit" in isadb("query", "can s_mov_b32 write exec on gfx900").stderr
    assert "only implicit" not in isadb("query", "what can write exec on gfx900").stderr


def test_no_product_of_another_number_is_offered(isadb):
    assert "did you mean" not in isadb("query", "branches on the MI310X").stderr


TERMS = "gfx900 RDNA3 EXEC SCC VOP2 DPP loads Commutable VSrcB32 HasSDWA dot2-insts v_add_f32 v_* 0x3 7 memory +xnack"
TERMS += " SGPR src2 f16 clamp 64"
WORDS = st.one_of(
    st.sampled_from(sorted({row["phrase"] for row in expand(None)["english_word"]})),
    st.sampled_from("opcode latency cycles bits bytes source destination form writes reads tied".split()),  # noqa: SIM905
    st.sampled_from(TERMS.split()),
    st.sampled_from(["not", "and", "or", ",", "write", "that", "it", "except", "'", "[", "-"]),
)


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(WORDS, max_size=8))
def test_any_words_are_read_or_refused(connection, words):
    try:
        reading = read_question(connection, " ".join(words))
    except IsadbError:
        return
    assert reading.command in ("query", "show", "diff", "list")
    if reading.request.where != EVERYTHING:
        assert parse_where(str(reading.request.where)) == reading.request.where


def test_the_manual_reads_its_questions_rightly(connection):
    page = (Path(__file__).parents[2] / "docs" / "asking.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\| (.+) \| `((?:query|show|diff) .+)` \|$", page, re.MULTILINE)
    assert examples
    assert [(question, read_question(connection, question).command_line()[6:]) for question, _ in examples] == examples

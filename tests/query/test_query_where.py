import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isa_db.query.tree import Comparison, Operands, Operator, all_of, equals, negation, one_of
from isa_db.query.where import parse_where

TEXTS = st.text("ab1 _*'\"()=<,é", min_size=1, max_size=6).filter(lambda text: text == " ".join(text.split()))
OPERATORS = st.sampled_from([operator for operator in Operator if operator])
TESTS = st.builds(
    Comparison, st.sampled_from(["name", "min_sm"]), OPERATORS, TEXTS | st.sampled_from(["or", "NOT"]), st.booleans()
)
TREES = st.recursive(
    TESTS | st.just(Comparison("tied")),
    lambda trees: st.one_of(
        st.lists(trees, min_size=1, max_size=3).map(all_of),
        st.lists(trees, min_size=1, max_size=3).map(one_of),
        trees.map(negation),
        trees.map(Operands),
    ),
    max_leaves=5,
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(TREES)
def test_a_tree_prints_as_text_that_reads_back(tree):
    assert parse_where(str(tree)) == tree


def test_and_binds_tighter_than_or_and_not_tighter_than_both():
    a, b, c = (equals("flag", name) for name in "abc")
    assert parse_where("NOT flag=a AND flag == b or flag != c") == one_of([all_of([negation(a), b]), negation(c)])
    assert parse_where("not (flag = a or flag = b)") == all_of([negation(a), negation(b)])


@pytest.mark.parametrize(
    ("option", "text", "cause"),
    [
        ("--where", "", "needs a field"),
        ("--where", "opcode >", "needs a value, at its end"),
        ("--where", "(size = 4", 'needs ")"'),
        ("--where", "size = 4 size = 8", 'needs "and" or "or"'),
        ("--where", "name = 'v_add", "needs a value"),
        ("--where", "(" * 50 + "tied" + ")" * 50, "nests at most"),
        ("--where", "tied or " * 300, "at most 2000 characters"),
        ("--where", " or ".join(f"size={size}" for size in range(101)), "at most 100 values"),
        ("--where", "size = \x1b", "cannot be printed"),
        ("--where", "latnecy > 4", "did you mean latency"),
        ("--where", "type = f61", "did you mean f"),
        ("--where", "flag > 3", "cannot test flag > 3"),
        ("--where", "opcode = 9..3", "a range such as"),
        ("--where", "size = 4;DROP", "a size is a number"),
        ("--where", "operand(flag = SALU)", "outside operand"),
        ("--where", "operand(tied) ~ 3", "compared with a number"),
        ("--where", "gpu > gfx13", "no GPU is > gfx13"),
        ("--where", "new_in = gfx6", "no GPU came before"),
        ("--where", "shape = 16'", "needs"),
        ("--where", "wave = 16", "32 or 64"),
        ("--about", "()", "needs some words"),
        ("--columns", "name,width", "no column"),
        ("--sort", "-speed", "unknown field"),
        ("--group-by", 'format"', "unknown field"),
    ],
)
def test_refusal(isadb, option, text, cause):
    result = isadb("query", option, text)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_a_value_stays_text(isadb):
    for text in ('summary ~ "\' OR 1 --"', 'about = "NEAR(zzyzx"" OR *"', "name = \"*' OR '1\""):
        assert isadb("query", "--gpu", "gfx900", "--where", text, "--count")[:2] == (0, "0\n")

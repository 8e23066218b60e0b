"""The interpreter takes the notation and nothing else, and its work is bounded."""

import re
from itertools import pairwise
from pathlib import Path

import pytest
from host_floats import WIDTHS, nearest, value

from isa_db.semantics.notation.functions import OF_LISTS, OF_NUMBERS
from isa_db.semantics.notation.interpreter import run
from isa_db.semantics.notation.reals import Real
from isa_db.semantics.notation.syntax import parse
from isa_db.semantics.notation.tree import syntax_tree
from isa_db.semantics.notation.types import FLOAT_TYPES, FormulaError, operand_types
from isa_db.semantics.wave.lanes import PRIMITIVES


def result(formula):
    names = {"x": None}
    run(parse(formula), names)
    return names["x"]


def test_operators_act_on_each_element_of_a_list():
    assert result("a = [1, 2, 3]; x = 2 * a + [10, 20, 30]") == [12, 24, 36]
    assert result("x = sum(i for i in range(5) if 1 < i <= 3)") == 5


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("import os", "only assignments"),
        ("x[0] = 1", "only assignments"),
        ("x = (", "not in the notation"),
        ("x = 1  # \x1b[2J", "one line"),
        ("x = __import__('os')", "unknown function"),
        ("x = (1).real", "no Attribute"),
        ("x = (lambda: 1)()", "no Call"),
        ("x = 'a' * 9", "no Constant"),
        ("x = y", "unknown name"),
        ("x = f32", "is no value"),
        ("x = 1 @ 2", "does not take"),
        ("x = 1 // 0", "does not take"),
        ("x = 1.5 & 1", "does not take"),
        ("x = [1, 2] + [1]", "does not take"),
        ("x = [1][2]", "does not take"),
        ("x = abs(f32)", "does not take"),
        ("x = [[1]]", "one number is needed"),
        ("x = 9 ** 9 ** 9", "only 2"),
        ("x = 2 ** 2 ** 99", "count of bits"),
        ("x = 1 << 99999999999", "count of bits"),
        ("x = mask(99999999999)", "count of bits"),
        ("x = signed(1, 99999999999)", "count of bits"),
        ("x = range(99999999999999999999999)", "more than 128 values"),
        ("x = 99" + "; x = x * x" * 50, "more than 8192 bits"),
        ("x = 1 / 99" + "; x = x * x" * 50, "more than 8192 bits"),
        ("x = sum(1 / (2 ** 8000 + range(64)))", "more than 8192 bits"),
        ("x = [1]" + "; x = [*x, *x]" * 50, "more than 128 values"),
        ("x = " + "sum(" * 9 + "1" + " for i in range(64))" * 9, "steps"),
        ("x = " + "-" * 900 + "1", "too deeply"),
        ("x = 1" + " + 1" * 999, "longer than"),
    ],
    ids=lambda text: text[:40],
)
def test_refusals(formula, message):
    with pytest.raises(FormulaError, match=message):
        result(formula)


@pytest.mark.parametrize("types", ["", "vdst", "vdst:u0", "vdst:f99", "vdst:9999xu8", "vdst:u99999999"])
def test_unknown_types_are_refused(types):
    with pytest.raises(FormulaError, match="is no type"):
        operand_types(types, 64)


@pytest.mark.parametrize("name", [name for name, width in WIDTHS.items() if width <= 8])
def test_every_small_float_and_every_tie_between_two(name):
    type_ = FLOAT_TYPES[name]
    numbers = [value(name, bits) for bits in range(2**type_.width)]
    assert [repr(float(type_.decode(bits))) for bits in range(len(numbers))] == list(map(repr, numbers))
    ties = [(a + b) / 2 for a, b in pairwise(numbers) if a + b == a + b]
    assert [type_.encode(Real.of(tie)) for tie in ties] == [nearest(name, tie) for tie in ties]


def test_a_syntax_tree_has_a_node_for_each_statement():
    field = {"op": "field", "args": ["srsrc"], "name": "stride"}
    call = {"op": "call", "args": ["lds", field, "b32"], "name": "load", "keywords": {"where": "ok"}}
    assert syntax_tree("ok = -x < 2; vdst = load(lds, srsrc.stride, b32, where=ok)") == [
        {"op": "=", "args": ["ok", {"op": "<", "args": [{"op": "negate", "args": ["x"]}, 2]}]},
        {"op": "=", "args": ["vdst", call]},
    ]
    assert syntax_tree("x = 'text'") is None


def test_every_formula_has_a_syntax_tree(db):
    texts = db.sql("SELECT text FROM formula UNION SELECT text FROM lane_control")
    assert [text for (text,) in texts if not syntax_tree(text)] == []


def test_the_docs_describe_every_function():
    page = (Path(__file__).parents[2] / "docs/formulas.md").read_text(encoding="utf-8")
    assert {*OF_LISTS, *OF_NUMBERS, *PRIMITIVES} <= set(re.findall(r"`(\w+)[(`]", page))

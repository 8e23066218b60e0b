"""The rules in data/ that describe instructions cover what they should, and none is idle."""

from operator import itemgetter

import pytest

from isa_db.sources.curated import modifiers, replacements, summaries
from isa_db.sources.curated.name_parts import fill
from isa_db.sources.curated.scope import RuleScope, expand_braces
from isa_db.sources.snapshot import read_snapshot
from isa_db.store.shipped import SNAPSHOTS
from isa_db.tsv import read_table

LONGEST_SUMMARY = 160


@pytest.fixture(scope="module")
def scope():
    return RuleScope(read_snapshot(SNAPSHOTS / "llvm-22.amdgpu.json.xz"))


@pytest.fixture(scope="module")
def scopes(scope):
    return scope, RuleScope(read_snapshot(SNAPSHOTS / "llvm-23.amdgpu.json.xz"))


@pytest.mark.parametrize(("table", "columns"), [("summaries", ["summary"]), ("data_types", ["result", "inputs"])])
def test_every_mnemonic_has_a_rule_in_every_mode_and_every_rule_is_used(scopes, table, columns):
    left = dict(scopes[0].mnemonic_modes)
    numbered = [rule | {"number": number} for number, rule in enumerate(read_table(table))]
    rows, newer = ([row for row in each.first_rules(numbered) if fill(row, *columns)] for each in scopes)
    for row in rows:
        left[row["mnemonic"]] -= row["modes"]
    used = {row["number"] for row in rows + newer}
    assert [mnemonic for mnemonic, modes in left.items() if modes] == []
    assert [rule["mnemonics"] for rule in numbered if rule["number"] not in used] == []


def test_a_summary_is_one_short_sentence(scopes):
    texts = {row["text"] for each in scopes for row in summaries.expand(each)["summary"]}
    assert [text for text in texts if len(text) > LONGEST_SUMMARY] == []
    assert [text for text in texts if not (text[0].isupper() and text.endswith(".")) or ". " in text] == []
    assert [text for text in texts if any(slip in text for slip in ("{", "  ", " ,", ",,", ",."))] == []


@pytest.mark.parametrize("table", ["summaries", "data_types", "replacements", "traps"])
def test_no_name_of_a_gpu_or_mnemonic_is_misspelt(scopes, table):
    rules = read_table(table)
    terms = {term.lstrip("!") for rule in rules for term in rule["gpus"].split()}
    patterns = {pattern.lstrip("!") for rule in rules for pattern in rule["mnemonics"].split()}
    assert [term for term in terms if not any(scope.modes(term) for scope in scopes)] == []
    known = {each for each in patterns for scope in scopes if any(map(scope.mnemonics, expand_braces(each)))}
    assert patterns - known == set()


def test_every_trap_rule_is_used_and_a_topic_has_one_text_in_a_mode(scope):
    rules = read_table("traps")
    places = [(row["mnemonic"], mode, row["topic"]) for row in scope.every_rule(rules) for mode in row["modes"]]
    assert [rule for rule in rules if not scope.every_rule([rule])] == []
    assert len(places) == len(set(places))


def test_every_replacement_rule_is_used(scope, monkeypatch):
    numbered = [rule | {"note": str(index)} for index, rule in enumerate(read_table("replacements"))]
    monkeypatch.setattr(replacements, "read_table", lambda _: numbered)
    used = {row["note"] for row in replacements.expand(scope)["replacement"]}
    assert [(rule["mnemonics"], rule["instead"]) for rule in numbered if rule["note"] not in used] == []


def test_every_modifier_rule_is_used_and_no_matrix_modifier_goes_by_its_name(scope):
    rows = modifiers.expand(scope)["modifier_meaning"]
    meaning = itemgetter("modifier", "meaning")
    assert set(map(meaning, rows)) == set(map(meaning, read_table("modifiers")))
    keywords = {each.name: each.keyword for each in scope.tables.assembler_classes}
    overloaded = {
        (mnemonic, keywords[slot.assembler_class])
        for mnemonic in scope.mnemonics("v_{mfma,smfmac,wmma,swmmac,permlane*}_*")
        for record in scope.records[mnemonic]
        for slot in record.syntax
        if keywords.get(slot.assembler_class) in ("op_sel", "op_sel_hi", "neg_lo", "neg_hi", "cbsz", "abid", "blgp")
    }
    assert sorted(overloaded - {(row["mnemonic"], row["modifier"]) for row in rows}) == []


def test_a_name_without_the_part_gets_no_row():
    rule = {"summary": "Adds two {type} values."}
    assert fill(rule | {"mnemonic": "v_add_f16"}, "summary")["summary"] == "Adds two f16 values."
    assert fill(rule | {"mnemonic": "v_future"}, "summary") is None

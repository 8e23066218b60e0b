"""Finds each predicate's formula by switching features and watching the assembler."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product

from isa_db.sources.definitions import Clause
from isa_db.sources.llvm.amdgpu.curated import note_gap, read_curated
from isa_db.sources.llvm.amdgpu.match_table import RawRow
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.records import Predicate

# With no feature at all the assembler assumes GFX6, so one that no predicate reads is always on.
_INERT_FEATURE = "dumpcode"


def _holding(raw: RawTarget, feature_sets: Iterable[frozenset[str]]) -> list[set[int]]:
    bits = {feature.name: str(feature.bit) for feature in raw.features}
    questions = ("predicates " + " ".join(bits[name] for name in {*each, _INERT_FEATURE}) for each in feature_sets)
    return [set(answer) for answer in raw.ask(["use gfx900", *questions])[1:]]


def _dependencies(raw: RawTarget, starts: list[frozenset[str]]) -> dict[int, set[str]]:
    features = [feature.name for feature in raw.features]
    depends_on = defaultdict(set)
    for start in {*starts, frozenset(), frozenset(features)}:
        before, *afters = _holding(raw, [start, *(start ^ {feature} for feature in features)])
        for feature, after in zip(features, afters, strict=True):
            for predicate in before ^ after:
                depends_on[predicate].add(feature)
    return depends_on


def _formula(features: list[str], failing: set[tuple[bool, ...]]) -> tuple[Clause, ...]:
    """The shortest clauses that rule out exactly the failing settings of the features."""
    terms: list[Clause] = []
    choices: tuple[bool | None, ...] = (None, False, True)
    for pattern in sorted(product(choices, repeat=len(features)), key=lambda each: -each.count(None)):
        settings = product(*((False, True) if value is None else (value,) for value in pattern))
        pairs = list(zip(features, pattern, strict=True))
        term = Clause(tuple(f for f, on in pairs if on is False), tuple(f for f, on in pairs if on is True))
        is_implied = any({*known.present} <= {*term.present} and {*known.absent} <= {*term.absent} for known in terms)
        if failing.issuperset(settings) and not is_implied:
            terms.append(term)
    return tuple(sorted(terms, key=lambda term: (not term.present, term)))


def find_formulas(raw: RawTarget, starts: list[frozenset[str]]) -> dict[int, tuple[Clause, ...]]:
    """`starts` are feature sets to explore from: those of the real processors."""
    dependencies = {number: sorted(features) for number, features in _dependencies(raw, starts).items()}
    trials = [
        (number, setting, frozenset(feature for feature, on in zip(features, setting, strict=True) if on))
        for number, features in dependencies.items()
        for setting in product((False, True), repeat=len(features))
    ]
    failing = defaultdict(set)
    for (number, setting, _), holding in zip(trials, _holding(raw, (trial[2] for trial in trials)), strict=True):
        if number not in holding:
            failing[number].add(setting)
    return {number: _formula(features, failing[number]) for number, features in dependencies.items()}


def formula_text(formula: tuple[Clause, ...]) -> str:
    return " & ".join("|".join([*term.present, *(f"!{name}" for name in term.absent)]) for term in formula)


def name_predicates(raw: RawTarget, rows: list[RawRow], starts: list[frozenset[str]]) -> Mapping[int, Predicate]:
    """A name goes to the predicate with its formula that its witness record needs, and that no earlier row took.

    A predicate that no row names is called by its formula.
    """
    formulas = defaultdict(tuple, find_formulas(raw, starts))  # one that reads no feature always holds
    needs: dict[str, set[int]] = defaultdict(set)
    for match_row in rows:
        needs[raw.records[match_row.record].name].update(match_row.predicates)
    named: dict[int, Predicate] = {}
    for row in read_curated(raw, "predicates"):
        found = [each for each in needs[row["record"]] - {*named} if formula_text(formulas[each]) == row["formula"]]
        if len(found) == 1:
            named[found[0]] = Predicate(row["name"], formulas[found[0]], not row["ours"])
    unnamed = sorted(set[int]().union(*needs.values()) - {*named})
    for number in unnamed:
        name = re.sub(r"\W+", "_", f"Needs {formula_text(formulas[number]).replace('!', 'not ')}")
        is_taken = any(each.name == name for each in named.values())
        named[number] = Predicate(f"{name}_{number}" if is_taken else name, formulas[number], is_llvm_name=False)
    note_gap(
        "amdgpu/predicates.tsv",
        "lacks these, which are named for their formulas",
        (named[each].name for each in unnamed),
    )
    return named

"""What an instruction does on one GPU: the facts beyond LLVM's tables."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from isa_db.isa.accesses import Access, AccessRule, access_rules
from isa_db.isa.builtins import BUILTIN_PREFIX
from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.counters import RESULT, Raise
from isa_db.isa.data_types import DataType, data_types_of
from isa_db.isa.formulas import Convention, Formula, conventions_of, formula_of, formulas_by_gpus, why_no_formula
from isa_db.isa.kinds import kinds_of
from isa_db.isa.matrices import MatrixInstruction
from isa_db.isa.relations import commuted_mnemonics
from isa_db.isa.summaries import Summary, summary_of
from isa_db.isa.traps import Trap, traps_of
from isa_db.reference.hardware.modifiers import PAIRING
from isa_db.reference.hazards import HazardLine
from isa_db.reference.viewpoint import Viewpoint

LEADING = ("Formula", "No formula", "Matrix", "Wait", "Beware")
"""The paragraphs that come before an instruction's forms."""

_MOST_NAMES = 4
_ACCESS_TEXTS = {
    Access.ACCUMULATES: "{} is also read",
    Access.UPDATES: "{} is also written",
    Access.KEEPS: "{} may keep some or all of its old value, so it is also read",
    Access.RETURNS_FIRST_HALF: "only the first half of the data registers is written",
    Access.INDEXED_BY_M0: "M0 is added to the number of the register in {}",
    Access.READS_IMPLICITLY: "it also reads {}",
    Access.WRITES_IMPLICITLY: "it also writes {}",
}


class Explanation(NamedTuple):
    summary: Summary | None
    formula: Formula | None
    data_types: tuple[DataType, ...]
    counters: tuple[Raise, ...] = ()  # of all its forms
    accesses: tuple[AccessRule, ...] = ()
    matrix: MatrixInstruction | None = None
    traps: tuple[Trap, ...] = ()
    hazards: tuple[HazardLine, ...] = ()
    kinds: tuple[str, ...] = ()
    commuted: str | None = None  # the other mnemonic that does the same with its sources swapped
    conventions: frozenset[Convention] = frozenset()
    no_formula: str | None = None  # why
    modifiers: tuple[tuple[str, str], ...] = ()  # each keyword, and what it does here
    structures: tuple[str, ...] = ()  # the descriptors that it reads
    builtins: tuple[str, ...] = ()  # with the intrinsics
    restrictions: tuple[str, ...] = ()
    expert_counters: tuple[str, ...] = ()  # what it also raises where the program does the scheduling

    def paragraphs(self) -> tuple[tuple[str, tuple[str, ...]], ...]:
        """What follows the summary, in words: labels, each with its lines."""
        parts = {
            "Formula": _formula_lines(self.formula, self.conventions) if self.formula else [],
            "No formula": [self.no_formula] if self.no_formula else [],
            "Kind": [", ".join(self.kinds)] if self.kinds else [],
            "Commuted": [f"{self.commuted}, with the first two sources swapped"] if self.commuted else [],
            "Data types": [", ".join(each.name for each in self.data_types)] if self.data_types else [],
            "Matrix": _matrix_lines(self.matrix) if self.matrix else [],
            "Registers": [_access_line(each) for each in self.accesses if each.effect in _ACCESS_TEXTS],
            "Reads": [f"a {name} descriptor; `isadb show {name}` has its fields" for name in self.structures],
            "Modifiers": [f"{name}: {effect}" for name, effect in self.modifiers if name != PAIRING],
            "Pairing": [effect for name, effect in self.modifiers if name == PAIRING],
            "Wait": _counter_lines(self.counters),
            "Builtins": _some([name for name in self.builtins if name.startswith(BUILTIN_PREFIX)]),
            "Intrinsics": _some([name for name in self.builtins if not name.startswith(BUILTIN_PREFIX)]),
            "Expert mode": [f"raises {', '.join(self.expert_counters)}"] if self.expert_counters else [],
            "Not allowed": self.restrictions,
            "Beware": [trap.text for trap in self.traps],
        }
        return tuple((label, tuple(lines)) for label, lines in parts.items() if lines)


def explain_result(catalog: Catalog, view: Viewpoint | None, entry: Entry, mnemonic: str | None) -> Explanation:
    """Only what it computes. `mnemonic` says which half of a pair is meant.

    Without a GPU, a formula must be the same on every one.
    """
    data_types = tuple(data_types_of(catalog, _half(entry, mnemonic)))
    if view is None or mnemonic is None:
        formulas = list(formulas_by_gpus(catalog, mnemonic or ""))
        return Explanation(summary_of(catalog, mnemonic), formulas[0] if len(formulas) == 1 else None, data_types)
    formula = formula_of(catalog, mnemonic, view.configuration)
    return Explanation(
        summary_of(catalog, mnemonic, view.configuration),
        formula,
        data_types,
        conventions=conventions_of(catalog, mnemonic, view.configuration) if formula else frozenset(),
        no_formula=None if formula else why_no_formula(catalog, mnemonic, view.configuration),
    )


def explain(
    catalog: Catalog, view: Viewpoint | None, entry: Entry, mnemonic: str | None, forms: Sequence[Entry] = ()
) -> Explanation:
    """With `forms`, the records of a page, what needs a modifier that none of them has here is left out."""
    result, half = explain_result(catalog, view, entry, mnemonic), _half(entry, mnemonic)
    if view is None or mnemonic is None:
        return result
    configuration, lacking = view.configuration, view.lacking_modifiers(forms) if forms else set()
    return result._replace(
        counters=_possible_raises(view, forms, mnemonic, lacking),
        accesses=tuple(rule for rule in access_rules(catalog, half, configuration) if rule.modifier not in lacking),
        matrix=view.matrices.get(mnemonic),
        hazards=view.hazards.of(mnemonic, lacking),
        restrictions=view.hazards.restrictions_of(mnemonic, lacking),
        expert_counters=tuple(dict.fromkeys(each.counter.name for each in view.counters.expert[mnemonic])),
        traps=tuple(traps_of(catalog, mnemonic, configuration)),
        kinds=kinds_of(catalog, mnemonic, configuration) or (),
        commuted=min(set(commuted_mnemonics(catalog, mnemonic, configuration)) - {mnemonic}, default=None),
    )


def _half(entry: Entry, mnemonic: str | None) -> Entry:
    return entry._replace(mnemonic=mnemonic, second_mnemonic=None)


def _formula_lines(formula: Formula, conventions: frozenset[Convention]) -> list[str]:
    if formula.text == "pass":  # the summary says more of an instruction that changes no value
        return []
    operands = defaultdict(list)
    for name, type_name in formula.operand_types.items():
        operands[type_name].append(name)
    types = "; ".join(f"{', '.join(names)}: {type_name}" for type_name, names in operands.items())
    remarks = [
        types,
        Convention.IGNORES_EXEC in conventions and "every lane runs it, whatever EXEC is",
        formula.approximation and f"approximate: {formula.approximation}",
    ]
    return [*formula.text.split("; "), *(f"({remark})" for remark in remarks if remark)]


def _some(names: list[str]) -> list[str]:
    rest = f" and {len(names) - _MOST_NAMES} more, which --format json lists" if names[_MOST_NAMES + 1 :] else ""
    return [", ".join(names[:_MOST_NAMES] if rest else names) + rest] if names else []


def _access_line(rule: AccessRule) -> str:
    return (f"with {rule.modifier}, " if rule.modifier else "") + _ACCESS_TEXTS[rule.effect].format(rule.subject)


def _matrix_lines(matrix: MatrixInstruction) -> list[str]:
    m, n, k = matrix.m, matrix.n, matrix.k
    a, b, c, d = (each.replace(" ", "/") for each in (matrix.a_type, matrix.b_type, matrix.c_type, matrix.d_type))
    blocks = f", in each of {matrix.blocks} blocks" if matrix.blocks > 1 else ""
    sparse = "sparse " if matrix.is_sparse else ""
    lines = [f"D ({m}x{n} {d}) = {sparse}A ({m}x{k} {a}) * B ({k}x{n} {b}) + C ({c}){blocks}"]
    if matrix.cycles:
        narrow = f" ({matrix.narrow_cycles} cycles if neither input has 8 bits)" if matrix.narrow_cycles else ""
        lines.append(f"{matrix.cycles} cycles, {matrix.operations_per_cycle:,} operations per cycle and SIMD{narrow}")
    return lines


def _counter_lines(raises: tuple[Raise, ...]) -> list[str]:
    cases = defaultdict(list)
    for raised in raises:
        order = "in order" if raised.in_order else "in any order"
        advice = f"{order}: write `{raised.counter.wait()}` {raised.guards.purpose}"
        cases[raised.counter.name, advice].append(raised.only_if)
    return [f"{name}{_case_text(each)}, {advice}" for (name, advice), each in cases.items()]


def _case_text(cases: list[tuple[str, ...]]) -> str:
    """Nothing where the cases cover everything."""
    if () in cases or any((f"!{words[0]}",) in cases for words in cases if len(words) == 1):
        return ""
    texts = (" and ".join(map(_condition_text, words)) for words in cases)
    return f" ({', or '.join(texts)})"


def _condition_text(word: str) -> str:
    trait = "a result" if word.removeprefix("!") == RESULT else word.removeprefix("!")
    return f"without {trait}" if word.startswith("!") else f"with {trait}"


def _possible_raises(view: Viewpoint, entries: Sequence[Entry], mnemonic: str, lacking: set[str]) -> tuple[Raise, ...]:
    """Without the cases that no record can be in, and without the conditions that all of them meet."""
    never = {*lacking}
    if len(has_result := {bool(entry.num_defs) for entry in entries}) == 1:
        never.add(f"!{RESULT}" if has_result == {True} else RESULT)
    always = {word[1:] if word.startswith("!") else f"!{word}" for word in never}
    return tuple(
        each._replace(only_if=tuple(word for word in each.only_if if word not in always))
        for each in view.counters.of_mnemonic(mnemonic)
        if never.isdisjoint(each.only_if)
    )

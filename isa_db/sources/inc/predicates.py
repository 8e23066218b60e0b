"""Predicates, their formulas, the sets that they form, and the set that each record requires.

GenAsmMatcher.inc has all but the last. GenMCCodeEmitter.inc has them all up to LLVM 14, and GenInstrInfo.inc since.
"""

import re
from collections.abc import Collection

from isa_db.sources.inc.document import Document, pattern
from isa_db.sources.inc.facts import Facts
from isa_db.sources.inc.formulas import parse_formula
from isa_db.sources.inc.instructions import keep_number

_BIT = pattern(r"\bFeature_(\w+)Bit\b")
_DECLARATION = pattern(r"\bFeature_(\w+)Bit = \d++")
_FORMULA_END = pattern(r"Features\.set\(Feature_(\w+)Bit\);")
_SET = pattern(r"\{((?: Feature_\w++ ,?)++) \}")
_REQUIRED_TABLE = pattern(r"RequiredFeaturesRefs\[\] = \{")
_REQUIRED = pattern(r"\bCEFBS_(\w++) ,[\x20\t]*+// ([A-Za-z_]\w*+)(?: = (\d{1,9}+))?+(?!\d|…|\.\.\.| =)")
_NEXT_REQUIRED = re.compile(r"[ \t]*+CEFBS_")
_COUNT = pattern(r"assert\((?:Inst\.getOpcode\(\)|Opcode) < (\d{1,9})\);")
# How LLVM's predicates begin by convention.
_PREDICATE_START = re.compile(r"(?:[Ii]s|[Hh]as|Not?|Use|In|Enable|Supports)[A-Z0-9]")
_MAX_WORDS_IN_NAME = 8


def read(document: Document, facts: Facts) -> None:
    if "Feature_" in document.text:
        _read_definitions(document, facts)
    if "CEFBS_" in document.text:
        _read_required_sets(document, facts)


def split_set(name: str, facts: Facts) -> tuple[str, ...] | None:
    """The predicates that a set's name joins with underscores, or None where that cannot be told."""
    if name == "None":
        return ()
    predicates = facts.predicate_sets.get(name) or _split_by_names(name.split("_"), facts.predicates)
    return tuple(dict.fromkeys(predicates)) if predicates else None


def _split_by_names(words: list[str], known: Collection[str]) -> list[str] | None:
    predicates: list[str] = []
    start = 0
    while start < len(words):
        stops = range(min(len(words), start + _MAX_WORDS_IN_NAME), start, -1)
        stop = next((stop for stop in stops if "_".join(words[start:stop]) in known), None)
        word = words[start]
        if stop:
            predicates.append("_".join(words[start:stop]))
        elif word[:1].isdigit() and predicates and predicates[-1].count("_") < _MAX_WORDS_IN_NAME:
            predicates[-1] += f"_{word}"
        elif (word and start == 0) or _PREDICATE_START.match(word):
            predicates.append(word)
        else:
            return None
        start = stop or start + 1
    return predicates


def _read_definitions(document: Document, facts: Facts) -> None:
    text = document.text
    for declaration in _DECLARATION.finditer(text):
        facts.predicates.add(declaration[1])
        document.take(declaration.span(), "predicate")
    for row in _SET.finditer(text):
        if names := tuple(_BIT.findall(row[1])):
            facts.predicates.update(names)
            facts.predicate_sets["_".join(names)] = names
            document.take(row.span(), "predicate set")
    position = 0
    for assignment in _FORMULA_END.finditer(text):
        start = text.rfind("if (", position, assignment.start())
        position = assignment.end()
        if start < 0:
            continue
        span = (start, position)
        try:
            formula = parse_formula(text[start + len("if") : assignment.start()])
        except ValueError as error:
            document.refuse(span, str(error))
        else:
            facts.predicates.add(assignment[1])
            document.keep(facts.formulas, assignment[1], formula, span)
            document.take(span, "formula")


def _read_required_sets(document: Document, facts: Facts) -> None:
    document.expect_rows(_REQUIRED_TABLE)
    for row in _REQUIRED.finditer(document.text):
        if document.may_end_in_line_number(row, _NEXT_REQUIRED):
            continue
        if row[3]:
            keep_number(document, facts, row[2], int(row[3]), row.span())
        document.keep(facts.required_sets, row[2], row[1], row.span())
        document.take(row.span(), "required-features row")
    if document.is_whole and (count := _COUNT.search(document.text)):
        facts.record_count = facts.record_count or int(count[1])

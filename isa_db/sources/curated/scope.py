"""What the `mnemonics` and `gpus` cells of a rule cover."""

import fnmatch
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, reduce
from itertools import takewhile
from typing import Any

from isa_db.sources.definitions import Processor
from isa_db.sources.records import Record, Tables, second_mnemonics
from isa_db.tsv import Row, read_table

CuratedRow = dict[str, Any]
"""A row for a table of store/subjects, by column, with `modes` and `record` in place of their ids.

It is mostly a rule's own cells. The store takes those that the table has columns for, and gives them their types.
"""

Expansion = dict[str, list[CuratedRow]]
"""A subject's rows, by the name of their table."""

Covered = dict[str, frozenset[int]]
"""Mnemonics, each with the modes in which it is meant."""

# The one home of each fact that a `mnemonics` cell may test.
_FACT_TABLES = {
    "access": "kinds/memory",
    "memory": "kinds/memory",
    "bytes": "kinds/widths",
    "cycles": "matrices/cycles",
    "narrow_cycles": "matrices/cycles",
}
_BRACES = re.compile(r"\{(?:(\d+)\.\.(\d+)|([^{}]*))\}")
_BEFORE_WILDCARD = re.compile(r"[^*?\[]*")


def expand_braces(pattern: str) -> list[str]:
    """As a shell does: a{0..1}{x,y} gives a0x a0y a1x a1y."""
    if not (braces := _BRACES.search(pattern)):
        return [pattern]
    choices = range(int(braces[1]), int(braces[2]) + 1) if braces[1] else braces[3].split(",")
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    return [name for choice in choices for name in expand_braces(f"{before}{choice}{after}")]


def modes_of(records: Iterable[Record]) -> frozenset[int]:
    """Those that have any of the records."""
    return frozenset[int]().union(*{record.modes or () for record in records})


def first_in_each_mode(rows: Iterable[CuratedRow], key: str) -> list[CuratedRow]:
    """Leaves each row only the modes that no earlier one with the same value of `key` has."""
    taken: dict[str, frozenset[int]] = defaultdict(frozenset)
    kept = []
    for row in rows:
        if modes := row["modes"] - taken[row[key]]:
            taken[row[key]] |= modes
            kept.append(row | {"modes": modes})
    return kept


def _gathered(members: Iterable[tuple[str, frozenset[int]]]) -> Covered:
    found: Covered = {}
    for mnemonic, modes in members:
        found[mnemonic] = found[mnemonic] | modes if mnemonic in found else modes
    return found


def _joined(one: Covered, other: Covered) -> Covered:
    return one | other | {name: one[name] | other[name] for name in one.keys() & other.keys()}


def _common(one: Covered, other: Covered) -> Covered:
    return {name: both for name, modes in one.items() if name in other and (both := modes & other[name])}


def _without(one: Covered, other: Covered) -> Covered:
    return {name: left for name, modes in one.items() if (left := modes - other[name] if name in other else modes)}


def _most_like(processor: Processor, chips: list[Processor]) -> Processor:
    features = set(processor.features or ())
    return min(chips, key=lambda chip: len(features.symmetric_difference(chip.features or ())))


class RuleScope:
    """A target's mnemonics and modes. What a rule names and the tables lack covers nothing."""

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._modes: dict[str, frozenset[int]] = {}
        self._terms: dict[str, Covered] = {}
        self._first_rules: dict[str, list[CuratedRow]] = {}

    @cached_property
    def records(self) -> dict[str, list[Record]]:
        """The records of each mnemonic that some GPU has. A pair is under both its halves."""
        found = defaultdict(list)
        for record, second in zip(self.tables.records, second_mnemonics(self.tables), strict=True):
            for mnemonic in {record.mnemonic, second} if record.modes else ():
                if mnemonic:
                    found[mnemonic].append(record)
        return dict(sorted(found.items()))

    @cached_property
    def mnemonic_modes(self) -> dict[str, frozenset[int]]:
        return {mnemonic: modes_of(records) for mnemonic, records in self.records.items()}

    def mnemonics(self, patterns: str) -> list[str]:
        return list(self.covered(patterns))

    def covered(self, patterns: str) -> Covered:
        """For terms between spaces, where `!` before one takes it out again, and `&` joins terms that must all hold.

        A term is a name or a glob, with `{a,b}` for choices; a kind of data/kinds (`@matrix`); or a fact with a glob
        for its value: `format=SOP*`, `access=load`, `memory=lds`, `bytes={12,16}`, `cycles=16`, `narrow_cycles=16`.
        """
        found: Covered = {}
        for pattern in patterns.split():
            matched = reduce(_common, map(self._covered_by_term, pattern.removeprefix("!").split("&")))
            found = _without(found, matched) if pattern.startswith("!") else _joined(found, matched)
        return found

    def modes(self, gpus: str) -> frozenset[int]:
        """For terms between spaces, where `!` before one takes it out again, and no term at all means every mode.

        A term is a processor (`gfx90a`), an architecture (`CDNA3`), a generation (`GFX9`), a range of generations
        (`GFX6-GFX8`, `GFX10+`), a feature (`+mai-insts`), `wave32`, `wave64`, `true16` or `fake16` (all others).
        `&` joins terms that must all hold. A generic processor counts as the architecture whose features it shares.
        One without a manual counts as the nearest with one, and `curated_rows` then drops or marks its rows.
        """
        if gpus not in self._modes:
            terms = gpus.split()
            found = set(range(len(self.tables.modes))) if not terms or terms[0].startswith("!") else set()
            for term in terms:
                covered = set.intersection(*map(self._modes_of_term, term.removeprefix("!").split("&")))
                found = found - covered if term.startswith("!") else found | covered
            self._modes[gpus] = frozenset(found)
        return self._modes[gpus]

    def every_rule(self, rules: Iterable[Row]) -> list[CuratedRow]:
        """For rules that add up: each rule once for each `mnemonic` that it covers, with the `modes` where it does."""
        return [
            {**rule, "mnemonic": mnemonic, "modes": modes}
            for rule in rules
            for mnemonic, covered in self.covered(rule["mnemonics"]).items()
            if (modes := covered & self.modes(rule["gpus"]))
        ]

    def first_rules(self, rules: Iterable[Row]) -> list[CuratedRow]:
        """Likewise for rules of which the first that covers a mnemonic in a mode wins."""
        return first_in_each_mode(self.every_rule(rules), "mnemonic")

    def first_rules_of(self, table: str) -> list[CuratedRow]:
        """As `first_rules`, for a table that the cells of other tables refer to."""
        if table not in self._first_rules:
            self._first_rules[table] = self.first_rules(read_table(table))
        return self._first_rules[table]

    def named_rules(self, rules: Iterable[Row]) -> list[CuratedRow]:
        """Of the rules for a `name`, the first that covers a mode wins, and the first gives the `meaning` for all."""
        meanings: dict[str, str] = {}
        rows = [
            {**rule, "modes": self.modes(rule["gpus"]), "meaning": meanings.setdefault(rule["name"], rule["meaning"])}
            for rule in rules
        ]
        return first_in_each_mode(rows, "name")

    def _covered_by_term(self, term: str) -> Covered:
        if term not in self._terms:
            fact, _, values = term.partition("=")
            if term.startswith("@"):
                self._terms[term] = _gathered(self._members_of_kind(term[1:]))
            elif values:
                self._terms[term] = _gathered(self._having(fact, expand_braces(values)))
            else:
                names = (name for glob in expand_braces(term) for name in self._matching(glob))
                self._terms[term] = {name: self.mnemonic_modes[name] for name in names}
        return self._terms[term]

    def _members_of_kind(self, kind: str) -> Iterable[tuple[str, frozenset[int]]]:
        if not (rules := [rule for rule in read_table("kinds/kinds") if rule["kind"] == kind]):
            raise ValueError(f"data/kinds/kinds.tsv has no kind {kind!r}")
        return ((row["mnemonic"], row["modes"]) for row in self.every_rule(rules))

    def _having(self, fact: str, globs: list[str]) -> Iterable[tuple[str, frozenset[int]]]:
        rows = self._formats if fact == "format" else self.first_rules_of(_FACT_TABLES[fact])
        values = {value for glob in globs for value in fnmatch.filter({row[fact] for row in rows}, glob)}
        return ((row["mnemonic"], row["modes"]) for row in rows if row[fact] in values)

    @cached_property
    def _formats(self) -> list[CuratedRow]:
        return [
            {"mnemonic": mnemonic, "format": name, "modes": modes_of(each for each in records if each.format == name)}
            for mnemonic, records in self.records.items()
            for name in {record.format for record in records if record.format}
        ]

    @cached_property
    def _sorted_mnemonics(self) -> list[str]:
        return list(self.records)

    def _matching(self, glob: str) -> Iterable[str]:
        prefix = _BEFORE_WILDCARD.findall(glob)[0]
        if prefix == glob:
            return [glob] if glob in self.records else []
        names = self._sorted_mnemonics
        starting = takewhile(lambda name: name.startswith(prefix), names[bisect_left(names, prefix) :])
        return filter(re.compile(fnmatch.translate(glob)).match, starting)

    def _modes_of_term(self, term: str) -> set[int]:
        if generations := re.fullmatch(r"GFX(\d+)(?:-GFX(\d+)|\+)", term):
            numbers = range(int(generations[1]), int(generations[2] or 99) + 1)
            return set().union(*(self._modes_of_term(f"GFX{number}") for number in numbers))
        return set(self._modes_by_term.get(term, ()))

    @cached_property
    def without_manual(self) -> dict[str, str]:
        """The processors of no known architecture, each with the most similar chip that has one."""
        processors = self.tables.processors if self.tables.target == "amdgpu" else []
        documented = [each for each in processors if each.architecture]
        unknown = (each for each in processors if documented and not self._chip_of(each).architecture)
        return {each.name: _most_like(each, documented).name for each in unknown}

    def _chip_of(self, processor: Processor) -> Processor:
        if not processor.is_generic:
            return processor
        return _most_like(processor, [each for each in self.tables.processors if not each.is_generic])

    @cached_property
    def _modes_by_term(self) -> dict[str | None, list[int]]:
        processors = {processor.name: processor for processor in self.tables.processors}
        renamed = [(row["name"], row["other_name"]) for row in read_table("renamed_names") if row["kind"] == "feature"]
        found = defaultdict(list)
        for index, mode in enumerate(self.tables.modes):
            processor = processors[mode.processor]
            nearest = self.without_manual.get(processor.name)
            like = processors[nearest] if nearest else self._chip_of(processor)
            features = set(processor.features or ())
            features.update(name for pair in renamed if not features.isdisjoint(pair) for name in pair)
            halves = "true16" if mode.true16 else "fake16"
            names = processor.name, processor.generation, like.generation, like.architecture, f"wave{mode.wave}", halves
            for term in {*names, *(f"+{feature}" for feature in features)}:
                found[term].append(index)
        return found

"""Follows the references between the tables of one target."""

import re
from collections.abc import Iterable

from isa_db.errors import IsadbError
from isa_db.sources.inc import registers, subtarget
from isa_db.sources.inc.document import DIFFERENT_BUILDS
from isa_db.sources.inc.facts import Facts, ListPart, RawMatchRow
from isa_db.sources.inc.formulas import respell
from isa_db.sources.inc.predicates import split_set
from isa_db.sources.parts import Layout, Operand, Slot
from isa_db.sources.records import MatchRow, Predicate, Record, Tables

_PredicateSets = dict[str, tuple[str, ...] | None]


def join(target: str, facts: Facts) -> tuple[Tables, list[str]]:
    """The target's tables, and notes on what had to stay unknown."""
    raw_rows = _distinct_match_rows(facts)
    set_names = {*facts.required_sets.values(), *(row.predicate_set for row, _ in raw_rows)}
    sets = {name: split_set(name, facts) for name in sorted(set_names)}
    if not raw_rows and not facts.predicates and not any(sets.values()):
        sets = dict.fromkeys(sets)  # only an assembler's predicates are listed, and this target has no assembler
    match_rows = [_match_row(row, variant, sets, facts) for row, variant in raw_rows]
    records = _records(facts, match_rows, sets)
    spellings = facts.feature_spellings()
    predicate_names = facts.predicates.union(*filter(None, sets.values()))
    predicates = [
        Predicate(name, respell(facts.formulas[name], spellings) if name in facts.formulas else None)
        for name in sorted(predicate_names)
    ]
    register_classes = registers.list_classes(facts)
    class_names = {register_class.name for register_class in register_classes}
    tables = Tables(
        target,
        _origin(facts),
        is_complete=len(facts.record_names) == facts.record_count == max(facts.record_names, default=0) + 1,
        features=list({feature.name: feature for feature in facts.features.values()}.values()),
        predicates=predicates,
        processors=list(facts.processors.values()),
        modes=subtarget.list_modes(facts),
        registers=registers.list_registers(facts),
        register_classes=register_classes,
        # The matcher calls a single register a class too.
        assembler_classes=[
            entry if entry.register_class in class_names else entry._replace(register_class=None)
            for entry in facts.assembler_classes
        ],
        records=records,
        match_rows=match_rows,
        aliases=facts.aliases,
    )
    if tables.is_complete and (stray := next((record for record in records if record.number is None), None)):
        raise IsadbError(f"{stray.name} is not in the list of all of {target}'s records; {DIFFERENT_BUILDS}")
    return tables, _notes(tables, facts, sets)


def _origin(facts: Facts) -> str:
    kinds = sorted({f"Gen{kind.removesuffix('Enums')}.inc" for kind in facts.whole_files})
    if not kinds:
        return "Excerpts of TableGen's generated files"
    return f"TableGen's {', '.join(kinds)}{', and excerpts' if facts.has_excerpts else ''}"


def _notes(tables: Tables, facts: Facts, sets: _PredicateSets) -> list[str]:
    notes = []
    if unsplit := [name for name, predicates in sets.items() if predicates is None]:
        notes.append(
            f"cannot tell where one predicate ends and the next starts in {_some(unsplit)}, so what those rows "
            "require stays unknown; add the file's FeatureBitsets table"
        )
    if unspelt := [each.name for each in tables.predicates if each.formula is None and each.name in facts.formulas]:
        notes.append(f"the formulas of {_some(unspelt)} stay unknown without the features of GenSubtargetInfo.inc")
    described = [record for record in tables.records if record.name in facts.descriptions]
    if lacking := [each.name for each in described if None in (each.operands, each.implicit_uses, each.implicit_defs)]:
        notes.append(f"{_some(lacking)}: the rows refer to lists of operands or implicit registers that are not given")
    return notes


def _some(names: list[str]) -> str:
    return f"{names[0][:100]} and {len(names) - 1:,} more" if len(names) > 1 else names[0][:100]


def _distinct_match_rows(facts: Facts) -> list[tuple[RawMatchRow, int | None]]:
    """One file may repeat a row, for several variants. A row that another file has given is the same row."""
    rows: list[tuple[RawMatchRow, int | None]] = []
    seen: set[RawMatchRow] = set()
    for matcher in sorted(facts.matchers, key=lambda matcher: not matcher.is_whole):
        rows += [(row, variant) for row, variant in matcher.rows if row not in seen]
        seen.update(row for row, _ in matcher.rows)
    return rows


def _match_row(row: RawMatchRow, variant: int | None, sets: _PredicateSets, facts: Facts) -> MatchRow:
    operands = facts.conversions.get(row.converter, {})
    if description := facts.descriptions.get(row.record):
        # A variadic record's further operands have no entry to point at.
        count = description.record.num_operands or 0
        operands = {slot: operand for slot, operand in operands.items() if operand < count}
    slots = tuple(Slot(name, operands.get(index)) for index, name in enumerate(row.classes))
    mnemonic = row.mnemonic.lower()  # the assembler ignores its case
    return MatchRow(mnemonic, row.record, slots, sets[row.predicate_set], variant)


def _records(facts: Facts, match_rows: list[MatchRow], sets: _PredicateSets) -> list[Record]:
    rows_by_record: dict[str, list[MatchRow]] = {}
    for row in match_rows:
        rows_by_record.setdefault(row.record, []).append(row)
    records = []
    for name in {**facts.descriptions, **facts.required_sets, **facts.base_encodings, **rows_by_record}:
        record = _described_record(name, facts)
        rows = rows_by_record.get(name, [])
        if name in facts.required_sets:
            predicates = sets[facts.required_sets[name]]
        else:
            # Rows differ where some are aliases, and then nothing tells which is the record's own.
            required = {row.predicates for row in rows}
            predicates = required.pop() if len(required) == 1 else None
        base = facts.base_encodings.get(name)
        records.append(
            record._replace(
                number=facts.record_numbers.get(name),
                mnemonic=_own_mnemonic(name, (row.mnemonic for row in rows)),
                predicates=predicates,
                layout=None if base is None else Layout(record.size or None, base),
            )
        )
    return sorted(records, key=lambda record: (record.number is None, record.number or 0, record.name))


def _described_record(name: str, facts: Facts) -> Record:
    description = facts.descriptions.get(name)
    if not description:
        return Record(name)
    operands: tuple[Operand, ...] | None = ()
    if description.operands is not None:
        operands = facts.operand_lists.get(description.operands)
    if operands is None or len(operands) != description.record.num_operands:
        operands = None
    elif names := facts.operand_names.get(name):
        operands = tuple(Operand(names.get(index), *operand[1:]) for index, operand in enumerate(operands))
    return description.record._replace(
        operands=operands,
        implicit_uses=_implicit_registers(description.uses, facts),
        implicit_defs=_implicit_registers(description.defs, facts),
    )


def _implicit_registers(part: ListPart | None, facts: Facts) -> tuple[str, ...] | None:
    if part is None:
        return ()
    names = facts.register_lists.get(part.key)
    if names is None or part.length not in (None, len(names)):
        return None
    return names[part.start : part.stop]


def _own_mnemonic(record: str, mnemonics: Iterable[str]) -> str | None:
    """Among several, the others being aliases, it is the longest that the record's name starts with."""
    spellings = set(mnemonics) - {""}
    # AMDGPU's compares have rows both with and without the suffix of their encoding.
    candidates = sorted(spellings - {f"{each}{suffix}" for each in spellings for suffix in ("_e32", "_e64")})
    if len(candidates) > 1:
        candidates = [mnemonic for mnemonic in candidates if _letters(record).startswith(_letters(mnemonic))]
    return max(candidates, key=len, default=None)


def _letters(name: str) -> str:
    return re.sub(r"[._]", "", name.lower())

"""Which modes of which processors have each record."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from isa_db.sources.llvm.amdgpu.facts import sibling_name
from isa_db.sources.llvm.amdgpu.match_table import RawRow
from isa_db.sources.llvm.tables import RawTarget, use_mode
from isa_db.sources.records import Mode, Record, Tables


def has_decoder(mode: Mode) -> bool:
    return not mode.processor.startswith(("gfx6", "gfx7"))


def holding_predicates(raw: RawTarget, modes: list[Mode]) -> list[frozenset[int]]:
    answers = raw.ask(line for mode in modes for line in (use_mode(mode), "predicates"))
    return [frozenset(answer) for answer in answers[1::2]]


def add_modes(records: list[Record], rows: list[RawRow], holding: list[frozenset[int]]) -> list[Record]:
    """A mode has a record whose predicates hold there, unless an earlier row always matches the same text first."""
    winners: dict[frozenset[int], set[int]] = {}
    for predicates in set(holding):
        first: dict[tuple[str, int, tuple[int, ...]], int] = {}
        for row in rows:
            if predicates.issuperset(row.predicates):
                first.setdefault((row.mnemonic, row.variant, row.classes), row.record)
        winners[predicates] = set(first.values())
    modes = defaultdict(list)
    for index, predicates in enumerate(holding):
        for number in winners[predicates]:
            modes[records[number].name].append(index)
    return [record._replace(modes=tuple(modes[record.name] or modes[sibling_name(record)])) for record in records]


def ask_at_home(
    raw: RawTarget, tables: Tables, records: Iterable[Record], question: Callable[[Record, Mode], str]
) -> dict[str, Any]:
    """Asks about each record on a mode that has it."""
    by_home = defaultdict(list)
    for record in records:
        by_home[home_mode(tables, record)].append(record)
    questions, names = [], []
    for mode, residents in by_home.items():
        questions += [use_mode(mode), *(question(record, mode) for record in residents)]
        names += ["", *(record.name for record in residents)]
    return {name: answer for name, answer in zip(names, raw.ask(questions), strict=True) if name}


def home_mode(tables: Tables, record: Record) -> Mode:
    """The first mode that has the record, preferring one that LLVM can decode."""
    modes = [tables.modes[index] for index in record.modes or ()]
    return next((mode for mode in modes if has_decoder(mode)), modes[0])


def consult_decoder(raw: RawTarget, tables: Tables, sample_bytes: dict[str, str]) -> list[Record]:
    """Marks the records that LLVM's decoder never picks, and keeps a record without a match row only where it does."""
    residents = defaultdict(list)
    for record in tables.records:
        # The decoder picks these variants by the values of their modifiers, which one sample cannot show.
        if not {"image", "sized_by_format"} & dict(record.facts).keys():
            for index in record.modes or ():
                if has_decoder(tables.modes[index]):
                    residents[index].append(record)
    questions = (
        line
        for index, records in sorted(residents.items())
        for line in (use_mode(tables.modes[index]), "decode " + " ".join(sample_bytes[each.name] for each in records))
    )
    decoded_on: dict[int | None, list[int]] = {each.number: [] for records in residents.values() for each in records}
    for index, answer in zip(sorted(residents), raw.ask(questions)[1::2], strict=True):
        for number in set(answer) & decoded_on.keys():
            decoded_on[number].append(index)

    def correct(record: Record) -> Record:
        if record.predicates is None:
            return record._replace(modes=tuple(decoded_on[record.number]))
        if decoded_on[record.number]:
            return record
        return record._replace(facts=tuple(sorted([*record.facts, ("assembler_only", 1)])))

    return [correct(record) if record.number in decoded_on else record for record in tables.records]

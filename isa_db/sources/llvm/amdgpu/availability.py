"""Which modes of which processors have each record."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from isa_db.sources.definitions import Mode
from isa_db.sources.llvm.amdgpu.facts import sibling_name
from isa_db.sources.llvm.amdgpu.match_table import RawRow
from isa_db.sources.llvm.raw import RawTarget, use_mode
from isa_db.sources.records import Record, Tables


def has_decoder(mode: Mode) -> bool:
    return not mode.processor.startswith(("gfx6", "gfx7"))


def _holding_predicates(raw: RawTarget, modes: list[Mode]) -> list[frozenset[int]]:
    return list(map(frozenset, raw.ask_in_modes((mode, "predicates") for mode in modes)))


def add_modes(raw: RawTarget, tables: Tables, rows: list[RawRow]) -> list[Record]:
    """A mode has a record whose predicates hold there, unless an earlier row always matches the same text first."""
    records, holding = tables.records, _holding_predicates(raw, tables.modes)
    features = {each.name: {f"needs {name}" for name in each.features or ()} for each in tables.processors}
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
            needs = {fact for fact, _ in records[number].facts if fact.startswith("needs ")}
            if needs <= features[tables.modes[index].processor]:
                modes[records[number].name].append(index)
    return [record._replace(modes=tuple(modes[record.name] or modes[sibling_name(record)])) for record in records]


def modes_of_rows(raw: RawTarget, tables: Tables, rows: list[RawRow]) -> Iterator[tuple[RawRow, set[int]]]:
    """The rows that spell their record's mnemonic another way, each with the modes that take it."""
    holding = _holding_predicates(raw, tables.modes)
    for row in rows:
        record = tables.records[row.record]
        if row.mnemonic != record.mnemonic:
            yield row, {index for index in record.modes or () if holding[index].issuperset(row.predicates)}


def prefer_twins_without_m0(tables: Tables) -> list[Record]:
    """GFX8 and GFX9 share the bits of a DS instruction, but only GFX8 reads M0 for it.

    LLVM has a record for each. Its compiler picks the right one, and its assembler and decoder always that of GFX8.
    """
    later = {each.name for each in tables.processors if "gfx9-insts" in (each.features or ())}
    records = {record.name: record for record in tables.records}
    for twin in tables.records:
        first = records.get(twin.name.replace("_vi_gfx9", "_vi"), twin)
        if first is not twin and not twin.modes:
            modes = tuple(index for index in first.modes or () if tables.modes[index].processor in later)
            records[first.name] = first._replace(
                modes=tuple(index for index in first.modes or () if index not in modes)
            )
            records[twin.name] = twin._replace(
                modes=modes, format=first.format, opcode=first.opcode, layout=first.layout
            )
    return list(records.values())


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
    """Corrects the records' modes by what LLVM's decoder makes of their bytes, and marks those that it never picks."""
    # The decoder picks among these variants by the values of their modifiers, which one sample cannot show.
    judged = [
        each
        for each in tables.records
        if each.name in sample_bytes and not {"image", "sized_by_format"} & dict(each.facts).keys()
    ]
    residents = defaultdict(list)
    for record in judged:
        for index in record.modes or ():
            if has_decoder(tables.modes[index]):
                residents[index].append(record.name)
    questions = (
        (tables.modes[index], "decode " + " ".join(sample_bytes[name] for name in names))
        for index, names in residents.items()
    )
    readings: dict[str, dict[int, Record | None]] = defaultdict(dict)
    for (index, names), numbers in zip(residents.items(), raw.ask_in_modes(questions), strict=True):
        for name, number in zip(names, numbers, strict=True):
            readings[name][index] = tables.records[number] if number >= 0 else None
    corrected = {record.name: _correct(record, readings[record.name]) for record in judged}
    return [corrected.get(record.name, record) for record in tables.records]


def _correct(record: Record, readings: dict[int, Record | None]) -> Record:
    picked_on = tuple(sorted(index for index, reading in readings.items() if reading and reading.name == record.name))
    if record.predicates is None:  # without a match row, only the decoder can reach it
        return record._replace(modes=picked_on)
    if not picked_on:
        return record._replace(facts=tuple(sorted([*record.facts, ("assembler_only", 1)]))) if readings else record
    # A record of another encoding family can pass its predicates where its bits mean another instruction.
    foreign = {index for index, reading in readings.items() if not reading or reading.mnemonic != record.mnemonic}
    return record._replace(modes=tuple(index for index in record.modes or () if index not in foreign))

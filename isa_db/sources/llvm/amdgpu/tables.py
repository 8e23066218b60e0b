"""Puts AMDGPU's tables together."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from isa_db.sources.curated.scope import RuleScope
from isa_db.sources.definitions import Mode
from isa_db.sources.llvm.amdgpu import availability, facts, processors, symbols
from isa_db.sources.llvm.amdgpu.curated import name_by_witness, note_gap, read_curated
from isa_db.sources.llvm.amdgpu.layouts import LayoutFinder, list_formats
from isa_db.sources.llvm.amdgpu.match_table import RawRow, read_constants, read_match_rows
from isa_db.sources.llvm.amdgpu.predicates import name_predicates
from isa_db.sources.llvm.amdgpu.samples import Samples, add_register_texts
from isa_db.sources.llvm.amdgpu.syntax import PrintedSample, UnknownSyntaxError
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.llvm.tables import COMMON_OPERAND_TYPES, read_common_tables
from isa_db.sources.parts import AssemblerClass, Slot
from isa_db.sources.records import Latency, MatchRow, Predicate, Record, Tables
from isa_db.tsv import Row, read_table

_CYCLES_PER_PASS = 4


def read_amdgpu(raw: RawTarget, progress: Callable[[str], None]) -> Tables:
    progress("records and registers")
    tables = read_common_tables(raw, "amdgpu", processors.list_modes(raw), _operand_types(raw))
    tables.processors = processors.describe_processors(raw, tables.processors)
    tables.registers = add_register_texts(raw, tables)
    tables.target_flags = facts.name_target_flags(raw, tables.records)
    tables.records = facts.add_facts(raw, tables.records)

    progress("match rows and predicates")
    parser = raw.llvm.object_file("libLLVMAMDGPUAsmParser.a", "AMDGPUAsmParser.cpp.o")
    rows = read_match_rows(read_constants(parser), raw.llvm.release.match_row, len(tables.records))
    predicates = name_predicates(raw, rows, [frozenset(each.features or ()) for each in tables.processors])
    tables.predicates = [predicates[number] for number in sorted(predicates)]
    tables.records = availability.add_modes(raw, tables, rows)

    progress("syntax")
    samples = Samples(tables)
    _add_syntax(raw, tables, rows, predicates, samples)

    progress("bit layouts")
    present = [record for record in tables.records if record.modes and record.syntax is not None]
    encoded = availability.ask_at_home(raw, tables, present, _about_sample("encode", samples))
    sample_bytes = {name: answer[0] for name, answer in encoded.items() if answer}
    unencoded = (name for name in encoded if name not in sample_bytes)
    note_gap("amdgpu/formats.tsv", "cannot place these records, since LLVM crashes on encoding them", unencoded)
    tables.records = availability.consult_decoder(raw, tables, sample_bytes)
    tables.formats = list_formats(raw, tables)
    tables.records = LayoutFinder(raw, tables, samples).add_layouts(sample_bytes)
    tables.records = availability.prefer_twins_without_m0(tables)
    tables.latencies = _in_cycles(tables)

    progress("symbolic values and aliases")
    tables.symbols = symbols.find_symbols(raw, tables)
    tables.counters = symbols.find_counters(raw, tables)
    tables.aliases = symbols.find_aliases(raw, tables, _alias_candidates(raw, tables, symbols.strings_of(parser)))
    tables.aliases += symbols.aliases_among_rows(tables, availability.modes_of_rows(raw, tables, rows))
    _note_unknown_mnemonics(tables)
    return tables


def _note_unknown_mnemonics(tables: Tables) -> None:
    scope = RuleScope(tables)
    known = {row["mnemonic"] for row in scope.every_rule(read_table("summaries"))}
    unknown = (mnemonic for mnemonic in scope.records if mnemonic not in known)
    note_gap("summaries", "has no row for these mnemonics, so what they do is unknown", unknown)


def _in_cycles(tables: Tables) -> list[Latency]:
    """LLVM's scheduling model counts the latency of an MFMA in passes."""
    matrix_classes = {each.sched_class for each in tables.records if "counts_passes" in dict(each.facts)}
    return [
        each._replace(cycles=each.cycles * _CYCLES_PER_PASS) if each.sched_class in matrix_classes else each
        for each in tables.latencies
    ]


def _about_sample(verb: str, samples: Samples) -> Callable[[Record, Mode], str]:
    return lambda record, mode: f"{verb} {record.number} {' '.join(samples.operands(record, mode)[0])}"


def _operand_types(raw: RawTarget) -> dict[int, str]:
    numbers = {record.name: [operand.type for operand in record.operands] for record in raw.records}
    named = name_by_witness(raw, "operand_types", numbers)
    types = COMMON_OPERAND_TYPES | {number: row["name"] for number, row in named.items()}
    unnamed = (name for name, each in numbers.items() if any(number not in types for number in each))
    note_gap("amdgpu/operand_types.tsv", "lacks the type of an operand of these records, so it is unknown", unnamed)
    return types


def _add_syntax(
    raw: RawTarget, tables: Tables, rows: list[RawRow], predicates: Mapping[int, Predicate], samples: Samples
) -> None:
    rows_of = defaultdict(list)
    for row in rows:
        rows_of[tables.records[row.record].name].append(row)
    witnesses = {name: list(each[0].classes) for name, each in rows_of.items()}
    classes = name_by_witness(raw, "assembler_classes", witnesses)
    unreadable: dict[str, None] = {}

    def classes_of(row: RawRow) -> list[Row]:
        return [classes.get(number) or {"name": f"class{number}", "kind": ""} for number in row.classes]

    # A record that no GPU picks still prints, on any GPU.
    real = [each._replace(modes=each.modes or (0,)) for each in tables.records if not each.is_pseudo]
    texts = availability.ask_at_home(raw, tables, real, _about_sample("print", samples))
    printed = {
        each.name: PrintedSample(
            each, texts[each.name] or "", samples.operands(each, availability.home_mode(tables, each))[1]
        )
        for each in real
    }

    def predicate_names(numbers: frozenset[int]) -> tuple[str, ...]:
        return tuple(predicates[number].name for number in sorted(numbers))

    for row in rows:
        name = tables.records[row.record].name
        try:
            slots = printed[name].link(classes_of(row))
        except UnknownSyntaxError:
            slots = tuple(Slot(each["name"], None) for each in classes_of(row))
            unreadable[name] = None
        tables.match_rows.append(
            MatchRow(row.mnemonic, name, slots, predicate_names(frozenset(row.predicates)), row.variant)
        )

    wave_sizes = {number for number, each in predicates.items() if each.name.startswith("isWave")}

    def describe(record: Record) -> Record:
        sample, own_rows = printed[record.name], rows_of.get(record.name)
        mnemonic = symbols.ENCODING_SUFFIX.sub("", sample.name)
        model = record.name if own_rows else facts.sibling_name(record)
        syntax = None
        if model in rows_of and model not in unreadable:
            fullest = max(rows_of[model], key=lambda row: (row.mnemonic == mnemonic, len(row.classes)))
            syntax = sample.printed_slots(classes_of(fullest))
        else:
            unreadable[record.name] = None
        return record._replace(
            mnemonic=mnemonic or (own_rows[0].mnemonic if own_rows else None),
            printed_name=sample.name or None,
            syntax=syntax,
            predicates=predicate_names(_own_predicates(own_rows, wave_sizes)) if own_rows else None,
        )

    tables.records = [describe(record) if record.name in printed else record for record in tables.records]
    _add_assembler_classes(tables, classes)
    note_gap("amdgpu/assembler_classes.tsv", "lacks the syntax of these records, so they cannot be encoded", unreadable)


def _add_assembler_classes(tables: Tables, classes: Mapping[int, Row]) -> None:
    """A class admits the registers of the operand that it fills in its witness."""
    records = {record.name: record for record in tables.records}
    slots_of = {row.record: row.slots for row in reversed(tables.match_rows)}
    for number in sorted(classes):
        witness = classes[number]["record"]
        operand = slots_of[witness][int(classes[number]["position"])].operand
        register_class = None if operand is None else (records[witness].operands or ())[operand].register_class
        tables.assembler_classes.append(_assembler_class(classes[number], register_class))


def _own_predicates(rows: list[RawRow], wave_sizes: set[int]) -> frozenset[int]:
    """The rows of aliases add a wave size to the record's own predicates, or leave some of them out."""
    needs = [frozenset(row.predicates) for row in rows]
    for_any_wave = [each for each in needs if each.isdisjoint(wave_sizes)]
    return max(for_any_wave, key=len) if for_any_wave else frozenset.intersection(*needs)


def _assembler_class(row: Row, register_class: str | None) -> AssemblerClass:
    return AssemblerClass(
        row["name"],
        row["kind"],
        row["keyword"] or None,
        register_class,
        row["value_type"] or None,
        row["constants"] or None,
        row["modifiers"] or None,
        bool(row["optional"]),
        row["description"] or None,
        is_llvm_name=not row["ours"],
    )


def _alias_candidates(raw: RawTarget, tables: Tables, strings: list[str]) -> Iterator[str]:
    """The assembler's strings, the names of records, and other spellings that AMD's manuals use for a mnemonic."""
    names = {each for each in strings if re.fullmatch(r"[a-z]+(_[a-z0-9]+)+", each)}
    names.update(re.sub(r"_[a-z].*", "", record.name).lower() for record in tables.records if record.name[0] in "SVD")
    names.update(row.mnemonic for row in tables.match_rows)
    yield from names
    for row in read_curated(raw, "respellings"):
        yield from (re.sub(row["pattern"], row["replacement"], name) for name in names)

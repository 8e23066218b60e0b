"""Puts AMDGPU's tables together."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping

from isa_db.errors import IsadbError
from isa_db.sources.llvm.amdgpu import availability, facts, processors, symbols
from isa_db.sources.llvm.amdgpu.curated import name_by_witness, read_curated
from isa_db.sources.llvm.amdgpu.layouts import LayoutFinder, list_formats
from isa_db.sources.llvm.amdgpu.match_table import RawRow, read_match_rows, read_object
from isa_db.sources.llvm.amdgpu.predicates import name_predicates
from isa_db.sources.llvm.amdgpu.samples import Samples, add_register_texts
from isa_db.sources.llvm.amdgpu.syntax import PrintedSample
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.llvm.tables import COMMON_OPERAND_TYPES, read_common_tables
from isa_db.sources.parts import AssemblerClass
from isa_db.sources.records import Latency, MatchRow, Mode, Predicate, Record, Tables
from isa_db.tsv import Row

_CYCLES_PER_PASS = 4


def read_amdgpu(raw: RawTarget, progress: Callable[[str], None]) -> Tables:
    progress("records and registers")
    tables = read_common_tables(raw, "amdgpu", processors.list_modes(raw), _operand_types(raw))
    tables.processors = processors.describe_processors(raw, tables.processors)
    tables.registers = add_register_texts(raw, tables)
    tables.target_flags = facts.name_target_flags(tables.records)
    tables.records = facts.add_facts(raw, tables.records)

    progress("match rows and predicates")
    sections = read_object(raw.llvm, "libLLVMAMDGPUAsmParser.a", "AMDGPUAsmParser.cpp.o")
    rows = read_match_rows(sections, len(tables.records))
    predicates = name_predicates(raw, rows, [frozenset(each.features or ()) for each in tables.processors])
    tables.predicates = [predicates[number] for number in sorted(predicates)]
    tables.records = availability.add_modes(raw, tables, rows)

    progress("syntax")
    samples = Samples(tables)
    _add_syntax(raw, tables, rows, predicates, samples)

    progress("bit layouts")
    present = [record for record in tables.records if record.modes]
    encoded = availability.ask_at_home(raw, tables, present, _about_sample("encode", samples))
    sample_bytes = {name: answer[0] for name, answer in encoded.items()}
    tables.records = availability.consult_decoder(raw, tables, sample_bytes)
    tables.formats = list_formats(tables)
    tables.records = LayoutFinder(raw, tables, samples).add_layouts(sample_bytes)
    tables.records = availability.prefer_twins_without_m0(tables)
    tables.latencies = _in_cycles(tables)

    progress("symbolic values and aliases")
    tables.symbols = symbols.find_symbols(raw, tables)
    tables.counters = symbols.find_counters(raw, tables)
    tables.aliases = symbols.find_aliases(raw, tables, _alias_candidates(tables, symbols.strings_of(sections)))
    tables.aliases += symbols.aliases_among_rows(tables, availability.modes_of_rows(raw, tables, rows))
    return tables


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
    used = {number for each in numbers.values() for number in each} - COMMON_OPERAND_TYPES.keys()
    named = name_by_witness("operand_types", numbers, used)
    return COMMON_OPERAND_TYPES | {number: row["name"] for number, row in named.items()}


def _add_syntax(
    raw: RawTarget, tables: Tables, rows: list[RawRow], predicates: Mapping[int, Predicate], samples: Samples
) -> None:
    rows_of = defaultdict(list)
    for row in rows:
        rows_of[tables.records[row.record].name].append(row)
    witnesses = {name: list(each[0].classes) for name, each in rows_of.items()}
    classes = name_by_witness("assembler_classes", witnesses, (number for row in rows for number in row.classes))

    # A record that no GPU picks still prints, on any GPU.
    real = [each._replace(modes=each.modes or (0,)) for each in tables.records if not each.is_pseudo]
    texts = availability.ask_at_home(raw, tables, real, _about_sample("print", samples))
    printed = {
        each.name: PrintedSample(
            each, texts[each.name], samples.operands(each, availability.home_mode(tables, each))[1]
        )
        for each in real
    }

    def predicate_names(numbers: frozenset[int]) -> tuple[str, ...]:
        return tuple(predicates[number].name for number in sorted(numbers))

    for row in rows:
        name = tables.records[row.record].name
        slots = printed[name].link([classes[number] for number in row.classes])
        tables.match_rows.append(
            MatchRow(row.mnemonic, name, slots, predicate_names(frozenset(row.predicates)), row.variant)
        )

    wave_sizes = {number for number, each in predicates.items() if each.name.startswith("isWave")}

    def describe(record: Record) -> Record:
        sample, own_rows = printed[record.name], rows_of.get(record.name)
        mnemonic = symbols.ENCODING_SUFFIX.sub("", sample.name)
        if not (model_rows := own_rows or rows_of.get(facts.sibling_name(record))):
            raise IsadbError(f"{record.name} has no match row, and no sibling with one")
        fullest = max(model_rows, key=lambda row: (row.mnemonic == mnemonic, len(row.classes)))
        return record._replace(
            mnemonic=mnemonic,
            printed_name=sample.name,
            syntax=sample.printed_slots([classes[number] for number in fullest.classes]),
            predicates=predicate_names(_own_predicates(own_rows, wave_sizes)) if own_rows else None,
        )

    tables.records = [describe(record) if record.name in printed else record for record in tables.records]
    _add_assembler_classes(tables, classes)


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


def _alias_candidates(tables: Tables, strings: list[str]) -> Iterator[str]:
    """The assembler's strings, the names of records, and other spellings that AMD's manuals use for a mnemonic."""
    names = {each for each in strings if re.fullmatch(r"[a-z]+(_[a-z0-9]+)+", each)}
    names.update(re.sub(r"_[a-z].*", "", record.name).lower() for record in tables.records if record.name[0] in "SVD")
    names.update(row.mnemonic for row in tables.match_rows)
    yield from names
    for row in read_curated("respellings"):
        yield from (re.sub(row["pattern"], row["replacement"], name) for name in names)

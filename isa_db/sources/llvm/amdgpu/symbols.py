"""Symbolic values and aliases, found by trying names on the assembler of every processor."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from isa_db.sources.curated.scope import RuleScope, expand_braces
from isa_db.sources.llvm.amdgpu.curated import read_curated
from isa_db.sources.llvm.amdgpu.match_table import RawRow, read_only_data
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.records import Alias, Counter, Symbol, Tables

ENCODING_SUFFIX = re.compile(r"(_e32|_e64|_e64_dpp|_dpp|_sdwa)$")
_SPLIT_FORMATS = {"data_format", "number_format"}


class _Assembled(NamedTuple):
    text: str
    word: int
    numbers: dict[str | None, int]  # by role


def strings_of(object_file: bytes) -> list[str]:
    return sorted({each.decode() for each in re.findall(rb"\w{3,}", read_only_data(object_file))})


def _assemble(raw: RawTarget, tables: Tables, processor: str, lines: list[str]) -> dict[str, _Assembled]:
    """The lines that the processor takes without a fixup."""
    answers = raw.ask([f"use {processor}", *(f"assemble {line}" for line in lines)])[1:]
    taken = {}
    for line, answer in zip(lines, answers, strict=True):
        if answer:
            text, encoded, record, values = answer
            pairs = zip(tables.records[record].operands or (), values, strict=False)
            numbers = {operand.name: value for operand, value in pairs if value is not None}
            taken[line] = _Assembled(text, int.from_bytes(bytes.fromhex(encoded), "little"), numbers)
    return taken


def _modes_by_processor(tables: Tables) -> dict[str, list[int]]:
    modes = defaultdict(list)
    for index, mode in enumerate(tables.modes):
        modes[mode.processor].append(index)
    return modes


def find_symbols(raw: RawTarget, tables: Tables) -> list[Symbol]:
    strings = strings_of(raw.llvm.object_file("libLLVMAMDGPUUtils.a", "AMDGPUAsmUtils.cpp.o"))

    def names(patterns: str) -> Iterator[str]:
        for pattern in patterns.split():
            yield from (
                (each for each in strings if fnmatchcase(each, pattern)) if "*" in pattern else expand_braces(pattern)
            )

    trials = [
        (row, name, row["line"].format(name)) for row in read_curated(raw, "symbols") for name in names(row["names"])
    ]
    (dimensions,) = raw.ask(["dimensions"])
    found: dict[tuple[str, str, int, bool], set[int]] = defaultdict(set)
    for processor, modes in _modes_by_processor(tables).items():
        taken = _assemble(raw, tables, processor, [line for _, _, line in trials])
        has_unified_formats = any("BUF_FMT_" in each.text for each in taken.values())
        for row, name, line in trials:
            # With unified formats, the two halves of a split format have no values of their own.
            if line not in taken or (has_unified_formats and row["kind"] in _SPLIT_FORMATS):
                continue
            text, word, numbers = taken[line]
            mask = int(row["mask"], 16)
            value = (numbers.get(row["role"], word) & mask) // (mask & -mask)
            is_printed = bool(re.search(rf"\b{name}\b", text)) or row["kind"] == "version"
            found[row["kind"], name, value, is_printed].update(modes)
            if row["kind"] == "dim" and is_printed:
                coordinates, gradients, is_msaa = bytes.fromhex(dimensions[value])[4:7]
                for kind, count in (("coordinates", coordinates), ("gradients", gradients), ("msaa", is_msaa)):
                    found[f"dim_{kind}", name, count, True].update(modes)
    return [Symbol(*key[:3], tuple(sorted(modes)), key[3]) for key, modes in found.items()]


def find_counters(raw: RawTarget, tables: Tables) -> list[Counter]:
    """A counter's bits are those in which two lines differ. Of two rows for one name, the later wins where it can."""
    rows = read_curated(raw, "counters")
    found: dict[tuple[int, str, str, int], list[int]] = defaultdict(list)
    for processor, modes in _modes_by_processor(tables).items():
        taken = _assemble(raw, tables, processor, [row[column] for row in rows for column in ("one line", "another")])
        masks = {
            (row["kind"], row["name"]): (position, taken[row["one line"]].word ^ taken[row["another"]].word)
            for position, row in enumerate(rows)
            if row["one line"] in taken and row["another"] in taken
        }
        for (kind, name), (position, mask) in masks.items():
            found[position, kind, name, mask] += modes
    return [Counter(*key[1:], tuple(modes)) for key, modes in sorted(found.items())]


def find_aliases(raw: RawTarget, tables: Tables, candidates: Iterable[str]) -> list[Alias]:
    """Aliases are code in LLVM, not a table, so each candidate is put to the assembler."""
    mnemonics = {row.mnemonic for row in tables.match_rows}
    names = sorted(name for name in {*candidates, *mnemonics} if not ENCODING_SUFFIX.search(name))
    answers = raw.ask_in_modes((mode, f"rename {' '.join(names)}") for mode in tables.modes)
    found = defaultdict(list)
    for index, tokens in enumerate(answers):
        for name, token in zip(names, tokens, strict=True):
            mnemonic = token.strip("'")
            if mnemonic != name and mnemonic in mnemonics:
                found[name, mnemonic].append(index)
    aliases = [Alias(name, mnemonic, tuple(modes)) for (name, mnemonic), modes in sorted(found.items())]
    scope = RuleScope(tables)
    for row in read_curated(raw, "retired_aliases"):
        modes = tuple(sorted(scope.modes(row["gpus"])))
        aliases.append(Alias(row["name"], row["mnemonic"], modes, is_retired=True))
    return aliases


def aliases_among_rows(tables: Tables, rows: Iterable[tuple[RawRow, set[int]]]) -> list[Alias]:
    """Other aliases are rows of the match table, under a mnemonic that is not their record's."""
    found: dict[tuple[str, str], set[int]] = defaultdict(set)
    for row, modes in rows:
        if not ENCODING_SUFFIX.search(row.mnemonic):
            found[row.mnemonic, tables.records[row.record].mnemonic or ""] |= modes
    for alias in tables.aliases:
        found[alias.name, alias.mnemonic].difference_update(alias.modes or ())
    return [Alias(*names, tuple(sorted(modes))) for names, modes in sorted(found.items()) if modes]

"""Operand roles, links from real records to pseudos, and the facts that the codec's rules are keyed on."""

import re
import struct
from fnmatch import translate
from typing import Any

from isa_db.sources.llvm.amdgpu.curated import name_by_witness, note_gap, read_curated
from isa_db.sources.llvm.raw import RawTarget
from isa_db.sources.records import Record, TargetFlag
from isa_db.tsv import Row

_IMAGE_FACTS = ("data_words", "address_words")
_IMAGE_OPERATION_FACTS = ("extra_words", "gradients", "g16", "coordinates", "lod", "msaa", "bvh", "a16")
# What the names of decoder-only and relaxation records add to those of the records they copy.
_VARIANT_MARK = re.compile(r"_NORTN|_format$|_pad_s_nop")
_DPP_MARK = re.compile(r"_dpp8?(_w32|_w64)?(?=_gfx|_vi)")


def sibling_name(record: Record) -> str:
    """For a variant that the assembler does not know, the name of the record that it does know."""
    return _VARIANT_MARK.sub("", record.name).replace("_alt_gfx9", "_vi")


def _records_of(row: Row) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, row["records"].split())))


def name_target_flags(raw: RawTarget, records: list[Record]) -> list[TargetFlag]:
    """A flag is the only bit that is set in all of some records and clear in all of some others."""
    ts_flags = {record.name: record.ts_flags or 0 for record in records}
    flags, idle = [], []
    for row in read_curated(raw, "target_flags"):
        bits = (1 << 64) - 1
        for name in row["set_in"].split():
            bits &= ts_flags.get(name, 0)
        for name in row["clear_in"].split():
            bits &= ~ts_flags.get(name, 0)
        if bits.bit_count() == 1:
            flags.append(TargetFlag(row["name"], bits.bit_length() - 1))
        else:
            idle.append(row["name"])
    note_gap("amdgpu/target_flags.tsv", "has rows whose witnesses do not leave one bit", idle)
    named = sum({1 << flag.bit for flag in flags})
    unnamed = (name for name, bits in ts_flags.items() if bits & ~named)
    note_gap("amdgpu/target_flags.tsv", "lacks a flag of these records, so it has no name", unnamed)
    return flags


def add_facts(raw: RawTarget, records: list[Record]) -> list[Record]:
    release = raw.llvm.release
    (answers,) = raw.ask([f"facts {release.encoding_families}"])
    records = _add_roles(raw, _add_pseudos(records, answers), [answer[0] for answer in answers])
    traits = [(row["fact"], _records_of(row)) for row in read_curated(raw, "traits")]
    described = []
    for record, (*_, image, operation, is_buffer) in zip(records, answers, strict=True):
        facts = {fact: 1 for fact, names in traits if names.match(record.name)}
        facts["scalar_buffer"] = int(is_buffer)
        if image:
            facts.update(_unpack(release.image, image, _IMAGE_FACTS), image=1)
            facts.update(_unpack(release.image_operation, operation, _IMAGE_OPERATION_FACTS))
        described.append(record._replace(facts=tuple(sorted(item for item in facts.items() if item[1]))))
    return described


def _unpack(layout: str, structure: str, names: tuple[str, ...]) -> dict[str, int]:
    return dict(zip(names, struct.unpack_from(layout, bytes.fromhex(structure)), strict=True))


def _add_pseudos(records: list[Record], answers: list[Any]) -> list[Record]:
    pseudos: dict[str, str] = {}
    for record, (_, reals, components, *_) in zip(records, answers, strict=True):
        for real in reals:
            if 0 <= real < len(records):
                pseudos.setdefault(records[real].name, record.name)
        if components:
            pseudos[record.name] = records[components[0]].name
    all_pseudos = {record.name for record in records if record.is_pseudo}

    def find(record: Record) -> str | None:
        # A DPP record without a pseudo of its own borrows that of its DPP16 form or of its plain form.
        bases = [_DPP_MARK.sub(form, record.name) for form in ("_dpp", "", "_e32")]
        bases.append(re.sub(r"_w32|_w64", "", record.name))
        found = next((pseudos[name] for name in (record.name, sibling_name(record), *bases) if name in pseudos), None)
        return found if found in all_pseudos else None

    return [record._replace(pseudo=find(record)) for record in records]


def _add_roles(raw: RawTarget, records: list[Record], numbers: list[list[int]]) -> list[Record]:
    no_role = max(number for each in numbers for number in each)
    by_name = {record.name: each for record, each in zip(records, numbers, strict=True)}
    roles = {number: row["name"] for number, row in name_by_witness(raw, "roles", by_name).items()}
    known = {*roles, no_role}
    unnamed = (name for name, each in by_name.items() if not known.issuperset(each))
    note_gap("amdgpu/roles.tsv", "lacks the role of an operand of these records, so it has no name", unnamed)
    our_roles = [(_records_of(row), row["roles"].split()) for row in read_curated(raw, "missing_roles")]
    named = []
    for record, own in zip(records, numbers, strict=True):
        # Some real records leave the naming to their pseudo, whose operand list they copy.
        inherited = by_name[record.pseudo] if record.pseudo else own
        names = list(map(roles.get, inherited if no_role in own and len(inherited) == len(own) else own))
        if not any(names):
            names = next((list(ours) for found, ours in our_roles if found.match(record.name)), names)
        pairs = zip(record.operands or (), names, strict=True)
        named.append(record._replace(operands=tuple(operand._replace(name=name) for operand, name in pairs)))
    return named

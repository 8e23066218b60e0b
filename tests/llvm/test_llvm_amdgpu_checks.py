"""Extraction stops at a match table of another layout, and at anything that the curated tables leave unnamed."""

import struct
from types import SimpleNamespace

import pytest

from isa_db.errors import IsadbError
from isa_db.sources.llvm.amdgpu import curated, facts, predicates, processors
from isa_db.sources.llvm.amdgpu.match_table import RawRow, read_match_rows
from isa_db.sources.records import Clause, Predicate, Record, TargetFlag


def row(mnemonic=0, record=1, predicate_set=1):
    return struct.pack("<30H", mnemonic, record, 0, predicate_set, 7, 9, *[0] * 24)


def sections(**changes):
    tables = {
        "MnemonicTable": b"\x03add\x03sub",
        "FeatureBitsets": bytes(48) + (0b101).to_bytes(48, "little"),
        **{f"MatchTable{variant}": b"" for variant in range(6)},
        "MatchTable2": row() + row(4, 0, 0),
        **changes,
    }
    return {f".rodata._ZL{len(name)}{name}": data for name, data in tables.items() if data is not None}


def test_match_rows():
    assert read_match_rows(sections(), 2) == [RawRow("add", 1, (0, 2), (7, 9), 2), RawRow("sub", 0, (), (7, 9), 2)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"MatchTable5": None}, "it has no MatchTable5"),
        ({"FeatureBitsets": bytes(40)}, "the size of a predicate set differs"),
        ({"MatchTable0": row() + bytes(2)}, "the size of a row differs"),
        ({"MatchTable0": row(mnemonic=8)}, "a number is out of range"),
        ({"MatchTable0": row(record=2)}, "a number is out of range"),
        ({"MatchTable0": row(predicate_set=2)}, "a predicate set is out of range"),
        ({"MatchTable0": row(mnemonic=4) + row()}, "the mnemonics are not sorted"),
    ],
)
def test_another_layout_is_refused(change, cause):
    with pytest.raises(IsadbError, match=f"not laid out as expected: {cause}"):
        read_match_rows(sections(**change), 2)


def test_a_witness_names_a_number(monkeypatch):
    monkeypatch.setattr(curated, "read_curated", lambda _: [{"name": "vdst", "record": "MOV", "position": "1"}])
    assert curated.name_by_witness("roles", {"MOV": [4, 5]}, [5])[5]["name"] == "vdst"


@pytest.mark.parametrize(
    ("numbers", "cause"),
    [
        ({"MOV": [4, 5, 6]}, r"roles.tsv has no row for LLVM's numbers \[6\]"),
        ({"MOV": [4]}, "lacks the witness of src0"),
        ({"ADD": [4, 5]}, "lacks the witness of vdst"),
        ({"MOV": [4, 4]}, "src0 and vdst name one number"),
    ],
)
def test_witnesses_must_name_every_number_once(monkeypatch, numbers, cause):
    rows = [{"name": name, "record": "MOV", "position": str(at)} for at, name in enumerate(["vdst", "src0"])]
    monkeypatch.setattr(curated, "read_curated", lambda _: rows)
    with pytest.raises(IsadbError, match=cause):
        curated.name_by_witness("roles", numbers, [number for each in numbers.values() for number in each])


def test_target_flags(monkeypatch):
    rows = [{"name": "SALU", "set_in": "A", "clear_in": "B"}]
    monkeypatch.setattr(facts, "read_curated", lambda _: rows)

    def name(**ts_flags):
        return facts.name_target_flags([Record(record, ts_flags=bits) for record, bits in ts_flags.items()])

    assert name(A=4, B=0) == [TargetFlag("SALU", 2)]
    with pytest.raises(IsadbError, match="the witnesses of SALU leave 0x5"):
        name(A=5, B=0)
    with pytest.raises(IsadbError, match="lacks a flag of C"):
        name(A=4, B=0, C=8)


def test_predicates(monkeypatch):
    dpp, sdwa = (Clause(("dpp",)),), (Clause(("sdwa",)),)
    monkeypatch.setattr(predicates, "find_formulas", lambda *_: {0: dpp, 1: sdwa, 2: dpp})
    rows = [{"name": "HasDPP", "formula": "dpp", "record": "MOV", "ours": ""}]
    monkeypatch.setattr(predicates, "read_curated", lambda _: rows)

    def name(*needed):
        raw = SimpleNamespace(records=[Record("MOV")])
        return predicates.name_predicates(raw, [RawRow("mov", 0, needed, (), 0)], [])

    assert name(0) == {0: Predicate("HasDPP", dpp)}
    with pytest.raises(IsadbError, match=r"no row for LLVM's numbers \[1\]"):
        name(0, 1)
    with pytest.raises(IsadbError, match="2 predicates fit the row of HasDPP"):
        name(0, 2)


def test_an_unlisted_processor():
    with pytest.raises(IsadbError, match=r"processors\.tsv lacks gfx9999$"):
        processors.list_modes(SimpleNamespace(processors=["generic", "tonga", "gfx803", "gfx9999"]))

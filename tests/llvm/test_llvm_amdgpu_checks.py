"""Extraction stops at a match table of another layout, and notes what the curated tables leave unnamed."""

import struct
from types import SimpleNamespace

import pytest

from isa_db.errors import IsadbError, IsadbWarning
from isa_db.sources.definitions import Clause, Processor
from isa_db.sources.llvm.amdgpu import curated, facts, predicates, processors
from isa_db.sources.llvm.amdgpu.match_table import RawRow, read_match_rows
from isa_db.sources.llvm.releases import RELEASES
from isa_db.sources.records import Predicate, Record, TargetFlag

ROW_START = RELEASES[23].match_row
RAW = SimpleNamespace(llvm=SimpleNamespace(release=RELEASES[23]), records=[Record("MOV")])


def row(mnemonic=0, record=1, predicate_set=1, classes=26):
    return struct.pack(f"{ROW_START}{classes}H", mnemonic, record, 0, predicate_set, 7, 9, *[0] * (classes - 2))


def sections(**changes):
    tables = {
        "MnemonicTable": b"\x03add\x03sub",
        "FeatureBitsets": bytes(48) + (0b101).to_bytes(48, "little"),
        **{f"MatchTable{variant}": b"" for variant in range(6)},
        "MatchTable2": row() + row(4, 0, 0),
        **changes,
    }
    return {f"_ZL{len(name)}{name}": data for name, data in tables.items() if data is not None}


@pytest.mark.parametrize("classes", [26, 28])
def test_match_rows_of_any_length(classes):
    rows = read_match_rows(sections(MatchTable2=row(classes=classes) + row(4, 0, 0, classes)), ROW_START, 2)
    assert rows == [RawRow("add", 1, (0, 2), (7, 9), 2), RawRow("sub", 0, (), (7, 9), 2)]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"MatchTable5": None}, "it has no MatchTable5"),
        ({"FeatureBitsets": bytes(40)}, "the size of a predicate set differs"),
        ({"MatchTable0": row() + bytes(2)}, "the size of a row differs"),
        ({"MatchTable0": row(mnemonic=8)}, "a number is out of range"),
        ({"MatchTable0": row(record=2)}, "a number is out of range"),
        ({"MatchTable0": row(predicate_set=2)}, "a number is out of range"),
        ({"MatchTable0": row(mnemonic=4) + row()}, "the mnemonics are not sorted"),
    ],
)
def test_another_layout_is_refused(change, cause):
    with pytest.raises(IsadbError, match=f"not laid out as expected: {cause}"):
        read_match_rows(sections(**change), ROW_START, 2)


@pytest.fixture
def curated_rows(monkeypatch):
    return lambda *rows: monkeypatch.setattr(curated, "read_table", lambda _: rows)


def test_a_row_may_be_for_some_releases(curated_rows):
    curated_rows(*({"llvm": cell} for cell in ("", "22", "23", "22+", "23+", "24+")))
    assert [each["llvm"] for each in curated.read_curated(RAW, "roles")] == ["", "23", "22+", "23+"]


@pytest.mark.parametrize("numbers", [[4], [4, 4]])
def test_a_row_without_a_witness_of_its_own_names_nothing(curated_rows, numbers):
    curated_rows(*({"name": name, "record": "MOV", "position": str(at)} for at, name in enumerate(["vdst", "src0"])))
    with pytest.warns(IsadbWarning, match="lacks or has changed: src0$"):
        named = curated.name_by_witness(RAW, "roles", {"MOV": numbers})
    assert {number: each["name"] for number, each in named.items()} == {4: "vdst"}


def test_target_flags(curated_rows):
    curated_rows({"name": "SALU", "set_in": "A", "clear_in": "B"})

    def name(**ts_flags):
        return facts.name_target_flags(RAW, [Record(record, ts_flags=bits) for record, bits in ts_flags.items()])

    with pytest.warns(IsadbWarning, match="has no name: C$"):
        assert name(A=4, B=0, C=8) == [TargetFlag("SALU", 2)]
    with pytest.warns(IsadbWarning, match="do not leave one bit: SALU"):
        assert name(A=0, B=0) == []


def test_a_predicate_without_a_row_is_named_for_its_formula(curated_rows, monkeypatch):
    dpp, sdwa = (Clause(("dpp",)),), (Clause(("sdwa",), ("gfx9-insts",)),)
    monkeypatch.setattr(predicates, "find_formulas", lambda *_: {0: dpp, 1: sdwa})
    curated_rows({"name": "HasDPP", "formula": "dpp", "record": "MOV", "ours": ""})
    with pytest.warns(IsadbWarning, match="named for their formulas"):
        named = predicates.name_predicates(RAW, [RawRow("mov", 0, (0, 1), (), 0)], [])
    assert named == {0: Predicate("HasDPP", dpp), 1: Predicate("Needs_sdwa_not_gfx9_insts", sdwa, False)}


def test_a_processor_without_a_row_is_kept_with_its_generation(curated_rows):
    curated_rows()
    answers = {"use": [[], 0], "machine": 0}
    raw = SimpleNamespace(
        llvm=RAW.llvm,
        processors=["generic", "mine"],
        ask=lambda questions: [answers[each.split()[0]] for each in questions],
        feature_names=lambda _: ("gfx12", "gfx10-insts", "wavefrontsize32"),
    )
    with pytest.warns(IsadbWarning, match=r"processors\.tsv lacks .*: mine$"):
        assert [mode[:2] for mode in processors.list_modes(raw)] == [("mine", 32), ("mine", 64)]
    (described,) = processors.describe_processors(raw, [Processor("mine", raw.feature_names(()))])
    assert (described.generation, described.architecture, described.elf_machine) == ("GFX12", None, None)

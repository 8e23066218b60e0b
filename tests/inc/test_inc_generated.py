"""What each release of TableGen generates from Toy.td gives the same facts."""

import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import require_file, require_tool

from isa_db.errors import IsadbError
from isa_db.sources.definitions import Clause, Feature, Mode, Register
from isa_db.sources.inc import import_files
from isa_db.sources.parts import Layout, Operand
from isa_db.sources.records import Alias, RegisterClass

RELEASES = [14, 16, 19, 22]
BACKENDS = {
    "InstrInfo": "instr-info",
    "AsmMatcher": "asm-matcher",
    "MCCodeEmitter": "emitter",
    "RegisterInfo": "register-info",
    "SubtargetInfo": "subtarget",
}
OWN_RECORDS = ["CLEAR", "ADD", "ADD_imm", "CUSTOM", "FMUL_wide", "HALT", "LOAD", "MAC", "SWAP"]


@pytest.fixture(scope="module")
def generate(tmp_path_factory):
    @cache
    def run(release):
        program = require_tool(f"llvm-tblgen-{release}")
        include = require_file(f"/usr/lib/llvm-{release}/include/llvm/Target/Target.td").parents[2]
        folder = tmp_path_factory.mktemp(f"build{release}") / "lib" / "Target" / "Toy"
        folder.mkdir(parents=True)
        macros = [f"-DLLVM_{reached}" for reached in RELEASES if reached <= release]
        for kind, backend in BACKENDS.items():
            source, output = Path(__file__).with_name("Toy.td"), folder / f"ToyGen{kind}.inc"
            subprocess.run([program, f"-gen-{backend}", *macros, "-I", include, source, "-o", output], check=True)
        return folder

    return run


@pytest.fixture(scope="module", params=RELEASES)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def folder(generate, release):
    return generate(release)


@pytest.fixture(scope="module")
def toy(folder):
    imported = import_files([folder.parents[2]])
    assert not imported.notes
    assert not any(file.problems for file in imported.files)
    (tables,) = imported.tables
    return tables


def by_name(entries):
    return {entry.name: entry for entry in entries}


def test_every_record_is_there(toy):
    assert (toy.target, toy.is_complete) == ("toy", True)
    assert [record.number for record in toy.records] == list(range(len(toy.records)))
    assert [record.name for record in toy.records[-9:]] == OWN_RECORDS
    assert by_name(toy.records)["LOAD_STACK_GUARD"].num_defs == 1
    for record in toy.records:
        assert None not in (record.operands, record.implicit_uses, record.implicit_defs, record.predicates)


def test_columns(toy):
    records = by_name(toy.records)
    add, multiply = records["ADD"], records["FMUL_wide"]
    assert (add.mnemonic, add.size, add.num_operands, add.num_defs, add.sched_class) == ("add", 4, 3, 1, 0)
    assert "Commutable" in add.flags
    assert "MayLoad" in records["LOAD"].flags
    assert add.ts_flags == 1 << 63 | 1
    assert (add.implicit_uses, add.implicit_defs, add.predicates) == ((), ("FLAGS",), ())
    assert add.layout == Layout(4, 0x11 << 24)
    assert (records["CLEAR"].layout, records["CLEAR"].mnemonic, add.modes) == (None, None, None)
    assert (multiply.implicit_uses, multiply.implicit_defs) == (("MODE", "FLAGS"), ("FLAGS",))
    assert multiply.predicates == ("Has_Float", "IsWideOrBig")
    assert multiply.operands == (
        Operand("dst", "Pair_64", "OPERAND_REGISTER", None, True),
        Operand("a", "Pair_64", "OPERAND_REGISTER", None, False),
        Operand("shift", None, "OPERAND_SHIFT", None, False),
    )
    ties = [(operand.name, operand.tied_to) for operand in records["MAC"].operands]
    assert ties == [("dst", None), ("acc", 0), ("a", None), ("b", None)]


def test_match_rows(toy):
    assert [(row.mnemonic, row.record, [slot.operand for slot in row.slots]) for row in toy.match_rows] == [
        ("add", "ADD", [0, 1, 2]),
        ("add", "ADD_imm", [0, 1, 2]),
        ("custom", "CUSTOM", [None, None]),
        ("double", "ADD", [0, 1]),
        ("fmul.w", "FMUL_wide", [0, 1, 2]),
        ("halt", "HALT", []),
        ("load", "LOAD", [0, None, 1, None]),
        ("mac", "MAC", [0, 2, 3]),
        ("swap", "SWAP", [1, 0]),
    ]
    row = toy.match_rows[4]
    assert [slot.assembler_class for slot in row.slots] == ["Pair_64", "Pair_64", "Shift"]
    assert (row.predicates, row.variant) == (("Has_Float", "IsWideOrBig"), 0)
    classes = by_name(toy.assembler_classes)
    assert [name for name, entry in classes.items() if entry.is_optional] == ["Shift"]
    assert (classes["_91_"].kind, classes["_91_"].keyword, classes["GPR"].register_class) == ("token", "[", "GPR")
    assert toy.aliases == [Alias("plus", "add")]


def test_features_and_formulas(toy, release):
    assert by_name(toy.features)["float-ops"] == Feature("float-ops", "Floats, {with} odd // text", ("mul",))
    assert [(each.name, each.features, each.sched_model) for each in toy.processors] == [
        ("toy1", ("tiny",), "NoSchedModel"),
        ("toy2", ("filler79", "float-ops", "mul", "wide"), "ToyModel"),
    ]
    assert toy.modes == [Mode("toy1"), Mode("toy2", hw_mode=int(release >= 22))]
    assert {predicate.name: set(predicate.formula) for predicate in toy.predicates} == {
        "HasMul": {Clause(("mul",))},
        "Has_Float": {Clause(("float-ops",)), Clause((), ("tiny",))},
        "IsWideOrBig": {Clause(("wide",), ("tiny",))},
        "IsMixed": {Clause(("tiny", "wide")), Clause(("mul", "tiny"))} if release >= 16 else {Clause(("tiny", "wide"))},
    }


def test_registers(toy, release):
    registers, classes = by_name(toy.registers), by_name(toy.register_classes)
    assert registers["D1"] == Register("D1", encoding=17, parts=("R2", "R3"))
    assert registers["R3"] == Register("R3", encoding=11)
    assert classes["Pair_64"] == RegisterClass("Pair_64", 64, ("D1", "D0"))
    if release >= 22:
        assert classes["AnyPointer"].variants == ((0, "GPR"), (1, "Pair_64"))


def test_releases_agree(toy, generate):
    def own_records(tables):
        unlabelled = {"operands_label": None, "implicit_uses_label": None, "implicit_defs_label": None}
        return [record._replace(number=None, **unlabelled) for record in tables.records[-9:]]

    (newest,) = import_files([generate(22)]).tables
    assert own_records(toy) == own_records(newest)
    for table in "match_rows", "features", "processors", "registers", "aliases":
        assert getattr(toy, table) == getattr(newest, table)


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "".join(f"{number:6}\t{line}\n" for number, line in enumerate(text.splitlines(), 1)),
        lambda text: text.expandtabs(),
    ],
    ids=["windows", "numbered", "no tabs"],
)
def test_whole_files_saved_otherwise(toy, folder, tmp_path, resave):
    for path in folder.iterdir():
        is_list_of_parts = path.stat().st_size < 1000
        text = path.read_text()
        (tmp_path / path.name).write_bytes((text if is_list_of_parts else resave(text)).encode())
    assert import_files([tmp_path]).tables == [toy]


def test_a_matcher_alone(folder):
    imported = import_files([folder / "ToyGenAsmMatcher.inc"])
    (tables,) = imported.tables
    record = by_name(tables.records)["FMUL_wide"]
    assert not tables.is_complete
    assert (record.predicates, record.number, record.flags) == (("Has_Float", "IsWideOrBig"), None, None)
    assert all(predicate.formula is None for predicate in tables.predicates)
    assert "GenSubtargetInfo.inc" in imported.notes[0]


def test_register_info_named_alone(toy, folder):
    assert import_files([folder / "ToyGenRegisterInfo.inc"]).tables[0].registers == toy.registers


def test_a_damaged_row_is_reported_with_its_line(folder, tmp_path):
    lines = (folder / "ToyGenInstrInfo.inc").read_text().split("\n")
    index = next(index for index, line in enumerate(lines) if "0x0ULL" in line and line.endswith(" MAC"))
    lines[index] = lines[index].replace("0x0ULL", "0x0")
    (tmp_path / "ToyGenInstrInfo.inc").write_text("\n".join(lines))
    imported = import_files([tmp_path])
    assert [problem[:2] for problem in imported.files[0].problems] == [(index + 1, index + 1)]
    assert all(record.flags is None for record in imported.tables[0].records if record.name == "MAC")


@pytest.mark.parametrize(
    ("opening", "names"),
    [("namespace llvm::Toy::OpName {", ["dst", "a", "b"]), ("namespace Roles {", [None] * 3)],
    ids=["LLVM 20", "unknown"],
)
def test_operand_names_are_read_or_reported(generate, tmp_path, opening, names):
    text = (generate(19) / "ToyGenInstrInfo.inc").read_text()
    (tmp_path / "ToyGenInstrInfo.inc").write_text(text.replace("namespace OpName {", opening))
    imported = import_files([tmp_path])
    assert [operand.name for operand in by_name(imported.tables[0].records)["ADD"].operands] == names
    assert bool(imported.files[0].problems) == (None in names)


def test_a_file_cut_short_is_not_complete(folder, tmp_path):
    text = (folder / "ToyGenInstrInfo.inc").read_text()
    (tmp_path / "ToyGenInstrInfo.inc").write_text(text[: text.index("MCID::MayStore") + 3000])
    imported = import_files([tmp_path])
    assert not imported.tables[0].is_complete
    assert imported.files[0].problems


def test_two_builds_are_not_mixed(generate):
    with pytest.raises(IsadbError, match="different builds"):
        import_files([generate(16), generate(19)])
    with pytest.raises(IsadbError, match="different builds"):
        import_files([generate(14) / "ToyGenMCCodeEmitter.inc", generate(19) / "ToyGenInstrInfo.inc"])


def test_the_command_stores_a_build(isadb, generate, tmp_path):
    db = tmp_path / "my.db"
    result = isadb("import", generate(22), "--db", db, "--source", "fork")
    assert result.exit_code == 0
    assert "9 match rows, 7 assembler classes" in result.stdout
    assert result.stdout.endswith("records, the whole target\n")
    found = isadb("sql", "--db", db, "--format", "csv", "SELECT mnemonic, size FROM record WHERE name = 'FMUL_wide'")
    assert found.stdout == "mnemonic,size\nfmul.w,4\n"


def test_an_imported_base_is_not_taken_for_a_match(isadb, generate, tmp_path):
    """It holds the opcode, and nothing says which of its bits are fixed."""
    where = "--db", tmp_path / "my.db", "--source", "fork"
    assert isadb("import", generate(22), *where).exit_code == 0
    (shown,) = json.loads(isadb("show", "ADD", *where, "--format", "json").stdout)
    assert [shown["encoding"][key] for key in ("opcode", "mask", "match", "fields")] == [None] * 4


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(data=st.data())
def test_damage_gives_tables_or_a_refusal(folder, tmp_path_factory, data):
    copy = shutil.copytree(folder, tmp_path_factory.mktemp("damaged"), dirs_exist_ok=True)
    path = data.draw(st.sampled_from(sorted(copy.iterdir())))
    text = path.read_text()
    start = data.draw(st.integers(0, len(text)))
    insert = data.draw(st.sampled_from(["", "{", "}", "};", ",", "9" * 30, "-1", "\n", "(", "//"]))
    path.write_text(text[:start] + insert + text[start + data.draw(st.integers(0, 300)) :])
    try:
        imported = import_files([copy])
    except IsadbError as error:
        assert str(path) in str(error) or "different builds" in str(error)
    else:
        assert "toy" in [tables.target for tables in imported.tables]

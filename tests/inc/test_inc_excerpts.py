"""Excerpts as people copy them, and the layouts of releases that have no TableGen at hand."""

import itertools
import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from isa_db.errors import IsadbError
from isa_db.sources.definitions import Clause, Feature, Mode
from isa_db.sources.inc import files, import_files
from isa_db.sources.inc.formulas import holds, parse_formula
from isa_db.sources.parts import Layout, Operand
from isa_db.sources.records import RegisterClass

FLAGS = "0|(1ULL<<MCID::Pseudo)|(1ULL<<MCID::MayLoad), 0x40ULL"
ROW = f"{{ 7, 2, 1, 8, 5, {FLAGS}, ImplicitList3, nullptr, OperandInfo9, -1 ,nullptr }}, // Inst #7 = LD_64"
NEXT_ROW = f"{{ 8, 0, 0, 4, 6, {FLAGS}, nullptr, nullptr, nullptr, -1 ,nullptr }}, // Inst #8 = STOP"
MATCH_ROW = "{ 4 /* ld.64 */, Toy::LD_64, Convert__Reg1_0, AMFBS_%s, { MCK_GPR, MCK_Imm }, },"
MASK = "{ { { %#xULL, 0x0ULL, 0x0ULL, } } }"


@pytest.fixture
def read(tmp_path):
    def run(*texts, target=None):
        paths = [tmp_path / f"excerpt{number}.txt" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return import_files(paths, target)

    return run


@pytest.mark.parametrize(
    "row",
    [
        ROW,
        ROW.replace("-1 ,nullptr", "Toy::HasV8Ops ,&getDeprecationInfo"),
        ROW.replace(", -1 ,nullptr", ""),
        f"{{ 7, 2, 1, 8, 5, 1, 0, {FLAGS}, ImplicitList3, OperandInfo9 }}, // Inst #7 = LD_64",
        f"{{ 7, 2, 1, 8, 5, 1, 0, ToyImpOpBase + 3, 9, {FLAGS} }}, // Inst #7 = LD_64",
        f"{{ 7, 2, 1, 8, 5, 1, 0, 9, ToyImpOpBase + 3, {FLAGS} }}, // Inst #7 = LD_64",
        f"{{ 7, 2, 1, 8, 5, 1, 0, ToyOpInfoBase + 9, 3, {FLAGS} }}, // LD_64",
    ],
    ids=["10", "10 deprecated", "11 to 15", "16", "17 to 20", "21", "22"],
)
def test_a_row_tells_its_own_column_order(read, row):
    (record,) = read(row).tables[0].records
    assert record[:9] == ("LD_64", 7, None, 8, 2, 1, 5, ("Pseudo", "MayLoad"), 0x40)
    assert (record.operands, record.implicit_uses, record.implicit_defs) == (None, None, ())

    cells = (
        "{ Toy::GPRRegClassID, 0, MCOI::OPERAND_REGISTER, (1 << MCOI::EARLY_CLOBBER) }, "
        "{ -1, 0|(1<<MCOI::Predicate), MCOI::OPERAND_UNKNOWN, ((0 << 16) | (1 << MCOI::TIED_TO)) },"
    )
    lists = (
        "static const MCPhysReg ImplicitList3[] = { Toy::SP, 0 };\n"
        f"static const MCOperandInfo OperandInfo9[] = {{ {cells} }};\n"
    )
    imported = read(f"/* 3 */ Toy::SP,\n/* 9 */ {cells}\n{row}" if "Base" in row else lists + row)
    (record,) = imported.tables[0].records
    assert (record.implicit_uses, record.implicit_defs) == (("SP",), ())
    assert record.operands == (
        Operand(None, "GPR", "OPERAND_REGISTER", None, True),
        Operand(None, None, "OPERAND_UNKNOWN", 0, False),
    )
    assert (imported.files[0].problems, imported.notes, imported.tables[0].is_complete) == ([], [], False)


def test_labels_name_lists_whose_contents_are_unknown(read):
    load, stop = read(f"{ROW}\n{NEXT_ROW}").tables[0].records
    assert (load.operands_label, load.implicit_uses_label) == ("OperandInfo9", "ImplicitList3")
    assert load.implicit_defs_label is None
    assert (stop.operands, stop.implicit_uses, stop.operands_label) == ((), (), None)


@pytest.mark.parametrize(
    "row, reason",
    [
        (ROW.replace("1ULL<<", "1<<"), "columns"),
        (ROW.replace("8, 5,", "8,"), "columns"),
        (ROW.replace("8, 5,", "8, 5, 5,"), "columns"),
        (ROW.replace("0x40", "0x1" + "0" * 16), "columns"),
        (ROW.replace("#7", "#9"), "different numbers"),
        (ROW.replace("Inst #7 = LD_64", "my note"), "comment"),
        (ROW.partition("//")[0], "not a complete row"),
        (ROW[:-2] + "…", "not a complete row"),
        (ROW[20:], "not a complete row"),
        (MATCH_ROW[:-12] % "None", "not a complete row"),
        (MATCH_ROW.replace("AMFBS_%s", "Feature_HasMul|Feature_IsTiny"), "not a complete row"),
    ],
)
def test_a_doubtful_row_is_reported_and_not_read(read, row, reason):
    imported = read(f"References\n\n{row}\n\n{NEXT_ROW}\n")
    assert [record.name for record in imported.tables[0].records] == ["STOP"]
    assert not imported.tables[0].match_rows
    (problem,) = imported.files[0].problems
    assert (problem.first_line, problem.last_line) == (3, 3)
    assert reason in problem.reason


@pytest.mark.parametrize(
    "text",
    [
        f"|\nunreferenced\nReferences\ngen/lib/Target/Toy/ToyGenInstrInfo.inc101 {ROW}\n102 {NEXT_ROW}",
        f"ToyGenInstrInfo.inc 101 {ROW} 102 {NEXT_ROW}",
        f"101\n{ROW}\n102\n{NEXT_ROW}\n",
        f"   101\t{ROW}\n   102\t{NEXT_ROW}\n",
        f"101 | {ROW}\n102 | {NEXT_ROW}\n",
        f"b/ToyGenInstrInfo.inc:101:  {ROW}\n--\nb/ToyGenInstrInfo.inc-102-  {NEXT_ROW}\n",
        f"{ROW} {NEXT_ROW}",
        f"\ufeff{ROW}\r\n\r\n{NEXT_ROW}\r\n",
        f"{ROW}\n{NEXT_ROW}".replace(" ", "\xa0"),
        f"{ROW}\n{NEXT_ROW}".replace(", 0x40", ",\n0x40").replace(" 0|", "\n0|"),
        f"extern const MCInstrDesc ToyInsts[] = {{\n{ROW}\n...\n{NEXT_ROW}\n{ROW}\n}};",
    ],
)
def test_ways_to_copy_rows(read, text):
    imported = read(text, target="toy")
    assert imported.tables == read(f"{ROW}\n{NEXT_ROW}", target="Toy").tables
    assert not imported.files[0].problems


def test_a_name_that_runs_into_a_line_number_is_refused(read):
    imported = read(f"101 {ROW}102 {NEXT_ROW}")
    assert [record.name for record in imported.tables[0].records] == ["STOP"]
    assert "line number" in imported.files[0].problems[0].reason
    imported = read("50 CEFBS_HasMul, // MAC = 751 CEFBS_HasMul, // MUL = 8")
    assert [(record.name, record.number) for record in imported.tables[0].records] == [("MUL", 8)]


@pytest.mark.parametrize(
    "name, table, predicates",
    [
        ("None", "", ()),
        ("isGFX9Plus_isGFX10Plus", "", ("isGFX9Plus", "isGFX10Plus")),
        ("isGFX10Plus_isGFX10Plus", "", ("isGFX10Plus",)),
        ("HasV8_1a_IsThumb", "", ("HasV8_1a", "IsThumb")),
        ("HasGFX10_BEncoding", "", None),
        ("HasGFX10_BEncoding", "{Feature_HasGFX10_BEncodingBit, },", ("HasGFX10_BEncoding",)),
        ("HasA_HasB_fast", "{Feature_HasA_HasBBit, Feature_fastBit, },", ("HasA_HasB", "fast")),
        ("HasA_B_IsC", "Feature_HasA_BBit = 3,", ("HasA_B", "IsC")),
    ],
)
def test_names_of_predicate_sets(read, name, table, predicates):
    imported = read(f"{table}\n{MATCH_ROW % name}\nCEFBS_{name}, // MAC = 3")
    (tables,) = imported.tables
    assert [entry.predicates for entry in (*tables.match_rows, *tables.records)] == [predicates] * 3
    assert any("FeatureBitsets" in note for note in imported.notes) == (predicates is None)


def test_a_target_without_an_assembler_has_unknown_predicates(read):
    """TableGen lists only the predicates that an assembler checks, so it gives all of NVPTX's records none."""
    (tables,) = read("CEFBS_None, // ADD = 7\nCEFBS_None, // SUB = 8", target="nvptx").tables
    assert [record.predicates for record in tables.records] == [None, None]


def test_rows_that_differ_leave_a_records_predicates_unknown(read):
    alias = MATCH_ROW.replace("ld.64", "fetch") % "HasFetch"
    (tables,) = read(f"{MATCH_ROW % 'None'}\n{alias}", alias).tables
    assert [(row.mnemonic, row.variant) for row in tables.match_rows] == [("ld.64", None), ("fetch", None)]
    assert (tables.records[0].mnemonic, tables.records[0].predicates) == ("ld.64", None)


def test_encodings_of_several_words(read):
    imported = read(
        "UINT64_C(9),\t// CUT\nUINT64_C(5), UINT64_C(1),\t// LD_64\nUINT64_C(0), UINT64_C(0),\n"
        "UINT64_C(6), UINT64_C(0),\t// ST\n",
        ROW,
    )
    layouts = {record.name: record.layout for record in imported.tables[0].records}
    assert layouts == {"LD_64": Layout(8, 1 << 64 | 5), "ST": Layout(None, 6)}
    assert [problem.first_line for problem in imported.files[0].problems] == [1]


def test_an_encoding_that_depends_on_the_hardware_mode_stays_unknown(read):
    imported = read("UINT64_C(1), // A\nUINT64_C(2), // B\nUINT64_C(1), // A\nUINT64_C(3), // B")
    assert [record.name for record in imported.tables[0].records] == ["A"]
    assert "several encodings" in imported.files[0].problems[0].reason


SUBTARGET_ENUM = "enum {\n  FeatureMul = 0,\n  FeatureWide = 1,\n  NumSubtargetFeatures = 2\n};\n"
SUBTARGET_10 = f"""
  {{ "mul", "A \\"mul\\"", Toy::FeatureMul, {MASK % 0} }},
  {{ "wavefrontsize64", "Wide", Toy::FeatureWide, {MASK % 1} }},
 {{ "toy2", {MASK % 2}, &ToyModel }},
  if ((FB[Toy::FeatureWide]) && (!FB[Toy::FeatureMul]))
    Features.set(Feature_IsOddBit);
"""


def test_subtarget_of_llvm_10(read):
    (tables,) = read(SUBTARGET_ENUM + SUBTARGET_10).tables
    assert tables.features == [Feature("mul", 'A "mul"'), Feature("wavefrontsize64", "Wide", ("mul",))]
    assert tables.processors[0].features == ("mul", "wavefrontsize64")
    assert tables.modes == [Mode("toy2", wave=64)]
    assert set(tables.predicates[0].formula) == {Clause(("wavefrontsize64",)), Clause((), ("mul",))}


def test_feature_masks_mean_nothing_without_their_enum(read):
    imported = read(SUBTARGET_10)
    (tables,) = imported.tables
    assert [feature.name for feature in tables.features] == ["mul"]
    assert (tables.processors[0].features, tables.predicates[0].formula) == (None, None)
    assert [problem.first_line for problem in imported.files[0].problems] == [3]


def test_register_classes_of_llvm_10(read):
    text = """/*===- TableGen'erated file
  // GPR Register Class...
  const MCPhysReg GPR[] = {
    Toy::R1, Toy::R0,
  };
extern const MCRegisterClass ToyMCRegisterClasses[] = {
  { GPR, GPRBits, 0, 2, sizeof(GPRBits), Toy::GPRRegClassID, 1, true },
  { XPR, XPRBits, 4, 2, sizeof(XPRBits), Toy::XPRRegClassID, -1, false },
};
static inline void InitToyMCRegisterInfo(MCRegisterInfo *RI) {}
static const TargetRegisterInfo::RegClassInfo RegClassInfos[] = {
  // Mode = 0 (Default)
  { 32, 32, 32, VTLists+0 },    // GPR
  { 32, 32, 32, VTLists+0 },    // XPR
  // Mode = 1 (Wide)
  { 32, 32, 32, VTLists+0 },    // GPR
  { 64, 64, 64, VTLists+2 },    // XPR
};
"""
    assert read(text).tables[0].register_classes == [RegisterClass("GPR", 32, ("R1", "R0")), RegisterClass("XPR")]


def test_targets(read):
    def targets(*texts, target=None):
        return {tables.target: len(tables.records) for tables in read(*texts, target=target).tables}

    assert targets(f"NVPTXGenInstrInfo.inc 1 {ROW}\nx/R600GenInstrInfo.inc 2 {NEXT_ROW}") == {"nvptx": 1, "r600": 1}
    assert targets(MATCH_ROW % "None", NEXT_ROW) == {"toy": 2}
    assert targets(MATCH_ROW % "None", NEXT_ROW, target="NVPTX") == {"toy": 1, "nvptx": 1}
    assert targets(ROW) == {"amdgpu": 1}
    assert "--target" in read(NEXT_ROW).notes[0]
    with pytest.raises(IsadbError, match="are of toy, not of nvptx"):
        read(MATCH_ROW % "None", target="nvptx")
    with pytest.raises(IsadbError, match="both other and toy"):
        read(MATCH_ROW % "None" + MATCH_ROW.replace("Toy", "Other") % "None")


@pytest.mark.parametrize(
    "texts, message",
    [
        ([""], "nothing to take"),
        ([ROW, "v_add_f32 v1, v2, v3"], r"excerpt1.txt has nothing to take.*line 1"),
        ([ROW.encode("utf-16")], "not UTF-8"),
        ([ROW, "\n" + ROW.replace("8, 5", "4, 5")], r"excerpt1.txt:2: .*LD_64.*different builds"),
        ([ROW, "CEFBS_None, // OTHER = 7"], "different builds"),
    ],
)
def test_refusals(read, texts, message):
    with pytest.raises(IsadbError, match=message):
        read(*texts)


@pytest.mark.parametrize(
    "unit", ["a", " ", "{ 1,", "// ", "MCInstrDesc", "uint64_tInstBits", "1CEFBS_", "if (", "/* 1 "]
)
def test_a_very_long_line_does_not_hide_the_next(read, unit):
    imported = read(f"x {unit * (500_000 // len(unit))}\n{NEXT_ROW}")
    assert [record.name for record in imported.tables[0].records] == ["STOP"]
    assert [problem[:2] for problem in imported.files[0].problems] == [(1, 1)]


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_SIZE", len(ROW) - 1)
    with pytest.raises(IsadbError, match="larger than"):
        read(ROW)


@pytest.mark.parametrize(
    "condition, reason",
    [
        ("(" * 60 + "FB[T::A]" + ")" * 60, "nested"),
        (" || ".join(f"(FB[T::A{n}] && FB[T::B{n}])" for n in range(40)), "terms"),
        ("FB[T::A] && " * 1000 + "FB[T::A]", "longer"),
        ("FB[T::A] ^ FB[T::B]", "not made of"),
        ("(FB[T::A]", "not made of"),
        ("", "not made of"),
    ],
    ids=lambda value: value[:12],
)
def test_conditions_that_are_refused(read, condition, reason):
    imported = read(f"{ROW}\nif ({condition})\n  Features.set(Feature_IsOddBit);")
    assert reason in imported.files[0].problems[0].reason


CONDITIONS = st.recursive(
    st.sampled_from("ABC").map(lambda name: (f"FB[T::{name}]", lambda on: name in on)),
    lambda inner: st.one_of(
        inner.map(lambda a: (f"!({a[0]})", lambda on: not a[1](on))),
        st.builds(lambda a, b: (f"({a[0]}) && ({b[0]})", lambda on: a[1](on) and b[1](on)), inner, inner),
        st.builds(lambda a, b: (f"{a[0]} || {b[0]}", lambda on: a[1](on) or b[1](on)), inner, inner),
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, database=None)
@given(CONDITIONS)
def test_a_formula_holds_when_its_condition_does(condition):
    text, is_true = condition
    formula = parse_formula(text)
    for on in itertools.product(("A", ""), ("B", ""), ("C", "")):
        assert holds(formula, on) == is_true(on)


def test_the_command(isadb, tmp_path):
    excerpt, db = tmp_path / "rows.txt", tmp_path / "my.db"
    arguments = ("import", excerpt, "--db", db, "--source", "mine", "--target", "toy")

    def stored():
        names = "SELECT name FROM record JOIN table_set ON table_set_id = table_set.id WHERE source = 'mine'"
        return isadb("sql", "--db", db, "--format", "csv", names).stdout.split()[1:]

    assert "No such file" in isadb(*arguments).stderr
    excerpt.write_text("no rows")
    assert isadb(*arguments).exit_code == 1
    assert not db.exists()

    excerpt.write_text(f"{ROW}\n[b]one\ntwo\n")
    result = isadb(*arguments)
    assert result.exit_code == 0
    assert result.stdout.splitlines() == [
        f"{excerpt} (toy): 1 instruction row",
        "Source mine now has toy: 1 record, a part of the target",
    ]
    assert f"warning: {excerpt}:2-3: cannot read '[b]one'" in result.stderr

    excerpt.write_text(NEXT_ROW)
    result = isadb(*arguments)
    assert (result.exit_code, "--replace" in result.stderr, stored()) == (1, True, ["LD_64"])
    assert (isadb(*arguments, "--replace").exit_code, stored()) == (0, ["STOP"])
    assert isadb("import", excerpt, "--source", "mine").exit_code == 2


@pytest.mark.parametrize(
    "work", [["import", "missing.inc"], ["extract", "--target", "amdgpu", "--llvm-config", "none"]]
)
def test_the_destination_is_checked_before_any_work(isadb, tmp_path, work):
    (tmp_path / "notes.txt").write_text("not a database")
    for db, source, cause in [
        ("my.db", "my fork", "cannot name a source"),
        ("nowhere/my.db", "fork", "does not exist"),
        ("notes.txt", "fork", "not a database"),
    ]:
        result = isadb(*work, "--db", tmp_path / db, "--source", source)
        assert (result.exit_code, cause in result.stderr) == (1, True), result.stderr


def test_a_link_to_itself_is_refused(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(IsadbError, match=r"cannot read .*loop"):
        import_files([tmp_path / "loop"])


@pytest.mark.parametrize("is_upgraded", [False, True])
def test_an_import_with_processors_still_borrows_the_bundled_facts(isadb, tmp_path, is_upgraded):
    """As in LLVM's own table, gfx1100 has no wave size, and the code name tonga is a processor."""
    masks = {"gfx900": 2, "gfx1100": 0, "tonga": 2}
    processors = "".join(f'{{ "{gpu}", {MASK % mask}, &ToyModel }},\n' for gpu, mask in masks.items())
    rows = SUBTARGET_ENUM + SUBTARGET_10 + processors + MATCH_ROW.replace("ld.64", "ds_nop") % "None"
    excerpt, db = tmp_path / "rows.txt", tmp_path / "my.db"
    excerpt.write_text(rows.replace("Toy", "AMDGPU"))
    fork = "--db", db, "--source", "fork"
    assert isadb("import", excerpt, *fork).exit_code == 0
    if is_upgraded:
        with closing(sqlite3.connect(db)) as connection, connection:
            connection.execute("UPDATE table_set SET edition = 1 WHERE source = 'fork'")

    def summary(*options):
        return json.loads(isadb("show", "ds_nop", "--format", "json", *options).stdout)[0]["summary"]

    for gpu in masks:
        assert summary("--gpu", gpu, *fork) == summary("--gpu", gpu) is not None
    found = isadb("query", "--where", "counter = lgkmcnt", "--gpu", "tonga", "--format", "names", *fork)
    assert found.stdout == "LD_64\n"


def test_a_folder_of_excerpts(tmp_path):
    with pytest.raises(IsadbError, match="build folder"):
        import_files([tmp_path])
    (tmp_path / "notes.txt").write_text("hello")
    with pytest.raises(IsadbError, match="nothing to take"):
        import_files([tmp_path])
    (tmp_path / "rows.txt").write_text(MATCH_ROW % "None")
    imported = import_files([tmp_path, tmp_path / "rows.txt"])
    assert len(imported.tables[0].match_rows) == len(imported.files) == 1
    assert imported.notes == [f"skipped {tmp_path / 'notes.txt'}, which has nothing to take from TableGen's tables"]


def test_a_record_takes_its_mnemonic_in_lower_case_and_without_a_suffix(read):
    row = "{ 4 /* %s */, Toy::CMP_F32_e32_new, Convert__Reg1_0, AMFBS_None, { MCK_GPR }, },\n"
    (tables,) = read(row % "CMP_F32" + row % "cmp_f32_e32")[0]
    assert [record.mnemonic for record in tables.records] == ["cmp_f32"]
    assert [each.mnemonic for each in tables.match_rows] == ["cmp_f32", "cmp_f32_e32"]

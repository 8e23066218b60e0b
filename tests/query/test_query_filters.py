import csv
import io
import json
import shutil

import pytest

from isa_db.query.names import find_name
from isa_db.store.database import connect
from isa_db.store.read import read_tables
from isa_db.store.table_sets import open_tables
from isa_db.store.write import add_source


@pytest.fixture(scope="module")
def names(isadb):
    def run(line, *more):
        result = isadb("query", *line.split(), *more, "--format", "names")
        assert result.exit_code == 0, result.stderr
        return set(result.stdout.split())

    return run


@pytest.fixture(scope="module")
def tables():
    return read_tables(connect(), "llvm-23", "amdgpu")


@pytest.mark.parametrize(
    ("source", "kind", "typed", "found"),
    [
        ("llvm-23", "class", "MCK_VSrcB32", ["VSrc_b32"]),
        ("llvm-23", "class", "AMDGPU::VGPR_32RegClassID", ["VGPR_32"]),
        ("excerpts", "class", "vsrc_b32", ["VSrcB32"]),
        ("llvm-23", "predicate", "Feature_HasSDWABit", ["HasSDWA8"]),
        ("excerpts", "predicate", "HasSDWA8", ["HasSDWA"]),
        ("llvm-23", "feature", "FeatureDot2Insts", ["dot2-insts"]),
        ("llvm-23", "register", "V[0:1]", ["VGPR0_VGPR1"]),
        ("llvm-23", "register", "tensorCNT", ["TENSORcnt"]),
        ("llvm-23", "flag", "isCommutable", ["Commutable"]),
        ("llvm-23", "flag", "mai", ["IsMAI"]),
        ("llvm-23", "encoding", "dpp", ["DPP16", "DPP8"]),
        ("llvm-23", "encoding", "VGLOBAL", ["GLOBAL"]),
        ("llvm-23", "class", "nothing", []),
    ],
)
def test_spellings(source, kind, typed, found):
    assert find_name(open_tables(connect(), source, "amdgpu"), kind, typed) == found


def test_the_first_question(isadb):
    question = "which GFX10 instructions use VSrcB32"
    assert isadb("query", question, "--count")[:3] == (
        0,
        "211\n",
        "read as: isadb query --gpu gfx10 --operand VSrc_b32 --count\n",
    )
    from_excerpts = isadb("query", question, "--count", "--source", "excerpts")
    assert from_excerpts.stdout == "31\n"
    assert "could not be judged" in from_excerpts.stderr


def test_filters_agree_with_the_records(names, tables):
    """The same questions, answered in plain Python."""
    by_name = {record.name: record for record in tables.records}
    bits = {flag.name: flag.bit for flag in tables.target_flags}
    variants = {each.name: dict(each.variants) for each in tables.register_classes}
    matched = {row.record for row in tables.match_rows if any(s.assembler_class == "VReg_64" for s in row.slots)}

    def meaning(record):
        return by_name[record.pseudo or record.name]

    for gpu, wave in ("gfx900", 64), ("gfx90a", 64), ("gfx1100", 32), ("gfx1100", 64):
        modes = {index: mode for index, mode in enumerate(tables.modes) if (mode.processor, mode.wave) == (gpu, wave)}
        (hw_mode,) = {mode.hw_mode for mode in modes.values()}
        on_gpu = [record for record in tables.records if modes.keys() & record.modes]

        def classes(record, hw_mode=hw_mode):
            return {variants.get(o.register_class, {}).get(hw_mode, o.register_class) for o in record.operands}

        tests = {
            "--flag Commutable": lambda r: "Commutable" in meaning(r).flags,
            "--flag TRANS": lambda r: (r.ts_flags | meaning(r).ts_flags) >> bits["TRANS"] & 1,
            "--flag Pseudo": lambda r: False,
            "--writes EXEC_LO": lambda r: "EXEC" in r.implicit_defs or r.mnemonic.endswith(("_fork", "_join")),
            "--reads scc": lambda r: "SCC" in r.implicit_uses,
            "--encoding DPP": lambda r: r.extension in ("DPP8", "DPP16"),
            "--opcode 0x10": lambda r: r.opcode == 16,
            "--operand VReg_64": lambda r: r.name in matched or "VReg_64" in classes(r),
            "--operand SReg_64_XEXEC": lambda r: "SReg_64_XEXEC" in classes(r),
        }
        for filter, holds in tests.items():
            passing = {record.name for record in on_gpu if holds(record)}
            assert names(f"--gpu {gpu} --wave {wave} {filter}") == passing, (gpu, filter)
            negated = names(f"--gpu {gpu} --wave {wave} {filter.replace(' ', ' not:')}")
            assert negated == {record.name for record in on_gpu} - passing, (gpu, filter)


def test_a_class_is_resolved_for_each_gpu_of_a_family(names):
    assert "V_ADD_F64_vi" in names("--gpu gfx9 --operand VReg_64")
    assert "V_PK_ADD_F32_vi" not in names("--gpu gfx9 --operand VReg_64")
    assert "V_PK_ADD_F32_vi" in names("--gpu gfx9 --operand VReg_64_Align2")
    assert "V_ADD_F64_e64" in names("--operand VReg_64")


def test_records_without_predicates_are_counted_and_in_neither_answer(isadb, names, tables):
    unknown = {record.name for record in tables.records if record.predicates is None}
    needing, others = names("--requires HasDot2Insts"), names("--requires not:HasDot2Insts")
    assert needing == names("--requires dot2-insts") != set()
    assert len(needing) + len(others) + len(unknown) == len(tables.records)
    for value in ("HasDot2Insts", "not:HasDot2Insts"):
        assert f"{len(unknown):,} records could not be judged" in isadb("query", "--requires", value, "--count").stderr


def test_an_old_name_is_announced(isadb):
    assert "HasSDWA is called HasSDWA8" in isadb("query", "--requires", "HasSDWA", "--count").stderr


def test_excerpts_borrow_formulas(names):
    both = names("--source excerpts --requires Has16BitInsts --requires HasSDWA")
    assert len(both) == 239
    assert names("--source excerpts --requires 16-bit-insts") == both


def test_a_source_without_modes_is_judged_by_predicates(isadb, names, sample_db, tmp_path):
    import sample_tables

    imported = sample_tables.amdgpu()
    imported.modes = imported.aliases = imported.formats = imported.symbols = imported.counters = []
    imported.records = [record._replace(modes=None, pseudo=None) for record in imported.records]
    add_source(shutil.copy(sample_db, tmp_path / "own.db"), "own", [imported])
    own = f"--db {tmp_path / 'own.db'} --source own"
    assert names(f"{own} --gpu tonga") == {"V_ADD_vi", "S_NOP"}
    assert names(f"{own} --gpu not:tonga") == {"V_ADD", "V_ADD_gfx11"}
    assert "2 records could not be judged" in isadb("query", *own.split(), "--gpu", "not:tonga").stderr
    commutable = isadb("query", *own.split(), "--gpu", "tonga", "--flag", "Commutable", "--count")
    assert "links to pseudos, which alone have Commutable" in commutable.stderr


def test_mattr_takes_records_away_and_brings_others(names):
    dot2 = {"V_DOT2_I32_I16_gfx10", "V_DOT2_U32_U16_gfx10"}
    assert names("--gpu gfx1030 --name v_dot*") - names("--gpu gfx1030 --mattr -dot2-insts --name v_dot*") == dot2
    assert names("--gpu gfx1010 --name v_dot*") == set()
    assert names("--gpu gfx1010 --mattr +dot2-insts --name v_dot*") == dot2
    assert names("--gpu gfx1100 --mattr -real-true16") < names("--gpu gfx1100")


def test_a_repeated_mattr_is_joined(names):
    assert len(names("--gpu gfx1010 --mattr=+dot2-insts --mattr +dot10-insts --name v_dot*")) == 3


def test_a_first_half_is_not_silently_given_what_the_second_does(isadb):
    result = isadb("query", "--gpu", "gfx1100", "--reads", "VCC", "--by", "mnemonic")
    (doubt,) = (line for line in result.stderr.splitlines() if "other half" in line)
    assert "v_dual_add_f32" in doubt
    assert "v_dual_cndmask_b32" not in doubt
    assert "other half" not in isadb("query", "--gpu", "gfx1100", "--reads", "EXEC", "--by", "mnemonic").stderr
    page = isadb("show", "vcc", "--gpu", "gfx1100", "--format", "json").stdout
    assert "v_dual_cndmask_b32" in page
    assert "v_dual_add_f32" not in page


def test_a_pair_does_not_have_the_format_flag_of_its_half(names, isadb):
    assert names("--gpu gfx1100 --flag VOP2 --name v_dual_*") == set()
    assert names("--gpu gfx1100 --flag IsDOT --name v_dual_*") < names("--gpu gfx1100 --name v_dual_dot2acc_*")
    assert names("--gpu gfx1100 --flag IsDOT --name v_dual_* --by mnemonic") == {
        "v_dual_dot2acc_f32_f16",
        "v_dual_dot2acc_f32_bf16",
    }
    select = "SELECT DISTINCT flag FROM instruction_target_flags WHERE mnemonic = 'v_dual_dot2acc_f32_f16'"
    assert {"IsDOT", "VOP2"} & set(isadb("sql", select).stdout.split()) == {"IsDOT"}


def test_a_record_without_implicit_registers_has_its_pseudos(names, isadb):
    tensors = names("--gpu gfx1250 --name tensor_*_lds")
    assert len(tensors) == 4
    assert tensors <= names("--gpu gfx1250 --reads EXEC --writes TENSORcnt")
    assert not tensors & names("--gpu gfx1250 --reads not:EXEC")
    assert "Implicit def  TENSORcnt" in isadb("show", "tensor_load_to_lds").stdout
    select = (
        "SELECT instruction FROM instruction_registers_all_releases WHERE register = 'TENSORcnt' AND access = 'def'"
    )
    assert tensors <= set(isadb("sql", select).stdout.split())
    assert names("--encoding VOPD3 --name v_dual_cndmask_b32 --reads VCC") == set()  # its carry is an operand


def test_a_flag_that_no_record_has_is_known(names):
    assert names("--flag isPredicable") == set()
    assert names("--gpu gfx900 --flag not:Predicable") == names("--gpu gfx900")


def test_a_renamed_predicate_borrows_its_formula(names):
    assert len(names("--source excerpts --gpu tonga --requires HasSDWA")) == 239
    assert names("--source excerpts --gpu gfx900 --requires HasSDWA") == set()


def test_an_answer_that_is_empty_for_want_of_facts_is_refused(isadb):
    result = isadb("query", "--source", "excerpts", "--gpu", "gfx1030", "--flag", "Commutable", "--count")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "--flag Commutable cannot judge these records" in result.stderr


@pytest.mark.parametrize(
    ("name", "key", "option"),
    [
        ("VReg_64_Align2", "instructions", "--operand"),
        ("dot2-insts", "instructions", "--requires"),
        ("VCC_LO", "written_by", "--writes"),
    ],
)
def test_show_lists_what_query_finds(isadb, names, name, key, option):
    shown = json.loads(isadb("show", name, "--gpu", "gfx90a", "--format", "json").stdout)[0]
    assert set(shown[key]) == names(f"--gpu gfx90a {option} {name} --by mnemonic") != set()


def test_a_format_finds_its_successor(names):
    assert names("--gpu gfx1200 --encoding MUBUF") == names("--gpu gfx1200 --name buffer_*")
    assert names("--gpu gfx1200 --encoding MTBUF") == names("--gpu gfx1200 --name tbuffer_*")
    assert names("--gpu tahiti --encoding SMEM") == names("--gpu tahiti --encoding SMRD") != set()
    assert not names("--encoding MUBUF") & names("--encoding VBUFFER")


def test_names(names):
    assert names("--name S_ADD_U32") == {"S_ADD_U32"}
    assert names("--name S_ADD_U32 --gpu gfx1030") == {"S_ADD_U32_gfx10"}
    assert names("--name s_add_u32 --gpu gfx1200 --by mnemonic") == {"s_add_co_u32"}
    assert names("--name v_add_f32_e32 --gpu gfx1030") == {"V_ADD_F32_e32_gfx10"}
    assert names("--name V_ADD_[FU]32 --gpu gfx900 --by mnemonic") == {"v_add_f32", "v_add_u32"}
    assert names("--name v_add_i32 --gpu gfx900 --by mnemonic") == {"v_add_i32"}  # an alias only on GFX8
    assert names("--name", "*'; --*") == set()


def test_or_and_several_gpus(names):
    assert names("--gpu gfx900 --encoding", "VOP1 or SOPK") == names("--gpu gfx900 --encoding VOP1") | names(
        "--gpu gfx900 --encoding SOPK"
    )
    old, new = (names(f"--gpu {gpu} --by mnemonic") for gpu in ("gfx900", "gfx1030"))
    gained, shared = (names(f"--gpu gfx1030 --gpu {other} --by mnemonic") for other in ("not:gfx900", "gfx900"))
    assert gained < new - old
    assert "v_add_nc_u32" in shared - old  # renamed
    assert shared == new - gained


@pytest.mark.parametrize(
    "line",
    [
        "--gpu gfx10 --operand VSrcB32",
        "--gpu gfx9 --operand VReg_64 --flag not:MayLoad --by mnemonic",
        "--source excerpts --gpu gfx10",
        "--target nvptx --name CVT_s16_*",
    ],
)
def test_formats_and_sql_give_the_same_rows(isadb, line):
    def query(*more):
        return isadb("query", *line.split(), *more).stdout

    rows = json.loads(query("--format", "json"))
    assert rows
    assert {"name", "mnemonic"} <= rows[0].keys()
    assert json.loads(isadb("sql", "-", "--format", "json", stdin=query("--sql")).stdout) == rows
    found = [row["name"] for row in rows]
    assert query("--format", "names").split() == found
    assert [row["name"] for row in csv.DictReader(io.StringIO(query("--format", "csv")))] == found
    assert [text.split()[0] for text in query().splitlines()[1:]] == found
    assert query("--count") == f"{len(rows)}\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--operand VSrcB33", "did you mean VSrc_b32"),
        ("--flag not:Comutable", "did you mean Commutable"),
        ("--writes EXCE", "did you mean EXEC"),
        ("--requires dot2-inst", "did you mean dot2-insts"),
        ("--encoding VOP9", "did you mean VOP"),
        ("--name v_ad_f32", "v_add_f32"),
        ("--name sqrt", "'*sqrt*'"),
        ("--gpu gfx1039", "unknown GPU"),
        ("--opcode ten", "an opcode is a number"),
        ("--opcode 0x10000000000000000", "an opcode is a number"),
        ("--flag not:", "needs a value"),
        ("--flag not:not:SALU", "once"),
        ("--mattr +xnack", "--gpu"),
        ("--source excerpts --flag SALU", "source excerpts does not mention"),
        ("--source excerpts --opcode 3", "gives no opcodes"),
        ("--target nvptx --requires not:ptx80", "gives no predicates"),
    ],
)
def test_refusal(isadb, line, cause):
    result = isadb("query", *line.split())
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


@pytest.mark.parametrize("gpu", ["4090", "NVIDIA GeForce RTX 4090", "Tesla T4 GPU"])
def test_every_command_chooses_the_target_by_the_gpu(isadb, names, gpu):
    shown = json.loads(isadb("show", "FADDf32rr", "--gpu", gpu, "--format", "json").stdout)
    assert {each["name"] for each in shown} == names("--name FADDf32rr --gpu", gpu) == {"FADDf32rr"}

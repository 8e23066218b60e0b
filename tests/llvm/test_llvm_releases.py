"""Two bundled releases: which one answers, and what is known of the GPUs that only the newer has."""

import sqlite3
from contextlib import closing

import pytest

import isa_db
from isa_db import EncodeError, IsadbWarning
from isa_db.store.schema import VIEWS

UNUSED_SOURCE = "v_mul_lo_u32 v1, v1, v2"
SOURCES_OF_S_NOP = "SELECT DISTINCT source FROM instructions WHERE name = 'S_NOP_vi'"


@pytest.fixture(scope="module")
def newer():
    with isa_db.open_database(source="llvm-23") as database:
        yield database


def test_questions_use_the_newest_and_bytes_stay(db, newer):
    assert db.source == "llvm-23"
    assert db.codec("gfx1100").encode(UNUSED_SOURCE).hex() == "01002cd701050200"
    assert newer.codec("gfx1100").encode(UNUSED_SOURCE).hex() == "01002cd701050202"
    assert db.codec("gfx1170").encode(UNUSED_SOURCE).hex() == "01002cd701050202"


@pytest.mark.parametrize(
    ("gpu", "line", "data"),
    [
        ("gfx1201", "v_mov_b16_e32 v0.l, v7.l", "0739007e"),
        ("gfx1251", "v_pk_add_f64 v[0:3], 1.0, v[4:7]", "00404bccf208021a"),
        ("gfx1030", "s_load_dwordx4 [s104,s105,vcc_lo,vcc_hi], s[0:1], null", "001a08f4000000fa"),
    ],
)
def test_what_only_llvm_23_takes_is_taken_by_default(db, gpu, line, data):
    decoded = db.codec(gpu).decode(bytes.fromhex(data))
    assert (db.codec(gpu).encode(line).hex(), decoded.text, decoded.error, decoded.warning) == (data, line, None, None)
    with isa_db.open_database(source="llvm-22") as older, pytest.raises(EncodeError):
        older.codec(gpu).encode(line)


def test_what_only_llvm_22_takes_is_refused_only_on_request(db, newer):
    line = "v_add_f16_e32 v0, v1, v2"
    assert db.codec("gfx1201").encode(line).hex() == "01050064"
    with pytest.raises(EncodeError):
        newer.codec("gfx1201").encode(line)


def test_a_tuple_that_ends_in_vcc_writes_vcc(db):
    (written,) = db.codec("gfx1030").decode(bytes.fromhex("001a08f4000000fa")).written_registers
    assert written.parts == ("s104", "s105", "vcc_lo", "vcc_hi")


def test_a_refusal_names_the_gpus_of_the_newer_release(db):
    with pytest.raises(EncodeError, match=r"is not on gfx1250.*it is on gfx1251"):
        db.codec("gfx1250").encode("v_pk_add_f64 v[0:3], 1.0, v[4:7]")


def test_export_ready_is_the_manual_s_bit(db):
    assert db.codec("gfx1201").encode("s_wait_event { export_ready: 1 }").hex() == "02008bbf"


def test_a_record_that_llvm_23_dropped_is_still_shown(db):
    article = db.look_up("TENSOR_LOAD_TO_LDS_gfx1250")
    assert "record of llvm-22" in article.notes[-1]
    assert [each["mnemonic"] for each in article.as_json()] == ["tensor_load_to_lds"]


@pytest.mark.parametrize(
    ("condition", "sources"),
    [
        ("1", ["llvm-22"]),
        ("source = 'llvm-22'", ["llvm-22"]),
        ("source = 'llvm-23'", ["llvm-23"]),
        ("source IN ('llvm-22', 'llvm-23')", ["llvm-22", "llvm-23"]),
        ("name IN (SELECT instruction FROM instruction_gpus WHERE gpu IN ('gfx900', 'gfx1310'))", ["llvm-23"]),
    ],
)
def test_sql_sees_the_releases_that_it_names(db, condition, sources):
    assert db.sql(f"{SOURCES_OF_S_NOP} AND {condition} ORDER BY 1") == [(each,) for each in sources]
    assert db.sql(SOURCES_OF_S_NOP) == [("llvm-22",)]


def test_a_parameter_or_the_chosen_source_names_a_release(db, newer):
    assert db.sql(f"{SOURCES_OF_S_NOP} AND source = ?", ["llvm-23"]) == newer.sql(SOURCES_OF_S_NOP) == [("llvm-23",)]


def test_other_tools_see_one_release_in_a_view_and_both_in_its_twin(db):
    with closing(sqlite3.connect(f"{db.path.as_uri()}?mode=ro", uri=True)) as connection:
        assert connection.execute(SOURCES_OF_S_NOP).fetchall() == [("llvm-22",)]
        every = connection.execute(SOURCES_OF_S_NOP.replace("instructions", "instructions_all_releases")).fetchall()
    assert sorted(every) == [("llvm-22",), ("llvm-23",)]


def test_the_sizes_of_a_gpu_are_the_same_in_both_releases(db):
    """A rule that tests a feature would stop holding if LLVM renamed the feature."""
    for view, columns in ("gpu_limits", "wave, name, value"), ("descriptor_fields", "name, lsb, width"):
        select = f"SELECT gpu, {columns} FROM {view} WHERE source = '{{}}'"
        assert db.sql(f"{select.format('llvm-22')} EXCEPT {select.format('llvm-23')}") == []


def test_no_rule_reaches_a_gpu_without_a_manual_unmarked(newer):
    uncovered = {gpu for (gpu,) in newer.sql("SELECT gpu FROM gpus_without_manual")}
    assert uncovered == {"gfx1170", "gfx1171", "gfx1172", "gfx1310", "gfx11-7-generic", "gfx13-generic"}
    for view in "formulas", "hazards", "wait_counters", "matrix_layouts":
        assert newer.sql(f"SELECT 1 FROM {view} WHERE gpu IN ('gfx1170', 'gfx1310') LIMIT 1") == []
        assert newer.sql(f"SELECT 1 FROM {view} WHERE gpu = 'gfx1154' LIMIT 1")
    with_origin = [view.name for view in VIEWS if {"gpu", "origin"} <= {column.name for column in view.columns}]
    for view in {"summaries", "gpu_limits", "descriptor_fields"}.intersection(with_origin):
        assert newer.sql(f"SELECT DISTINCT origin LIKE '%; inferred%' FROM {view} WHERE gpu = 'gfx1310'") == [(1,)]


def test_an_answer_on_such_a_gpu_says_so(isadb):
    for command in ("query", "loads on gfx1310", "--count"), ("show", "s_nop", "--gpu", "gfx1170"):
        assert "no manual covers gfx1" in isadb(*command).stderr


@pytest.mark.parametrize(
    ("gpu", "resources"), [("gfx1154", "0400ace0"), ("gfx1170", "04000ce0"), ("gfx1310", "04000ce0")]
)
def test_descriptors_of_the_new_gpus_are_llvm_s(db, gpu, resources):
    kernel = "k: s_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 37\n.amdhsa_next_free_sgpr 20\n"
    built = db.build(kernel + ".end_amdhsa_kernel\n", gpu, format="object")
    assert bytes.fromhex(f"{resources}80000000") in built


@pytest.mark.parametrize(
    ("name", "gpu", "note"),
    [
        ("PS4", "gfx704", "the nearest, gfx704"),
        ("playstation 5", "gfx1013", "the nearest, gfx1013"),
        ("Xbox Series X", "gfx1030", "the nearest, gfx1030"),
        ("gfx940", "gfx942", "read as gfx942"),
    ],
)
def test_a_stand_in_is_named(db, name, gpu, note):
    with pytest.warns(IsadbWarning, match=note):
        assert db.codec(name).gpu == gpu


def test_the_commands_pass_that_on(isadb):
    assert "the nearest, gfx1013" in isadb("query", "loads on ps5", "--count").stderr
    assert isadb("decode", "--gpu", "gfx940", "--format", "text", "00 00 80 bf").stdout.strip() == "s_nop 0"


def test_the_gpus_of_an_imported_record_agree_with_the_gpu_filter():
    with isa_db.open_database(source="excerpts") as excerpts:
        named = {"name": "V_MOV_B32_e32_gfx10"}
        listed = str(list(excerpts.ask(None, named, columns="gpu").rows()))
        for gpu, has_it in ("gfx1030", True), ("gfx900", False):
            assert bool(excerpts.ask(None, named | {"gpu": gpu}).count()) == (gpu in listed) == has_it

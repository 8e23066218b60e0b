"""Builtins and intrinsics: their rows, pages and questions, and the probe that made the rows."""

import json
import sqlite3
from pathlib import Path

import pytest
from support import require_file

from isa_db import Database, IsadbError

B, L = "__builtin_amdgcn_", "llvm.amdgcn."


@pytest.mark.parametrize(
    ("name", "gpu", "instructions"),
    [
        (B + "sudot4", "gfx1100", ["v_dot4_i32_iu8"]),
        (B + "mfma_f32_32x32x1f32", "gfx942", ["v_mfma_f32_32x32x1_2b_f32"]),
        (B + "s_barrier", "gfx942", ["s_barrier"]),
        (B + "s_barrier", "gfx1201", ["s_barrier_signal", "s_barrier_wait"]),
        (B + "s_waitcnt", "gfx900", ["s_waitcnt"]),
        (B + "classf", "gfx900", ["v_cmp_class_f32"]),
        (B + "div_scalef", "gfx1100", ["v_div_scale_f32"]),
        (B + "sched_barrier", "gfx942", []),
        (L + "ds.bpermute", "gfx803", ["ds_bpermute_b32"]),
        ("@" + L + "readlane.i32", "gfx1030", ["v_readlane_b32"]),
        (L + "image.sample.l.cube", "gfx1100", ["image_sample_l"]),
    ],
)
def test_what_a_call_gives(database, name, gpu, instructions):
    assert database.show(name, gpu)[0]["instructions"] == instructions


def test_a_page(isadb, database):
    (page,) = database.show(B + "sudot4")
    assert (page["constant_arguments"], page["feature"], page["intrinsics"]) == (
        [1, 3, 6],
        "dot8-insts",
        [L + "sudot4"],
    )
    assert ("gfx1201" in page["gpus"], "gfx942" in page["gpus"]) == (True, False)
    assert "no instruction" in isadb("show", B + "wave_barrier").stdout
    assert "a sequence of" in isadb("show", B + "wave_reduce_max_u32", "--gpu", "gfx942").stdout


def test_constants_choose_the_instruction_and_the_gpus(database):
    on_gfx942, on_gfx950 = (
        database.show(B + "global_load_lds", gpu)[0]["instructions"] for gpu in ("gfx942", "gfx950")
    )
    assert set(on_gfx950) - set(on_gfx942) == {"global_load_lds_dwordx3", "global_load_lds_dwordx4"}


@pytest.mark.parametrize(
    ("name", "gpu", "wave", "message"),
    [
        (B + "sudot4", "gfx906", None, r"needs the feature dot8-insts.*Nearest.*_udot4"),
        (B + "wmma_f32_16x16x16_f16_w64", "gfx1100", 32, "not for wave32"),
        (L + "interp.p1", "gfx1100", None, "no instruction for it there"),
        (B + "rcpf", "gfx1310", None, "unknown: clang 22"),
        (B + "sudot", None, None, "did you mean __builtin_amdgcn_sudot"),
        ("sudot4", None, None, "did you mean __builtin_amdgcn_sudot4"),
    ],
)
def test_refusals(database, name, gpu, wave, message):
    with pytest.raises(IsadbError, match=message):
        database.show(name, gpu, wave=wave)


def test_an_instruction_names_its_calls(isadb, database):
    record = database.show("ds_bpermute_b32", "gfx942")[0]
    assert (B + "ds_bpermute" in record["builtins"], L + "ds.bpermute" in record["intrinsics"]) == (True, True)
    assert B + "sudot4" in isadb("show", "v_dot4_i32_iu8").stdout
    moves = {each["encoding"]["extension"]: each["builtins"] for each in database.show("v_mov_b32", "gfx900")}
    assert (moves[None], B + "update_dpp" in moves["DPP16"]) == ([], True)


def test_the_filter(isadb):
    result = isadb("query", "--builtin", L + "ds.bpermute", "--gpu", "gfx942", "--format", "json")
    assert {row["mnemonic"] for row in json.loads(result.stdout)} == {"ds_bpermute_b32"}
    assert "steers the compiler's scheduler" in isadb("query", "--builtin", B + "sched_barrier").stderr


def test_every_name_is_linked_or_explained(database):
    select = """SELECT name FROM builtin b WHERE note IS NULL AND NOT EXISTS
        (SELECT 1 FROM builtin_link WHERE builtin = b.name AND table_set_id = b.table_set_id AND mnemonic NOT NULL)"""
    connection = sqlite3.connect(database.path)
    assert connection.execute("SELECT count(DISTINCT name) FROM builtin").fetchone()[0] > 2200
    assert connection.execute(select).fetchall() == []


def test_the_probe_gives_the_shipped_rows(database):
    from isa_db.probing.backend import Backend
    from isa_db.probing.calls import BuiltinCalls
    from isa_db.probing.headers import read_builtins
    from isa_db.probing.survey import survey

    llvm = Path(require_file("/usr/lib/llvm-22/include/clang/Basic/BuiltinsAMDGPU.def")).parents[3]
    names = [B + each for each in ("interp_p1", "sudot4", "ubfe", "s_barrier", "ds_faddf", "wave_barrier")]
    calls = BuiltinCalls([each for each in read_builtins(llvm / "include") if each.name in names], llvm / "bin/clang")
    with Database(source="llvm-22") as release:
        found = survey(Backend(llvm / "lib/libLLVM.so"), release.codec("gfx1201"), calls.calls)
    assert set(found) == set(names[1:])
    for name, outcomes in found.items():
        shipped = [each["instructions"] for each in database.show(name, "gfx1201", wave=32)[0]["outcomes"]]
        assert [[step.text for step in outcome] for outcome in outcomes.values()] == shipped

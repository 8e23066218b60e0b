"""A listing keeps its compiled tables beside the bundled database, and never depends on them."""

import os

import pytest

from isa_db import open_database
from isa_db.codec.compiler import Template
from isa_db.listing import parallel

LINES = [
    "v_add_f32_e32 v1, s2, v3",
    "v_fma_f32 v1, -v2, 1.0, v4",
    "s_mov_b32 s0, 0x12345678",
    "ds_read_b32 v1, v2 offset:48",
    "s_waitcnt vmcnt(3)",
    "s_cbranch_scc1 4",
]


def code_of(db, lines, gpu="gfx942"):
    return b"".join(map(db.codec(gpu).encode, lines))


def listed(db, code, gpu="gfx942", **mode):
    pieces = db.listing(db.code_objects(code, gpu, input="raw", **mode), "text")
    return "".join(piece.text for piece in pieces).splitlines()


@pytest.fixture
def compiled(monkeypatch):
    """The format of each template that this process compiles."""
    formats, make = [], Template.__init__

    def noting(template, compiler, traits):
        formats.append(traits.format)
        make(template, compiler, traits)

    monkeypatch.setattr(Template, "__init__", noting)
    return formats


def test_a_later_listing_compiles_only_for_what_is_new(db, tables_folder, compiled):
    assert listed(db, code_of(db, LINES)) == LINES
    others = [
        "v_add_f32_e32 v200, s77, v9",
        "s_mov_b32 s9, 0xcafe",
        "ds_read_b32 v7, v8 offset:52",
        *LINES[4:],
    ]
    code = code_of(db, others)
    compiled.clear()
    assert listed(db, code) == others
    assert compiled == ["DS"]  # for the new offset


@pytest.mark.parametrize("lost", [1, 4])
def test_an_instruction_that_is_cut_short_is_not_taken_for_a_whole_one(db, tables_folder, lost):
    whole = code_of(db, [*LINES, "s_mov_b32 s0, 0x345678"])
    listed(db, whole)
    assert "s_mov_b32 needs 8 bytes" in listed(db, whole[:-lost])[len(LINES)]


def test_a_listing_with_nothing_new_writes_nothing(db, tables_folder):
    code = code_of(db, LINES)
    listed(db, code)
    (file,) = tables_folder.iterdir()
    os.utime(file, ns=(1, 1))
    listed(db, code)
    assert file.stat().st_mtime_ns == 1


def test_each_gpu_and_mode_has_its_own_tables(db, tables_folder):
    code = code_of(db, ["v_cmp_eq_u32_e32 vcc_lo, v1, v2"] * 8, "gfx1030")
    assert listed(db, code, "gfx1030")[0] == "v_cmp_eq_u32_e32 vcc_lo, v1, v2"
    assert listed(db, code, "gfx1030", wave=64)[0] == "v_cmp_eq_u32_e32 vcc, v1, v2"
    assert listed(db, code, "gfx900")[0] == "v_cmp_eq_i32_e32 vcc, v1, v2"


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data.replace(b"v_add_f32", b"v_sub_f32")],
    ids=["emptied", "cut", "changed"],
)
def test_damaged_tables_are_made_again(db, tables_folder, damage):
    code = code_of(db, LINES)
    listed(db, code)
    (file,) = tables_folder.iterdir()
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert listed(db, code) == LINES
    assert file.read_bytes() != damaged


def test_tables_that_other_code_made_are_not_used(db, tables_folder, compiled, monkeypatch):
    code = code_of(db, LINES)
    listed(db, code)
    monkeypatch.setattr("isa_db.store.shelf.codec_fingerprint", lambda: 0)
    compiled.clear()
    listed(db, code)
    assert "VOP2" in compiled


def test_a_cache_that_cannot_be_written_is_no_failure(db, tables_folder):
    tables_folder.rmdir()
    assert listed(db, code_of(db, LINES)) == LINES


def test_a_database_that_was_named_keeps_no_tables(db, compiled):
    code = code_of(db, LINES)
    with open_database(db.path) as named:
        for _ in range(2):
            compiled.clear()
            assert listed(named, code) == LINES
            assert "VOP2" in compiled


@pytest.mark.skipif(not hasattr(os, "memfd_create"), reason="workers are forked only on Linux")
def test_a_worker_finishes_before_the_results_come(tmp_path):
    def finish():
        (tmp_path / str(os.getpid())).touch()

    assert list(parallel.map_in_order(abs, range(4), lambda _: parallel.LEAST_SHARE, 2, finish)) == [0, 1, 2, 3]
    (worker,) = tmp_path.iterdir()
    assert int(worker.name) != os.getpid()

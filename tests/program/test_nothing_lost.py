"""No command destroys a user's file, or passes over a part of one in silence."""

import csv
import io
import os
import subprocess
import sys

import pytest

KERNEL = """.amdgcn_target "amdgcn-amd-amdhsa--gfx1030"
.globl NAME
.p2align 8
.type NAME,@function
NAME:
.rept 2000
v_mov_b32 v0, 1
.endr
s_endpgm
.rodata
.p2align 6
.amdhsa_kernel NAME
.amdhsa_next_free_vgpr 1
.amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - {.name: NAME, .symbol: NAME.kd, .kernarg_segment_size: 0, .group_segment_fixed_size: 0, .wavefront_size: 32,
     .private_segment_fixed_size: 0, .kernarg_segment_align: 4, .sgpr_count: 1, .vgpr_count: 1,
     .max_flat_workgroup_size: 64}
.end_amdgpu_metadata
""".replace("NAME", "my__kernel")


@pytest.fixture
def built(isadb, tmp_path, monkeypatch):
    """The bytes of k.co, which lies beside k.s in the current folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.s").write_text(KERNEL)
    assert isadb("encode", "k.s", "--format", "hsaco", "-o", "k.co").exit_code == 0
    return (tmp_path / "k.co").read_bytes()


def shell(script, **environment):
    command = ["bash", "-c", f'isadb() {{ "$0" -m isa_db "$@"; }}; {script}', sys.executable]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize(
    "script",
    [
        "isadb decode k.co --format source -o k.co",
        "ln k.co other; isadb decode k.co --list -o other",
        "ln -s k.co other; isadb decode -o ./other < k.co",
        "isadb decode k.co >> k.co",
        "isadb encode --format hsaco -o k.s < k.s",
        "isadb encode k.s -o /dev/stdout >> k.s",
    ],
)
def test_an_input_is_never_written_to(built, tmp_path, script):
    done = shell(script)
    assert (done.returncode, "would overwrite the input" in done.stderr) == (2, True)
    assert ((tmp_path / "k.co").read_bytes(), (tmp_path / "k.s").read_text()) == (built, KERNEL)


def test_the_database_is_an_input_too(isadb, sample_db, tmp_path):
    (copy := tmp_path / "my.db").write_bytes(sample_db.read_bytes())
    assert isadb("decode", "--gpu", "tonga", "00000000", "--db", copy, "-o", copy).exit_code == 2
    assert copy.read_bytes() == sample_db.read_bytes()


@pytest.mark.parametrize("words", ["encode k.s --format hsaco", "decode k.co"])
def test_a_full_disk_is_an_error_without_a_buffer_too(built, words):
    done = shell(f"ulimit -f 4; isadb {words} > cut", PYTHONUNBUFFERED="1")
    assert (done.returncode, done.stderr) == (1, "error: File too large\n")


def test_the_name_of_an_open_stream_is_written_as_that_stream(built, tmp_path):
    (tmp_path / "log").write_text("before\n")
    shell("{ isadb encode --gpu tonga --format hex s_endpgm -o /dev/stdout; echo after; } >> log")
    assert (tmp_path / "log").read_text() == "before\n00 00 81 bf\nafter\n"


@pytest.mark.parametrize("words", ["decode k.co -o loop", "decode k.co -o loop/x", "decode loop", "path --db loop"])
def test_a_loop_of_links_is_no_crash(isadb, built, tmp_path, words):
    (tmp_path / "loop").symlink_to("loop")
    result = isadb(*words.split())
    assert result.exit_code != 0
    assert "loop" in result.stderr


@pytest.mark.parametrize(
    "line",
    [
        *("#ifdef DEBUG", "#if N > 4", "  #define N 4", '#include "a.h"', "#else", "#endif // DEBUG", "#if defined x"),
        *("#  ifndef X", "# define TILE 16", "# define at(i) v[i]", "# include <a.h>", "# if defined(X)", "# endif"),
    ],
)
def test_source_for_the_c_preprocessor_is_refused(isadb, line):
    for words in ["encode"], ["check", "-"], ["encode", "--each-line"]:
        result = isadb(*words, "--gpu", "gfx942", stdin=f"s_nop 0\n{line}\ns_endpgm\n")
        assert result.exit_code == 1
        assert "needs the C preprocessor" in result.stdout + result.stderr


@pytest.mark.parametrize(
    "line",
    [
        *('# 1 "k.S"', '#line 4 "k.S"', "# if the lane is off", "# if x > 0", "# define the tile", "# else", "#iffy"),
        *(
            "# include both halves",
            "#if you change this, say so",
            "; #ifdef X",
            "/*\n#ifdef X\n*/",
            "# define it",
        ),
    ],
)
def test_a_comment_stays_one(isadb, line):
    assert isadb("encode", "--gpu", "gfx942", "--format", "hex", stdin=f"{line}\ns_endpgm\n")[:3] == (
        0,
        "00 00 81 bf\n",
        "",
    )


@pytest.mark.parametrize("first", ["0xbf800000,\n", ""])
def test_an_array_with_a_condition_is_refused(isadb, first):
    array = f"#ifndef A_H\nuint32_t code[] = {{\n{first}#if X\n0xbf800001,\n#endif\n0xbf810000 }};\n#endif\n"
    result = isadb("decode", "--gpu", "gfx942", stdin=array)
    assert (result.exit_code, "needs the C preprocessor" in result.stderr) == (1, True)


@pytest.mark.parametrize(("field", "change"), [(4, 4000), (4, -8), (0, 4000)])
def test_a_note_with_a_wrong_size_is_named(isadb, built, tmp_path, field, change):
    place = built.index(b"AMDGPU\0") - 12 + field
    size = int.from_bytes(built[place : place + 4], "little") + change
    (tmp_path / "k.co").write_bytes(built[:place] + size.to_bytes(4, "little") + built[place + 4 :])
    for words in ["kernels"], ["check"], ["decode", "--format", "source"]:
        result = isadb(*words, "k.co")
        assert result.exit_code == 1
        assert all(word in result.stdout + result.stderr for word in ("k.co", "note", "corrupt"))
    listed = isadb("decode", "k.co")
    assert ("s_endpgm" in listed.stdout, "k.co: a note" in listed.stderr) == (True, True)


def test_a_carriage_return_splits_no_row(isadb, built, tmp_path):
    (tmp_path / "k.co").write_bytes(built.replace(b"my__", b"my\r_"))
    _, row = csv.reader(io.StringIO(isadb("kernels", "k.co", "--format", "csv").stdout, newline=""))
    assert "my\r_kernel" in row


def test_an_ascii_terminal_gets_escapes_and_source_stays_whole(built, tmp_path):
    (tmp_path / "k.co").write_bytes(built.replace(b"my__", "myé".encode()))
    done = shell("isadb kernels k.co && isadb decode k.co --format source > again.s", PYTHONIOENCODING="ascii")
    assert (done.returncode, "my\\xe9kernel" in done.stdout) == (0, True)
    assert "myékernel" in (tmp_path / "again.s").read_text("utf-8")


@pytest.mark.parametrize("name", [b"my\r_", b'my"_', b"my\xff_"])
@pytest.mark.parametrize("rival", ["", "my__kernel: .long 0"])
def test_a_renamed_kernel_builds_again_whole(isadb, built, tmp_path, name, rival):
    (tmp_path / "k.s").write_text(KERNEL.replace("my__", "myXX") + rival)
    isadb("encode", "k.s", "--format", "hsaco", "-o", "k.co")
    (tmp_path / "k.co").write_bytes((tmp_path / "k.co").read_bytes().replace(b"myXX", name))
    assert "renamed" in isadb("decode", "k.co", "--format", "source", "-o", "again.s").stderr
    assert isadb("encode", "again.s", "--format", "hsaco", "-o", "again.co").exit_code == 0
    assert isadb("check", "again.co", "--format", "json")[:2] == (0, "[]\n")


@pytest.mark.parametrize("source", ["", "\n; nothing\n.text\n"])
@pytest.mark.parametrize("format", ["object", "hsaco"])
def test_an_empty_source_is_said_to_be_so(isadb, source, format):
    assert "no instructions or data" in isadb("encode", "--gpu", "gfx942", "--format", format, stdin=source).stderr

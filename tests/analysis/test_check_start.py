"""How a kernel launches, what its waves start with, and which registers are live."""

import json
import subprocess

import pytest
from support import require_tool
from test_check_kernels import kernel

from isa_db import Database
from isa_db.isa.initial_registers import initial_rules, initial_values

ARGUMENTS = {"user_sgpr_kernarg_segment_ptr": 1}
WAVE64 = {"wavefront_size32": 0}


@pytest.fixture(scope="module")
def database():
    with Database() as opened:
        yield opened


@pytest.fixture
def found(database):
    def run(text, rule, **options):
        findings = database.check(text.encode() if isinstance(text, str) else text, **options)
        return [f"{each.severity}: {each.message}" for each in findings if each.rule == rule]

    return run


@pytest.mark.parametrize("gpu", ["gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201"])
def test_initial_registers_are_where_clang_reads_them(database, gpu):
    require_tool("clang-22")
    names = [f"{what}_id_{axis}" for what in ("workgroup", "workitem") for axis in "xyz"]
    body = "".join(f'__asm("; {name} %0" :: "{"sv"["item" in name]}"(__builtin_amdgcn_{name}()));' for name in names)
    body += '__asm("; dispatch_ptr %0" :: "s"(__builtin_amdgcn_dispatch_ptr()));'
    command = ["clang-22", "-x", "cl", "-target", "amdgcn-amd-amdhsa", f"-mcpu={gpu}", "-nogpulib", "-O2", "-S", "-"]
    text = subprocess.check_output([*command, "-o", "-"], input=f"kernel void k() {{{body}}}", text=True)
    code = text.partition("s_endpgm")[0]
    stated = {name: field.value for name, field in database.assembly(text).kernels[0].fields.items()}
    machine = database.codec(gpu).machine
    places = {}
    for value in initial_values(initial_rules(machine.catalog, machine.configuration), stated):
        places.setdefault(value.name, value)
    for name in [*names, "dispatch_ptr"]:
        value = places[name]
        if value.file == "ttmp" or value.lsb is not None:
            assert f"{value.file}{value.first}" + (f", {value.lsb}" if value.lsb else "") in code
        else:
            assert f"; {name} {value.text}\n" in code


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (kernel().replace("k:\n", "s_nop 0\nk:\n", 1), "misaligned entry"),
        (kernel().replace(".p2align 6", ".p2align 6\n.long 0"), "misaligned descriptor"),
        (kernel().replace(".globl k", ""), "not exported"),
        (kernel().replace(".globl k", ".globl k\n.hidden k"), "not exported"),
        (kernel().replace("k:\n", "s_endpgm\n.data\nk:\n", 1), "entry outside the code"),
        (kernel(directives={"group_segment_fixed_size": 65537}), "at most 65,536"),
        (kernel("", "gfx1030", {"next_free_vgpr": 300, "wavefront_size32": 1}), "304 VGPRs"),
        (kernel(directives={"next_free_vgpr": 128}, metadata={"reqd_workgroup_size": "[1024, 1, 1]"}), "at most 512"),
    ],
    ids=lambda each: each if len(each) < 30 else "",
)
def test_a_kernel_that_cannot_launch(database, found, text, words):
    for form in text, database.build(text):
        (message,) = found(form, "launch")
        assert message.startswith("error")
        assert words in message


def test_a_kernel_at_the_limits_launches(found):
    assert found(kernel("", "gfx950", {"group_segment_fixed_size": 163840, "accum_offset": 4}), "launch") == []


@pytest.mark.parametrize(
    ("body", "registers"),
    [
        ("v_add_f32 v1, s2, v0", []),
        ("v_add_f32 v1, s3, v2", ["v2, s3"]),
        ("top: v_add_f32 v1, v1, v0\ns_cbranch_execz top", ["v1"]),
        ("s_cbranch_execz skip\nv_mov_b32 v1, 0\nskip: v_mov_b32 v2, v1", []),
        ("scratch_store_dword off, v3, s2\nglobal_store_dword v0, v4, s[0:1]", ["v4"]),
        ("s_cbranch_scc1 next\nnext:", ["scc"]),
        ("v_writelane_b32 v1, 0, 0\ns_or_b64 s[4:5], s[4:5], exec\nv_cndmask_b32 v3, v3, v0, s[4:5]", []),
    ],
)
def test_reads_of_what_nothing_has_set(found, body, registers):
    messages = found(kernel(body, directives=ARGUMENTS), "unset")
    assert [each.partition(" reads ")[2].partition(", which")[0] for each in messages] == registers


def test_an_undefined_symbol(found):
    text = "BLOCK = 4\nv_mov_b32 v0, BLOK\ns_mov_b32 s0, other@abs32@lo"
    (message,) = found(text, "undefined", gpu="gfx942")
    assert message.startswith("warning: BLOK is not defined")
    assert "did you mean BLOCK" in message


@pytest.mark.parametrize(
    ("body", "gpu", "directives", "to", "words"),
    [
        ("v_mov_b32 v1, s2", "gfx1100", ARGUMENTS | WAVE64, "gfx1201", "workgroup_id_x in ttmp9"),
        ("s_mov_b32 s2, 0\nv_mov_b32 v1, s2", "gfx1100", ARGUMENTS | WAVE64, "gfx1201", None),
        ("v_mov_b32 v1, ttmp9", "gfx1201", ARGUMENTS | WAVE64, "gfx1100", "workgroup_id_x in s2"),
        ("v_mov_b32 v3, v1", "gfx900", {"system_vgpr_workitem_id": 1}, "gfx1100", "in bits 19:10 of v0"),
        ("v_mov_b32 v3, v0", "gfx900", {}, "gfx1100", None),
        ("", "gfx900", {"user_sgpr_private_segment_buffer": 1}, "gfx1100", "segment_buffer does not exist"),
        ("", "gfx900", {}, "gfx90a", "needs .amdhsa_accum_offset"),
        ("", "gfx950", {"accum_offset": 4, "group_segment_fixed_size": 70000}, "gfx942", "at most 65,536"),
    ],
)
def test_porting_how_a_wave_starts(database, found, body, gpu, directives, to, words):
    text = kernel(body, gpu, directives)
    for form in text, database.build(text):
        assert [(each[:5], words in each) for each in found(form, "port", to=to)] == [("error", True)] * bool(words)


def test_live_registers(isadb):
    body = """s_load_dword s3, s[0:1], 0
        v_mov_b32 v1, 0
        top: v_mov_b32 v2, 1
        v_add_f32 v1, v1, v2
        v_add_f32 v1, s3, v1
        s_cbranch_execz top
        ds_write_b32 v0, v1"""
    text = kernel(body, directives=ARGUMENTS)
    (listing,) = json.loads(isadb("kernels", "-", "--annotate", "--format", "json", stdin=text).stdout)
    assert [each["live"] for each in listing["instructions"]] == [
        *("v0, s[0:1], s3", "v[0:1], s3", "v[0:2], s3", "v[0:2], s3", "v[0:1], s3", "v[0:1], s3", "v[0:1]", "")
    ]
    assert [each["line"] for each in listing["instructions"] if each["is_peak"]] == [8, 9]
    assert (listing["peak"], listing["never_used"]) == ({"vgprs": 3, "agprs": 0, "sgprs": 3}, "v[3:7], s2")
    assert "free at peak  v[3:7], s[0:2] (at line 8)" in isadb("kernels", "-", "--annotate", stdin=text).stdout


def test_porting_to_a_gpu_that_only_the_newer_release_has(found):
    unknown, renamed = found(kernel("ds_write_b32 v0, v0", "gfx1030", WAVE64), "port", to="gfx1310")
    assert "is not known" in unknown
    assert "calls it ds_store_b32" in renamed

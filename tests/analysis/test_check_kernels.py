"""`check` and `kernels` on whole kernels, as commands."""

import csv
import io
import json
import re

import occupancies
import pytest
from support import require_file, require_tool

from isa_db import Database

ROCRAND = "/usr/lib/x86_64-linux-gnu/librocrand.so.1"
LOOPS = """s_load_dword s0, s[4:5], 0
outer: s_waitcnt lgkmcnt(0)
inner: v_mov_b32 v5, s0
s_cbranch_scc1 inner
ds_write_b32 v5, v5
s_cbranch_vccz outer"""


def kernel(body="", gpu="gfx900", directives=(), metadata=()):
    fields = {"next_free_vgpr": 8, "next_free_sgpr": 8, "kernarg_size": 8, **dict(directives)}
    keys = {
        **{"name": "k", "symbol": "k.kd", "kernarg_segment_size": 8, "kernarg_segment_align": 8},
        **{"group_segment_fixed_size": 0, "private_segment_fixed_size": 0, "max_flat_workgroup_size": 256},
        **{"wavefront_size": 64, "sgpr_count": 8, "vgpr_count": 8},
        "args": "[{.name: out, .offset: 0, .size: 8, .value_kind: global_buffer}]",
        **dict(metadata),
    }
    return "\n".join(
        [
            f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"\n.globl k\n.p2align 8\n.type k,@function\nk:\n{body}\ns_endpgm',
            ".rodata\n.p2align 6\n.amdhsa_kernel k",
            *(f".amdhsa_{name} {value}" for name, value in fields.items()),
            ".end_amdhsa_kernel\n.amdgpu_metadata\namdhsa.version: [1, 2]\namdhsa.kernels:\n  -",
            *(f"    .{key}: {value}" for key, value in keys.items()),
            ".end_amdgpu_metadata\n",
        ]
    )


@pytest.fixture
def check(isadb):
    def run(text, *options):
        result = isadb("check", "-", "--format", "json", *options, stdin=text)
        findings = json.loads(result.stdout)
        assert result.exit_code == any(each["severity"] == "error" for each in findings)
        return findings

    return run


@pytest.mark.parametrize(
    ("body", "gpu", "directives", "severity", "fix"),
    [
        ("v_mov_b32 v13, 0", "gfx900", {}, "error", "next_free_vgpr 14"),
        ("v_mov_b32 v6, 0", "gfx900", {"next_free_vgpr": 5}, "warning", "next_free_vgpr 7"),
        ("s_mov_b32 s20, 0", "gfx900", {}, "error", "next_free_sgpr 21"),
        ("s_mov_b32 vcc_lo, s7", "gfx803", {"reserve_vcc": 0, "reserve_flat_scratch": 0}, "error", "reserve_vcc 1"),
        ("v_accvgpr_write_b32 a9, 0", "gfx908", {}, "error", "next_free_vgpr 10"),
        ("v_accvgpr_write_b32 a5, 0", "gfx90a", {"accum_offset": 4}, "error", "next_free_vgpr 10"),
        ("v_accvgpr_write_b32 a0, v5", "gfx90a", {"accum_offset": 4}, "error", "accum_offset 8"),
        ("v_mov_b32 v5, 0", "gfx90a", {"accum_offset": 4}, "warning", "accum_offset 8"),
    ],
)
def test_registers_beyond_the_descriptor(check, body, gpu, directives, severity, fix):
    (finding,) = [each for each in check(kernel(body, gpu, directives)) if each["rule"] == "registers"]
    assert (finding["severity"], finding["line"], finding["kernel"]) == (severity, 6, "k")
    assert fix in finding["fix"]
    mended = directives | dict(re.findall(r"\.amdhsa_(\w+) (\d+)", finding["fix"]))
    assert [each for each in check(kernel(body, gpu, mended)) if each["rule"] == "registers"] == []


@pytest.mark.parametrize(
    ("metadata", "words"),
    [
        ({"group_segment_fixed_size": 64}, ".group_segment_fixed_size 64"),
        ({"private_segment_fixed_size": 4}, ".private_segment_fixed_size 4"),
        ({"kernarg_segment_size": 16}, ".amdhsa_kernarg_size 8"),
        ({"wavefront_size": 32}, "waves of 64"),
        ({"vgpr_count": 9}, ".vgpr_count 9"),
        ({"sgpr_count": 40}, ".sgpr_count 40"),
        ({"args": "[{.offset: 8, .size: 4, .value_kind: by_value}]"}, "byte 12"),
        ({"symbol": "other.kd"}, "no kernel of the metadata"),
        ({"symbol": "other.kd"}, "no such descriptor"),
    ],
)
def test_metadata_that_disagrees(check, metadata, words):
    findings = check(kernel(metadata=metadata))
    assert {(each["rule"], each["severity"]) for each in findings} == {("descriptor", "error")}
    assert any(words in each["message"] for each in findings)


def test_a_sound_kernel_has_no_finding(check):
    start = "s_mov_b64 s[4:5], 0\ns_cmp_eq_u32 0, 0\ns_mov_b64 vcc, 0\n"
    assert check(kernel(start + LOOPS)) == []


def test_a_code_object_gives_addresses(isadb, check):
    with Database() as database:
        built = database.build(kernel("ds_read_b32 v0, v1\nv_mov_b32 v13, v0"))
    findings = {each["rule"]: each for each in check(built)}
    first, second = findings["wait"]["instructions"]
    assert (findings["wait"]["line"], second["address"] - first["address"]) == (None, 8)
    assert findings["registers"]["address"] == second["address"]
    assert "k (gfx900)" in isadb("check", "-", stdin=built).stdout


def test_includes_symbols_and_macros(isadb, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "use.inc").write_text(".macro use\nv_mov_b32 v1, v[N]\n.endm\n")
    (tmp_path / "k.s").write_bytes(b'\xef\xbb\xbf.include "use.inc"\r\nDS_READ_B32 v3, v0\r\nuse\r\n')
    options = tmp_path / "k.s", "--gpu", "gfx900", "-I", tmp_path / "lib", "--defsym"
    assert isadb("check", *options, "N=2").exit_code == 0
    result = isadb("check", *options, "N=3")
    assert result.stdout.startswith(f"{tmp_path}/lib/use.inc:2: error: v_mov_b32 reads v3 before ds_read_b32 at ")
    assert "k.s:3: note: in macro use" in result.stdout
    assert (result.exit_code, result.stderr) == (1, "     1 error    [wait]\n1 error, 0 warnings\n")


def test_python_takes_one_folder_as_it_does_for_assembly(tmp_path):
    (tmp_path / "use.inc").write_text("ds_read_b32 v0, v1\nv_mov_b32 v1, v0")
    with Database() as database:
        for folder in tmp_path, str(tmp_path):
            assert len(list(database.check(b'.include "use.inc"', "gfx900", include=folder))) == 1


@pytest.mark.parametrize("command", ["check", "kernels"])
@pytest.mark.parametrize(
    ("stdin", "options", "words"),
    [
        ("s_endpgm", [], "no GPU is named"),
        ("v_mvo_b32 v0, 0", ["--gpu", "gfx900"], "<stdin>:1:1: error"),
        (kernel(), ["--kernel", "absent"], "no kernel or function matches"),
        (b"\x7fELF\2\1" + bytes(20), [], "error: "),
    ],
)
def test_refused_input(isadb, command, stdin, options, words):
    result = isadb(command, "-", *options, stdin=stdin)
    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


def test_a_file_that_fails_leaves_the_others_findings_whole(isadb, tmp_path):
    (tmp_path / "k.s").write_text("ds_read_b32 v0, v1\nv_mov_b32 v1, v0")
    result = isadb("check", tmp_path / "absent.s", tmp_path / "k.s", "--gpu", "gfx900", "--format", "json")
    assert [each["line"] for each in json.loads(result.stdout)] == [2]
    assert (result.exit_code, "absent.s: No such file" in result.stderr) == (1, True)


def test_port_groups_and_counts(check):
    text = """s_barrier\ns_barrier\nds_read_b32 v0, v1\nv_addc_co_u32 v2, vcc, v3, v4, vcc\nv_mov_b32 v5, 0
        s_waitcnt lgkmcnt(0)\nglobal_store_dword v[2:3], v4, off glc"""
    findings = check(text, "--gpu", "gfx900", "--to", "gfx1201")
    assert [(each["line"], each["severity"], each["uses"]) for each in findings] == [
        *((1, "error", 2), (3, "warning", 1), (4, "error", 1)),
        *((6, "warning", 1), (7, "warning", 1), (7, "error", 1)),
    ]
    assert "s_barrier_signal -1" in findings[0]["fix"]
    assert [each["fix"] for each in findings[1:3]] == ["ds_load_b32", "v_add_co_ci_u32"]
    assert "waits for everything" in findings[3]["message"]
    assert check(text, "--gpu", "gfx900", "--to", "gfx906") == []


def test_an_instruction_that_only_llvm_has(check):
    text = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[12:15], v[0:7]"
    assert [each["severity"] for each in check(text, "--gpu", "gfx1201", "--to", "gfx1250")] == ["error"]
    assert [each["severity"] for each in check(text, "--gpu", "gfx1250")] == ["warning"]


def test_the_summary_of_a_kernel(isadb):
    text = kernel(LOOPS, directives={"group_segment_fixed_size": 20000})
    (summary,) = json.loads(isadb("kernels", "-", "--format", "json", stdin=text).stdout)
    loops = [(each["line"], each["depth"], each["mix"]) for each in summary.pop("loops")]
    assert loops == [(7, 1, {"valu": 1, "lds": 1, "branch": 2, "wait": 1}), (8, 2, {"valu": 1, "branch": 1})]
    assert summary == {
        **{"name": "k", "gpu": "gfx900", "target": "gfx900", "wave": 64, "file": "<stdin>"},
        **{"vgprs": 6, "agprs": 0, "sgprs": 6},
        **{"declared": {"vgprs": 8, "agprs": 0, "sgprs": 16}, "lds": 20000, "scratch": 0},
        **{"occupancy": 3, "limited_by": ["lds"], "instructions": 7},
        "arguments": [{"name": "out", "type": None, "kind": "global_buffer", "offset": 0, "size": 8}],
        "mix": {"valu": 1, "smem": 1, "lds": 1, "branch": 3, "wait": 1},
    }
    assert "3 waves per SIMD, limited by lds" in isadb("kernels", "-", stdin=text).stdout


def test_bytes_that_are_no_instruction_are_no_branch(isadb):
    (summary,) = json.loads(isadb("kernels", "-", "--gpu", "gfx900", "--format", "json", stdin=".long -1").stdout)
    assert summary["mix"] == {"other": 1}


def test_several_files_make_one_table(isadb, tmp_path):
    files = [tmp_path / "kernel.s", tmp_path / "fragment.s"]
    files[0].write_text(kernel(LOOPS))
    files[1].write_text("v_mov_b32 v3, 0")
    rows = csv.DictReader(io.StringIO(isadb("kernels", *files, "--gpu", "gfx900", "--format", "csv").stdout))
    assert [(row["name"], row["vgprs"], row["occupancy"]) for row in rows] == [("k", "6", "10"), ("", "4", "")]
    assert "6/8" in isadb("kernels", *files, "--gpu", "gfx900").stdout


@pytest.mark.parametrize("mode", [("gfx803", ""), ("gfx90a", ""), ("gfx1100", ""), ("gfx1030", "+cumode")])
def test_occupancy_equals_that_of_llvm(mode):
    require_tool("llc-22")
    with Database() as database:
        assert occupancies.disagreements(database, *mode, 20) == []


def test_rocrand_is_clean(isadb):
    result = isadb("check", require_file(ROCRAND), "--gpu", "gfx90a:xnack-")
    assert (result.exit_code, result.stdout) == (0, "")


def test_an_old_header_is_no_code(isadb):
    text = ".type k,@function\nk:\n.amd_kernel_code_t\n.end_amd_kernel_code_t\nv_mov_b32 v1, 0\ns_endpgm"
    (summary,) = json.loads(isadb("kernels", "-", "--gpu", "gfx900", "--format", "json", stdin=text).stdout)
    assert (summary["name"], summary["instructions"]) == ("k", 2)

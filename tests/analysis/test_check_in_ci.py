"""Leaving findings out, and reporting them to people and to code hosts."""

import json
import subprocess

import pytest
from support import require_tool

GPU = "--gpu", "gfx942"
FAULT = "ds_read_b32 v1, v0\nv_mov_b32 v2, v1"
DPP = "v_mov_b32 v7, 0\nv_mov_b32_dpp v8, v7 row_shr:1"


@pytest.fixture
def found(isadb):
    return lambda text, *options: json.loads(isadb("check", "-", *GPU, "--format", "json", *options, stdin=text).stdout)


def test_a_rule_or_one_hazard_is_ignored(isadb, found):
    text = f"{FAULT}\n{DPP}"
    _, hazard = found(text)
    assert [each["rule"] for each in found(text, "--ignore", "WAIT")] == ["hazard"]
    assert [each["rule"] for each in found(text, "--ignore", hazard["hazard"])] == ["wait"]
    assert isadb("check", "-", *GPU, "--ignore", "wait,hazard", stdin=text).exit_code == 0
    assert "did you mean wait" in isadb("check", "-", *GPU, "--ignore", "wiat", stdin=text).stderr


@pytest.mark.parametrize(
    ("text", "count", "warning"),
    [
        (f"{FAULT} ; isadb: ignore wait", 0, ""),
        (f"{FAULT} // ISADB: Ignore hazard, wait since it is a test", 0, ""),
        (f"{FAULT} ; isadb: ignore hazard", 1, ""),
        (f".macro m\n{FAULT}\n.endm\nm ; isadb: ignore wait\nm", 1, ""),
        (f"{FAULT} ; isadb: ignore wiat", 1, "did you mean wait"),
        (f"; isadb: ignore wait\n{FAULT}", 1, "only for its own line"),
    ],
)
def test_a_comment_ignores_for_its_line(isadb, text, count, warning):
    result = isadb("check", "-", *GPU, "--format", "json", stdin=text)
    assert len(json.loads(result.stdout)) == count
    assert warning in result.stderr if warning else not result.stderr


def test_a_baseline_outlives_edits_and_hides_nothing_new(isadb, found, tmp_path):
    known = tmp_path / "known.json"
    assert isadb("check", "-", *GPU, "--write-baseline", known, stdin=FAULT).exit_code == 0
    assert found("s_nop 0\n" + FAULT.replace("v0", "v0\ns_nop 0"), "--baseline", known) == []
    like_it = FAULT.replace("\n", "\n\n")
    assert [each["line"] for each in found(f"{like_it}\n{FAULT}", "--baseline", known)] == [3]


def test_only_a_baseline_is_read_or_overwritten(isadb, tmp_path):
    (tmp_path / "a.s").write_text(FAULT)
    for option in "--baseline", "--write-baseline":
        result = isadb("check", "-", *GPU, option, tmp_path / "a.s", stdin=FAULT)
        assert (result.exit_code, "is no baseline" in result.stderr) == (1, True)
    assert (tmp_path / "a.s").read_text() == FAULT


def test_repeats_are_grouped_and_rules_counted(isadb):
    text = "\n".join([FAULT] * 3)
    result = isadb("check", "-", *GPU, stdin=text)
    assert (result.stdout.count("error:"), "2 more like it, at 4, 6" in result.stdout) == (1, True)
    assert "3 errors   [wait]" in result.stderr
    assert isadb("check", "-", *GPU, "--repeats", stdin=text).stdout.count("error:") == 3


def test_sarif(isadb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a b.s").write_text(FAULT)
    result = isadb("check", tmp_path / "a b.s", "absent.s", *GPU, "--format", "sarif")
    (run,) = json.loads(result.stdout)["runs"]
    (finding,) = run["results"]
    assert (finding["level"], run["tool"]["driver"]["rules"][finding["ruleIndex"]]["id"]) == ("error", "wait")
    place = {"artifactLocation": {"uri": "a%20b.s"}, "region": {"startLine": 2}}
    assert finding["locations"] == [{"physicalLocation": place}]
    assert run["invocations"][0]["executionSuccessful"] is False


@pytest.mark.parametrize("version", [4, 5])
def test_a_finding_names_the_line_it_was_compiled_from(isadb, tmp_path, version):
    require_tool("clang-22")
    source, assembly, unlinked, linked = (tmp_path / f"k.{ending}" for ending in ("cl", "s", "o", "co"))
    source.write_text(
        "kernel void k(global float *p) {\n float x = p[__builtin_amdgcn_workitem_id_x()];\n *p = x * 3;\n}"
    )
    clang = ["clang-22", "-target", "amdgcn-amd-amdhsa", "-mcpu=gfx942", "-nogpulib", "-O2", f"-gdwarf-{version}"]
    subprocess.run([*clang, "-S", source, "-o", assembly], check=True)
    assembly.write_text(assembly.read_text().replace("s_waitcnt vmcnt(0)\n", "\n"))
    subprocess.run([*clang, "-w", "-c", assembly, "-o", unlinked], check=True)
    subprocess.run([require_tool("ld.lld-22"), "-shared", unlinked, "-o", linked], check=True)
    findings = json.loads(isadb("check", assembly, unlinked, linked, "--kernel", "k", "--format", "json").stdout)
    assert [each["source"] for each in findings] == [{"file": str(source), "line": 3}] * 3

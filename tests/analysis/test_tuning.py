"""The notes on waits and s_nops that cost time for nothing."""

import mutations
import pytest
from support import require_tool

LOADS = "global_load_dword v0, v[2:3], off | global_load_dword v1, v[2:3], off"
DPP = "v_mov_b32_dpp v4, v1 row_shr:1"


def notes(db, text, gpu):
    return [each for each in db.check(text.replace(" | ", "\n").encode(), gpu, notes=True) if each.rule == "tuning"]


@pytest.mark.parametrize(
    ("program", "fixes"),
    [
        (
            f"{LOADS} | s_waitcnt vmcnt(0) | v_mov_b32 v4, v0 | s_waitcnt vmcnt(0) | v_mov_b32 v4, v1",
            ["s_waitcnt vmcnt(1)"],
        ),
        (f"{LOADS} | s_waitcnt vmcnt(1) | v_mov_b32 v4, v0 | s_waitcnt vmcnt(0) | v_mov_b32 v4, v1", []),
        (f"{LOADS} | s_waitcnt vmcnt(0) | v_mov_b32 v4, v0 | v_mov_b32 v4, v1", []),
        (f"{LOADS} | s_waitcnt vmcnt(0) | v_mov_b32 v4, v0 | s_endpgm", ["s_waitcnt vmcnt(1)"]),
        ("ds_write_b32 v0, v1 | ds_read_b32 v2, v1 | s_waitcnt lgkmcnt(0) | s_barrier | s_waitcnt lgkmcnt(0)", []),
        ("global_load_lds_dword v[2:3], off | s_waitcnt vmcnt(0) | ds_read_b32 v0, v1", []),
        (f"v_mov_b32 v1, 0 | s_nop 3 | {DPP}", ["s_nop 1"]),
        (f"v_mov_b32 v1, 0 | s_nop 1 | {DPP}", []),
        (f"v_mov_b32 v5, 0 | s_nop 1 | {DPP}", ["leave it out"]),
        (f"v_mov_b32 v1, 0 | s_nop 1 | s_nop 1 | {DPP}", ["leave it out"]),
    ],
)
def test_what_could_be_looser_is_a_note(db, program, fixes):
    found = notes(db, program, "gfx942")
    assert [each.fix for each in found] == fixes
    assert all(each.severity == "note" and each.edit is None for each in found)


def test_following_every_note_leaves_compiled_code_clean(db):
    require_tool("llc-22")
    lines = mutations.llc(mutations.to_ir(mutations.KERNELS[-1], "gfx942"), "gfx942", None).splitlines()
    lines = [line + "\ns_nop 1\ns_waitcnt vmcnt(0)" * ("_load_" in line and "\t." not in line) for line in lines]
    lines = "\n".join(lines).splitlines()
    found = notes(db, "\n".join(lines), "gfx942")
    assert {each.hazard for each in found} == {"tight-wait", "needless-nop"}
    for each in found:
        lines[each.place.line - 1] = each.fix.replace("leave it out", "")
    assert mutations.errors(db, ["\n".join(lines)], "gfx942") == []

"""The views over the bundled data."""

import pytest

from isa_db.store.database import connect
from isa_db.store.schema import VIEWS


def test_schema_lists_every_view(isadb):
    listed = {line.split()[0] for line in isadb("schema").stdout.splitlines() if line}
    assert [view.name for view in VIEWS if view.name not in listed] == []


@pytest.mark.parametrize(
    ("record", "syntax"),
    [
        ("V_ADD_F32_e64_gfx10", "v_add_f32_e64 vdst, src0, src1 [clamp] [omod]"),
        ("S_LOAD_DWORD_IMM_gfx10", "s_load_dword sdst, sbase[, offset] [cpol]"),
        ("DS_PARAM_LOAD_gfx12", "ds_param_load vdst, attr.chan [wait_va_vdst] [wait_vm_vsrc]"),
    ],
)
def test_syntax(record, syntax):
    assert connect().execute("SELECT syntax FROM instructions WHERE name = ?", (record,)).fetchall() == [(syntax,)]


def test_target_flags_come_from_the_pseudo_too():
    select = "SELECT is_own FROM instruction_target_flags WHERE instruction = ? AND flag = 'IsDOT'"
    assert connect().execute(select, ["V_DOT2ACC_F32_F16_dpp8_gfx11"]).fetchall() == [(0,)]

"""PTX syntax in the bundled snapshot."""

import pytest

from isa_db.sources.llvm.snapshots import snapshot_path
from isa_db.sources.snapshot import read_snapshot


@pytest.fixture(scope="module")
def nvptx():
    return read_snapshot(snapshot_path("nvptx", 22))


@pytest.mark.parametrize(
    ("name", "mnemonic", "syntax"),
    [
        ("ADD32ri", "add.s32", "add.s32 B32:0, B32:1, imm:2;"),
        ("Return", "ret", "ret;"),
        ("CBranch", "bra", "@B1:0 bra value:1;"),
        ("CVT_f32_f16", "cvt", "cvt{.rnd}:2{.ftz}:2{.sat}:2.f32.f16 B32:0, B16:1;"),
        ("SETP_i32rr", "setp", "setp.<cmp>:3.<type>:332 B1:0, B32:1, B32:2;"),
        ("ABS_F16_FTZ", "abs.ftz.f16", "abs.ftz.f16 B16:0, B16:1;"),
        ("LDU_GLOBAL_i32", "ldu.global", "ldu.global.b<width>:1 B32:0, [value:2+offset:3];"),
        ("LD_i32", "ld", "ld{.sem}:1{.scope}:2{.space}:3.<type>:4<width>:5 B32:0, [value:7+offset:8];"),
        ("I32toI16H", "mov.b32", "{ .reg .b16 tmp; mov.b32 {tmp, B16:0}, B32:1; }"),
    ],
)
def test_syntax(nvptx, name, mnemonic, syntax):
    (record,) = (record for record in nvptx.records if record.name == name)
    shown = {each.name: each.keyword or each.name for each in nvptx.assembler_classes}
    places = (
        slot.prefix + (f"{shown[slot.assembler_class]}:{slot.operand}" if slot.assembler_class else "")
        for slot in record.syntax
    )
    assert (record.mnemonic, record.printed_name + "".join(places)) == (mnemonic, syntax)


def test_what_is_unknown(nvptx):
    assert len(nvptx.records) == 6625
    unprinted = [each.name for each in nvptx.records if each.syntax is None and "Pseudo" not in each.flags]
    assert unprinted == ["CALL_PROTOTYPE"]
    assert {(record.predicates, record.layout) for record in nvptx.records} == {(None, None)}
    assert sum(bool(record.mnemonic) and record.modes is None for record in nvptx.records) == 256
    assert {operand.name for record in nvptx.records for operand in record.operands} == {None}

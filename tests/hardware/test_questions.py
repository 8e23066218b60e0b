"""English about occupancy, builtins, modifiers, descriptors and limits."""

import pytest

from isa_db import IsadbError


@pytest.mark.parametrize(
    ("question", "command"),
    [
        ("occupancy of 96 VGPRs on gfx1100", "occupancy --vgprs 96 --gpu gfx1100"),
        (
            "how many waves fit with 32 KB of LDS and 256 threads on MI300X",
            "occupancy --lds 32768 --threads 256 --gpu gfx942",
        ),
        ("gfx90a occupancy with vgprs 128, agprs 64", "occupancy --vgprs 128 --agprs 64 --gpu gfx90a"),
        ("occupancy for 128 vgprs in wave64 on gfx1030", "occupancy --vgprs 128 --gpu gfx1030 --wave 64"),
        ("what does sc0 do on gfx942", "show sc0 --gpu gfx942"),
        ("explain row_ror:3", "show row_ror:3"),
        ("what are the fields of the buffer descriptor on gfx1100", "show buffer --gpu gfx1100"),
        ("how many LDS banks does gfx950 have", "show lds_banks --gpu gfx950"),
        ("lds bank count on gfx950", "show lds_banks --gpu gfx950"),
        ("what is the LDS alignment on gfx1100", "show lds_alignment --gpu gfx1100"),
        ("where is num_records in the buffer descriptor on gfx1250", "show num_records --gpu gfx1250"),
        ("what are the VOPD bank rules", "show vopd"),
        ("which builtin gives v_dot4_i32_iu8", "show v_dot4_i32_iu8"),
        (
            "which instruction implements llvm.amdgcn.ds.bpermute",
            "query --builtin llvm.amdgcn.ds.bpermute --by mnemonic",
        ),
        ("does gfx906 support __builtin_amdgcn_sudot4", "show __builtin_amdgcn_sudot4 --gpu gfx906"),
    ],
)
def test_reading(database, question, command):
    assert database.ask(question).command_line == f"isadb {command}"


def test_answers(isadb, database):
    assert isadb("query", "occupancy of 96 VGPRs on gfx1100").stdout.startswith("16 waves per SIMD")
    assert "__builtin_amdgcn_sudot4" in database.ask("which builtin gives v_dot4_i32_iu8").headline()


@pytest.mark.parametrize(
    ("question", "message"),
    [("occupancy of 96 VGPRs", "name one"), ("occupancy of 96 VGPRs and 3 spills on gfx942", "ask as in")],
)
def test_refusals(database, question, message):
    with pytest.raises(IsadbError, match=message):
        database.ask(question)

"""Every real record is reached, and records that share their fixed bits are told apart by a rule."""

import re
from itertools import combinations
from random import Random

import generate
import pytest

from isa_db.store.database import connect

# Real records that no GPU has, and why.
ON_NO_GPU = {
    r"S_\w+_pad_s_nop_\w+": "a branch and an s_nop, which the assembler makes when it lays out a file",
    r"IMAGE_\w+_G16_V\d+_V\d+|IMAGE_MSAA_LOAD_X_V\d_V\d|IMAGE_GET_LOD_\w+_gfx90a": "no GPU has both feature and format",
    r"BUFFER_ATOMIC_(ADD_F32|PK_ADD_B?F16|(ADD|MIN|MAX)_F64)_\w+_(vi|gfx90a)": "no GPU has both feature and format",
    r"(BUFFER_LOAD_DWORDX[34]_LDS|GLOBAL_LOAD_LDS_DWORDX[34])\w*_vi": "no GPU has both feature and format",
    r"V_(FMAC_F32|XNOR_B32|CVT_NORM_[IU]16_F16|SAT_PK_U8_I16)_sdwa_vi": "no GPU has both feature and format",
    r"V_(CVT_\w*[BF][FP]8|M(AX|IN)IMUM_F64)_\w+_gfx11|V_DOT8C_\w+_gfx10": "no GPU has both feature and format",
    r"S_ENDPGM_SAVED_gfx6_gfx7": "its predicates ask for GFX8",
    r"V_INTERP_P1_F32_(si|vi|gfx10)|V_PK_FMAC_F16_e32_vi": "a record with the same text comes first",
}
# Records of some GPU that neither assembling nor decoding ends at, and why.
NEVER_CHOSEN = {
    r"IMAGE_ATOMIC_\w+_NORTN_\w+": "the same text and bits as the record that returns a value",
    r"IMAGE_ATOMIC_\w+_V3_V\d_gfx90a": "three data registers need tfe, which gfx90a lacks",
}


def _reason(reasons, name):
    return next((pattern for pattern in reasons if re.fullmatch(pattern, name)), None)


def test_the_families_have_every_real_record():
    select = """SELECT name FROM record JOIN table_set t ON t.id = table_set_id
        WHERE source = 'llvm-22' AND target = 'amdgpu' AND printed_name IS NOT NULL"""
    real = {name for (name,) in connect().execute(select)}
    homeless = real.difference(*generate.first_homes().values())
    assert len(real) == 36_223
    assert sorted(name for name in homeless if not _reason(ON_NO_GPU, name)) == []
    assert {_reason(ON_NO_GPU, name) for name in homeless} == set(ON_NO_GPU)


def _is_reached(codec, name, random):
    for _ in range(12):
        data = generate.random_instruction(codec, name, random)
        if data is None:  # LLVM makes image records of every size, also of sizes that no modifiers call for
            return name.startswith("IMAGE_")
        instruction = codec.decode(data)
        if instruction.record == name:
            return True
        if not instruction.warning and not instruction.error:
            break
    return codec.example(name) is not None


def test_every_record_is_reached():
    pending = {name for names in generate.first_homes().values() for name in names if not _reason(NEVER_CHOSEN, name)}
    for config in generate.FAMILIES:
        codec, random = generate.open_codec(config), Random(0)
        here = [name for name in generate.record_names(codec) if name in pending]
        pending.difference_update([name for name in here if _is_reached(codec, name, random)])
    assert sorted(pending) == []


def _rule_that_settles(codec, first, second):
    """Why the decoder may try `first` before `second` although both match the same bits."""
    facts = [codec.machine.catalog.facts(each.record) for each in (first, second)]
    if "assembler_only" in facts[1]:
        return "LLVM's decoder never picks the second"
    if first.record.mnemonic != second.record.mnemonic and first.record.mnemonic != "v_illegal":
        return None
    if "image" in facts[0] or "sized_by_format" in facts[0]:
        return "the modifiers choose the variant"
    if ("has_halves" in facts[0]) != ("has_halves" in facts[1]):
        return "true16 or fake16"
    if first.mask.bit_count() > second.mask.bit_count():
        return "the first fixes more bits"
    return None


@pytest.mark.parametrize("config", generate.FAMILIES, ids=" ".join)
def test_no_records_overlap_without_a_rule(config):
    codec = generate.open_codec(config)
    overlaps = [
        (first, second)
        for form, opcode in {(record.format, record.opcode) for record in codec.machine.records()}
        for first, second in combinations(codec._decoder.with_opcode[form, opcode], 2)
        if not (first.match ^ second.match) & first.mask & second.mask
    ]
    assert overlaps
    assert [(a.record.name, b.record.name) for a, b in overlaps if not _rule_that_settles(codec, a, b)] == []

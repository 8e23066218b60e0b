"""The kinds of difference from llvm-mc that docs/differences.md explains. Any other is a fault."""

import re
from typing import NamedTuple


class Difference(NamedTuple):
    check: str  # decode, encode, clean or mutated
    config: tuple
    line: str
    theirs: str | None  # bytes or text; None where LLVM refuses
    ours: str | None
    cause: str  # isadb's error or warning


class Kind(NamedTuple):
    name: str
    gpus: str
    line: str
    cause: str = ""


_NARROW_FIELD = r"\b(src_(scc|vccz|execz|shared_\w+|private_\w+|pops_\w+|flat_\w+)|null)\b"
_NUMBER_WITH_SIGN = r"(neg\(|abs\(|\|)-?\d"
ISADB_REFUSES = [
    Kind("a register that the field cannot hold", "", _NARROW_FIELD, rf"must be .*, not {_NARROW_FIELD}"),
    Kind("a literal in a format without one", "", r"lit\(|0xffff\b|\b255\b.* dpp8", "takes no literal"),
    Kind("two literals", "", r"lit(64)?\(", "holds one literal"),
    Kind("a 64-bit literal where none is allowed", "", r"lit64\(", "takes no 64-bit literal"),
    Kind("a source of the wrong width", "", r"quad_perm|row_|wave_|dpp8", r"must be (a VGPR|2 VGPRs).*, not v"),
    Kind(
        "a sign modifier on a number in VOPD",
        "gfx125|gfx13",
        f"v_dual.*{_NUMBER_WITH_SIGN}",
        "takes no (neg|abs) modifier",
    ),
    Kind("lds_direct in VOPD", "gfx1[123]", "v_dual.*lds_direct", "has no register|code 254 is none"),
    Kind("the high word of a ttmp", "gfx125", r"v_pk_\w+_f32 .*ttmp", "op_sel"),
    Kind("the banks of dot2acc", "gfx125|gfx13", "v_dual_dot2acc", "different VGPR banks"),
    Kind("a modifier after 12 addresses", "gfx10", r"image_.*\[(v\d+, ){11}v\d+\]", "takes no|has no|out of order"),
    Kind("another generation's record", "gfx1251", "v_cvt_pk_f32_[fb][pf]8_dpp", "has no _dpp form"),
    Kind("a tuple that runs past v255", "gfx13", r"v\[2\d\d:2\d\d\]", "runs past v255"),
    Kind("noglc on GFX6 and GFX7", "gfx[67]", r"^s_.*noglc", "has no glc"),
    Kind("a truth table of over 8 bits in a pair", "gfx125|gfx13", "v_dual.*bitop3:256", "not 256"),
    Kind("a float for a branch", "", r"^s_c?(branch|all|subvector).* -?0\.0$", "expected a label"),
]
LLVM_REFUSES = [
    Kind("a 32-bit constant of GFX8", "gfx8", r"v_mad[am]k_f16.*0x[0-9a-f]{5}"),
    Kind("an operand that LLVM's parser fails on", "", r"(16|_u8)(_e32|_e64)? .*(sext\(-1\)|neg\(1\.0\)|lit\(1\))"),
    Kind("op_sel of v_fmac_f16", "gfx1[123]", r"v_fmac_f16(_e64)?(_dpp)? .*op_sel"),
    Kind("the banks of dot2acc", "gfx125|gfx13", "v_dual_dot2acc"),
    Kind("one VGPR in both halves", "gfx12[0-]", r"^v_dual.*\b(v\d+)\b.* :: .*\b\1\b"),
    Kind("one literal written two ways", "", r"-0x80000000.*0x80000000|0x80000000.*-0x80000000"),
]
BOTH_ENCODE = [
    Kind("the bit of export_ready", "gfx1[23]", r"s_wait_event \{ export_ready: 1"),
    Kind("a sign modifier on a number in a pair", "gfx125|gfx13", f"v_dual.*{_NUMBER_WITH_SIGN}"),
    Kind("a literal of dot2acc", "gfx125|gfx13", "v_dual_dot2acc_f32_bf16"),
]


def kind_of(difference):
    """Its name, or None."""
    _, (gpu, *_), line, theirs, ours, cause = difference
    for kind in ISADB_REFUSES if ours is None else LLVM_REFUSES if theirs is None else BOTH_ENCODE:
        if re.match(kind.gpus, gpu) and re.search(kind.line, line) and re.search(kind.cause, cause):
            return kind.name
    return None

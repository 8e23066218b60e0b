"""DPP, permutes and matrix instructions, run on a whole wave."""

import json
import random
import re

import pytest
from host_floats import WIDTHS, nearest, value
from modelled import plain_line

from isa_db.semantics.wave.lane_map import lane_sources

pytestmark = pytest.mark.filterwarnings("ignore::isa_db.IsadbWarning")

ROW = list(range(16))


def rows(pattern, wave=64):
    return [None if each is None else start + each for start in range(0, wave, len(pattern)) for each in pattern]


@pytest.mark.parametrize(
    ("gpu", "text", "given", "expected"),
    [
        ("gfx803", "v_mov_b32 v0, v1 quad_perm:[3,3,0,1]", {}, rows([3, 3, 0, 1])),
        ("gfx803", "v_mov_b32 v0, v1 row_shl:3", {}, rows([*ROW[3:], None, None, None])),
        ("gfx942", "v_mov_b32 v0, v1 row_shr:2", {}, rows([None, None, *ROW[:14]])),
        ("gfx942", "v_mov_b32 v0, v1 row_ror:2", {}, rows([14, 15, *ROW[:14]])),
        ("gfx942", "v_mov_b32 v0, v1 row_mirror", {}, rows(ROW[::-1])),
        ("gfx942", "v_mov_b32 v0, v1 row_half_mirror", {}, rows(ROW[7::-1])),
        ("gfx942", "v_mov_b32 v0, v1 wave_shl:1", {}, [*range(1, 64), None]),
        ("gfx942", "v_mov_b32 v0, v1 wave_shr:1", {}, [None, *range(63)]),
        ("gfx942", "v_mov_b32 v0, v1 wave_rol:1", {}, [*range(1, 64), 0]),
        ("gfx942", "v_mov_b32 v0, v1 wave_ror:1", {}, [63, *range(63)]),
        ("gfx942", "v_mov_b32 v0, v1 row_bcast:15", {}, [each for each in (None, 15, 31, 47) for _ in ROW]),
        ("gfx942", "v_mov_b32 v0, v1 row_bcast:31", {}, [None] * 32 + [31] * 32),
        ("gfx942", "v_mov_b32 v0, v1 row_newbcast:5 row_mask:1 bank_mask:6", {}, [None] * 4 + [5] * 8 + [None] * 52),
        ("gfx1100", "v_mov_b32 v0, v1 row_share:5", {}, rows([5] * 16, 32)),
        ("gfx1100", "v_mov_b32 v0, v1 row_xmask:1", {"exec": 0b111}, [1, 0] + [None] * 30),
        ("gfx1100", "v_mov_b32 v0, v1 row_xmask:1 fi:1", {"exec": 0b111}, [1, 0, 3] + [None] * 29),
        ("gfx1100", "v_mov_b32 v0, v1 dpp8:[1,1,7,0,2,2,2,5]", {}, rows([1, 1, 7, 0, 2, 2, 2, 5], 32)),
        ("gfx600", "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM,2,0,3,3)", {}, rows([2, 0, 3, 3])),
        ("gfx803", "ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE,8)", {}, rows(ROW[7::-1])),
        ("gfx942", "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,4,1)", {}, rows([1] * 4)),
        ("gfx942", "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,2)", {}, rows([2, 3, 0, 1])),
        ("gfx942", "ds_swizzle_b32 v0, v1 offset:swizzle(ROTATE,1,1)", {}, rows([31, *range(31)])),
        ("gfx942", "ds_swizzle_b32 v0, v1 offset:swizzle(FFT,16)", {}, rows([int(f"{i:04b}"[::-1], 2) for i in ROW])),
        ("gfx942", "ds_bpermute_b32 v0, v1, v2 offset:4", {"v1": "4 * lane"}, [*range(1, 64), 0]),
        ("gfx942", "ds_permute_b32 v0, v1, v2", {"v1": "lane // 2 * 4"}, [*range(1, 64, 2)] + [None] * 32),
        ("gfx1201", "ds_bpermute_b32 v0, v1, v2", {"v1": 8, "exec": 1}, [None] * 32),
        ("gfx1201", "ds_bpermute_fi_b32 v0, v1, v2", {"v1": 8, "exec": 1}, [2] + [None] * 31),
        ("gfx1100", "v_permlane16_b32 v0, v0, s0, s1", {"s0": 0x89ABCDEF, "s1": 0x01234567}, rows(ROW[::-1], 32)),
        ("gfx1100", "v_permlanex16_b32 v0, v1, 3, 0", {}, [19] + [16] * 15 + [3] + [0] * 15),
        ("gfx1201", "v_permlanex16_var_b32 v0, v1, v2", {"v2": "lane"}, [*range(16, 32), *ROW]),
        ("gfx950", "v_permlane16_swap_b32 v0, v1", {}, rows([None] * 16 + ROW)),
        ("gfx950", "v_permlane32_swap_b32 v0, v1", {}, [None] * 32 + [*range(32)]),
        ("gfx1250", "v_permlane_bcast_b32 v0, v1, 1, 4", {}, rows([1] * 4, 32)),
        ("gfx1250", "v_permlane_up_b32 v0, v1, 1, 4", {}, rows([0, 0, 1, 2], 32)),
        ("gfx1250", "v_permlane_down_b32 v0, v1, 1, 4", {}, rows([1, 2, 3, 3], 32)),
        ("gfx1250", "v_permlane_xor_b32 v0, v1, 3, 4", {}, rows([3, 2, 1, 0], 32)),
        ("gfx1100", "v_readlane_b32 s0, v1, 35", {"exec": 0}, [3] * 32),
        ("gfx1100", "v_readfirstlane_b32 s0, v1", {"exec": 0b11000}, [3] * 32),
    ],
)
def test_which_lane_reads_which(db, gpu, text, given, expected):
    codec = db.codec(gpu)
    assert lane_sources(codec.machine, codec.decode(codec.encode(text)), given.items()) == expected


@pytest.mark.parametrize(("gpu", "source"), [("gfx1030", 33), ("gfx1100", 33), ("gfx1201", 1)])
def test_a_permute_reaches_the_other_half_of_64_lanes_only_from_gfx12(db, gpu, source):
    evaluation = db.evaluate("ds_bpermute_b32 v0, v1, v2", gpu, {"v1": 4, "v2": "lane"}, wave=64)
    assert evaluation.lanes["v0"][40] == source


def test_dpp_gives_a_zero_or_no_write_where_it_has_no_source(isadb):
    def written(text):
        return json.loads(isadb("eval", text, "--gpu", "gfx1100", "v1=lane+1", "--format", "json").stdout)

    assert written("v_add_nc_u32 v0, v1, v1 row_shr:1")["v0"][:3] == [None, "0x00000003", "0x00000005"]
    assert written("v_add_nc_u32 v0, v1, v1 row_shr:1 bound_ctrl:1")["v0"][:2] == ["0x00000001", "0x00000003"]
    assert written("v_cmp_lt_u32 vcc_lo, v1, v1 row_shr:1") == {"vcc_lo": "0xfffefffe"}


def test_a_value_for_each_lane(db, isadb):
    numbers = list(range(5, 37))
    lines = isadb(
        "eval", "v_not_b32 v0, v1", "--gpu", "gfx1100", "v1=" + ",".join(map(str, numbers))
    ).stdout.splitlines()
    assert lines[-1].split() == ["31", "0x24", "0xffffffdb"]
    assert db.evaluate("v_cmp_gt_u32 s0, 8, v1", "gfx1100", {"v1": numbers, "exec": 0b101}).registers == {"s0": 0b101}
    halves = db.evaluate("v_pk_add_f16 v0, v1, v1", "gfx1100", {"v1": [0.5, 1.0] * 32}).lanes["v0"]
    assert set(halves.values()) == {0x40003C00}
    assert db.evaluate("v_mbcnt_lo_u32_b32 v0, -1, 0", "gfx1100", {"lane": "all"}).lanes["v0"][9] == 9


def element_bits(type_name, number, gpu):
    if type_name == "index":
        return number
    name = {"xf32": "f32"}.get(type_name, type_name) + "_fnuz" * (gpu == "gfx942" and type_name in ("fp8", "bf8"))
    return nearest(name, float(number)) if name in WIDTHS else number % 2 ** int(re.search(r"\d+", name)[0])


def check_product(db, gpu, mnemonic, suffix="", *, wave=None, types=None, scales=None, given=None, line=None):
    """Lays small whole numbers out by the layouts, and expects the product that Python works out."""
    generator, codec = random.Random(mnemonic), db.codec(gpu, wave=wave)
    line = (line or plain_line(codec, mnemonic)[0]) + suffix
    operands = {each.name: each.text for each in codec.decode(codec.encode(line)).operands}
    matrices = ("A", "B", "C", "D", "index")[: 4 + ("smfmac" in mnemonic or "swmmac" in mnemonic)]
    layouts = {name: db.layout(mnemonic, gpu, name, wave=wave, type=(types or {}).get(name))[0] for name in matrices}
    is_sparse = "index" in layouts
    roles = {
        "A": "src0",
        "B": "src1",
        "C": "vdst" if is_sparse else "src2",
        "index": "idx" if "idx" in operands else "src2",
    }
    registers = {operands[roles[name]]: [0] * codec.wave for name in matrices if name != "D"}
    dense, positions = {name: {} for name in "ABC"}, {}
    for name in matrices[:3] + matrices[4:]:
        for place in layouts[name].places():
            key, width = place[1:4], place.width
            pair = positions.setdefault((*key[:2], key[2] // 4), sorted(generator.sample(range(4), 2)))
            if name == "index":
                bits = pair[0] | pair[1] << 2
            elif name == "A" and is_sparse:
                number = dense[name][key] = generator.choice((1, 2, 3)) * (key[2] % 4 in pair)
                bits = element_bits(layouts[name].rule.type, number, gpu) << (width // 2 * (key[2] % 4 == pair[1]))
            else:
                number = dense[name].setdefault(key, generator.choice((0, 1, 2)))
                bits = element_bits(layouts[name].rule.type, number, gpu)
            registers[operands[roles[name]]][place.lane] |= bits << (32 * place.register + place.lsb)
    result = db.evaluate(line, gpu, {operands["vdst"]: 0} | registers | (given or {}), wave=wave).lanes[
        operands["vdst"]
    ]
    scale, form = scales or (lambda row, column, k: 1), layouts["D"].rule.type
    for _, block, row, column, lane, register, lsb, width in layouts["D"].places():
        along = range(layouts["D"].instruction.k)
        total = sum(dense["A"][block, row, k] * dense["B"][block, k, column] * scale(row, column, k) for k in along)
        bits = (result[lane] >> (32 * register + lsb)) % 2**width
        assert (bits if form == "i32" else value(form, bits)) == total + dense["C"][block, row, column], (row, column)


@pytest.mark.parametrize(
    ("gpu", "wave", "mnemonic"),
    [
        ("gfx908", None, "v_mfma_f32_4x4x2bf16"),
        ("gfx90a", None, "v_mfma_f32_16x16x16f16"),
        ("gfx90a", None, "v_mfma_f64_4x4x4f64"),
        ("gfx942", None, "v_mfma_f32_4x4x1_16b_f32"),
        ("gfx942", None, "v_mfma_f32_16x16x8_xf32"),
        ("gfx942", None, "v_mfma_f32_16x16x32_fp8_bf8"),
        ("gfx942", None, "v_mfma_i32_16x16x32_i8"),
        ("gfx942", None, "v_smfmac_f32_16x16x32_f16"),
        ("gfx950", None, "v_smfmac_i32_16x16x128_i8"),
        ("gfx1100", 32, "v_wmma_f16_16x16x16_f16"),
        ("gfx1100", 64, "v_wmma_i32_16x16x16_iu4"),
        ("gfx1201", 64, "v_wmma_i32_16x16x16_iu4"),
        ("gfx1201", 64, "v_swmmac_f32_16x16x32_f16"),
        ("gfx1250", None, "v_wmma_bf16f32_16x16x32_bf16"),
        ("gfx1250", None, "v_swmmac_f32_16x16x128_fp8_fp8"),
    ],
)
def test_a_product_comes_out_right(db, gpu, wave, mnemonic):
    check_product(db, gpu, mnemonic, wave=wave)


def test_each_block_of_32_has_its_own_scale(db):
    def scales(row, column, k):
        return 2 ** ((row + k // 32) % 3) * 2 ** ((column + k // 32) % 2)

    line = "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[8:15], v[16:19], v[4:7], v40, v41"
    line += " op_sel:[1,0,0] op_sel_hi:[0,1,0] blgp:4"
    given = {"v40": "127 + (lane % 16 + lane // 16) % 3 << 8", "v41": "127 + (lane + lane // 16) % 2 << 16"}
    check_product(db, "gfx950", line.split()[0], line=line, types={"B": "fp4"}, scales=scales, given=given)
    line = "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:31], v[32:39], v40, v41 matrix_b_fmt:MATRIX_FMT_FP4"
    given = {
        "v40": "sum(127 + (lane + i) % 3 << 8 * i for i in range(4))",
        "v41": "sum(127 + (lane + i) % 2 << 8 * i for i in range(4))",
    }
    check_product(db, "gfx1250", line.split()[0], line=line, types={"B": "fp4"}, scales=scales, given=given)


def test_broadcasts_and_signs(db):
    def first_result(text, gpu, given, lane):
        return next(each.values[0] for each in db.evaluate(text, gpu, given).written if each.lane == lane)

    line, given = "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, 1.0", {"v0": "lane * 1.0", "v1": "lane + 0.5"}
    assert first_result(line, "gfx942", given, 9) == 8 * 9.5 + 1
    assert first_result(line + " cbsz:2 abid:1", "gfx942", given, 9) == 24 * 9.5 + 1
    assert first_result(line + " blgp:6", "gfx942", given, 9) == 8 * 41.5 + 1
    line, given = "v_wmma_i32_16x16x16_iu8 v[0:7], v[8:9], v[10:11], 0", {"v[8:9]": -1, "v[10:11]": 0x0101010101010101}
    assert first_result(line, "gfx1201", given, 0) == 16 * 255
    assert first_result(line + " neg_lo:[1,0,0]", "gfx1201", given, 0) == -16
    line, given = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:11], v[8:11], 2.0", {"v[8:11]": 1.0}
    assert first_result(line + " neg_lo:[1,0,1]", "gfx1201", given, 0) == -2

import json
import re
from itertools import product

import pytest

from isa_db import IsadbError, IsadbWarning

MODES = [
    *((gpu, 64) for gpu in ("gfx908", "gfx90a", "gfx942", "gfx950")),
    *product(("gfx1100", "gfx1201"), (32, 64)),
    ("gfx1250", 32),
]


def distinct_layouts(db, gpu, wave):
    """One layout for each rule and shape."""
    rows = db.sql(f"""SELECT min(mnemonic), matrix, type FROM matrix_layouts WHERE gpu = '{gpu}' AND wave = {wave}
        AND lane_bits IS NOT NULL GROUP BY width, stride, lane_bits, slot_bits""")
    assert len(rows) > 4
    for mnemonic, matrix, type_name in rows:
        yield from db.layout(mnemonic, gpu, matrix, type=type_name if matrix in "AB" else None, wave=wave)


def test_every_matrix_instruction_has_a_row_and_four_matrices(db):
    named = db.sql(r"""SELECT DISTINCT mnemonic, gpu FROM instruction_gpus WHERE source = 'llvm-22'
        AND (mnemonic GLOB 'v_*mfma*' OR mnemonic GLOB 'v_*wmma*') AND mnemonic NOT GLOB '*_ld_scale*'""")
    assert sorted(named) == sorted(db.sql("SELECT mnemonic, gpu FROM matrix_instructions"))
    laid_out = "SELECT mnemonic, gpu FROM matrix_layouts WHERE matrix != 'index' GROUP BY 1, 2"
    assert sorted(named) == sorted(db.sql(f"{laid_out} HAVING count(DISTINCT matrix) = 4"))


@pytest.mark.parametrize(("gpu", "wave"), MODES)
def test_every_element_has_a_place_and_no_two_share_bits(db, gpu, wave):
    for layout in distinct_layouts(db, gpu, wave):
        places = list(layout.places())
        rows, columns = layout.instruction.size_of(layout.rule.matrix)
        elements = set(product(range(layout.instruction.blocks), range(rows), range(columns)))
        assert {place[1:4] for place in places} == elements
        group = 4 if layout.instruction.is_sparse and layout.rule.matrix in ("A", "index") else 1
        used = [0] * wave
        for place in places:
            if place.column % group == 0:
                bits = ((1 << place.width) - 1) << (32 * place.register + place.lsb)
                assert not used[place.lane] & bits, (layout, place)
                used[place.lane] |= bits
        assert max(used).bit_length() <= 32 * layout.registers


@pytest.mark.parametrize(("gpu", "wave"), MODES)
def test_the_formulas_give_the_places(db, gpu, wave):
    for layout in distinct_layouts(db, gpu, wave):
        code = compile(", ".join(layout.formulas().values()), "formulas", "eval")
        for index, place in list(enumerate(layout.places()))[::7]:
            assert eval(code, place._asdict() | {"copy": index % layout.copies}) == place[4:7], layout


@pytest.mark.parametrize(("gpu", "wave"), MODES)
def test_a_matrix_fills_its_operand(db, gpu, wave):
    sizes = {}
    for mnemonic, role, register_class in db.sql(f"""SELECT DISTINCT o.mnemonic, role, register_class
        FROM instruction_modes JOIN instruction_operands o USING (source, target, instruction)
        WHERE gpu = '{gpu}' AND wave = {wave} AND role IN ('src0', 'src1', 'src2', 'vdst', 'idx')
        AND o.mnemonic IN (SELECT mnemonic FROM matrix_instructions WHERE gpu = '{gpu}')"""):
        sizes.setdefault((mnemonic, role), set()).add(int(re.search(r"_(\d+)", register_class)[1]))
    layouts = db.sql(f"""SELECT mnemonic, matrix, stride, slot_bits, is_sparse FROM matrix_layouts
        JOIN matrix_instructions USING (mnemonic, gpu) WHERE gpu = '{gpu}' AND wave = {wave} AND slot_bits NOT NULL""")
    assert layouts
    for mnemonic, matrix, stride, slot_bits, is_sparse in layouts:
        if (mnemonic, matrix) == ("v_swmmac_bf16f32_16x16x64_bf16", "D"):
            continue  # it fills half of the operand that held C
        role = {"A": "src0", "B": "src1", "C": "vdst" if is_sparse else "src2", "D": "vdst", "index": "src2"}[matrix]
        role = "idx" if matrix == "index" and (mnemonic, "idx") in sizes else role
        assert max(32, stride << len(slot_bits.split())) in sizes[mnemonic, role], (mnemonic, matrix)


@pytest.mark.parametrize(
    ("mnemonic", "gpu", "options", "element", "expected"),
    [
        ("v_mfma_f32_32x32x1_2b_f32", "gfx942", {}, ("D", 1, 31, 0), [(32, 31, 0, 32)]),
        ("v_mfma_f32_4x4x4_16b_f16", "gfx942", {}, ("A", 15, 3, 3), [(63, 1, 16, 16)]),
        ("v_mfma_f64_16x16x4_f64", "gfx950", {}, ("D", 0, 5, 0), [(16, 2, 0, 64)]),
        ("v_mfma_i32_32x32x32_i8", "gfx950", {}, ("B", 0, 21, 17), [(49, 1, 8, 8)]),
        ("v_smfmac_f32_16x16x64_f16", "gfx950", {}, ("B", 0, 43, 2), [(18, 5, 16, 16)]),
        ("v_mfma_f32_32x32x64_f8f6f4", "gfx950", {"type": "fp4"}, ("A", 0, 1, 41), [(33, 1, 4, 4)]),
        ("v_mfma_f32_32x32x64_f8f6f4", "gfx950", {"type": "FP6"}, ("A", 0, 0, 5), [(0, 0, 30, 6)]),
        ("v_mfma_f32_16x16x128_f8f6f4", "gfx950", {}, ("A", 0, 0, 64), [(0, 4, 0, 8)]),
        ("v_wmma_f16_16x16x16_f16", "gfx1100", {}, ("A", 0, 2, 3), [(2, 1, 16, 16), (18, 1, 16, 16)]),
        ("v_wmma_f16_16x16x16_f16", "gfx1100", {}, ("D", 0, 3, 2), [(18, 1, 0, 16)]),
        ("v_wmma_f32_16x16x16_f16", "gfx1201", {"wave": 64}, ("D", 0, 5, 2), [(34, 1, 0, 32)]),
        ("v_wmma_f32_16x16x64_fp8_bf8", "gfx1250", {}, ("A", 0, 3, 25), [(19, 2, 8, 8)]),
        ("v_wmma_f32_16x16x128_f8f6f4", "gfx1250", {}, ("A", 0, 3, 81), [(19, 8, 8, 8)]),
        ("v_wmma_f32_32x16x128_f4", "gfx1250", {}, ("A", 0, 17, 96), [(17, 12, 0, 4)]),
        ("v_wmma_f32_32x16x128_f4", "gfx1250", {}, ("D", 0, 25, 1), [(17, 9, 0, 32)]),
        ("v_swmmac_f32_16x16x64_f16", "gfx1250", {}, ("B", 0, 49, 0), [(16, 8, 16, 16)]),
        ("v_swmmac_f32_16x16x128_fp8_fp8", "gfx1250", {}, ("A", 0, 5, 32), [(21, 0, 0, 16)]),
        ("v_swmmac_f32_16x16x128_fp8_fp8", "gfx1250", {}, ("B", 0, 64, 7), [(7, 8, 0, 8)]),
        ("v_swmmac_f32_16x16x128_fp8_fp8", "gfx1250", {}, ("index", 0, 5, 32), [(5, 1, 0, 4)]),
        ("v_swmmac_i32_16x16x128_iu8", "gfx1250", {}, ("index", 0, 5, 68), [(21, 0, 4, 4)]),
    ],
)
def test_worked_values(db, mnemonic, gpu, options, element, expected):
    (layout,) = db.layout(mnemonic, gpu, element[0], **options)
    assert [place[4:] for place in layout.places() if place[:4] == element] == expected


def test_cycles_are_not_passes(db):
    assert db.sql("""SELECT gpu, cycles, operations_per_cycle FROM matrix_instructions
        WHERE mnemonic IN ('v_mfma_f32_32x32x8_bf16', 'v_mfma_f64_16x16x4_f64') AND gpu IN ('gfx942', 'gfx950')
        ORDER BY mnemonic, gpu""") == [("gfx942", 32, 512), ("gfx950", 32, 512), ("gfx942", 32, 64), ("gfx950", 64, 32)]


def test_json_has_an_object_for_each_place(isadb):
    result = isadb("layout", "V_WMMA_F32_16X16X16_F16", "--gpu", "gfx1201", "--matrix", "d", "--format", "json")
    same = {"matrix": "D", "block": 0, "lsb": 0, "width": 32}
    assert json.loads(result.stdout) == [
        {"row": row, "column": column, "lane": column + 16 * (row // 8), "register": row % 8, **same}
        for row, column in product(range(16), repeat=2)
    ]


def test_the_grid_fits_the_terminal_and_shows_every_element(isadb, monkeypatch):
    monkeypatch.setenv("COLUMNS", "90")
    lines = isadb("layout", "v_mfma_f32_32x32x1_2b_f32", "--gpu", "MI300X", "--matrix", "D").stdout.splitlines()
    assert lines[0].startswith("v_mfma_f32_32x32x1_2b_f32: 32x32x1, 2 blocks, wave64, 64 cycles")
    assert max(map(len, lines)) <= 90
    assert len(set(re.findall(r"\d:\d+,\d+", "\n".join(lines)))) == 2 * 32 * 32


def test_what_is_known_is_given_with_a_warning_for_the_rest(db):
    with pytest.warns(IsadbWarning, match="layout of A .* disagree"):
        assert [layout.rule.matrix for layout in db.layout("v_swmmac_f32_16x16x64_f16", "gfx1250")] == ["B", "C", "D"]


@pytest.mark.parametrize(
    ("mnemonic", "gpu", "options", "cause"),
    [
        ("v_wmma_f32_16x16x16_f16", "gfx1250", {}, "not on gfx1250"),
        ("v_wmma_f32_16x16x16_f16", "gfx942", {}, "gfx942"),
        ("v_wmma_f32_16x16x16_f17", "gfx1100", {}, "did you mean v_wmma_f32_16x16x16_f16"),
        ("v_add_f32", "gfx942", {}, "multiplies no matrices"),
        ("v_wmma_f32_16x16x16_f16", "gfx1100", {"matrix": "index"}, "only A, B, C, D"),
        ("v_wmma_f32_16x16x16_f16", "gfx1100", {"type": "fp4"}, "takes f16"),
    ],
)
def test_refusals_name_the_cause(db, mnemonic, gpu, options, cause):
    with pytest.raises(IsadbError, match=cause):
        db.layout(mnemonic, gpu, **options)

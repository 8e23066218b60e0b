import pytest

from isa_db.isa.absence import why_absent
from isa_db.isa.definitions import short_gpu_list
from isa_db.isa.gpus import configure


def explain(amdgpu, gpu, mnemonic, **mode):
    return why_absent(amdgpu, configure(amdgpu.table_set, gpu, **mode), mnemonic)


@pytest.mark.parametrize(
    ("gpu", "mnemonic", "names_here"),
    [
        ("gfx1030", "v_addc_co_u32", ("v_add_co_ci_u32",)),
        ("gfx900", "global_load_b32", ("global_load_dword",)),
        ("gfx900", "v_max_num_f16", ("v_max_f16",)),  # through the pseudo that true16 copied
        ("gfx1030", "image_atomic_add_uint", ("image_atomic_add",)),  # images have no pseudos, only an alias
        ("gfx1030", "v_add_u32", ("v_add_co_u32", "v_add_nc_u32")),  # GFX8's and GFX9's
        ("gfx803", "v_add_nc_u32", ()),  # its alias v_add_u32 writes a carry on GFX8
        ("gfx1030", "v_dual_add_f32", ()),  # a pair is not its first half
    ],
)
def test_the_name_on_this_gpu(amdgpu, gpu, mnemonic, names_here):
    assert explain(amdgpu, gpu, mnemonic).names_here == names_here


@pytest.mark.parametrize(
    ("gpu", "mnemonic", "mode", "words"),
    [
        ("gfx1010", "v_dot2_f32_f16", {}, "which lacks dot10-insts; it is on gfx906"),
        ("gfx90a", "exp", {}, "which has gfx90a-insts;"),
        ("gfx1200", "s_cmpk_eq_i32", {}, "which has gfx12-insts; it is on GFX6-GFX11"),
        ("gfx900", "v_accvgpr_read", {}, "which lacks mai-insts; it is on gfx908, gfx90a, gfx942, gfx950"),
        ("gfx1100", "v_dual_add_f32", {"wave": 64}, "needs wave32 (--wave 32) on gfx1100"),
        ("gfx1030", "v_dot2_i32_i16", {"mattr": "-dot2-insts"}, "which lacks dot2-insts;"),
    ],
)
def test_what_is_missing(amdgpu, gpu, mnemonic, mode, words):
    assert words in explain(amdgpu, gpu, mnemonic, **mode).message


def test_gpu_lists_are_short(amdgpu):
    gfx9 = ["gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90a", "gfx90c", "gfx942", "gfx950"]
    navi1x = ["gfx1010", "gfx1011", "gfx1012", "gfx1013"]
    assert short_gpu_list(amdgpu, [*navi1x, *gfx9, "gfx9-generic"]) == "GFX9, gfx1010-gfx1013"
    assert short_gpu_list(amdgpu, ["gfx1010", "gfx1012", "gfx1013"]) == "gfx1010, gfx1012, gfx1013"
    assert short_gpu_list(amdgpu, ["gfx11-generic"]) == "gfx11-generic"

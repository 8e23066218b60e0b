import shutil

import pytest

from isa_db.errors import IsadbError
from isa_db.isa.gpus import configure, resolve_gpu
from isa_db.sources.definitions import Feature, Processor
from isa_db.sources.records import Tables
from isa_db.store.database import connect
from isa_db.store.table_sets import open_tables
from isa_db.store.write import add_source


@pytest.fixture
def amdgpu(sample_db):
    return open_tables(connect(sample_db))


@pytest.mark.parametrize(
    ("name", "processors"),
    [
        ("GFX802", "gfx802"),
        ("Tonga", "gfx802"),
        ("gfx803:sramecc+:xnack-", "gfx803"),
        ("amdgcn-amd-amdhsa--gfx803:xnack-", "gfx803"),
        ("navi_31", "gfx1100"),
        ("rx7900", "gfx1100"),
        ("vi", "gfx802 gfx803"),
        ("gfx11", "gfx1100 gfx1101"),
        ("RDNA 3", "gfx1100 gfx1101"),
        ("gfx11-generic", "gfx11-generic"),
    ],
)
def test_names(amdgpu, name, processors):
    assert resolve_gpu(amdgpu, name).processors == tuple(processors.split())


def test_wave_and_mattr_narrow_the_modes_and_processors(amdgpu):
    assert len(resolve_gpu(amdgpu, "rdna3").modes) == 5
    choice = resolve_gpu(amdgpu, "rdna3", wave=64)
    assert choice.processors == ("gfx1100",)
    assert [(mode.wave, mode.true16) for mode in choice.modes] == [(64, False), (64, True)]
    assert [each.mode_id for each in choice.configurations()] == [mode.id for mode in choice.modes]


@pytest.mark.parametrize(
    ("mattr", "wave", "expected"),
    [
        (None, None, (32, True, 2)),
        (None, 64, (64, True, 1)),
        ("-real-true16", None, (32, False, 2)),
        ("-wavefrontsize32", None, (64, True, 1)),
        ("-wavefrontsize32, +WavefrontSize64,-real-true16,", 64, (64, False, 1)),
    ],
)
def test_the_mode_is_the_nearest_to_the_default(amdgpu, mattr, wave, expected):
    chosen = configure(amdgpu, "gfx1100", mattr, wave)
    assert (chosen.wave, chosen.true16, chosen.hw_mode) == expected
    assert {name for name in chosen.features if name.startswith("wave")} == {f"wavefrontsize{chosen.wave}"}
    assert ("real-true16" in chosen.features) == chosen.true16
    assert ("isWave32" in chosen.predicates) == (chosen.wave == 32)
    assert not chosen.is_custom


@pytest.mark.parametrize(
    ("name", "mattr", "added", "is_custom"),
    [
        ("gfx802", "+dot3-insts", "dot-insts dot2-insts dot3-insts", True),
        ("gfx802", "+dot3-insts,-dot2-insts", "dot-insts", True),
        ("gfx802", "+dot3-insts,-dot-insts", "", False),
        ("gfx802", "+real-true16", "real-true16", True),
        ("gfx802", "-real-true16,+gfx8-insts", "", False),
        ("gfx802:xnack+", "-sramecc", "xnack", False),
    ],
)
def test_feature_changes_follow_implications(amdgpu, name, mattr, added, is_custom):
    chosen = configure(amdgpu, name, mattr)
    assert chosen.features == {"gfx8-insts", "wavefrontsize64", *added.split()}
    assert chosen.is_custom == is_custom


def test_predicates(amdgpu):
    tonga = configure(amdgpu, "tonga")
    assert (tonga.generation, tonga.note) == ("GFX8", None)
    assert (tonga.predicates, tonga.unknown_predicates) == ({"isGFX8", "Always"}, {"Mystery"})
    assert configure(amdgpu, "tonga", "+gfx11-insts,+dot-insts").predicates == {"isGFX11", "HasDot", "Always"}


@pytest.mark.parametrize(
    ("name", "mattr", "wave", "message"),
    [
        ("tongo", None, None, "unknown GPU 'tongo'; did you mean tonga"),
        ("", None, None, "unknown GPU"),
        ("VI", None, None, "choose one of gfx802, gfx803"),
        ("gfx802", None, 32, "has only wave64"),
        ("gfx1101", "+wavefrontsize64", None, "has only wave32"),
        ("gfx1100", "+wavefrontsize32", 64, "wave32 and wave64 contradict"),
        ("gfx1100", None, 48, "32 or 64"),
        ("gfx802:xnack+", "-xnack", None, "both on and off"),
        ("gfx802:xnack", None, None, "target ID takes"),
        ("gfx802:", None, None, "target ID takes"),
        ("gfx802", "dot-insts", None, "needs a sign"),
        ("gfx802", "+dot4-insts", None, "did you mean dot"),
        ("gfx0", None, None, "does not say which features"),
    ],
)
def test_refusals(amdgpu, name, mattr, wave, message):
    with pytest.raises(IsadbError, match=message):
        configure(amdgpu, name, mattr, wave)


def test_a_processor_without_modes(amdgpu):
    chosen = configure(open_tables(amdgpu.connection, None, "nvptx"), "SM90")
    assert (chosen.processor, chosen.mode_id, chosen.wave, chosen.features) == ("sm_90", None, None, {"ptx80"})


def test_excerpts_borrow_processors_and_formulas(amdgpu):
    chosen = configure(open_tables(amdgpu.connection, "excerpts"), "Navi 31")
    assert (chosen.predicates, chosen.unknown_predicates) == ({"IsGFX11"}, {"HasGoneSince"})
    assert chosen.note == "source excerpts lacks processors and predicate formulas; using those of llvm-22"


def test_an_import_borrows_only_what_it_lacks(sample_db, tmp_path):
    file = shutil.copy(sample_db, tmp_path)
    fork = Tables("amdgpu", "", features=[Feature("mine")], processors=[Processor("gfx803", ("mine",))])
    add_source(file, "fork", [fork, Tables("riscv64", "")])
    assert configure(open_tables(connect(file), "fork"), "VI").features == {"mine"}
    with pytest.raises(IsadbError, match="fork has no processor of RDNA3"):
        resolve_gpu(open_tables(connect(file), "fork"), "RDNA3")
    with pytest.raises(IsadbError, match="does not list the processors of riscv64"):
        resolve_gpu(open_tables(connect(file), "fork", "riscv64"), "rocket")

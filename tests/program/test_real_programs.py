"""Compiler output, shipped code and arbitrary bytes, through the command line and against LLVM's tools."""

import random
from itertools import islice

import pytest
from support import require_file

from isa_db.objects.containers import find_code_objects

FAMILIES = "gfx600 gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx950 gfx1010 gfx1030 gfx1100 gfx1150 gfx1200 gfx1250"
ROCRAND = "/usr/lib/x86_64-linux-gnu/librocrand.so.1"


def round_trip(isadb, decoding, encoding=(), stdin=b""):
    source = isadb("decode", *decoding, "--format", "asm", stdin=stdin)
    assert source.exit_code == 0, source.stderr
    encoded = isadb("encode", "-", *encoding, "--format", "raw", stdin=source.stdout)
    assert encoded.exit_code == 0, encoded.stderr
    return encoded.stdout_bytes


def first_difference(ours, theirs):
    """Spares pytest a diff of a million lines."""
    return next(((one, other) for one, other in zip(ours, theirs, strict=True) if one != other), None)


@pytest.mark.parametrize(
    ("gpu", "flags"),
    [(gpu, []) for gpu in FAMILIES.split()]
    + [("gfx1100", ["-g"]), ("gfx1030", ["-mwavefrontsize64"]), ("gfx900", ["-mllvm", "-amdgpu-s-branch-bits=4"])],
)
def test_compiler_output_encodes_as_llvm_mc_does(isadb, llvm, gpu, flags):
    source = llvm.compile(gpu, "-S", *flags)
    mattr = ["-mattr=+wavefrontsize64"] * ("-mwavefrontsize64" in flags)
    result = isadb("encode", source, "--format", "raw")
    assert result.exit_code == 0, result.stderr
    assert result.stdout_bytes == llvm.text_section(llvm.assemble(source.read_text(), gpu, *mattr))
    assert "relocation" in result.stderr


@pytest.mark.parametrize("gpu", FAMILIES.split())
def test_any_bytes_survive_decoding_and_encoding(isadb, gpu):
    chance = random.Random(gpu)
    # Words with few bits set are more often instructions, and branches that land nearby.
    sparse = [chance.getrandbits(32) & chance.getrandbits(32) | chance.getrandbits(9) << 23 for _ in range(300)]
    branches = [0xBF800000 | chance.randrange(48) << 16 | chance.randint(-4, 4) & 0xFFFF for _ in range(60)]
    words = chance.sample(sparse + branches, 360)
    for data in (chance.randbytes(1203), b"".join(word.to_bytes(4, "little") for word in words), b"\x7fELF", b""):
        assert round_trip(isadb, ["-", "--gpu", gpu, "--input", "raw"], stdin=data) == data


@pytest.mark.parametrize("number", range(1, 8))
def test_rocrand_decodes_as_llvm_objdump_does_and_encodes_back(isadb, llvm, number):
    library = require_file(ROCRAND)
    code_object = llvm.folder / "code.hsaco"
    code_object.write_bytes(next(islice(find_code_objects(memoryview(library.read_bytes())), number - 1, None)).data)
    result = isadb("decode", library, "--object", number, "--format", "text")
    assert (result.exit_code, "warning" in result.stderr) == (0, False), result.stderr
    # A warning may follow: the library's compiler wrote v_cmpx with other unused bits than LLVM 22 does.
    texts = [line.partition(" ; warning: ")[0] for line in result.stdout.splitlines()]
    assert first_difference(texts, llvm.instructions(code_object)) is None
    is_same = round_trip(isadb, [library, "--object", number]) == llvm.text_section(code_object)
    assert is_same


def test_each_kernel_has_its_own_wave_size(isadb, llvm):
    objects = [
        llvm.compile("gfx1030", "-c", "-Daccumulate=wide", "-Dclamp_low=wide_clamp", "-mwavefrontsize64"),
        llvm.compile("gfx1030", "-c", "-Dweigh=weigh2", "-Dweights=weights2", "-Dgreeting=greeting2"),
    ]
    linked = llvm.make("ld.lld-22", "-shared", "--unresolved-symbols=ignore-all", "--noinhibit-exec", *objects)
    narrow, wide = (isadb("decode", linked, "--kernel", name).stdout for name in ("clamp_low", "wide_clamp"))
    assert "vcc_lo" in narrow
    assert "vcc" in wide
    assert "vcc_lo" not in wide
    assert round_trip(isadb, [linked]) == llvm.text_section(linked)


def test_zeros_between_functions_are_padding(isadb, llvm):
    source = "".join(f".type {name},@function\n{name}: .long 0\ns_endpgm\n.size {name}, 8\n.zero 24\n" for name in "fg")
    code_object = llvm.assemble(source, "gfx900")
    assert isadb("decode", code_object).stdout.count("s_endpgm") == 2
    assert isadb("decode", code_object).stdout.count("\t.zero 24 ; padding\n") == 2
    assert len(isadb("decode", code_object, "--kernel", "f", "--format", "text").stdout.splitlines()) == 2
    assert round_trip(isadb, [code_object]) == llvm.text_section(code_object)


@pytest.mark.parametrize("gpu", ["gfx1010", "gfx1030"])
def test_branches_are_padded_as_llvm_mc_pads_them(isadb, llvm, gpu):
    """GFX10.1 cannot branch by 0x3f words, and padding one branch moves the targets of others."""
    chance = random.Random(1)
    kinds = "s_branch", "s_cbranch_execz", "s_call_b64 s[0:1],"
    branches = [f"{chance.choice(kinds)} .L{min(line + chance.randint(58, 65), 2000)}" for line in range(2000)]
    lines = [chance.choice([branch, "s_branch 63", "s_nop 1", "s_nop 2"]) for branch in branches]
    source = "".join(f".L{number}: {line}\n" for number, line in enumerate([*lines, "s_endpgm"]))
    expected = llvm.text_section(llvm.assemble(source, gpu))
    assert (len(expected) > 4 * 2001) == (gpu == "gfx1010")
    assert isadb("encode", "--gpu", gpu, "--format", "raw", stdin=source).stdout_bytes == expected
    assert round_trip(isadb, ["-", "--gpu", gpu], stdin=expected) == expected


def test_bits_that_only_the_newer_release_knows_to_be_unused_survive(isadb):
    data = bytes.fromhex("89 09 90 c9 64 19 82 eb")  # v_dual_mov_b32 with a second source
    assert round_trip(isadb, ["-", "--gpu", "gfx1100", "--input", "raw"], stdin=data) == data

import hashlib
import random
import struct
import zlib

import pytest
import zstandard
from bundling import TARGET, bundle_of

from isa_db.errors import IsadbError
from isa_db.isa.wave_bits import WaveBits
from isa_db.objects import bundles, elf
from isa_db.objects.containers import find_code_objects, is_container
from isa_db.objects.division import find_stretches

CODE_OBJECT = b"\x7fELF\x02\x01\x01\x40\x02" + bytes(7) + b"\x03\x00\xe0\x00" + bytes(44)


def bundle(content=CODE_OBJECT):
    return bundle_of(content)


def compressed(content, version=3, method=1, size=None):
    packed = (zlib.compress, zstandard.compress)[method](content)
    size = len(content) if size is None else size
    sizes = {1: ("<I", size), 2: ("<II", len(packed) + 24, size), 3: ("<QQ", len(packed) + 32, size)}[version]
    checksum = hashlib.md5(content).digest()[:8]
    return b"CCOB" + struct.pack("<HH", version, method) + struct.pack(*sizes) + checksum + packed


def stretches(data):
    return list(find_stretches(elf.read_object(memoryview(data)), WaveBits(458, {})))


def found(data):
    assert is_container(memoryview(data))
    return [bytes(code_object.data) for code_object in find_code_objects(memoryview(data))]


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("method", [0, 1])
def test_bundles_follow_one_another(version, method):
    packed = compressed(bundle(), version, method)
    assert found(packed + packed + bytes(100) + bundle()) == [CODE_OBJECT] * 3


def test_a_large_bundle_is_unpacked_to_disk(monkeypatch):
    monkeypatch.setattr(bundles, "_LARGEST_IN_MEMORY", 10)
    assert found(compressed(bundle())) == [CODE_OBJECT]


@pytest.mark.parametrize(("flags", "version"), [([], "3"), (["--compress"], "2"), (["--compress"], "3")])
def test_clangs_bundles(llvm, monkeypatch, flags, version):
    monkeypatch.setenv("COMPRESSED_BUNDLE_FORMAT_VERSION", version)
    code_object = llvm.compile("gfx1030", "-c")
    inputs = f"--targets=host-x86_64-unknown-linux-gnu,{TARGET}", "--input=/dev/null", f"--input={code_object}"
    output = llvm.folder / "bundle"
    llvm.run("clang-offload-bundler-22", "--type=o", *inputs, f"--output={output}", *flags)
    assert found(output.read_bytes()) == [code_object.read_bytes()]


def test_what_a_host_file_embeds(llvm):
    code_object = llvm.compile("gfx1030", "-c").read_bytes()
    blob = llvm.folder / "blob"
    blob.write_bytes(bundles.MAGIC + b"\0" + code_object + compressed(bundle()) + bundle())
    host = llvm.make("llvm-mc-22", "-triple=x86_64-linux", "-filetype=obj", stdin=f'.data\n.incbin "{blob}"\n')
    assert found(host.read_bytes()) == [code_object, CODE_OBJECT, CODE_OBJECT]


def test_archives_packages_and_windows_files(llvm):
    code_object = llvm.compile("gfx1030", "-c")
    archive, blob, program = (llvm.folder / name for name in ("lib.a", "blob", "program.exe"))
    llvm.run("llvm-ar-22", "rc", archive, code_object)
    package = llvm.make("llvm-offload-binary-22", f"--image=file={code_object},triple=amdgcn-amd-amdhsa,arch=gfx1030")
    blob.write_bytes(compressed(bundle(code_object.read_bytes())))
    source = f'.globl start\nstart: ret\n.section .hip_fatbin,"dr"\n.incbin "{blob}"\n'
    windows_object = llvm.make("llvm-mc-22", "-triple=x86_64-windows-msvc", "-filetype=obj", stdin=source)
    llvm.run("lld-link-22", "/entry:start", "/subsystem:console", f"/out:{program}", windows_object)
    for file in archive, package, windows_object, program:
        assert found(file.read_bytes()) == [code_object.read_bytes()]


@pytest.mark.parametrize(("wave", "power"), [(32, 5), (64, 6)])
def test_a_kernel_of_version_2_follows_its_header(llvm, wave, power):
    source = f".amdgpu_hsa_kernel k\nk:\n.amd_kernel_code_t\nwavefront_size = {power}\n.end_amd_kernel_code_t\ns_endpgm"
    options = "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx1030", f"-mattr=+wavefrontsize{wave}", "-filetype=obj"
    code_object = llvm.make("llvm-mc-14", *options, "--amdhsa-code-object-version=2", stdin=source)
    header, kernel = stretches(code_object.read_bytes())
    assert (header.kind, len(header.data)) == ("data", 256)
    assert (kernel.kind, kernel.names, kernel.wave, kernel.data.hex()) == ("kernel", ("k",), wave, "000081bf")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (bundle()[:-1], f"bundle at offset 0x0: cut short or corrupt: entry {TARGET} ends at offset 0xc0"),
        (bundle() + b"junk", "bundle at offset 0xc0: corrupt"),
        (bundles.MAGIC + b"\xff" * 8, "table of 18446744073709551615 entries"),
        (bundle(b"BC\xc0\xde"), "no AMDGPU machine code"),
        (compressed(bundle())[:-3], "compressed data stops"),
        (compressed(bundle(), size=1 << 40), "past the limit of 4 GiB"),
        (compressed(bytes(1 << 24), size=100), "more than the 100 bytes"),
        (compressed(bundle(), size=1000), "holds 192 bytes"),
        (compressed(bundle())[:24] + bytes(8) + compressed(bundle())[32:], "checksum"),
        (b"CCOB\x09\0\1\0", "version 9"),
        (b"!<thin>\n", "thin archive"),
        (b"\x7fELF\x02", "header is cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_says_what_and_where(data, message):
    with pytest.raises(IsadbError, match=message):
        found(data)


@pytest.mark.parametrize("wave", [32, 64])
def test_functions_cover_the_code_and_know_their_wave(llvm, wave):
    code_object = llvm.compile("gfx1030", "-c", *["-mwavefrontsize64"] * (wave == 64))
    functions = stretches(code_object.read_bytes())
    assert b"".join(function.data for function in functions) == llvm.text_section(code_object)
    kinds = {function.names[0]: function.kind for function in functions}
    assert (kinds["weigh"], kinds["accumulate"]) == ("function", "kernel")
    assert {function.wave for function in functions} == {wave}


def test_damage_is_only_ever_a_refusal(llvm):
    code_object = llvm.compile("gfx1030", "-c").read_bytes()
    chance, refused = random.Random(1), 0
    for _ in range(300):
        data = bytearray(chance.choice([code_object, bundle(code_object), compressed(bundle(code_object))]))
        for _ in range(3):
            data[chance.randrange(-900, 200)] = chance.choice([0, 255, chance.randrange(256)])
        try:
            for each in find_code_objects(memoryview(bytes(data))):
                stretches(each.data)
        except IsadbError:
            refused += 1
    assert 0 < refused < 300

"""Objects and code objects, beside those of llvm-mc and ld.lld."""

import ctypes
from pathlib import Path

import pytest
from elf_contents import contents
from support import require_file

from isa_db import IsadbError, IsadbWarning
from isa_db.objects.metadata import read_metadata

CALLS = Path(__file__).with_name("calls.cl")
KERNEL = """\
.amdgcn_target "amdgcn-amd-amdhsa--gfx906:xnack-"
.amdhsa_code_object_version 4
.globl k
.type k, @function
.p2align 8
k: s_mov_b32 s0, N
  s_endpgm
.rodata
.amdhsa_kernel k
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 1]
amdhsa.target: amdgcn-amd-amdhsa--gfx906:xnack-
amdhsa.kernels:
  - {.name: k, .symbol: k.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 1, .vgpr_count: 1, .max_flat_workgroup_size: 64}
.end_amdgpu_metadata
"""
FRAGMENTS = {
    "branches": '.globl g\n.protected g\ng: s_branch g\ns_branch o\ns_branch .\n.section .t,"ax"\no: s_nop 0',
    "relative": (
        "a: s_mov_b32 s0, d@rel32@lo+4\ns_mov_b32 s0, a@rel32@hi+12\ns_mov_b32 s0, d-a\n.long d-.\n.data\nd: .byte 1"
    ),
    "slots": ".globl g, h\n.weak w\n.hidden h\n.irp s, u, h, w, g\ns_mov_b32 s0, \\s@gotpcrel32@lo+4\n.endr\ng: h:",
    "pointers": '.globl g\ng: l: s_nop 0\n.data\n.quad g+4, l, u, .text\n.section .data.rel.ro,"aw"\n.quad l',
    "aliases": ".globl a, b, n\n.protected b\n.type a,@function\na: s_nop 0\n.size a, .-a\nb=a\nc=a+4\nn=7\ns_branch b",
    "storage": "s_nop 0\n.comm c, 8, 4\n.local l\n.comm l, 4, 3\n.lcomm m, 3\n.bss\n.zero 5\n.data\n.quad c, l, m+1",
    "groups": (
        '.section .text.f,"axG",@progbits,f,comdat\n.weak f\nf: .long g-.\n.section .g,"aG",@progbits,x\ng: .byte 1'
    ),
    "unique": '.section .text,"ax",@progbits,unique,1\ns_nop 1\n.text\ns_nop 2',
    "constructors": '.irp n,5,1\n.section .init_array.\\n,"aw"\n.quad a+\\n\n.endr\n.text\na: s_nop 0',
    "sections": (
        '.section .a,"a"\n.p2align 13\n.byte 1\n.section .n,"a",@note\n.long 0,0,0\n.section .init\ns_nop 0\n.ident "x"'
    ),
    "a name like a register's": "s_mov_b32 s0, a@gotpcrel32@lo+4",
    "embedded source": '.file 0 "/d" "a.c" source "int a;"\n.file 1 "b.h" source ""\n.file 2 "c.h"\n.loc 1 1\ns_nop 0',
    "no code": ".data\n.long 1",
    "lines": '.file 1 "d/a.c"\n.loc 1 3\ns_nop 0\n.loc 1 300 4 prologue_end discriminator 3 is_stmt 0\n.fill 500,4\n',
}


def assert_same_as_llvm(db, llvm, source, gpu, mattr=None):
    assembly = db.assembly(source, gpu, mattr)
    made = llvm.assemble(source + "\n", gpu, f"-mattr={mattr or ''}")
    assert contents(assembly.relocatable()) == contents(made.read_bytes())
    assert contents(assembly.code_object()) == contents(llvm.make("ld.lld-22", "-shared", made).read_bytes())


@pytest.mark.parametrize("name", FRAGMENTS)
def test_fragment(db, llvm, name):
    assert_same_as_llvm(db, llvm, FRAGMENTS[name], "gfx1010" if name == "branches" else "gfx900")


@pytest.mark.parametrize(
    ("gpu", "version", "flags"),
    [
        ("gfx700", 4, "-O2 -gdwarf-4"),
        ("gfx90a", 5, "-O2 -g -gembed-source"),
        ("gfx1030", 5, "-O2 -ffunction-sections -fdata-sections"),
        ("gfx11-generic", 6, "-O0"),
        ("gfx1250", 6, "-O2"),
    ],
)
def test_compiled_code(db, llvm, gpu, version, flags):
    options = "--target=amdgcn-amd-amdhsa", f"-mcpu={gpu}", f"-mcode-object-version={version}", *flags.split()
    source = llvm.make("clang-22", *options, "-nogpulib", "-cl-std=CL2.0", "-S", CALLS).read_text()
    assert_same_as_llvm(db, llvm, source, gpu)


def test_the_hash_tables_are_those_of_lld_and_it_links_the_object(db, llvm, tmp_path):
    source = "".join(f".globl a_long_symbol_{n}\na_long_symbol_{n}: s_nop 0\n" for n in range(40))
    (tmp_path / "o").write_bytes(db.build(source, "gfx900", format="object"))
    (tmp_path / "co").write_bytes(db.build(source, "gfx900"))
    ours, theirs = (
        llvm.run("llvm-readelf-22", "--hash-table", "--gnu-hash-table", "--dyn-syms", file)
        for file in (tmp_path / "co", llvm.make("ld.lld-22", "-shared", tmp_path / "o"))
    )
    assert ours == theirs


def test_comgr_reads_the_metadata_and_finds_the_descriptor(db):
    comgr = ctypes.CDLL(str(require_file("/usr/lib/x86_64-linux-gnu/libamd_comgr.so.2")))

    def get(function, *arguments):
        result = ctypes.c_uint64()
        assert getattr(comgr, f"amd_comgr_{function}")(*arguments, ctypes.byref(result)) == 0
        return result

    image, executable = db.build(KERNEL, defsym={"N": 1}), 8
    data = get("create_data", executable)
    assert comgr.amd_comgr_set_data(data, ctypes.c_size_t(len(image)), image) == 0
    kernels = get("metadata_lookup", get("get_data_metadata", data), b"amdhsa.kernels")
    node = get("metadata_lookup", get("index_list_metadata", kernels, ctypes.c_size_t(0)), b".symbol")
    name = ctypes.create_string_buffer(5)
    assert comgr.amd_comgr_get_metadata_string(node, ctypes.byref(ctypes.c_size_t(5)), name) == 0
    assert name.value == b"k.kd"
    assert get("symbol_lookup", data, name.value).value


@pytest.mark.parametrize(
    ("source", "place", "cause"),
    [
        ("s_mov_b32 s0, N", "1:15", "undefined symbol 'N'"),
        ("s_mov_b32 s0, N\nN=1", "1:15", "only set after its use"),
        (".globl g\ng: s_mov_b32 s0, g@rel32@lo", "2:18", "make it .protected or .hidden"),
        ("a: .quad a", "1:10", "only known once it is loaded"),
        ("a: .byte a", "1:10", "no relocation can give"),
        ('s_branch o\n.zero 200000\n.section .t,"ax"\no:', "1:10", "words away"),
        (".size k, later", "1:10", "undefined symbol 'later'"),
        (".amdhsa_code_object_version 3", "1:29", "versions 4 to 6"),
        ('.amdgcn_target "amdgcn--amdpal--gfx1030"', "1:16", "not for amdhsa"),
        (".amdgpu_pal_metadata\n.end_amdgpu_pal_metadata", "1:1", "another kind of object"),
        (".amdhsa_kernel k\n.amdhsa_next_free_vgpr 1", "1:16", "no .end_amdhsa_kernel"),
        ('.data\n.section .data,"ax"', "2:10", "other flags"),
        (".bss\n.byte 1", "2:1", "only zeros"),
        (".bss\ns_nop 0", "2:1", "only zeros"),
    ],
)
def test_error(errors, source, place, cause):
    (message,) = errors(source)
    assert message.startswith(f"f.s:{place}: error: ")
    assert cause in message


def test_the_chosen_gpu_overrides_the_files(db):
    with pytest.warns(IsadbWarning, match="the file is for gfx906:xnack-, but is assembled for gfx908:xnack-"):
        assert db.build(KERNEL, "gfx908", defsym={"N": 1})[48:50].hex() == "3006"
    (document,) = read_metadata(db.assembly(KERNEL, "gfx906:xnack+").object.notes)
    assert document["amdhsa.target"] == "amdgcn-amd-amdhsa--gfx906:xnack+"
    agreeing = db.assembly(KERNEL, "gfx906")
    assert (agreeing.target_id, agreeing.warnings) == ("gfx906:xnack-", [])


def test_an_object_is_for_one_known_target(db):
    targets = "".join(f'.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"\n' for gpu in ("gfx900", "gfx906"))
    for source, gpu, cause in [
        (targets, None, "for one target"),
        (".long 1", None, "no GPU is named"),
        (".amdhsa_code_object_version 5", "gfx9-generic", "version 6"),
    ]:
        with pytest.raises(IsadbError, match=cause):
            db.build(source, gpu)


@pytest.mark.parametrize("options", ["-I inc --defsym N=1", "-Iinc -defsym=N=1", "-I=inc -defsym N=0x1"])
def test_the_command_builds_what_the_api_does(isadb, db, tmp_path, monkeypatch, options):
    monkeypatch.chdir(tmp_path)
    Path("inc").mkdir()
    Path("inc/k.inc").write_text(KERNEL)
    Path("k.s").write_text('.include "k.inc"\n.print "built"')
    for format in ("object", "hsaco"):
        result = isadb("encode", "k.s", *options.split(), "--format", format, "-o", "out")
        assert result[:3] == (0, "built\n", "")
        assert Path("out").read_bytes() == db.build(KERNEL, format=format, defsym={"N": 1})


def test_the_command_loses_no_file(isadb, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k.inc").write_text(KERNEL)
    Path("k.co").write_text("old")
    assert isadb("encode", "k.inc", "--format", "hsaco", "-o", "k.co").exit_code == 1
    assert isadb("encode", "--defsym", "N=x", "k.inc", "-o", "k.co").exit_code == 2
    assert isadb("encode", '.include "k.inc"', "-o", "k.inc").exit_code == 2
    assert (Path("k.co").read_text(), Path("k.inc").read_text()) == ("old", KERNEL)
    assert "did you mean --format hsaco" in isadb("encode", "--gpu", "gfx900", "s_endpgm", "-o", "k.co").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("a.s b.s", 2, "takes one file"),
        ("s_endpgm --each-line --section .data", 2, "--section"),
        ("s_endpgm --amdhsa-code-object-version 3", 1, "versions 4 to 6"),
    ],
)
def test_the_command_passes_over_no_argument(isadb, arguments, status, cause):
    result = isadb("encode", "--gpu", "gfx900", *arguments.split())
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr

"""`decode --format source`: what it writes builds the same object, and stays right under edits."""

import re
from itertools import islice

import pytest
from support import require_file

import isa_db
from isa_db.objects import elf
from isa_db.objects.containers import find_code_objects
from isa_db.objects.model import SectionFlag, SymbolType

ROCRAND = "/usr/lib/x86_64-linux-gnu/librocrand.so.1"
ODD_OBJECT = """
.globl "a b", outside
.protected "a b"
.type "a b",@function
"a b": s_getpc_b64 s[0:1]
s_add_u32 s0, s0, outside@gotpcrel32@lo+4
s_addc_u32 s1, s1, outside@gotpcrel32@hi+12
v0: s_cbranch_scc0 .Lv0
.set .Lv0, v0
.set inside, .+4
v_mov_b32 v1, 0x12345
.type words,@object
words: .long 1, 2
.size words, 8
s_endpgm
.data
.byte 1
.p2align 3
pointers: .quad .Lzeros+5, outside+8
.bss
.Lzeros: .zero 100
.set answer, 42
.comm common, 24, 4
"""


def contents(data):
    """What does not depend on where the linker puts the sections."""
    value = elf.read_object(memoryview(data))
    names = dict(enumerate(section.name for section in value.sections))

    def placed(symbol):
        return symbol and symbol._replace(section=names.get(symbol.section, symbol.section))

    loaded = [each for each in value.sections if SectionFlag.ALLOC in each.flags and each.name != ".relro_padding"]
    sections = {
        each.name: (bytes(each.data), each.size, [one._replace(symbol=placed(one.symbol)) for one in each.relocations])
        for each in loaded
    }
    return (
        value.target,
        sections,
        {placed(each) for each in value.symbols if each.name and each.type != SymbolType.FILE},
        value.notes,
    )


def source_of(isadb, code_object):
    result = isadb("decode", "--format", "source", stdin=code_object)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def build_both(isadb, llvm, source, is_linked):
    """By isadb, and by the llvm-mc command that the source gives."""
    ours = isadb("encode", "--format", "hsaco" if is_linked else "object", stdin=source)
    assert ours.exit_code == 0, ours.stderr
    theirs = llvm.make("llvm-mc-22", *re.search(r"llvm-mc (.*) FILE", source)[1].split(), stdin=source)
    return ours.stdout_bytes, (llvm.make("ld.lld-22", "-shared", theirs) if is_linked else theirs).read_bytes()


def compiled(llvm, gpu, flags, is_linked):
    code_object = llvm.compile(gpu, "-c", "-Delsewhere=weigh", "-mllvm", "-amdgpu-s-branch-bits=6", *flags)
    return (llvm.make("ld.lld-22", "-shared", code_object) if is_linked else code_object).read_bytes()


def destinations(code_object):
    """Where each branch, each address from the program counter and each descriptor leads, whatever was inserted."""
    with isa_db.open_database() as db:
        (code,) = db.code_objects(code_object)
        placed = [each for each in db.disassemble(code_object) if each.instruction.mnemonic not in ("s_sleep", "s_nop")]
        symbols = {
            each.name: code.value.sections[each.section].address + each.offset
            for each in code.value.symbols
            if each.section >= 0
        }
        for kernel in (each for each in code.functions if each.kind == "kernel"):
            assert symbols[f"{kernel.name}.kd"] + code.descriptor(kernel.name).entry == kernel.address
            assert kernel.address % 256 == 0
    targets = []
    for index, each in enumerate(placed):
        if each.instruction.branch is not None:
            targets.append(each.address + each.instruction.branch)
        elif each.instruction.mnemonic == "s_getpc_b64":
            literal = placed[index + 1].instruction.data[4:]
            targets.append(each.address + 4 + int.from_bytes(literal, "little", signed=True))
    data = next(section for section in code.value.sections if section.name == ".rodata")
    return [
        ("data", target - data.address)
        if target < placed[0].address - 4
        else next(index for index, each in enumerate(placed) if each.address >= target)
        for target in targets
    ]


@pytest.mark.parametrize(
    ("gpu", "flags", "is_linked"),
    [
        ("gfx803", ["-mcode-object-version=4"], True),
        ("gfx90a:xnack-", [], False),
        ("gfx1030", ["-mwavefrontsize64"], True),
        ("gfx12-generic", [], True),
        ("gfx1250", [], False),
    ],
)
def test_compiled_code_builds_again(isadb, llvm, gpu, flags, is_linked):
    original = compiled(llvm, gpu, flags, is_linked)
    source = source_of(isadb, original)
    assert "aution" not in source
    assert source.count(".amdhsa_kernel ") == 2
    assert [contents(each) == contents(original) for each in build_both(isadb, llvm, source, is_linked)] == [True, True]


@pytest.mark.parametrize("is_linked", [False, True])
def test_odd_symbols_and_data_build_again(isadb, llvm, is_linked):
    code_object = llvm.assemble(ODD_OBJECT, "gfx900")
    original = (llvm.make("ld.lld-22", "-shared", code_object) if is_linked else code_object).read_bytes()
    for again in build_both(isadb, llvm, source_of(isadb, original), is_linked):
        assert contents(again) == contents(original)


def test_inserted_instructions_change_no_destination(isadb, llvm):
    original = compiled(llvm, "gfx900", [], is_linked=True)
    edited = re.sub(r"(?m)^\t(?:\S+: )?[sv]_.*\n", r"\g<0>\ts_sleep 1\n", source_of(isadb, original))
    expected = destinations(original)
    assert len({target for target in expected if isinstance(target, tuple)}) == 2
    assert [destinations(each) for each in build_both(isadb, llvm, edited, is_linked=True)] == [expected, expected]


@pytest.mark.parametrize(("highest", "reserved"), [(9, (1, 1)), (13, (1, 0)), (15, (0, 0))])
def test_the_sgprs_of_a_descriptor_cover_the_code(isadb, highest, reserved):
    source = f"""
    .globl k
    .p2align 8
    k: s_mov_b32 s{highest}, 0
    s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel k
    .amdhsa_next_free_vgpr 1
    .amdhsa_next_free_sgpr {highest + 1}
    .amdhsa_reserve_vcc {reserved[0]}
    .amdhsa_reserve_flat_scratch {reserved[1]}
    .end_amdhsa_kernel"""
    original = isadb("encode", "--gpu", "gfx900:xnack-", "--format", "hsaco", stdin=source).stdout_bytes
    again = source_of(isadb, original)
    assert isadb("encode", "--format", "hsaco", stdin=again).stdout_bytes == original
    assert isadb("check", "-", "--format", "json", stdin=again).stdout == "[]\n"


def test_rocrand_builds_again(isadb, llvm):
    """Its gfx1030 descriptors hold bits that no directive sets."""
    original = bytes(next(islice(find_code_objects(memoryview(require_file(ROCRAND).read_bytes())), 1)).data)
    result = isadb("decode", "--format", "source", stdin=original)
    assert "a descriptor is written as data" in result.stderr
    assert "_ZL4d_A1@rel32@lo" in result.stdout
    assert "isadb: unused vdst=0x0" in result.stdout
    assert "which only isadb reads" in result.stderr
    again = isadb("encode", "--format", "hsaco", stdin=result.stdout).stdout_bytes
    is_same = contents(again) == contents(original)
    assert is_same
    by_llvm = llvm.make("ld.lld-22", "-shared", llvm.assemble(result.stdout, "gfx1030")).read_bytes()
    plain = isadb("encode", "--format", "hsaco", stdin=result.stdout.replace("isadb: unused", "")).stdout_bytes
    is_same = contents(by_llvm) == contents(plain)
    assert is_same


@pytest.mark.parametrize(
    ("code", "caution"),
    [
        ("s_branch 100", "a branch keeps its number"),
        ("s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, s4\ns_addc_u32 s1, s1, 0", "program counter is not named"),
        ("s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, 8\ns_addc_u32 s1, s1, 0", "program counter is not named"),
    ],
)
def test_what_an_edit_could_break_is_said(isadb, llvm, code, caution):
    result = isadb("decode", llvm.assemble(code, "gfx900"), "--format", "source")
    assert caution in result.stderr
    assert [line.split()[0] for line in result.stdout.splitlines() if "; caution: " in line] == code.split()[:1]


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ([ROCRAND], 1, "several code objects"),
        ([ROCRAND, "--kernel", "k"], 2, "not with --kernel"),
        (["--gpu", "gfx900", "bf810000"], 1, "bare machine code"),
    ],
)
def test_source_is_of_one_whole_code_object(isadb, arguments, status, cause):
    require_file(ROCRAND)
    result = isadb("decode", *arguments, "--format", "source")
    assert (result.exit_code, cause in result.stderr) == (status, True)

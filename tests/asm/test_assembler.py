import io
import pickle
import random

import pytest

from isa_db import AssemblyError, IsadbError
from isa_db.asm.diagnostics import MAX_ERRORS
from isa_db.asm.source import SourceText

# Each source with the .text that llvm-mc makes of it for gfx1030.
PROGRAMS = {
    "back: s_nop 0\ns_branch back\ns_cbranch_scc0 .Lon\ns_nop 1\n.Lon:": "000080bf feff82bf 010084bf 010080bf",
    "1: s_branch 1b\ns_branch 1f\n1: s_branch 1b": "ffff82bf 000082bf ffff82bf",
    ".set N, 1\ns_mov_b32 s0, (N+1)*2\ns_mov_b32 s0, OTHER": "840380be ff0380be 00000000",
    "N = 1\ns_mov_b32 s0, N\nN = N + 1\ns_mov_b32 s0, N": "810380be 820380be",
    ".set B, A+1\n.set A, 1\ns_mov_b32 s0, B\n.set A, 5\n.long A, B": "820380be 05000000 02000000",
    "A: s_mov_b32 s0, (B-A)&0xffff\ns_mov_b32 s0, (A-B)>>32\nB:": "ff0380be 10000000 ff0380be ffffffff",
    "A: s_nop 0\ns_mov_b32 s0, A+4": "000080bf ff0380be fcffffff",
    ".globl A\nA: s_mov_b32 s0, A\ns_mov_b32 s0, A@rel32@lo+4": "ff0380be 00000000 ff0380be 00000000",
    ".byte -128, 255, ';'\n.short -2\n.LONG 1\n.quad 2": "80ff3b feff 01000000 0200000000000000",
    "A: .long .-A, .-A, B-A\nB:": "00000000 04000000 0c000000",
    '.float 1.5\n.double -2\n.ascii "a;\\x41\\101\\n"\n.asciz "b"': "0000c03f 00000000000000c0 613b41410a 6200",
    ".fill 2, 2, 0x1234\n.fill 1\n.fill 1, 8, -1": "34123412 00 ffffffff00000000",
    ".zero 3, 1\n.skip 1\n.org 6, 9\n. = 8": "010101 00 0909 0000",
    "s_endpgm\n.p2align 4\n.byte 1\n.p2align 2, 5": "000081bf 000080bf 000080bf 000080bf 01050505",
    ".long 1\n.p2alignl 3, 0xbf9f0000\n.long 2\n.p2align 5,,4\n.balign 8, 0": "01000000 00009fbf 02000000 00000000",
    ".rodata\nA: .zero 1<<20\nB:\n.text\n.long B-A": "00001000",
    '.pushsection .a,"a"\n.long 1\n.popsection\n.long 2\n.section .b\n.long 3\n.previous\n.byte 4': "02000000 04",
    ".float nan, -nan, 7.038531e-26, 1e39, -0x1.8p1": "ffffff7f ffffffff fd43ae15 0000807f 000040c0",
    ".float 0x1.000001000000000000001p0, 0x1.000001p0\n.double nan": "0100803f 0000803f ffffffffffffff7f",
    '.ascii "a" "b", "c"\nlabel: # comment\n.octa 0x0102': "616263 0201 0000000000000000000000000000",
    ".uleb128 B-A\nA: .sleb128 -65, 63\n.fill N\nB:\nN=125": "8001 bf7f 3f" + "00" * 125,
    ".byte .amdgcn.gfx_generation_number, .amdgcn.gfx_generation_minor, .amdgcn.gfx_generation_stepping": "0a0300",
    ".byte extrasgprs(1, 1, 1), totalnumvgprs(3, 9)\n.fill -1": "02 09",
    "s_nop /* one\n two */ 1\n  # three\ns_nop 2 // four\n/* five\n*/ s_nop 3\n.end\njunk": "010080bf020080bf030080bf",
}


@pytest.mark.parametrize(("source", "text"), PROGRAMS.items())
def test_program(assemble, source, text):
    assert assemble(source).section_data() == bytes.fromhex(text)
    assert assemble("\ufeff" + source.replace("\n", "\r\n")).section_data() == bytes.fromhex(text)


@pytest.mark.parametrize(("source", "text"), PROGRAMS.items())
def test_llvm_agrees(llvm, source, text):
    assert llvm.text_section(llvm.assemble(source + "\n", "gfx1030")) == bytes.fromhex(text)


@pytest.mark.parametrize(
    ("source", "place", "cause"),
    [
        ("s_nop 0\n  s_branch nowhere", "2:12", "undefined label nowhere"),
        ("s_branch 1f", "1:10", "undefined label 1f"),
        ("s_branch .Lfar\n.zero 131072\n.Lfar:", "1:10", "32768 words away"),
        ("s_branch .Lodd\n.byte 0\n.Lodd:", "1:10", "whole number of words"),
        ("v_mov_b32 v0, V2", "1:15", "V2"),
        ("a:\n a:", "2:2", "already defined"),
        ("a:\n.set a, 1", "2:6", "already defined"),
        (".set a, b\n.set b, a\n.long a", "3:7", "in terms of itself"),
        (".byte 1, 256", "1:10", "does not fit"),
        (".byte a\na = 256", "1:7", "does not fit"),
        (".long 1 2", "1:9", "unexpected '2'"),
        (".long a*2\na:", "1:7", "cannot be worked out"),
        (".fill n", "1:7", "undefined symbol 'n'"),
        (".fill 1<<40, 4", "1:7", "limit of 64 MiB"),
        (".byte 1\n.p2align 31", "2:10", "limit of 64 MiB"),
        (".pushsection .text, 1", "1:21", "subsections are not supported"),
        (".long 1\n.fill B-A\nA: .byte 1\n.data\nB:", "2:7", "only a linker knows"),
        (".lnog 1", "1:1", "did you mean .long"),
        (".amdgpu_metadata\ns_nop 0", "1:1", "no .end_amdgpu_metadata"),
        ("s_nop 0 /* open\ns_nop 1", "1:9", "no closing"),
    ],
)
def test_error(errors, source, place, cause):
    (message,) = errors(source)
    assert message.startswith(f"f.s:{place}: error: ")
    assert cause in message


def test_every_error_is_reported_in_order(errors):
    source = "s_branch nowhere\nv_bogus\ns_nop 0\nx:  v_bogus\nv_bogus"
    places = [message.partition(": ")[0] for message in errors(source)]
    assert places == ["f.s:1:10", "f.s:2:1", "f.s:4:5", "f.s:5:1"]
    assert len(errors(".byte 256\n" * (MAX_ERRORS + 5))) == MAX_ERRORS


def test_a_relocation_warns_each_time(assemble):
    assembly = assemble(".extern V2\n" + "s_mov_b32 s0, V2\n" * 2)
    assert assembly.section_data().hex(" ", 8) == "ff0380be00000000 ff0380be00000000"
    assert [(each.line, each.column, "relocation" in each.message) for each in assembly.warnings] == [
        (2, 15, True),
        (3, 15, True),
    ]


def test_a_branch_to_a_global_label_is_resolved(assemble):
    assert assemble(".globl Top\nTop: s_nop 0\ns_branch Top").section_data().hex() == "000080bffeff82bf"


def test_code_in_another_section_is_not_lost_silently(assemble):
    source = 's_nop 1\n.section .text.k,"ax"\ns_nop 1\ns_endpgm'
    assembly = assemble(source)
    assert assembly.section_data().hex() == "010080bf"
    assert "section .text.k is left out" in assembly.warnings[0].message
    assert assembly.section_data(".text.k").hex() == "010080bf000081bf"


def test_a_section_of_data_comes_without_a_warning_of_code(assemble):
    assembly = assemble("s_nop 1\n.rodata\n.byte 7")
    assert (assembly.section_data(".rodata"), assembly.warnings) == (b"\7", [])
    with pytest.raises(IsadbError, match=r"no section 'rodata', only \.text, \.rodata$"):
        assembly.section_data("rodata")


def test_a_file_may_name_its_gpu(assemble, errors):
    assert (
        assemble('.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"\ns_endpgm', gpu=None).section_data().hex() == "0000b0bf"
    )
    (message,) = errors("s_endpgm\ns_endpgm", gpu=None)
    assert "--gpu" in message


def test_sections_of_one_name_are_not_taken_for_one(assemble):
    with pytest.raises(IsadbError, match="2 sections are named"):
        assemble('.section .text,"ax",@progbits,unique,1\ns_nop 1\n.text\ns_nop 2').section_data()


def test_the_symbols_of_other_targets_have_values_but_count_as_undefined(assemble):
    source = ".ifndef .option.machine_version_major\n.byte .option.machine_version_stepping\n.endif"
    assert assemble(source, "gfx90a").section_data() == b"\x0a"


@pytest.mark.parametrize("value", ["1", 1.5, 1 << 64])
def test_a_given_symbol_is_a_number_of_64_bits(db, tmp_path, value):
    (tmp_path / "k.s").write_text("s_endpgm")
    with pytest.raises(IsadbError, match="whole number of 64 bits for 'N'"):
        db.assemble("s_endpgm", "gfx900", defsym={"N": value})
    with pytest.raises(IsadbError, match="whole number of 64 bits for 'N'"):
        list(db.kernels(tmp_path / "k.s", "gfx900", defsym={"N": value}))


def test_a_refusal_pickles(assemble):
    with pytest.raises(AssemblyError) as refusal:
        assemble('.print "hello"\n.rept 1\nv_bogus\n.endr')
    copy = pickle.loads(pickle.dumps(refusal.value))
    assert (str(copy), copy.diagnostics, copy.printed) == (str(refusal.value), refusal.value.diagnostics, ("hello",))


def test_a_name_reaches_no_message_with_its_escape_bytes(assemble):
    with pytest.raises(AssemblyError) as refusal:
        assemble('"a\x1b[2Jb":\n"a\x1b[2Jb":\ns_branch "c\x1b[2Jd"')
    assert str(refusal.value).count(r"\x1b[2J") == 2
    assert "\x1b" not in str(refusal.value)


def test_too_large_a_source_is_refused_before_its_end():
    stream = io.StringIO("s_nop 0\n" * 100_000)
    with pytest.raises(IsadbError, match="larger than the limit"):
        SourceText("f.s", stream, room=100_000)
    assert stream.read()


def test_lines_keep_their_numbers_in_a_long_file(errors):
    assert errors("s_nop 0\n\n" * 20_000 + "v_bogus")[0].startswith("f.s:40001:1: ")


def test_scrambled_source_is_only_ever_a_refusal(assemble):
    words = [word for source in PROGRAMS for word in source.replace("\n", " \n ").split(" ") if "s_" not in word]
    chance, refused = random.Random(1), 0
    for _ in range(1000):
        try:
            assemble(" ".join(chance.choices(words, k=chance.randint(1, 5)))).code_object()
        except IsadbError:
            refused += 1
    assert 0 < refused < 1000

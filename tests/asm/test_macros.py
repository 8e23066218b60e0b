"""Macros, repetitions, conditions and includes."""

import pytest

from isa_db import AssemblyError
from isa_db.asm.preprocess import reading

SHOW = '.macro show a b c\n.ascii "\\a|\\b|\\c;"\n.endm\n'

# Each source with the .text that llvm-mc makes of it.
PROGRAMS = {
    SHOW + "show 1 2, 3\nshow 1,,3\nshow c=3, a=1": b"1|2|3;1||3;1||3;",
    SHOW + "show 1 + 2 3\nshow 1 -1\nshow (a b, c) d": b"1+2|3|;1-1||;(a b, c)|d|;",
    SHOW + "show \"x, y\" 'z' v[1:2] ; comment\nshow v[1 : 2]": b"x, y|'z'|v[1:2];v[1|:|2];",
    '.macro m a=1 b = 2, c="x y"\n.ascii "\\a\\b\\c;"\n.endm\nm\nm "",5': b"12x y;5x y;",
    ".macro m a:req, rest:vararg\n.byte \\a\n.irp x, \\rest\n.byte \\x\n.endr\n.endm\nm 1\nm 2, 3, 4 5": b"\1\2\3\4\5",
    ".macro .m a\nl\\@: .byte \\a\\()1, \\@, \\+\n.endm\n.m 1\nx: .m 2": b"\x0b\0\0\x15\1\1",
    ".macro m n\n.if \\n == 0\n.exitm\n.endif\n.byte \\n\nm (\\n-1)\n.endm\nm 3": b"\3\2\1",
    ".macro m\n.byte 1\n.endm\nm\n.purgem m\n.macro m\n.byte 2\n.endmacro\nm": b"\1\2",
    ".macro make n\n.macro m\\n x\n.byte \\n, \\x\n.endm\n.endm\nmake 1\nmake 2\nm2 5\nm1 6": b"\2\5\1\6",
    "s_nop 1\n.macro s_nop n\n.byte \\n\n.endm\ns_nop 1": b"\1\0\x80\xbf\1",
    ".altmacro\n.macro m a b\n.byte a, \\b, a&0\n.endm\nx=2\nm %x*2, <2!+3>\n.noaltmacro": b"\4\5\x28",
    ".rept 2\n.rept 2\n.byte \\+\n.endr\n.byte 9\n.endr\n.rept 0\njunk\n.endr": b"\0\0\x09\1\1\x09",
    "n=0\n.rept 9\nn=n+1\n.if n>2\n.exitm\n.endif\n.byte n\n.endr": b"\1\2",
    '.irp x,1,,2\n.byte 1\\x\n.endr\n.irpc c, "a b"\n.ascii "\\c\\c"\n.endr\n.irp x,\njunk\n.endr': b"\x0b\1\x0caa  bb",
    ".IF 0\n.if junk\n.else\n.endif\n.elseif 0\n.byte 1\n.elseif 2\n.byte 2\n.else\n.byte 3\n.ENDIF": b"\2",
    ".if 0\n/*\n.endif\n*/\n.else // c\n.byte 1\n.endif": b"\1",
    "".join(f".if{test} -1\n.byte 1\n.else\n.byte 0\n.endif\n" for test in ("eq", "ne", "lt", "le", "gt", "ge")): (
        b"\0\1\1\1\0\0"
    ),
    '.ifc a , a\n.byte 1\n.endif\n.ifnc "a",a\n.byte 2\n.endif\n.ifnes "a","a"\n.byte 3\n.endif': b"\1\2",
    '.ifb\n.byte 1\n.endif\n.ifnb x\n.byte 2\n.endif\n.ifeqs "a","a"\n.byte 3\n.endif': b"\1\2\3",
    "a:\nb=u\n.irp s, a, b, u, .text, .amdgcn.next_free_vgpr\n.ifdef \\s\n.byte 1\n.else\n.byte 0\n.endif\n.endr": (
        b"\1\0\0\1\1"
    ),
    "r=1\n.rept 2\nv_mov_b32 v[r+1], s[r]\nr=r+2\n.endr": bytes.fromhex("0102047e 0302087e"),
    ".if 1\n.byte 1\n.endif\n.end\n.byte 2": b"\1",
}


@pytest.mark.parametrize(("source", "text"), PROGRAMS.items())
def test_program(assemble, source, text):
    assert assemble(source).section_data() == text
    assert assemble(source.replace("\n", "\r\n")).section_data() == text


@pytest.mark.parametrize(("source", "text"), PROGRAMS.items())
def test_llvm_agrees(llvm, source, text):
    assert llvm.text_section(llvm.assemble(source + "\n", "gfx1030")) == text


@pytest.mark.parametrize(
    ("source", "place", "cause"),
    [
        (".macro m a:req\n.endm\nm", "3:2", "m needs a value for a"),
        (".macro m a\n.endm\nm 1, 2", "3:6", "too many arguments: m takes a"),
        (".macro m size\n.endm\nm sise=1", "3:3", "did you mean size"),
        (".macro m a b\n.endm\nm b=1 2", "3:7", "cannot follow"),
        (".macro m a\n.endm\nm (1", "3:3", "never closed"),
        (".macro m a:vararg b\nv_bogus\n.endm\nm\nm", "1:19", ":vararg"),
        (".macro m\n.endm\n.macro m\n.endm", "3:8", "already defined"),
        (".macro m\ns_nop 0", "1:1", ".macro has no .endm"),
        (" .rept 2\ns_nop 0", "1:2", ".rept has no .endr"),
        (".rept -1\n.endr", "1:7", "negative"),
        (".endr", "1:1", "no open macro"),
        (".exitm", "1:1", "outside any macro"),
        (".if 1\ns_nop 0", "1:1", "no .endif"),
        (".if 0\ns_nop 0", "1:1", "no .endif"),
        (".else", "1:1", "no .if"),
        (".if 1\n.else\n.else\n.endif", "3:1", "follows the .else"),
        ('.error "too \x1b[1mbig"', "1:8", r"too \x1b[1mbig"),
        # One mistake is one error.
        (".if N\na: v_bogus\n.else\nv_bogus\n.endif\ns_branch a", "1:5", "undefined symbol 'N'"),
        ("a = 1 +\nv_mov_b32 v[a], 0\n.rept a\n.endr", "1:8", "expected a number"),
        ("v_mov_b32 v[N], 0\nv_mov_b32 v0, v[N+1]", "1:13", "undefined symbol 'N'"),
        ("r=250\n.rept 20\nv_mov_b32 v[r], 0\nr=r+1\n.endr", "3:11", "v256"),
        (".macro m r\nv_mov_b32 \\r, 0\nv_mov_b32 \\r, 1\n.endm\nm v999", "2:11", "v999"),
        (".macro m\nv_bogus\n.endm\nm\nm", "2:1", "v_bogus"),
        (".rept 4000000\n.byte 256\n.endr", "2:7", "does not fit"),
        ('.include "missing.inc"\nits_macro 1', "1:10", "missing.inc"),
        # Limits.
        (".rept 1000000000\ns_nop 0\n.endr", "1:1", "limit of 5,000,000 lines"),
        (".macro m\nm\n.endm\nm", "2:1", "deeper than the limit of 200"),
        (".macro m a\nm \\a\\a\n.endm\nm x", "2:1", "longer than the limit"),
        ('.rept 4000000\n.ascii "' + "x" * 100 + '"\n.endr', "1:1", "200,000,000 characters"),
    ],
)
def test_error(errors, source, place, cause):
    (message,) = errors(source)
    assert message.startswith(f"f.s:{place}: error: ")
    assert cause in message


def test_different_mistakes_in_a_macro_are_each_reported(errors):
    assert len(errors(".macro m r\nv_mov_b32 \\r, 0\n.endm\nm v999\nm s[1:2]")) == 2


def test_expansions_that_multiply_meet_the_limit(errors, monkeypatch):
    monkeypatch.setitem(reading.MAX_EXPANDED, "expansions", 1000)
    (message,) = errors(".macro m n\n.if \\n\nm \\n-1\nm \\n-1\n.endif\n.endm\nm 40")
    assert "limit of 1,000 expansions" in message


def test_macros_that_multiply_deep_down_are_stopped_sooner(errors):
    doubling = "".join(f".macro m{level}\nm{level + 1}\nm{level + 1}\n.endm\n" for level in range(150))
    (message,) = errors(doubling + ".macro m150\n.endm\nm0")
    assert "levels of nesting" in message


@pytest.mark.parametrize(
    "source",
    [
        ".rept 100000\n.rept 100000\n{}\n.endr\n.endr",
        ".rept 10\n" * 12 + "{}\n" + ".endr\n" * 12,
        ".macro m\n.rept 100000\n{}\n.endr\n.endm\n.if 1\n.rept 100\nm\n.endr\n.endif",
    ],
)
def test_repetitions_that_multiply_are_refused_before_their_first_round(assemble, source):
    with pytest.raises(AssemblyError, match="would pass the limit") as refusal:
        assemble(source.format('.print "reached"'))
    assert not refusal.value.printed


@pytest.mark.parametrize(
    "body", [".if n == 0\n.rept 3000\n.byte 1\n.endr\n.endif", ".if n\n.exitm\n.endif\n.rept 3000\n.byte 1\n.endr"]
)
def test_a_repetition_that_only_some_rounds_reach_does_not_multiply(assemble, body):
    assert assemble(f"n=0\n.rept 3000\n{body}\nn=1\n.endr").section_data() == b"\1" * 3000


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "lib.inc").write_text(
        "\ufeff; clears\r\n.macro clear r\r\n  v_mov_b32 \\r, 0\r\n.endm", "utf-8"
    )
    (tmp_path / "inc" / "body.inc").write_text(".rept 1\n  clear v[N]\n.endr\n")
    (tmp_path / "inc" / "table.bin").write_bytes(b"abcdefgh")
    (tmp_path / "secret.bin").write_bytes(b"secret")
    return tmp_path / "inc"


NESTED = '.include "lib.inc"\ns_nop 0\n.include "body.inc"'


def test_each_byte_knows_the_lines_that_led_to_it(assemble, folder):
    assembly = assemble(NESTED, include=[folder], defsym={"N": 3})
    assert assembly.section_data().hex(" ", 4) == "000080bf 8002067e"
    assert assembly.locate(0, 3) == ("f.s", 2, ())
    location = assembly.locate(0, 4)
    chain = [(each.file.removeprefix(f"{folder}/"), each.line) for each in (location, *location.callers)]
    assert chain == [("lib.inc", 3), ("body.inc", 2), ("body.inc", 1), ("f.s", 3)]
    assert [piece.line for piece in assembly.pieces()] == [2, 3]


def test_an_error_shows_each_line_that_led_there(isadb, folder, monkeypatch):
    monkeypatch.chdir(folder.parent)
    result = isadb("encode", "--gpu", "gfx900", "-I", "inc", "--defsym", "N=0x100", stdin=NESTED)
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.splitlines() == [
        "inc/lib.inc:3:13: error: v256 runs past v255",
        "    v_mov_b32 v[N], 0",
        "              ^",
        "inc/body.inc:2: note: in macro clear, called from here",
        "  clear v[N]",
        "inc/body.inc:1: note: repeated from here",
        "  .rept 1",
        "<stdin>:3: note: included from here",
        '  .include "body.inc"',
    ]


def test_incbin(assemble, folder):
    source = "\n".join(f'.incbin "table.bin"{rest}' for rest in ("", ", 6", ", 1, 2", ",, 1", ", 7, 9"))
    assert assemble(source, include=[folder]).section_data() == b"abcdefgh" + b"gh" + b"bc" + b"a" + b"h"


def test_the_api_reads_only_inside_the_folders_given(db, folder, monkeypatch):
    monkeypatch.chdir(folder)
    (folder / "link.bin").symlink_to(folder.parent / "secret.bin")
    for directive in (".include", ".incbin"):
        with pytest.raises(AssemblyError, match="no folder was given"):
            db.assemble(f'{directive} "table.bin"', "gfx900")
        for name in ("../secret.bin", folder.parent / "secret.bin", "link.bin"):
            with pytest.raises(AssemblyError, match="outside the folders"):
                db.assemble(f'{directive} "{name}"', "gfx900", include=[folder])
    assert db.assembly('.incbin "link.bin"', include=[folder], confine=False).section_data() == b"secret"


def test_a_file_that_includes_itself_meets_the_limit(errors, folder):
    (folder / "self.inc").write_text('.include "self.inc"')
    (message,) = errors('.include "self.inc"', include=[folder])
    assert "deeper than the limit" in message

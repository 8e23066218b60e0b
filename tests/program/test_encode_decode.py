import json
import subprocess
import sys

import pytest
from support import require_file

import isa_db
from isa_db.cli.bits import draw_bits

GPU = "--gpu", "gfx1030"
ADD, ADD_HEX = "v_add_f32_e32 v1, v2, v3", "02 07 02 06"
LOOP = bytes.fromhex("00 00 80 bf  fe ff 82 bf  ff ff ff ff  01")
ROCRAND = "/usr/lib/x86_64-linux-gnu/librocrand.so.1"


def test_encode_formats(isadb):
    def encoded(*options):
        return isadb("encode", *GPU, "v_add_f32 v1, v2, v3", *options)

    assert encoded().stdout == f"\t{ADD}        ; encoding: [0x02,0x07,0x02,0x06]\n"
    assert encoded("--format", "hex").stdout == f"{ADD_HEX}\n"
    assert encoded("--format", "raw").stdout_bytes == bytes.fromhex(ADD_HEX)
    assert json.loads(encoded("--format", "json").stdout).items() >= {"bytes": ADD_HEX, "text": ADD, "line": 1}.items()


def test_an_error_points_at_its_column(isadb):
    result = isadb("encode", *GPU, "v_mov_b32 v0, V2")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr.endswith("(column 15)\n  v_mov_b32 v0, V2\n                ^\n")


def test_a_failed_run_leaves_the_output_alone(isadb, tmp_path):
    output = tmp_path / "out.bin"
    assert isadb("encode", *GPU, "s_endpgm", "--format", "raw", "-o", output).exit_code == 0
    assert isadb("encode", *GPU, "s_nop 0\nv_bogus", "--format", "raw", "-o", output).exit_code == 1
    assert [(file.name, file.read_bytes().hex()) for file in tmp_path.iterdir()] == [("out.bin", "000081bf")]


def test_each_line_encodes_to_one_line(isadb):
    lines = f"\ufeff{ADD} ; note\r\n\n# note\nv_bogus\ns_branch away\n/* note */ s_endpgm"
    result = isadb("encode", *GPU, "--each-line", "--format", "hex", "--file", "-", stdin=lines)
    answers = [line.partition(":")[0] for line in result.stdout.splitlines()]
    assert (result.exit_code, answers) == (1, [ADD_HEX, "", "", "error", "error", "00 00 81 bf"])


def test_each_line_decodes_to_one_line(isadb):
    lines = f"{ADD_HEX}\n\n06020702 06020702\n02 07\nzz\nffffffff\n"
    result = isadb("decode", *GPU, "--each-line", "--format", "text", "--file", "-", stdin=lines)
    answers = [line.partition(":")[0] for line in result.stdout.splitlines()]
    assert (result.exit_code, answers) == (1, [ADD, "", *["error"] * 4])


def test_invalid_bytes_fail_as_arguments_and_are_data_in_a_file(isadb):
    typed = isadb("decode", *GPU, "ffffffff")
    assert (typed.exit_code, typed.stderr[:7]) == (1, "error: ")
    read = isadb("decode", *GPU, "-", "--format", "text", stdin=LOOP)
    assert read.exit_code == 0
    assert [line.partition(" ;")[0] for line in read.stdout.splitlines()][2:] == [".long 0xffffffff", ".byte 0x01"]
    assert "2 places (5 bytes)" in read.stderr


def test_a_listing_has_labels_addresses_and_words(isadb):
    lines = [" ".join(line.split()) for line in isadb("decode", *GPU, "-", stdin=LOOP[:8]).stdout.splitlines()]
    assert lines == [".L0:", "s_nop 0 // 000000000000: BF800000", "s_branch .L0 // 000000000004: BF82FFFE"]


def test_listings_can_be_pasted_back(isadb):
    for listing in (isadb("decode", *GPU, ADD_HEX), isadb("encode", *GPU, ADD)):
        assert isadb("decode", *GPU, "--format", "text", stdin=listing.stdout).stdout == f"{ADD}\n"
        assert isadb("encode", *GPU, "--format", "hex", stdin=listing.stdout).stdout == f"{ADD_HEX}\n"


def test_json_and_python_say_the_same(isadb):
    data = bytes.fromhex(f"00 00 80 bf {ADD_HEX}")
    rows = [json.loads(line) for line in isadb("decode", *GPU, "--format", "json", stdin=data).stdout.splitlines()]
    placed = isa_db.open_database().disassemble(data, "gfx1030")
    assert [(row["offset"], row["text"]) for row in rows] == [(each.offset, each.instruction.text) for each in placed]
    add = rows[1]
    assert (add["offset"], add["bytes"], add["record"]) == (4, ADD_HEX, "V_ADD_F32_e32_gfx10")
    assert [operand["text"] for operand in add["operands"]] == ["v1", "v2", "v3"]
    assert {"v2", "v3", "exec_lo"} <= set(add["reads"])
    assert add["writes"] == ["v1"]


def test_json_says_what_each_operand_is(isadb):
    def operands(text):
        return json.loads(
            isadb("decode", *GPU, "--format", "json", isadb("encode", *GPU, text, "--format", "hex").stdout).stdout
        )["operands"]

    result, constant, negated, literal = operands("v_fma_f32 v4, 0.5, -s3, 1.5")
    assert result["register"] == {"file": "v", "first": 4, "count": 1, "half": None, "is_indexed": False}
    assert (result["is_read"], result["is_written"], negated["modifiers"]) == (False, True, ["neg"])
    assert (constant["kind"], constant["number"]) == ("constant", 0.5)
    assert (literal["kind"], literal["value"], literal["number"], literal["bits"]) == ("literal", 255, 1.5, 0x3FC00000)
    assert operands("v_add_f32 v1, 0x7fc00000, v2")[1]["number"] is None


def test_explain_is_the_same_both_ways(isadb):
    drawing = isadb("decode", *GPU, ADD_HEX, "--explain").stdout
    assert drawing == isadb("encode", *GPU, ADD, "--explain").stdout
    summary = json.loads(isadb("show", "v_add_f32", *GPU, "--format", "json").stdout)[0]["summary"]
    assert summary in drawing
    assert json.loads(isadb("decode", *GPU, ADD_HEX, "--explain", "--format", "json").stdout)["summary"] == summary
    assert ["24:17", "vdst", "1", "v1"] in [line.split() for line in drawing.splitlines()]


def test_a_drawing_fits_the_page():
    drawing = draw_bits([(f"bit{bit}", bit, 1, "0") for bit in range(32)], 80)
    assert 70 < max(map(len, drawing.splitlines())) <= 80


def test_a_field_that_spans_words_is_split():
    rows = [line.replace("│", " ").split() for line in draw_bits([("a", 30, 4, "1100"), ("b", 0, 30, "x")]).split("\n")]
    assert (rows[0], rows[2], rows[3]) == (["31:30", "29:0"], ["00", "x"], ["a", "b"])
    assert (rows[5], rows[7]) == (["33:32"], ["11"])


def test_choosing_from_a_library(isadb):
    library = require_file(ROCRAND)

    def listed(*options):
        return json.loads(isadb("decode", library, "--list", "--format", "json", *options).stdout)

    assert {row["gpu"] for row in listed("--gpu", "gfx90a")} == {"gfx90a:xnack+", "gfx90a:xnack-"}
    assert {row["gpu"] for row in listed("--gpu", "gfx90a:xnack-")} == {"gfx90a:xnack-"}
    assert {"philox" in row["name"] for row in listed("--kernel", "*PHILOX*")} == {True}
    lines = isadb("decode", library, "--list", "--gpu", "gfx900").stdout.splitlines()
    assert [line.split()[-1] for line in lines] == ["name", *(row["name"] for row in listed("--gpu", "gfx900"))]
    lacking = isadb("decode", library, "--gpu", "gfx1100")
    assert (lacking.exit_code, lacking.stdout) == (1, "")
    assert "only for gfx1030, gfx803" in lacking.stderr
    assert "did you mean '*philox*'" in isadb("decode", library, "--kernel", "philox").stderr


def test_a_file_with_no_option_is_listed_alike_without_typer(isadb, tmp_path):
    file = tmp_path / "nop.o"
    assert isadb("encode", *GPU, "--format", "object", "-o", file, "s_nop 3").exit_code == 0
    command = [sys.executable, "-X", "importtime", "-m", "isa_db", "decode", file]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == isadb("decode", file).stdout
    assert "s_nop 3" in done.stdout
    assert "typer" not in done.stderr
    with file.open("ab") as itself:
        refused = subprocess.run(command, stdout=itself, stderr=subprocess.PIPE, text=True)
    assert (refused.returncode, "would overwrite the input" in refused.stderr) == (2, True)


def test_a_closed_pipe_ends_quietly():
    command = [sys.executable, "-c", "from isa_db.cli.main import main; main()", "decode", require_file(ROCRAND)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"; code object 1")
        process.stdout.close()
        assert b"rror" not in process.stderr.read()


@pytest.mark.parametrize(
    ("args", "stdin", "status", "cause"),
    [
        (["encode", *GPU, "missing.s"], b"", 1, "No such file"),
        (["decode", "missing.hsaco"], b"", 1, "No such file"),
        (["encode", *GPU], "s_nop 0".encode("utf-16"), 1, "UTF-16"),
        (["decode", *GPU], ADD_HEX.encode("utf-16"), 1, "UTF-16"),
        (["decode", *GPU], b"s_nop 0\n", 1, "<stdin>:1:1: 's_nop' is not a hex byte"),
        (["decode"], LOOP, 1, "--gpu"),
        (["decode", ADD_HEX], b"", 2, "--gpu"),
        (["decode", *GPU, "--kernel", "k"], LOOP, 1, "bare machine code"),
        (["encode", *GPU, "--each-line", "--format", "raw"], b"", 2, "--each-line"),
    ],
)
def test_refusal(isadb, args, stdin, status, cause):
    result = isadb(*args, stdin=stdin)
    assert (result.exit_code, result.stdout) == (status, "")
    assert cause in result.stderr

"""Descriptors and hardware registers: their rows, their pages, and `decode --as`."""

import json
from collections import defaultdict

import pytest

from isa_db import IsadbError, IsadbWarning


def words_of(bits, count):
    return [bits >> 32 * place & 0xFFFFFFFF for place in range(count)]


@pytest.mark.parametrize(
    ("gpu", "name", "words", "expected"),
    [
        # The last words are those that compilers write for a buffer of raw bytes.
        ("gfx942", "buffer", [0x1000, 0x107F00, 1024, 0x20000], {"base_address": 0x7F0000001000, "stride": 16}),
        ("gfx942", "buffer", [0, 0, 1024, 0x27000], {"num_records": 1024, "data_format": 4, "num_format": 7}),
        ("gfx1030", "buffer", [0, 0, 0, 0x31014000], {"oob_select": 3, "resource_level": 1, "format": 20}),
        ("gfx1100", "V#", [0, 3 << 30, 0, 0x30004000], {"oob_select": 3, "swizzle_enable": 3, "format": 4}),
        ("gfx1250", "buffer", words_of(7 << 108 | 1 << 44 + 57 | 5, 4), {"num_records": 1 << 44, "stride": 7}),
        ("gfx803", "buffer", [0, 1 << 31, 0, 0xE80000], {"element_size": 1, "index_stride": 3, "add_tid_enable": 1}),
        ("gfx900", "mode", [0x3F0], {"fp_round": 0, "fp_denorm": 15, "dx10_clamp": 1, "ieee": 1}),
        ("gfx1250", "HW_REG_WAVE_MODE", [0x3000], {"dst_vgpr_msb": 3, "src0_vgpr_msb": 0}),
        ("gfx942", "status", [0x10001], {"scc": 1, "spi_prio": 0, "valid": 1}),
        ("gfx1201", "state_priv", [0x200], {"scc": 1}),
        ("gfx900", "ib_sts", [0xC00005], {"vm_cnt": 53}),
        ("gfx1030", "image", [0, 0xC3800000, 0x810DC1DF, 0x90000FAC], {"width": 1919, "height": 1079, "type": 9}),
    ],
)
def test_words_come_apart(database, gpu, name, words, expected):
    values = database.decode_as(name, words, gpu).values
    assert {key: values[key] for key in expected} == expected


def test_a_value_is_put_in_words(database):
    image = database.decode_as("image", [0x100, 0xC3800000, 0x810DC1DF, 0x90000FAC], "gfx1030")
    readings = {field.name: field.reading for field in image.fields}
    assert [readings[name] for name in ("base_address", "format", "width")] == [
        "at 0x10000",
        "8_8_8_8_UNORM",
        "1,920 texels",
    ]
    sampler = database.decode_as("sampler", [0, 0, 0x3F00, 0], "gfx1100")
    assert {field.name: field.reading for field in sampler.fields}["lod_bias"] == "-1.0"
    buffer = database.decode_as("buffer", [0, 0, 0, 0x8000], "gfx942")
    assert [field.reading for field in buffer.fields if "format" in field.name] == ["UNORM", "8"]


def test_bits_of_no_field_are_reported(database):
    with pytest.warns(IsadbWarning, match="no known field of mode on gfx1201: 9:8"):
        assert "ieee" not in database.decode_as("mode", [0x3F0], "gfx1201").values


@pytest.mark.parametrize(
    ("gpu", "name", "words", "message"),
    [
        ("gfx942", "image", [0] * 8, "no image on gfx942"),
        ("gfx942", "buffer", [0] * 3, "4 words of 32 bits, not 3"),
        ("gfx942", "mode", [1 << 32], "no word of 32 bits"),
        ("gfx942", "bufer", [0], "did you mean buffer"),
        ("gfx1201", "gpr_alloc", [0], "unknown: no manual"),
    ],
)
def test_refusals(database, gpu, name, words, message):
    with pytest.raises(IsadbError, match=message):
        database.decode_as(name, words, gpu)


def test_the_command(isadb, tmp_path):
    command = "decode", "--as", "buffer", "--gpu", "gfx942", "--format", "json"
    typed = isadb(*command, "0x1000", "00107F00", "400", "20000").stdout
    assert json.loads(typed)["num_records"] == 0x400
    assert isadb(*command, stdin="\ufeff{0x1000, 0x107f00,\r\n0x400, 0x20000}\r\n").stdout == typed
    assert "'zz' is no word" in isadb(*command, "zz", "0", "0", "0").stderr
    file = tmp_path / "words.txt"
    file.write_text("0 0 0 0")
    assert isadb(*command, "--file", file, "-o", file).exit_code == 2
    assert file.read_text() == "0 0 0 0"


def test_fields_neither_overlap_nor_stick_out(database):
    select = """SELECT f.gpu, structure, f.name, lsb, width, high_lsb, high_width, bits FROM structure_fields f
        JOIN structures s ON (s.source, s.gpu, s.name) = (f.source, f.gpu, f.structure) WHERE f.source = ?"""
    taken = defaultdict(int)
    for gpu, structure, name, lsb, width, high_lsb, high_width, bits in database.sql(select, [database.source]):
        mask = (1 << width) - 1 << lsb | (1 << (high_width or 0)) - 1 << (high_lsb or 0)
        assert not mask & taken[gpu, structure], (gpu, structure, name)
        assert not mask >> bits, (gpu, structure, name)
        taken[gpu, structure] |= mask
    assert len(taken) > 500


def test_pages(isadb, database):
    page = isadb("show", "buffer", "--gpu", "gfx1100").stdout
    assert "125:124" in page
    assert "an index from num_records on" in " ".join(page.split())
    (field,) = database.show("stride")
    assert {(line["lsb"], "gfx1250" in line["gpus"]) for line in field["fields"]} == {(48, False), (108, True)}
    assert [term["kind"] for term in database.show("mode", "gfx900")] == ["register", "hardware register"]

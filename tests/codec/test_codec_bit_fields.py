"""The hardware's fields, held against bytes that llvm-mc wrote."""

import json
import re

import generate
import pytest
from make_cases import CASES

from isa_db.isa.bit_fields import bit_fields

_match_register = re.compile(r"([vs])\[?(\d+)").match


def expected_code(field, operand):
    """A register's bits, worked out from nothing but the field's description."""
    bank, number = _match_register(operand.text).groups()
    value = (
        int(number)
        + 256 * (bank == "v" and "256 + n" in field.meaning)
        + 128 * (".h" in operand.text and "128" in field.meaning)
    )
    return value // int(field.holds.partition("/")[2] or 1)


@pytest.mark.parametrize("config", generate.FAMILIES, ids=" ".join)
def test_each_drawing_gives_the_bytes(db, config):
    codec = db.codec(config[0], config[1] or None)
    machine, registers = codec.machine, 0
    for row in (line.split("\t") for line in CASES.read_text().splitlines()):
        if tuple(row[:2]) != config or row[3] == "refused":
            continue
        instruction = codec.decode(bytes.fromhex(row[3]))
        word, record = int.from_bytes(instruction.data, "little"), machine.record(instruction.record)
        fields = bit_fields(machine.catalog, record, machine.configuration.mode_id)
        bits = [bit for field in fields for bit in range(field.lsb, field.lsb + field.width)]
        assert bits == list(range(8 * machine.layouts[record.layout_id].size)), row
        operands = {each.name: each for each in instruction.operands if _match_register(each.text)}
        for field in fields:
            value = (word & field.mask) >> field.lsb
            assert value & field.fixed_mask == field.fixed_bits, (row, field)
            if field.coding and record.format != "EXP" and (operand := operands.get(field.holds.partition("/")[0])):
                registers += 1
                assert value == expected_code(field, operand), (row, field)
    assert registers


def shown(isadb, name, *options):
    records = json.loads(isadb("show", name, *options, "--format", "json").stdout)
    return {each["name"]: each for each in records[0]["encoding"]["bit_fields"]}


def test_names_are_those_of_the_gpu(isadb):
    assert {"glc", "slc", "nv"} < shown(isadb, "GLOBAL_LOAD_DWORD_vi", "--gpu", "gfx900").keys()
    assert shown(isadb, "GLOBAL_LOAD_DWORD_vi", "--gpu", "gfx942")["sc1"]["lsb"] == 25
    assert shown(isadb, "global_load_b32", "--gpu", "gfx1201")["th"]["width"] == 3
    assert shown(isadb, "S_LOAD_DWORD_IMM_vi", "--gpu", "gfx900")["sbase"]["holds"] == "sbase/2"


def test_a_bit_is_fixed_only_where_every_line_has_it_so(isadb):
    assert shown(isadb, "v_dot2_f32_f16", "--gpu", "gfx942")["opsel_hi2"]["fixed"] == 1
    assert shown(isadb, "v_dot2_f32_f16", "--gpu", "gfx90a")["opsel_hi2"]["fixed"] is None
    assert shown(isadb, "V_DOT2_F32_F16_vi")["opsel_hi2"]["fixed"] is None


@pytest.mark.parametrize(
    ("name", "gpu", "field"), [("v_mfma_f32_32x32x8_f16", "gfx942", "acc_cd"), ("buffer_load_dword", "gfx900", "tfe")]
)
def test_a_page_leaves_open_what_the_records_of_a_form_differ_in(isadb, name, gpu, field):
    lines = isadb("show", name, "--gpu", gpu, "--full").stdout.splitlines()
    row = next(number for number, line in enumerate(lines) if f"│ {field} │" in line)
    column = lines[row].index(field)
    assert not lines[row - 1][column : column + len(field)].strip()


def test_explain_names_each_cache_bit(isadb):
    lines = isadb("encode", "--gpu", "gfx942", "global_load_dword v1, v[2:3], off sc1", "--explain").stdout
    rows = [line.split() for line in lines.splitlines()]
    assert ["25", "sc1", "1", "Device", "scope:"] in [row[:5] for row in rows]
    assert ["16", "sc0", "0", "not", "set"] in rows


def test_sql_agrees_with_json(isadb):
    record, gpu = "V_DUAL_FMAAK_F32_X_MOV_B32_e32_gfx11", "gfx1100"
    encoding = json.loads(isadb("show", record, "--gpu", gpu, "--format", "json").stdout)[0]["encoding"]

    def select(columns, rest):
        return json.loads(isadb("sql", f"SELECT {columns} FROM {rest}", "--format", "json").stdout)

    keys = ", ".join(encoding["bit_fields"][0])
    assert (
        select(keys, f"bit_fields WHERE instruction = '{record}' AND gpu = '{gpu}' ORDER BY lsb")
        == encoding["bit_fields"]
    )
    assert select("match", f"encodings WHERE instruction = '{record}'") == [{"match": encoding["match"]}]


def test_explain_describes_what_only_the_newer_tables_read(isadb):
    explained = json.loads(isadb("decode", "--gpu", "gfx1201", "07 39 00 7e", "--explain", "--format", "json").stdout)
    assert explained["summary"]
    assert explained["bit_fields"][0]["meaning"] == "v7.l"

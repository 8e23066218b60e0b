"""The listing's quick ways give what the careful ones do."""

import random

import generate
import pytest
from make_cases import CASES

from isa_db.codec.operands.register import RegisterOperand


@pytest.mark.parametrize("config", [("gfx803", ""), ("gfx900", ""), ("gfx950", ""), ("gfx1100", "")], ids=" ".join)
def test_plain_readings_and_tables_agree_with_decode(db, config):
    codec, draw = db.codec(config[0]), random.Random(0)
    rows = (line.split("\t") for line in CASES.read_text().splitlines())
    sound = [bytes.fromhex(row[3]) for row in rows if tuple(row[:2]) == config and row[3] != "refused"]
    code = b"".join([*sound, *(generate.flip_bits(codec, data, draw) for data in sound)])
    careful = [(each.text, each.data, each.error or each.warning or each.branch) for each in codec.decode_all(code)]
    scanner = codec.scanner(
        lambda each: (each.text, each.data, each.error or each.warning or each.branch),
        lambda code: lambda text, first, last: (text, code[4 * first : 4 * last + 4], None),
    )
    assert scanner.scan(code).values == careful


@pytest.mark.parametrize("gpu", ["gfx600", "gfx803", "gfx950", "gfx1030", "gfx1250", "gfx1310"])
def test_registers_that_are_filled_in_at_once_are_those_that_are_printed_one_by_one(db, gpu):
    codec = db.codec(gpu)
    templates = {codec.compiler.template(record) for record in codec.machine.records()}
    pieces = {piece for each in templates for _, piece in each.printed if isinstance(piece, RegisterOperand)}
    filled = [
        (piece, *pair) for piece in pieces for run in piece.plain_registers("") for pair in zip(*run, strict=False)
    ]
    assert {text[0] for _, _, text in filled} >= {"v", "s"}
    assert [(piece.role, text) for piece, bits, text in filled if piece.sure_text(bits) != text] == []


def test_an_export_source_that_is_not_enabled_is_off(db):
    assert db.codec("gfx900").decode(bytes.fromhex("08 08 00 c4 00 00 00 01")).text == "exp mrt0 off, off, off, v1 done"

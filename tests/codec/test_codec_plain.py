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

    templates = (codec.compiler.template(codec.machine.record(codec.decode(data).record)) for data in sound)
    pieces = {piece for each in templates for _, piece in each.printed if isinstance(piece, RegisterOperand)}
    filled = [
        (piece, *pair) for piece in pieces for run in piece.plain_registers("") for pair in zip(*run, strict=False)
    ]
    assert filled
    assert [text for _, _, text in filled] == [piece.sure_text(bits) for piece, bits, _ in filled]

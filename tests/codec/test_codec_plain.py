"""The listing's quick ways give what the careful ones do."""

import random

import generate
import pytest
from make_cases import CASES

from isa_db.codec.codec import Codec
from isa_db.codec.operands.register import RegisterOperand
from isa_db.codec.text_tables import TextTables


def code_of(codec, seed):
    """The GPU's test cases, and each again with some bits flipped."""
    draw, rows = random.Random(seed), (line.split("\t") for line in CASES.read_text().splitlines())
    sound = [bytes.fromhex(row[3]) for row in rows if row[:2] == [codec.gpu, ""] and row[3] != "refused"]
    assert sound
    return b"".join([*sound, *(generate.flip_bits(codec, data, draw) for data in sound)])


def careful(instruction):
    return instruction.text, instruction.data, instruction.error or instruction.warning or instruction.branch


def scan(codec, code):
    scanner = codec.scanner(
        careful, lambda code: lambda text, first, last, branch: (text, code[4 * first : 4 * last + 4], branch)
    )
    values = scanner.scan(code).values
    scanner.save_tables()
    return values


@pytest.mark.parametrize("gpu", ["gfx803", "gfx900", "gfx950", "gfx1100"])
def test_plain_readings_agree_with_decode_before_and_after_their_tables_are_kept(db, tables_folder, gpu):
    for seed in 0, 0, 1:
        codec = Codec(db._catalog, gpu)
        code = code_of(codec, seed)
        assert scan(codec, code) == list(map(careful, codec.decode_all(code)))
        assert len(list(tables_folder.iterdir())) == 1


@pytest.mark.parametrize("gpu", ["gfx600", "gfx950", "gfx1100", "gfx1310"])
def test_a_table_has_one_name_in_every_process_and_no_other_table_has_it(db, gpu):
    def tables_by_name():
        codec, found = Codec(db._catalog, gpu), {}
        for record in codec.machine.records():
            tables = TextTables.of(codec.compiler.template(record))
            for (name, _), (table, _) in zip(tables.names, tables.merged, strict=True):
                assert found.setdefault(name, table) is table
        return found

    # Both live at once, so a name that held an object's address would differ.
    first, second = tables_by_name(), tables_by_name()
    assert first.keys() == second.keys()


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

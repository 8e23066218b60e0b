"""Holds every formula against its model in Python. As a script, `python modelled.py 300` tries 300 values on each."""

import math
import random
import re
import sys
import warnings
from functools import cache
from types import SimpleNamespace

from edge_values import edge_value
from float_models import About
from host_floats import WIDTHS, nan_bits, nearest, value
from integer_models import MODELS, join, split

from isa_db import IsadbError, IsadbWarning, open_database
from isa_db.isa.lookup import with_mnemonics
from isa_db.isa.presence import Verdicts

_NAMES = {"src0": "a", "src1": "b", "src2": "c", "vdst": "d", "sdst": "d", "vdst1": "other"}
_ROWS = """SELECT mnemonic, min(gpu) FROM formulas WHERE source = 'llvm-22' AND gpu NOT LIKE '%generic'
    AND mnemonic IN (SELECT mnemonic FROM kind_member WHERE kind IN ('salu', 'valu') EXCEPT SELECT mnemonic
        FROM kind_member WHERE kind IN ('matrix', 'cross_lane', 'branch', 'call', 'state', 'clock', 'nop', 'schedule'))
    AND mnemonic NOT GLOB '*rel*_b[36]?'
    GROUP BY mnemonic, formula, types"""


def every_formula(database):
    """Each distinct formula of each mnemonic that keeps to one lane's arithmetic, with one GPU that has it."""
    return database.sql(_ROWS)


def model_of(mnemonic):
    """A function from sources to results, or None."""
    for pattern, function in MODELS:
        if found := pattern.fullmatch(mnemonic):
            return lambda x: function(x, *found.groups())
    plain = re.sub(r"^v_(dual|pk|s)_", "v_", mnemonic)
    single = plain != mnemonic and model_of(plain)
    if single and mnemonic.startswith("v_pk_"):
        return lambda x: _on_both_halves(single, x, int(mnemonic[-2:]))
    return single or None


def _on_both_halves(single, x, size):
    halves = ({name: split(getattr(x, name), size, 2)[half] for name in "abcd"} for half in (0, 1))
    return join([single(SimpleNamespace(**vars(x) | each)) for each in halves], size)


def plain_line(codec, mnemonic):
    """A line with a register of its own for each operand, and the suffix of the mnemonic's operands in a VOPD pair."""
    machine = codec.machine
    verdicts = Verdicts(machine.catalog, machine.configuration)
    for entry in with_mnemonics(machine.catalog, [mnemonic]):
        is_plain = not entry.extension and "_TFE_" not in entry.name and "_LDS_" not in entry.name
        if is_plain and verdicts.has(entry) and (text := codec.example(entry.name)):
            suffix = "" if not entry.second_mnemonic else "X" if entry.mnemonic == mnemonic else "Y"
            return _spread_out(text), suffix
    return None


def at_address_zero(codec, mnemonic):
    """A line, its registers by role, and values for them with which an access reaches address 0."""
    line = re.sub(r", 0x\w+", ", 0", plain_line(codec, mnemonic)[0])
    operands = {operand.name: operand.text for operand in codec.decode(codec.encode(line)).operands if operand.register}
    given = {text: 0 for text in operands.values() if text != "null"} | {"m0": 0xFFFF0000, "lane": 0}
    if "buffer" in mnemonic:
        records = 4096 << (57 if codec.gpu.startswith("gfx125") else 64)
        given[operands.get("srsrc") or operands["sbase"]] = records | (
            0 if codec.gpu.startswith("gfx125") else 0x30027000 << 96
        )
    return line, operands, given


def _spread_out(text):
    """Keeps each register's bank and alignment."""
    free = {"v": 0, "s": 0, "a": 0}

    def moved(found):
        file, first = found[1], int(found[2] or found[3])
        start, count = free[file] + first % 4, int(found[4] or first) - first + 1
        free[file] = (start + count + 3) // 4 * 4
        return f"{file}{start}" if found[2] else f"{file}[{start}:{start + count - 1}]"

    return re.sub(r"\b([vsa])(?:(\d+)\b|\[(\d+):(\d+)\])", moved, text)


def access_differences(instruction, evaluation):
    """The registers that only one of the codec and the formula reads or writes. Half a register counts as whole."""

    def named(operands):
        found = (re.search(r"\b([vsa]\d+|[vsa]\[.*\]|vcc\w*|exec\w*|scc)", each.text) for each in operands)
        return {each[1] for each in found if each}

    read, listed = named(evaluation.read), named(instruction.read_registers)
    if re.match(r"v_cmps?x?_(f|t|tru)_", instruction.mnemonic):  # the result is a constant
        read = listed
    needless = named(instruction.kept_registers) | named(evaluation.written) | {"exec", "exec_lo"}
    return (
        (named(evaluation.written) ^ named(instruction.written_registers))
        | (read - listed)
        | (listed - read - needless)
    )


def first_mismatch(database, codec, mnemonic, rounds):
    model, (line, suffix) = model_of(mnemonic), plain_line(codec, mnemonic)
    instruction = codec.decode(codec.encode(line))
    touched = (*instruction.read_registers, *instruction.written_registers)
    zeros = {part: 0 for register in touched for part in register.parts if part != "mode"}
    plain = database.evaluate(line, codec.gpu, zeros | {"lane": 0})
    if strays := access_differences(instruction, plain):
        return f"{codec.gpu} {line}: the codec and the formula disagree on {strays}"
    generator = random.Random(mnemonic)
    for _ in range(rounds):
        text, given, x = _draw(generator, line, suffix, plain, codec)
        expected = model(x)
        try:
            written = database.evaluate(text, codec.gpu, given).written
        except IsadbError:
            written = None
        if not _agrees(written, suffix, expected, x):
            values = " ".join(f"{name}={bits:#x}" for name, bits in given.items())
            return f"{codec.gpu} {text} {values}: expected {expected}, got {written}"
    return None


def _draw(generator, line, suffix, plain, codec):
    """Values for the operands that the line showed itself to have. Now and then two are equal."""
    x = SimpleNamespace(a=0, b=0, c=0, d=0, other=0, scc=0, carry=0, exec=0, constant=0, gpu=codec.gpu, wave=codec.wave)
    x.generation, x.lane, x.is_high = int(codec.generation[3:]), generator.randrange(codec.wave), "mixhi" in line
    given, last = {"lane": x.lane}, {}
    for operand in (*plain.read, *plain.written):
        name = operand.name.rstrip("XY")
        is_repeated = operand.type in last and generator.random() < 0.15
        bits = last[operand.type] = last[operand.type] if is_repeated else edge_value(generator, operand.type)
        if name == "imm" and (suffix or operand.type == "f64"):
            x.constant = operand.bits
        elif name in ("imm", "simm16"):
            line, x.constant = re.sub(r"(?<=, )[\d.x]+", hex(bits), line), bits
        elif operand.type != "bit" or name == "scc":
            bits = given.setdefault(operand.text, bits)
            if operand.name.endswith(suffix):
                setattr(x, _NAMES.get(name, name), bits)
        elif operand in plain.read:
            x.carry = (given.setdefault(operand.text, generator.getrandbits(codec.wave)) >> x.lane) & 1
    if "bitop" in line:
        x.constant = generator.getrandbits(8)
        line += f" bitop3:{x.constant}"
    return line, given, x


def _agrees(written, suffix, expected, x):
    if written is None or expected is None:
        return written is expected
    expected = expected if isinstance(expected, dict) else {"d": expected}
    ours = {each.name.rstrip("XY"): each for each in written if each.name.endswith(suffix)}
    found = {
        "mask" if (name, each.type) == ("sdst", "bit") else _NAMES.get(name, name): each for name, each in ours.items()
    }
    return found.keys() == expected.keys() and all(_is_same(found[name], expected[name], x) for name in found)


def _is_same(operand, expected, x):
    if operand.type == "bit":
        return operand.bits == expected << (0 if operand.text == "scc" else x.lane)
    count, _, form = operand.type.rpartition("x")
    count, size = int(count or 1), WIDTHS.get(form) or int(form[1:])
    bits = operand.bits >> 16 if x.is_high else operand.bits
    if isinstance(expected, About):
        is_near = abs(value(form, bits) - expected.number) <= expected.slack > 0
        is_next = abs(bits % 2**size - nearest(form, expected.number)) == 1 and math.isfinite(expected.number)
        if is_near or (is_next and form == "f64"):
            return True
        expected = nearest(form, expected.number)
    return _elements(form, bits, size, count) == _elements(form, expected, size, count)


def _elements(form, bits, size, count):
    """All NaNs count as one. The worked cases hold their payloads."""
    parts = split(bits, size, count)
    return [nan_bits(form) if form in WIDTHS and math.isnan(value(form, part)) else part for part in parts]


def sweep(database, rounds):
    """The first mismatch of each formula that has one."""
    codec_of = cache(lambda gpu: database.codec(gpu, "+real-true16" if re.fullmatch(r"gfx1[12]..", gpu) else None))
    with warnings.catch_warnings(action="ignore", category=IsadbWarning):
        modelled = (row for row in every_formula(database) if model_of(row[0]))
        found = [first_mismatch(database, codec_of(gpu), mnemonic, rounds) for mnemonic, gpu in modelled]
    return list(filter(None, found))


if __name__ == "__main__":
    with open_database() as opened:
        failures = sweep(opened, int(sys.argv[1]))
        rows = every_formula(opened)
    print(*failures, sep="\n")
    print(f"{sum(bool(model_of(row[0])) for row in rows)} of {len(rows)} formulas have a model; {len(failures)} differ")
    sys.exit(bool(failures))

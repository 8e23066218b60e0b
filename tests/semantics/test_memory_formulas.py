"""Every load, store and atomic does to memory what its name says. worked.tsv has the addresses and range checks."""

import operator
import random
import re
import struct
from functools import cache

import pytest
from modelled import at_address_zero

pytestmark = pytest.mark.filterwarnings("ignore::isa_db.IsadbWarning")

ACCESSES = """SELECT mnemonic, max(gpu) FROM formulas WHERE source = 'llvm-22' AND instr(formula, ?1)
    AND gpu IN ('gfx700', 'gfx803', 'gfx950', 'gfx1030', 'gfx1100', 'gfx1201', 'gfx1250')
    GROUP BY mnemonic, substr(formula, instr(formula, ?1))"""
SPECIAL = re.compile("_tr|_lds|block|addtid|2addr|(read|write|xchg)2|condxchg|append|consume")
SIZES = {"byte": 1, "short": 2, "dword": 4}
UPDATES = {
    "rsub": lambda old, data, other: data - old,
    "cond_sub": lambda old, data, other: old - data * (old >= data),
    "csub|sub_clamp": lambda old, data, other: old - min(old, data),
    "add": lambda old, data, other: old + data,
    "sub": lambda old, data, other: old - data,
    "inc": lambda old, data, other: (old + 1) * (old < data),
    "dec": lambda old, data, other: old - 1 if 0 < old <= data else data,
    "[suf]?min": lambda old, data, other: min(old, data),
    "[suf]?max": lambda old, data, other: max(old, data),
    "and": lambda old, data, other: operator.and_(old, data),
    "or": lambda old, data, other: operator.or_(old, data),
    "xor": lambda old, data, other: operator.xor(old, data),
    "mskor": lambda old, data, other: old - (old & data) | other,
    "wrap": lambda old, data, other: old + other if old < data else old - data,
    "swap|wrxchg|storexchg": lambda old, data, other: data,
    "cmpst": lambda old, data, other: other if old == data else old,
    "f?cmpswap|cmpstore": lambda old, data, other: data if old == other else old,
}


@pytest.fixture(scope="module")
def cases(db):
    """Each distinct formula that calls a primitive, as a line whose address is 0, with values that let it through."""
    codec_of = cache(db.codec)

    def find(primitive):
        for mnemonic, gpu in db.sql(ACCESSES, [f"{primitive}("]):
            if not SPECIAL.search(mnemonic) and not (primitive == "store" and "load" in mnemonic):
                yield mnemonic, gpu, *at_address_zero(codec_of(gpu), mnemonic)

    return find


def size_of(mnemonic):
    if found := re.search(r"(byte|short|dword)(?:x(\d+))?", mnemonic):
        return SIZES[found[1]] * int(found[2] or 1)
    return int(re.search(r"_[biu](\d+)", mnemonic)[1]) // 8


def memories(content):
    return {f"{space}[0]": content for space in ("memory", "lds", "scratch")}


def stored(evaluation):
    places = [each for each in evaluation.written if each.name in ("memory", "lds", "scratch")]
    return b"".join(each.bits.to_bytes(each.width // 8, "little") for each in places)


def test_loads(db, cases):
    content, wrong, count = bytes(range(0x80, 0xC0)), [], 0
    for mnemonic, gpu, line, operands, given in cases("load"):
        result = operands.get("vdst") or operands.get("vdata") or operands["sdst"]
        size, count = size_of(mnemonic), count + 1
        number = int.from_bytes(content[:size], "little", signed=bool(re.search("_(sbyte|sshort|i8|i16)", mnemonic)))
        rest = 0 if re.fullmatch("gfx(908|90a|94.|950|125.)", gpu) else 0x1111
        halves = [rest, number & 0xFFFF] if "_hi" in mnemonic else [number & 0xFFFF, rest]
        expected = halves[0] | halves[1] << 16 if "d16" in mnemonic else number % 2 ** (8 * max(size, 4))
        if db.evaluate(line, gpu, given | memories(content) | {result: 0x11111111}).registers != {result: expected}:
            wrong.append((gpu, line))
    assert (wrong, count > 150) == ([], True)


def test_stores(db, cases):
    content, wrong, count = bytes(range(0x80, 0xC0)), [], 0
    for mnemonic, gpu, line, operands, given in cases("store"):
        data = operands.get("vdata") or operands.get("data0") or operands["sdata"]
        size, start, count = size_of(mnemonic), 2 * ("_hi" in mnemonic), count + 1
        evaluation = db.evaluate(line, gpu, given | {data: int.from_bytes(content[: max(size, 4)], "little")})
        if stored(evaluation) != content[start : start + size]:
            wrong.append((gpu, line))
    assert (wrong, count > 80) == ([], True)


def atomic_format(mnemonic):
    """As `struct` has it. A bf16 is the high half of a float."""
    is_wide = mnemonic.endswith(("64", "_x2"))
    if "pk_add" in mnemonic:
        return "bf16" if mnemonic.endswith("bf16") else "e"
    if re.search("_f(32|64|min|max|cmp)", mnemonic):
        return "fd"[is_wide]
    return ("iq" if re.search("_(smin|smax|i32|i64)", mnemonic) else "IQ")[is_wide]


def packed(form, number):
    if form in ("e", "bf16"):
        return 2 * (struct.pack("<e", number) if form == "e" else struct.pack("<f", number)[2:])
    size = struct.calcsize(form)
    return struct.pack(f"<{form}", number) if form in "fd" else (number % 2 ** (8 * size)).to_bytes(size, "little")


def test_atomics(db, cases):
    wrong, count = [], 0
    for mnemonic, gpu, line, operands, given in cases("atomic"):
        name = re.sub(r".*?(atomic|ds)_(pk_)?", "", mnemonic)
        update = next(model for pattern, model in UPDATES.items() if re.match(f"({pattern})(_|$)", name))
        form, count = atomic_format(mnemonic), count + 1
        low, high = (5, 2 ** (8 * struct.calcsize(form)) - 3) if form in "IQ" else (-5, 3)
        for old, data, other in ((low, high, low), (high, low, low), (low, low, high)):
            old, data, other = (float(each) if form not in "iqIQ" else each for each in (old, data, other))
            register = operands.get("vdata") or operands.get("data0") or operands.get("sdata") or operands["sdst"]
            both = packed(form, data) + (packed(form, other) if "cmpswap" in mnemonic else b"")
            values = {register: int.from_bytes(both, "little")}
            values |= {operands["data1"]: int.from_bytes(packed(form, other), "little")} if "data1" in operands else {}
            evaluation = db.evaluate(line, gpu, given | memories(packed(form, old)) | values)
            results = [each.bits for each in evaluation.written if each.name.endswith(("dst", "data"))]
            returned = {(bits % 2 ** (8 * len(packed(form, old)))) for bits in results}
            is_returned = returned <= {int.from_bytes(packed(form, old), "little")}
            if stored(evaluation) != packed(form, update(old, data, other)) or not is_returned:
                wrong.append((gpu, line))
    assert (wrong, count > 400) == ([], True)


def test_lanes_take_turns_at_an_atomic(db):
    evaluation = db.evaluate(
        "ds_add_rtn_u32 v0, v1, v2", "gfx1100", {"v1": 0, "v2": "lane", "lds[0]": 100, "exec": 0b1110}
    )
    assert evaluation.lanes["v0"] == {1: 100, 2: 101, 3: 103}
    counter = db.evaluate("ds_append v0 offset:4", "gfx1100", {"m0": 0, "lds[4]": 100, "exec": 0b1110})
    assert counter.lanes == {"v0": {1: 100, 2: 100, 3: 100}, "lds[0x4]": {1: 103}}


@pytest.mark.parametrize(
    ("gpu", "text", "width", "lane", "expected"),
    [
        ("gfx950", "ds_read_b64_tr_b16 v[0:1], v4", 16, 21, [(row, 1) for row in (17, 21, 25, 29)]),
        ("gfx950", "ds_read_b64_tr_b8 v[0:1], v4", 8, 10, [(row, 2) for row in range(1, 16, 2)]),
        ("gfx950", "ds_read_b64_tr_b4 v[0:1], v4", 4, 19, [(row, 3) for row in range(16, 32)]),
        ("gfx1201", "global_load_tr_b128 v[0:3], v4, s[0:1]", 16, 9, [(row, 1) for row in range(8, 16)]),
        ("gfx1201", "global_load_tr_b64 v[0:1], v4, s[0:1]", 8, 9, [(row, 1) for row in (4, 5, 6, 7, 12, 13, 14, 15)]),
        ("gfx1250", "ds_load_tr4_b64 v[0:1], v4", 4, 5, [(row, 5) for row in (*range(8), *range(16, 24))]),
        ("gfx1250", "ds_load_tr6_b96 v[0:2], v4", 6, 15, [(row + i, 15) for row in (0, 8, 16, 24) for i in range(4)]),
    ],
)
def test_a_transposing_load_takes_one_element_of_several_lanes_rows(db, gpu, text, width, lane, expected):
    content = random.Random(1).randbytes(16 * 64)
    evaluation = db.evaluate(text, gpu, {"v4": "16 * lane", "s[0:1]": 0} | memories(content))
    rows = [int.from_bytes(content[16 * row : 16 * row + 16], "little") for row in range(64)]
    (result,) = (each for each in evaluation.written if each.lane == lane)
    assert list(result.values) == [(rows[row] >> (width * element)) % 2**width for row, element in expected]

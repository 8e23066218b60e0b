"""A decoder made from the export alone, as docs/exporting.md describes it, against isadb's own."""

import random
from collections import defaultdict

import pytest

from isa_db.codec.codec import Codec

LONGEST = 20
SAMPLES = 1000
LITERALS = {255: 4, 254: 8}
SHARED_BASE = 0xEB  # as a source, it is one bit away from each of DPP8's two marks


class Matcher:
    def __init__(self, records):
        self.by_top_bits = defaultdict(list)  # only to be quick: the order within a bucket is the export's
        for record in records:
            mask, match = (int(record["encoding"][key], 16) for key in ("mask", "match"))
            for top in range(64):
                if (top << 26 ^ match) & mask & 0xFC000000 == 0:
                    self.by_top_bits[top].append((mask, match, record))

    def match(self, data):
        bits = int.from_bytes(data, "little")
        for mask, match, record in self.by_top_bits[bits >> 26 & 63]:
            if bits & mask == match and (values := read_fields(record, bits)) is not None:
                return record, record["encoding"]["size"] + literal_size(record, values), values
        raise AssertionError(f"nothing matches {data.hex(' ')}")


def read_fields(record, bits):
    """None where two fields disagree about the same bits of an operand."""
    runs, values = {}, defaultdict(int)
    for field in record["encoding"]["fields"]:
        run = (~bits if field["is_inverted"] else bits) >> field["lsb"] & (1 << field["width"]) - 1
        if runs.setdefault((field["name"], field["value_lsb"], field["width"]), run) != run:
            return None
        values[field["name"]] |= run << field["value_lsb"]
    return values


def literal_size(record, values):
    types = {each["name"] or f"operand{index}": each["type"] for index, each in enumerate(record["operands"])}
    if any(kind.startswith("OPERAND_KIMM") for kind in types.values()):
        return 0
    sources = [values[name] & 0x1FF for name, kind in types.items() if kind.startswith("OPERAND_REG_")]
    return max((LITERALS.get(value, 0) for value in sources), default=0)


def random_bytes(record, rng):
    """The record's fixed bits, with some fields filled at random. Even numbers keep register pairs aligned."""
    encoding = record["encoding"]
    bits = 0
    for field in encoding["fields"]:
        sources = [255, SHARED_BASE, 256 + rng.randrange(32) * 4] * (field["width"] == 9)
        bits |= rng.choice([0, 0, rng.getrandbits(field["width"]) & ~1, *sources]) << field["lsb"]
        bits |= field["is_inverted"] << field["lsb"]
    bits = bits & ~int(encoding["mask"], 16) | int(encoding["match"], 16)
    return bits.to_bytes(encoding["size"], "little") + rng.randbytes(LONGEST - encoding["size"])


def identity(name, mnemonic, size):
    """The variants that share their fixed bits count as one."""
    return mnemonic if mnemonic.startswith("image_") or "f8f6f4" in mnemonic else name, size


@pytest.mark.parametrize(
    ("gpu", "mattr"),
    [("gfx700", ""), ("gfx1250", "+real-true16")],
)
def test_a_matcher_from_the_export_agrees_with_decode(as_json, amdgpu, gpu, mattr):
    records = as_json("export", "--gpu", gpu, "--mattr", mattr)
    matcher, codec, rng = Matcher(records), Codec(amdgpu, gpu, mattr, newer=True), random.Random(gpu)
    compared, differences = 0, []
    for source in rng.sample(records, SAMPLES):
        data = random_bytes(source, rng)
        decoded = codec.decode(data)
        if decoded.error or decoded.mnemonic != source["mnemonic"]:
            continue  # its operands are invalid
        if source["mnemonic"].startswith("image_") and len(decoded.data) != source["encoding"]["size"]:
            continue  # its modifiers call for another number of addresses
        record, size, _ = matcher.match(data)
        compared += 1
        expected = identity(decoded.record, decoded.mnemonic, len(decoded.data))
        if identity(record["name"], record["mnemonic"], size) != expected:
            differences.append((data.hex(" "), record["name"], size, *expected))
    assert differences == []
    assert compared > SAMPLES // 2


def test_fields_give_the_operands(as_json, amdgpu):
    data = Codec(amdgpu, "gfx942").encode("v_fma_f64 v[2:3], -s[4:5], |v[6:7]|, 1.0 clamp")
    record, size, values = Matcher(as_json("export", "--gpu", "gfx942")).match(data)
    assert (record["mnemonic"], size) == ("v_fma_f64", 8)
    assert [values[name] for name in ("vdst", "src0", "src1", "src2")] == [2, 4, 256 + 6, 242]
    assert [values[name] for name in ("src0_modifiers", "src1_modifiers", "clamp")] == [1, 2, 1]


def test_the_export_is_what_query_lists_and_show_gives(as_json, isadb):
    exported = {record["name"]: record for record in as_json("export", "--gpu", "gfx90a")}
    assert set(exported) == set(isadb("query", "--gpu", "gfx90a", "--format", "names").stdout.split())
    for record in as_json("show", "v_cndmask_b32", "--gpu", "gfx90a"):
        assert exported[record["name"]] == record


def test_a_changed_feature_brings_no_encoding_of_another_generation(as_json):
    records = as_json("export", "--gpu", "gfx1010", "--mattr", "+dot2-insts")
    assert [each["name"] for each in records if each["mnemonic"] == "v_dot2_i32_i16"] == ["V_DOT2_I32_I16_gfx10"]


@pytest.mark.parametrize(
    ("args", "status", "words"),
    [
        ((), 2, "name the GPU"),
        (("--gpu", "rdna3"), 1, "covers several processors"),
        (("--gpu", "sm_80", "--self-contained"), 1, "PTX has no binary encoding"),
    ],
)
def test_refusals(isadb, args, status, words):
    result = isadb("export", *args)
    assert (result.exit_code, result.stdout) == (status, "")
    assert words in result.stderr

"""Kernel descriptors and metadata, written and read."""

import random

import pytest
from elf_contents import contents

from isa_db import AssemblyError
from isa_db.errors import IsadbError
from isa_db.objects.descriptor import DescriptorError, DescriptorLayout
from isa_db.objects.metadata import metadata_note, read_metadata
from isa_db.objects.metadata_text import format_metadata, parse_metadata
from isa_db.objects.model import Note
from isa_db.tsv import read_table

# One for each set of rows in data/descriptor.tsv.
GPUS = "gfx600 gfx700 gfx802 gfx803 gfx900 gfx90a gfx942 gfx1010 gfx1030 gfx1100 gfx1200 gfx1250".split()  # noqa: SIM905
LEAST = {"next_free_vgpr": 9, "next_free_sgpr": 9}


def kernel(name="k", **fields):
    lines = "".join(f".amdhsa_{field} {value}\n" for field, value in fields.items())
    return f".text\n{name}: s_endpgm\n.rodata\n.amdhsa_kernel {name}\n{lines}.end_amdhsa_kernel\n"


def layout_of(db, gpu):
    machine = db.codec(gpu).machine
    return DescriptorLayout(machine.catalog, machine.configuration)


def random_fields(layout, chance):
    """Every directive gets high and low values, in some sets that the layout takes."""
    while True:
        fields = {"next_free_vgpr": chance.randrange(257), "next_free_sgpr": chance.randrange(104)}
        fields |= {"accum_offset": 4 * chance.randint(1, 64)} if "accum_offset" in layout.fields else {}
        fields |= {"wavefront_size32": chance.randrange(2)} if "shared_vgpr_count" in layout.fields else {}
        for field in layout.fields.values():
            if field.is_directive and field.name not in fields and chance.random() < 0.4:
                fields[field.name] = chance.randint(0, field.highest or (1 << field.width) - 1)
        try:
            layout.write(fields)
        except DescriptorError:
            continue
        return fields


@pytest.mark.parametrize("gpu", GPUS)
def test_llvm_writes_the_same_descriptors_and_they_read_back(db, llvm, gpu):
    layout, chance = layout_of(db, gpu), random.Random(gpu)
    choices = [random_fields(layout, chance) for _ in range(30)]
    source = "".join(kernel(f"k{index}", **fields) for index, fields in enumerate(choices))
    assert contents(db.build(source, gpu, format="object")) == contents(llvm.assemble(source, gpu).read_bytes())
    for fields in choices:
        descriptor = layout.read(layout.write(fields))
        assert descriptor.is_exact
        assert layout.write(descriptor.values) == layout.write(fields)
        assert 0 <= descriptor.vgprs - fields["next_free_vgpr"] <= 16


def test_every_rule_covers_a_gpu_and_no_two_fields_share_a_bit(db):
    select = "SELECT count(*) FROM descriptor_field JOIN table_set t ON t.id = table_set_id WHERE source = 'llvm-22'"
    assert db.sql(select) == [(len(read_table("descriptor")),)]
    for gpu in GPUS:
        fields = layout_of(db, gpu).fields.values()
        bits = [field.lsb + bit for field in fields for bit in range(field.width or 0)]
        assert len(bits) == len(set(bits))


def test_reading_names_what_the_bytes_declare(db):
    data = bytes.fromhex("00100000 20000000 18000000 00000000 00f0ffffffffffff" + "00" * 20)
    data += bytes.fromhex("07000000 8400ac00 84000000 0800 0000 00000000")
    descriptor = layout_of(db, "gfx90a").read(data)
    assert descriptor[1:] == (True, -4096, 64, 40, 24, 4096, 32)
    assert {".amdhsa_accum_offset 32", ".amdhsa_user_sgpr_kernarg_segment_ptr 1"} < set(descriptor.directives())
    assert not layout_of(db, "gfx90a").read(data[:-1] + b"\1").is_exact


@pytest.mark.parametrize(
    ("gpu", "fields", "line", "cause"),
    [
        ("gfx906", {"accum_offset": 4}, 7, "does not exist on gfx906, only on gfx90a, gfx942, gfx950"),
        ("gfx906", {"reserve_xnack_mask": 0}, 7, "build for gfx906:xnack-"),
        ("gfx906:xnack-", {"reserve_xnack_mask": 1}, 7, "the target ID says xnack-"),
        ("gfx1030", {"reserve_xnack_mask": 1}, 7, "gfx1030 has no xnack"),
        ("gfx90a", {}, 4, "needs .amdhsa_accum_offset"),
        ("gfx90a", {"accum_offset": 6}, 7, "multiple of 4"),
        ("gfx90a", {"accum_offset": 16}, 7, "past the 9 VGPRs"),
        ("gfx900", {"next_free_vgpr": 257}, 5, "at most 256"),
        ("gfx900", {"next_free_sgpr": 103}, 6, "at most 102"),
        ("gfx802", {"next_free_sgpr": 91}, 6, "with 6 reserved, that passes the 96"),
        ("gfx900", {"ieee_mode": 2}, 7, "at most 1"),
        ("gfx900", {"ieee_mode": -1}, 7, "negative"),
        ("gfx900", {"ieee_mode": "LATER"}, 7, "undefined symbol 'LATER'"),
        ("gfx900", {"ieee_mod": 1}, 7, "did you mean ieee_mode"),
        ("gfx900", {"user_sgpr_count": 1, "user_sgpr_queue_ptr": 1}, 7, "take 2 user SGPRs"),
        ("gfx1250", {"kernarg_size": 8, "user_sgpr_kernarg_preload_length": 3}, 8, "byte 12"),
        ("gfx1030", {"wavefront_size32": 1, "shared_vgpr_count": 1}, 8, "only for wave64"),
    ],
)
def test_a_refusal_names_the_cause(errors, gpu, fields, line, cause):
    (message,) = errors(kernel(**LEAST | fields), gpu=gpu)
    assert message.startswith(f"f.s:{line}:")
    assert cause in message


def test_code_alone_needs_no_right_descriptor(assemble):
    assembly = assemble(kernel(**LEAST, accum_offset=4), "gfx906")
    assert assembly.section_data().hex() == "000081bf"
    assert "accum_offset" in assembly.warnings[0].message
    with pytest.raises(AssemblyError, match="accum_offset"):
        assembly.section_data(".rodata")


def test_registers_are_counted_for_the_descriptor(assemble):
    counts = {f"next_free_{bank}": f".amdgcn.next_free_{bank}" for bank in ("vgpr", "sgpr")}
    restart = ".text\n.set .amdgcn.next_free_vgpr, 0\n"
    source = "n=30\nv_mov_b32 v7, s9\nv_add_f64 v[n:n+1], s[10:11], v[010:9]\n" + kernel("a", **counts)
    kernels = assemble(source + restart + "v_mov_b32 v7, s9\n" + kernel("b", **counts)).kernels
    assert [[field.value for field in each.fields.values()] for each in kernels] == [[32, 12], [8, 12]]
    assert (kernels[0].location.line, kernels[0].fields["next_free_sgpr"].location.line) == (7, 9)


def test_a_kernel_is_assembled_in_the_wave_size_that_it_states_however(assemble):
    source = "W=0\n" + kernel(**LEAST, wavefront_size32="W").replace("s_endpgm", "v_cmp_eq_u32 vcc, 0, v0")
    assert assemble(source).codec_at(0, 0).wave == 64
    unused = ".if 0\n.amdhsa_wavefront_size32 0\n.endif\nv_cmp_eq_u32 vcc_lo, 0, v0"
    assert assemble(unused).codec_at(0, 0).wave == 32


HEAD = "amdhsa.version: [1, 2]\namdhsa.kernels: []\n"
SCALARS = {
    "yes": "yes", "n": "n", "true": True, "True": "True", "~": "~", "010": 8, "0x1F": 31, "-5": -5, '"12"': 12,
    "!str 12": "12",
    "1_000": "1_000", "1.5": 1.5, "1e300": 1e300, '!nil ""': None, '"a;b"': "a;b", "'float*'": "float*",
}  # fmt: skip


def test_metadata_is_typed_and_packed_as_llvm_does(db, llvm):
    text = HEAD + f"z: [{', '.join(SCALARS)}] ; a comment\nb:\na: {{2: x, -1: y, Z: z}}\n"
    source = f".amdgpu_metadata\n{text}.end_amdgpu_metadata\n"
    (document,) = read_metadata(db.assembly(source, "gfx900").object.notes)
    assert (document["z"], document["b"]) == (list(SCALARS.values()), [])
    assert contents(db.build(source, "gfx900", format="object")) == contents(
        llvm.assemble(source, "gfx900").read_bytes()
    )


def test_printed_metadata_reads_back_here_and_in_llvm(llvm):
    strings = ["nan", "0x10", "true", "", " a", "it's; // /* #", 'q"\\', "line\nbreak", "é", "- x", "long " * 40 + "x"]
    document = parse_metadata(HEAD) | {"amdhsa.printf": strings, "more": [*SCALARS.values(), {}, [], {3: [1, 2]}]}
    text = format_metadata(document)
    assert parse_metadata(text) == document
    made = llvm.assemble(f".amdgpu_metadata\n{text}.end_amdgpu_metadata\n", "gfx900")
    assert metadata_note(document).data in made.read_bytes()


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("amdhsa.version: [1, 2]", 2, "lacks amdhsa.kernels"),
        ("amdhsa.kernels: []\namdhsa.version: [1]", 3, "amdhsa.version must be a list of 2"),
        ("amdhsa.version: [1, 2]\namdhsa.kernels:\n  - .name: k", 4, "amdhsa.kernels[0] lacks .symbol"),
        (HEAD + "amdhsa.printf:\n  - ok\n  - 12", 6, "write !str"),
        (HEAD + "a: 1\na: 2", 5, "repeated"),
        (HEAD + "a: b: c", 4, "not YAML"),
        (HEAD + "a: &x [1]\nb: *x", 5, "aliases"),
        (HEAD + "a: " + "[" * 100 + "]" * 100, 4, "deeper than the limit"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_bad_metadata_is_refused_at_its_line(errors, text, line, cause):
    (message,) = errors(f".amdgpu_metadata\n{text}\n.end_amdgpu_metadata")
    assert message.startswith(f"f.s:{line}:")
    assert cause in message


@pytest.mark.parametrize("data", [b"", b"\x01", b"\x81\x90\x01", b"\xdd\xff\xff\xff\xff", b"\x91" * 5000])
def test_a_corrupt_note_is_an_error(data):
    with pytest.raises(IsadbError, match="corrupt"):
        read_metadata([Note("AMDGPU", 32, data)])

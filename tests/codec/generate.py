"""Seeded random instructions for every record of a GPU, made from the database."""

import re
from contextlib import suppress
from functools import cache
from itertools import product

import isa_db
from isa_db.codec.operands.piece import InvalidBitsError
from isa_db.codec.operands.source import Source
from isa_db.errors import EncodeError

# Between them these have every record that some GPU has.
FAMILIES = [
    *((gpu, "") for gpu in "gfx600 gfx700 gfx803 gfx810 gfx900 gfx906 gfx908 gfx90a gfx942 gfx950".split()),  # noqa: SIM905
    ("gfx1010", ""),
    ("gfx1011", "+wavefrontsize64"),
    ("gfx1013", ""),
    ("gfx1030", "+wavefrontsize64"),
    ("gfx1100", ""),
    ("gfx1101", "-real-true16"),
    ("gfx1103", "+wavefrontsize64"),
    ("gfx1150", "+wavefrontsize64,-real-true16"),
    ("gfx1200", "+real-true16"),
    ("gfx1200", "+wavefrontsize64,+real-true16"),
    ("gfx1201", "+wavefrontsize64,-real-true16"),
    ("gfx1250", "+real-true16"),
    ("gfx1251", "-real-true16"),
]
# For LLVM 23: its new GPUs in each mode, and one GPU of most other kinds.
NEWER_FAMILIES = [
    (gpu, mattr, "llvm-23")
    for gpu, mattr in [
        *((gpu, "") for gpu in "gfx700 gfx803 gfx908 gfx950 gfx1030 gfx1100 gfx1170 gfx1201 gfx1250 gfx1310".split()),  # noqa: SIM905
        ("gfx1171", "+wavefrontsize64,-real-true16"),
        ("gfx1251", "-real-true16"),
        ("gfx13-generic", "+wavefrontsize64,+real-true16"),
    ]
]
_SIZING_ROLES = [("dmask", "tfe", "d16"), ("dim", "a16"), ("fi",), ("cbsz", "blgp"), ("matrix_a_fmt", "matrix_b_fmt")]
_LITERALS = [0, 1, 64, 65, 0x3C00, 0xFFFF, 0x3F800000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF0, 0xFFFFFFEF, 0x3FF00000]
# What a mutated line has in place of one of its operands, or at its end.
_OPERANDS = """
v0 v1 v127 v128 v255 v256 v1.l v200.h v[0:1] v[1:2] v[2:4] v[4:7] v[254:255] v[255:256] a0 a[2:3] a[4:7] s0 s1 s101
s103 s105 s[2:3] s[1:2] s[4:7] s[8:15] s[100:103] ttmp1 ttmp[4:5] ttmp[12:15] vcc vcc_lo vcc_hi exec exec_lo exec_hi
m0 null flat_scratch flat_scratch_lo xnack_mask_hi tba src_scc src_vccz src_shared_base lds_direct off 0 1 64 65 -1
-16 -17 255 0x3c00 0xffff 0x10000 0xfffffff0 0xaf123456 0x3f800000 -0x80000000 0x100000000 0x3ff00000
0x3ff0000000000000 0.5 -4.0 0.0 -0.0 1.5 0.15915494 1e-9 70000.0 1e40 -v1 |v1| -|s2| neg(1) abs(-2.0) neg(0x1234)
-|1.5| sext(v1) sext(-1) lit(1) lit(2.0) [s4,s5] [v2] 1+2
""".split()  # noqa: SIM905
_MODIFIERS = """
clamp mul:2 div:2 glc slc dlc scc nt sc0 sc1 nv gds lds tfe lwe unorm da d16 a16 r128 idxen offen addr64 high offset:1
offset:-1 offset:2047 offset:4096 offset:65536 offset:8388608 op_sel:[1,0] op_sel:[0,0,1] op_sel:[0,1,0,1]
op_sel_hi:[0,1,0] neg_lo:[1,0,1] neg_hi:[0,1,1] fi:1 bound_ctrl:0 row_shl:1 row_share:1 row_mask:16 dst_sel:BYTE_1
th:TH_LOAD_NT th:TH_STORE_WB th:TH_ATOMIC_RETURN scope:SCOPE_SYS scale_offset cbsz:2 abid:16 blgp:5 byte_sel:1
index_key:2 dmask:0x13 wait_exp:8 bitop3:256 noglc
""".split()  # noqa: SIM905


def open_codec(config):
    gpu, mattr, source = (*config, "llvm-22")[:3]
    return isa_db.open_database(source=source).codec(gpu, mattr or None)


def record_names(codec):
    return [record.name for record in codec.machine.records()]


def _random_piece(piece, random):
    """Bits that mean something in this piece; half the time, a modifier keeps its default."""
    if piece.default is not None and random.random() < 0.5:
        return piece.default
    if isinstance(piece, Source) and piece.takes_literal and random.random() < 0.1:
        return piece.bits.put(254 if piece.takes_literal64 and random.random() < 0.3 else 255)
    for _ in range(40):
        bits = random.getrandbits(piece.mask.bit_length()) & piece.mask
        with suppress(InvalidBitsError):
            piece.show(bits)
            return bits
    return 0


def _settle_sizes(template, word, random):
    """Sets the modifiers that choose among variants so that they choose this one; None if none do."""
    masks = {role: template.subject.bits(role).mask for roles in _SIZING_ROLES for role in roles}
    for check in template.selectors:
        for roles in _SIZING_ROLES:
            mask = sum(masks[role] for role in roles)
            ones = [1 << bit for bit in range(mask.bit_length()) if mask >> bit & 1]
            settings = [sum(chosen) for chosen in product(*((0, one) for one in ones))]
            if fitting := [each for each in settings if not check(word & ~mask | each)]:
                word = word & ~mask | random.choice(fitting) if len(fitting) < len(settings) else word
                if not check(word):
                    break
        else:
            return None
    return word


def random_instruction(codec, name, random):
    """Bytes of the record with random operands, breaking none of its rules if a few tries find such.

    None for a variant whose sizes no modifiers call for.
    """
    record = codec.machine.record(name)
    template = codec.compiler.template(record)
    for _ in range(8):
        word = codec.machine.fixed_bits(record)
        for _, piece in template.printed:
            word = word & ~piece.mask | _random_piece(piece, random)
        if (word := _settle_sizes(template, word, random)) is None:
            return None
        if not any(check(word) for check in template.checks):
            break
    literal = random.choice([random.choice(_LITERALS), *map(random.getrandbits, (16, 32, 64))])
    return codec.decode(word.to_bytes(template.subject.layout.size, "little") + literal.to_bytes(8, "little")).data


@cache
def first_homes(newer=False):
    """Each record's name under the first family that has it."""
    homes, seen = {}, set()
    for config in NEWER_FAMILIES if newer else FAMILIES:
        homes[config] = [name for name in record_names(open_codec(config)) if name not in seen]
        seen.update(homes[config])
    return homes


def flip_bits(codec, data, random):
    word = int.from_bytes(data + random.randbytes(12), "little")
    for _ in range(random.randint(1, 3)):
        word ^= 1 << random.randrange(8 * len(data))
    return codec.decode(word.to_bytes(len(data) + 12, "little")).data


def mutate_line(line, random):
    """The line with an operand replaced, a modifier added, or its suffix dropped."""
    mnemonic, _, rest = line.partition(" ")
    operands = list(re.finditer(r"(?:^|(?<=, ))[^ ,]+(?=,| |$)", rest))
    choice = random.random()
    if choice < 0.7 and operands:
        start, end = random.choice(operands).span()
        rest = rest[:start] + random.choice(_OPERANDS) + rest[end:]
    elif choice < 0.95:
        rest += " " + random.choice(_MODIFIERS)
    if random.random() < 0.4:
        mnemonic = re.sub(r"(_e32|_e64|_e64_dpp|_dpp|_sdwa)$", "", mnemonic)
    return f"{mnemonic} {rest}".strip()


def encode_or_none(codec, line):
    try:
        return codec.encode(line)
    except EncodeError:
        return None

"""Limits on what the sources of a vector instruction may be together."""

from isa_db.codec.constants import NUMBER_TYPES
from isa_db.codec.operands.register import OP_SEL, OP_SEL_HI, RegisterOperand
from isa_db.codec.operands.source import Source
from isa_db.codec.registers import VECTOR
from isa_db.codec.rules.rule import Check, Registers, ShortenedCheck, Violation
from isa_db.codec.subject import Subject
from isa_db.isa.facts import Fact
from isa_db.isa.memo import Memo

_SOURCES = ("src0", "src1", "src2", "src0X", "vsrc1X", "vsrc2X", "src0Y", "vsrc1Y", "vsrc2Y")
_VECTOR_FLAGS = ("VOP1", "VOP2", "VOPC", "VOP3", "VOP3P", "SDWA")
_IMPLICIT_BUS_USERS = ("vcc", "vcc_lo", "vcc_hi", "m0", "flat_scratch")
_LDS_DIRECT = "src_lds_direct"


def _bus_value(source: RegisterOperand, word: int) -> str | None:
    """What the source puts on the constant bus."""
    if register := source.register(word):
        return None if register.value & VECTOR or register.text in ("null", _LDS_DIRECT) else register.text
    if isinstance(source, Source) and source.literal_size(word):
        return "a 64-bit literal" if NUMBER_TYPES[source.number_type].width == 64 else "a literal"
    return None


def _bus_values(source: RegisterOperand) -> Memo[int, str | None]:
    return Memo(lambda word: _bus_value(source, word))


def constant_bus(subject: Subject, registers: Registers) -> Check | None:
    """SGPRs and literals reach a vector instruction over a bus that carries one or two values."""
    if not subject.has_any(*_VECTOR_FLAGS) and not subject.format.startswith("VOPD"):
        return None
    gpu = subject.gpu
    limit = 1 if Fact.ONE_SCALAR_SOURCE in subject.facts else gpu.limits["constant_bus_values"]
    implicit = [name for name in gpu.register_lists[subject.traits.implicit_uses_id] if name in _IMPLICIT_BUS_USERS][:1]
    if subject.has_constant:
        implicit.append("a 64-bit literal" if subject.bits("imm").held >> 32 else "a literal")
    sources = [registers[role] for role in _SOURCES if role in registers and "s" in registers[role].registers.banks]
    if len(implicit) + len(sources) <= limit:
        return None
    tables = [(subject.shared(_bus_values, source), source.bits.mask) for source in sources]
    has_free_m0 = Fact.FREE_M0_LANE in subject.facts

    # Most sources are VGPRs, which one bit of each tells.
    vector_bits = sum(source.bits.only(VECTOR) for source in sources)
    as_vectors = sum(source.bits.put(VECTOR) & vector_bits for source in sources)
    room = limit - len(implicit) - (len(sources) - vector_bits.bit_count())

    def check(word: int) -> Violation | None:
        values = {*implicit, None, *[table[word & mask] for table, mask in tables]}
        if len(values) - 1 <= limit or (has_free_m0 and _bus_value(sources[-1], word) == "m0"):
            return None
        role = next(source.role for source in reversed(sources) if _bus_value(source, word))
        used = " and ".join(sorted(filter(None, values)))
        carries = "one scalar value" if limit == 1 else "two scalar values"
        return Violation(f"the constant bus carries {carries} here, but this needs {used}", role)

    return ShortenedCheck(check, [(vector_bits, as_vectors, 0, room)])


def lds_direct(subject: Subject, registers: Registers) -> Check | None:
    code = subject.gpu.names["register"].values.get(_LDS_DIRECT)
    if code is None or not subject.has_any(*_VECTOR_FLAGS):
        return None
    is_never_allowed = Fact.REVERSED_SOURCES in subject.facts or "SDWA" in subject.flags
    barred = [
        (source.bits.mask, source.bits.put(code), role)
        for role in _SOURCES[0 if is_never_allowed else 1 : 3]
        if (source := registers.get(role)) and _LDS_DIRECT in source.registers.texts and not source.implied
    ]
    message = "this instruction cannot read lds_direct" if is_never_allowed else "only src0 can be lds_direct"

    def check(word: int) -> Violation | None:
        for mask, bits, role in barred:
            if word & mask == bits:
                return Violation(message, role)
        return None

    return ShortenedCheck(check, [(mask, bits, 1, mask.bit_count()) for mask, bits, _ in barred]) if barred else None


def _needs_vector(source: RegisterOperand, message: str, constants_too: bool) -> Check:
    def check(word: int) -> Violation | None:
        is_scalar = not source.value(word) & VECTOR and (constants_too or source.register(word))
        return Violation(message, source.role) if is_scalar else None

    return check


def dpp_second_source(subject: Subject, registers: Registers) -> Check | None:
    source = registers.get("src1")
    if "DPP" not in subject.flags or subject.gpu.has("dpp-src1-sgpr") or not isinstance(source, Source):
        return None
    return _needs_vector(source, f"with DPP, src1 must be a VGPR on {subject.gpu.name}", constants_too=True)


def relative_move_source(subject: Subject, registers: Registers) -> Check | None:
    if Fact.VGPR_SOURCE not in subject.facts:
        return None
    return _needs_vector(registers["src0"], "src0 must be a VGPR", constants_too=True)


def accumulator_write_source(subject: Subject, registers: Registers) -> Check | None:
    if Fact.WRITES_AGPR not in subject.facts or subject.gpu.has("gfx90a-insts"):
        return None
    message = f"src0 must be a VGPR or an inline constant on {subject.gpu.name}"
    return _needs_vector(registers["src0"], message, constants_too=False)


def packed_scalar_halves(subject: Subject, registers: Registers) -> Check | None:
    if Fact.PACKED_SINGLES not in subject.facts or not subject.gpu.has("gfx12-insts"):
        return None
    sources = [
        (registers[role], subject.bits(f"{role}_modifiers").only(OP_SEL | OP_SEL_HI))
        for role in _SOURCES[:3]
        if role in registers
    ]

    def check(word: int) -> Violation | None:
        scalars = {
            source.role: selects_high
            for source, selects_high in sources
            if word & selects_high and source.register(word) and _bus_value(source, word)
        }
        if not scalars:
            return None
        role = next(iter(scalars))
        return Violation(f"{role} is scalar, so its op_sel and op_sel_hi must be 0", role, sum(scalars.values()))

    return check

"""Rules for MFMA and WMMA."""

from isa_db.codec.registers import ACCUMULATOR, VECTOR
from isa_db.codec.rules.rule import Check, Registers, Violation
from isa_db.codec.subject import Subject
from isa_db.isa.facts import Fact

# Eighths of the registers that 8-bit elements fill, for the formats FP8, BF8, FP6, BF6 and FP4.
_EIGHTHS = {2: 6, 3: 6, 4: 4}


def matrix_sizes(subject: Subject, registers: Registers) -> Check | None:
    if Fact.SIZED_BY_FORMAT not in subject.facts:
        return None
    is_mfma = "cbsz" in subject.roles
    formats = ("cbsz", "blgp") if is_mfma else ("matrix_a_fmt", "matrix_b_fmt")
    pairs = [(name, subject.bits(name), registers[role]) for name, role in zip(formats, ("src0", "src1"), strict=True)]

    def check(word: int) -> Violation | None:
        for name, bits, source in pairs:
            words = _EIGHTHS.get(bits.get(word), 8) * (1 if is_mfma else 2)
            if source.registers.words != words:
                return Violation(f"with {name} {bits.get(word)}, {source.role} must be {words} registers", source.role)
        return None

    return check


def scale_formats(subject: Subject, registers: Registers) -> Check | None:
    if Fact.SCALED_BY_FORMAT not in subject.facts:
        return None
    fp4 = subject.gpu.names["matrix_fmt"].values["MATRIX_FMT_FP4"]
    usual = subject.gpu.names["matrix_scale_fmt"].values["MATRIX_SCALE_FMT_E8"]
    matrices = [(subject.bits(f"matrix_{each}_fmt"), subject.bits(f"matrix_{each}_scale_fmt")) for each in "ab"]

    def check(word: int) -> Violation | None:
        if any(elements.get(word) != fp4 and scale.get(word) != usual for elements, scale in matrices):
            return Violation("only an FP4 matrix may have a scale that is not E8", "matrix_a_scale_fmt")
        if len({scale.get(word) for elements, scale in matrices if elements.get(word) == fp4}) > 1:
            return Violation("two FP4 matrices must have scales of one format", "matrix_b_scale_fmt")
        return None

    return check


def accumulator_overlap(subject: Subject, registers: Registers) -> Check | None:
    if "IsMAI" not in subject.flags or "src2" not in registers or Fact.SIZED_BY_FORMAT in subject.facts:
        return None
    result, source = registers["vdst"], registers["src2"]
    if result.registers.words <= 4:
        return None

    def check(word: int) -> Violation | None:
        first, second = result.value(word), source.value(word)
        is_same_file = (first ^ second) & (VECTOR | ACCUMULATOR) == 0
        if is_same_file and 0 < abs(first - second) < result.registers.words:
            return Violation("src2 must be the destination or lie apart from it", "src2")
        return None

    return check


def no_inline_accumulator(subject: Subject, registers: Registers) -> Check | None:
    if "IsMAI" not in subject.flags or "src2" not in registers or not subject.gpu.has("mfma-inline-literal-bug"):
        return None
    violation = Violation(f"src2 cannot be an inline constant on {subject.gpu.name}", "src2")
    return lambda word: None if registers["src2"].register(word) else violation

"""Restrictions of single instructions."""

from isa_db.codec.rules.rule import Check, Registers, Violation
from isa_db.codec.subject import Subject
from isa_db.isa.facts import NEEDS, Fact


def null_register(subject: Subject, registers: Registers) -> Check | None:
    if Fact.NULL_REGISTER not in subject.facts:
        return None
    operand = registers["sdst"]
    null = operand.bits.put(subject.gpu.names["register"].values["null"])
    return lambda word: None if word & operand.mask == null else Violation("the register must be null", "sdst")


def even_data(subject: Subject, registers: Registers) -> Check | None:
    if Fact.EVEN_DATA not in subject.facts or "data0" not in registers or not subject.gpu.has("gfx90a-insts"):
        return None
    odd = registers["data0"].bits.only(1)
    return lambda word: Violation("the data must be in an even register", "data0") if word & odd else None


def needed_feature(subject: Subject, registers: Registers) -> Check | None:
    needed = (fact.removeprefix(NEEDS) for fact in subject.facts if fact.startswith(NEEDS))
    if missing := next((feature for feature in needed if not subject.gpu.has(feature)), None):
        return lambda _: Violation(f"these operands need the feature {missing}, which {subject.gpu.name} lacks")
    return None


def no_tfe_on_store(subject: Subject, registers: Registers) -> Check | None:
    if Fact.STORES_WITH_TFE not in subject.facts:
        return None
    return lambda _: Violation("tfe has no meaning for a store", "tfe")


def whole_destination(subject: Subject, registers: Registers) -> Check | None:
    if Fact.WHOLE_DESTINATION not in subject.facts:
        return None
    bits, whole = subject.bits("dst_sel"), subject.gpu.names["selector"].values["DWORD"]
    return lambda word: None if bits.get(word) == whole else Violation("dst_sel must be DWORD here", "dst_sel")


def dpp8_mark(subject: Subject, registers: Registers) -> Check | None:
    """DPP8 is marked by two of the four src0 codes that its fixed bits leave open."""
    if "dpp8" not in subject.roles:
        return None
    bits = subject.bits("fi")
    marks = (bits.put(0), bits.put(1))
    return lambda word: None if word & bits.mask in marks else Violation("this is not DPP8")

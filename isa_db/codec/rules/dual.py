"""The two halves of a VOPD pair read and write their VGPRs at once, through different banks."""

from isa_db.codec.operands.register import RegisterOperand
from isa_db.codec.registers import VECTOR
from isa_db.codec.rules.rule import Check, Registers, Violation
from isa_db.codec.subject import Subject
from isa_db.isa.facts import Fact
from isa_db.isa.memo import Memo


def _vgprs(operand: RegisterOperand) -> Memo[int, range]:
    def numbers(word: int) -> range:
        value = operand.value(word)
        return range(value & 0xFF, (value & 0xFF) + operand.registers.words) if value & VECTOR else range(0)

    return Memo(numbers)


def _ports(subject: Subject, registers: Registers, half: str) -> list[RegisterOperand | None]:
    """A half's three sources. An accumulating half reads its destination, and fmamk's VGPR is its third."""
    roles = [operand.name for operand in subject.operands]
    ports = [registers.get(f"{name}{half}") for name in ("src0", "vsrc1", "vsrc2")]
    if f"src2{half}" in roles:
        ports[2] = registers[f"vdst{half}"]
    elif ports[1] and roles[roles.index(ports[1].role) - 1].startswith("imm"):
        ports[1:] = None, ports[1]
    return ports


def register_banks(subject: Subject, registers: Registers) -> Check | None:
    if not subject.format.startswith("VOPD"):
        return None
    may_share = subject.gpu.has("gfx12-insts")  # LLVM 22 allows it only on gfx1250, and the manuals on RDNA4 too.
    counts = (4, 4, 4 if subject.format == "VOPD3" else 2)
    ports = zip(_ports(subject, registers, "X"), _ports(subject, registers, "Y"), counts, strict=True)
    pairs = [
        (subject.shared(_vgprs, x), x.bits.mask, subject.shared(_vgprs, y), y.bits.mask, banks, y.role, index)
        for index, (x, y, banks) in enumerate(ports)
        if x and y and Fact.INDEPENDENT_SOURCES not in subject.facts
    ]

    def check(word: int) -> Violation | None:
        for x_numbers, x_mask, y_numbers, y_mask, banks, role, index in pairs:
            first, second = x_numbers[word & x_mask], y_numbers[word & y_mask]
            for x in first:
                for y in second:
                    if (x - y) % banks == 0 and not (may_share and first == second):
                        message = f"the halves' src{index} must be in different VGPR banks, but v{x} and v{y} share one"
                        return Violation(message, role)
        return None

    return check


def distinct_destinations(subject: Subject, registers: Registers) -> Check | None:
    if subject.format != "VOPD3":
        return None
    x, y = registers["vdstX"], registers["vdstY"]
    x_numbers, y_numbers = subject.shared(_vgprs, x), subject.shared(_vgprs, y)

    def check(word: int) -> Violation | None:
        if set(x_numbers[word & x.bits.mask]).isdisjoint(y_numbers[word & y.bits.mask]):
            return None
        return Violation("the two destinations must not overlap", "vdstY")

    return check

"""What each bit of an instruction is."""

from isa_db.codec.compiler import Template
from isa_db.codec.instruction import BitField, Instruction
from isa_db.isa.bit_fields import HardwareField, bit_fields
from isa_db.isa.bits import ones, spans
from isa_db.isa.machine import Machine, RealEntry


def hardware_fields(machine: Machine, instruction: Instruction) -> list[BitField]:
    """Every bit, in the hardware's fields. `Instruction.fields` divides them by LLVM's operands instead."""
    record = machine.record(instruction.record) if instruction.record and instruction.text else None
    by_operand = instruction.fields
    if not (fields := bit_fields(machine.catalog, record, machine.configuration.mode_id) if record else ()):
        return by_operand
    word, end = int.from_bytes(instruction.data, "little"), fields[-1].lsb + fields[-1].width
    values = ((field, (word & field.mask) >> field.lsb) for field in fields)
    found = [BitField(*field[:3], value, _meaning(instruction, field, value, by_operand)) for field, value in values]
    return found + [each for each in by_operand if each.lsb >= end]


def _meaning(instruction: Instruction, field: HardwareField, value: int, by_operand: list[BitField]) -> str:
    if field.fixed is not None:
        if value != field.fixed:
            return f"the assembler writes {field.fixed:#x}"
        mnemonic = instruction.second_mnemonic if field.name == "opy" else instruction.mnemonic
        known = dict.fromkeys(("op", "opx", "opy"), mnemonic) | {"encoding": instruction.format, "reserved": "unused"}
        return known.get(field.name) or field.meaning or _fixed_meaning(field)
    inside = [each for each in by_operand if each.name not in ("fixed", "unused") and _mask(each) & field.mask]
    if any(each.name == "cpol" for each in inside):
        return instruction.settings.symbol(field.name) or (field.name if value else "not set")
    if field.width == 1 and field.meaning:
        return field.meaning
    texts = (each.name * each.value if each.meaning in ("yes", "no") else each.meaning for each in inside)
    given = dict.fromkeys(text for text in texts if text and text not in ("default", "not set"))
    return ", ".join(given) or ("default" if value else "not set")


def _fixed_meaning(field: HardwareField) -> str:
    if field.width == 1:
        return field.name if field.fixed else "not set"
    return "fixed in this form" if field.fixed else "unused"


def _mask(field: BitField) -> int:
    return ones(field.width) << field.lsb


def list_fields(template: Template, record: RealEntry, texts: list[str], data: bytes, unused: int) -> list[BitField]:
    word, free = int.from_bytes(data, "little"), ones(8 * len(data))
    fields = []
    for name, mask, meaning in _owners(template, record, texts, word, unused):
        fields += [
            BitField(name, lsb, width, (word >> lsb) & ones(width), meaning) for lsb, width in spans(mask & free)
        ]
        free &= ~mask
    return sorted(fields, key=lambda field: field.lsb)


def _owners(
    template: Template, record: RealEntry, texts: list[str], word: int, unused: int
) -> list[tuple[str, int, str]]:
    """Names, masks and meanings. Where masks overlap, the earlier one has the bits."""
    subject, layout = template.subject, template.subject.layout
    formats = (each for each in subject.gpu.formats if each.name == subject.format and word & each.mask == each.match)
    owners = [
        ("opcode", subject.bits("opcode").mask, record.mnemonic),
        ("format", next((each.mask for each in formats), 0), subject.format),
    ]
    shown = list(zip((piece for _, piece in template.printed), texts, strict=True))
    owners += [(piece.role, piece.mask, text or "default") for piece, text in shown if not piece.bits.mask]
    # A pair's second destination borrows a bit of the first, so operands claim their bits in printed order.
    owners += [(piece.role, piece.bits.mask, text or "not set") for piece, text in shown]
    for role, piece in template.registers.items():
        owners += [(f"{role} {name}", mask, "yes" if word & mask else "no") for name, mask in piece.modifier_bits]
    owners += [(name, bits.mask & ~unused, "") for name, bits in layout.fields.items()]
    own_bits = 8 * layout.size
    return [
        *owners,
        ("fixed", layout.mask & ~unused, f"part of {record.name}"),
        ("literal", ~ones(own_bits), hex(word >> own_bits)),
        ("unused", ones(own_bits), "ignored"),
    ]

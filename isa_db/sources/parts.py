"""What a record is made of. The read model shares these with the sources, and needs none of the rest at start-up."""

import re
from typing import NamedTuple


class AssemblerClass(NamedTuple):
    """What the assembler admits at one place of a line."""

    name: str  # "VSrc_b32", without MCK_
    kind: str | None = None  # the operand syntax that reads and prints it: "source", "token", "flag", "waitcnt"
    keyword: str | None = None  # the text of a token or the name of a modifier
    register_class: str | None = None
    value_type: str | None = None  # "i32", "f16", "v2bf16"
    constants: str | None = None  # "inline" or "literal" (which includes inline), where it takes numbers
    modifiers: str | None = None  # "float" (neg, abs) or "int" (sext)
    is_optional: bool | None = None
    description: str | None = None
    is_llvm_name: bool = True


class Operand(NamedTuple):
    name: str | None = None  # its role: "vdst", "src0"
    register_class: str | None = None
    type: str | None = None  # "OPERAND_REG_IMM_FP32"
    tied_to: int | None = None
    is_early_clobber: bool | None = None


class Slot(NamedTuple):
    """One place in a line of assembly."""

    assembler_class: str | None
    operand: int | None = None  # index into `Record.operands`
    prefix: str = ""  # the text that LLVM prints before it: ", "


class Field(NamedTuple):
    """`width` bits of an operand's value, from `value_lsb` up, lie in the instruction from `lsb` up."""

    name: str  # an operand's role, or "opcode"
    lsb: int
    width: int
    value_lsb: int = 0
    is_inverted: bool = False


class Layout(NamedTuple):
    """The bits of an instruction, read as one little-endian number. Records that differ only in opcode share one."""

    size: int | None  # bytes, without a literal
    base: int  # what the encoder writes when every field is zero; it holds the opcode where `fields` is None
    mask: int | None = None  # the bits that identify the instruction, the opcode's too
    fields: tuple[Field, ...] | None = None

    def fixed_bits(self, opcode: int | None) -> int:
        """What the encoder writes for this opcode when every operand is zero."""
        bits = self.base
        for field in self.fields or ():
            if field.name == "opcode":
                bits |= (((opcode or 0) >> field.value_lsb) % (1 << field.width)) << field.lsb
        return bits


def opcode_fields(opcode_mask: int) -> tuple[Field, ...]:
    """The widest run of bits is the opcode's low part; a bit that a later GPU added elsewhere is its top."""
    runs = [(len(run[0]), run.start()) for run in re.finditer("1+", f"{opcode_mask:b}"[::-1])]
    fields: list[Field] = []
    for width, lsb in sorted(runs, reverse=True):
        fields.append(Field("opcode", lsb, width, sum(each.width for each in fields)))
    return tuple(fields)

"""How an instruction, data, a symbol and a relocation are written."""

import math
import re
from array import array
from collections.abc import Iterator

from isa_db.codec.codec import Codec
from isa_db.codec.expression import NAME
from isa_db.codec.instruction import Instruction, OperandValue
from isa_db.store.releases import RELEASES

WAVE_COMMENT = "; isadb: wave"
"""Tells `encode` the wave size of the code that follows. It is a comment because LLVM has no such directive."""

DATA_PER_LINE = 16

_match_plain_name = re.compile(NAME).fullmatch


def release_comment(codec: Codec) -> Iterator[str]:
    """Tells `encode` to follow the later release by which the code was read. It goes after `.amdgcn_target`."""
    if (source := codec.machine.catalog.table_set.source) in RELEASES[1:]:
        yield f"; isadb: {source}"


def words(data: bytes) -> str:
    """As llvm-objdump shows them."""
    if len(data) == 4:
        return data[::-1].hex().upper()
    if len(data) == 8:
        return (data * 2)[11:3:-1].hex(" ", 4).upper()  # each word backwards
    if len(data) % 4:
        return data.hex(" ").upper()
    swapped = array("I", data)
    swapped.byteswap()
    return swapped.tobytes().hex(" ", 4).upper()


def data_rows(data: bytes) -> Iterator[bytes]:
    return (data[start : start + DATA_PER_LINE] for start in range(0, len(data), DATA_PER_LINE))


def data_directive(data: bytes) -> str:
    if len(data) % 4:
        return ".byte " + ", ".join(f"{byte:#04x}" for byte in data)
    return ".long " + ", ".join(f"0x{word}" for word in words(data).lower().split())


def refusal(instruction: Instruction) -> str:
    """Why bytes are no instruction, with their most likely reading."""
    reading = f" (most likely {instruction.text})" if instruction.text else ""
    return f"{instruction.error}{reading}"


def statement(instruction: Instruction, is_exact: bool) -> tuple[str, str]:
    """The text and a note on it. With `is_exact`, text that would encode to other bits gives way to data."""
    text = instruction.marked_text
    if instruction.error or text is None:
        return data_directive(instruction.data), f"invalid: {refusal(instruction)}"
    if is_exact and (unused := instruction.unused_bits):
        return unused.text or text, unused_note(instruction)
    if not instruction.warning:
        return text, ""
    if is_exact:
        return data_directive(instruction.data), f"{text} ; warning: {instruction.warning}"
    return text, f"warning: {instruction.warning}"


def unused_note(instruction: Instruction) -> str:
    """The comment by which `encode` restores bits that the hardware ignores. Other assemblers pass over it."""
    return f"isadb: unused {instruction.unused_bits.settings}" if instruction.unused_bits else ""


def text_line(instruction: Instruction) -> str:
    """As llvm-mc prints it, with any warning; or as data, with the cause."""
    return with_note(*statement(instruction, is_exact=False))


def with_note(text: str, note: str) -> str:
    return f"{text} ; {note}" if note else text


def with_target(branch: str, label: str) -> str:
    """The text of a branch, with a label for its number."""
    return f"{branch.rpartition(' ')[0]} {label}"


def is_plain_name(name: str) -> bool:
    """Whether a symbol needs no quotes."""
    return name != "." and bool(_match_plain_name(name))


def quote(name: str) -> str:
    """A symbol's name as the assembler reads it, with nothing in it that a terminal would obey."""
    if is_plain_name(name):
        return name
    return '"' + name.encode("unicode_escape").decode().replace('"', '\\"') + '"'


def describe(instruction: Instruction) -> dict[str, object]:
    """What JSON says of an instruction, wherever it lies."""
    read, written, _ = instruction.accesses
    details = {
        "mnemonic": instruction.mnemonic,
        "operands": [_describe_operand(operand) for operand in instruction.operands],
        "reads": [register.text for register in read],
        "writes": [register.text for register in written],
    }
    return {
        "bytes": instruction.data.hex(" "),
        "text": instruction.text,
        "record": instruction.record,
        **(dict.fromkeys(details) if instruction.error else details),
        "branch": instruction.branch,
        "warning": instruction.warning,
        "error": instruction.error,
    }


def _describe_operand(operand: OperandValue) -> dict[str, object]:
    register, number = operand.register, operand.number
    keys = "file", "first", "count", "half", "is_indexed"
    return {
        "name": operand.name,
        "text": operand.text,
        "value": operand.value,
        "kind": operand.kind,
        "register": {key: getattr(register, key) for key in keys} if register else None,
        "number": number if number is not None and math.isfinite(number) else None,  # JSON has no NaN; `bits` has it
        "bits": operand.bits,
        "modifiers": operand.modifiers,
        "is_read": operand.is_read,
        "is_written": operand.is_written,
    }

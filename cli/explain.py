"""What --explain prints: an instruction's bits, and each field's range, value and meaning."""

import textwrap

from isa_db.codec.bit_fields import hardware_fields
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import Instruction
from isa_db.isa.summaries import summary_of
from isa_db.listing.spelling import text_line

from .bits import bit_range, draw_bits
from .text import page_width


def explain(instruction: Instruction, codec: Codec) -> str:
    fields = hardware_fields(codec.machine, instruction)
    rows = [("bits", "field", "value", "meaning")]
    for field in fields:
        value = f"{field.value:#x}" if field.value > 9 else str(field.value)
        rows.append((bit_range(field.lsb, field.width), field.name, value, field.meaning or ""))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    boxes = [(field.name, field.lsb, field.width, f"{field.value:0{field.width}b}") for field in fields]
    lines = [
        text_line(instruction),
        "  ".join(filter(None, [instruction.data.hex(" "), instruction.record])),
        *textwrap.wrap(_summary(instruction, codec) or "", page_width()),
        "",
        draw_bits(boxes, page_width()),
        *("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows),
    ]
    return "\n".join(lines) + "\n"


def explanation(instruction: Instruction, codec: Codec) -> dict[str, object]:
    """The same, as keys of JSON."""
    return {
        "summary": _summary(instruction, codec),
        "fields": [field._asdict() for field in instruction.fields],
        "bit_fields": [field._asdict() for field in hardware_fields(codec.machine, instruction)],
    }


def _summary(instruction: Instruction, codec: Codec) -> str | None:
    """A pair has a sentence for each half."""
    mnemonics = [] if instruction.error else filter(None, [instruction.mnemonic, instruction.second_mnemonic])
    summaries = (summary_of(codec.machine.catalog, each, codec.machine.configuration) for each in mnemonics)
    return " ".join(summary.text for summary in summaries if summary) or None

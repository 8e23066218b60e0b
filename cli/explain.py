"""What --explain prints: an instruction's bits, and each field's range, value and meaning."""

import textwrap

from isa_db.codec.bit_fields import hardware_fields
from isa_db.codec.codec import Codec
from isa_db.codec.instruction import Instruction
from isa_db.isa.summaries import summary_of
from isa_db.listing.spelling import text_line
from isa_db.reference.hardware.modifiers import written_effects

from .bits import bit_range, draw_bits
from .text import page_width

_NARROWEST_MEANING = 40


def explain(instruction: Instruction, codec: Codec) -> str:
    fields, effects = hardware_fields(codec.machine_of(instruction), instruction), _effects(instruction, codec)
    rows = [("bits", "field", "value", "meaning")]
    for field in fields:
        value = f"{field.value:#x}" if field.value > 9 else str(field.value)
        rows.append((bit_range(field.lsb, field.width), field.name, value, field.meaning or ""))
    names = {field.name for field in fields}
    rows += [("", name, "", "") for name in effects if name not in names]
    *widths, _ = (max(map(len, column)) for column in zip(*rows, strict=True))
    boxes = [(field.name, field.lsb, field.width, f"{field.value:0{field.width}b}") for field in fields]
    lines = [
        text_line(instruction),
        "  ".join(filter(None, [instruction.data.hex(" "), instruction.record])),
        *textwrap.wrap(_summary(instruction, codec) or "", page_width()),
        "",
        draw_bits(boxes, page_width()),
    ]
    for *cells, meaning in rows:
        start = "  ".join(map(str.ljust, cells, widths)) + "  "
        effect = effects.pop(cells[1], "")
        text = meaning if not effect else effect if meaning in ("", cells[1]) else f"{meaning}. {effect}"
        width = max(page_width(), len(start) + _NARROWEST_MEANING)
        lines += textwrap.wrap(text, width, initial_indent=start, subsequent_indent=" " * len(start)) or [
            start.rstrip()
        ]
    return "\n".join(lines) + "\n"


def explanation(instruction: Instruction, codec: Codec) -> dict[str, object]:
    """The same, as keys of JSON."""
    return {
        "summary": _summary(instruction, codec),
        "fields": [field._asdict() for field in instruction.fields],
        "bit_fields": [field._asdict() for field in hardware_fields(codec.machine_of(instruction), instruction)],
        "modifiers": _effects(instruction, codec),
    }


def _effects(instruction: Instruction, codec: Codec) -> dict[str, str]:
    machine = codec.machine_of(instruction)
    return {} if instruction.error else written_effects(machine.catalog, machine.configuration, instruction)


def _summary(instruction: Instruction, codec: Codec) -> str | None:
    """A pair has a sentence for each half."""
    mnemonics = [] if instruction.error else filter(None, [instruction.mnemonic, instruction.second_mnemonic])
    machine = codec.machine_of(instruction)
    summaries = (summary_of(machine.catalog, each, machine.configuration) for each in mnemonics)
    return " ".join(summary.text for summary in summaries if summary) or None

"""Which lane reads which, and where a transposing load puts each element. Both come from running the formula."""

from collections.abc import Iterable
from typing import NamedTuple

from isa_db.codec.codec import Codec
from isa_db.codec.instruction import Instruction
from isa_db.errors import IsadbError
from isa_db.isa.kinds import kinds_of
from isa_db.isa.machine import Machine
from isa_db.isa.presence import Presence
from isa_db.reference.finding import find_instruction
from isa_db.reference.hardware.modifiers import written_effects
from isa_db.semantics.binding.operation import bind
from isa_db.semantics.wave.evaluation import evaluate
from isa_db.semantics.wave.given import Given
from isa_db.semantics.wave.lane_map import lane_sources

_WORD = 32
_ROW_BYTES = 16  # the most that a lane of a transposing load addresses


class LaneSource(NamedTuple):
    lane: int
    source: int | None  # None where the lane gets a zero, or is not written


class ElementSource(NamedTuple):
    lane: int
    source: int  # the lane whose address the element is read from
    source_element: int  # its number, counted from that address
    element: int  # its number in the destination
    register: int  # of the destination's, counted from 0
    lsb: int
    width: int


class LaneMap(NamedTuple):
    text: str  # the instruction, as the disassembler prints it
    wave: int
    effects: list[str]  # what its modifiers do
    lanes: list[LaneSource]  # empty for a transposing load
    elements: list[ElementSource]  # empty for any other instruction


def lane_map(codec: Codec, text: str, values: Iterable[tuple[str, Given]]) -> LaneMap:
    machine, values = codec.machine, list(values)
    instruction = codec.decode(codec.encode(text if text.split()[1:] else _transposing_example(codec, text)))
    effects = list(written_effects(machine.catalog, machine.configuration, instruction).values())
    found = LaneMap(instruction.text or text, machine.wave, effects, [], [])
    if not _is_transposing(machine, instruction.mnemonic):
        if sum(each.is_written and each.is_read for each in instruction.operands) > 1:
            effects.append("It swaps: this is what the first register gets, and the second gets what that gave up.")
        return found._replace(lanes=list(map(LaneSource._make, enumerate(lane_sources(machine, instruction, values)))))
    if values:
        raise IsadbError("a transposing load has one layout, whatever its registers hold; leave out the values")
    return found._replace(effects=[], elements=_transposed(codec, instruction))


def _transposing_example(codec: Codec, name: str) -> str:
    """Any other instruction's map depends on its operands."""
    machine = codec.machine
    found = find_instruction(machine.catalog, name, Presence(machine.catalog, codec.gpu, None, codec.wave))
    example = next(filter(None, (codec.example(entry.name) for entry in found.entries)), None) if found else None
    if found and example and not _is_transposing(machine, found.entries[0].mnemonic):
        raise IsadbError(f'give the whole instruction in quotes, such as "{example}"')
    return example or name


def _is_transposing(machine: Machine, mnemonic: str | None) -> bool:
    return "transposing" in (kinds_of(machine.catalog, mnemonic or "", machine.configuration) or ())


def _transposed(codec: Codec, instruction: Instruction) -> list[ElementSource]:
    """Fills each lane's row with its elements' own numbers, as many bits at a time as an element has."""
    (destination,) = bind(codec.machine, instruction)[0].destinations.values()
    width, wave, offset = destination.type.element.width, codec.wave, instruction.settings.number("offset")
    per_row = 8 * _ROW_BYTES // width
    addresses = [_ROW_BYTES * lane + max(-offset, 0) for lane in range(wave)]
    given: list[tuple[str, Given]] = [
        (each.register.text, addresses if each.register.file.startswith("v") else 0)
        for each in instruction.operands
        if each.register and each.is_read and not each.is_written
    ]
    numbers: dict[tuple[int, int], int] = {}
    for shift in range(0, (wave * per_row).bit_length(), width):
        rows = (
            sum((lane * per_row + place >> shift) % (1 << width) << width * place for place in range(per_row))
            for lane in range(wave)
        )
        data = b"".join(row.to_bytes(_ROW_BYTES, "little") for row in rows)
        memory = [(f"{space}[{max(offset, 0)}]", data) for space in ("lds", "memory")]
        for written in evaluate(codec, instruction.text or "", given + memory).written:
            for element in range(written.width // width):
                key = written.lane or 0, element
                numbers[key] = numbers.get(key, 0) | (written.bits >> width * element) % (1 << width) << shift
    if len(set(numbers.values())) < len(numbers):
        raise IsadbError(f"give {instruction.mnemonic} alone: its layout cannot be told with these operands")
    return [
        ElementSource(lane, *divmod(number, per_row), element, *divmod(width * element, _WORD), width)
        for (lane, element), number in sorted(numbers.items())
    ]

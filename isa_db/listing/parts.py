"""Cutting long code between instructions, so that each part can be decoded alone."""

from collections.abc import Iterator
from heapq import heapify, heapreplace
from itertools import pairwise
from typing import NamedTuple

from isa_db.codec.codec import Codec
from isa_db.codec.decoder import LONGEST
from isa_db.codec.instruction import Instruction
from isa_db.listing.code_object import CodeObject
from isa_db.objects.stretches import Stretch, StretchKind

_SIZE_FOR_PLACING = 64 << 10
_FURTHEST_MEETING = 4096


class CodePart(NamedTuple):
    data: bytes
    distance: int  # from the start of its stretch
    vgpr_msb: int  # the setting at its start


class PlacedInstruction(NamedTuple):
    """An instruction of a file, and where it is."""

    instruction: Instruction
    offset: int  # in its section
    address: int
    symbol: str | None  # the kernel or function
    gpu: str
    code_object: int | None  # counts from 1; None in a bare binary


def place_instructions(code_object: CodeObject, stretch: Stretch) -> Iterator[PlacedInstruction]:
    """Bytes that are no instruction come as one whose `error` says why. Data gives none."""
    if stretch.kind == StretchKind.DATA:
        return
    codec, owner = code_object.codec(stretch), (stretch.name, code_object.gpu, code_object.number)
    for data, distance, vgpr_msb in cut(stretch, codec, _SIZE_FOR_PLACING):
        for instruction in codec.decode_all(data, vgpr_msb):
            yield PlacedInstruction(instruction, stretch.offset + distance, stretch.address + distance, *owner)
            distance += len(instruction.data)


def cut(stretch: Stretch, codec: Codec, size: int) -> Iterator[CodePart]:
    """Parts of about `size` bytes, which is a multiple of 16. The last may be half as long again."""
    data = memoryview(stretch.data)
    start = vgpr_msb = 0
    while len(data) - start > size + size // 2:
        if stretch.kind == StretchKind.DATA:
            length, next_msb = size, 0
        elif not codec.machine.vgpr_msb_fields and (meeting := _find_meeting(codec, data[start:], size)):
            length, next_msb = meeting, 0
        else:
            length, next_msb = _walk(codec, data[start:], size, vgpr_msb)
        yield CodePart(bytes(data[start : start + length]), start, vgpr_msb)
        start, vgpr_msb = start + length, next_msb
    yield CodePart(bytes(data[start:]), start, vgpr_msb)


def cut_by_guess(data: bytes, codec: Codec, size: int) -> list[CodePart]:
    """As `cut`, without decoding: each part ends with a word that looks like a wait, a branch or their kin.

    Rarely, that word is the middle of an instruction. The part then ends in a fault, which the caller must look for.
    """
    control = next(each for each in codec.machine.formats if each.name == "SOPP")
    prefixes = [each for each in codec.machine.formats if each.is_prefix]
    words = memoryview(data)[: len(data) & ~3].cast("I")

    def may_end_part(index: int) -> bool:
        # A prefix is an instruction by itself too, so a cut after one would leave no fault.
        is_control = words[index] & control.mask == control.match
        return is_control and not any(words[index - 1] & each.mask == each.match for each in prefixes)

    starts = [0]
    while len(data) - starts[-1] > size + size // 2:
        if not (last := next(filter(may_end_part, range((starts[-1] + size) // 4, len(words) - 1)), None)):
            break
        starts.append(4 * last + 4)
    return [CodePart(data[start:end], start, 0) for start, end in pairwise([*starts, len(data)])]


def _find_meeting(codec: Codec, data: memoryview, size: int) -> int | None:
    """A place soon after `size` where an instruction surely starts, found without decoding from the start.

    An instruction starts at one of any few consecutive words. So this decodes onward from each of them, until all those
    readings arrive at the same place.
    """
    readings = list(range(size, size + LONGEST, 4))
    heapify(readings)
    while readings[0] < min(size + _FURTHEST_MEETING, len(data) - 2 * LONGEST):
        have_met = readings[0] == max(readings)
        instruction = codec.decode(data, readings[0])
        end = readings[0] + len(instruction.data)
        if have_met and not instruction.error:  # how a fault is read may depend on what follows it
            return end
        heapreplace(readings, end)
        if have_met:
            readings = [end]
    return None


def _walk(codec: Codec, data: memoryview, size: int, vgpr_msb: int) -> tuple[int, int]:
    """The first place from `size` on where an instruction starts, and the setting there."""
    length = 0
    for instruction in codec.decode_all(data[: size + LONGEST], vgpr_msb):
        length += len(instruction.data)
        if length >= size:
            break
    return length, instruction.next_vgpr_msb

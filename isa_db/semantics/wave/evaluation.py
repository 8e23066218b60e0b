"""Running one instruction's formula on the values that a user gives."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from isa_db.codec.accesses import special_register
from isa_db.codec.codec import Codec
from isa_db.errors import IsadbError
from isa_db.isa.bits import ones
from isa_db.isa.formulas import Formula
from isa_db.isa.machine import Machine
from isa_db.semantics.binding.context import WORD
from isa_db.semantics.binding.operation import Operation, bind
from isa_db.semantics.notation.types import LANE_BIT, FormulaError, IntegerType, OperandType
from isa_db.semantics.wave.given import Given, GivenValues
from isa_db.semantics.wave.lanes import CROSSING_LANES, Wave
from isa_db.semantics.wave.registers import bits_of
from isa_db.semantics.wave.surroundings import Passed, Surroundings

_TRUE16 = "real-true16"


class _OperandTuple(NamedTuple):
    name: str  # as the formula has it; in a VOPD pair, with X or Y after it
    text: str  # the register, the constant, or a place such as lds[0x10]
    type: str
    bits: int  # of a source, as the formula sees them; of a destination, those of the whole register
    width: int
    values: tuple[int | float, ...]  # one, or the elements of a packed operand


class EvaluatedOperand(_OperandTuple):
    lane: int | None = None  # where the whole wave ran, and this is one lane's


class Evaluation(NamedTuple):
    text: str  # the instruction, as the disassembler prints it
    formulas: tuple[Formula, ...]  # two for a VOPD pair
    read: tuple[EvaluatedOperand, ...]
    written: tuple[EvaluatedOperand, ...]
    warnings: tuple[str, ...]

    @property
    def registers(self) -> dict[str, int]:
        """The bits of each register or place that is written, but for those in `lanes`."""
        return {operand.text: operand.bits for operand in self.written if operand.lane is None}

    @property
    def lanes(self) -> dict[str, dict[int, int]]:
        """Where the whole wave ran: for each VGPR or place in memory, the bits that each lane wrote to it."""
        found: dict[str, dict[int, int]] = {}
        for operand in self.written:
            if operand.lane is not None:
                found.setdefault(operand.text, {})[operand.lane] = operand.bits
        return found


def true16_feature(codec: Codec, text: str, mattr: str | None) -> str | None:
    """The feature to add so that the decoder spells registers as the text does: v1.l or v1."""
    names_halves = re.search(r"[\d\]]\s*\.[lh]\b", text) is not None
    if codec.machine.configuration.true16 in (None, names_halves):
        return None
    if _TRUE16 not in (mattr or "").lower():
        return ("+" if names_halves else "-") + _TRUE16
    if names_halves:
        raise IsadbError(f"halves such as v1.l need +{_TRUE16}")
    return None


def evaluate(codec: Codec, text: str, values: Iterable[tuple[str, Given]]) -> Evaluation:
    machine = codec.machine
    instruction = codec.decode(codec.encode(text))
    operations = bind(machine, instruction)
    given = GivenValues(machine, values)
    exec_mask = exec_mask_of(machine, given) if _runs_whole_wave(operations[0], given) else None
    warnings = list(codec.assemble(text).warnings)
    read: list[EvaluatedOperand] = []
    written: list[EvaluatedOperand] = []
    for operation in operations:
        wave = Wave(operation, Surroundings(machine, given, len(instruction.data)), exec_mask)
        try:
            wave.run()
        except FormulaError as error:
            raise IsadbError(f"the formula of {operation.mnemonic} cannot be run: {error}") from error
        sources = [each for lane in wave.running for each in lane.operands.read.values()]
        results = [each for lane in wave.running for each in lane.operands.written.values()]
        results = results if exec_mask is None else _with_whole_masks(operation, results)
        read += _described(sources + wave.surroundings.read, operation, exec_mask is not None)
        written += _described(results + wave.surroundings.written, operation, exec_mask is not None)
        warnings += operation.warnings
        if not wave.running:
            warnings.append("no lane runs it: each is inactive, or DPP leaves it out")
        if operation.formula.approximation:
            warnings.append(f"the hardware only approximates {operation.mnemonic}: {operation.formula.approximation}")
    return Evaluation(
        instruction.text or text,
        tuple(operation.formula for operation in operations),
        tuple(read),
        tuple(written),
        tuple(dict.fromkeys(warnings + given.warnings)),
    )


def _runs_whole_wave(operation: Operation, given: GivenValues) -> bool:
    crosses_lanes = operation.dpp is not None or not CROSSING_LANES.isdisjoint(operation.program.names)
    return not operation.is_scalar and (crosses_lanes or given.differs_by_lane)


def exec_mask_of(machine: Machine, given: GivenValues) -> int:
    """Unless it is given, the lane that is named is active, or else every lane."""
    register = special_register("exec" if machine.wave > WORD else "exec_lo")
    bits = bits_of(register.parts, 0, machine.wave)
    if not given.has(register.parts[0]):
        given.add(register.text, bits, [ones(machine.wave) if given.lane is None else 1 << given.lane])
    return given.registers(0).read(register.text, bits, IntegerType("u64", 2 * WORD))


def _with_whole_masks(operation: Operation, results: list[Passed]) -> list[Passed]:
    """Joins the lanes' bits of each mask. One that no lane writes becomes 0."""
    joined = [each for each in results if each.type.element is not LANE_BIT]
    for name, destination in operation.destinations.items():
        if destination.type.element is LANE_BIT and destination.register:
            bits, width = sum(each.bits for each in results if each.name == name), WORD * destination.register.count
            type_ = OperandType(IntegerType(f"b{width}", width))
            joined.append(Passed(name, destination.text, type_, [bits], bits, width))
    return joined


def _described(passed: list[Passed], operation: Operation, tells_lanes: bool) -> Iterator[EvaluatedOperand]:
    """What the lanes share comes once, and what the instruction lacks not at all."""
    distinct = {(each.name, each.text, each.lane): each for each in passed if each.text}
    for each in distinct.values():
        values = tuple(number + 0 if isinstance(number, int) else float(number) for number in each.numbers)
        operand = EvaluatedOperand(
            each.name + operation.pair_half, each.text, str(each.type), each.bits, each.width, values
        )
        operand.lane = each.lane if tells_lanes else None
        yield operand

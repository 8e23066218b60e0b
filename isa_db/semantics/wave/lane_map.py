"""Which lane each lane reads, found by running an instruction's formula."""

import ast
from collections.abc import Iterable

from isa_db.codec.instruction import Instruction
from isa_db.errors import IsadbError
from isa_db.isa.machine import Machine
from isa_db.semantics.binding.operation import Operation, bind
from isa_db.semantics.notation.types import FormulaError, integer
from isa_db.semantics.wave.evaluation import exec_mask_of
from isa_db.semantics.wave.given import Given, GivenValues
from isa_db.semantics.wave.lanes import Wave
from isa_db.semantics.wave.registers import bits_of
from isa_db.semantics.wave.surroundings import Surroundings

_TAGS = 1 << 8  # more than a wave has lanes


def lane_sources(
    machine: Machine, instruction: Instruction, values: Iterable[tuple[str, Given]] = ()
) -> list[int | None]:
    """For each lane, the one whose value its first destination gets. None where it gets a zero or is left alone.

    `values` are for the registers that choose the lanes, and for EXEC.
    """
    operation, given = bind(machine, instruction)[0], GivenValues(machine, values)
    exec_mask = exec_mask_of(machine, given)
    surroundings = Surroundings(machine, given, len(instruction.data))
    if operation.dpp:
        wave = Wave(operation, surroundings, exec_mask)
        steered = {lane.operands.lane: wave.steer(operation.dpp, lane.operands.lane) for lane in wave.running}
        found = {lane: source for lane, (source, writes) in steered.items() if writes and source >= 0}
    else:
        found = _by_tags(operation, surroundings, exec_mask)
    return [found.get(lane) for lane in range(machine.wave)]


def _by_tags(operation: Operation, surroundings: Surroundings, exec_mask: int) -> dict[int, int]:
    """Puts each lane's number into the data that moves, in a register of its own, and sees where it turns up."""
    moved, sources = _moved_operand(operation), dict(operation.sources)
    for name in {moved, *operation.destinations}:
        register = sources[name].register
        assert register
        sources[name] = sources[name]._replace(register=register._replace(parts=(name,)))
        tags = [_TAGS + lane if name == moved else 0 for lane in range(surroundings.machine.wave)]
        surroundings.given.add(name, bits_of([name], 0, sources[name].type.width), tags)
    wave = Wave(operation._replace(sources=sources), surroundings, exec_mask)
    try:
        wave.run()
    except FormulaError as error:
        raise IsadbError(f"the formula of {operation.mnemonic} cannot be run: {error}") from error
    first = next(iter(operation.destinations))
    arrived = {lane.operands.lane: integer(lane.operands.written[first].numbers[0]) for lane in wave.running}
    return {lane: tag - _TAGS for lane, tag in arrived.items() if tag}


def _moved_operand(operation: Operation) -> str:
    for node in (node for statement in operation.program.statements for node in ast.walk(statement)):
        match node:
            case ast.Call(func=ast.Name(id="from_lane" | "to_lane"), args=[ast.Name(id=name), _]):
                if name in operation.sources and not operation.layouts:
                    return name
    raise IsadbError(f"{operation.mnemonic} moves no register's value between lanes")

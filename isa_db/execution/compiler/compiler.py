"""Compiles an instruction once for all that differ from it only in their registers, offsets and plain constants."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from isa_db.codec.codec import Codec
from isa_db.codec.instruction import Instruction, OperandValue, RegisterFile, RegisterRange
from isa_db.errors import IsadbError
from isa_db.execution.arrays.graph import Array, Routine
from isa_db.execution.compiler import variables
from isa_db.execution.compiler.operands import PC, WIDEST_SETTING, Setting
from isa_db.execution.compiler.primitives import trace_operation
from isa_db.execution.compiler.registers import RegisterNodes
from isa_db.execution.waves import Waves
from isa_db.isa.bits import ones
from isa_db.isa.machine import Machine
from isa_db.isa.memo import Memo
from isa_db.isa.structures import structure_fields
from isa_db.semantics.binding.mode import float_mode
from isa_db.semantics.binding.operation import MODE, Operation, bind
from isa_db.semantics.notation.interpreter import as_formula_errors
from isa_db.semantics.notation.types import FormulaError

_STEERING = Waves.jump, Waves.set_mode, Waves.end, Waves.wait
_MSB_FIELDS = "src0_vgpr_msb", "src1_vgpr_msb", "src2_vgpr_msb", "dst_vgpr_msb"  # in the order that the codec has them
_COHERENT = "glc", "dlc", "sc0", "sc1", "scope"  # With one of these, a load sees what other waves have stored.
_MOST_REMEMBERED = 1 << 16


class Compiled(NamedTuple):
    routine: Callable[..., object] | None  # None if it does nothing
    steers: bool  # the waves may not simply go on to the next instruction
    accesses_memory: bool
    polls: bool  # it may be looking for news from another wave: an atomic with a result, or a coherent load
    approximate: tuple[str, ...]  # its mnemonics whose formulas are not exact
    is_placed: bool  # it holds only at one address


class Call(NamedTuple):
    """The routine takes the waves, then the first row of each register, then the numbers."""

    compiled: Compiled
    registers: list[RegisterRange]
    numbers: list[Array]


class Compiler:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        machine = codec.machine
        self._mode_fields = structure_fields(machine.catalog, machine.configuration, "mode")
        self._float_modes = Memo(partial(float_mode, machine))
        self.vgpr_msbs = Memo(self._vgpr_msb)
        self._calls: dict[tuple[bytes, int], Call] = {}
        self._variables: dict[object, list[str]] = {}  # by an instruction's shape
        self._compiled: dict[object, Compiled] = {}  # by that, and the numbers that are no variables

    def compile(self, instruction: Instruction, address: int, mode: int) -> Call:
        """Raises IsadbError if no formula covers it."""
        if (call := self._calls.get((instruction.data, mode))) is None:
            if len(self._calls) == _MOST_REMEMBERED:
                self._calls, self._variables, self._compiled = {}, {}, {}
            call = self._call(instruction, address, mode)
            if not call.compiled.is_placed:
                self._calls[instruction.data, mode] = call
        return call

    def _call(self, instruction: Instruction, address: int, mode: int) -> Call:
        operands, registers, numbers = instruction.operands, dict[RegisterRange, int](), dict[str, int]()
        parts: list[object] = [instruction.record, mode, instruction.error]
        for operand in operands:
            if (register := operand.register) and register.file is not RegisterFile.SPECIAL:
                order = registers.setdefault(register, len(registers))
                parts.append((order, register.file, register.count, register.half, operand.modifiers))
            elif (number := variables.number_of(operand)) is not None:
                numbers[operand.name] = number
                parts.append((operand.name, operand.kind, type(operand.number), operand.modifiers))
            else:
                parts.append((operand.name, operand.value, operand.text))
        shape, operations = tuple(parts), None
        if shape not in self._variables:
            operations = self._bind(instruction, mode)
            self._variables[shape] = [each.name for each in operands if variables.is_variable(each, operations)]
        names = self._variables[shape]
        key = shape, *(number for name, number in numbers.items() if name not in names)
        if (compiled := self._compiled.get(key)) is None:
            operations = operations or self._bind(instruction, mode)
            given = [each for each in operands if each.name in names]
            compiled = self._trace(instruction, operations, list(registers), given, address, mode)
            if not compiled.is_placed:
                self._compiled[key] = compiled
        return Call(compiled, list(registers), [variables.as_array(numbers[name]) for name in names])

    def _field(self, name: str, mode: int) -> int:
        return self._mode_fields[name].read(mode) if name in self._mode_fields else 0

    def _vgpr_msb(self, mode: int) -> int:
        return sum(self._field(name, mode) << 2 * index for index, name in enumerate(_MSB_FIELDS))

    def _bind(self, instruction: Instruction, mode: int) -> list[Operation]:
        operations, skips_vectors = bind(self._codec.machine_of(instruction), instruction), self._field("vskip", mode)
        return [each for each in operations if not each.program.does_nothing and (each.is_scalar or not skips_vectors)]

    def _trace(
        self,
        instruction: Instruction,
        operations: list[Operation],
        registers: list[RegisterRange],
        given: list[OperandValue],
        address: int,
        mode: int,
    ) -> Compiled:
        indexes = self._field("gpr_idx_en", mode) and "VALU" in instruction.flags
        setting = Setting(address + len(instruction.data), mode, self._float_modes[mode], bool(indexes))
        make = partial(_routine, self._codec.machine, operations, registers, given, setting)
        names = {name for each in operations for name in each.program.names}
        if descriptor := next((name for each in operations for name, _ in each.fields if name != MODE), None):
            routine: Callable[..., object] | None = _ByDescriptor(operations[0], descriptor, registers, make)
            steers = False
        else:
            routine, steers = make(None)
        returns = "atomic" in names and any(operand.is_written for operand in instruction.operands)
        polls = returns or ("load" in names and any(map(instruction.settings.is_given, _COHERENT)))
        approximate = tuple(each.mnemonic for each in operations if each.formula.approximation)
        return Compiled(routine, steers, not names.isdisjoint(variables.ACCESSES), polls, approximate, PC in names)


def _routine(
    machine: Machine,
    operations: list[Operation],
    registers: list[RegisterRange],
    given: list[OperandValue],
    setting: Setting,
    descriptor: int | None,
) -> tuple[Routine | None, bool]:
    """Also says whether it steers."""
    nodes, stand_ins = RegisterNodes(registers, machine.wave), variables.StandIns(given)
    for operation in operations:
        own = setting._replace(descriptor=descriptor, variables=stand_ins.of(operation))
        try:
            with as_formula_errors():
                trace_operation(machine, operation, nodes, own)
        except FormulaError as error:
            raise IsadbError(f"the formula of {operation.mnemonic} cannot be run: {error}") from error
    results, parameters = nodes.results(), [nodes.waves, *nodes.parameters.values(), *stand_ins.parameters]
    return Routine(parameters, results) if results else None, any(each.function in _STEERING for each in nodes.effects)


class _ByDescriptor:
    """A routine for each setting of a buffer descriptor's narrow fields. They fold most of the formula away."""

    def __init__(
        self,
        operation: Operation,
        name: str,
        registers: list[RegisterRange],
        make: Callable[[int | None], tuple[Routine | None, bool]],
    ) -> None:
        register = operation.sources[name].register
        if register not in registers:
            raise IsadbError(f"no formula says what {operation.sources[name].text} is as a descriptor")
        fields = (field for (owner, _), field in operation.fields.items() if owner == name)
        mask = sum(ones(width) << lsb for lsb, width in fields if width <= WIDEST_SETTING)
        self._position = registers.index(register)
        self._masks = np.frombuffer(mask.to_bytes(4 * register.count, "little"), np.uint32)[:, None]
        self._routines: Memo[bytes | None, Routine | None] = Memo(
            lambda bits: make(int.from_bytes(bits, "little") if bits else None)[0]
        )

    def __call__(self, waves: Waves, *arguments: Any) -> None:
        first = arguments[self._position]
        words = waves.batch.scalars[first : first + len(self._masks), waves.rows, 0] & self._masks
        is_shared = waves.count == 1 or (words == words[:, :1]).all()
        if routine := self._routines[words[:, 0].tobytes() if is_shared else None]:
            routine(waves, *arguments)

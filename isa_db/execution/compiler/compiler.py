"""Compiles each instruction once for all that differ from it only in the numbers of their registers."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from isa_db.codec.instruction import Instruction, RegisterFile, RegisterRange
from isa_db.errors import IsadbError
from isa_db.execution.arrays.graph import Routine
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
_ACCESSES = frozenset(("load", "store", "atomic"))
_MOST_REMEMBERED = 1 << 14


class Compiled(NamedTuple):
    routine: (
        Callable[..., object] | None
    )  # takes the waves, then the first row of each register. None if it does nothing.
    steers: bool  # the waves may not simply go on to the next instruction
    accesses: frozenset[str]  # those of load, store and atomic that its formula calls
    approximate: tuple[str, ...]  # its mnemonics whose formulas are not exact


class Compiler:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._mode_fields = structure_fields(machine.catalog, machine.configuration, "mode")
        self._float_modes = Memo(lambda mode: float_mode(machine, mode))
        self._known: dict[object, Compiled] = {}

    def vgpr_msb(self, mode: int) -> int:
        return sum(self._field(name, mode) << 2 * index for index, name in enumerate(_MSB_FIELDS))

    def compile(self, instruction: Instruction, address: int, mode: int) -> tuple[Compiled, list[RegisterRange]]:
        """With the registers whose rows its routine takes. Raises IsadbError if no formula covers it."""
        registers: dict[RegisterRange, int] = {}
        shape: list[object] = [instruction.record, mode, len(instruction.data), instruction.error]
        for operand in instruction.operands:
            if (register := operand.register) and register.file is not RegisterFile.SPECIAL:
                number = registers.setdefault(register, len(registers))
                shape.append((number, register.file, register.count, register.half, operand.modifiers))
            else:
                shape.append((operand.name, operand.value, operand.text))
        key = tuple(shape)
        if (compiled := self._known.get(key)) is None:
            compiled, is_placed = self._trace(instruction, list(registers), address, mode)
            if len(self._known) == _MOST_REMEMBERED:
                self._known.clear()
            if not is_placed:
                self._known[key] = compiled
        return compiled, list(registers)

    def _field(self, name: str, mode: int) -> int:
        return self._mode_fields[name].read(mode) if name in self._mode_fields else 0

    def _trace(
        self, instruction: Instruction, registers: list[RegisterRange], address: int, mode: int
    ) -> tuple[Compiled, bool]:
        """Also says whether the routine holds only at this address."""
        machine = self._machine
        operations = [each for each in bind(machine, instruction) if not each.program.does_nothing]
        if self._field("vskip", mode):
            operations = [each for each in operations if each.is_scalar]
        indexes = self._field("gpr_idx_en", mode) and "VALU" in instruction.flags
        setting = Setting(address + len(instruction.data), mode, self._float_modes[mode], bool(indexes))
        make = partial(self._routine, operations, registers, setting)
        names = {name for each in operations for name in each.program.names}
        descriptor = next((name for each in operations for name, _ in each.fields if name != MODE), None)
        routine, steers = (
            (_ByDescriptor(operations[0], descriptor, registers, make), False) if descriptor else make(None)
        )
        approximate = tuple(each.mnemonic for each in operations if each.formula.approximation)
        return Compiled(routine, steers, _ACCESSES & names, approximate), PC in names

    def _routine(
        self, operations: list[Operation], registers: list[RegisterRange], setting: Setting, descriptor: int | None
    ) -> tuple[Routine | None, bool]:
        nodes = RegisterNodes(registers, self._machine.wave)
        for operation in operations:
            try:
                with as_formula_errors():
                    trace_operation(self._machine, operation, nodes, setting._replace(descriptor=descriptor))
            except FormulaError as error:
                raise IsadbError(f"the formula of {operation.mnemonic} cannot be run: {error}") from error
        results = nodes.results()
        routine = Routine([nodes.waves, *nodes.parameters.values()], results) if results else None
        return routine, any(effect.function in _STEERING for effect in nodes.effects)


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
        self._routines = Memo(lambda bits: make(bits and int.from_bytes(bits, "little"))[0])

    def __call__(self, waves: Waves, *rows: int) -> None:
        first = rows[self._position]
        words = waves.batch.scalars[first : first + len(self._masks), waves.rows, 0] & self._masks
        is_shared = waves.count == 1 or (words == words[:, :1]).all()
        if routine := self._routines[words[:, 0].tobytes() if is_shared else None]:
            routine(waves, *rows)

"""A kernel's instructions, each decoded and compiled when a wave first comes to it."""

from typing import Any

from isa_db.codec.instruction import Instruction
from isa_db.errors import IsadbError
from isa_db.execution.batch import VectorFile
from isa_db.execution.compiler.compiler import Compiled, Compiler
from isa_db.execution.faults import Fault, Rule, unsupported
from isa_db.execution.launch import Launch


class Step:
    """One instruction at its address, in one MODE."""

    __slots__ = ("address", "arguments", "compiled", "instruction", "next_address", "routine", "runs", "steers")

    def __init__(self, address: int, instruction: Instruction, compiled: Compiled, arguments: tuple[Any, ...]) -> None:
        self.address = address
        self.next_address = address + len(instruction.data)
        self.instruction = instruction
        self.compiled = compiled
        self.routine: Any = compiled.routine
        self.arguments = arguments  # of the routine, after the waves
        self.steers = compiled.steers or compiled.polls
        self.runs = 0  # by a wave

    @property
    def text(self) -> str:
        return _text(self.instruction)


def _text(instruction: Instruction) -> str:
    return instruction.marked_text or instruction.data.hex(" ")


class Program:
    def __init__(self, launch: Launch, compiler: Compiler) -> None:
        self.vector_file = VectorFile(launch)
        self._image = launch.image
        self._compiler = compiler
        self.by_mode: dict[int, dict[int, Step]] = {}

    @property
    def steps(self) -> list[Step]:
        return [step for steps in self.by_mode.values() for step in steps.values()]

    def add(self, address: int, mode: int) -> Step:
        instruction = self._decode(address, mode)
        if instruction is None:
            raise Fault(Rule.BOUNDS, f"goes on at {address:#x}, where there is no code")
        try:
            compiled, registers, numbers = self._compiler.compile(instruction, address, mode)
        except IsadbError as error:
            raise unsupported(str(error)) from error
        try:
            rows = tuple(map(self.vector_file.row_of, registers))
        except IsadbError as error:
            raise Fault(Rule.BOUNDS, str(error)) from error
        step = self.by_mode.setdefault(mode, {})[address] = Step(address, instruction, compiled, (*rows, *numbers))
        return step

    def text_at(self, address: int, mode: int) -> str:
        """In this MODE, unless it has only run in another."""
        ran = (steps[address] for steps in (self.by_mode.get(mode, {}), *self.by_mode.values()) if address in steps)
        instruction = step.instruction if (step := next(ran, None)) else self._decode(address, mode)
        return _text(instruction) if instruction else ""

    def _decode(self, address: int, mode: int) -> Instruction | None:
        return self._image.decode(address, self._compiler.vgpr_msbs[mode])

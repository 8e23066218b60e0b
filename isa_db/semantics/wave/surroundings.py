"""What an instruction reaches beside its operands: memory, the program counter and hardware registers."""

from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.bits import ones
from isa_db.isa.machine import Machine
from isa_db.isa.structures import hardware_register
from isa_db.semantics.binding.context import BYTE, WORD
from isa_db.semantics.binding.mode import FloatMode, float_mode, usual_mode_bits
from isa_db.semantics.binding.operation import MODE
from isa_db.semantics.notation.reals import Number
from isa_db.semantics.notation.types import FormulaError, IntegerType, OperandType, ScalarType
from isa_db.semantics.wave.given import GivenValues

PC = "pc"

_ADDRESS_BITS = {"memory": 64, "flat": 64, "lds": 32, "scratch": 32}


class Passed(NamedTuple):
    """What a formula took from an operand or from memory, or gave to it."""

    name: str  # in the formula
    text: str  # the register, the constant or the place; empty for an operand that the instruction lacks
    type: OperandType
    numbers: list[Number]
    bits: int  # of a source, as the formula sees them; of a destination, those of the whole register
    width: int
    lane: int | None = None  # None for what the whole wave shares


class Surroundings:
    def __init__(self, machine: Machine, given: GivenValues, instruction_size: int) -> None:
        self.machine = machine
        self.given = given
        self.float_mode = float_mode(machine, given.state[MODE]) if MODE in given.state else FloatMode()
        self.read: list[Passed] = []
        self.written: list[Passed] = []
        self._state = given.state | {PC: given.state.get(PC, 0) + instruction_size}
        self._stored: dict[tuple[str, int, int | None], int] = {}

    def scales(self, type_: ScalarType) -> bool:
        """Whether an output modifier applies. With no MODE given, it is taken to."""
        if MODE in self.given.state:
            return self.float_mode.scales(type_)
        if not self.machine.has("gfx12-insts"):
            self.given.warnings.append("this GPU ignores mul: and div: unless IEEE mode and denormals are off")
        return True

    def state(self, name: str) -> int:
        if name == MODE and name not in self._state:
            self._state[name] = usual_mode_bits(self.machine)
        if name not in self._state:
            raise IsadbError(f"{name} is read, so give it a value: {name}=VALUE")
        if all(each.name != name for each in self.read + self.written):
            self.read.append(_plain(name, self._state[name]))
        return self._state[name]

    def set_state(self, name: str, bits: int) -> None:
        passed = _plain(name, bits)
        self._state[name] = passed.bits
        self.written = [*(each for each in self.written if each.name != name), passed]

    def hardware_register_name(self, number: int) -> str:
        found = hardware_register(self.machine.catalog, self.machine.configuration, number)
        if found is None:
            raise IsadbError(f"{self.machine.name} has no known hardware register {number}")
        return found.name

    def note_event(self, name: str, argument: int) -> None:
        self.written.append(_plain(name, argument))

    def load(self, space: str, address: int, type_: OperandType, lane: int | None) -> list[Number]:
        places, data = _places(space, address, type_, lane), bytearray()
        for place in places:
            byte = self._stored.get(place, self.given.memory.get(place[:2]))
            if byte is None:
                self.given.warnings.append(f"what is not given of {place[0]} is taken as 0: {place[0]}[ADDRESS]=WORDS")
            data.append(byte or 0)
        self.read.append(_access(places, type_, int.from_bytes(data, "little"), lane))
        return self.read[-1].numbers

    def store(self, space: str, address: int, type_: OperandType, numbers: list[Number], lane: int | None) -> None:
        places, bits = _places(space, address, type_, lane), type_.pack(numbers)
        self._stored.update(zip(places, bits.to_bytes(len(places), "little"), strict=True))
        self.written.append(_access(places, type_, bits, lane))


def _places(space: str, address: int, type_: OperandType, lane: int | None) -> list[tuple[str, int, int | None]]:
    """Each lane has scratch of its own. No aperture is known here, so a flat address is one of memory."""
    if space not in _ADDRESS_BITS:
        raise FormulaError(f"{space} is no memory")
    addresses = ((address + index) & ones(_ADDRESS_BITS[space]) for index in range(type_.width // BYTE))
    return [("memory" if space == "flat" else space, each, lane if space == "scratch" else None) for each in addresses]


def _access(places: list[tuple[str, int, int | None]], type_: OperandType, bits: int, lane: int | None) -> Passed:
    space, address, _ = places[0]
    return Passed(space, f"{space}[{address:#x}]", type_, type_.unpack(bits), bits, type_.width, lane)


def _plain(name: str, bits: int) -> Passed:
    width = 2 * WORD if name in (PC, "clock") else WORD
    bits &= ones(width)
    return Passed(name, name, OperandType(IntegerType(f"u{width}", width)), [bits], bits, width)

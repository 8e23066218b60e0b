"""Reading and writing a wave's registers, as nodes of an instruction's graph."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from isa_db.codec.instruction import RegisterFile, RegisterRange
from isa_db.errors import IsadbError
from isa_db.execution.arrays import integers
from isa_db.execution.arrays.graph import Array, Deferred, Node, call, parameter
from isa_db.execution.arrays.integers import WORD, Whole
from isa_db.execution.regions import PRIVATE_APERTURE, SHARED_APERTURE
from isa_db.execution.waves import EXEC, SCALAR_ROWS, Waves, is_vector, pack_lanes, unpack_lanes
from isa_db.isa.bits import ones

_CONSTANTS = {
    "shared_base": SHARED_APERTURE,
    "shared_limit": SHARED_APERTURE | ones(WORD),
    "private_base": PRIVATE_APERTURE,
    "private_limit": PRIVATE_APERTURE | ones(WORD),
}
_ZERO_TESTS = {"vccz": "vcc_lo", "execz": "exec_lo"}
_SCRATCH_BASE = "flat_scratch_base_lo"  # a 64-bit operand gets both halves


class _Write(NamedTuple):
    function: object
    place: tuple[Deferred, ...]
    value: Deferred
    mask: tuple[Deferred, ...] = ()


class RegisterNodes:
    """The numbers of the instruction's registers are parameters, so one routine serves all that differ only in them."""

    def __init__(self, registers: Sequence[RegisterRange], lanes: int) -> None:
        self.waves = parameter()
        self.lanes = lanes
        self.parameters = {register: parameter() for register in registers}
        self.effects: list[Node] = []  # in their order. They come after all reads, and before all writes.
        self._writes: list[_Write] = []
        self._words: dict[tuple[object, int], Whole] = {}
        self._writes_exec = False

    def words(self, register: RegisterRange, distance: Whole = 0) -> list[Whole]:
        """`distance` is in registers, and may differ from wave to wave."""
        if register.file is RegisterFile.SPECIAL:
            return [word for part in register.parts for word in self.named(part)]
        first = self.parameters[register]
        if distance != 0:
            read = Waves.vector_at if is_vector(register) else Waves.scalar_at
            moved = (integers.whole(integers.add(distance, index)) for index in range(register.count))
            return [integers.of_bits(call(read, self.waves, first, each), WORD) for each in moved]
        return [self._word(is_vector(register), first, index) for index in range(register.count)]

    def named(self, name: str) -> list[Whole]:
        if name in _CONSTANTS:
            return [_CONSTANTS[name] & ones(WORD), _CONSTANTS[name] >> WORD]
        if name in _ZERO_TESTS:
            words = [self._word(False, SCALAR_ROWS[_ZERO_TESTS[name]], index) for index in range(self.lanes // WORD)]
            return [integers.compare(operator.eq, integers.bit_or(words[0], words[-1]), 0)]
        return [self._word(False, _row_of(name), index) for index in range(1 + (name == _SCRATCH_BASE))]

    def lane_bits(self, words: Sequence[Whole]) -> Whole:
        """Each lane's own bit of a mask."""
        padded = [*words, 0][: self.lanes // WORD]
        return integers.of_truth(call(unpack_lanes, *(integers.wrapped(word, WORD) for word in padded)))

    def mask_words(self, bits: Whole, active: Deferred) -> list[Whole]:
        """The reverse, with 0 for inactive lanes."""
        packed = call(pack_lanes, self.waves, integers.truth(bits), active)
        return [integers.of_bits(call(_column, packed, index), WORD) for index in range(self.lanes // WORD)]

    def write(self, register: RegisterRange, words: Sequence[Whole], active: Deferred, distance: Whole = 0) -> None:
        if register.file is RegisterFile.SPECIAL:
            for part, word in zip(register.parts, words, strict=False):
                self.write_named(part, word)
            return
        first, mask = self.parameters[register], (active,) * is_vector(register)
        for index, word in enumerate(words):
            function: object = Waves.set_vector if mask else Waves.set_scalar
            offset = integers.add(distance, index)
            if distance != 0:
                function, offset = Waves.set_vector_at if mask else Waves.set_scalar_at, integers.whole(offset)
            self._writes.append(_Write(function, (first, offset), integers.wrapped(word, WORD), mask))

    def write_named(self, name: str, word: Whole) -> None:
        self._writes_exec |= _row_of(name) in (EXEC, EXEC + 1)
        is_truth = isinstance(word, integers.Integer) and word.truth is not None
        array = integers.truth(word) if is_truth else integers.wrapped(word, WORD)
        self._writes.append(_Write(Waves.set_scalar, (_row_of(name), 0), array))

    def results(self) -> list[Deferred]:
        """What the routine must work out, in order. A view of a register is copied before a write can change it."""
        writes = self._writes[:1] + [each._replace(value=self._detached(each.value)) for each in self._writes[1:]]
        inputs = [value for each in writes for value in (*each.place, each.value, *each.mask) if type(value) is Node]
        calls = [Node(each.function, (self.waves, *each.place, each.value, *each.mask)) for each in writes]  # type: ignore[arg-type]
        forget = [call(Waves.forget_active, self.waves)] * self._writes_exec
        return [*self.effects, *inputs, *calls, *forget]

    def _detached(self, value: Deferred) -> Deferred:
        is_fresh = type(value) is not Node or isinstance(value.function, np.ufunc)
        return value if is_fresh else call(Waves.detached, self.waves, value)

    def _word(self, is_vector: bool, first: Deferred, index: int) -> Whole:
        if (first, index) not in self._words:
            array = call(Waves.vector if is_vector else Waves.scalar, self.waves, first, index)
            is_bit = first == SCALAR_ROWS["scc"]
            self._words[first, index] = integers.of_bits(array, 1 if is_bit else WORD)
        return self._words[first, index]


def _row_of(name: str) -> int:
    if name not in SCALAR_ROWS:
        raise IsadbError(f"isadb does not know what {name} holds")
    return SCALAR_ROWS[name]


def _column(array: Array, index: int) -> Array:
    return array[:, index : index + 1]

"""What the MODE register does to the floats that a formula reads and writes."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.formulas import Convention
from isa_db.isa.machine import Machine
from isa_db.isa.structures import structure_fields
from isa_db.semantics.binding.context import BYTE
from isa_db.semantics.notation.reals import Real
from isa_db.semantics.notation.types import FloatType, ScalarType

# Where the two bits for a type lie in fp_round and fp_denorm. No other type is ever flushed.
_FIRST_BITS = {"f32": 0, "f16": 2, "f64": 2}


class FloatMode(NamedTuple):
    fp_round: int = 0
    fp_denorm: int = 15
    ieee: bool = True  # without it, minnum and maxnum are min and max
    dx10_clamp: bool = True  # clamp turns a NaN into 0
    fp16_ovfl: bool = False  # a finite result that is too large for f16, fp8 or bf8 becomes the largest
    always_scales: bool = False  # the GPU applies mul: and div: in every mode

    def flushes_source(self, type_: ScalarType, conventions: Collection[Convention]) -> bool:
        return Convention.KEEPS_SOURCE_DENORMALS not in conventions and self._flushes(type_, 0, conventions)

    def flushes_result(self, type_: ScalarType, conventions: Collection[Convention]) -> bool:
        return self._flushes(type_, 1, conventions)

    def scales(self, type_: ScalarType) -> bool:
        """Whether an output modifier has any effect."""
        return self.always_scales or (not self.ieee and self.flushes_result(type_, ()))

    def saturates(self, type_: ScalarType) -> bool:
        return self.fp16_ovfl and type_.name.startswith(("f16", "fp8", "bf8", "e5m3"))

    def limit(self, real: Real, type_: FloatType, conventions: Collection[Convention]) -> Real:
        """What FP16_OVFL makes of a number that is about to be rounded to the type, in a step or for a destination."""
        keeps_infinity = type_.width > BYTE or Convention.KEEPS_INFINITY in conventions
        if not self.saturates(type_) or real.is_nan or (real.is_infinite and keeps_infinity):
            return real
        return real if abs(real).value <= type_.largest.value else replace(type_.largest, is_negative=real.is_negative)

    def require_nearest_even(self, type_: ScalarType, conventions: Collection[Convention]) -> None:
        is_chosen = type_.name in _FIRST_BITS and Convention.IGNORES_MODE not in conventions
        if is_chosen and (self.fp_round >> _FIRST_BITS[type_.name]) & 3:
            raise IsadbError(f"MODE rounds {type_.name} otherwise than to nearest even, which no formula covers")

    def _flushes(self, type_: ScalarType, bit: int, conventions: Collection[Convention]) -> bool:
        if type_.name not in _FIRST_BITS or Convention.IGNORES_MODE in conventions:
            return False
        return not (self.fp_denorm >> (_FIRST_BITS[type_.name] + bit)) & 1


def float_mode(machine: Machine, bits: int) -> FloatMode:
    """From the register. A GPU that lacks one of the switches acts as the default says."""
    fields = structure_fields(machine.catalog, machine.configuration, "mode")
    usual = FloatMode(always_scales=machine.has("gfx12-insts"))
    values = {name: type(value)(fields[name].read(bits)) for name, value in usual._asdict().items() if name in fields}
    return usual._replace(**values)


def usual_mode_bits(machine: Machine) -> int:
    """The MODE of a compute kernel that keeps denormals."""
    fields = structure_fields(machine.catalog, machine.configuration, "mode")
    return sum(int(value) << fields[name].lsb for name, value in FloatMode()._asdict().items() if name in fields)

"""The names of a formula as values that stand for registers, and what an assignment to one writes."""

import ast
import operator
from collections.abc import Mapping
from typing import NamedTuple

from isa_db.codec.instruction import RegisterRange
from isa_db.errors import IsadbError
from isa_db.execution.arrays import floats, integers
from isa_db.execution.arrays.floats import Float, Rounding
from isa_db.execution.arrays.graph import Deferred, call
from isa_db.execution.arrays.integers import DOUBLE, WORD, Whole
from isa_db.execution.compiler import lanes, values
from isa_db.execution.compiler.matrices import Stacked
from isa_db.execution.compiler.registers import RegisterNodes
from isa_db.execution.compiler.values import Arithmetic, Packed, Value, from_bits, whole_number
from isa_db.execution.waves import Waves, is_vector
from isa_db.isa.bits import ones
from isa_db.isa.formulas import Convention
from isa_db.semantics.binding.context import SCC
from isa_db.semantics.binding.destinations import Destination
from isa_db.semantics.binding.mode import FloatMode
from isa_db.semantics.binding.operation import MODE, Operation
from isa_db.semantics.binding.sources import Source
from isa_db.semantics.notation.reals import Real
from isa_db.semantics.notation.types import LANE_BIT, FloatType, FormulaError, IntegerType

PC, LANE = "pc", "lane"
WIDEST_SETTING = 16
"""A descriptor's field of more bits is an address or a size, which is apt to differ from wave to wave."""

_INDEXED = "src0", "src1", "src2", "vdst"  # in the order of the bits of M0 that choose them
_INDEX_WIDTH, _FIRST_CHOICE_BIT = 8, 12


class Setting(NamedTuple):
    """What is the same for all waves that run an instruction together."""

    next_address: int
    mode: int
    float_mode: FloatMode
    indexes_vgprs: bool
    descriptor: int | None = None  # the bits of a buffer descriptor, of which only the narrow fields are right
    variables: Mapping[str, Whole] = {}  # what stands for a constant or a modifier


class Operands:
    """`active` is the lanes that take part: an array, or None when it runs if that is all of them."""

    def __init__(self, operation: Operation, nodes: RegisterNodes, setting: Setting) -> None:
        self._operation = operation
        self._nodes = nodes
        self._setting = setting
        runs_all = operation.is_scalar or Convention.IGNORES_EXEC in operation.conventions
        self.active: Deferred = None if runs_all else call(Waves.active, nodes.waves)
        self.first_source_lane: Whole | None = None  # DPP's
        self._before: dict[str, Value] = {}
        self._stored: dict[str, Value] = {}
        self._words: dict[str, list[Whole]] = {}  # of each destination

    def __contains__(self, name: str) -> bool:
        operation, (owner, _, field) = self._operation, name.partition(".")
        is_own = name in (LANE, PC) or name in operation.sources or name in operation.settings
        return is_own or (owner, field) in operation.fields

    def __getitem__(self, name: str) -> Value:
        owner, _, field = name.partition(".")
        if field:
            lsb, width = self._operation.fields[owner, field]
            known = self._setting.descriptor if owner != MODE and width <= WIDEST_SETTING else None
            return integers.field(whole_number(self[owner]) if known is None else known, lsb, width)
        if name in self._stored:
            return self._stored[name]
        if name == LANE:
            return lanes.numbers(self._nodes.lanes)
        if name in (PC, MODE):
            return self._setting.next_address if name == PC else self._setting.mode
        if name in self._operation.settings:
            setting = self._setting.variables.get(name) or self._operation.settings[name]
            return list(setting) if isinstance(setting, list) else setting
        return self.before(name)

    def __setitem__(self, name: str, value: Value) -> None:
        owner, _, field = name.partition(".")
        if field:
            lsb, width = self._operation.fields[owner, field]
            self[owner] = _inserted(whole_number(self[owner]), whole_number(value), lsb, width)
        elif name in (PC, MODE):
            self._stored[name] = integers.field(whole_number(value), 0, DOUBLE if name == PC else WORD)
        elif name in self._operation.destinations:
            self._stored[name], self._words[name] = self._store(self._operation.destinations[name], value)
        else:
            raise FormulaError(f"it assigns to {name}")

    def before(self, name: str) -> Value:
        if name not in self._before:
            source = self._operation.sources[name]
            self._before[name] = self.read_at(name, self._distance(name, source.register))
        return self._before[name]

    def read_at(self, name: str, distance: Whole) -> Value:
        source = self._operation.sources[name]
        element, length = source.type.element, source.type.length
        words = self._register_words(source, distance)
        if element is LANE_BIT and source.register and source.register.parts != (SCC,):
            return self._nodes.lane_bits(words)
        variable = self._setting.variables.get(name)
        numbers: list[Value] = Packed([variable] if variable else _gathered(source, words), element, length)
        if self._setting.float_mode.flushes_source(element, self._operation.conventions):
            numbers = [self._arithmetic.apply("flush", number) for number in numbers]
        return numbers if length > 1 else numbers[0]

    def write_at(self, name: str, distance: Whole, value: Value) -> None:
        source = self._operation.sources[name]
        if source.register is None:
            raise FormulaError(f"it assigns to {name}, which is no register")
        parts = [
            (self._arithmetic.to_bits(each, source.type.element), source.type.element.width)
            for each in values.listed(value)
        ]
        self._nodes.write(source.register, integers.regroup(parts, WORD, source.register.count), self.active, distance)

    def commit(self) -> None:
        """Only the last assignment to each name reaches the wave."""
        nodes = self._nodes
        for name, words in self._words.items():
            if register := self._operation.destinations[name].register:
                nodes.write(register, words, self.active, self._distance(name, register))
        if PC in self._stored:
            nodes.effects.append(call(Waves.jump, nodes.waves, integers.wrapped(self._stored[PC], DOUBLE)))
        if MODE in self._stored:
            nodes.effects.append(call(Waves.set_mode, nodes.waves, integers.wrapped(self._stored[MODE], WORD)))

    @property
    def _arithmetic(self) -> Arithmetic:
        return Arithmetic(Rounding(lambda: self.active))

    def _distance(self, name: str, register: RegisterRange | None) -> Whole:
        """What GFX8's and GFX9's mode of indexing adds to a VGPR's number."""
        if register and register.is_indexed:
            raise IsadbError(f"no formula says which register {register.text} is here")
        if not (self._setting.indexes_vgprs and name in _INDEXED and register and is_vector(register)):
            return 0
        (m0,) = self._nodes.named("m0")
        is_chosen = integers.field(m0, _FIRST_CHOICE_BIT + _INDEXED.index(name), 1)
        return integers.multiply(is_chosen, integers.field(m0, 0, _INDEX_WIDTH))

    def _register_words(self, source: Source, distance: Whole) -> list[Whole]:
        words = self._nodes.words(source.register, distance) if source.register else []
        if source.name != "src0" or (lane := self.first_source_lane) is None:
            return words
        is_lent = integers.compare(operator.ge, lane, 0)
        return [integers.select(is_lent, lanes.from_lane(word, integers.greatest_of(lane, 0)), 0) for word in words]

    def _store(self, destination: Destination, value: Value) -> tuple[Value, list[Whole]]:
        """What later steps see, and the words of the register."""
        type_, register = destination.type, destination.register
        if isinstance(value, Stacked):
            elements = value.split(self._bits(destination, value.whole))
        else:
            numbers = value if isinstance(value, list) else [value] * type_.length
            elements = [self._bits(destination, number) for number in numbers]
        if len(elements) != type_.length:
            raise FormulaError(f"{len(elements)} values do not make an operand of type {type_}")
        seen = [from_bits(bits, type_.element) for bits in elements]
        if register is None:
            words = []
        elif type_.element is LANE_BIT and register.parts != (SCC,):
            words = self._nodes.mask_words(elements[0], self.active)
        else:
            words = self._placed(destination, register, elements)
        return (seen if len(seen) > 1 else seen[0]), words

    def _placed(self, destination: Destination, register: RegisterRange, elements: list[Whole]) -> list[Whole]:
        lsb, width = destination.selection
        parts = [(bits, destination.type.element.width) for bits in elements]
        if lsb == 0 and width % WORD == 0 and not register.half:
            return integers.regroup(parts, WORD, register.count)
        (part,) = integers.regroup(parts, width, 1)
        whole = integers.shift_left(integers.signed(part, width) if destination.extends_sign else part, lsb)
        if destination.keeps_rest or register.half:
            old = self._nodes.words(register, self._distance(destination.name, register))
            (rest,) = integers.regroup(((word, WORD) for word in old), WORD * register.count, 1)
            whole = _inserted(rest, part, lsb, width)
        return [integers.field(whole, WORD * index, WORD) for index in range(register.count)]

    def _bits(self, destination: Destination, number: Value) -> Whole:
        """Rounded, then flushed, scaled and clamped."""
        element, mode, arithmetic = destination.type.element, self._setting.float_mode, self._arithmetic
        if isinstance(element, IntegerType):
            is_saturated = destination.clamps and not element.is_plain_bits
            return arithmetic.to_bits(arithmetic.saturate(number, element) if is_saturated else number, element)
        conventions = self._operation.conventions
        mode.require_nearest_even(element, conventions)
        result = self._rounded(number, element)
        if mode.flushes_result(element, conventions):
            result = floats.flush(result)
        if destination.factor != 1 and mode.scales(element):
            scaled = arithmetic.apply(ast.Mult, from_bits(result.bits, element), Real.of(destination.factor))
            result = self._rounded(scaled, element)
            # An output modifier gives neither denormals nor -0.
            result = Float(integers.select(floats.exponent(result), result.bits, 0), element)
        return values.clamped(result.bits, element, mode.dx10_clamp) if destination.clamps else result.bits

    def _rounded(self, number: Value, type_: FloatType) -> Float:
        number = self._arithmetic.limit(number, type_, self._setting.float_mode, self._operation.conventions)
        return Float(self._arithmetic.to_bits(number, type_), type_)


def _inserted(whole: Whole, part: Whole, lsb: int, width: int) -> Whole:
    rest = integers.bit_and(whole, ones(integers.bounds(whole)[1].bit_length()) & ~(ones(width) << lsb))
    return integers.bit_or(rest, integers.shift_left(integers.field(part, 0, width), lsb))


def _gathered(source: Source, words: list[Whole]) -> list[Whole]:
    """The bits that the formula sees, in words."""
    count = -(-source.type.width // WORD)
    if source.register is None:
        return integers.regroup([(source.constant, source.type.width)], WORD, count)
    parts = []
    for lsb, width in source.pieces:
        for start in range(lsb - lsb % WORD, lsb + width, WORD):
            low, high = max(start, lsb), min(start + WORD, lsb + width)
            word = words[start // WORD] if start // WORD < len(words) else 0
            parts.append((integers.field(word, low - start, high - low), high - low))
    if source.extends_sign:
        width = sum(size for _, size in parts)
        parts = [(integers.signed(integers.regroup(parts, width, 1)[0], width), source.type.width)]
    gathered = integers.regroup(parts, WORD, count)
    if not (source.cleared or source.flipped):
        return gathered
    kept, flipped = (
        integers.regroup([(bits, WORD * count)], WORD, count) for bits in (~source.cleared, source.flipped)
    )
    return list(map(integers.bit_xor, map(integers.bit_and, gathered, kept), flipped))

"""One lane's operands, by the names that the formula has for them."""

from isa_db.codec.instruction import RegisterRange
from isa_db.codec.registers import register_text
from isa_db.codec.settings import Selection
from isa_db.errors import IsadbError
from isa_db.isa.bits import ones, signed
from isa_db.semantics.binding.context import HALF, SCC, WORD, half_lsb
from isa_db.semantics.binding.destinations import Destination
from isa_db.semantics.binding.operation import MODE, Operation
from isa_db.semantics.binding.sources import Source
from isa_db.semantics.notation import reals
from isa_db.semantics.notation.functions import flush
from isa_db.semantics.notation.interpreter import Value
from isa_db.semantics.notation.reals import Number, Real
from isa_db.semantics.notation.types import LANE_BIT, FormulaError, IntegerType, OperandType, integer
from isa_db.semantics.wave.given import LANE
from isa_db.semantics.wave.registers import bits_of
from isa_db.semantics.wave.surroundings import PC, Passed, Surroundings

_MOST_REGISTERS = 1024


class LaneOperands:
    """Registers are read as they were given, so that no lane sees what another writes."""

    def __init__(self, operation: Operation, surroundings: Surroundings, lane: int | None) -> None:
        self._operation = operation
        self._surroundings = surroundings
        self._lane = lane
        self._first_source_lane = lane or 0
        self.read: dict[str, Passed] = {}
        self.written: dict[str, Passed] = {}

    def __contains__(self, name: str) -> bool:
        operation, (owner, _, field) = self._operation, name.partition(".")
        return name in (LANE, PC, *operation.sources, *operation.settings) or (owner, field) in operation.fields

    def __getitem__(self, name: str) -> Value:
        owner, _, field = name.partition(".")
        if field:
            lsb, width = self._operation.fields[owner, field]
            return (integer(self[owner]) >> lsb) & ones(width)
        if name == LANE:
            return self.lane
        if name in self._operation.settings:
            setting = self._operation.settings[name]
            return setting if isinstance(setting, int) else list(setting)
        if name in (PC, MODE):
            return self._surroundings.state(name)
        return value_of(self.written.get(name) or self.before(name))

    def __setitem__(self, name: str, value: Value) -> None:
        owner, _, field = name.partition(".")
        if field:
            lsb, width = self._operation.fields[owner, field]
            self[owner] = (integer(self[owner]) & ~(ones(width) << lsb)) | ((integer(value) & ones(width)) << lsb)
        elif name in (PC, MODE):
            self._surroundings.set_state(name, integer(value))
        elif name in self._operation.destinations:
            self.written[name] = self._write(self._operation.destinations[name], value)
        else:
            raise FormulaError(f"it assigns to {name}")

    @property
    def lane(self) -> int:
        if self._lane is None:
            raise IsadbError(f"the result differs from lane to lane, so name one: {LANE}=NUMBER, or {LANE}=all")
        return self._lane

    def read_sources(self, first_source_lane: int | None) -> None:
        """At once, so that one that is not given is always an error. DPP takes src0 from another lane, or as 0."""
        operation = self._operation
        self._first_source_lane = self._first_source_lane if first_source_lane is None else first_source_lane
        for name, source in operation.sources.items():
            is_indexed = source.register is not None and source.register.is_indexed
            if not is_indexed and name not in (MODE, "m0", *operation.destinations):
                self.read[name] = self._read(source, self._lane_of(name))

    def before(self, name: str) -> Passed:
        """An operand as it was before the instruction."""
        if name not in self.read:
            self.read[name] = self._read(self._operation.sources[name], self._lane or 0)
        return self.read[name]

    def read_at(self, name: str, distance: int) -> Value:
        source = self._operation.sources[name]
        register = _moved(source.register, distance)
        self.read[name] = self._read(source._replace(register=register, text=register.text), self._lane_of(name))
        return value_of(self.read[name])

    def write_at(self, name: str, distance: int, value: Value) -> None:
        source = self._operation.sources[name]
        register = _moved(source.register, distance)
        whole = Selection(0, source.type.width)
        self.written[name] = self._write(Destination(name, register.text, source.type, register, whole), value)

    def _lane_of(self, name: str) -> int:
        return self._first_source_lane if name == "src0" else self._lane or 0

    def _read(self, source: Source, lane: int) -> Passed:
        register, type_ = source.register, source.type
        if register is None:
            bits = source.constant
        elif register.is_indexed:
            raise IsadbError(f"no formula says which register {register.text} is here")
        else:
            shift = lane if type_.element is LANE_BIT and register.parts != (SCC,) else 0

            def fetch(piece: Selection) -> int:
                wanted = bits_of(register.parts, piece.lsb + shift, piece.width)
                return self._surroundings.given.registers(lane).read(register.text, wanted, type_.element)

            bits = source.gather(fetch if lane >= 0 else lambda piece: 0)
        numbers = type_.unpack(bits)
        if self._surroundings.float_mode.flushes_source(type_.element, self._operation.conventions):
            numbers = [flush(Real.of(number)) for number in numbers]
        return Passed(source.name, source.text, type_, numbers, bits, type_.width, self._own_lane(register, type_))

    def _write(self, destination: Destination, value: Value) -> Passed:
        name, text, type_, register, (lsb, width) = destination[:5]
        numbers = value if isinstance(value, list) else [value] * type_.length
        stored = type_.pack([self._finish(destination, number) for number in numbers])
        if register is None:
            return Passed(name, "", type_, type_.unpack(stored), stored, width)
        whole = HALF if register.half else 1 if register.parts == (SCC,) else WORD * register.count
        lsb += (self._lane or 0) if type_.element is LANE_BIT and whole > 1 else 0
        part = signed(stored, width) if destination.extends_sign else stored & ones(width)
        bits = part << (lsb - half_lsb(register))
        if destination.keeps_rest and width < whole:
            registers = self._surroundings.given.registers(self._lane or 0)
            bits |= registers.read_to_keep(text, bits_of(register.parts, lsb, width), type_) & ~(ones(width) << lsb)
        return Passed(
            name, text, type_, type_.unpack(stored), bits & ones(whole), whole, self._own_lane(register, type_)
        )

    def _own_lane(self, register: RegisterRange | None, type_: OperandType) -> int | None:
        is_own = register and (register.file in ("v", "a") or (type_.element is LANE_BIT and register.parts != (SCC,)))
        return self._lane if is_own else None

    def _finish(self, destination: Destination, number: Number) -> Number:
        element, mode = destination.type.element, self._surroundings.float_mode
        if isinstance(element, IntegerType):
            return element.saturate(number) if destination.clamps and not element.is_plain_bits else number
        conventions, real = self._operation.conventions, Real.of(number)
        mode.require_nearest_even(element, conventions)
        if mode.flushes_result(element, conventions):
            real = flush(element.decode(element.encode(mode.limit(real, element, conventions))))
        if destination.factor != 1 and self._surroundings.scales(element):
            # An output modifier gives neither denormals nor -0.
            scaled = reals.multiply(
                element.convert(mode.limit(real, element, conventions)), Real.of(destination.factor)
            )
            real = flush(element.convert(mode.limit(scaled, element, conventions)))
            real = real or abs(real)
        if not destination.clamps or (real.is_nan and not mode.dx10_clamp):
            return mode.limit(real, element, conventions)
        return 0 if real.is_nan or real.is_negative else min(real, Real.of(1), key=reals.rank)


def value_of(passed: Passed) -> Value:
    return passed.numbers if len(passed.numbers) > 1 else passed.numbers[0]


def _moved(register: RegisterRange | None, distance: int) -> RegisterRange:
    if register is None or not register.is_indexed or not 0 <= register.first + distance < _MOST_REGISTERS:
        raise IsadbError("the index leads to no register")
    first, bank = register.first + distance, register.file.value
    parts = tuple(f"{bank}{first + index}" for index in range(register.count))
    return RegisterRange(register_text(bank, first, register.count), register.file, first, register.count, None, parts)

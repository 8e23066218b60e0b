"""The values that a user gives: to registers, for all lanes or for each, and to memory."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from isa_db.codec.accesses import special_register
from isa_db.codec.reader import Reader, SymbolScope
from isa_db.codec.registers import read_register
from isa_db.errors import EncodeError, IsadbError
from isa_db.isa.bits import fits, ones
from isa_db.isa.machine import Machine
from isa_db.isa.structures import structures
from isa_db.semantics.binding.context import BYTE, HALF, WORD
from isa_db.semantics.notation.interpreter import Value, run
from isa_db.semantics.notation.reals import INFINITY, NAN, Real
from isa_db.semantics.notation.syntax import parse
from isa_db.semantics.notation.types import FLOAT_TYPES, FormulaError
from isa_db.semantics.wave.registers import Bit, Registers, bits_of

LANE = "lane"

_INTEGER = re.compile(r"[-+]?(0x[0-9a-f_]{1,300}|0b[01_]{1,1200}|[0-9][0-9_]{0,320})")
_DECIMAL = re.compile(r"[-+]?(?=.*[.e])([0-9]{1,1100}\.?[0-9]{0,1100}|\.[0-9]{1,1100})(e[-+]?[0-9]{1,3})?")
_HEXADECIMAL = re.compile(r"[-+]?0x[01]\.?[0-9a-f]{0,13}p[-+]?[0-9]{1,4}")  # as C's %a prints a double
_NAMED_FLOATS = {"inf": INFINITY, "nan": abs(NAN)}
_PLACE = re.compile(r"(memory|lds|scratch)\[\s*(\w{1,20})\s*\]")
_ADDRESS_BITS = 64

Given = int | float | str | bytes | Sequence[int | float | str]
_Parsed = int | list[Real]


class GivenValues:
    def __init__(self, machine: Machine, values: Iterable[tuple[str, Given]]) -> None:
        self._machine = machine
        self._entries: list[tuple[str, list[Bit], list[_Parsed]]] = []  # with one value, or one for each lane
        self._lanes: dict[int, Registers] = {}
        self.lane: int | None = None
        self.differs_by_lane = False
        self.memory: dict[tuple[str, int], int] = {}  # bytes, by their space and address
        self.state: dict[str, int] = {}  # pc, clock and the hardware registers
        self.warnings: list[str] = []
        for name, given in values:
            self._give(name.strip().lower(), given)
        self.registers(self.lane or 0)

    def has(self, part: str) -> bool:
        return any(bits[0][0] == part for _, bits, _ in self._entries)

    def add(self, name: str, bits: list[Bit], values: Sequence[_Parsed]) -> None:
        """One value, or one for each lane."""
        self.differs_by_lane |= len(values) > 1
        self._entries.append((name, bits, list(values)))
        self._lanes.clear()

    def registers(self, lane: int) -> Registers:
        lane *= self.differs_by_lane
        if lane not in self._lanes:
            self._lanes[lane] = Registers(self.warnings)
            for name, bits, values in self._entries:
                self._lanes[lane].give(name, bits, values[lane % len(values)])
        return self._lanes[lane]

    def _give(self, name: str, given: Given) -> None:
        machine = self._machine
        if name == LANE:
            self._choose_lane(given)
        elif place := _PLACE.fullmatch(name):
            start = _number(name, place[2], _ADDRESS_BITS)
            self.memory |= {(place[1], start + index): byte for index, byte in enumerate(_bytes(name, given))}
        elif name in ("pc", "clock"):
            self.state[name] = _number(name, given, _ADDRESS_BITS)
        elif not re.match(r"[vsa][\d\[]", name) and self._is_hardware_register(name):
            self.state[name] = _number(name, given, WORD)
        else:
            bits, values = _bits_of_name(machine, name), _lane_values(name, given, machine.wave)
            if len(values) > 1 and not re.fullmatch(r"[va]\d+", bits[0][0]):
                raise IsadbError(f"{name} has one value for the whole wave, and only a VGPR has one for each lane")
            self.add(name, bits, values)

    def _is_hardware_register(self, name: str) -> bool:
        found = structures(self._machine.catalog, self._machine.configuration).get(name)
        return found is not None and found.number is not None

    def _choose_lane(self, given: Given) -> None:
        if str(given).strip().lower() == "all":
            self.differs_by_lane = True
            return
        lane = _read_value(LANE, given)
        if not isinstance(lane, int) or not 0 <= lane < self._machine.wave:
            raise IsadbError(f"{LANE} must be from 0 to {self._machine.wave - 1}, or all")
        self.lane = lane


def _items(given: Given) -> Sequence[int | float | str]:
    if isinstance(given, str):
        return given.strip().removeprefix("[").removesuffix("]").split(",")
    return list(given) if isinstance(given, Iterable) else [given]


def _lane_values(name: str, given: Given, wave: int) -> list[_Parsed]:
    """One value for all lanes, or one for each. A packed operand may take several floats for each."""
    if isinstance(given, str) and LANE in given.lower():
        return [_of_lane(name, given, lane) for lane in range(wave)]
    items = _items(given)
    count, rest = divmod(len(items), wave)
    if count and not rest:
        shares = (items[lane * count : (lane + 1) * count] for lane in range(wave))
        return [_read_value(name, share[0] if count == 1 else ",".join(map(str, share))) for share in shares]
    if len(items) != 1 and all(_INTEGER.fullmatch(str(item).strip().lower()) for item in items):
        raise IsadbError(f"{name} has {len(items)} values; give one, or one for each of the {wave} lanes")
    return [_read_value(name, items[0] if len(items) == 1 else ",".join(map(str, items)))]


def _of_lane(name: str, expression: str, lane: int) -> _Parsed:
    names: dict[str, Value] = {LANE: lane, "value": 0}
    try:
        run(parse(f"value = {expression.strip().lower()}"), names)
    except FormulaError as error:
        raise IsadbError(f"{expression[:40]!r} is no value for {name}: {error}") from None
    value = names["value"]
    return int(value) if isinstance(value, int) else list(map(Real.of, value if isinstance(value, list) else [value]))


def _number(name: str, given: Given, width: int) -> int:
    value = _read_value(name, given)
    if not isinstance(value, int) or not fits(value, width):
        raise IsadbError(f"{name} needs an integer of at most {width} bits")
    return value & ones(width)


def _bytes(name: str, given: Given) -> bytes:
    """Of 32-bit words, where a float is an f32."""
    if isinstance(given, bytes):
        return given
    values = (_read_value(name, item) for item in _items(given))
    words = (
        _number(name, each, WORD) if isinstance(each, int) else FLOAT_TYPES["f32"].encode(each[0]) for each in values
    )
    return b"".join(word.to_bytes(WORD // BYTE, "little") for word in words)


def _bits_of_name(machine: Machine, name: str) -> list[Bit]:
    reader = Reader(name, SymbolScope(machine, {}))
    try:
        register = read_register(reader)
        reader.finish()
    except EncodeError as error:
        raise IsadbError(f"{name[:40]!r} is no register of {machine.name}: {error.message}") from None
    numbered = [f"{register.bank}{register.first + index}" for index in range(register.words)]
    parts = numbered if register.bank else special_register(register.text).parts
    if not parts:
        raise IsadbError(f"{name} cannot be given a value")
    half = register.text.partition(".")[2]
    return bits_of(parts, HALF * (half == "h"), HALF if half else WORD * len(parts))


def _read_value(name: str, given: Given) -> _Parsed:
    if isinstance(given, int | float):
        return [Real.of(given)] if isinstance(given, float) else given
    given = str(given)
    text = given.strip().lower()
    try:
        if _INTEGER.fullmatch(text):
            return int(text, 0)
        return [_read_float(each.strip()) for each in text.split(",")]
    except (ValueError, OverflowError):
        expected = "bits such as 42, -1 or 0xff, or a float such as 1.5, 1e-3, inf or nan"
        raise IsadbError(f"{given[:40]!r} is no value for {name[:40]}; give {expected}") from None


def _read_float(text: str) -> Real:
    unsigned = text[1:] if text.startswith(("-", "+")) else text
    if _HEXADECIMAL.fullmatch(text):
        return Real.of(float.fromhex(text))
    if unsigned not in _NAMED_FLOATS and not _DECIMAL.fullmatch(text):
        raise ValueError(text)
    size = _NAMED_FLOATS.get(unsigned) or Real.of(Fraction(unsigned))
    return -size if text.startswith("-") else size

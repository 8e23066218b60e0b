"""Named bits and named numbers that follow the operands."""

from collections.abc import Iterable

from isa_db.codec.operands.piece import InvalidBitsError, IsAllowed, Keyed, Piece, Placed, Site, listed, one_of
from isa_db.codec.reader import Reader, SymbolScope
from isa_db.codec.settings import Setting, zero_by_default
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError
from isa_db.isa.facts import Fact


def _lacks_flag(site: Site) -> bool:
    """Whether the GPU lacks a named bit that its match rows offer."""
    gpu = site.subject.gpu
    match site.assembler_class.keyword:
        case "a16":
            return not gpu.has("a16")
        case "d16":
            return not gpu.has("gfx8-insts")
        case "gds":
            return not gpu.has("gds")
        case "clamp":
            return "IntClamp" in site.subject.flags and not gpu.has("int-clamp-insts")
    return False


class NamedBit(Piece, kind="flag"):
    """Written as its name, or as "no" and its name."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.is_lacking = _lacks_flag(site)
        # A ray's a16 is no field: each value has records of its own.
        facts = site.subject.facts
        self.forced = Fact.A16 in facts if self.keyword == "a16" and Fact.BVH in facts else None
        self.default = None if self.forced else 0

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if self.forced is not None:
            return 0 if term.text == (self.keyword if self.forced else f"no{self.keyword}") else None
        if term.text == f"no{self.keyword}":
            return 0
        if term.text != self.keyword:
            return None
        if self.is_lacking:
            raise EncodeError(f"{self.gpu.name} has no {self.keyword} modifier for this instruction")
        return self.put(1)

    def show(self, word: int) -> str:
        return self.keyword if word & self.mask or self.forced else ""

    def settings(self, word: int) -> dict[str, Setting]:
        return {self.keyword: zero_by_default(int(bool(word & self.mask or self.forced)))}

    def admits(self) -> str:
        return self.keyword if (self.mask or self.forced) and not self.is_lacking else ""

    def samples(self, position: int) -> Iterable[str]:
        return ["", self.keyword] if self.keyword in ("tfe", "a16", "d16") else [""]


class Integer(Keyed, kind="integer"):
    """Left out when it is zero."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.low, self.high = 0, self.bits.held

    def read(self, reader: Reader) -> int | Placed:
        return self.put(reader.integer_in(self.low, self.high, self.keyword))

    def number(self, word: int) -> int:
        return self.bits.get(word)

    def show(self, word: int) -> str:
        return f"{self.keyword}:{value}" if (value := self.number(word)) else ""

    def reads_back(self, word: int, text: str) -> bool:
        return self.low <= self.number(word) <= self.high

    def settings(self, word: int) -> dict[str, Setting]:
        return {self.keyword: Setting(self.number(word), word & self.mask == self.default)}

    def admits(self) -> str:
        return f"{self.keyword}:{self.low}..{min(self.high, self.bits.held)}" if self.high else ""

    def samples(self, position: int) -> Iterable[str]:
        return ["", "cbsz:2", "cbsz:4"] if self.keyword == "cbsz" else [""]


class WaitCount(Integer, kind="wait_count"):
    def show(self, word: int) -> str:
        return f"{self.keyword}:{self.number(word)}"


class IndexKey(Integer, kind="index_key"):
    pass


class TruthTable(Integer, kind="truth_table"):
    def show(self, word: int) -> str:
        value = self.number(word)
        return f"{self.keyword}:{value:#x}" if value > 10 else super().show(word)


class LanePattern(Integer, kind="lane_pattern"):
    """blgp, whose bits negate the sources of a 64-bit matrix product instead."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.negates = Fact.NEGATES_BY_BLGP in site.subject.facts
        self.keyword = "neg" if self.negates else self.keyword

    def read(self, reader: Reader) -> int | Placed:
        if not self.negates:
            return super().read(reader)
        return self.put(sum(bit << index for index, bit in enumerate(reader.integers(1, 3, 1, "neg"))))

    def show(self, word: int) -> str:
        if self.negates and (value := self.number(word)):
            return f"neg:{listed((value >> index) & 1 for index in range(3))}"
        return super().show(word)

    def settings(self, word: int) -> dict[str, Setting]:
        value = self.number(word)
        entries = tuple((value >> index) & 1 for index in range(3)) if self.negates else ()
        return {self.keyword: Setting(value, not value, entries=entries)}

    def admits(self) -> str:
        return "neg:[a,b,c], each 0 or 1" if self.negates else super().admits()

    def samples(self, position: int) -> Iterable[str]:
        return ["", "blgp:2", "blgp:4"]


class OutputScale(Piece, kind="output_scale"):
    is_exact = True
    _TEXTS = ("", "mul:2", "mul:4", "div:2")
    _FRACTIONS = ((1, 1), (2, 1), (4, 1), (1, 2))

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if term.key not in ("mul", "div") or not term.argument:
            return None
        factor = term.read_argument(scope).integer()
        if factor != 1 and f"{term.key}:{factor}" not in self._TEXTS:
            raise EncodeError(f"the result can be scaled only by {self.admits()}")
        return 0 if factor == 1 else self.put(self._TEXTS.index(f"{term.key}:{factor}"))

    def show(self, word: int) -> str:
        return self._TEXTS[self.bits.get(word)]

    def settings(self, word: int) -> dict[str, Setting]:
        factor, divisor = self._FRACTIONS[self.bits.get(word)]
        return {"mul": Setting(factor, factor == 1), "div": Setting(divisor, divisor == 1)}

    def admits(self) -> str:
        return one_of(self._TEXTS[1:])


class Choice(Keyed, kind="choice"):
    """One of a few names, or its number. Left out when it is the first."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.kind = self.keyword.replace("_a_", "_").replace("_b_", "_")

    def read(self, reader: Reader) -> int | Placed:
        return self.put(reader.symbol_or_integer(self.kind, self.keyword, len(self.gpu.names[self.kind].values) - 1))

    def show(self, word: int) -> str:
        return self.spell(value) if (value := self.bits.get(word)) else ""

    def spell(self, value: int) -> str:
        if name := self.gpu.names[self.kind].name(value):
            return f"{self.keyword}:{name}"
        raise InvalidBitsError(f"{self.keyword} {value} is reserved", f"{self.keyword}:{value}")

    def settings(self, word: int) -> dict[str, Setting]:
        value = self.bits.get(word)
        return {self.keyword: Setting(value, word & self.mask == self.default, self.gpu.names[self.kind].name(value))}

    def admits(self) -> str:
        return f"{self.keyword}:{one_of(self.gpu.names[self.kind].values)}"

    def samples(self, position: int) -> Iterable[str]:
        return ["", self.spell(2), self.spell(4)] if self.kind == "matrix_fmt" else [""]


class Selector(Choice, kind="selector"):
    """An SDWA choice. It is always printed, and the last name is its default."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.kind = "selector" if self.keyword.endswith("_sel") else self.keyword
        self.default = self.bits.put(max(self.gpu.names[self.kind].values.values(), default=0))

    def show(self, word: int) -> str:
        return self.spell(self.bits.get(word))

    def offer(self, is_allowed: IsAllowed) -> str:
        names = (name for name, value in self.gpu.names[self.kind].values.items() if is_allowed(value))
        return f"{self.keyword}:{one_of(names)}"

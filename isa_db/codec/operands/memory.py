"""Offsets, cache policies and buffer formats."""

from collections.abc import Iterable

from isa_db.codec.bits import signed
from isa_db.codec.operands.modifiers import Integer
from isa_db.codec.operands.piece import Piece, Placed, Site, one_of, plain_integer
from isa_db.codec.reader import Reader, Scope
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError


class Offset(Integer, kind="offset"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.width = self.bits.held.bit_length()
        self.is_signed = site.subject.format == "VBUFFER"
        # LLVM takes 16 bits even where a buffer instruction has 12.
        self.high = self.bits.held >> 1 if self.is_signed else 0xFFFF

    def number(self, word: int) -> int:
        return signed(self.bits.get(word), self.width) if self.is_signed else self.bits.get(word)


class FlatOffset(Offset, kind="flat_offset"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.is_signed = site.subject.has_any("FlatGlobal", "FlatScratch") or self.gpu.generation >= 12
        self.width = {10: 12, 12: 24}.get(self.gpu.generation, 13)
        self.high = (1 << self.width - 1) - 1 if self.gpu.has("flat-inst-offsets") else 0
        self.low = -self.high - 1 if self.is_signed else 0

    def place(self, term: Term, scope: Scope) -> int | Placed | None:
        if term.key == "inst_offset" and term.argument:
            return self.read(term.read_argument(scope))
        return super().place(term, scope)


class ScalarOffset(Piece, kind="scalar_offset"):
    """A bare number, or offset:N after a register."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        generation, is_buffer = self.gpu.generation, "scalar_buffer" in site.subject.facts
        self.width = 8 if generation < 8 else 20 if generation == 8 else 21 if generation < 12 else 24
        self.is_signed = generation > 8
        self.high = (1 << self.width - self.is_signed) - 1
        self.low = -self.high - 1 if self.is_signed and not is_buffer else 0

    def place(self, term: Term, scope: Scope) -> int | Placed | None:
        if self.keyword:
            value = term.read_argument(scope).integer() if term.key == self.keyword and term.argument else None
        else:
            value = plain_integer(term, scope)
        if value is not None and not self.low <= value <= self.high:
            raise EncodeError(f"the offset must be in {self.low:#x}..{self.high:#x}, not {value:#x}")
        return None if value is None else self.bits.put(value)

    def number(self, word: int) -> int:
        value = self.bits.get(word) & (1 << self.width) - 1
        return signed(value, self.width) if self.is_signed else value

    def show(self, word: int) -> str:
        return f"offset:{self.number(word):#x}" if self.keyword else hex(self.number(word))

    def reads_back(self, word: int, text: str) -> bool:
        return self.low <= (value := self.number(word)) and self.bits.put(value) == word & self.mask

    def admits(self) -> str:
        return f"{'offset:' if self.keyword else 'an offset in '}{self.low:#x}..{self.high:#x}"

    def samples(self, position: int) -> Iterable[str]:
        return [self.show(self.bits.put(self.low + 16 if self.low > 0 else 16))]


class ScalarLiteralOffset(ScalarOffset, kind="scalar_literal_offset"):
    """GFX7's offset that is too large for the first word."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.low, self.width, self.high = 0x100, 32, 0xFFFFFFFF


_RETURN = 1  # glc, or the bit of a temporal hint that makes an atomic return the old value
_HINT = 0b111
_SCOPE_LSB = 3
_DEVICE_SCOPE, _SYSTEM_SCOPE = 2, 3
_BYPASS = 3
_CASCADE = 4
_TWO_LEVEL_HINTS = range(4, 7)


class CachePolicy(Piece, kind="cache_policy"):
    """Named bits such as glc, in any order; from GFX12 on, th and scope."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        subject = site.subject
        self.is_scalar = "SMRD" in subject.flags
        self.kind = "scalar_cache_policy" if self.is_scalar else "cache_policy"
        is_atomic = subject.has_any("IsAtomicRet", "IsAtomicNoRet")
        is_store = "MayStore" in subject.flags and ("MayLoad" not in subject.flags or "hints_as_store" in subject.facts)
        self.hints = "atomic_hint" if is_atomic else "store_hint" if is_store else "load_hint"
        # Whether the instruction must, or must not, ask for the old value. An image atomic does either.
        self.returns = "IsAtomicRet" in subject.flags if is_atomic and "image" not in subject.facts else None
        self.default = None if self.returns else 0
        self.is_lenient = self.gpu.generation >= 12 and "FLAT" in subject.flags
        self.scales_offset = "scale_offset" in self.gpu.names[self.kind].values and _can_scale_offset(site)

    def place(self, term: Term, scope: Scope) -> int | Placed | None:
        settings: dict[str, int] = {}
        for member in term.members or (term,):
            name = member.key or member.text.removeprefix("no")
            try:
                value = self._read_member(member, name, scope)
            except EncodeError as error:
                raise EncodeError(error.message, error.column + member.start - term.start) from None
            if value is None:
                return None
            if name in settings:
                raise EncodeError(f"{name} is given twice", 1 + member.start - term.start)
            settings[name] = value
        value = sum(settings.values())
        if self.returns is False and value & _RETURN and self.is_lenient:
            return Placed(self.bits.put(value), warning="this hint makes the atomic return the old value, into v0")
        if problem := self._why_wrong(value, "BYPASS" in term.text):
            raise EncodeError(problem)
        return self.put(value & ~_RETURN if self.returns and not self.bits.held & _RETURN else value)

    def _read_member(self, member: Term, name: str, scope: Scope) -> int | None:
        gpu = self.gpu
        if member.argument:
            if name not in ("th", "scope"):
                return None
            if gpu.generation < 12:
                raise EncodeError(f"{gpu.name} has no {name}; its cache policy is {self.admits()}")
            reader = member.read_argument(scope)
            if name == "scope":
                return reader.symbol_or_integer("scope", "scope", _SYSTEM_SCOPE) << _SCOPE_LSB
            if reader.peek_name() == "TH_DEFAULT" or reader.peek_name() in _REGULAR_HINTS:
                return 0
            return reader.symbol(self.hints, f"{self.hints.removesuffix('_hint')} hint")
        bits = gpu.names[self.kind].values
        if name in bits and (name != "scale_offset" or self.scales_offset):
            return bits[name] if member.text == name else 0
        if gpu.knows_symbol("cache_policy", name):
            raise EncodeError(
                f"this instruction has no {name} on {gpu.name}; it has {self.admits() or 'no cache policy'}"
            )
        return None

    def _why_wrong(self, value: int, says_bypass: bool) -> str | None:
        if self.returns is not None and self.returns != bool(value & _RETURN):
            return f"this form of the atomic {'needs' if self.returns else 'cannot have'} {self._return_text()}"
        if self.gpu.generation < 12:
            return None
        hint, is_system = value & _HINT, value >> _SCOPE_LSB & 3 == _SYSTEM_SCOPE
        if self.is_scalar and hint in _TWO_LEVEL_HINTS:
            return "a scalar load has no hint for the far cache"
        if hint == _BYPASS and is_system and self.hints == "atomic_hint":
            return "LLVM takes no TH_ATOMIC_NT_RETURN with SCOPE_SYS, where the same bits mean BYPASS"
        if hint == _BYPASS and says_bypass != is_system:
            return "the hint BYPASS goes with SCOPE_SYS, and LU and WB with the other scopes"
        return None

    def _return_text(self) -> str:
        return "th:TH_ATOMIC_RETURN" if self.gpu.generation >= 12 else self.gpu.names[self.kind].name(_RETURN) or "glc"

    def show(self, word: int) -> str:
        value = self.bits.get(word) | bool(self.returns)
        names = [name for name, bit in self.gpu.names[self.kind].values.items() if value & bit]
        if self.gpu.generation < 12:
            return " ".join(sorted(names, key=self.gpu.names[self.kind].values.__getitem__))
        hint, scope = value & _HINT, value >> _SCOPE_LSB & 3
        texts = [name for name in names if name == "scale_offset"]
        texts += [f"th:{self._hint_name(hint, scope)}"] if hint else []
        texts += [f"scope:{self.gpu.names['scope'].name(scope)}"] if scope else []
        return " ".join(texts + [name for name in names if name != "scale_offset"])

    def _hint_name(self, hint: int, scope: int) -> str:
        is_cascade = self.hints == "atomic_hint" and hint & _CASCADE
        if is_cascade and scope < _DEVICE_SCOPE:
            return hex(hint)
        names = self.gpu.names[self.hints].printed.get(hint & ~_RETURN if is_cascade else hint, [hex(hint)])
        return next((name for name in names if name.endswith("BYPASS") == (scope == _SYSTEM_SCOPE)), names[0])

    def admits(self) -> str:
        names = [name for name in self.gpu.names[self.kind].values if name != "scale_offset" or self.scales_offset]
        if self.gpu.generation >= 12:
            names = [f"th:TH_{self.hints.removesuffix('_hint').upper()}_*", "scope:SCOPE_CU|SE|DEV|SYS", *names]
        needed = f" ({self._return_text()} is needed)" if self.returns else ""
        return ", ".join(names) + needed

    def samples(self, position: int) -> Iterable[str]:
        return [self.show(0)]


_REGULAR_HINTS = ("TH_LOAD_RT", "TH_STORE_RT", "TH_ATOMIC_RT")


def _can_scale_offset(site: Site) -> bool:
    """Only an offset that is added to a scalar base can be scaled."""
    subject = site.subject
    if "SMRD" in subject.flags:
        return "scalar_buffer" not in subject.facts
    return (
        "FLAT" in subject.flags
        and "vaddr" in subject.roles
        and ("saddr" in subject.roles or "FlatScratch" in subject.flags)
    )


_DEFAULT_FORMAT = 1
_NUMBER_FORMAT_LSB = 4
_DATA_PREFIX, _NUMBER_PREFIX, _UNIFIED_PREFIX = "BUF_DATA_FORMAT_", "BUF_NUM_FORMAT_", "BUF_FMT_"


class BufferFormat(Piece, kind="buffer_format"):
    """One number from GFX10 on; before that, a data format and a number format."""

    is_exact = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.default = self.bits.put(_DEFAULT_FORMAT)
        self.is_unified = self.gpu.generation >= 10

    def place(self, term: Term, scope: Scope) -> int | None:
        members = term.members or (term,)
        if term.key == "format" and term.argument:
            reader = term.read_argument(scope)
            value = self._read_names(reader) if reader.take("[") else reader.integer_in(0, self.bits.held, "format")
            reader.finish()
            return self.bits.put(value)
        if members[0].key not in ("dfmt", "nfmt"):
            return None
        if self.is_unified:
            raise EncodeError(f"{self.gpu.name} has one format number in place of dfmt and nfmt; write format:[...]")
        values = {
            each.key: each.read_argument(scope).integer_in(0, 15 if each.key == "dfmt" else 7, each.key)
            for each in members
        }
        if len(values) < len(members):
            raise EncodeError("dfmt or nfmt is given twice")
        return self.bits.put(values.get("dfmt", _DEFAULT_FORMAT) | values.get("nfmt", 0) << _NUMBER_FORMAT_LSB)

    def _read_names(self, reader: Reader) -> int:
        if reader.peek_name().startswith(_UNIFIED_PREFIX):
            value = reader.symbol("buffer_format", "format")
            reader.expect("]")
            return value
        start = reader.skip_blanks()
        parts: dict[str, Reader] = {}
        while not parts or reader.take(","):
            position, name = reader.skip_blanks(), reader.name()
            prefix = _NUMBER_PREFIX if name.startswith(_NUMBER_PREFIX) else _DATA_PREFIX
            if not name.startswith(prefix) or prefix in parts:
                reader.fail("expected one BUF_FMT_ name, or a BUF_DATA_FORMAT_ and a BUF_NUM_FORMAT_ name", position)
            parts[prefix] = Reader(reader.text, reader.scope, position)
        reader.expect("]")
        data, number = parts.get(_DATA_PREFIX), parts.get(_NUMBER_PREFIX)
        if not self.is_unified:
            low = data.symbol("data_format", "data format") if data else _DEFAULT_FORMAT
            return low | (number.symbol("number_format", "number format") if number else 0) << _NUMBER_FORMAT_LSB
        data_name = data.name().removeprefix(_DATA_PREFIX) if data else "8"
        number_name = number.name().removeprefix(_NUMBER_PREFIX) if number else "UNORM"
        name = f"{_UNIFIED_PREFIX}{data_name}_{number_name}".replace("INVALID_UNORM", "INVALID")
        if name not in (formats := self.gpu.names["buffer_format"].values):
            reader.fail(f"{self.gpu.name} has no format {name}", start)
        return formats[name]

    def show(self, word: int) -> str:
        value, names = self.bits.get(word), self.gpu.names
        if value == _DEFAULT_FORMAT:
            return ""
        data, number = value & 15, value >> _NUMBER_FORMAT_LSB
        if self.is_unified:
            parts = [names["buffer_format"].name(value)]
        else:
            parts = [names["data_format"].name(data)] if data != _DEFAULT_FORMAT else []
            parts += [names["number_format"].name(number)] if number else []
        return f"format:[{','.join(filter(None, parts))}]" if all(parts) else f"format:{value}"

    def admits(self) -> str:
        names = "BUF_FMT_*" if self.is_unified else "BUF_DATA_FORMAT_*,BUF_NUM_FORMAT_*"
        return one_of([f"format:[{names}]", f"format:0..{self.bits.held}"])

    def arrange(self, terms: list[Term], index: int) -> list[Term] | None:
        """Moves a format that follows soffset to `index`, where the match row has it; None if it is misplaced."""
        if index < len(terms) and terms[index].key == "format":
            return terms if self.is_unified and "[" not in terms[index].text else None
        if index + 1 < len(terms) and terms[index + 1].key == "format":
            return [*terms[:index], terms[index + 1], terms[index], *terms[index + 2 :]]
        return terms

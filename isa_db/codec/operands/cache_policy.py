"""How a memory instruction uses the caches."""

from collections.abc import Iterable

from isa_db.codec.operands.piece import Piece, Placed, Site
from isa_db.codec.reader import SymbolScope
from isa_db.codec.settings import Setting, zero_by_default
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError
from isa_db.isa.facts import Fact

_RETURN = 1  # glc, or the bit of a temporal hint that makes an atomic return the old value
_HINT = 0b111
_SCOPE_LSB = 3
_DEVICE_SCOPE, _SYSTEM_SCOPE = 2, 3
_BYPASS = 3
_CASCADE = 4
_TWO_LEVEL_HINTS = range(4, 7)
_REGULAR_HINTS = ("TH_DEFAULT", "TH_LOAD_RT", "TH_STORE_RT", "TH_ATOMIC_RT")


class CachePolicy(Piece, kind="cache_policy"):
    """Named bits such as glc, in any order; from GFX12 on, th and scope."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        subject = site.subject
        self.is_scalar = "SMRD" in subject.flags
        self.kind = "scalar_cache_policy" if self.is_scalar else "cache_policy"
        is_atomic = subject.has_any("IsAtomicRet", "IsAtomicNoRet")
        is_store = "MayStore" in subject.flags and (
            "MayLoad" not in subject.flags or Fact.HINTS_AS_STORE in subject.facts
        )
        self.hints = "atomic_hint" if is_atomic else "store_hint" if is_store else "load_hint"
        # Whether the instruction must, or must not, ask for the old value. An image atomic does either.
        self.returns = "IsAtomicRet" in subject.flags if is_atomic and Fact.IMAGE not in subject.facts else None
        self.default = None if self.returns else 0
        self.is_lenient = self.gpu.has("gfx12-insts") and "FLAT" in subject.flags
        self.scales_offset = "scale_offset" in self.gpu.names[self.kind].values and _can_scale_offset(site)

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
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

    def _read_member(self, member: Term, name: str, scope: SymbolScope) -> int | None:
        gpu = self.gpu
        if member.argument:
            if name not in ("th", "scope"):
                return None
            if not gpu.has("gfx12-insts"):
                raise EncodeError(f"{gpu.name} has no {name}; its cache policy is {self.admits()}")
            reader = member.read_argument(scope)
            if name == "scope":
                return reader.symbol_or_integer("scope", "scope", _SYSTEM_SCOPE) << _SCOPE_LSB
            if reader.peek_name() in _REGULAR_HINTS:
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
        if not self.gpu.has("gfx12-insts"):
            return None
        hint, is_system = value & _HINT, (value >> _SCOPE_LSB) & 3 == _SYSTEM_SCOPE
        if self.is_scalar and hint in _TWO_LEVEL_HINTS:
            return "a scalar load has no hint for the far cache"
        if hint == _BYPASS and is_system and self.hints == "atomic_hint":
            return "LLVM takes no TH_ATOMIC_NT_RETURN with SCOPE_SYS, where the same bits mean BYPASS"
        if hint == _BYPASS and says_bypass != is_system:
            return "the hint BYPASS goes with SCOPE_SYS, and LU and WB with the other scopes"
        return None

    def _return_text(self) -> str:
        return (
            "th:TH_ATOMIC_RETURN" if self.gpu.has("gfx12-insts") else self.gpu.names[self.kind].name(_RETURN) or "glc"
        )

    def show(self, word: int) -> str:
        value = self.bits.get(word) | bool(self.returns)
        names = [name for name, bit in self.gpu.names[self.kind].values.items() if value & bit]
        if not self.gpu.has("gfx12-insts"):
            return " ".join(sorted(names, key=self.gpu.names[self.kind].values.__getitem__))
        hint, scope = value & _HINT, (value >> _SCOPE_LSB) & 3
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

    def settings(self, word: int) -> dict[str, Setting]:
        value = self.bits.get(word) | bool(self.returns)
        found = {
            name: zero_by_default(int(bool(value & bit))) for name, bit in self.gpu.names[self.kind].values.items()
        }
        if self.gpu.has("gfx12-insts"):
            hint, scope = value & _HINT, (value >> _SCOPE_LSB) & 3
            name = self._hint_name(hint, scope) if hint else self.gpu.names[self.hints].name(hint)
            found["th"] = zero_by_default(hint, name if name in self.gpu.names[self.hints].values else None)
            found["scope"] = zero_by_default(scope, self.gpu.names["scope"].name(scope))
        return found

    def admits(self) -> str:
        usable = self.bits.held & ~(_RETURN if self.returns is False else 0)
        names = [name for name, bit in self.gpu.names[self.kind].values.items() if bit & usable]
        names = [name for name in names if name != "scale_offset" or self.scales_offset]
        if self.gpu.has("gfx12-insts"):
            names = [f"th:TH_{self.hints.removesuffix('_hint').upper()}_*", "scope:SCOPE_CU|SE|DEV|SYS", *names]
        if self.returns:
            others = ", ".join(name for name in names if name != self._return_text())
            return f"{self._return_text()}, which returns the old value" + (f" (and any of {others})" if others else "")
        return ", ".join(names)

    def shape(self) -> frozenset[str]:
        """Tells an atomic that returns from one that does not, since the two never take the same text."""
        either = (True, False) if self.returns is None or self.is_lenient else (self.returns,)
        return frozenset(f"cache policy {returns}" for returns in either)

    def samples(self, position: int) -> Iterable[str]:
        return [self.show(0)]


def _can_scale_offset(site: Site) -> bool:
    """Only an offset that is added to a scalar base can be scaled."""
    subject = site.subject
    if "SMRD" in subject.flags:
        return Fact.SCALAR_BUFFER not in subject.facts
    return (
        "FLAT" in subject.flags
        and "vaddr" in subject.roles
        and ("saddr" in subject.roles or "FlatScratch" in subject.flags)
    )

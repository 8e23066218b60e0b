"""op_sel, op_sel_hi, neg_lo and neg_hi: a bit for each source, kept beside its other modifiers."""

from isa_db.codec.operands.piece import Keyed, Placed, Site, listed
from isa_db.codec.operands.register import ABS, NEG, OP_SEL, OP_SEL_HI
from isa_db.codec.reader import Reader
from isa_db.codec.settings import Setting
from isa_db.codec.subject import Subject
from isa_db.isa.facts import Fact

_MODIFIER_BITS = {"op_sel": OP_SEL, "op_sel_hi": OP_SEL_HI, "neg_lo": NEG, "neg_hi": ABS}
_SOURCES = ("src0", "src1", "src2")
_MOST_ENTRIES = 4


def _places(subject: Subject, keyword: str) -> list[int]:
    """The instruction bit of each entry, or 0 where it has none."""

    def place(source: str, bit: int) -> int:
        return subject.bits(f"{source}_modifiers").only(bit)

    if keyword == "op_sel" and Fact.SELECTS_BYTE in subject.facts:
        return [place("src0", OP_SEL), place("src0", OP_SEL_HI)]
    sources = [source for source in _SOURCES if source in subject.roles or subject.has_any("IsWMMA", "IsSWMMAC")]
    if keyword == "op_sel" and Fact.PERMUTES_LANES in subject.facts:
        return [place(source, OP_SEL) for source in sources[:2]]
    places = [place(source, _MODIFIER_BITS[keyword]) for source in sources]
    has_destination = "vdst" in subject.roles or "sdst" in subject.roles
    if keyword == "op_sel" and has_destination and subject.has_any("VOP3_OPSEL", "VINTERP"):
        places.append(place("src0", OP_SEL_HI))
    return places


class BitList(Keyed, kind="bit_list"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        subject = site.subject
        self.places = tuple(_places(subject, self.keyword))
        self.mask = sum(self.places)
        self.usual = int(self.keyword == "op_sel_hi" and "IsPacked" in subject.flags)
        self.default = self.mask * self.usual if site.operand else 0
        # The entries that may be set; LLVM drops the others silently unless it refuses them.
        self.allowed = (1 << _MOST_ENTRIES) - 1
        self.tied = 2 if "src2" in subject.roles and subject.roles["src2"].tied_to is not None else None
        is_dot = "IsDOT" in subject.flags
        if self.keyword.startswith("neg") and (is_dot or subject.has_any("IsWMMA", "IsSWMMAC")):
            self.allowed &= ~sum(
                1 << index for index, name in enumerate(_SOURCES) if f"{name}_modifiers" not in subject.roles
            )
        elif self.keyword == "op_sel" and Fact.PERMUTES_LANES in subject.facts:
            self.allowed = 0b11
        elif is_dot and self.gpu.has("gfx940-insts"):
            self.allowed = 0
        elif self.keyword == "op_sel" and is_dot and self.gpu.has("gfx11-insts") and subject.format == "VOP3":
            self.allowed = 0b1100

    def read(self, reader: Reader) -> int | Placed:
        start = reader.position
        entries = reader.integers(1, _MOST_ENTRIES, 1, self.keyword)
        chosen = [index for index, entry in enumerate(entries) if entry]
        if any(not self._may_set(index) for index in chosen) or (self.usual and not self.allowed):
            reader.fail(f"this instruction cannot have that {self.keyword} on {self.gpu.name}", start)
        places = [
            self.places[index] if index < len(self.places) else 0
            for index in chosen
            if index != self.tied or self.places[index]
        ]
        warning = None if all(places) or self.usual else f"an entry of {self.keyword} has no bit here and is dropped"
        # A list of zeros leaves the choice of halves to .l and .h.
        fixed = self.mask if chosen and self.keyword == "op_sel" else 0
        return Placed(sum(places), fixed, warning=warning)

    def show(self, word: int) -> str:
        entries = [int(bool(word & place)) for place in self.places]
        return "" if all(entry == self.usual for entry in entries) else f"{self.keyword}:{listed(entries)}"

    def settings(self, word: int) -> dict[str, Setting]:
        entries = tuple(int(bool(word & place)) for place in self.places)
        number = sum(entry << index for index, entry in enumerate(entries))
        return {self.keyword: Setting(number, all(entry == self.usual for entry in entries), entries=entries)}

    def admits(self) -> str:
        free = [bool(place and self._may_set(index)) for index, place in enumerate(self.places)]
        return f"{self.keyword}:{listed('0|1' if is_free else 0 for is_free in free)}" if any(free) else ""

    def _may_set(self, index: int) -> bool:
        return bool(self.allowed & (1 << index))

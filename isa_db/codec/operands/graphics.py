"""The operands of images, exports and interpolation."""

import re
from collections.abc import Iterable, Iterator

from isa_db.codec.operands.modifiers import Integer, NamedBit
from isa_db.codec.operands.piece import InvalidBitsError, IsAllowed, Keyed, Piece, Placed, Site, one_of
from isa_db.codec.operands.register import RegisterOperand
from isa_db.codec.reader import Reader, SymbolScope
from isa_db.codec.settings import Setting
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError

_DIMENSION_PREFIX = "SQ_RSRC_IMG_"
_CHANNELS = "xyzw"
_LAST_ATTRIBUTE = 32
_match_attribute = re.compile(r"attr([0-9]{1,9})\.([xyzw])").fullmatch


class ChannelMask(Integer, kind="channel_mask"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.low, self.high = -(1 << 63), (1 << 63) - 1

    def show(self, word: int) -> str:
        return f"dmask:{value:#x}" if (value := self.number(word)) else ""

    def admits(self) -> str:
        return "dmask:0x0..0xf"

    def offer(self, is_allowed: IsAllowed) -> str:
        masks = [hex(mask) for mask in range(self.bits.held + 1) if is_allowed(mask)]
        return f"dmask:{one_of(masks)}" if len(masks) <= self.bits.held else self.admits()

    def plainest(self) -> int:
        return self.bits.put(1)

    def samples(self, position: int) -> Iterable[str]:
        return ["dmask:0x1", "dmask:0x3", "dmask:0x7", "dmask:0xf"]


class Dimension(Keyed, kind="dimension"):
    is_exact = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.default = None

    def read(self, reader: Reader) -> int:
        name, names = reader.text[reader.position :], self.gpu.names["dim"].values
        if name not in names:
            reader.fail(f"expected {self.admits()}")
        reader.position = len(reader.text)
        return self.bits.put(names[name])

    def show(self, word: int) -> str:
        return f"dim:{self.gpu.names['dim'].name(self.bits.get(word))}"

    def settings(self, word: int) -> dict[str, Setting]:
        value = self.bits.get(word)
        return {"dim": Setting(value, symbol=self.gpu.names["dim"].name(value))}

    def admits(self) -> str:
        return self.offer(lambda _: True)

    def offer(self, is_allowed: IsAllowed) -> str:
        names = (name for name, value in self.gpu.names["dim"].values.items() if is_allowed(value))
        return f"dim:{one_of(name for name in names if not name.startswith(_DIMENSION_PREFIX))}"

    def plainest(self) -> int:
        return self.bits.mask  # an array of multisampled images, which every instruction takes

    def samples(self, position: int) -> Iterable[str]:
        return [self.show(self.bits.put(value)) for value in sorted(self.gpu.names["dim"].printed)]


class ResourceSize(NamedBit, kind="resource_size"):
    """One bit that is r128 on most GPUs and a16 on GFX9."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.keyword = "a16" if self.gpu.has("r128-a16") else "r128"
        self.is_lacking = (
            self.keyword == "r128" and not self.gpu.has("mimg-r128")
        ) or "TENSOR_CNT" in site.subject.flags


class Named(Piece):
    """A bare name from the symbols of one kind."""

    is_exact = True
    kind = ""

    def place(self, term: Term, scope: SymbolScope) -> int | None:
        if term.modifiers or term.key or not term.text.isidentifier():
            return None
        return self.bits.put(Reader(term.text, scope).symbol(self.kind, self.kind.replace("_", " ")))

    def show(self, word: int) -> str:
        if name := self.gpu.names[self.kind].name(value := self.bits.get(word)):
            return name
        raise InvalidBitsError(f"{self.gpu.name} has no {self.kind.replace('_', ' ')} {value}", f"<{value}>")

    def settings(self, word: int) -> dict[str, Setting]:
        value = self.bits.get(word)
        return {self.kind: Setting(value, symbol=self.gpu.names[self.kind].name(value))}

    def admits(self) -> str:
        return one_of(dict.fromkeys(self._family(name) for name in self.gpu.names[self.kind].values))

    def _family(self, name: str) -> str:
        return name


class InterpolationSlot(Named, kind="interpolation_slot"):
    kind = "interpolation_slot"


class ExportTarget(Named, kind="export_target"):
    kind = "export_target"

    def _family(self, name: str) -> str:
        return re.sub(r"\d+$", "N", name)


class Attribute(Piece, kind="attribute"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        operands = site.subject.operands
        self.channel = site.subject.bits(operands[[each.name for each in operands].index(self.role) + 1].name)
        self.mask |= self.channel.mask

    def place(self, term: Term, scope: SymbolScope) -> int | None:
        if not (found := _match_attribute(term.text)):
            return None
        if int(found[1]) > _LAST_ATTRIBUTE:
            raise EncodeError(f"expected {self.admits()}")
        return self.bits.put(int(found[1])) | self.channel.put(_CHANNELS.index(found[2]))

    def show(self, word: int) -> str:
        return f"attr{self.bits.get(word)}.{_CHANNELS[self.channel.get(word)]}"

    def settings(self, word: int) -> dict[str, Setting]:
        return {"attr": Setting(self.bits.get(word)), "attr_chan": Setting(self.channel.get(word))}

    def admits(self) -> str:
        return f"attr0..{_LAST_ATTRIBUTE} with .x, .y, .z or .w"


class ExportSource(RegisterOperand, kind="export_source"):
    """A VGPR or off. A compressed export writes each of its two registers twice."""

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        subject, index = site.subject, int(self.role[-1])
        self.enabled = subject.bits("en").only(1 << index)
        self.compressed = subject.bits("compr").mask
        self.packed_bits = subject.bits(f"src{index // 2}")
        self.mask |= self.enabled | self.compressed | self.packed_bits.mask

    def place(self, term: Term, scope: SymbolScope) -> int | Placed | None:
        if term.text == "off":
            return 0
        bits = super().place(term, scope)
        return bits | self.enabled if isinstance(bits, int) else bits

    def value(self, word: int) -> int:
        return super().value(self.bits.put(self.packed_bits.get(word)) if word & self.compressed else word)

    def show(self, word: int) -> str:
        return super().show(word) if word & self.enabled else "off"

    def plain_registers(self, prefix: str) -> Iterator[tuple[range, list[str]]]:
        return iter(())

    def sure_text(self, word: int) -> None:
        return None  # the four sources decide together, so the whole instruction is tried

    def choices(self, is_allowed: IsAllowed) -> list[str]:
        return [*super().choices(is_allowed), "off"]


def compress_export(sources: list[ExportSource], word: int) -> int:
    """With compr, the first and third sources go into the first two fields, and each enables a pair of channels."""
    if not word & sources[0].compressed:
        return word
    packed = word
    for source in sources:
        packed &= ~(source.bits.mask | source.enabled)
    for first, second in (sources[:2], sources[2:]):
        if word & first.enabled:
            packed |= first.packed_bits.put(first.bits.get(word)) | first.enabled | second.enabled
    return packed

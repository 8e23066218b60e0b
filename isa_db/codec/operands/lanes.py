"""Modifiers that move data between lanes: DPP and ds_swizzle."""

from collections.abc import Iterable

from isa_db.codec.operands.modifiers import Integer
from isa_db.codec.operands.piece import InvalidBitsError, Keyed, Piece, Placed, Site, listed
from isa_db.codec.reader import Reader, SymbolScope
from isa_db.codec.settings import Setting, zero_by_default
from isa_db.codec.terms import Term
from isa_db.errors import EncodeError
from isa_db.isa.facts import Fact

_LAST_QUAD_PERM = 0xFF
_ROW_BROADCASTS = range(0x150, 0x160)


def _pack(lanes: list[int], width: int) -> int:
    return sum(lane << (width * index) for index, lane in enumerate(lanes))


def _unpack(value: int, count: int, width: int) -> list[int]:
    return [(value >> (width * index)) & ((1 << width) - 1) for index in range(count)]


class Dpp8(Keyed, kind="dpp8"):
    is_exact = True

    def read(self, reader: Reader) -> int:
        return self.bits.put(_pack(reader.integers(8, 8, 7, "a lane"), 3))

    def show(self, word: int) -> str:
        return f"dpp8:[{','.join(f'{self.bits.get(word):08o}'[::-1])}]"

    def settings(self, word: int) -> dict[str, Setting]:
        value = self.bits.get(word)
        return {"dpp8": Setting(value, entries=tuple(_unpack(value, 8, 3)))}

    def admits(self) -> str:
        return "dpp8:[8 lanes, each 0..7]"

    def samples(self, position: int) -> Iterable[str]:
        return ["dpp8:[7,6,5,4,3,2,1,0]"]


class DppControl(Piece, kind="dpp_control"):
    is_exact = True

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        subject = site.subject
        classes = (self.gpu.register_classes[each.register_class] for each in subject.operands if each.register_class)
        is_wide = any(each.words == 2 and "v" in each.banks for each in classes) or Fact.WIDE_DPP in subject.facts
        self.only_broadcasts = is_wide and self.gpu.has("dpp-64bit")

    def place(self, term: Term, scope: SymbolScope) -> int | None:
        name = term.key or term.text
        if name == "quad_perm" and term.argument:
            reader = term.read_argument(scope)
            value = _pack(reader.integers(4, 4, 3, "a lane"), 2)
        elif name.startswith(("row_", "wave_")) and name != "row_mask":
            spelt = f"{name}:{term.read_argument(scope).integer()}" if term.argument else name
            if spelt not in (controls := self.gpu.names["dpp_control"].values):
                raise EncodeError(f"{self.gpu.name} has no DPP control {spelt}; it has {self.admits()}")
            value = controls[spelt]
        else:
            return None
        if self.only_broadcasts and value not in _ROW_BROADCASTS:
            raise EncodeError(f"a 64-bit operation takes only {self.admits()}")
        return self.bits.put(value)

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        is_quad_perm = value <= _LAST_QUAD_PERM
        text = (
            f"quad_perm:{listed(_unpack(value, 4, 2))}" if is_quad_perm else self.gpu.names["dpp_control"].name(value)
        )
        if text is None:
            raise InvalidBitsError(f"{self.gpu.name} has no DPP control {value:#x}", f"<{value:#x}>")
        if self.only_broadcasts and value not in _ROW_BROADCASTS:
            raise InvalidBitsError(f"a 64-bit operation takes only {self.admits()}", text)
        return text

    def settings(self, word: int) -> dict[str, Setting]:
        """The control as a whole, and its argument under the control's own name."""
        value = self.bits.get(word)
        if value <= _LAST_QUAD_PERM:
            lanes = Setting(value, entries=tuple(_unpack(value, 4, 2)))
            return {self.role: Setting(value, symbol="quad_perm"), "quad_perm": lanes}
        if (spelt := self.gpu.names["dpp_control"].name(value)) is None:
            return {self.role: Setting(value)}
        name, _, argument = spelt.partition(":")
        return {self.role: Setting(value, symbol=name), name: Setting(int(argument or 1))}

    def admits(self) -> str:
        arguments: dict[str, list[str]] = {} if self.only_broadcasts else {"quad_perm": ["[4 lanes]"]}
        for text, value in self.gpu.names["dpp_control"].values.items():
            if value in _ROW_BROADCASTS or not self.only_broadcasts:
                name, _, argument = text.partition(":")
                arguments.setdefault(name, []).append(argument)
        ranges = {
            name: f"{each[0]}..{each[-1]}" if len(each) > 2 else "|".join(each) for name, each in arguments.items()
        }
        return ", ".join(f"{name}:{values}" if values else name for name, values in ranges.items())

    def samples(self, position: int) -> Iterable[str]:
        return ["row_shl:1", "row_share:1", "row_newbcast:1"]


class LaneMask(Integer, kind="lane_mask"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.default = self.mask

    def show(self, word: int) -> str:
        return f"{self.keyword}:{self.number(word):#x}"


class BoundControl(Integer, kind="bound_control"):
    def read(self, reader: Reader) -> int | Placed:
        # Before GFX11, AMD's own assembler spelt the set bit bound_ctrl:0.
        return self.put(reader.integer_in(0, 1, self.keyword) or int(not self.gpu.has("gfx11-insts")))


class FetchInactive(Integer, kind="fetch_inactive"):
    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.default = self.bits.put(0)


_QUAD_PERM, _ROTATE, _FFT = 0x8000, 0xC000, 0xE000
_ALL_LANE_BITS = 0x1F


class Swizzle(Keyed, kind="swizzle"):
    """Without its top bit, the offset holds three 5-bit masks that are ANDed, ORed and XORed with the lane."""

    def read(self, reader: Reader) -> int:
        if not reader.take_call("swizzle"):
            return self.bits.put(reader.integer_in(0, 0xFFFF, "offset"))
        value = self._read_mode(reader)
        reader.expect(")")
        return self.bits.put(value)

    def _read_mode(self, reader: Reader) -> int:
        def argument(low: int, high: int, what: str) -> int:
            reader.expect(",")
            return reader.integer_in(low, high, what)

        def group_size(low: int, high: int) -> int:
            if (size := argument(low, high, "the group size")).bit_count() != 1:
                reader.fail("the group size must be a power of two", reader.position - 1)
            return size

        start, mode = reader.skip_blanks(), reader.name()
        if mode in ("FFT", "ROTATE") and not self.gpu.has("gfx9-insts"):
            reader.fail(f"{self.gpu.name} has no {mode} swizzle", start)
        match mode:
            case "QUAD_PERM":
                return _QUAD_PERM | _pack([argument(0, 3, "a lane") for _ in range(4)], 2)
            case "BITMASK_PERM":
                return self._read_masks(reader)
            case "BROADCAST":
                size = group_size(2, 32)
                return _pack([32 - size, argument(0, size - 1, "the lane")], 5)
            case "SWAP":
                return _pack([_ALL_LANE_BITS, 0, group_size(1, 16)], 5)
            case "REVERSE":
                return _pack([_ALL_LANE_BITS, 0, group_size(2, 32) - 1], 5)
            case "FFT":
                return _FFT | argument(0, 31, "the FFT pattern")
            case "ROTATE":
                return _ROTATE | (argument(0, 1, "the direction") << 10) | (argument(0, 31, "the distance") << 5)
        raise EncodeError(f"expected {self.admits().partition(' with ')[2]}", start + 1)

    @staticmethod
    def _read_masks(reader: Reader) -> int:
        reader.expect(",")
        reader.expect('"')
        pattern = reader.text[reader.position :].partition('"')[0]
        if len(pattern) != 5 or set(pattern) - set("01pi"):
            reader.fail("expected five of the characters 0, 1, p (preserve) and i (invert)")
        reader.position += len(pattern)
        reader.expect('"')
        masks = [_pack([int(each in chosen) for each in reversed(pattern)], 1) for chosen in ("pi", "1", "i")]
        return _pack(masks, 5)

    def show(self, word: int) -> str:
        value = self.bits.get(word)
        if not value:
            return ""
        arguments = self._describe(value)
        return f"offset:swizzle({','.join(map(str, arguments))})" if arguments else f"offset:{value}"

    def _describe(self, value: int) -> list[object]:
        if value >= _ROTATE and self.gpu.has("gfx9-insts"):
            return ["FFT", value & 31] if value >= _FFT else ["ROTATE", (value >> 10) & 1, (value >> 5) & 31]
        if value >= _QUAD_PERM:
            return ["QUAD_PERM", *_unpack(value, 4, 2)] if value >> 8 == _QUAD_PERM >> 8 else []
        keep, put, invert = _unpack(value, 3, 5)
        if keep == _ALL_LANE_BITS and not put and invert.bit_count() == 1:
            return ["SWAP", invert]
        if keep == _ALL_LANE_BITS and not put and invert and (invert + 1).bit_count() == 1:
            return ["REVERSE", invert + 1]
        size = 32 - keep
        if size > 1 and size.bit_count() == 1 and put < size and not invert:
            return ["BROADCAST", size, put]
        from_zero, from_one = _unpack(put ^ invert, 5, 1), _unpack((keep | put) ^ invert, 5, 1)
        pattern = "".join("0pi1"[2 * zero + one] for zero, one in zip(from_zero, from_one, strict=True))
        return ["BITMASK_PERM", f'"{pattern[::-1]}"']

    def settings(self, word: int) -> dict[str, Setting]:
        value = self.bits.get(word)
        mode = next(iter(self._describe(value)), None)
        return {"offset": zero_by_default(value, str(mode) if mode else None)}

    def admits(self) -> str:
        later = ", FFT, ROTATE" if self.gpu.has("gfx9-insts") else ""
        return (
            f"offset:0..65535, or offset:swizzle(...) with QUAD_PERM, BITMASK_PERM, BROADCAST{later}, SWAP or REVERSE"
        )

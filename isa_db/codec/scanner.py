"""Walking through code. It repeats itself, so each distinct instruction is decoded, and converted, only once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

from isa_db.codec.decoder import LONGEST, Buffer, Decoder
from isa_db.codec.instruction import Instruction
from isa_db.codec.plain_reader import PlainReader

MOST_REMEMBERED = 1 << 18
_FIRST_WINDOW, _LARGEST_WINDOW = 64, 64 << 10
_Value = TypeVar("_Value")
PlainConversion = Callable[[bytes], Callable[[str, int, int, int | None], _Value]]
"""For some code, gives what converts an instruction's text, the indexes of its first and last word, and its branch."""

_LAST_WORD = [(size - 1) // 4 for size in range(LONGEST + 1)]
_PAST_THE_END = [-1] * (LONGEST // 4)


class Scanned(NamedTuple, Generic[_Value]):
    values: list[_Value]
    starts: list[int]  # of each instruction and then of what follows, in words
    next_vgpr_msb: int


class Scanner(Generic[_Value]):
    """`convert` makes what is kept of an instruction, which may be anything but a dict or None.

    `convert_plain` makes the same of its text and place alone, for an instruction of which there is no more to say.
    """

    def __init__(
        self, decoder: Decoder, convert: Callable[[Instruction], _Value], convert_plain: PlainConversion[_Value] | None
    ) -> None:
        self.most_remembered = MOST_REMEMBERED
        self._decoder = decoder
        self._convert = convert
        self._follows_msb = bool(decoder.gpu.vgpr_msb_fields)
        self._convert_plain = None if self._follows_msb else convert_plain
        self._plain_reader: PlainReader | None = None  # A few typed bytes are not worth loading its tables.
        # For each setting of s_set_vgpr_msb, a tree with a level for each word of an instruction.
        self._trees: dict[int, dict[int, Any]] = defaultdict(dict)
        self._remembered = 0

    def save_tables(self) -> None:
        """Keeps what was compiled for plain instructions, so that later commands need not compile it."""
        if self._plain_reader:
            self._plain_reader.tables.save()

    def stream(self, data: Buffer, vgpr_msb: int = 0) -> Iterator[_Value]:
        """As `scan`, a little at a time, so that a caller who stops early pays little."""
        start, size = 0, _FIRST_WINDOW
        while start < len(data):
            values, starts, vgpr_msb = self.scan(data[start : start + size + LONGEST], vgpr_msb, size)
            yield from values
            start, size = start + 4 * starts[-1], min(4 * size, _LARGEST_WINDOW)

    def scan(self, data: Buffer, vgpr_msb: int = 0, size: int | None = None) -> Scanned[_Value]:
        """The instructions that start in `data`, or in its first `size` bytes."""
        if self._remembered > self.most_remembered:
            self._trees.clear()
            self._remembered = 0
        data = bytes(data)
        words = memoryview(data)[: len(data) & ~3].cast("I").tolist() + _PAST_THE_END
        count = (min(len(data), size or len(data)) + 3) // 4
        values: list[_Value] = []
        starts: list[int] = []
        decode, convert, follows_msb = self._decoder.decode, self._convert, self._follows_msb
        may_be_prefix = self._decoder.may_be_prefix if self._decoder.has_prefixes else None
        convert_plain: Any = self._convert_plain and self._convert_plain(data)
        if convert_plain and len(data) >= LONGEST and not self._plain_reader:
            self._plain_reader = PlainReader(self._decoder)
        read_plain: Any = self._plain_reader and self._plain_reader.read
        plain_words = len(data) // 4 if read_plain else 0
        from_bytes = int.from_bytes
        tree, index, new = self._trees[vgpr_msb], 0, 0
        while True:  # Python 3.11 does not specialize a loop that has its condition here, and runs it at half the speed
            starts.append(index)
            if index >= count:
                self._remembered += new
                return Scanned(values, starts, vgpr_msb)
            level, last = tree, index
            while type(value := level.get(words[last])) is dict:
                level = value
                last += 1
            if value is None and index < plain_words:
                offset = 4 * index
                word = from_bytes(data[offset : offset + LONGEST], "little")
                if (plain := read_plain(word, data[offset + 3])) and last <= (end := index + plain[1]) < plain_words:
                    value = convert_plain(plain[0], index, end, plain[2])
                    while last < end:
                        level = level.setdefault(words[last], {})
                        last += 1
                    level[words[last]] = value
                    new += 1
            if value is None:
                instruction = decode(data, 4 * index)
                instruction.vgpr_msb = vgpr_msb
                depth, last = last, index + _LAST_WORD[len(instruction.data)]
                value = convert(instruction)
                if follows_msb and instruction.next_vgpr_msb != vgpr_msb:
                    vgpr_msb = instruction.next_vgpr_msb
                    tree = self._trees[vgpr_msb]
                # What follows can change how a fault or a prefix is read, so neither is remembered.
                elif not instruction.error and depth <= last and not (may_be_prefix and may_be_prefix(words[index])):
                    while depth < last:
                        level = level.setdefault(words[depth], {})
                        depth += 1
                    level[words[last]] = value
                    new += 1
            values.append(value)
            index = last + 1

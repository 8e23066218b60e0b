"""From bytes to the record that they are an instruction of."""

from mmap import mmap

from isa_db.codec.compiler import Compiler
from isa_db.codec.encoder import Encoder
from isa_db.codec.instruction import Instruction, no_instruction
from isa_db.codec.printer import Printer
from isa_db.isa.bit_fields import ignored_bits
from isa_db.isa.bits import name_bits
from isa_db.isa.machine import BitFormat, RealEntry
from isa_db.isa.memo import Memo
from isa_db.isa.precedence import decode_rank

Buffer = bytes | bytearray | memoryview | mmap

LONGEST = 20
_MOST_WRONG_BITS = 4  # with more, a reading would be a guess
_from_bytes = int.from_bytes
_TOP_LSB = 24  # the top byte of the first word leaves few formats
_EXTENSION_CODES = (0xE9, 0xEA, 0xF9, 0xFA)  # as src0, these say that a DPP or SDWA word follows


class Candidate:
    """A record that has the opcode. It is compiled when its fixed bits first match."""

    def __init__(self, decoder: "Decoder", record: RealEntry) -> None:
        self._decoder = decoder
        self.record = record
        self.compiled: Printer | None = None
        layout = decoder.gpu.layouts[record.layout_id]
        self.mask = layout.mask & ~ignored_bits(decoder.gpu.catalog, record, decoder.gpu.configuration.mode_id)
        self.match = decoder.gpu.fixed_bits(record) & self.mask

    @property
    def rank(self) -> tuple[int, ...]:
        return decode_rank(self._decoder.gpu.catalog, self.record, self._decoder.gpu.configuration)

    def printer(self) -> Printer:
        self.compiled = self.compiled or self._decoder.printers[self.record]
        return self.compiled


class Decoder:
    def __init__(self, compiler: Compiler, encoder: Encoder) -> None:
        self.gpu = compiler.gpu
        self.compiler = compiler
        self.encoder = encoder
        self._prefix_tops = {each.match >> _TOP_LSB for each in self.gpu.formats if each.is_prefix}
        self.has_prefixes = bool(self._prefix_tops)
        self._formats_by_top = Memo(self._find_formats_by_top)
        self._tables = Memo(self._make_table)
        self.with_opcode = Memo[tuple[str, int], list[Candidate]](lambda key: self._read_candidates(*key))
        self.printers = Memo[RealEntry, Printer](lambda record: Printer(compiler, encoder, record))
        self._stand_ins = Memo(self._find_stand_in)

    def _read_candidates(self, format_name: str, opcode: int) -> list[Candidate]:
        """In the order in which they are tried."""
        found = [Candidate(self, record) for record in self.gpu.records_with_opcode(format_name, opcode)]
        return sorted(found, key=lambda candidate: candidate.rank) if len(found) > 1 else found

    def _find_formats_by_top(self, top: int) -> list[BitFormat]:
        return [each for each in self.gpu.formats if top & (each.mask >> _TOP_LSB) == each.match >> _TOP_LSB]

    def _formats(self, word: int) -> list[BitFormat]:
        """The formats to try for this word. A prefix format comes first, but fits only before the right instruction."""
        fitting = [each for each in self._formats_by_top[(word >> _TOP_LSB) & 0xFF] if word & each.mask == each.match]
        return fitting[: 2 if fitting and fitting[0].is_prefix else 1]

    def opcode_mask(self, top: int) -> int:
        """For a top byte, the bits that tell the format and the opcode."""
        mask = 0xFF << _TOP_LSB
        for each in self._formats_by_top[top]:
            mask |= each.mask | each.opcode.mask
        return mask

    def _make_table(self, top: int) -> tuple[Memo[int, list[Candidate]], int]:
        """For a top byte: the candidates by the bits of `opcode_mask`, and that mask."""
        return Memo(self._find_candidates), self.opcode_mask(top)

    def _find_candidates(self, word: int) -> list[Candidate]:
        return [each for bit_format in self._formats(word) for each in self._in_format(bit_format, word)]

    def _in_format(self, bit_format: BitFormat, word: int) -> list[Candidate]:
        return self.with_opcode[bit_format.name, bit_format.opcode.get(word)]

    def decode(self, data: Buffer, offset: int = 0) -> Instruction:
        """The instruction at `offset`. Bytes that are none come back with an `error`."""
        window = data[offset : offset + LONGEST]
        if type(window) is not bytes:
            window = bytes(window)
        if len(window) < 4:
            return no_instruction(window, f"an instruction needs 4 bytes, but only {len(window)} are left")
        word = _from_bytes(window, "little")
        faulty = unselected = None
        table, mask = self._tables[window[3]]
        for candidate in table[word & mask]:
            if word & candidate.mask == candidate.match:
                printer = candidate.compiled or candidate.printer()
                if printer.selectors and not printer.is_selected(word):
                    unselected = unselected or printer
                    continue
                instruction = printer.read(window, word)
                if not instruction.error:
                    return instruction
                faulty = faulty or instruction
        if faulty or unselected:
            return faulty or unselected.read(window, word)  # type: ignore[union-attr]
        if not (formats := self._formats(word)):
            return no_instruction(window[:4], f"{self.gpu.name} has no format that starts with these bits")
        return self._nearest(formats[-1], window, word)

    def sole_opcode(self, word: int) -> tuple[str, int] | None:
        """The format and the opcode. None if the word has no format, or may be a prefix."""
        formats = self._formats(word)
        return (formats[0].name, formats[0].opcode.get(word)) if formats and not formats[0].is_prefix else None

    def may_be_prefix(self, first_word: int) -> bool:
        return (first_word >> _TOP_LSB) in self._prefix_tops and len(self._formats(first_word)) > 1

    def _nearest(self, bit_format: BitFormat, window: bytes, word: int) -> Instruction:
        """An error, with the reading that needs the fewest bits changed."""
        if not (candidates := self._in_format(bit_format, word)):
            error = f"{self.gpu.name} has no {bit_format.name} opcode {bit_format.opcode.get(word):#x}"
            return no_instruction(window[: self._length_of_unknown(bit_format, word)], error)
        nearest = min(candidates, key=lambda each: ((word & each.mask) ^ each.match).bit_count())
        wrong = (word & nearest.mask) ^ nearest.match
        instruction = nearest.printer().read(window, word ^ wrong)
        if wrong.bit_count() > _MOST_WRONG_BITS:
            instruction = no_instruction(instruction.data, f"no {bit_format.name} instruction has these bits")
        elif instruction.text:
            instruction.error = f"{nearest.record.printed_name} needs another value in {name_bits(wrong)}"
            instruction.warning = None
        return instruction

    def _find_stand_in(self, format_name: str) -> Printer | None:
        record = self.gpu.fullest_record(format_name)
        return self.printers[record] if record else None

    def _length_of_unknown(self, bit_format: BitFormat, word: int) -> int:
        """The format's length, with the literal or the extension that its source fields call for."""
        printer = self._stand_ins[bit_format.name]
        if printer is None:
            return bit_format.size
        source = printer.template.registers.get("src0")
        is_extended = source and bit_format.name.startswith("VOP") and source.value(word) in _EXTENSION_CODES
        if is_extended and self.gpu.has("dpp" if bit_format.size == 4 else "gfx11-insts"):
            return bit_format.size + 4
        return printer.show_pieces(word)[1]

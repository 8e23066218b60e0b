"""One record, compiled: prints its bits, and says whether that text would give the same bits again."""

from isa_db.codec.bits import name_bits
from isa_db.codec.compiler import Compiler
from isa_db.codec.encoder import Encoder
from isa_db.codec.form import Form
from isa_db.codec.gpu import Record
from isa_db.codec.instruction import Instruction
from isa_db.codec.memo import Memo
from isa_db.codec.operands.immediates import Branch
from isa_db.codec.operands.piece import InvalidBitsError, Piece
from isa_db.codec.operands.source import Source
from isa_db.errors import EncodeError

# Stands in a piece's table for bits that need a closer look: a literal, a fault, or text that may not read back.
_CLOSER_LOOK = "\0"


def _text_table(key: tuple[Piece, str]) -> Memo[int, str]:
    piece, prefix = key

    def text_for(bits: int) -> str:
        try:
            text = piece.show(bits)
        except InvalidBitsError:
            return _CLOSER_LOOK
        return (prefix + text if text else "") if piece.reads_back(bits, text) else _CLOSER_LOOK

    return Memo(text_for)


def _may_take_same_text(first: list[Piece], second: list[Piece]) -> bool:
    """Whether a line for the second list of pieces could fit the first. In doubt, it could."""
    ours = iter(second)
    for piece in first:
        if piece.default is None:
            for candidate in ours:
                if piece.shape() & candidate.shape():
                    break
                if candidate.default is None:
                    return False
            else:
                return False
    shapes = frozenset[str]().union(*(piece.shape() for piece in first if piece.default is not None))
    return all(piece.shape() & shapes for piece in ours if piece.default is None)


class Printer:
    def __init__(self, compiler: Compiler, encoder: Encoder, record: Record) -> None:
        self.record = record
        self.template = template = compiler.templates[record.traits]
        subject = template.subject
        self._encoder = encoder
        self._name = record.name
        self._head = record.printed_name
        self._size = subject.layout.size
        self._checks = template.checks
        self._tables = [
            (subject.shared(_text_table, (piece, slot.prefix)), piece.mask) for slot, piece in template.printed
        ]
        self._branch = next((piece for _, piece in template.printed if isinstance(piece, Branch)), None)
        self.unused = (1 << 8 * self._size) - 1 & ~subject.layout.mask
        for _, piece in template.printed:
            self.unused &= ~piece.mask
        self._unused_value = compiler.fixed_bits(record) & self.unused
        self._has_rival = self._find_rival(encoder.spellings[record.printed_name].forms)

    def _find_rival(self, forms: list[Form]) -> bool:
        """Whether the assembler might give this record's text to another record."""
        printed = [piece for _, piece in self.template.printed]
        if "image" in self.template.subject.facts:
            return True  # there are hundreds of forms, and few images in a program
        for form in forms:
            if form.record.name == self._name:
                return False
            if _may_take_same_text(form.pieces, printed):
                return True
        return True

    def read(self, data: bytes, word: int) -> Instruction:
        """`data` starts with this record's instruction, and `word` is `data` as a number."""
        text = self._head + "".join([table[word & mask] for table, mask in self._tables])
        if _CLOSER_LOOK in text or len(data) < self._size:
            instruction = self._look_closer(data, word)
        else:
            instruction = Instruction(data[: self._size], text, self._name, self)
            if self._has_rival or word & self.unused != self._unused_value:
                instruction.warning = self._try_encoding(instruction)
            else:
                for check in self._checks:
                    if check(word):
                        instruction.warning = self._try_encoding(instruction)
        if self._branch:
            instruction.branch = self._branch.distance(word)
        return instruction

    def show_pieces(self, word: int) -> tuple[list[str], int, str | None, bool]:
        """Each piece's text, the size, the first fault, and whether the texts surely read back."""
        texts, size, error, is_sure = [], self._size, None, True
        for (slot, piece), (table, mask) in zip(self.template.printed, self._tables, strict=True):
            text = table[word & mask]
            if text != _CLOSER_LOOK:
                texts.append(text[len(slot.prefix) :])
                continue
            is_plain = False
            try:
                text = piece.show(word)
            except InvalidBitsError as fault:
                text = fault.reading
                error = error or fault.cause or None
                if isinstance(piece, Source) and piece.takes_literal and (length := piece.literal_size(word)):
                    text, is_plain = piece.show_literal(word, length)
                    size = max(size, piece.literal_lsb // 8 + length)
            is_sure &= is_plain
            texts.append(text)
        return texts, size, error, is_sure

    def _look_closer(self, data: bytes, word: int) -> Instruction:
        texts, size, error, is_sure = self.show_pieces(word)
        if len(data) < size:
            error = f"{self._head} needs {size} bytes, but only {len(data)} are left"
            return Instruction(data, None, self._name, None, error)
        slots = self.template.printed
        text = self._head + "".join([slot.prefix + each for (slot, _), each in zip(slots, texts, strict=True) if each])
        instruction = Instruction(data[:size], text, self._name, self, error)
        is_sure = is_sure and not self._has_rival and word & self.unused == self._unused_value
        if not error and not (is_sure and not any(check(word) for check in self._checks)):
            instruction.warning = self._try_encoding(instruction)
        return instruction

    def _try_encoding(self, instruction: Instruction) -> str | None:
        """Why the text does not give the bytes again, if it does not."""
        try:
            again = self._encoder.assemble(instruction.text or "")
        except EncodeError as error:
            return f"this text does not assemble: {error.message}"
        if again.data == instruction.data:
            return None
        changed = int.from_bytes(again.data, "little") ^ int.from_bytes(instruction.data, "little")
        if len(again.data) != len(instruction.data) or changed & self.template.subject.layout.mask:
            return f"this text encodes to other bytes: {again.data.hex(' ')}"
        if changed & ~self.unused:
            return f"this text does not keep {name_bits(changed)}"
        return f"stray {name_bits(changed)}: no operand holds {'them' if changed.bit_count() > 1 else 'it'}"

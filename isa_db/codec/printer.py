"""One record, compiled: prints its bits, and says whether that text would give the same bits again."""

from isa_db.codec.compiler import Compiler
from isa_db.codec.details import RecordDetails
from isa_db.codec.encoder import Encoder
from isa_db.codec.instruction import NO_DETAILS, Instruction, UnusedBits
from isa_db.codec.operands.immediates import branch_distance
from isa_db.codec.operands.piece import InvalidBitsError, Piece
from isa_db.codec.operands.source import Source
from isa_db.codec.text_tables import CLOSER_LOOK, LITERAL_MARK, TextTables
from isa_db.codec.unused_bits import UnusedFields
from isa_db.errors import EncodeError
from isa_db.isa.bits import name_bits, ones
from isa_db.isa.facts import Fact
from isa_db.isa.machine import RealEntry
from isa_db.isa.memo import Memo


def _may_take_same_text(first: list[Piece], second: list[Piece]) -> bool:
    """Whether a line written for the second list of pieces could also fit the first. True if unsure."""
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
    def __init__(self, compiler: Compiler, encoder: Encoder, record: RealEntry) -> None:
        self.record = record
        self.template = template = compiler.template(record)
        subject = template.subject
        self._encoder = encoder
        self._name = record.name
        self._head = record.printed_name
        self.size = subject.layout.size
        self._checks = template.checks
        self.selectors = template.selectors
        self._tables = tables = TextTables.of(template)
        self._lookups = tables.lookups
        self._branch = tables.branch
        self.size_with_literal = max(self.size, subject.literal_lsb // 8 + 4)
        self._unused_fields = unused = UnusedFields(template, record)
        self.unused, self._unused_value = unused.mask, unused.value
        self._oddities = Memo(self._describe_oddity)
        self._details: RecordDetails | None = None  # A listing needs them only for the few lines that are not plain.
        # An image has hundreds of forms, but its operands are all registers, so one trial settles which is picked.
        self._is_image = Fact.IMAGE in subject.facts
        self._has_rival = self._is_image or self._find_rival()
        # An instruction is plain only if its fixed and its unused bits are these.
        self.plain_mask = subject.layout.mask | self.unused
        self.plain_bits = None if self._has_rival else subject.gpu.fixed_bits(record) & self.plain_mask
        self._has_doubts = bool(self._has_rival or self.unused or self._checks)

    def _read_details(self) -> RecordDetails:
        record, unused = self.record, self._unused_fields
        self._details = RecordDetails(self.template, record, lambda word: self.show_pieces(word)[0], unused)
        return self._details

    def _find_rival(self) -> bool:
        """Whether the assembler might give this record's text to another record."""
        if self._encoder.surely_tries_first(self.record):
            return False
        printed = [piece for _, piece in self.template.printed]
        keywords = {slot.assembler_class.keyword for slot, _ in self.template.printed}
        for form in self._encoder.spellings[self._head].forms:
            if form.record.name == self._name:
                return False
            if form.needed_keywords() <= keywords and _may_take_same_text(form.pieces, printed):
                return True
        return True

    def is_selected(self, word: int) -> bool:
        """Whether this is the one meant, of several records with the same fixed bits."""
        return not any(check(word) for check in self.selectors)

    def read(self, data: bytes, word: int) -> Instruction:
        """`data` starts with this record's instruction, and `word` is `data` as a number."""
        text = self._head
        for text_of, mask in self._lookups:
            text += text_of(word & mask)
        size = self.size
        if LITERAL_MARK in text:
            text, size = self._tables.with_literal(text, word), self.size_with_literal
        if CLOSER_LOOK in text or len(data) < size:
            instruction = self._look_closer(data, word)
        else:
            instruction = Instruction(data[:size], text, self._name, self._details or self._read_details())
            if self._has_doubts and self._is_doubtful(word):
                self._judge(instruction, word, is_sure=True)
        if self._branch:
            instruction.branch = branch_distance(self._branch.bits, word)
        return instruction

    def _is_doubtful(self, word: int) -> bool:
        return self.template.is_broken_by(word) or self._has_rival or word & self.unused != self._unused_value

    def show_pieces(self, word: int) -> tuple[list[str], int, str | None, bool]:
        """Each piece's text, the size, the first fault, and whether the texts surely read back."""
        texts, size, error, is_sure = [], self.size, None, True
        for (slot, piece), (table, mask) in zip(self.template.printed, self._tables.separate, strict=True):
            text = table[word & mask]
            if text[-1:] not in (CLOSER_LOOK, LITERAL_MARK):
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
                    is_plain &= piece.bits.put(piece.value(word)) == word & piece.bits.mask  # no half is chosen
                    size = max(size, piece.literal_lsb // 8 + length)
            is_sure &= is_plain
            texts.append(text)
        return texts, size, error, is_sure

    def _look_closer(self, data: bytes, word: int) -> Instruction:
        texts, size, error, is_sure = self.show_pieces(word)
        if len(data) < size:
            error = f"{self._head} needs {size} bytes, but only {len(data)} are left"
            return Instruction(data, None, self._name, NO_DETAILS, error)
        slots = self.template.printed
        text = self._head + "".join([slot.prefix + each for (slot, _), each in zip(slots, texts, strict=True) if each])
        instruction = Instruction(data[:size], text, self._name, self._details or self._read_details(), error)
        if not error:
            self._judge(instruction, word, is_sure)
        return instruction

    def _judge(self, instruction: Instruction, word: int, is_sure: bool) -> None:
        """Sets the instruction's warning if its text would not encode back to its bytes.

        `is_sure` says that each piece's text is known to read back, which can save encoding the line.
        """
        for check in self._checks:
            if violation := check(word):
                instruction.warning = f"this text does not assemble: {violation.message}"
                if violation.ignored:
                    self._offer_plain_text(instruction, word, violation.ignored)
                return
        stray = (word & self.unused) ^ self._unused_value
        if not is_sure or self._has_rival:
            instruction.warning = self._try_encoding(instruction, stray)
            if is_sure and not instruction.warning and self._is_image:
                self._has_rival = False
        if stray and not instruction.warning:
            instruction.unused_bits, complaint = self._oddities[stray]
            if complaint:
                plain = int.from_bytes(instruction.data, "little") ^ stray
                instruction.warning = complaint + plain.to_bytes(len(instruction.data), "little").hex(" ")

    def _describe_oddity(self, stray: int) -> tuple[UnusedBits, str | None]:
        word, fields = self._unused_value ^ stray, self._unused_fields
        complaint = f"stray {name_bits(stray)}: no operand lies there, and the assembler writes "
        return UnusedBits(fields.describe(word, stray, self.unused)), None if fields.is_usual(
            word, stray
        ) else complaint

    def _offer_plain_text(self, instruction: Instruction, word: int, ignored: int) -> None:
        """LLVM refuses the text for bits that the hardware ignores, so source has the text without them."""
        cleared = word & ~ignored
        size = len(instruction.data)
        plain = self.read((cleared & ones(8 * size)).to_bytes(size, "little"), cleared)
        if not plain.error and (plain.unused_bits or not plain.warning):
            changed = (word & ignored) | ((word & self.unused) ^ self._unused_value)
            settings = self._unused_fields.describe(word, changed, self.unused | ignored)
            instruction.unused_bits = UnusedBits(settings, plain.text)

    def _try_encoding(self, instruction: Instruction, stray: int) -> str | None:
        try:
            again = self._encoder.assemble(instruction.text or "")
        except EncodeError as error:
            return f"this text does not assemble: {error.message}"
        changed = int.from_bytes(again.data, "little") ^ int.from_bytes(instruction.data, "little")
        if len(again.data) != len(instruction.data) or changed & self.template.subject.layout.mask & ~self.unused:
            return f"this text encodes to other bytes: {again.data.hex(' ')}"
        return None if changed == stray else f"this text does not keep {name_bits(changed or stray)}"

"""The quick way to the text of an instruction that needs no warning, as nearly all do."""

from isa_db.codec.decoder import Decoder
from isa_db.codec.operands.immediates import branch_distance
from isa_db.codec.plain_tables import FixedBits, PlainTables
from isa_db.codec.rules.rule import Shortcut
from isa_db.codec.text_tables import CLOSER_LOOK, LITERAL_MARK, TextTables
from isa_db.isa.bits import Bits, join_runs, ones

_WORD = ones(32)

Plain = tuple[str, int, int | None]
"""An instruction's text, the number of its words after the first, and the distance of its branch."""

_Form = tuple[int, int | None, str, list[tuple[dict[int, str], int]], list[Shortcut], int, Bits | None]
"""What every instruction needs of a `PlainForm`, with its tables looked up. A bare tuple is quicker to unpack."""


class PlainReader:
    def __init__(self, decoder: Decoder) -> None:
        self.tables = PlainTables(decoder)
        self._opcode_masks = self.tables.opcode_masks
        # These are not Memos, since Python is quicker with an exact dict.
        self._candidates: dict[int, list[FixedBits]] = {}
        self._forms: dict[str, _Form] = {}

    def read(self, word: int, top_byte: int) -> Plain | None:
        """None if `Decoder.decode` may have more to say."""
        key = word & self._opcode_masks[top_byte]
        for mask, match, name in self._candidates.get(key) or self._load_candidates(key):  # noqa: B007
            if word & mask == match:
                break
        else:
            return None
        mask, bits, text, tables, shortcuts, more_words, branch = self._forms.get(name) or self._load_form(name)
        if word & mask != bits:
            return None
        try:
            for table, mask in tables:
                text += table[word & mask]
        except KeyError:
            self.tables.fill(name, word)
            return self.read(word, top_byte)
        if CLOSER_LOOK in text:
            return None
        for mask, bits, fewest, most in shortcuts:
            if not fewest <= ((word & mask) ^ bits).bit_count() <= most:
                if self.tables.templates[name].is_broken_by(word):
                    return None
                break
        if LITERAL_MARK in text:
            return self._with_literal(name, text, word)
        return text, more_words, branch and branch_distance(branch, word)

    def _with_literal(self, name: str, text: str, word: int) -> Plain | None:
        form = self.tables.forms[name]
        lsb, inline = form.hex_literal_lsb, self.tables.inline_words
        if lsb and (literal := (word >> lsb) & _WORD) not in inline and text.count(LITERAL_MARK) == 1:
            text = text.replace(LITERAL_MARK, hex(literal))
        else:
            text = TextTables.of(self.tables.templates[name]).with_literal(text, word)
        return None if text == CLOSER_LOOK else (text, form.more_words_with_literal, None)

    def _load_candidates(self, key: int) -> list[FixedBits]:
        if candidates := self.tables.candidates(key):
            self._candidates[key] = candidates
        return candidates

    def _load_form(self, name: str) -> _Form:
        form = self.tables.forms[name]
        tables = [(self.tables.table(table, name), mask) for table, mask in form.tables]
        branch = None if form.branch is None else join_runs(form.branch)
        self._forms[name] = form.mask, form.bits, form.mnemonic, tables, form.shortcuts, form.more_words, branch
        return self._forms[name]

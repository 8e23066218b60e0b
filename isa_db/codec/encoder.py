"""From a line of text to the form that takes it."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from isa_db.codec.compiler import Compiler
from isa_db.codec.encoded import Encoded
from isa_db.codec.form import Form
from isa_db.codec.reader import SymbolScope
from isa_db.codec.terms import Term, read_terms
from isa_db.errors import EncodeError, did_you_mean
from isa_db.isa.facts import Fact
from isa_db.isa.machine import RealEntry, UsableRow
from isa_db.isa.memo import Memo

MAX_LENGTH = 4096
"""The most characters in one instruction."""

# The match tables that a suffix allows, and a flag that the record must have.
_SUFFIXES = {
    "_e64_dpp": ((5,), "DPP"),
    "_e64": ((1,), "VOP3"),
    "_e32": ((0,), None),
    "_dpp": ((4,), "DPP"),
    "_sdwa": ((2, 3), "SDWA"),
}
_EVERY_VARIANT = {variant for variants, _ in _SUFFIXES.values() for variant in variants}
_match_mnemonic = re.compile(r"[ \t]*([A-Za-z_][\w.]*)", re.ASCII).match
_UNREADABLE = [Term("?")]
NO_SYMBOLS: Mapping[str, int] = {}


def _suffix_of(name: str) -> str:
    return next((suffix for suffix in _SUFFIXES if name.endswith(suffix)), "")


class Spelling(NamedTuple):
    """What one way of writing a mnemonic leads to."""

    forms: list[Form]
    warning: str | None = None
    error: str | None = None


class Encoder:
    def __init__(self, compiler: Compiler) -> None:
        self._compiler = compiler
        self._gpu = compiler.gpu
        self._scope = SymbolScope(self._gpu, NO_SYMBOLS)
        self.spellings = Memo(self._find_spelling)
        self._chunks = Memo(self._read_chunk)

    def assemble(self, text: str, symbols: Mapping[str, int] = NO_SYMBOLS) -> Encoded:
        """Encodes one instruction. What names a symbol that is not in `symbols` is left zero, as a fixup."""
        # Most lines are built of chunks between commas that were seen before. The others take the careful path.
        name, _, rest = text.partition(" ")
        spelling = self.spellings.get(name)
        if spelling and not spelling.warning and len(text) <= MAX_LENGTH:
            chunks, terms = self._chunks, []
            for chunk in rest.split(", ") if rest else ():
                terms += chunks[chunk]
            scope = self._scope if symbols is NO_SYMBOLS else SymbolScope(self._gpu, symbols)
            try:
                for form in spelling.forms:
                    if encoded := form.encode(terms, scope):
                        if not encoded.fixups:
                            return encoded
                        break
            except EncodeError:
                pass
        return self._assemble_carefully(text, SymbolScope(self._gpu, symbols))

    def _read_chunk(self, chunk: str) -> list[Term]:
        """The terms of the text between two commas, or _UNREADABLE if they could depend on the rest or on a symbol."""
        if (
            not chunk.strip()
            or chunk.rstrip()[-1] == ","
            or "[" in (chunk.lstrip()[0], chunk.partition(",")[2].lstrip()[:1])
        ):
            return _UNREADABLE
        try:
            return read_terms(chunk, 0, SymbolScope(self._gpu, NO_SYMBOLS))
        except EncodeError:
            return _UNREADABLE

    def _assemble_carefully(self, text: str, scope: SymbolScope) -> Encoded:
        if len(text) > MAX_LENGTH:
            raise EncodeError(f"an instruction has at most {MAX_LENGTH} characters", MAX_LENGTH)
        if not (found := _match_mnemonic(text)):
            raise EncodeError("expected a mnemonic", 1 + len(text) - len(text.lstrip()))
        spelling = self.spellings[found[1].lower()]
        if spelling.error:
            raise EncodeError(spelling.error, found.start(1) + 1)
        first = spelling.forms[0].record
        has_address_list = self._gpu.has("gfx10-insts") and Fact.IMAGE in self._gpu.catalog.facts(first)
        terms = read_terms(text.rstrip(), found.end(), scope, has_address_list)
        broken_rule = None
        for form in spelling.forms:
            try:
                encoded = form.encode(terms, scope)
            except EncodeError as error:
                if not form.gives_way:
                    raise
                broken_rule = error
                continue
            if encoded:
                return encoded._replace(warnings=(spelling.warning, *encoded.warnings)) if spelling.warning else encoded
        if broken_rule:
            raise broken_rule
        raise self._best_mismatch(spelling.forms, terms, scope, found.end())

    @staticmethod
    def _best_mismatch(forms: list[Form], terms: list[Term], scope: SymbolScope, end: int) -> EncodeError:
        """The error to report: the first fault of the form that has the fewest.

        On a tie the VOP3 form wins, since it accepts the most.
        """
        explained = [(form.explain(terms, scope), form.is_widest) for form in forms]
        best = max(explained, key=lambda each: (-len(each[0]), *each[0][0][:2], each[1]))[0][0]
        # Other forms may want something else in the same place, such as offen for idxen.
        fewest = min(len(mismatches) for mismatches, _ in explained)
        peers = [each[0] for each, _ in explained if len(each) == fewest and each[0][:4] == best[:4]]
        expected = "; or ".join(dict.fromkeys(each.expected for each in peers if each.expected))
        return EncodeError(
            best.message.replace("{}", expected, 1) if expected else best.message, max(best.column, end + 1)
        )

    def surely_tries_first(self, record: RealEntry) -> bool:
        """Whether the record's printed name leads to it before any other. Most do, and this compiles nothing."""
        suffix = _suffix_of(record.printed_name)
        first = self._gpu.first_match(record.mnemonic, _SUFFIXES[suffix][0] if suffix else _EVERY_VARIANT)
        if first is None or first[0] != record.id or self._gpu.alias(record.mnemonic) or self._is_last_resort(record):
            return False
        return self._has_suffix(UsableRow(record, record.syntax_id, first[1]), suffix)

    def _find_spelling(self, name: str) -> Spelling:
        gpu = self._gpu
        suffix = _suffix_of(name)
        written = mnemonic = name.removesuffix(suffix)
        warning = None
        alias = gpu.alias(mnemonic)
        # An alias that has match rows of its own takes only the forms that they give it.
        if alias and not any(row.record.mnemonic == alias[0] for row in gpu.match_rows(mnemonic)):
            mnemonic, is_retired = alias
            warning = f"LLVM has dropped the spelling {written}; it is {mnemonic} now" if is_retired else None
            mnemonic = (gpu.alias(mnemonic) or alias)[0]
        rows = gpu.match_rows(mnemonic)
        if not rows:
            return Spelling([], error=self._why_absent(written if gpu.knows(written) else mnemonic, suffix))
        foldable = frozenset(
            slot.assembler_class.modifiers
            for slot_list_id in {row.slot_list_id for row in rows if row.record.format.startswith("VOP")}
            for slot in gpu.slots[slot_list_id]
            if slot.assembler_class.modifiers
        )
        chosen = [row for row in rows if self._has_suffix(row, suffix)]
        if not chosen:
            others = [each for each in _SUFFIXES if any(self._has_suffix(row, each) for row in rows)]
            return Spelling([], error=f"{mnemonic} has no {suffix} form on {gpu.name}; it has {', '.join(others)}")
        chosen.sort(key=lambda row: self._is_last_resort(row.record))
        return Spelling([Form(self._compiler, row, foldable) for row in chosen], warning)

    def _is_last_resort(self, record: RealEntry) -> bool:
        return record.format == "VOPD3" and Fact.PREFERS_VOPD3 not in self._gpu.catalog.facts(record)

    def _has_suffix(self, row: UsableRow, suffix: str) -> bool:
        if not suffix:
            return True
        variants, needed = _SUFFIXES[suffix]
        flags = self._gpu.traits[row.record].flags
        return row.variant in variants and (needed in flags if needed else "VOP3" not in flags)

    def _why_absent(self, mnemonic: str, suffix: str) -> str:
        from isa_db.isa.absence import why_absent

        gpu = self._gpu
        if gpu.lacks_encoding(mnemonic):
            return f"source {gpu.catalog.table_set.source} does not say how {mnemonic} is written or encoded"
        absence = why_absent(gpu.catalog, gpu.configuration, mnemonic)
        if gpu.knows(mnemonic) or absence.replacement:
            return absence.message
        return f"unknown instruction {mnemonic + suffix!r}{did_you_mean(mnemonic, gpu.mnemonics)}"

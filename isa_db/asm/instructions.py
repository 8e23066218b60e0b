"""Instructions in a source, where their operands may name symbols."""

import re
from contextlib import suppress
from functools import lru_cache

from isa_db.asm.program import Program
from isa_db.asm.sections import Address
from isa_db.asm.statement import Statement
from isa_db.codec.branch_padding import NO_OPERATION, pads_branch
from isa_db.codec.codec import Codec
from isa_db.codec.encoded import Encoded, FixupKind
from isa_db.codec.expression import Expression, evaluate, parse_expression, symbol_names
from isa_db.errors import EncodeError

_MOST_CACHED = 400_000
_find_computed_index = re.compile(r"\[(?!(?:0|[1-9]\d*)(?::(?:0|[1-9]\d*))?\])").search
_replace_indexes = re.compile(r"(?<![\w.$])(v|s|a|acc|ttmp)[ \t]*\[((?:[^\[\]]|\[[^\[\]]*\])++)\]").sub


class Instructions:
    """Most of a file's instructions are the same as an earlier one, at least once registers have their numbers."""

    def __init__(self, program: Program) -> None:
        self.paddable_branches: dict[int, Codec] = {}  # by their place among the holes
        self._program = program
        self._symbols = program.symbols
        self._codec: Codec | None = None
        self._encoded: dict[str, bytes] = {}  # by the text with plain register numbers

    def add(self, statement: Statement) -> bytes | None:
        """Assembles an instruction. Returns its bytes if they may be reused for the same text, and otherwise None."""
        program = self._program
        written = text = statement.text[statement.start :]
        if "[" in written and _find_computed_index(written):
            text = _replace_indexes(self._number_registers, written)
        if (codec := program.gpu.codec) is not self._codec:
            self._codec = codec
            self._encoded.clear()
        uncounted = program.predefined.uncounted
        uncounted.append(text)
        if len(uncounted) > _MOST_CACHED:
            program.predefined.count_registers()
            program.known_lines.clear()
            self._encoded.clear()
        if text is not written and (data := self._encoded.get(text)):
            program.sections.current.add(data, statement.position)
            return None
        self._symbols.was_consulted = False
        encoded = self._encode(codec, text, written, statement.start)
        if encoded.warnings or encoded.fixups:
            self._add_unsettled(encoded, statement)
            return None
        program.sections.current.add(encoded.data, statement.position)
        if self._symbols.was_consulted:
            return None
        if text is written:
            return encoded.data
        self._encoded[text] = encoded.data
        return None

    def _number_registers(self, register: re.Match[str]) -> str:
        """`v[base+1]` as `v[5]`. What has no value is left for the codec to explain."""
        symbols = self._symbols
        if numbered := symbols.derived.get(register[0]):
            return numbered
        try:
            expressions = _parse_bounds(register[2])
            bounds = [evaluate(expression, symbols) for expression in expressions]
        except EncodeError:
            return register[0]
        if None in bounds:
            return register[0]
        numbered = f"{register[1]}[{':'.join(map(str, bounds))}]"
        symbols.derive(register[0], numbered, [name for each in expressions for name in symbol_names(each)])
        return numbered

    def _encode(self, codec: Codec, text: str, written: str, start: int) -> Encoded:
        """Encodes `text`, whose register numbers are worked out.

        An error or a fixup has a column, so in those cases it encodes the line again as it was `written`.
        """
        symbols = self._symbols
        if text is not written:
            with suppress(EncodeError):
                if not (encoded := codec.assemble(text, symbols)).fixups:
                    return encoded
        try:
            return codec.assemble(written, symbols)
        except EncodeError as error:
            error.column += start
            raise

    def _add_unsettled(self, encoded: Encoded, statement: Statement) -> None:
        program = self._program
        here, codec, is_padded = program.here, program.gpu.codec, False
        for warning in encoded.warnings:
            program.warn(warning, statement.column)
        for fixup in encoded.fixups:
            if fixup.kind == FixupKind.BRANCH and pads_branch(codec, encoded.record):
                self.paddable_branches[len(program.holes)] = codec
                is_padded = len(program.holes) in program.foresight.padded_branches
            address = Address(here.section, here.offset + fixup.offset)
            formula = program.symbols.bind(fixup.expression, here)
            program.add_hole(fixup.kind, formula, address, fixup.size, statement.start + fixup.column)
        here.section.add(encoded.data, statement.position)
        if is_padded:
            here.section.add(codec.encode(NO_OPERATION), statement.position)


@lru_cache(1 << 14)
def _parse_bounds(text: str) -> tuple[Expression, ...]:
    bounds = []
    for part in text.split(":", 1):
        expression, end = parse_expression(part)
        if part[end:].strip():
            raise EncodeError("expected a register's number")
        bounds.append(expression)
    return tuple(bounds)

"""The encoder and decoder of one GPU."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from isa_db.codec import reader
from isa_db.codec.encoded import Admitted, Encoded
from isa_db.codec.encoder import NO_SYMBOLS
from isa_db.codec.expression import symbol_names
from isa_db.codec.fallback import Coder
from isa_db.errors import EncodeError, IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.machine import Machine, RealEntry

if TYPE_CHECKING:  # a program that only encodes never imports the decoder
    from isa_db.codec.decoder import Buffer, Decoder
    from isa_db.codec.instruction import Instruction
    from isa_db.codec.scanner import PlainConversion, Scanner

_Value = TypeVar("_Value")


class Codec:
    """Reads the database as it meets each instruction, so the connection must stay open. Not for several threads."""

    def __init__(
        self, catalog: Catalog, gpu: str, mattr: str | None = None, wave: int | None = None, newer: bool = False
    ) -> None:
        """Where no source was named, the oldest release that has the GPU comes first, or with `newer` the newest."""
        self._coder = Coder(catalog.releases[::-1] if newer else catalog.releases, gpu, mattr, wave)
        self.machine = self._coder.machine
        self.compiler = self._coder.compiler
        self._most_remembered = sys.maxsize
        self.gpu = self.machine.name
        self.generation = self.machine.configuration.generation
        self.wave = self.machine.wave
        self.features = self.machine.features

    @cached_property
    def _decoder(self) -> Decoder:
        return self._coder.decoder

    @cached_property
    def _scanner(self) -> Scanner[Instruction]:
        return self.scanner(lambda instruction: instruction)

    def encode(self, text: str) -> bytes:
        """The bytes of one instruction. Raises EncodeError, also for an undefined symbol."""
        encoded = self._coder.assemble(text, NO_SYMBOLS)
        for fixup in encoded.fixups:
            names = symbol_names(fixup.expression)
            raise EncodeError(self.undefined_symbol(names[0]) if names else "expected a known number", fixup.column)
        return encoded.data

    def assemble(self, text: str, symbols: Mapping[str, int] = NO_SYMBOLS) -> Encoded:
        """As `encode`, with the record and any warnings. What needs a symbol not in `symbols` becomes a fixup."""
        return self._coder.assemble(text, symbols)

    def decode(self, data: Buffer, offset: int = 0) -> Instruction:
        """The instruction at `offset`. Never raises: bytes that are no instruction come back with an `error`."""
        return self._decoder.decode(data, offset)

    def decode_all(self, data: Buffer, vgpr_msb: int = 0) -> Iterator[Instruction]:
        """Consecutive instructions that cover all of `data`. Equal bytes may give the same object.

        It follows s_set_vgpr_msb, starting from the setting `vgpr_msb`.
        """
        scanner = self._scanner
        scanner.most_remembered = min(scanner.most_remembered, self._most_remembered)
        return scanner.stream(data, vgpr_msb)

    def scanner(
        self, convert: Callable[[Instruction], _Value], convert_plain: PlainConversion[_Value] | None = None
    ) -> Scanner[_Value]:
        """Walks code as `decode_all` does, but keeps and gives what `convert` makes of each distinct instruction."""
        from isa_db.codec.scanner import Scanner

        return Scanner(self._decoder, convert, convert_plain)

    def with_unused_bits(self, data: Buffer, settings: str) -> tuple[bytes, list[str]]:
        """The first instruction with settings such as those of `Instruction.unused_bits`, and any warnings."""
        from isa_db.codec.instruction import set_unused_bits

        own = set_unused_bits(self.decode(data), settings)
        if own[1] and self._coder.fallback:  # One release may fix a field that the other knows to be unused.
            other = set_unused_bits(self._coder.fallback.decoder.decode(data), settings)
            return own if other[1] else other
        return own

    def remember_at_most(self, count: int) -> None:
        """Bounds what `decode_all` keeps, at about 250 bytes an entry."""
        self._most_remembered = count

    def example(self, record_name: str) -> str | None:
        """A line that assembles to this record, if there is one on this GPU."""
        from isa_db.codec.examples import find_example

        coder, record = self._record(record_name)
        return find_example(coder.encoder, coder.compiler.template(record), record)

    def admits(self, record_name: str) -> list[Admitted]:
        """What each operand and modifier of the record takes on this GPU."""
        from isa_db.codec.admission import admitted_by

        coder, record = self._record(record_name)
        return list(admitted_by(coder.compiler.template(record)))

    def machine_of(self, instruction: Instruction) -> Machine:
        """The GPU in the tables that read the instruction, which may be the fallback's."""
        record, own = self.machine.record(instruction.record or ""), self.machine
        is_own = record and record.mode_set_id in own.catalog.mode_sets(own.configuration.mode_id)
        fallback = None if is_own or not instruction.record else self._coder.fallback
        return fallback.machine if fallback else own

    def looks_like_register(self, name: str) -> bool:
        return reader.looks_like_register(self.machine, name)

    def undefined_symbol(self, name: str) -> str:
        """The message for an undefined symbol, with a hint where it looks like a register."""
        return reader.undefined_symbol(self.machine, name)

    def _record(self, name: str) -> tuple[Coder, RealEntry]:
        coder = self._coder.having(name)
        if record := coder.machine.record(name):
            return coder, record
        raise IsadbError(f"there is no record {name} with an encoding")

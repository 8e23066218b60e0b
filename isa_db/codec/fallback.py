"""Coding by two releases of LLVM: the tables of one, and for what those refuse, the tables of the other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from isa_db.codec.compiler import Compiler
from isa_db.codec.encoded import Encoded
from isa_db.codec.encoder import Encoder
from isa_db.errors import EncodeError, IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.machine import Machine

if TYPE_CHECKING:
    from isa_db.codec.decoder import Decoder


class Coder:
    """One GPU in the first of the catalogs that has it, with its features. The later catalogs are its fallback."""

    def __init__(self, catalogs: Sequence[Catalog], gpu: str, mattr: str | None, wave: int | None) -> None:
        self._choice = gpu, mattr, wave
        refusals: dict[Catalog, IsadbError] = {}
        for catalog in catalogs:
            try:
                self.machine = Machine(catalog, gpu, mattr, wave)
                break
            except IsadbError as error:
                refusals[catalog] = error
        else:
            raise refusals.get(catalogs[0].releases[-1], refusals[catalogs[0]])
        self._later = catalogs[len(refusals) + 1 :]
        self.compiler = Compiler(self.machine)
        self.encoder = Encoder(self.compiler)

    @cached_property
    def decoder(self) -> Decoder:
        from isa_db.codec.decoder import Decoder
        from isa_db.codec.second_reading import DecoderWithFallback

        if not self._later:
            return Decoder(self.compiler, self.encoder)
        return DecoderWithFallback(
            self.compiler, self.encoder, lambda: self.fallback.decoder if self.fallback else None
        )

    @cached_property
    def fallback(self) -> Coder | None:
        """Made only when something is refused."""
        try:
            return Coder(self._later, *self._choice) if self._later else None
        except IsadbError:
            return None

    def assemble(self, text: str, symbols: Mapping[str, int]) -> Encoded:
        """Where all refuse the line, the error is that of the tables that read furthest into it.

        If neither gets past the mnemonic, it is that of the newer, which know more mnemonics and GPUs.
        """
        try:
            return self.encoder.assemble(text, symbols)
        except EncodeError as first:
            if not self.fallback:
                raise
            try:
                return self.fallback.assemble(text, symbols)
            except EncodeError as second:
                is_newest = self.machine.catalog is self.machine.catalog.releases[-1]
                errors = (first, second) if is_newest or text[: first.column - 1].strip() else (second, first)
                raise max(errors, key=lambda error: error.column) from None

    def having(self, record_name: str) -> Coder:
        """The coder whose tables have the record. That is this one, unless only its fallback has it."""
        return self if self.machine.record(record_name) or not self.fallback else self.fallback.having(record_name)

"""A decoder that asks another release's tables about the bytes that its own refuse."""

from collections.abc import Callable

from isa_db.codec.compiler import Compiler
from isa_db.codec.decoder import Buffer, Decoder
from isa_db.codec.encoder import Encoder
from isa_db.codec.instruction import Instruction
from isa_db.errors import EncodeError


class DecoderWithFallback(Decoder):
    def __init__(self, compiler: Compiler, encoder: Encoder, fallback: Callable[[], Decoder | None]) -> None:
        super().__init__(compiler, encoder)
        self._fallback = fallback

    def decode(self, data: Buffer, offset: int = 0) -> Instruction:
        first = Decoder.decode(self, data, offset)
        if not first.error or not (fallback := self._fallback()):
            return first
        second = fallback.decode(data, offset)
        if second.error:
            return first
        if (second.unused_bits or not second.warning) and self._reads_otherwise(second, fallback):
            source = fallback.gpu.catalog.table_set.source
            second.warning = second.warning or f"this text gives these bytes only with --source {source}"
            second.unused_bits = None
        return second

    def _reads_otherwise(self, instruction: Instruction, fallback: Decoder) -> bool:
        """Whether these tables take the text, and make bytes of it that no unused bits can mend."""
        try:
            own = self.encoder.assemble(instruction.text or "").data
            return own != instruction.data and own != fallback.encoder.assemble(instruction.text or "").data
        except EncodeError:
            return False

"""Running one instruction."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING

from isa_db.api.opened import Opened, warn

if TYPE_CHECKING:
    from isa_db.codec.codec import Codec
    from isa_db.semantics.wave.evaluation import Evaluation
    from isa_db.semantics.wave.given import Given


class Evaluating(Opened):
    def evaluate(
        self,
        text: str,
        gpu: str,
        values: Mapping[str, Given] | Iterable[tuple[str, Given]] = (),
        *,
        mattr: str | None = None,
        wave: int | None = None,
    ) -> Evaluation:
        """Runs one instruction: for one active lane, or for the whole wave if its lanes or their values differ.

        `values` gives each register its bits as an int, a float of its operand's type, or either as text. A VGPR
        also takes a sequence with a value for each lane, and a place such as `lds[0x10]` takes words or bytes.
        """
        from isa_db.lines import strip_comments
        from isa_db.semantics.wave.evaluation import evaluate, true16_feature

        text, _ = strip_comments(text)
        codec = self._evaluating_codec(gpu, mattr, wave)
        if true16 := true16_feature(codec, text, mattr):
            codec = self._evaluating_codec(gpu, f"{true16},{mattr}" if mattr else true16, wave)
        evaluation = evaluate(codec, text, values.items() if isinstance(values, Mapping) else values)
        warn(evaluation.warnings)
        return evaluation

    @cached_property
    def _evaluating_codec(self) -> Callable[[str, str | None, int | None], Codec]:
        from isa_db.codec.codec import Codec

        return cache(partial(Codec, self._catalog))

"""Descriptors and hardware registers, lane maps, and occupancy."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from isa_db.api.opened import Opened, warn

if TYPE_CHECKING:
    from isa_db.isa.occupancy import Occupancy
    from isa_db.reference.hardware.lane_maps import LaneMap
    from isa_db.reference.hardware.words import DecodedWords
    from isa_db.semantics.wave.given import Given


class Hardware(Opened):
    def decode_as(
        self, name: str, words: Sequence[int], gpu: str, mattr: str | None = None, wave: int | None = None
    ) -> DecodedWords:
        """The fields of a buffer, image or sampler descriptor, or of a hardware register. The lowest word is first."""
        from isa_db.isa.presence import Presence
        from isa_db.reference.hardware.words import decode_words

        decoded = decode_words(self._catalog, Presence(self._catalog, gpu, mattr, wave), name, words)
        warn(decoded.notes)
        return decoded

    def lane_map(
        self,
        text: str,
        gpu: str,
        values: Mapping[str, Given] | Iterable[tuple[str, Given]] = (),
        *,
        mattr: str | None = None,
        wave: int | None = None,
    ) -> LaneMap:
        """Which lane each lane reads. `values` are as for `evaluate`, for EXEC and the registers that choose lanes.

        A transposing load may be given as its mnemonic alone.
        """
        from isa_db.codec.codec import Codec
        from isa_db.lines import strip_comments
        from isa_db.reference.hardware.lane_maps import lane_map
        from isa_db.semantics.wave.evaluation import true16_feature

        text, codec = strip_comments(text)[0].strip(), Codec(self._catalog, gpu, mattr, wave)
        if true16 := true16_feature(codec, text, mattr):
            codec = Codec(self._catalog, gpu, f"{true16},{mattr}" if mattr else true16, wave)
        return lane_map(codec, text, values.items() if isinstance(values, Mapping) else values)

    def occupancy(
        self,
        gpu: str,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        vgprs: int = 0,
        agprs: int = 0,
        sgprs: int = 0,
        lds: int = 0,
        threads: int | None = None,
    ) -> Occupancy:
        """The waves of such a kernel that a SIMD holds. Without `threads`, it takes the best size of workgroup."""
        from isa_db.isa.gpus import configure
        from isa_db.isa.occupancy import occupancy_of_counts

        mode = configure(self._tables, gpu, mattr, wave)
        return occupancy_of_counts(self._catalog, mode, vgprs=vgprs, agprs=agprs, sgprs=sgprs, lds=lds, threads=threads)

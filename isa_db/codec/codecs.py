"""The codecs that one program needs: a file may hold code for several GPUs, in both wave sizes."""

from functools import cached_property

from isa_db.codec.codec import Codec
from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import resolve_gpu

_MOST_REMEMBERED = 1 << 19  # decoded instructions, in all codecs together


class Codecs:
    """Makes each codec once. `gpu`, `mattr` and `wave` are the user's choices, where there are any."""

    def __init__(
        self, catalog: Catalog, gpu: str | None = None, mattr: str | None = None, wave: int | None = None
    ) -> None:
        self.catalog = catalog
        self.table_set = catalog.table_set
        self.gpu = gpu
        self.mattr = mattr
        self.wave = wave
        self.is_wave_chosen = wave is not None or "wavefrontsize" in (mattr or "").lower()
        self._is_newer = False
        self._made: dict[tuple[str, int | None, bool], Codec] = {}
        self._waves: dict[str, set[int | None]] = {}

    @cached_property
    def newer(self) -> "Codecs":
        """The same, for a file that shows an origin later than the first bundled release."""
        twin = Codecs(self.catalog, self.gpu, self.mattr, self.wave)
        twin._is_newer, twin._made = True, self._made
        return twin

    def get(self, gpu: str, wave: int | None = None) -> Codec:
        key = gpu, wave or self.wave, self._is_newer
        if key not in self._made:
            self._made[key] = Codec(self.catalog, gpu, self.mattr, key[1], self._is_newer)
            for codec in self._made.values():
                codec.remember_at_most(_MOST_REMEMBERED // len(self._made))
        return self._made[key]

    def kernel_wave(self, gpu: str, stated: int | None) -> int | None:
        """The wave size that a kernel states, or None if the user's choice or the GPU leaves it no say."""
        if stated is None or self.is_wave_chosen:
            return None
        if gpu not in self._waves:
            self._waves[gpu] = {mode.wave for mode in resolve_gpu(self.table_set, gpu).modes}
        return stated if stated in self._waves[gpu] else None

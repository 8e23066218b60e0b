"""Questions about the hardware that name no instruction."""

from __future__ import annotations

from typing import TYPE_CHECKING

from isa_db.api.opened import Opened

if TYPE_CHECKING:
    from isa_db.isa.occupancy import Occupancy


class Hardware(Opened):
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

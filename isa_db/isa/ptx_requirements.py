"""From which target and version on PTX has an instruction."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry


class PtxRequirement(NamedTuple):
    min_sm: int
    min_ptx: str
    only_targets: str | None  # every target that has it, where not all from `min_sm` on do

    @property
    def text(self) -> str:
        return f"{self.only_targets or f'sm_{self.min_sm} or later'}, with PTX {self.min_ptx}"


def ptx_requirement(catalog: Catalog, entry: Entry) -> PtxRequirement | None:
    """None where it is unknown."""
    rows = catalog.rows("SELECT min_sm, min_ptx, only_targets FROM ptx_requirement WHERE record_id = ?", entry.id)
    return next(map(PtxRequirement._make, rows), None)

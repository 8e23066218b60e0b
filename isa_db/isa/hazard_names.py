"""The names of hazards, on any GPU."""

from isa_db.isa.catalog import Catalog


def hazard_names(catalog: Catalog) -> set[str]:
    curated = catalog.curated
    return {name for (name,) in curated.rows("SELECT name FROM hazard WHERE table_set_id = ?", curated.table_set.id)}

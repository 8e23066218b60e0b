"""Whether a manual covers a GPU."""

from isa_db.isa.catalog import Catalog, per_catalog


@per_catalog
def missing_manual(catalog: Catalog, processor: str) -> str | None:
    """A sentence for the user if no manual covers the processor, and otherwise None."""
    select = "SELECT nearest FROM missing_manual WHERE gpu = ? AND table_set_id = ?"
    for nearest in catalog.column(select, processor, catalog.curated.table_set.id):
        return f"no manual covers {processor}, so what LLVM does not say of it is unknown, or inferred from {nearest}"
    return None

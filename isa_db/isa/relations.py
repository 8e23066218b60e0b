"""The records that do the same as another."""

from isa_db.isa.catalog import Catalog, Entry


def commuted_mnemonics(catalog: Catalog, entry: Entry) -> tuple[str, ...]:
    """What computes the same with the first two sources swapped. It may be the record's own mnemonic."""
    return catalog.curated.column(
        """SELECT DISTINCT mnemonic FROM relation y JOIN record r USING (table_set_id)
        WHERE instruction = ? AND relation = 'commuted' AND r.name = related AND +y.table_set_id = ? AND r.format > ''""",
        entry.name,
        catalog.curated.table_set.id,
    )

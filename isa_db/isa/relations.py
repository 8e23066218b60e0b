"""The records that do the same as another."""

from isa_db.isa.catalog import Catalog, Entry


def commuted_mnemonics(catalog: Catalog, entry: Entry) -> tuple[str, ...]:
    """What computes the same with the first two sources swapped. It may be the record's own mnemonic."""
    return catalog.curated.column(
        """SELECT DISTINCT mnemonic FROM relation y JOIN record r ON r.name = related AND r.table_set_id = y.table_set_id
        WHERE instruction = ? AND relation = 'commuted' AND +y.table_set_id = ? AND mnemonic NOT NULL""",
        entry.name,
        catalog.curated.table_set.id,
    )

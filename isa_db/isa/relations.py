"""The records that do the same as another."""

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration


def commuted_mnemonics(catalog: Catalog, mnemonic: str, configuration: Configuration) -> list[str]:
    """What computes the same on that GPU with the first two sources swapped. It may be the mnemonic itself."""
    rows = catalog.rows(
        """SELECT DISTINCT twin.mnemonic, twin.mode_set_id FROM record r
        CROSS JOIN relation y ON y.instruction = r.name AND y.relation = 'commuted' AND +y.table_set_id = ?
        CROSS JOIN record twin ON twin.name = y.related AND twin.table_set_id = r.table_set_id
        WHERE r.mnemonic = ? AND +r.table_set_id = ?""",
        catalog.curated.table_set.id,
        mnemonic,
        catalog.table_set.id,
    )
    here = catalog.mode_sets(configuration.mode_id)
    return sorted({twin for twin, mode_set_id in rows if mode_set_id in here})

"""The names of descriptors, hardware registers, their fields, modifiers and limits, on any GPU."""

from isa_db.isa.catalog import Catalog, per_catalog

_SELECT = """SELECT name FROM structure WHERE table_set_id = ?1
    UNION SELECT lower(other_name) FROM structure WHERE table_set_id = ?1
    UNION SELECT name FROM structure_field WHERE table_set_id = ?1 AND instr(name, '_')
    UNION SELECT modifier FROM modifier_effect WHERE table_set_id = ?1
    UNION SELECT topic FROM modifier_effect WHERE table_set_id = ?1
    UNION SELECT lower(symbol) FROM modifier_effect WHERE table_set_id = ?1 AND instr(symbol, '_')
    UNION SELECT name FROM gpu_limit WHERE table_set_id = ?1"""


@per_catalog
def hardware_names(catalog: Catalog) -> tuple[str, ...]:
    """In lower case, as `show` takes them. A field whose name is one plain word, such as `width`, is left out."""
    return catalog.column(_SELECT, catalog.curated.table_set.id)

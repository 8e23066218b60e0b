"""Which of a source's targets is meant, where none was named."""

from collections.abc import Iterable

from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.gpus import undecorated
from isa_db.isa.ptx_spellings import read_ptx
from isa_db.store.table_sets import open_tables


@per_catalog
def other_targets(catalog: Catalog) -> list[Catalog]:
    """Those of the same source."""
    own = catalog.table_set
    others = catalog.column("SELECT target FROM table_set WHERE source = ? AND id != ? ORDER BY id", own.source, own.id)
    found = (open_tables(own.connection, own.source, target) for target in others)
    return [Catalog(each._replace(is_implied=own.is_implied)) for each in found]


def catalog_for(catalog: Catalog, target: str | None, names: Iterable[str]) -> Catalog:
    """The catalog to ask. If no target was named, a GPU or a PTX spelling that another target has chooses that."""
    strangers = [] if target else [name for name in names if not catalog.gpu_names.find(name)]
    for other in other_targets(catalog) if strangers else ():
        for name in strangers:
            if other.gpu_names.find(undecorated(name)) or _is_plainly_ptx(other, name):
                return other
    return catalog


def _is_plainly_ptx(catalog: Catalog, name: str) -> bool:
    """Whether the name can only be PTX. A single word, such as `add`, may belong to another target."""
    written = read_ptx(catalog, name)
    return written is not None and (written.is_statement or "." in written.text)

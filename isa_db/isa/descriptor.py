"""The fields of a kernel descriptor."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration

_MOST_NAMED_GPUS = 6


class DescriptorField(NamedTuple):
    """See the view `descriptor_fields`."""

    name: str
    lsb: int | None
    width: int | None
    default_value: int | None
    default_feature: str | None
    highest: int | None
    granule: int | None
    sgprs: int | None
    is_directive: bool
    meaning: str


def descriptor_fields(catalog: Catalog, configuration: Configuration) -> dict[str, DescriptorField]:
    rows = catalog.curated_rows("descriptor_field", ", ".join(DescriptorField._fields), configuration)
    return {row[0]: DescriptorField._make(row) for row in rows}


def gpus_with_directive(catalog: Catalog, name: str) -> list[str]:
    """The processors that have it or, where those are many, their architectures."""
    select = """SELECT gpu, coalesce(architecture, gpu) FROM descriptor_fields_all_releases
        WHERE source = ? AND name = ? AND is_directive AND gpu LIKE 'gfx%' AND gpu NOT LIKE '%generic'
        ORDER BY length(gpu), gpu"""
    rows = catalog.rows(select, catalog.curated.table_set.source, name)
    return list(dict.fromkeys(gpu if len(rows) <= _MOST_NAMED_GPUS else architecture for gpu, architecture in rows))

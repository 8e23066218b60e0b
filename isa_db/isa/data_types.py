"""The types of the data that instructions work on."""

from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry


class DataType(NamedTuple):
    name: str  # "bf16"
    is_input: bool | None  # None for NVPTX
    is_result: bool | None


def data_types_of(catalog: Catalog, entry: Entry) -> list[DataType]:
    """The result's come first. A VOPD pair has those of both its halves."""
    # With IN or GROUP BY, SQLite makes a temporary table, which is slow for an export that asks about every mnemonic.
    select = """SELECT y.id, type, is_input, is_result FROM data_type y LEFT JOIN record r ON r.id = record_id
        WHERE y.table_set_id = ? AND y.mnemonic = ? AND (record_id IS NULL OR r.name = ?)"""
    curated, halves = catalog.curated, filter(None, (entry.mnemonic, entry.second_mnemonic))
    rows = sorted(row for half in halves for row in curated.rows(select, curated.table_set.id, half, entry.name))
    found: dict[str, DataType] = {}
    for _, name, is_input, is_result in rows:
        earlier = found.get(name, DataType(name, None, None))
        found[name] = DataType(name, _either(earlier.is_input, is_input), _either(earlier.is_result, is_result))
    return list(found.values())


def _either(first: bool | None, second: int | None) -> bool | None:
    return first if second is None else bool(first or second)

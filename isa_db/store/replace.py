"""Loading a table set in place of another, so that what a user has attached to its rows stays attached."""

import sqlite3

from isa_db.sources.records import Tables
from isa_db.store.annotations import keeping_annotations
from isa_db.store.load import delete_tables, former_ids, load_tables


def replace_tables(
    connection: sqlite3.Connection, table_set_id: int, source_name: str, tables: Tables, *, is_bundled: bool = False
) -> None:
    with keeping_annotations(connection, table_set_id):
        former = former_ids(connection, table_set_id)
        delete_tables(connection, table_set_id)
        load_tables(connection, source_name, tables, is_bundled=is_bundled, former=former)

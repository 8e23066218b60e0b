"""The descriptions of the views and tables in a database."""

import sqlite3
from typing import NamedTuple

from isa_db.errors import IsadbError, did_you_mean
from isa_db.store.models import Base
from isa_db.store.releases import TWIN_SUFFIX
from isa_db.store.schema import VIEWS


class RelationColumn(NamedTuple):
    name: str
    type: str
    references: str  # the table that it is a foreign key to
    description: str


class Relation(NamedTuple):
    name: str
    kind: str  # "view" or "table"
    description: str
    columns: list[RelationColumn]


def relations(connection: sqlite3.Connection, name: str | None = None) -> list[Relation]:
    """Views first, then base tables, then whatever a user has added to the file."""
    descriptions = {view.name: view.doc for view in VIEWS}
    descriptions |= sorted((m.class_.__tablename__, m.class_.__doc__ or "") for m in Base.registry.mappers)
    descriptions["summary_search"] = "The full-text index of `summary`, whose id is its rowid. It shows what views do."
    kinds = dict(
        connection.execute(
            """SELECT name, type FROM sqlite_master
            WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'
            AND name != 'alembic_version' AND name NOT GLOB 'summary_search_*'"""
        )
    )
    names = [each for each in descriptions | kinds if each in kinds]
    listed = [each for each in names if not each.endswith(TWIN_SUFFIX)]
    chosen = [each for each in names if each.lower() == name.lower()] if name is not None else listed
    if name is not None and not chosen:
        raise IsadbError(f"unknown table or view {name!r}{did_you_mean(name, listed) or '; `isadb schema` lists them'}")
    return [Relation(each, kinds[each], descriptions.get(each, ""), _columns(connection, each)) for each in chosen]


def _columns(connection: sqlite3.Connection, relation: str) -> list[RelationColumn]:
    own_name = relation.removesuffix(TWIN_SUFFIX)
    descriptions = {column.name: column.doc for view in VIEWS if view.name == own_name for column in view.columns}
    if relation in Base.metadata.tables:
        descriptions = {column.name: column.doc or "" for column in Base.metadata.tables[relation].columns}
    keys = dict(connection.execute('SELECT "from", "table" FROM pragma_foreign_key_list(?)', (relation,)))
    try:
        columns = connection.execute("SELECT name, type FROM pragma_table_info(?)", (relation,)).fetchall()
    except sqlite3.OperationalError:  # a user's view that names what is gone
        columns = []
    return [
        RelationColumn(name, kind.lower(), keys.get(name, ""), descriptions.get(name, "")) for name, kind in columns
    ]

"""`isadb schema`."""

from contextlib import closing
from textwrap import fill
from typing import Annotated

import typer

from isa_db.store.describe import columns, find_relation, relations

from .options import Db, open_database
from .output import write_rows


def command(
    table: Annotated[str | None, typer.Argument(metavar="[TABLE]", help="A view or table.")] = None, db: Db = None
) -> None:
    """List the views and tables, or describe the columns of one. Views are stable; tables may change.

    Example:
      isadb schema instructions
    """
    with closing(open_database(db)) as connection:
        if table is None:
            write_rows(("name", "kind", "description"), relations(connection))
            return
        relation = find_relation(connection, table)
        print(fill(f"{relation.kind} {relation.name}: {relation.description}", 80), end="\n\n")
        found = columns(connection, relation)
        if relation.kind == "view":
            write_rows(("column", "description"), ((column.name, column.description) for column in found))
        else:
            write_rows(("column", "type", "references", "description"), found)

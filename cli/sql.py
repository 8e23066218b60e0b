"""`isadb sql`."""

import sys
from contextlib import closing
from typing import Annotated

import typer

from isa_db.store.user_sql import run_sql

from .options import Db, open_database
from .output import RowFormat, write_rows


def command(
    statement: Annotated[str, typer.Argument(metavar="STATEMENT", help="One SQL query, or - for standard input.")],
    format: Annotated[RowFormat, typer.Option("--format", case_sensitive=False, help="How to print the rows.")] = (
        RowFormat.table
    ),
    db: Db = None,
) -> None:
    """Run read-only SQL. `isadb schema` describes the views and tables.

    Example:
      isadb sql "SELECT name, opcode FROM instructions WHERE mnemonic = 'v_fma_f64'"
    """
    if statement == "-":
        statement = sys.stdin.buffer.read().decode("utf-8-sig")
    with closing(open_database(db)) as connection, run_sql(connection, statement) as rows:
        write_rows([column[0] for column in rows.description], rows, format, null="NULL")

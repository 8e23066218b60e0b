"""`isadb sql`."""

import sys
from io import TextIOWrapper
from typing import Annotated

import typer

from .options import Db, Source, open_api
from .output import RowFormat, write_rows


def command(
    statement: Annotated[str, typer.Argument(metavar="STATEMENT", help="One SQL query, or - for standard input.")],
    format: Annotated[RowFormat, typer.Option("--format", case_sensitive=False, help="How to print the rows.")] = (
        RowFormat.table
    ),
    db: Db = None,
    source: Source = None,
) -> None:
    """Run read-only SQL. `isadb schema` describes the views and tables.

    Of the bundled releases the views show llvm-22, unless the statement or --source names llvm-23.

    Example:
      isadb sql "SELECT name, opcode FROM instructions WHERE mnemonic = 'v_fma_f64'"
    """
    if statement == "-":
        statement = TextIOWrapper(sys.stdin.buffer, encoding="utf-8-sig").read()
    with open_api(db, source) as database, database.stream_sql(statement) as (columns, rows):
        write_rows(columns, rows, format, null="NULL")

"""`isadb list`."""

import sys
from enum import StrEnum
from typing import Annotated

import typer

from .options import Db, ListFormat, Source, Target, open_api
from .output import tell, write_rows


class Kind(StrEnum):
    gpus = "gpus"
    operands = "operands"
    kinds = "kinds"
    flags = "flags"
    predicates = "predicates"
    features = "features"
    registers = "registers"
    encodings = "encodings"
    sources = "sources"
    fields = "fields"


def command(
    kind: Annotated[Kind, typer.Argument(metavar="KIND", case_sensitive=False, help=f"{', '.join(Kind)}.")],
    everything: Annotated[
        bool, typer.Option("--all", help="Also numbered registers, and classes that no operand has.")
    ] = False,
    format: Annotated[ListFormat, typer.Option("--format", case_sensitive=False, help="How to print the rows.")] = (
        ListFormat.table
    ),
    db: Db = None,
    source: Source = None,
    target: Target = None,
) -> None:
    """List the names that questions and filters take.

    Examples:
      isadb list gpus
      isadb list fields
      isadb list operands --target nvptx --format names
    """
    with open_api(db, source, target) as database:
        columns, rows, note = database.vocabulary(kind, everything)
    if note:
        tell(f"note: {note}")
    if format == ListFormat.names:
        sys.stdout.writelines(f"{name}\n" for name in dict.fromkeys(row[0] for row in rows))
    elif format == ListFormat.table:
        shown = [place for place, column in enumerate(columns) if any(row[place] is not None for row in rows)]
        write_rows([columns[place] for place in shown], ([row[place] for place in shown] for row in rows))
    else:
        write_rows(columns, rows, format)

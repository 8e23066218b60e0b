"""`isadb query`."""

import sys
from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum
from importlib import import_module
from itertools import chain, islice
from typing import Annotated, Any

import typer

from isa_db.errors import IsadbError
from isa_db.query.english import Reading, read_question
from isa_db.query.filters import Filters
from isa_db.query.search import Search, Shape
from isa_db.store.database import open_tables

from .completion import completer
from .options import Db, ListFormat, Mattr, Source, Target, Wave, open_database
from .output import warn, write_rows

Values = list[str] | None
_MEASURED_ROWS = 1000
_ROOM_FOR_SYNTAX = 28


class Grouping(StrEnum):
    record = "record"
    mnemonic = "mnemonic"


def _filter(names: str, metavar: str, help: str, *completes: str) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=help, autocompletion=completer(*completes))


def command(
    question: Annotated[Values, typer.Argument(metavar="[QUESTION]", help="In English.", show_default=False)] = None,
    gpu: Annotated[Values, _filter("--gpu --mcpu", "G", "A GPU, generation or architecture has it.", "gpus")] = None,
    operand: Annotated[
        Values, _filter("--operand", "C", "It has this assembler or register class.", "operands")
    ] = None,
    flag: Annotated[Values, _filter("--flag", "F", "It has this MCID or target flag.", "flags")] = None,
    reads: Annotated[Values, _filter("--reads", "R", "It uses this register implicitly.", "registers")] = None,
    writes: Annotated[Values, _filter("--writes", "R", "It defines this register implicitly.", "registers")] = None,
    requires: Annotated[
        Values, _filter("--requires", "P", "It needs this predicate or feature.", "predicates", "features")
    ] = None,
    name: Annotated[Values, _filter("--name", "GLOB", "Its mnemonic, alias or record matches.", "mnemonics")] = None,
    encoding: Annotated[Values, _filter("--encoding", "E", "It has this format or extension.", "encodings")] = None,
    opcode: Annotated[Values, _filter("--opcode", "N", "It has this hardware opcode.")] = None,
    mattr: Mattr = None,
    wave: Wave = None,
    format: Annotated[ListFormat, typer.Option("--format", case_sensitive=False, help="How to print the rows.")] = (
        ListFormat.table
    ),
    by: Annotated[
        Grouping, typer.Option("--by", case_sensitive=False, help="What a row stands for.")
    ] = Grouping.record,
    count: Annotated[bool, typer.Option("--count", help="Print only the number of rows.")] = False,
    sql: Annotated[bool, typer.Option("--sql", help="Print the SQL statement instead of running it.")] = False,
    db: Db = None,
    source: Source = None,
    target: Target = None,
) -> None:
    """Find instructions, by a question, by filters or by both.

    Filters combine with AND and may repeat. `not:` before a value negates it, and "A or B" takes either.

    Examples:
      isadb query "which GFX10 instructions use VSrcB32"
      isadb query --gpu gfx900 --flag SALU --writes not:SCC --by mnemonic
    """
    repeated = gpu, encoding, opcode, name, operand, flag, reads, writes, requires
    filters = Filters._make([*(tuple(values or ()) for values in repeated), wave, mattr])
    by_mnemonic = by == Grouping.mnemonic
    with closing(open_database(db)) as connection:
        if question:
            wants_rows = count or sql or by_mnemonic or format in (ListFormat.names, ListFormat.csv)
            reading = read_question(connection, " ".join(question), source, target, filters, wants_rows)
            reading = reading._replace(
                is_count=count or reading.is_count, by_mnemonic=by_mnemonic or reading.by_mnemonic
            )
            if reading.command != "query" and wants_rows:
                raise IsadbError(f"the question means `{reading.command_line()}`, which prints only a page or JSON")
            print(f"read as: {reading.command_line()}", file=sys.stderr)
        else:
            reading = Reading(open_tables(connection, source, target), "query", (), filters, count, by_mnemonic)
        if reading.command == "query":
            _search(reading, format, sql)
        else:
            _hand_over(reading, format, db)


def _hand_over(reading: Reading, format: str, db: str | None) -> None:
    options: dict[str, Any] = {"db": db, "source": reading.table_set.source, "target": reading.table_set.target}
    if reading.command != "list":
        options |= {"mattr": reading.filters.mattr, "wave": reading.filters.wave}
    if reading.filters.gpu:
        options["gpu"] = reading.filters.gpu[0]
    module = import_module(".list_" if reading.command == "list" else f".{reading.command}", __package__)
    module.command(*reading.subjects, format=format, **options)


def _search(reading: Reading, format: ListFormat, only_sql: bool) -> None:
    search = Search(reading.table_set, reading.filters, reading.by_mnemonic)
    for note in (*reading.notes, *search.notes()):
        print(f"note: {note}", file=sys.stderr)
    shape: Shape = "count" if reading.is_count else "names" if format == ListFormat.names else "rows"
    if only_sql:
        print(search.statement(shape))
    elif shape != "rows":
        sys.stdout.write("".join(f"{value}\n" for (value,) in search.rows(shape)))
    elif format == ListFormat.table:
        _write_table(search, reading.by_mnemonic)
    else:
        write_rows(search.columns, search.rows(), format)
    sys.stdout.flush()
    for omission in search.omissions():
        warn(omission)


def _write_table(search: Search, by_mnemonic: bool) -> None:
    rows = search.rows()
    first = list(islice(rows, _MEASURED_ROWS))
    if not first:
        print("no instruction matches", file=sys.stderr)
    elif by_mnemonic:
        write_rows(search.columns[1:], (row[1:] for row in chain(first, rows)))
    else:
        columns = _columns([_cells(row) for row in first], is_whole=len(first) < _MEASURED_ROWS)
        write_rows(columns, ([cells[column] for column in columns] for cells in map(_cells, chain(first, rows))))


def _cells(row: Sequence[Any]) -> dict[str, str]:
    name, mnemonic, format, extension, opcode, syntax = row
    return {
        "name": name,
        "encoding": "+".join(filter(None, (format, extension))),
        "opcode": "" if opcode is None else hex(opcode),
        "syntax": syntax or mnemonic or "",
    }


def _columns(rows: list[dict[str, str]], is_whole: bool) -> list[str]:
    """Those that are not empty and, on a terminal, leave room for the syntax."""
    columns = [column for column in rows[0] if not is_whole or any(row[column] for row in rows)]
    if not sys.stdout.isatty() or "syntax" not in columns:
        return columns

    from shutil import get_terminal_size

    widths = {column: max(len(column), *(len(row[column]) for row in rows)) + 2 for column in columns}
    longest_word = max(len(word) for row in rows for word in row["syntax"].split(" "))
    widths["syntax"] = max(longest_word, min(widths["syntax"], _ROOM_FOR_SYNTAX)) if is_whole else widths["syntax"]
    for left_out in ((), ("opcode",), ("opcode", "encoding"), ("syntax",)):
        kept = [column for column in columns if column not in left_out]
        if sum(widths[column] for column in kept) <= get_terminal_size().columns:
            break
    return kept

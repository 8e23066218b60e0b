"""Printing the answer of `isadb query`. This needs no Typer, which takes longer to import than a question to answer."""

import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from io import StringIO
from itertools import chain, islice
from typing import Any

from isa_db.errors import IsadbError
from isa_db.query.answer import Answer

from .failures import reported
from .opening import open_api
from .output import ListFormat, count, tell, warn, write_rows

_MEASURED_ROWS = 1000
_MANY_RECORDS = 12
_ROOM_FOR_TEXT = 30
_LEFT_OUT = (  # on a terminal, the first of these that leaves room
    (),
    ("records",),
    ("opcode", "records"),
    ("summary",),
    ("summary", "opcode"),
    ("summary", "opcode", "encoding"),
    ("summary", "syntax"),
)


def answer_if_plain(arguments: Sequence[str]) -> bool:
    """Answers a question that has no option but a last --format. Any other arguments are left to Typer."""
    has_format = len(arguments) > 2 and arguments[-2] == "--format" and arguments[-1] in list(ListFormat)
    words, format = (arguments[:-2], ListFormat(arguments[-1])) if has_format else (arguments, ListFormat.table)
    if not words or any(word.startswith("-") for word in words):
        return False
    with reported():
        print_answer(" ".join(words), format, db=os.environ.get("ISADB_DB") or None)
    return True


def print_answer(
    question: str | None,
    format: ListFormat,
    *,
    only_sql: bool = False,
    db: str | None = None,
    source: str | None = None,
    target: str | None = None,
    **options: Any,
) -> None:
    """`options` are those of `Database.ask`."""
    shapes_rows = any(options.get(name) for name in ("count", "by_mnemonic", "columns", "sort", "group_by"))
    wants_rows = only_sql or shapes_rows or format in (ListFormat.names, ListFormat.csv)
    with open_api(db, source, target) as database:
        answer = database.ask(question, wants_rows=wants_rows, **options)
        if answer.command != "query" and wants_rows:
            raise IsadbError(f"the question means `{answer.command_line}`, which prints only a page or JSON")
        if question is not None:
            tell(f"read as: {answer.command_line}")
        if answer.command == "query":
            _write_answer(answer, format, only_sql, says_unit=not options.get("count"))
        else:
            _hand_over(answer, format, db)


def _hand_over(answer: Answer, format: ListFormat, db: str | None) -> None:
    for note in answer.notes():
        tell(f"note: {note}")
    headline = format == ListFormat.table and answer.headline()
    if headline:
        print(headline, end="\n" if sys.stdout.isatty() else "\n\n", flush=True)
    source = answer.source if " --source " in answer.command_line else None  # naming the newest asks for its ways
    options: dict[str, Any] = {"db": db, "source": source, "target": answer.target}
    if answer.command != "list":
        options |= {"mattr": answer.mattr, "wave": answer.wave}
    if answer.gpu:
        options["gpu"] = answer.gpu
    subjects = answer.subjects
    if answer.command == "occupancy":  # whose arguments are options, each with its number
        options |= {name.lstrip("-"): int(number) for name, number in zip(subjects[::2], subjects[1::2], strict=True)}
        subjects = ()
    module = import_module(".list_" if answer.command == "list" else f".{answer.command}", __package__)
    # On a terminal the page would scroll the line away, so only its errors and notes are shown.
    with redirect_stdout(StringIO() if headline and sys.stdout.isatty() else sys.stdout):
        module.command(*subjects, format=format, **options)


def _write_answer(answer: Answer, format: ListFormat, only_sql: bool, says_unit: bool) -> None:
    statement = answer.sql(answer.columns[0]) if format == ListFormat.names and not answer.is_count else answer.sql()
    for note in answer.notes():
        tell(f"note: {note}")
    if only_sql:
        print(statement)
    elif answer.is_count:
        _write_count(answer, format, says_unit)
    else:
        headline = format == ListFormat.table and answer.headline()
        # On a terminal, the records of one instruction would only scroll the line away.
        is_all = headline and sys.stdout.isatty() and answer.counts()[1] == 1
        if headline:
            print(headline, end="\n\n" if answer.count() and not is_all else "\n", flush=True)
        if not is_all:
            _write_rows(answer, format)
    sys.stdout.flush()
    for omission in answer.omissions():
        warn(omission)


def _write_count(answer: Answer, format: ListFormat, says_unit: bool) -> None:
    if not sys.stdout.isatty() or format != ListFormat.table:
        records, mnemonics = answer.counts()
        print(mnemonics if answer.by_mnemonic else records, flush=True)
        if says_unit and not answer.by_mnemonic and 0 < mnemonics < records:
            tell(f"note: that counts LLVM's records, which have {count(mnemonics, 'mnemonic')}")
        return

    counts = [count(number, unit) for number, unit in zip(answer.counts(), ("record", "mnemonic"), strict=True)]
    print(", ".join(reversed(counts) if answer.by_mnemonic else counts))


def _write_rows(answer: Answer, format: ListFormat) -> None:
    columns = answer.columns[:1] if format == ListFormat.names else answer.columns
    is_usual_table = format == ListFormat.table and not answer.has_own_columns
    rows = answer.rows(*columns, *["summary"] * is_usual_table)
    first = list(islice(rows, _MEASURED_ROWS))
    if format == ListFormat.names:
        sys.stdout.writelines(f"{name}\n" for (name,) in chain(first, rows))
    elif is_usual_table and first:
        cells = _mnemonic_cells if answer.by_mnemonic else _record_cells
        shown = _columns([cells(row) for row in first], is_whole=len(first) < _MEASURED_ROWS)
        write_rows(shown, ([each[column] for column in shown] for each in map(cells, chain(first, rows))))
    elif first or format != ListFormat.table:
        write_rows(columns, chain(first, rows), format)
    if not first and (format == ListFormat.table or answer.gpu):
        elsewhere = answer.elsewhere()
        tell(f"no instruction matches here; {elsewhere}" if elsewhere else "no instruction matches")
    mnemonics = len({row[1] for row in first} - {None}) if is_usual_table and not answer.by_mnemonic else 0
    if len(first) >= _MANY_RECORDS and 0 < mnemonics < len(first):
        sys.stdout.flush()
        tell("note: a row is one of LLVM's records; --by mnemonic lists each instruction once")


def _mnemonic_cells(row: Sequence[Any]) -> dict[str, str]:
    _, mnemonic, formats, records, summary = row
    return {"mnemonic": mnemonic, "formats": formats or "", "records": str(records), "summary": summary or ""}


def _record_cells(row: Sequence[Any]) -> dict[str, str]:
    name, mnemonic, format, extension, opcode, syntax, summary = row
    return {
        "name": name,
        "encoding": "+".join(filter(None, (format, extension))),
        "opcode": "" if opcode is None else hex(opcode),
        "syntax": syntax or mnemonic or "",
        "summary": summary or "",
    }


def _columns(rows: list[dict[str, str]], is_whole: bool) -> list[str]:
    """Those that are not empty and, on a terminal, leave room for the syntax and the summary, which may wrap."""
    columns = [column for column in rows[0] if not is_whole or any(row[column] for row in rows)]
    if not sys.stdout.isatty():
        return columns

    from shutil import get_terminal_size

    widths = {column: max(len(column), *(len(row[column]) for row in rows)) + 2 for column in columns}
    for column in {"syntax", "summary"}.intersection(columns) if is_whole else ():
        longest_word = max(len(word) for row in rows for word in row[column].split(" "))
        widths[column] = max(longest_word, min(widths[column], _ROOM_FOR_TEXT))
    for left_out in _LEFT_OUT:
        kept = [column for column in columns if column not in left_out]
        if sum(widths[column] for column in kept) <= get_terminal_size().columns:
            break
    return kept

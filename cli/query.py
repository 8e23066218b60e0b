"""`isadb query`."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from .answers import print_answer
from .completion import completer
from .options import Db, ListFormat, Mattr, Source, Target, Wave

Values = list[str] | None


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
    builtin: Annotated[Values, _filter("--builtin", "NAME", "This builtin or intrinsic gives it.")] = None,
    about: Annotated[Values, _filter("--about", "WORDS", "Its summary has these words: a ranked text search.")] = None,
    where: Annotated[Values, _filter("--where", "EXPRESSION", "A test of `isadb list fields`.", "where")] = None,
    mattr: Mattr = None,
    wave: Wave = None,
    format: Annotated[ListFormat, typer.Option("--format", case_sensitive=False, help="How to print the rows.")] = (
        ListFormat.table
    ),
    by: Annotated[
        Grouping, typer.Option("--by", case_sensitive=False, help="What a row stands for.")
    ] = Grouping.record,
    columns: Annotated[Values, _filter("--columns", "FIELDS", "Print these, between commas.", "where")] = None,
    sort: Annotated[
        Values, _filter("--sort", "FIELDS", "Sort by these; -FIELD for the highest first.", "where")
    ] = None,
    group_by: Annotated[Values, _filter("--group-by", "FIELDS", "Count the rows for each value.", "where")] = None,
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
      isadb query --gpu gfx942 --where "type = bf16 and operand(destination and width >= 128)"
      isadb query --gpu gfx1100 --group-by format
    """
    filters = {"gpu": gpu, "encoding": encoding, "opcode": opcode, "name": name, "operand": operand, "flag": flag}
    filters |= {"reads": reads, "writes": writes, "requires": requires, "builtin": builtin, "about": about}
    print_answer(
        " ".join(question) if question else None,
        format,
        only_sql=sql,
        db=db,
        source=source,
        target=target,
        filters={field: values for field, values in filters.items() if values},
        where=where or (),
        mattr=mattr,
        wave=wave,
        by_mnemonic=by == Grouping.mnemonic,
        count=count,
        columns=columns or (),
        sort=sort or (),
        group_by=group_by or (),
    )

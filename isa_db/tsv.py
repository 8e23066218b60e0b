"""The tables in data/."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import isa_db

DATA = Path(isa_db.__path__[-1], "data")

Row = dict[str, str]


@cache
def read_table(name: str) -> list[Row]:
    """The rows of data/NAME.tsv, or of every table in the folder data/NAME. A line that starts with # is a remark."""
    if (DATA / name).is_dir():
        return [row for file in sorted((DATA / name).glob("*.tsv")) for row in read_table(f"{name}/{file.stem}")]
    import csv  # every command imports this module for DATA, and few read a table

    with (DATA / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        lines = (line for line in file if not line.startswith("#"))
        return list(csv.DictReader(lines, delimiter="\t", restval="", quoting=csv.QUOTE_NONE))


def write_table(name: str, rows: Iterable[Sequence[str]]) -> None:
    """For the tables that a tool makes. The first row is the header."""
    (DATA / f"{name}.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8", newline="")

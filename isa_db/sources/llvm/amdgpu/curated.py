"""Reads the curated tables in data/amdgpu, and gives LLVM's numbers their names by witness."""

from collections.abc import Iterable, Mapping

from isa_db.errors import warn
from isa_db.sources.llvm.raw import RawTarget
from isa_db.tsv import Row, read_table

_MOST_EXAMPLES = 5


def read_curated(raw: RawTarget, name: str) -> list[Row]:
    """The rows for this release. A cell of the column `llvm` is one release (22), or the first of many (23+)."""
    release = raw.llvm.release.number

    def holds(cell: str) -> bool:
        return not cell or (release >= int(cell[:-1]) if cell.endswith("+") else release == int(cell))

    return [row for row in read_table(f"amdgpu/{name}") if holds(row.get("llvm", ""))]


def note_gap(table: str, gap: str, names: Iterable[str]) -> None:
    """Tells of what a table does not know, if there is any such. The extraction goes on without it."""
    if distinct := list(dict.fromkeys(names)):
        more = f" and {len(distinct) - _MOST_EXAMPLES:,} more" if len(distinct) > _MOST_EXAMPLES else ""
        warn(f"data/{table} {gap}: {', '.join(distinct[:_MOST_EXAMPLES])}{more}")


def name_by_witness(raw: RawTarget, table: str, numbers_of_record: Mapping[str, list[int]]) -> dict[int, Row]:
    """Each row of the table names the number that its record has at its position."""
    named: dict[int, Row] = {}
    idle = []
    for row in read_curated(raw, table):
        numbers, position = numbers_of_record.get(row["record"], []), int(row["position"])
        if position >= len(numbers) or named.setdefault(numbers[position], row) is not row:
            idle.append(row["name"])
    note_gap(f"amdgpu/{table}.tsv", "has rows whose witness this LLVM lacks or has changed", idle)
    return named

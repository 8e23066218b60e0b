"""NVPTX's processors by the names that people use, and which of them have each record."""

from isa_db.errors import warn
from isa_db.sources.curated.ptx import requirement_key
from isa_db.sources.definitions import Processor
from isa_db.sources.ptx.targets import read_targets
from isa_db.sources.records import Modes, Record, Tables
from isa_db.tsv import Row, read_table


def add_ptx_targets(tables: Tables) -> None:
    """A record that ptxas took in no spelling keeps unknown modes."""
    rows = {row["name"]: row for row in read_table("nvptx/processors")}
    if unnamed := [each.name for each in tables.processors if each.name not in rows]:
        warn(f"data/nvptx/processors.tsv lacks {', '.join(unnamed)}, so which records they have is unknown")
    order = [*rows, *unnamed]
    tables.processors = [_named(each, rows[each.name]) if each.name in rows else each for each in tables.processors]
    tables.processors.sort(key=lambda each: order.index(each.name))
    tables.modes.sort(key=lambda each: order.index(each.processor))
    modes: dict[str, Modes] = {}
    for row in read_table("nvptx/requirements"):
        targets = read_targets(row["targets"])
        indexes = tuple(index for index, mode in enumerate(tables.modes) if mode.processor in targets)
        modes |= dict.fromkeys(row["records"].split(), indexes)
    tables.records = [
        each._replace(modes=modes.get(requirement_key(each)) if _prints_ptx(each) else ()) for each in tables.records
    ]


def _prints_ptx(record: Record) -> bool:
    return not record.is_pseudo or record.syntax is not None


def _named(processor: Processor, row: Row) -> Processor:
    products = tuple(("product", name) for name in row["product"].split(",") if name)
    return processor._replace(architecture=row["architecture"] or None, names=products)

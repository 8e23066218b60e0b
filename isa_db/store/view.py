"""What a view is made of.

A view is a plain join, or several joined by UNION ALL, so that SQLite can push a WHERE down to the indexes.
"""

from typing import NamedTuple

from isa_db.store.models import Base
from isa_db.store.releases import RELEASES, TWIN_SUFFIX, shows_only


class Column(NamedTuple):
    name: str
    expression: str
    doc: str = ""


class View(NamedTuple):
    name: str
    doc: str
    columns: tuple[Column, ...]
    branches: tuple[str, ...]  # each a FROM clause, in which `t` is the table set

    def stored(self) -> "list[View]":
        """The views that the file has for this one: NAME_all_releases, and NAME, which shows one release of it."""
        if self.name == "sources":  # this is where a user learns of the others
            return [self]
        bare = tuple(column._replace(doc="") for column in self.columns)
        twin = View(self.name + TWIN_SUFFIX, f"As `{self.name}`, with every bundled release.", bare, self.branches)
        passed_on = tuple(column._replace(expression=f"t.{column.name}") for column in self.columns)
        return [twin, View(self.name, self.doc, passed_on, (f"{twin.name} t WHERE {shows_only(RELEASES[:1])}",))]

    def definition(self) -> str:
        """With the descriptions as comments, for those who read the file in another tool."""
        last = self.columns[-1]
        lines = [
            f"  {column.expression} AS {column.name}{'' if column is last else ','}{column.doc and '  -- '}{column.doc}"
            for column in self.columns
        ]
        selects = ["\n".join(["SELECT", *lines, f"FROM {' '.join(branch.split())}"]) for branch in self.branches]
        return f"CREATE VIEW {self.name} AS  -- {self.doc}\n" + "\nUNION ALL\n".join(selects)


def view(name: str, doc: str, branches: str | list[str], *columns: Column | str) -> View:
    """A column given as `alias.name` keeps that name."""
    keys = (
        Column("source", "t.source", "llvm-22, llvm-23, excerpts, or an imported name."),
        Column("target", "t.target"),
    )
    named = [Column(column.partition(".")[2], column) if isinstance(column, str) else column for column in columns]
    return View(name, doc, (*keys, *named), (branches,) if isinstance(branches, str) else tuple(branches))


def described(alias: str, model: type[Base], names: str) -> list[Column]:
    """Columns of a base table, between spaces, with the descriptions that its model gives them."""
    return [Column(name, f"{alias}.{name}", model.__table__.columns[name].doc or "") for name in names.split()]


def rows_of(table: str, alias: str) -> str:
    return f"{table} {alias} JOIN table_set t ON t.id = {alias}.table_set_id"


def joined(item: str, rows: str, known: str, separator: str = ", ") -> str:
    """The items as one text, in the order of `rows`: '' for an empty list, and NULL unless `known`."""
    items = f"SELECT group_concat(item, '{separator}') FROM (SELECT {item} AS item FROM {' '.join(rows.split())})"
    return f"CASE WHEN {known} THEN coalesce(({items}), '') END"


def each_mode(mode_set_id: str) -> str:
    """Joins `m`, each mode in the set, and its processor `g`."""
    return f"""JOIN mode_set_member s ON s.mode_set_id = {mode_set_id} JOIN mode m ON m.id = s.mode_id
        JOIN processor g ON g.id = m.processor_id"""


def once_per_gpu(mode_set_id: str) -> str:
    """Joins `g`, each processor that has a mode in the set, through its first such mode."""
    return f"""{each_mode(mode_set_id)}
        WHERE NOT EXISTS (SELECT 1 FROM mode e CROSS JOIN mode_set_member es
            WHERE e.processor_id = g.id AND e.id < m.id AND es.mode_set_id = s.mode_set_id AND es.mode_id = e.id)"""


INSTRUCTION = Column("instruction", "r.name", "LLVM's record name, as in `instructions.name`."), "r.mnemonic"
GPU = Column("gpu", "g.name", "A processor, in lower case: gfx1030."), "g.generation", "g.architecture"
MODE = (
    Column("wave", "m.wave", "32 or 64."),
    Column("true16", "m.true16", "Whether real-true16 is on. NULL where the GPU has no such choice."),
    Column("is_default", "m.is_default", "1 for the mode that LLVM takes when no feature is given."),
)

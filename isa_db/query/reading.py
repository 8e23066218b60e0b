"""A command, as a question or some options mean it."""

import shlex
from enum import StrEnum
from sqlite3 import Connection
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.targets import catalog_for
from isa_db.query.request import Request
from isa_db.query.tree import RANGE, Node, comparisons
from isa_db.store.releases import RELEASES
from isa_db.store.table_sets import DEFAULT_TARGET, open_tables

_TARGET_ALIASES = {"ptx": "nvptx", "nvidia": "nvptx", "cuda": "nvptx", "amdgcn": "amdgpu"}


class Command(StrEnum):
    QUERY = "query"
    SHOW = "show"
    DIFF = "diff"
    LIST = "list"
    OCCUPANCY = "occupancy"


class Reading(NamedTuple):
    catalog: Catalog
    command: Command
    subjects: tuple[str, ...] = ()  # the arguments of a command other than query
    request: Request = Request()
    asked: str | None = None  # the one field that a question about an instruction is for
    notes: tuple[str, ...] = ()

    def command_line(self) -> str:
        """As a shell takes it, but without --db."""
        table_set = self.catalog.table_set
        words = ["isadb", self.command, *self.subjects]
        words += [] if table_set.is_implied else ["--source", table_set.source]
        words += ["--target", table_set.target] if table_set.target != DEFAULT_TARGET else []
        return shlex.join(words + self.request.arguments())


def catalog_named_in(
    connection: Connection, words: list[str], source: str | None, target: str | None, where: Node
) -> tuple[list[str], Catalog]:
    """Takes the names of a source and a target out of a question's words."""
    # A source of the user's may have any name, even "new"; only a flag chooses it.
    names = {name: ("source", name) for name in (*RELEASES, "excerpts")}
    names |= {name: ("target", name) for (name,) in connection.execute("SELECT lower(target) FROM table_set")}
    names |= {alias: ("target", name) for alias, name in _TARGET_ALIASES.items()}
    chosen, rest = {"source": source, "target": target}, []
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if word.lower() in names:
            what, name = names[word.lower()]
            if (chosen[what] or name).lower() != name:
                raise IsadbError(f'"{word}" contradicts the {what} {chosen[what]}')
            chosen[what] = name
            rest += [word] if after[:1].isdigit() or after.lower() in ("version", "isa") else []  # PTX 7.0
        elif not (before.lower() in names and word.lower() in ("target", "backend", "source")):
            rest.append(word)
    catalog = Catalog(open_tables(connection, chosen["source"], chosen["target"]))
    return rest, catalog_for(catalog, chosen["target"], telling_names(where))


def telling_names(where: Node) -> list[str]:
    """The values that may be of one target alone: GPUs and instructions."""
    fields = ("gpu", "name", "new_in", "removed_in", "also_on")
    return [end for each in comparisons(where) if each.field in fields for end in each.value.split(RANGE) if end]

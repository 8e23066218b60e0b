"""The views: the stable SQL surface over the base tables."""

from typing import NamedTuple


class View(NamedTuple):
    name: str

    def definition(self) -> str:
        return f"CREATE VIEW {self.name} AS SELECT source, target, origin FROM table_set"


VIEWS = [View("sources")]

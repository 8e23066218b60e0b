"""The answer to a question or to some filters."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from isa_db.errors import IsadbError
from isa_db.query.reading import Command, Reading
from isa_db.query.search import Search
from isa_db.query.tree import comparisons


class Answer:
    """`command` is what was meant: query, show, diff or list. Only a query has rows, which are read as they are taken.

    For the others, `subjects`, `gpu`, `mattr` and `wave` are the arguments of `Database.show`, `diff` or `vocabulary`.
    """

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._catalog = reading.catalog
        request = reading.request
        self.command: str = reading.command.value
        self.command_line: str = reading.command_line()
        self.source: str = reading.catalog.table_set.source
        self.target: str = reading.catalog.table_set.target
        self.subjects: tuple[str, ...] = reading.subjects
        self.gpu: str | None = next((each.value for each in comparisons(request.where) if each.field == "gpu"), None)
        self.mattr: str | None = request.mattr
        self.wave: int | None = request.wave
        self.by_mnemonic: bool = request.by_mnemonic
        self.is_count: bool = request.is_count and not request.group_by
        self.has_own_columns: bool = bool(request.columns or request.group_by)

    @property
    def columns(self) -> tuple[str, ...]:
        return self._search.columns.names

    def rows(self, *columns: str) -> Iterator[tuple[Any, ...]]:
        """With the columns that were asked for, or else these."""
        return self._search.rows(columns or self.columns)

    def records(self) -> Iterator[tuple[Any, ...]]:
        """The records behind the rows, with the fields of a `Match`."""
        return self._search.records()

    def count(self) -> int:
        """Of the rows."""
        return self.counts()[self.by_mnemonic]

    def counts(self) -> tuple[int, int]:
        """Of the records, and of their mnemonics."""
        return self._search.counts()

    def sql(self, *columns: str) -> str:
        """A statement for `Database.sql` that gives the rows, or for a count their number."""
        return self._search.statement(columns or None)

    def notes(self) -> list[str]:
        """How words and names were taken, and what was borrowed."""
        of_search = self._search.notes() if self._reading.command is Command.QUERY else []
        return list(dict.fromkeys([*self._reading.notes, *of_search]))

    def omissions(self) -> list[str]:
        """What is left out, although it might belong in the result."""
        return self._search.omissions()

    def elsewhere(self) -> str | None:
        """For an empty result: the other GPUs on which there would be one."""
        return self._search.elsewhere()

    def headline(self) -> str | None:
        """The whole answer in a line, where the question is that narrow."""
        if not self._reading.asked:
            return None
        from isa_db.query.headlines import headline

        return headline(self._reading)

    @cached_property
    def _search(self) -> Search:
        if self._reading.command is not Command.QUERY:
            raise IsadbError(f"the question means `{self.command_line}`, which is no query")
        return Search(self._catalog, self._reading.request)

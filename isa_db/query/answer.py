"""The answer to a question or to some filters."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any

from isa_db.errors import IsadbError
from isa_db.isa.presence import Presence
from isa_db.query.fields import FIELDS
from isa_db.query.reading import Command, Reading
from isa_db.query.request import Request
from isa_db.query.search import Search
from isa_db.query.tree import all_of, comparisons, equals

_MOST_VALUES_IN_A_LINE = 4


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
        from isa_db.isa.definitions import short_gpu_list

        asked = self._reading.asked
        if self._reading.command is not Command.SHOW or not asked:
            return None
        name = self.subjects[0]
        if not FIELDS["name"].find(self._catalog, name):
            return None
        rows = self._about(name, "mnemonic", "format", *{asked} - {"name", "mnemonic", "format"})
        if not rows:
            return self._absence(name, asked)
        here = f" on {self.gpu}" if self.gpu else ""
        if asked == "name":
            return self.gpu and f"{name} is called {' or '.join(sorted({row[0] for row in rows}))}{here}"
        if asked == "gpu" and self.gpu and len(Presence(self._catalog, self.gpu).choice.processors) == 1:
            return f"yes, {self.gpu} has {name}"
        if asked == "gpu":
            processors = chain.from_iterable((row[-1] or "").split(", ") for row in rows)
            return f"{name} is on {short_gpu_list(self._catalog, filter(None, processors)) or 'no GPU that is known'}"
        return _values_line(f"{name}{here}, {asked}", asked, rows)

    def _about(self, name: str, *columns: str) -> list[tuple[Any, ...]]:
        request = self._reading.request
        where = all_of([request.where, equals("name", name)])
        rows = Search(self._catalog, Request(where, request.wave, request.mattr, columns=columns)).rows()
        return [row for row in rows if row[0]]

    def _absence(self, name: str, asked: str) -> str | None:
        from isa_db.isa.absence import why_absent

        if not self.gpu:
            return None
        configuration = Presence(self._catalog, self.gpu, self.mattr, self.wave).configurations[0]
        absence = why_absent(self._catalog, configuration, name, gpu_name=self.gpu)
        if asked == "name" and absence.names_here:
            return f"{name} is called {' or '.join(absence.names_here)} on {self.gpu}"
        line = f"{name} is not on {self.gpu}"
        return f"no, {line}" if asked == "gpu" else line

    @cached_property
    def _search(self) -> Search:
        if self._reading.command is not Command.QUERY:
            raise IsadbError(f"the question means `{self.command_line}`, which is no query")
        return Search(self._catalog, self._reading.request)


def _values_line(lead: str, asked: str, rows: list[tuple[Any, ...]]) -> str | None:
    """Each value, with the formats that have it. None where there are too many for a line."""
    formats: dict[object, set[str]] = defaultdict(set)
    for row in rows:
        formats[row[-1]].update(filter(None, [row[1]]))
    if len(formats) > _MOST_VALUES_IN_A_LINE or list(formats) == [None]:
        return None
    texts = []
    for value, names in sorted(formats.items(), key=lambda item: sorted(item[1])):
        has_formats = names and (len(formats) > 1 or asked == "opcode")
        texts.append(_value_text(asked, value) + (f" ({', '.join(sorted(names))})" if has_formats else ""))
    return f"{lead}: {'; '.join(texts)}"


def _value_text(field: str, value: object) -> str:
    if value is None:
        return "none"
    return f"{value:#x} = {value}" if field == "opcode" else str(value)

"""Finding instructions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from isa_db.api.opened import Opened, warn

if TYPE_CHECKING:
    from isa_db.query.answer import Answer
    from isa_db.query.vocabulary import Vocabulary

Values = str | Iterable[str]


class Match(NamedTuple):
    """A record that a query found. None means that the source does not say."""

    name: str
    mnemonic: str | None
    format: str | None
    extension: str | None
    opcode: int | None
    syntax: str | None


class Asking(Opened):
    def query(
        self,
        question: str | None = None,
        *,
        gpu: Values = (),
        operand: Values = (),
        flag: Values = (),
        reads: Values = (),
        writes: Values = (),
        requires: Values = (),
        name: Values = (),
        encoding: Values = (),
        opcode: int | Values = (),
        mattr: str | None = None,
        wave: int | None = None,
        where: Values = (),
        builtin: Values = (),
    ) -> list[Match]:
        """The records that `isadb query` finds, by name. A filter is one value, or several that must all hold.

        A question for a count or for mnemonics gives the records behind the answer.
        """
        filters = {"gpu": gpu, "encoding": encoding, "opcode": opcode, "name": name, "operand": operand, "flag": flag}
        filters |= {"reads": reads, "writes": writes, "requires": requires, "builtin": builtin}
        answer = self.ask(question, filters, where=where, mattr=mattr, wave=wave, wants_rows=True)
        warn(answer.omissions())
        return list(map(Match._make, answer.records()))

    def ask(
        self,
        question: str | None = None,
        filters: dict[str, int | Values] | None = None,
        *,
        where: Values = (),
        mattr: str | None = None,
        wave: int | None = None,
        by_mnemonic: bool = False,
        count: bool = False,
        columns: Values = (),
        sort: Values = (),
        group_by: Values = (),
        wants_rows: bool = False,
    ) -> Answer:
        """All that `isadb query` does. `filters` has values for any fields, as the options of those names take them.

        With `wants_rows`, a question that could mean either a page or a query means the query.
        """
        from isa_db.isa.targets import catalog_for
        from isa_db.query.answer import Answer
        from isa_db.query.reading import Command, Reading, telling_names
        from isa_db.query.request import Request, read_filters

        tree = read_filters({field: _texts(values) for field, values in (filters or {}).items()}, _texts(where))
        request = Request(tree, wave, mattr, by_mnemonic, count, *map(_field_names, (columns, sort, group_by)))
        if question is None:
            catalog = catalog_for(self._catalog, self._chosen[1], telling_names(tree))
            return Answer(Reading(catalog, Command.QUERY, (), request))

        from isa_db.query.english.reader import read_question

        wants_rows = wants_rows or any((by_mnemonic, count, request.columns, request.sort, request.group_by))
        return Answer(read_question(self._connection, question, *self._chosen, request, wants_rows))

    def vocabulary(self, kind: str, everything: bool = False) -> Vocabulary:
        """What `isadb list` prints: `columns`, `rows` and a `note`. `kind` is gpus, operands, fields and so on."""
        from isa_db.query.vocabulary import list_vocabulary

        return list_vocabulary(self._tables, kind, everything)

    def completions(self, kind: str, start: str = "") -> list[str]:
        """The names that begin so. `kind` is one of `vocabulary`'s, mnemonics, targets, or where for an expression."""
        from isa_db.query.completions import completions

        return completions(self._catalog, kind, start)


def _texts(values: int | Values) -> list[str]:
    return [str(values)] if isinstance(values, str | int) else list(map(str, values))


def _field_names(values: Values) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for text in _texts(values) for name in text.lower().replace(",", " ").split()))

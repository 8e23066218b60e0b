"""The phrases that the database lists, as far as they fit one question."""

import re
from typing import NamedTuple

from isa_db.isa.catalog import Catalog
from isa_db.isa.kinds import all_kinds
from isa_db.isa.memo import Memo
from isa_db.isa.spelling import name_key

_ANY_SOURCE = "table_set_id = (SELECT min(table_set_id) FROM english_word)"  # each has the same rows
_NEGATION = re.compile(r"\b(not|nor|neither|non|or|no|except|without|excluding|never) \S+")


class Synonym(NamedTuple):
    field: str
    means: str


class Vocabulary:
    def __init__(self, catalog: Catalog, question: str) -> None:
        self._catalog = catalog
        self._question = question.lower()
        self._targets = {"*", catalog.table_set.target.lower()}
        if catalog.curated is catalog and all_kinds(catalog) and not self.mentions("pseudo*"):
            self._targets.add("classified")
        self.synonyms = Memo(self._read_synonyms)

    @property
    def is_classified(self) -> bool:
        return "classified" in self._targets

    def mentions(self, beside: str) -> bool:
        """For phrases between commas. The question has one, other than right after a "not", and none that has a !."""
        phrases = beside.split(",") if beside else []
        wanted = [phrase for phrase in phrases if phrase[0] != "!"]
        if any(_has(self._question, phrase[1:]) for phrase in phrases if phrase[0] == "!"):
            return False
        return not wanted or any(_has(_NEGATION.sub("", self._question), phrase) for phrase in wanted)

    def readings(self, phrase: str) -> dict[str, str]:
        """The meaning of each symbol that it has."""
        select = f"SELECT symbols, meaning, beside FROM english_word WHERE phrase = ? AND {_ANY_SOURCE} ORDER BY id"
        rows = self._catalog.rows(select, phrase)
        return {each: meaning for symbols, meaning, beside in rows if self.mentions(beside) for each in symbols.split()}

    def phrases(self, table: str) -> tuple[str, ...]:
        """All of english_word, or of english_synonym."""
        return self._catalog.column(f"SELECT DISTINCT phrase FROM {table} WHERE {_ANY_SOURCE}")

    def _read_synonyms(self, phrase: str) -> list[Synonym]:
        select = f"SELECT target, field, means, beside FROM english_synonym WHERE key = ? AND {_ANY_SOURCE}"
        rows = self._catalog.rows(f"{select} ORDER BY id", name_key(phrase))
        return [Synonym(*row) for target, *row, beside in rows if target in self._targets and self.mentions(beside)]


def _has(text: str, phrase: str) -> bool:
    """A * at either end of the phrase stands for more letters."""
    start, end = ("" if letter == "*" else " " for letter in (phrase[0], phrase[-1]))
    return f"{start}{phrase.strip('*')}{end}" in f" {text.replace('-', ' ')} "

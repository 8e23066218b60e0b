"""Words, and the patterns that find runs of them. A pattern is a sequence of items:

NOUN          a word that has this symbol. grammar/__init__.py and data/english.tsv say what each stands for.
wait          in lower case, the word itself. A phrase has _ for its spaces.
AND|OR        a word with either symbol
BARE+PLURAL   a word with both
AND-COMMA     a word with the first and not the second
THAT?  BE*    one word or none; any number
_             any run of linking words, such as "is", "has" and "of"
low=NUMBER    a part, which the rule's function takes as its argument `low`
(GPU)         a word that must be there, and stays. The result takes the place of the last word that does not.
!HEAD         no word, at a place where the next has not this symbol
"""

from functools import cache
from typing import Any, NamedTuple

_LINKS = "BE|HAVE|USE|ON|OF|AS|TO|FROM|THEIR|EVERY*"


class Word(NamedTuple):
    text: str
    readings: dict[str, Any]  # for each symbol that it may be, what it then means
    value: Any = None  # its meaning as the symbol that a pattern took it for

    @property
    def symbols(self) -> set[str]:
        """ANY is every word but the empty ones that are a question's START and END."""
        return {*self.readings, "ANY"} if self.text else set(self.readings)

    def has(self, *symbols: str) -> bool:
        return not self.readings.keys().isdisjoint(symbols)

    def fits(self, item: str) -> bool:
        return _item(item).fits(self.symbols)


class Item(NamedTuple):
    part: str
    choices: list[str]
    needed: set[str]
    excluded: set[str]
    least: int
    most: int | None
    stays: bool
    is_forbidden: bool

    def fits(self, symbols: set[str]) -> bool:
        return not symbols.isdisjoint(self.choices) and self.needed <= symbols and self.excluded.isdisjoint(symbols)

    def counts(self, fitting: int) -> range:
        """How many it may take of so many words that fit, the most first."""
        if self.is_forbidden:
            return range(0 if fitting else 1)
        return range(min(fitting, self.most or fitting), self.least - 1, -1)


Match = list[tuple[Item, list[Word]]]


@cache
def _item(text: str) -> Item:
    part, _, body = (_LINKS if text == "_" else text).strip("()!?*").rpartition("=")
    wanted, *excluded = body.split("-")
    choices, *needed = wanted.split("+")
    repeats = text == "_" or text[-1] == "*"
    least = 0 if repeats or text[-1] == "?" or text[0] == "!" else 1
    most = None if repeats else 1
    return Item(part, choices.split("|"), set(needed), set(excluded), least, most, text[0] == "(", text[0] == "!")


class Sentence:
    """A run of words, with what makes it quick to search."""

    def __init__(self, words: list[Word]) -> None:
        self.words = words
        self._symbols = [word.symbols for word in words]
        self._present = set[str]().union(*self._symbols)

    def says(self, *patterns: str) -> bool:
        return any(self.matches(pattern) for pattern in patterns)

    def matches(self, pattern: str) -> list[tuple[int, Match]]:
        """Each with the place at which it starts."""
        items = []
        for text in pattern.split():  # most patterns fail here, at their first item
            items.append(item := _item(text))
            if item.least and self._present.isdisjoint(item.choices):
                return []
        found = ((start, self._match(items, start)) for start in range(len(self.words)))
        return [(start, match) for start, match in found if match]

    def _match(self, items: list[Item], start: int) -> Match | None:
        """An item with ? or * takes as many words as leave a match for the rest."""
        if not items:
            return []
        item, end = items[0], start
        while end < len(self.words) and item.fits(self._symbols[end]):
            end += 1
        for count in item.counts(end - start):
            if (rest := self._match(items[1:], start + count)) is not None:
                return [(item, self.words[start : start + count]), *rest]
        return None

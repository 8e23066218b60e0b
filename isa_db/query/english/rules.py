"""Words, and rules that rewrite runs of them. A pattern is a sequence of items, which may end in `?` or `*`:

TERM|ASPECT   a word with either symbol. In capitals, it is passed to the rule's function.
bare+plural   a word with both symbols; `and-comma` has the first and not the second
(cond)        a word that stays. The result takes the place of the last word that does not.
!head         no word, where the next has not this symbol
_             any run of linking words
"""

from collections.abc import Callable
from functools import cache
from itertools import chain, product
from typing import Any, NamedTuple

_LINKS = "be|have|use|on|of|as|to|from|their|every*"


class Word(NamedTuple):
    text: str
    readings: dict[str, Any]  # for each symbol that it may be, what it then means
    value: Any = None  # its meaning as the symbol that a pattern took it for

    def has(self, *symbols: str) -> bool:
        """ANY is every word but the empty ones that are a question's START and END."""
        return not self.readings.keys().isdisjoint(symbols) or ("ANY" in symbols and bool(self.text))


class Rule(NamedTuple):
    pattern: str
    makes: str  # the symbols of the new word; "*" for a list of words, or "" for none
    action: Callable[..., Any]  # gives their meaning, a word with more symbols, or None to decline
    order: tuple[int, ...]  # of its arguments, from 1, if not that of the pattern


class _Item(NamedTuple):
    text: str
    symbols: list[str]
    needed: set[str]
    excluded: list[str]

    def fits(self, word: Word) -> bool:
        return word.has(*self.symbols) and self.needed <= word.readings.keys() and not word.has(*self.excluded)

    def counts(self, fitting: int) -> range:
        """How many it may take of so many words that fit, the most first."""
        if self.text[0] == "!":
            return range(0 if fitting else 1)
        least = 0 if self.text[-1] in "?*" else 1
        most = fitting if self.text[-1] == "*" else min(fitting, 1)
        return range(most, least - 1, -1)


@cache
def _items(pattern: str) -> list[_Item]:
    items = []
    for text in pattern.replace(" _", f" {_LINKS}").split():
        wanted, *excluded = text.strip("()!?*").upper().split("-")
        symbols, *needed = wanted.split("+")
        items.append(_Item(text, symbols.split("|"), set(needed), excluded))
    return items


def occurs(words: list[Word], *patterns: str) -> bool:
    present = _symbols_of(words)
    possible = (_items(pattern) for pattern in patterns if _may_occur(pattern, present))
    return any(_match(items, words[start:]) for items, start in product(possible, range(len(words))))


def _symbols_of(words: list[Word]) -> set[str]:
    return {"ANY", "_"}.union(*(word.readings for word in words))


def _may_occur(pattern: str, present: set[str]) -> bool:
    """A quick test, which rules out most patterns."""
    for text in pattern.upper().split():
        is_needed = text[-1] not in "?*" and text[0] != "!"
        if is_needed and present.isdisjoint(text.strip("()").partition("-")[0].partition("+")[0].split("|")):
            return False
    return True


def rewrite(words: list[Word], rules: list[list[Rule]]) -> list[Word]:
    """Applies each list of rules in order. Those of a list take turns until none fits."""
    present = _symbols_of(words)
    for turns in rules:
        while rewritten := _apply_first(turns, words, present):
            words, present = rewritten, _symbols_of(rewritten)
    return words


def _apply_first(rules: list[Rule], words: list[Word], present: set[str]) -> list[Word] | None:
    for rule in rules:
        if _may_occur(rule.pattern, present) and (rewritten := _apply(rule, words)):
            return rewritten
    return None


def _apply(rule: Rule, words: list[Word]) -> list[Word] | None:
    tried = set()  # so that a rule which declines cannot be had by overlooking an optional word before it
    for start in range(len(words)):
        if not (runs := _match(_items(rule.pattern), words[start:])):
            continue
        taken = [place for place, (item, run) in enumerate(runs) if run and item.text[0] != "("]
        if (first := start + sum(len(run) for _, run in runs[: taken[0]])) in tried:
            continue
        tried.add(first)
        passed = [_argument(item, run) for item, run in runs if item.text.isupper() and item.text[0] != "!"]
        if meaning := rule.action(*([passed[place - 1] for place in rule.order] or passed)):
            kept = [[] if place in taken else run for place, (_, run) in enumerate(runs)]
            kept[taken[-1]] = _made(rule, meaning, [word for place in taken for word in runs[place][1]])
            return [*words[:start], *chain(*kept), *words[start + sum(len(run) for _, run in runs) :]]
    return None


def _argument(item: _Item, run: list[Word]) -> Word | None:
    values = (word._replace(value=word.readings.get(name)) for word in run for name in item.symbols if word.has(name))
    return next(values, None)


def _made(rule: Rule, meaning: Any, taken: list[Word]) -> list[Word]:
    if rule.makes in ("", "*"):
        return [word for word in meaning if word] if rule.makes else []
    readings = meaning.readings if isinstance(meaning, Word) else {}
    text = " ".join(word.text for word in taken if word.text)
    return [Word(text, dict.fromkeys(rule.makes.split(), meaning) | readings)]


def _match(items: list[_Item], words: list[Word]) -> list[tuple[_Item, list[Word]]] | None:
    """The words of each item. One with `?` or `*` takes as many as leave a match for the rest."""
    if not items:
        return []
    item = items[0]
    fitting = next((count for count, word in enumerate(words) if not item.fits(word)), len(words))
    for count in item.counts(fitting):
        if (rest := _match(items[1:], words[count:])) is not None:
            return [(item, words[:count]), *rest]
    return None

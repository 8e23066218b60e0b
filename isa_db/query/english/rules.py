"""Rules, which replace the words that a pattern finds."""

from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from isa_db.query.english.patterns import Item, Match, Sentence, Word

Cases = dict[str, str]
"""Patterns, each with a question of tests/query/phrasings.tsv that is read otherwise without it."""

Lex = Callable[[str], list[Word]]
_Meaning = TypeVar("_Meaning", bound=Callable[..., Any])
_WORDS = "*"


class Rule(NamedTuple):
    """Its patterns take turns, the first one first, until none fits."""

    cases: Cases
    makes: str  # the symbols of the new word
    meaning: Callable[..., Any]  # takes the pattern's parts by name, and declines by giving None
    when: str = ""  # a pattern that the question must have somewhere
    unless: str = ""  # and one that it must not

    def apply(self, sentence: Sentence, lex: Lex) -> Sentence:
        while words := next(filter(None, (self._once(pattern, sentence, lex) for pattern in self.cases)), None):
            sentence = Sentence(words)
        return sentence

    def _once(self, pattern: str, sentence: Sentence, lex: Lex) -> list[Word] | None:
        tried = set()  # so that a rule which declines cannot be had by overlooking an optional word before it
        for start, match in sentence.matches(pattern):
            if (self.when and not sentence.says(self.when)) or sentence.says(self.unless):
                return None
            taken = [place for place, (item, run) in enumerate(match) if run and not item.stays]
            if (first := start + _length(match[: taken[0]])) in tried:
                continue
            tried.add(first)
            parts = {item.part: _part(item, run[0]) for item, run in match if item.part and run}
            if (meaning := self.meaning(**parts)) is not None:
                kept = [[] if place in taken else run for place, (_, run) in enumerate(match)]
                kept[taken[-1]] = self._made(meaning, [word for place in taken for word in match[place][1]], lex)
                return [*sentence.words[:start], *chain(*kept), *sentence.words[start + _length(match) :]]
        return None

    def _made(self, meaning: Any, taken: list[Word], lex: Lex) -> list[Word]:
        if self.makes == _WORDS:
            return [word for each in meaning if each for word in (lex(each) if isinstance(each, str) else [each])]
        readings = meaning.readings if isinstance(meaning, Word) else {}
        text = " ".join(word.text for word in taken if word.text)
        return [Word(text, dict.fromkeys(self.makes.split(), meaning) | readings)]


def _length(match: Match) -> int:
    return sum(len(run) for _, run in match)


def _part(item: Item, word: Word) -> Word:
    return word._replace(value=next((word.readings[name] for name in item.choices if word.has(name)), None))


class Rules(list[Rule]):
    """In the order in which they apply. `when` and `unless` are those of `Rule`."""

    def drop(self, cases: Cases, **guards: str) -> None:
        """The words say nothing there."""
        self.append(Rule(cases, _WORDS, list, **guards))

    def respell(self, text: str, cases: Cases, **guards: str) -> None:
        """The words mean what this English does."""
        self.append(Rule(cases, _WORDS, lambda: [text], **guards))

    def relabel(self, symbols: str, cases: Cases, **guards: str) -> None:
        """The words become one with these symbols. It keeps the meaning of a part named `kept`."""
        self.append(Rule(cases, symbols, lambda kept=None: kept.value if kept else True, **guards))

    def refuse(self, advice: str, cases: Cases, **guards: str) -> None:
        """The question is refused. In the advice, {word} is the text of the part of that name."""
        self.append(Rule(cases, "REFUSE", lambda word=None: advice.format(word=word and word.text.lower()), **guards))

    def make(self, symbols: str, cases: Cases, **guards: str) -> Callable[[_Meaning], _Meaning]:
        """The words become one, whose meaning the function gives. It may give a `Word`, to add symbols."""

        def add(meaning: _Meaning) -> _Meaning:
            self.append(Rule(cases, symbols, meaning, **guards))
            return meaning

        return add

    def rewrite(self, cases: Cases, **guards: str) -> Callable[[_Meaning], _Meaning]:
        """The function gives a list in place of the words: words, English as text, or None for nothing."""
        return self.make(_WORDS, cases, **guards)

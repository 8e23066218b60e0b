"""Splitting a question, and the forms of a word."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from isa_db.query.fields import FIELDS
from isa_db.query.fields.field import Field
from isa_db.query.names import is_glob

# A word runs to the next space or punctuation; brackets, as in v[0:1] and v_[fi]*, keep what they hold.
_TEXT = re.compile(r"->|[<>!=]=|[,;<>]|(?:\[[^\]\s]*\]|[^\s,;()\"`=<>](?<!-(?=>)))+")
_PUNCTUATION = str.maketrans("\u2018\u2019\u201c\u201d\u2011\u2013\u2014\ufeff", "''\"\"--  ")


class _Respelling(NamedTuple):
    signs: str  # one of them is in any text that the pattern matches, which spares the compiling of most
    pattern: str
    replacement: str


_RESPELLINGS = (
    _Respelling("n't cant wont", r"\b(?:can'?t|won'?t)\b", "cannot"),
    _Respelling("n't ont snt dnt rent", r"\b(do|does|did|is|are|was|were|has|have|could|would|need)n'?t\b", r"\1 not"),
    _Respelling("'re", r"'re\b", "are"),
    _Respelling("'s whats thats wheres", r"\b(what|that|who|which|there|where|how)'?s\b", r"\1 is"),
    _Respelling("'s", r"(?<=\w)'s\b", ""),
    _Respelling("non !", r"\bnon-?(?=[a-z]{2})(?!e\b)|(?<![\w\[!])!(?=\w)", "non"),  # noncommutative, !mayStore
    _Respelling("+", r"(?<=\w)\+(?![\w+])", "onwards"),  # gfx10+
    _Respelling("bit byte", r"\b(\d+)(bits?|bytes?)\b", r"\1 \2"),
    _Respelling("2b 4b 6b 8b", r"\b(16|32|64|96|128|256|512|1024)b\b", r"\1 bit"),
    _Respelling("..", r"(?<=\w)\.\.+(?=\w)", "through"),
    _Respelling("™ ® (tm) (r)", r"[™®]|\((tm|r)\)", ""),
    # As TableGen writes them: mayStore = 1, hasSideEffects = 0, Defs = [SCC, EXEC].
    _Respelling("=", r"\b((?:is|has|may)\w+) *==? *(?:1|true)\b", r"\1"),
    _Respelling("=", r"\b((?:is|has|may)\w+) *==? *(?:0|false)\b", r"non \1"),
    _Respelling("=", r"\b(uses|defs) *= *\[([\w, ]+)\]", r"\1 \2"),
)


def split_texts(question: str) -> list[str]:
    text = question.translate(_PUNCTUATION)
    for signs, pattern, replacement in _RESPELLINGS:
        if any(sign in text.lower() for sign in signs.split()):
            text = re.sub(pattern, f" {replacement} ", text, flags=re.IGNORECASE)
    texts = (";" if each == "," else each.rstrip("?!.:'").lstrip("'$") for each in _TEXT.findall(text))
    return [each for each in texts if each not in ("", "--")]


def parts_of(text: str) -> list[str]:
    """Of EXEC-writing, VOP1/VOP2 and 3-7."""
    spaced = re.sub(r"^(\d\w*|gfx\w+)-(?=\d|gfx)", r"\1 through ", re.sub(r"(?<=\w)/(?=\w)", " or ", text))
    spaced = re.sub(r"(?<=\w)-(?=\w)(?!only$)", " ", spaced).replace("-only", " -only")
    return [text] if is_glob(text) or text[0] in "+-" else spaced.split()


def field_words(text: str) -> list[tuple[str, Field, int]]:
    """Each NOUN, ADJECTIVE, VERB, RELATION or UNIT of a field of which the text is a form, with a unit's scale."""
    candidates = _words_by_start().get((text[:2], text.count(" ")), [])
    forms = {"NOUN": plurals, "UNIT": plurals, "RELATION": plurals, "VERB": inflections}
    return [
        (symbol, field, field.units[word] if symbol == "UNIT" else 1)
        for symbol, field, word in candidates
        if text == word or (symbol in forms and text in forms[symbol](word))
    ]


@cache
def _words_by_start() -> dict[tuple[str, int], list[tuple[str, Field, str]]]:
    found = defaultdict(list)
    for field in FIELDS.values():
        listed = {
            "NOUN": field.nouns,
            "ADJECTIVE": field.adjectives,
            "VERB": field.verbs,
            "RELATION": field.relations,
            "UNIT": ",".join(field.units),
        }
        for symbol, words in listed.items():
            for word in filter(None, map(str.strip, words.split(","))):
                found[word[:2], word.count(" ")].append((symbol, field, word))
    return found


def plurals(noun: str) -> set[str]:
    if noun.endswith("y"):
        return {noun, f"{noun[:-1]}ies"}
    return {noun, f"{noun}es" if noun.endswith("s") else f"{noun}s"}


def inflections(verb: str) -> set[str]:
    """Some are no English, which does no harm."""
    head, space, rest = verb.partition(" ")
    stems = (head, head + head[-1], head.removesuffix("e"), head.removesuffix("y") + "i")
    forms = (head, f"{head}s", *(stem + end for stem in stems for end in ("es", "ed", "ing", "er", "ers")))
    return {form + space + rest for form in forms}


def singulars(text: str) -> list[str]:
    """The word itself comes first."""
    if len(text) <= 3 or not text.endswith("s") or is_glob(text):
        return [text]
    return [text, text[:-1], text[:-2]] if text.endswith(("ches", "sses")) else [text, text[:-1]]

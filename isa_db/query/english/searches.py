"""Questions that say what an instruction should do. They are a search of the summaries."""

from functools import cache
from itertools import combinations
from math import prod
from operator import attrgetter

from isa_db.query.english import grammar
from isa_db.query.english.patterns import Sentence, Word
from isa_db.query.english.queries import read_query
from isa_db.query.english.question import GLUE, SETTINGS, Question, framed
from isa_db.query.fields.search import count_summaries_about
from isa_db.query.names import is_part_of_mnemonics
from isa_db.query.reading import Command, Reading
from isa_db.query.request import Request
from isa_db.query.search import Search
from isa_db.query.tree import all_of, comparisons, conjuncts, equals

_HOW = ("how do|can|should|would|could i|you|we|one", "how to", "way TO|OF")
_PURPOSE = "THINGS-PLURAL TO"  # "an instruction to swap bytes"
_FRAME = f"{GLUE}|{SETTINGS}|FILLER|DASH|DESCRIBE|VAGUE"
_EXACT = f"{SETTINGS}|NOT|NON|OR|ONLY|COMPARE|REFUSE|THINGS|DIRECTED|REGISTER_NAME"  # which no search can honour
_MOST_WORDS = 8
_FIELD = attrgetter("field")


def asks_how(question: Question) -> bool:
    """As "how do I reverse bits" does. Fields tell better from what to what, and a page how to use an instruction."""
    is_exact = question.says("INSTRUCTION", "TYPE TO TYPE", "load|store", "NOT|NON|ONLY|REGISTER_NAME")
    return question.says(*_HOW) and not is_exact


def is_idiom(reading: Reading) -> bool:
    """Words that each have a meaning, as in "multiply high", may mean something else together if nothing is both."""
    tests = list(comparisons(reading.request.where))
    meant = all_of(part for part in conjuncts(reading.request.where) if "gpu" not in map(_FIELD, comparisons(part)))
    is_plain = not any(each.is_negated or each.field in ("about", "new_in", "removed_in", "type") for each in tests)
    if (
        reading.command is not Command.QUERY
        or len(conjuncts(meant)) < 2
        or not is_plain
        or "kind" not in map(_FIELD, tests)
    ):
        return False
    return not any(Search(reading.catalog, Request(each)).finds_any() for each in (reading.request.where, meant))


def with_searched_words(question: Question) -> list[Word] | None:
    """The question's words, where each unknown one is a part of mnemonics or a keyword of summaries."""
    words = []
    for word in question.words:
        if word.fits("TERM-KNOWN-MATTR-SUCCESSOR"):
            if is_part_of_mnemonics(question.catalog, word.text):
                node = equals("mnemonic", f"*_{word.text.lower()}*")
            elif count_summaries_about(question.catalog, word.text, "keywords"):
                node = equals("about", word.text)
            else:
                return None
            word = Word(word.text, {"TERM": "", "KNOWN": node, "VALUE": node})
        words.append(word)
    return words if words != question.words else None


def read_search(question: Question) -> Reading | None:
    """The search is for one run of words, from the first that says something to the last."""
    is_how = question.says(*_HOW)
    words = framed(question.lexicon.as_typed(question.texts))
    said = [place for place, word in enumerate(words) if not word.fits(_FRAME + "|fastest|cheapest" * is_how)]
    if not said:
        return None
    run = Sentence(words[said[0] : said[-1] + 1])
    if is_how:
        is_meant = not run.says("NOT|NON|ONLY")
    else:
        is_meant = (
            run.says("TERM-KNOWN", "ANY ANY") and not run.says(_EXACT, "NUMBER bytes") and not question.says("NAMED")
        )
    if not is_meant:
        return None
    telling = [word for word in run.words if not word.fits("FILLER|VAGUE" + f"|{GLUE}|{SETTINGS}" * is_how)]
    needed = [word.text for word in telling if not word.has("SPARE", "SOFT")]
    text = _found_words(question, [word.text for word in telling], may_leave_out=False)
    if not (text := text or _found_words(question, needed, is_how or question.says(_PURPOSE))):
        return None
    rest = [word for word in words if word.fits(f"{SETTINGS}|START|END") or (word not in run.words and word.has("NOT"))]
    question.words = [*rest[:-1], Word(text, {"COND": equals("about", text)}), rest[-1]]
    question.apply(grammar.WORDS)
    reading = read_query(question, question.meanings("GPU"))
    return reading._replace(notes=(*question.notes, *reading.notes))


def _found_words(question: Question, texts: list[str], may_leave_out: bool) -> str | None:
    """All, if some summary has them all. Else the most and the rarest that one has, and a note names the rest."""

    @cache
    def count(*kept: str) -> int:
        return count_summaries_about(question.catalog, " ".join(kept))

    fewest = (len(texts) + 1) // 2 if may_leave_out and len(texts) <= _MOST_WORDS else len(texts)
    for size in range(len(texts), fewest - 1, -1):
        if found := [kept for kept in combinations(texts, size) if count(*kept)]:
            best = min(found, key=lambda kept: prod(map(count, kept)))
            if rest := [text for text in texts if text not in best]:
                question.notes.append(f'no summary has all the words, so the search is without "{" ".join(rest)}"')
            return " ".join(best)
    return None

"""Which command a question means."""

from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise
from sqlite3 import Connection

from isa_db.errors import IsadbError
from isa_db.isa.ptx_spellings import read_ptx
from isa_db.isa.targets import catalog_for, other_targets
from isa_db.query.english import grammar
from isa_db.query.english.comparisons import read_comparison, read_two_instructions
from isa_db.query.english.hardware import read_hardware
from isa_db.query.english.pages import read_gpu_page, read_list, read_page, read_page_by_topic
from isa_db.query.english.patterns import Sentence, Word
from isa_db.query.english.queries import read_gpus_with_any, read_query
from isa_db.query.english.question import Question
from isa_db.query.english.refusals import Unreadable, refuse_leftovers, with_offers
from isa_db.query.english.searches import asks_how, is_idiom, read_search, with_searched_words
from isa_db.query.english.spelling import split_texts
from isa_db.query.fields.search import count_summaries_about
from isa_db.query.reading import Reading, catalog_named_in
from isa_db.query.request import Request
from isa_db.query.tree import comparisons
from isa_db.query.where import check_text

_LONGEST_QUESTION = 500

# Each kind of question but the query, which is what is left. A reader gives None for a question of another kind.
READERS: list[Callable[[Question], Reading | None]] = [
    read_hardware,
    read_gpu_page,
    read_page,
    read_two_instructions,
    read_comparison,
    read_list,
    read_gpus_with_any,
]


def read_question(
    connection: Connection,
    text: str,
    source: str | None = None,
    target: str | None = None,
    given: Request = Request(),  # noqa: B008 (immutable)
    wants_rows: bool = False,
) -> Reading:
    """`given` is what the options beside it ask. With `wants_rows`, a question that a query can answer is one."""
    check_text(text.removeprefix("\ufeff"), "a question", _LONGEST_QUESTION)
    texts, catalog = catalog_named_in(connection, split_texts(text), source, target, given.where)
    wants_rows |= any(each.field != "gpu" for each in comparisons(given.where))

    def question_of(texts: list[str]) -> Question:
        return Question(catalog, texts, given, wants_rows)

    try:
        question = question_of(texts)
        if asks_how(question) and (reading := read_search(question_of(texts))):
            return reading
        reading = _read_exactly(question)
        return (is_idiom(reading) and read_search(question_of(texts))) or reading
    except Unreadable as refusal:
        # Only a word that this target lacks can tell of another, since PTX has instructions such as "and" and "not".
        unknown = {word.text for word in question_of(texts).words if word.fits("TERM-KNOWN")}
        pairs = (" ".join(pair) for pair in pairwise(texts) if pair[0] in unknown)
        names = [*(each for each in texts if each in unknown), *pairs]
        other = catalog_for(catalog, target, names)
        if other is not catalog:
            return read_question(connection, text, source, other.table_set.target, given, wants_rows)
        loose_readers = () if refusal.is_final else (read_page_by_topic, read_search, _read_with_searched_words)
        if reading := next(filter(None, (read(question_of(texts)) for read in loose_readers)), None):
            if target is None and (ptx_target := _target_with_searched_name(reading)):
                return read_question(connection, text, source, ptx_target, given, wants_rows)
            return reading
        raise with_offers(question_of(texts), refusal, lambda texts: _read_exactly(question_of(texts))) from None


def _read_exactly(question: Question) -> Reading:
    question.words = _without_preamble(question)
    question.apply(grammar.WORDS)
    if question.says("START END") and question.catalog.table_set.target == "amdgpu":
        raise IsadbError('the question is empty; try "which GFX10 instructions use VSrcB32"')
    refuse_leftovers(question.words, "ANY-REFUSE")
    reading = next(filter(None, (read(question) for read in READERS)), None)
    reading = reading or read_query(question, question.meanings("GPU"))
    return reading._replace(notes=(*question.notes, *reading.notes))


def _target_with_searched_name(reading: Reading) -> str | None:
    """`lop3` is a search word for AMD's like instructions only where something else in the question points to AMD."""
    tests = list(comparisons(reading.request.where))
    if len(tests) != 1 or tests[0].field != "about" or count_summaries_about(reading.catalog, tests[0].value, "text"):
        return None
    having = (each for each in other_targets(reading.catalog) if read_ptx(each, tests[0].value))
    return next((each.table_set.target for each in having if " " not in tests[0].value), None)


def _read_with_searched_words(question: Question) -> Reading | None:
    with suppress(Unreadable):
        if words := with_searched_words(question):
            question.words = words
            return _read_exactly(question)
    return None


def _without_preamble(question: Question) -> list[Word]:
    """In "I am porting a kernel to gfx90a, which ...", only the GPU counts, and a note says so."""
    words = question.words
    asks = [word.has("THAT", "ASKS_IF", "COUNT", "WANTS") for word in words[2:]]
    end = asks.index(True) + 2 if True in asks else 0
    preamble = Sentence(words[1:end])
    is_about_instructions = preamble.says("KNOWN|THINGS|AMOUNT|ASPECT|WAVE|MATTR|CHANGE")
    if is_about_instructions or not preamble.says("TERM") or not question.says("START SPEAKER"):
        return words
    text = " ".join(word.text for word in preamble.words if not word.has("COMMA"))
    question.notes.append(f'"{text}" is taken as no condition, but for any GPU in it')
    return [words[0], *(word for word in preamble.words if word.has("GPU")), *words[end:]]

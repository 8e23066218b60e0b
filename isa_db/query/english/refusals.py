"""Why a word has no place, and the nearest commands that work."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from isa_db.errors import IsadbError
from isa_db.query.english.patterns import Word
from isa_db.query.english.question import Question
from isa_db.query.fields import nearest_value
from isa_db.query.reading import Command, Reading
from isa_db.query.search import Search
from isa_db.query.tree import all_of, equals

_CAUSES = {
    "REGISTER_NAME": "ask which instructions read it, or write it",
    "NOT|NON": "it negates nothing here",
    "OR": "it joins no two conditions here",
    "AMOUNT": 'a number needs a noun or a unit, as in "opcode 3" or "8 bytes"',
    "IMPLICIT": "name a register, such as EXEC, VCC, SCC or M0",
    "ONLY": 'it takes a GPU, a wave size, a form, a type or a register; or say what to leave out, with "not"',
    "GPUS": 'ask it of one instruction or feature, as in "which GPUs have v_dot2_f32_f16"',
    "PLAIN": 'say what to leave out, as in "loads that are not atomics"',
    "NOUN|VERB": "give it a value (see `isadb list fields`), or ask it of one instruction",
}


class Unreadable(IsadbError):
    def __init__(self, text: str, cause: str = "", is_final: bool = False) -> None:
        """`is_final`: the grammar knows these words and refuses them, so no search of the summaries stands in."""
        super().__init__(f'cannot read "{text}"{cause and "; "}{cause}')
        self.text, self.cause, self.is_final = text, cause, is_final


def refuse_leftovers(words: list[Word], allowed: str) -> None:
    """An unknown word is the likeliest cause, so it is named first."""
    for word in sorted(words, key=lambda each: not (each.fits("TERM-KNOWN") or each.has("REFUSE"))):
        if word.text and (word.has("REFUSE") or not word.fits(allowed)):
            causes = (cause for symbols, cause in _CAUSES.items() if word.fits(symbols))
            raise Unreadable(word.text, word.readings.get("REFUSE") or next(causes, ""), word.has("REFUSE"))


def with_offers(question: Question, refusal: Unreadable, read: Callable[[list[str]], Reading]) -> IsadbError:
    """Each offer keeps every word of the question, with the one that has no place mended or searched for."""
    before, found, after = f" {' '.join(question.texts)} ".partition(f" {refusal.text} ")

    def with_in_its_place(text: str) -> Reading | None:
        with suppress(IsadbError):
            return read(f"{before} {text} {after}".split()) if found else None
        return None

    offers = [] if refusal.cause else list(_offers(question, refusal.text, with_in_its_place))
    hint = "" if refusal.cause else "; `isadb list fields` and `isadb list gpus` say what can be asked"
    return IsadbError("\n  ".join([f"{refusal}{hint}", *offers]))


def _offers(question: Question, text: str, with_in_its_place: Callable[[str], Reading | None]) -> Iterator[str]:
    vocabulary = question.lexicon.vocabulary
    small_words = vocabulary.phrases("english_word")
    if mended := nearest_value(question.catalog, text, [*small_words, *vocabulary.phrases("english_synonym")]):
        if reading := with_in_its_place(mended):
            yield f"did you mean {mended}? That is: {reading.command_line()}"
        elif mended not in small_words:
            yield f"did you mean {mended}?"
    rest = with_in_its_place("")
    if rest and rest.command is Command.QUERY and any(map(str.isalnum, text)):
        request = rest.request._replace(where=all_of([rest.request.where, equals("about", text)]))
        with suppress(IsadbError):
            if Search(rest.catalog, request).finds_any():
                yield f"to search the summaries for it: {rest._replace(request=request).command_line()}"

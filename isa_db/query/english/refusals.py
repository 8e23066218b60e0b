"""Why a word has no place, and the nearest question that works."""

from collections.abc import Callable
from contextlib import suppress

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.query.english.rules import Word, occurs
from isa_db.query.english.spelling import rows_by_phrase
from isa_db.query.fields import nearest_value
from isa_db.query.fields.subjects import has_summary_about
from isa_db.query.reading import Command, Reading
from isa_db.query.tree import all_of, equals

_CAUSES = {
    "register_name": "ask which instructions read it, or write it",
    "not|non": "it negates nothing here",
    "or": "it joins no two conditions here",
    "amount": 'a number needs a noun or a unit, as in "opcode 3" or "8 bytes"',
    "implicit": "name a register, such as EXEC, VCC, SCC or M0",
    "only": 'it takes a GPU, a wave size, a form, a type or a register; or say what to leave out, with "not"',
    "gpus": 'ask it of one instruction or feature, as in "which GPUs have v_dot2_f32_f16"',
    "plain": 'say what to leave out, as in "loads that are not atomics"',
    "noun|verb": "give it a value (see `isadb list fields`), or ask it of one instruction",
}


class Unreadable(IsadbError):
    def __init__(self, text: str, cause: str = "", is_final: bool = False) -> None:
        """`is_final`: the grammar knows these words and refuses them, so no search of the summaries stands in."""
        super().__init__(f'cannot read "{text}"{cause and "; "}{cause}')
        self.text, self.cause, self.is_final = text, cause, is_final


def refuse_leftovers(words: list[Word], allowed: str) -> None:
    """An unknown word is the likeliest cause, so it is named first."""
    for word in sorted(words, key=lambda each: not occurs([each], "term-known", "refuse")):
        if word.text and (word.has("REFUSE") or not occurs([word], allowed)):
            causes = (cause for symbols, cause in _CAUSES.items() if occurs([word], symbols))
            raise Unreadable(word.text, word.readings.get("REFUSE") or next(causes, ""), word.has("REFUSE"))


def with_offers(
    catalog: Catalog, refusal: Unreadable, texts: list[str], read: Callable[[list[str]], Reading]
) -> IsadbError:
    """Adds what works if the word is mended, searched for or left out."""
    before, found, after = f" {' '.join(texts)} ".partition(f" {refusal.text} ")

    def trying(text: str) -> Reading | None:
        with suppress(IsadbError):
            return read(f"{before} {text} {after}".split()) if found else None
        return None

    phrases, offers, rest = rows_by_phrase("english"), [], trying("")
    if not refusal.cause and (mended := nearest_value(catalog, refusal.text, [*phrases, *rows_by_phrase("synonyms")])):
        reading = trying(mended)
        that_is = f" That is: {reading.command_line()}" if reading else ""
        offers += [f"did you mean {mended}?{that_is}"] if reading or mended not in phrases else []
    if rest and rest.command is Command.QUERY and not refusal.cause and has_summary_about(catalog, refusal.text):
        request = rest.request._replace(where=all_of([rest.request.where, equals("about", refusal.text)]))
        offers.append(f"to search the summaries for it: {rest._replace(request=request).command_line()}")
    elif rest and not offers:
        offers.append(f"without it, the question is: {rest.command_line()}")
    hint = "" if refusal.cause else "; `isadb list fields` and `isadb list gpus` say what can be asked"
    return IsadbError("\n  ".join([f"{refusal}{hint}", *offers]))

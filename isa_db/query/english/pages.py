"""Questions for `isadb show` and `isadb list`."""

from isa_db.errors import IsadbError
from isa_db.query.english import grammar
from isa_db.query.english.patterns import Word
from isa_db.query.english.question import Question, is_one_gpu
from isa_db.query.fields import FIELDS
from isa_db.query.fields.search import count_summaries_about
from isa_db.query.reading import Command, Reading
from isa_db.query.request import WHETHER, Request
from isa_db.query.tree import Comparison, comparisons, equals

_DEFINITIONS = (  # of a class, feature or register, where the question could also be for its instructions
    "START THAT BE NOUN? KNOWN NOUN? ON? GPU? END",  # what is VSrc_b32
    "START REGISTER_NAME END",
    "START THAT BE ASPECT USE END",  # what does VSrc_b32 accept
    "START ASKS_IF GPU HAVE NOUN? KNOWN-ASPECT NOUN? END",  # does gfx1010 have dot2-insts
)
_KEPT_APART = "nop|nops|s_nop|hazard|hazards|wait_state|wait_states"  # the first instruction's page has the rule
_ABOUT_A_PART = ("what do|does TERM NOUN|REGISTER? do|DESCRIBE ON",)  # what does glc do on global_atomic_add
_ABOUT_A_GPU = (
    "START DESCRIBE OF? GPU END",
    "START GPU DESCRIBE END",
    "START THAT BE GPU END",
    "START THAT LIST BE GPU HAVE END",  # what features does gfx942 have
    "LIMIT",
    "COUNT vgprs|sgprs|agprs|registers|waves BE|HAVE|ON|USE|wave|thread* GPU BE|HAVE|USE* END",
    "START THAT? BE? wave_size|wavefront_size BE|ON|OF* GPU BE|HAVE|USE* END",
)


def read_gpu_page(question: Question) -> Reading | None:
    gpus = _single_gpus(question)
    if (
        len(gpus) == 1
        and question.says(*_ABOUT_A_GPU)
        and not question.says("INSTRUCTION|THINGS|NUMBER|TERM-KNOWN-wave-thread")
    ):
        return Reading(question.catalog, Command.SHOW, (gpus[0].value,), question.given)
    return None


def read_page(question: Question) -> Reading | None:
    """A question about one instruction, class, feature or register."""
    terms = [word for word in question.words if word.fits("TERM|COND|AMOUNT-THINGS-NOUN-VERB-CHANGE-NAMED-MATTR")]
    if len(names := question.meanings("INSTRUCTION")) == 1 and question.says(*_ABOUT_A_PART):
        return _page(question, names[0].value, None)
    if len(terms) != 1 or not (name := _shown_name(question, terms[0])):
        return None
    return _page(question, name, _asked(question))


def read_page_by_topic(question: Question) -> Reading | None:
    """For a question that no query answers, about one instruction, in words that pages use."""
    question.apply(grammar.WORDS)
    names = [word.readings["INSTRUCTION"] for word in question.words if word.fits("INSTRUCTION-s_nop")]
    unknown = [word.text for word in question.words if word.fits("TERM-KNOWN-TOPIC")]
    is_of_one = len(names) == 1 or (names and question.says(_KEPT_APART))
    if not is_of_one or question.wants_rows or question.says("THINGS+PLURAL"):
        return None
    if not question.says("TOPIC") and not all(count_summaries_about(question.catalog, text) for text in unknown):
        return None
    reading = _page(question, names[0].value, None)
    return reading and reading._replace(notes=("no field answers the question as it is put; the page may",))


def read_list(question: Question) -> Reading | None:
    kinds = question.meanings("LIST")
    is_list = len(kinds) == 1 and question.has_only("START|END|LIST|THAT|BE|EVERY|HAVE")
    is_plain = not question.wants_rows and question.given == Request()
    return Reading(question.catalog, Command.LIST, (kinds[0],)) if is_list and is_plain else None


def _single_gpus(question: Question) -> list[Comparison]:
    return [equals("gpu", gpu.value) for gpu in question.meanings("GPU") if is_one_gpu(gpu)]


def _page(question: Question, name: str, asked: str | None) -> Reading | None:
    if any(each.field != "gpu" for each in comparisons(question.given.where)):
        return None
    gpus = _single_gpus(question)
    if len(gpus) > 1:  # the page without a GPU covers them all, unless the question is for a name on one
        gpus = gpus[-1:] if asked == "name" else []
    request = question.request(*gpus)
    if len(list(comparisons(request.where))) > 1:
        raise IsadbError("the question and --gpu name two GPUs, and show takes one")
    if asked == "gpu" and question.says("START ASKS_IF") and not question.says("NOT|NEGATED|CHANGE"):
        asked = WHETHER
    return Reading(question.catalog, Command.SHOW, (name,), request, asked)


def _shown_name(question: Question, term: Word) -> str | None:
    is_about_it = question.says("DESCRIBE|GPUS")
    feature = question.lexicon.value(term, [FIELDS["requires"]])[1] if question.says("GPUS") else None
    node = term.readings.get("INSTRUCTION") or feature or term.readings.get("KNOWN")
    if term.has("INSTRUCTION"):
        is_query = question.wants_rows or question.says("THINGS+PLURAL", "COUNT THINGS", "START ASKS_IF ANY* ASPECT")
        is_shown = is_about_it or not is_query
    else:
        is_defined = not question.wants_rows and question.says(*_DEFINITIONS)
        has_page = isinstance(node, Comparison) and FIELDS[node.field].has_pages
        is_shown = has_page and (is_about_it or is_defined) and not question.says("THINGS|CHANGE|COUNT")
    return node.value if is_shown and isinstance(node, Comparison) else None


def _asked(question: Question) -> str | None:
    """The one field that a question about an instruction asks for, if it is that narrow."""
    asked = {"name"} if question.says("NAMED|RENAMED") else set()
    has_other_noun = question.says("VERB-HAVE-USE-TO-FROM-supported", "NOUN-GPUS-HAVE")
    if question.says("GPUS|ASKS_WHERE", "START ASKS_IF ANY* GPU") and not has_other_noun:
        asked.add("gpu")
    for word in question.words:
        noun_or_verb = "NOUN" if word.has("NOUN") else "VERB"
        symbol = "UNIT" if question.says("COUNT") else noun_or_verb
        if word.has(symbol) and not word.has("HAVE", "USE", "TO", "FROM", "GPUS", "supported"):
            field = next(iter(word.readings[symbol].scales))
            if symbol == "VERB" and FIELDS[field].synonyms_of == "type":  # "what does it compute" asks for more
                return None
            asked.add("operands" if word.has("OPERAND") else field)
    # LLVM's count of operands takes in the modifiers, and what follows an instruction is a wait for its counter.
    asked = {{"operands": "syntax", "waits_for": "counter"}.get(field, field) for field in asked}
    return asked.pop() if len(asked) == 1 and not question.says("DESCRIBE", "HEAD|OPERAND-UNIT") else None

"""Which command a question means."""

from itertools import pairwise
from sqlite3 import Connection
from typing import Any

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.targets import catalog_for
from isa_db.query.english.grammar import apply_stage
from isa_db.query.english.lexicon import Lexicon
from isa_db.query.english.meanings import is_about_mnemonics, with_forms
from isa_db.query.english.refusals import Unreadable, refuse_leftovers, with_offers
from isa_db.query.english.rules import Word, occurs
from isa_db.query.english.spelling import split_texts
from isa_db.query.fields import FIELDS
from isa_db.query.fields.subjects import has_summary_about
from isa_db.query.lineage import Lineage
from isa_db.query.reading import Command, Reading, catalog_named_in
from isa_db.query.request import Request
from isa_db.query.tree import EVERYTHING, RANGE, Comparison, Node, Operator, all_of, comparisons, equals, negation
from isa_db.query.where import check_text

_LONGEST_QUESTION = 500
# Words that may be left over, since they only hold a sentence together.
_GLUE = "start|end|things|that|be|have|use|on|of|as|to|from|their|every|and|both|named|asks_if"
_SETTINGS = "gpu|wave|mattr"
_ABOUT_IT = "describe|gpus"
_DEFINITIONS = (  # of a class, feature or register, where the question could also be for its instructions
    "start that be noun? known noun? on? gpu? end",  # what is VSrc_b32
    "start register_name end",
    "start that be aspect use end",  # what does VSrc_b32 accept
    "start asks_if gpu have noun? known-aspect noun? end",  # does gfx1010 have dot2-insts
)
_ABOUT_A_GPU = ("start describe gpu end", "start that be gpu end", "start that list be gpu have end")
_EVERYTHING = ("every things", "start things end", "start that things be end")
_SECOND_IS_OLDER = ("negated", "baseline on? gpu", "directed any* vs on? gpu", "gpu directed to gpu")


def read_question(
    connection: Connection,
    question: str,
    source: str | None = None,
    target: str | None = None,
    given: Request = Request(),  # noqa: B008 (immutable)
    wants_rows: bool = False,
) -> Reading:
    """`given` is what the options beside it ask. With `wants_rows`, a question that a query can answer is one."""
    check_text(question.removeprefix("\ufeff"), "a question", _LONGEST_QUESTION)
    texts, catalog = catalog_named_in(connection, split_texts(question), source, target, given.where)
    wants_rows |= any(each.field != "gpu" for each in comparisons(given.where))

    def question_of(texts: list[str]) -> _Question:
        return _Question(catalog, texts, given, wants_rows)

    try:
        return question_of(texts).reading()
    except Unreadable as refusal:
        names = [*(text for text in texts if not text.isdigit()), *map(" ".join, pairwise(texts))]
        other = catalog_for(catalog, target, names)
        if other is not catalog:
            return read_question(connection, question, source, other.table_set.target, given, wants_rows)
        if not refusal.is_final and (reading := question_of(texts).by_meaning()):
            return reading
        raise with_offers(catalog, refusal, texts, lambda texts: question_of(texts).reading()) from None


class _Question:
    def __init__(self, catalog: Catalog, texts: list[str], given: Request, wants_rows: bool) -> None:
        self._catalog, self._given, self._wants_rows = catalog, given, wants_rows
        self._lexicon = Lexicon(catalog, " ".join(texts) + "\nby mnemonic" * given.by_mnemonic)
        self._notes: list[str] = []
        self._words = [Word("", {"START": ""}), *self._lexicon.words(texts), Word("", {"END": ""})]

    def reading(self) -> Reading:
        self._words = apply_stage("places", self._without_preamble())
        if self._says("start end") and self._catalog.table_set.target == "amdgpu":
            raise IsadbError('the question is empty; try "which GFX10 instructions use VSrcB32"')
        refuse_leftovers(self._words, "any-refuse")
        reading = self._show() or self._comparison() or self._list() or self._query(self._meanings("GPU"))
        return reading._replace(notes=(*self._notes, *reading.notes))

    def by_meaning(self) -> Reading | None:
        """One run of words that says nothing exact, and that some summary has, is a search of the summaries."""
        frame = f"{_GLUE}|{_SETTINGS}|filler|request|entire|collection|dash|describe"
        said = [place for place, word in enumerate(self._words) if not occurs([word], frame)]
        run = self._words[said[0] : said[-1] + 1] if said else []
        is_exact = occurs(run, f"{_SETTINGS}|not|non|or|only|compare|refuse|things|change|register_name")
        text = " ".join(word.text for word in run if not word.has("FILLER"))
        is_meant = occurs(run, "term-known", "any any") and not is_exact and not self._says("named")
        if not is_meant or not has_summary_about(self._catalog, text):
            return None
        self._words[said[0] : said[-1] + 1] = [Word(text, {"COND": equals("about", text)})]
        self._words = apply_stage("places", [word for word in self._words if not word.has("DESCRIBE")])
        return self._query(self._meanings("GPU"))

    def _without_preamble(self) -> list[Word]:
        """In "I am porting a kernel to gfx90a, which ...", only the GPU counts, and a note says so."""
        asks = [word.has("THAT", "ASKS_IF", "COUNT", "WANTS") for word in self._words[2:]]
        end = asks.index(True) + 2 if True in asks else 0
        preamble = self._words[1:end]
        is_about_instructions = occurs(preamble, "known|things|amount|aspect|wave|mattr|change")
        if is_about_instructions or not occurs(preamble, "term") or not self._says("start speaker"):
            return self._words
        text = " ".join(word.text for word in preamble if not word.has("COMMA"))
        self._notes.append(f'"{text}" is taken as no condition, but for any GPU in it')
        return [self._words[0], *(word for word in preamble if word.has("GPU")), *self._words[end:]]

    def _says(self, *patterns: str) -> bool:
        return occurs(self._words, *patterns)

    def _has_only(self, symbols: str) -> bool:
        return all(occurs([word], symbols) for word in self._words)

    def _meanings(self, symbol: str) -> list[Any]:
        return [word.readings[symbol] for word in self._words if word.has(symbol)]

    def _request(self, *nodes: Node) -> Request:
        """With the modes that the question names."""
        waves = set(map(int, filter(None, [self._given.wave, *self._meanings("WAVE")])))
        if len(waves) > 1:
            raise IsadbError("wave32 contradicts wave64")
        mattr = ",".join(filter(None, [self._given.mattr, *self._meanings("MATTR")])) or None
        where = all_of([self._given.where, *nodes])
        return self._given._replace(where=where, wave=min(waves, default=self._given.wave), mattr=mattr)

    def _show(self) -> Reading | None:
        """A question about one instruction, class, feature, register or GPU."""
        gpus = [equals("gpu", gpu.value) for gpu in self._meanings("GPU") if _is_one_gpu(gpu)]
        if self._says(*_ABOUT_A_GPU) and gpus:
            return Reading(self._catalog, Command.SHOW, (gpus[0].value,), self._request())
        terms = [word for word in self._words if occurs([word], "term|cond|amount-things-noun-verb-change-named-mattr")]
        is_filtered = any(each.field != "gpu" for each in comparisons(self._given.where))
        if len(terms) != 1 or is_filtered or not (name := self._shown_name(terms[0])):
            return None
        asked = self._asked()
        if len(gpus) > 1:  # the page without a GPU covers them all, unless the question is for a name on one
            gpus = gpus[-1:] if asked == "name" else []
        request = self._request(*gpus)
        if len(list(comparisons(request.where))) > 1:
            raise IsadbError("the question and --gpu name two GPUs, and show takes one")
        return Reading(self._catalog, Command.SHOW, (name,), request, asked)

    def _shown_name(self, term: Word) -> str | None:
        is_about_it = self._says(_ABOUT_IT)
        feature = self._lexicon.value(term, [FIELDS["requires"]])[1] if self._says("gpus") else None
        node = term.readings.get("INSTRUCTION") or feature or term.readings.get("KNOWN")
        if term.has("INSTRUCTION"):
            is_query = self._wants_rows or self._says("things+plural", "count things", "start asks_if any* aspect")
            is_shown = is_about_it or not is_query
        else:
            is_defined = not self._wants_rows and self._says(*_DEFINITIONS)
            is_kind = isinstance(node, Comparison) and node.field in ("operand", "requires", "reads")
            is_shown = is_kind and (is_about_it or is_defined) and not self._says("things|change|count")
        return node.value if is_shown and isinstance(node, Comparison) else None

    def _asked(self) -> str | None:
        """The one field that a question about an instruction asks for, if it is that narrow."""
        asked = {"name"} if self._says("named|renamed") else set()
        has_other_noun = self._says("verb-have-use-to-from", "noun-gpus")
        if self._says("gpus|asks_where", "start asks_if any* gpu") and not has_other_noun:
            asked.add("gpu")
        for word in self._words:
            noun_or_verb = "NOUN" if word.has("NOUN") else "VERB"
            symbol = "UNIT" if self._says("count") else noun_or_verb
            if word.has(symbol) and not word.has("HAVE", "USE", "TO", "FROM", "GPUS"):
                asked.add(next(iter(word.readings[symbol].scales)))
        return asked.pop() if len(asked) == 1 and not self._says("describe", "head|operand-unit") else None

    def _comparison(self) -> Reading | None:
        """What changed between two GPUs, or in one since the one before it."""
        gpus, changes = self._meanings("GPU"), set(self._meanings("CHANGE"))
        is_plain = all(map(_is_one_gpu, gpus))
        is_contrast = len(gpus) == 2 and is_plain and len(self._meanings("NEGATED")) == 1
        cue = next((word for word in self._words if word.has("CHANGE", "VERSUS")), None)
        if self._says("shared") or not (cue or is_contrast or self._says("gpu any* baseline on? gpu")):
            return None
        is_step = len(gpus) == 1 and changes and not self._says("baseline on? gpu")
        if not is_plain or not (is_step or len(gpus) == 2):
            raise Unreadable(cue.text if cue else "from", 'name one or two GPUs, as in "new in gfx950 vs gfx942"')
        is_backward = self._says(*_SECOND_IS_OLDER) and not self._says("baseline on? gpu any* gpu")
        *old, new = (gpu.value for gpu in (reversed(gpus) if is_backward else gpus))
        self._words = apply_stage("comparison", self._words)
        if changes in ({"added"}, {"removed"}) and not old:
            return self._query([equals("new_in" if changes == {"added"} else "removed_in", new)])
        if not self._wants_rows and self._has_only(f"{_GLUE}|{_SETTINGS}|describe"):
            if self._given.where != EVERYTHING:
                raise IsadbError("the question compares two GPUs, so --gpu has no place")
            old = old or [Lineage(self._catalog).predecessor(new)]
            return Reading(self._catalog, Command.DIFF, (*old, new), self._request())
        if is_contrast:
            return self._query(gpus[::-1] if gpus[0].is_negated else gpus)
        refuse_leftovers([word for word in self._words if word.has("TERM")], "known|mattr")
        if cue and changes not in ({"added"}, {"removed"}):
            raise Unreadable(cue.text, "it compares whole GPUs; with a filter or rows, ask what was added or removed")
        having, lacking = (*old, new) if changes == {"removed"} else (new, *old)
        return self._query([equals("gpu", having), negation(equals("gpu", lacking))])

    def _list(self) -> Reading | None:
        kinds = self._meanings("LIST")
        is_list = len(kinds) == 1 and self._has_only("start|end|list|that|be|every|have") and not self._wants_rows
        return Reading(self._catalog, Command.LIST, (kinds[0],)) if is_list and self._given == Request() else None

    def _query(self, gpus: list[Node]) -> Reading:
        if self._says("gpu-negated any* or|and any* term|amount|aspect any* gpu-negated") and not self._says("negated"):
            raise Unreadable("and", "each GPU seems to have a condition of its own; ask two questions")
        shape = self._words = apply_stage("shape", self._words)
        shown, sort, group_by = (tuple(self._meanings(symbol)) for symbol in ("SHOWN", "ORDER", "GROUPING"))
        words = apply_stage("phrases", [word for word in shape if not word.has("COUNT", "SHOWN", "ORDER", "GROUPING")])
        self._words = [word for word in words if word.has("WAVE", "MATTR")]
        words = apply_stage("logic", [word for word in words if not word.has("WAVE", "MATTR")])
        where = all_of([*gpus, with_forms(all_of(word.readings["COND"] for word in words if word.has("COND")))])
        spare = "|shared|between" if len(gpus) > 1 else ""
        refuse_leftovers(words, f"{_GLUE}|cond|by_mnemonic{spare}")
        request = self._request(where)
        by_mnemonic = request.by_mnemonic or occurs(shape, "by_mnemonic") or is_about_mnemonics(where)
        request = request._replace(
            by_mnemonic=by_mnemonic,
            is_count=request.is_count or (occurs(shape, "count") and not group_by),
            columns=request.columns or (shown and ("mnemonic" if by_mnemonic else "name", *shown)),
            sort=request.sort or sort,
            group_by=request.group_by or group_by,
        )
        if request == Request() and self._catalog.table_set.target == "amdgpu" and not occurs(shape, *_EVERYTHING):
            raise IsadbError("the question has no condition; --about searches by meaning, and `isadb query` lists all")
        remarks = [FIELDS[each.field].remark for each in comparisons(where)]
        if occurs(shape, "instruction any* register_name"):
            remarks.append("only implicit registers count; `isadb show` says which others an operand may name")
        return Reading(self._catalog, Command.QUERY, request=request, notes=tuple(filter(None, remarks)))


def _is_one_gpu(node: Node) -> bool:
    return isinstance(node, Comparison) and node.operator is Operator.EQUAL and RANGE not in node.value

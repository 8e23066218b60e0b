"""Questions for the instructions that pass some conditions."""

from isa_db.errors import IsadbError
from isa_db.query.english import grammar
from isa_db.query.english.grammar.logic import is_format
from isa_db.query.english.question import GLUE, Question
from isa_db.query.english.refusals import Unreadable, refuse_leftovers
from isa_db.query.fields import FIELDS
from isa_db.query.names import is_glob
from isa_db.query.reading import Command, Reading
from isa_db.query.request import WHETHER, Request
from isa_db.query.search import Search
from isa_db.query.tree import Comparison, Node, Operator, all_of, comparisons, conjuncts, equals, one_of
from isa_db.store.inheritance import PAIRED_FORMATS

_EVERYTHING = ("EVERY THINGS", "START THINGS END", "START THAT THINGS BE END")
_SAME_ON_EVERY_GPU = {"name", "mnemonic", "encoding", "flag", "kind", "access", "type"}
_WHICH_GPUS = "START ON? THAT|ASKS_IF GPUS THAT? BE|HAVE|USE"
_OTHER_RECORDS = 'these are the records in other encodings; for instructions that lack one, write "with no DPP form"'
_ONLY_IMPLICIT = "only implicit registers count; `isadb show` says which others an operand may name"


def read_gpus_with_any(question: Question) -> Reading | None:
    """As "which GPUs support WMMA". The answer counts the instructions on each."""
    if not question.says(_WHICH_GPUS) or question.says("NOT|COUNT|EVERY|NEGATED") or question.given.columns:
        return None
    question.leave_out("GPUS")
    reading = read_query(question, question.meanings("GPU"))
    request = reading.request._replace(group_by=reading.request.group_by or ("gpu",))
    if not question.meanings("GPU") and not _SAME_ON_EVERY_GPU.issuperset(
        each.field for each in comparisons(request.where)
    ):
        request = request._replace(where=all_of([*_gpus_that_pass(question, request), request.where]))
    return reading._replace(request=request, asked="gpu")


def _gpus_that_pass(question: Question, request: Request) -> list[Node]:
    """GPUs share records, and a record may pass on one of them alone. Nothing, if it passes on all."""
    rows = Search(question.catalog, request._replace(group_by=("gpu",))).rows()
    candidates = [equals("gpu", name) for name, *_ in rows if name]
    searches = (Search(question.catalog, request._replace(where=all_of([gpu, request.where]))) for gpu in candidates)
    passing = [gpu for gpu, search in zip(candidates, searches, strict=True) if search.finds_any()]
    return [one_of(sorted(passing))] if passing and passing != candidates else []


def read_query(question: Question, gpus: list[Node]) -> Reading:
    if question.says("GPU-NEGATED ANY* OR|AND ANY* TERM|AMOUNT|ASPECT ANY* GPU-NEGATED") and not question.says(
        "NEGATED"
    ):
        raise Unreadable("and", "each GPU seems to have a condition of its own; ask two questions")
    is_yes_or_no = question.says("START ASKS_IF") and not question.says(
        "COUNT|THAT+ASKS_WHERE", "ASKS_IF ANY* which|what"
    )
    question.apply(grammar.SHAPE)
    shown, sort, group_by = (tuple(question.meanings(symbol)) for symbol in ("SHOWN", "ORDER", "GROUPING"))
    is_count, names_mnemonics = question.says("COUNT"), question.says("BY_MNEMONIC")
    is_for_everything = question.says(*_EVERYTHING) or question.catalog.table_set.target != "amdgpu"
    notes = [_ONLY_IMPLICIT] if question.says("INSTRUCTION ANY* REGISTER_NAME") else []
    question.leave_out("COUNT", "SHOWN", "ORDER", "GROUPING")
    question.apply(grammar.PHRASES)
    modes = question.request()
    question.leave_out("WAVE", "MATTR")
    question.apply(grammar.LOGIC)
    refuse_leftovers(question.words, f"{GLUE}|COND|BY_MNEMONIC" + "|SHARED|BETWEEN" * (len(gpus) > 1))

    where = _with_gpus(question, gpus, _with_both_accesses(_with_forms(all_of(question.meanings("COND")))))
    by_mnemonic = modes.by_mnemonic or names_mnemonics or _is_about_mnemonics(where)
    request = modes._replace(
        where=all_of([modes.where, where]),
        by_mnemonic=by_mnemonic,
        is_count=modes.is_count or (is_count and not group_by),
        columns=modes.columns or (shown and ("mnemonic" if by_mnemonic else "name", *shown)),
        sort=modes.sort or sort,
        group_by=modes.group_by or group_by,
    )
    if request == Request() and not is_for_everything:
        raise IsadbError("the question has no condition; --about searches by meaning, and `isadb query` lists all")
    notes += filter(None, (FIELDS[each.field].remark for each in comparisons(where)))
    if any(each.field == "encoding" and each.is_negated and not is_format(each) for each in comparisons(where)):
        notes.append(_OTHER_RECORDS)
    return Reading(question.catalog, Command.QUERY, (), request, WHETHER if is_yes_or_no else None, tuple(notes))


def _with_gpus(question: Question, gpus: list[Node], where: Node) -> Node:
    """No GPU has a pseudo. In a question for one, the GPU chooses among the real records that are named."""
    if not (gpus and isinstance(where, Comparison) and where.field == "reals" and where.value):
        return all_of([*gpus, where])
    reals = Search(question.catalog, Request(all_of([*gpus, equals("name", where.value)]))).rows(("name",))
    return one_of([equals("reals", name) for (name,) in reals] or [all_of([*gpus, where])])


def _with_forms(where: Node) -> Node:
    """A record has one format, so a second is a form of its mnemonic. A form alone asks for its own records."""
    parts = list(conjuncts(where))
    tests = [part for part in parts if isinstance(part, Comparison) and part.field in ("encoding", "form")]
    names = [each.value for each in comparisons(where) if each.field == "name" and not is_glob(each.value)]
    if names and len(tests) == 1 and tests[0].value in PAIRED_FORMATS:  # half of a pair has a mnemonic of its own
        return all_of(tests[0]._replace(field="form") if part is tests[0] else part for part in parts)
    own = next((test for test in tests if is_format(test) and not test.is_negated), None)
    others = [test for test in tests if test is not own]
    is_all = len(others) == 1 and all(each.field in ("encoding", "form", "name") for each in comparisons(where))
    for test in others:
        if own and is_format(test._replace(field="encoding")):
            parts[parts.index(test)] = test._replace(field="form")
        elif is_all and test == equals("form", test.value):
            parts[parts.index(test)] = equals("encoding", test.value)
    return all_of(parts)


def _with_both_accesses(where: Node) -> Node:
    """Nothing is both a load and a store. What "loads and stores" reads and writes memory, as an atomic does."""
    both: dict[Node, Node] = {
        equals("access", "load"): Comparison("reads_memory"),
        equals("access", "store"): Comparison("writes_memory"),
    }
    parts = conjuncts(where)
    return all_of(both.get(part, part) for part in parts) if both.keys() <= set(parts) else where


def _is_about_mnemonics(where: Node) -> bool:
    """Generations share no records, and a mnemonic has a record for each wave size."""
    gpus = [part for part in conjuncts(where) if any(each.field == "gpu" for each in comparisons(part))]
    return len(gpus) > 1 or any(
        each.field in ("new_in", "removed_in", "about")
        or (each.field in ("gpu", "wave") and (each.is_negated or each.operator is Operator.ONLY))
        for each in comparisons(where)
    )

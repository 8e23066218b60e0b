"""Questions that compare two GPUs, or two instructions."""

from isa_db.errors import IsadbError
from isa_db.query.english.queries import read_query
from isa_db.query.english.question import GLUE, SETTINGS, Question, is_one_gpu
from isa_db.query.english.refusals import Unreadable, refuse_leftovers
from isa_db.query.lineage import Lineage
from isa_db.query.reading import Command, Reading
from isa_db.query.tree import EVERYTHING, equals, negation, one_of

_SECOND_IS_OLDER = ("NEGATED", "BASELINE ON? GPU", "DIRECTED ANY* VS ON? GPU", "GPU DIRECTED TO GPU")
_SIDE_BY_SIDE = ("mnemonic", "summary", "formula")


def read_two_instructions(question: Question) -> Reading | None:
    """What each does, side by side."""
    names, gpus = question.meanings("INSTRUCTION"), question.meanings("GPU")
    is_plain = question.has_only(f"{GLUE}|{SETTINGS}|INSTRUCTION|CHANGE|VS|BETWEEN|DESCRIBE|BASELINE|compare")
    if len(names) < 2 or len(gpus) > 1 or not is_plain or not question.says("CHANGE-DIRECTED", "VS|compare"):
        return None
    request = question.request(*gpus, one_of(names))
    request = request._replace(by_mnemonic=True, columns=request.columns or _SIDE_BY_SIDE)
    return Reading(question.catalog, Command.QUERY, request=request)


def read_comparison(question: Question) -> Reading | None:
    """What changed between two GPUs, or in one since the one before it."""
    gpus, changes = question.meanings("GPU"), set(question.meanings("CHANGE"))
    is_plain = all(map(is_one_gpu, gpus))
    is_contrast = len(gpus) == 2 and is_plain and len(question.meanings("NEGATED")) == 1
    cue = next((word for word in question.words if word.has("CHANGE", "VERSUS")), None)
    if question.says("SHARED") or not (cue or is_contrast or question.says("GPU ANY* BASELINE ON? GPU")):
        return None
    is_step = len(gpus) == 1 and changes and not question.says("BASELINE ON? GPU")
    if not is_plain or not (is_step or len(gpus) == 2):
        raise Unreadable(cue.text if cue else "from", 'name one or two GPUs, as in "new in gfx950 vs gfx942"')
    is_backward = question.says(*_SECOND_IS_OLDER) and not question.says("BASELINE ON? GPU ANY* GPU")
    *old, new = (gpu.value for gpu in (reversed(gpus) if is_backward else gpus))
    _leave_out_the_comparing(question)
    if changes in ({"added"}, {"removed"}) and not old:
        return read_query(question, [equals("new_in" if changes == {"added"} else "removed_in", new)])
    if not question.wants_rows and question.has_only(f"{GLUE}|{SETTINGS}|DESCRIBE"):
        if question.given.where != EVERYTHING:
            raise IsadbError("the question compares two GPUs, so --gpu has no place")
        old = old or [Lineage(question.catalog).predecessor(new)]
        return Reading(question.catalog, Command.DIFF, (*old, new), question.request())
    if is_contrast:
        return read_query(question, gpus[::-1] if gpus[0].is_negated else gpus)
    refuse_leftovers([word for word in question.words if word.has("TERM")], "KNOWN|MATTR")
    if cue and changes not in ({"added"}, {"removed"}):
        raise Unreadable(cue.text, "it compares whole GPUs; with a filter or rows, ask what was added or removed")
    having, lacking = (*old, new) if changes == {"removed"} else (new, *old)
    return read_query(question, [equals("gpu", having), negation(equals("gpu", lacking))])


def _leave_out_the_comparing(question: Question) -> None:
    """Drops the words that only ask for a comparison. "Over" and "between" stay if a number follows."""
    question.leave_out("CHANGE", "VERSUS")
    pairs = zip(question.words, [*question.words[1:], question.words[-1]], strict=True)
    question.words = [word for word, after in pairs if not word.has("BASELINE", "BETWEEN") or after.has("NUMBER")]

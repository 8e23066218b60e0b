"""GPUs and wave sizes, which may stand anywhere in a question."""

from isa_db.query.english.grammar.conditions import either, governed, opposite, sole
from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules
from isa_db.query.tree import RANGE, Comparison, Node, Operator, all_of, equals

RULES = Rules()

_COMPARES = "CHANGE|SHARED|VERSUS|COMPARED"  # then "since" and "from" name the other side, and no range

RULES.drop({"(GPU) GPUS": "branches on RDNA-4 cards", "GPUS (GPU)": "opcode=3 encoding=VOP2 gpu=gfx1030"})


@RULES.rewrite({"one=PROCESSORS other=PROCESSORS": "implicit defs of EXEC on RDNA3 gfx1100"})
def narrower(one: Word, other: Word) -> list[Word] | None:
    if one.value >= other.value:
        return [other]
    return [one] if one.value < other.value else None


@RULES.make("GPU", {"sign=SINCE ON? gpu=GPU": "branches since gfx10"}, unless=_COMPARES)
@RULES.make(
    "GPU",
    {
        "gpu=GPU OR|AND? sign=ONWARD": "gfx11 or newer branches",
        "sign=ERA ON? gpu=GPU": "instructions that write EXEC before gfx10",
    },
)
def beyond(gpu: Word, sign: Word) -> Node | None:
    """A range from a GPU. A product keeps its typed name, since a later product need not have a higher gfx number."""
    return Comparison("gpu", Operator(sign.value), gpu.readings["AS_TYPED"]) if gpu.has("AS_TYPED") else None


@RULES.make(
    "GPU",
    {
        "FROM|between low=GPU AND|TO high=GPU": "branches from gfx900 to gfx1030",
        "(ON) low=GPU to high=GPU": "branches on gfx9 to gfx11",
        "FROM? low=GPU THROUGH high=GPU": "branches on gfx9 through gfx11",
    },
    unless=_COMPARES,
)
def between(low: Word, high: Word) -> Node | None:
    are_plain = low.has("PROCESSORS") and high.has("PROCESSORS")
    return equals("gpu", low.value.value + RANGE + high.value.value) if are_plain else None


@RULES.make("GPU", {"(ON-OF) EVERY OF? gpu=GPU !THINGS|TERM": "branches available on all RDNA3 chips"})
def every_processor(gpu: Word) -> Word | Node:
    if not gpu.has("PROCESSORS"):
        return Word("", {"REFUSE": 'name each family, as in "on all RDNA2 and on all RDNA3"'})
    return all_of(equals("gpu", name) for name in sorted(gpu.readings["PROCESSORS"]))


RULES.refuse(
    'the "not" may be of the GPU; write as in "that have no DPP form"',
    {"WHEREIN KNOWN BE* NOT BE|HAVE* ON GPU": "VOP2 ops where DPP is not allowed on gfx900"},
)
RULES.make(
    "GPU",
    {
        "one=GPU OR ON? other=GPU": "branches on gfx900 or gfx906",
        "(NOT) (BE|HAVE|ON)* one=GPU AND-BUT ON? other=GPU": "branches on gfx1100 but not on gfx900 and gfx906",
    },
)(either)

RULES.relabel(
    "HYPHENED",
    {
        "(WAVE|TERM) ONLY-HYPHENED-LEADING !ON|GPU|HAVE|VERB|BE|USE": "VOP3 only instructions on gfx900",
        "(GPU|WAVE) specific|exclusive": "any gfx950-specific mfmas?",
    },
)


@RULES.make(
    "COND",
    {
        "wave=WAVE HYPHENED|ONLY": "wave32-only instructions on gfx1030",
        "ONLY|NEEDS _ wave=WAVE": "instructions that need wave64 on gfx1030",
        "cue=NOT _ wave=WAVE": "instructions on gfx1030 that are not available in wave64",
    },
)
def only_wave(wave: Word, cue: Word | None = None) -> Node:
    other = "32" if wave.value == "64" else "64"
    return Comparison("wave", Operator.ONLY, other if cue else wave.value)


RULES.make("LISTED", {"head=NOUN|NEEDS _ term=GPU": "PTX instructions that need sm_90"})(governed)
RULES.refuse('write "on", "only on" or "new in" before a GPU', {"NEEDS GPU": "instructions that need gfx90a"})
RULES.make(
    "GPU",
    {
        "ONLY-HYPHENED BE|HAVE|ON|OF|FROM|THAT|THINGS* word=GPU": "instructions unique to gfx90a",
        "word=GPU HYPHENED": "any gfx950-specific mfmas?",
        "word=GPU ONLY (THINGS|AND|END)": "mfma on gfx950 only",
    },
)(sole)
RULES.make(
    "GPU NEGATED",
    {
        "(ANY-ON) word=GPU BE|HAVE? NOT BE|HAVE|USE* !TERM|ASPECT|VERB|AMOUNT|NOUN|COND|ONLY|NON|ON|GPU|FROM": (
            "what does gfx950 have that gfx942 lacks"
        ),
        "NOT BE|HAVE|ON|OF|FROM|THAT|THINGS* word=GPU": "v_mfma* on gfx950 but not on gfx942",
    },
)(opposite)
RULES.refuse(
    "the second GPU may lack the instruction or only this property; ask of each GPU",
    {
        "VERB|IS|HAVE|USE KNOWN|AMOUNT|UNIT|NOUN* KNOWN|NOUN ON GPU-NEGATED AND GPU+NEGATED": (
            "what writes VCC on gfx900 but not on gfx1030"
        )
    },
)

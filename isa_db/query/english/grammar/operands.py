"""Conditions on one operand: a HEAD, such as "source", gathers the qualities that are said of it."""

from isa_db.query.english.grammar.conditions import both, either, negated, sole
from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules
from isa_db.query.tree import Node, Operands, all_of, alternatives, negation

RULES = Rules()

# What may stand between an operand and its quality: "is", "accepts", "can not be".
_IS = "BE|HAVE|USE|OF|AS* cue=NOT? BE|HAVE|USE*"

RULES.relabel("ASPECT HEAD", {"kept=OPERAND": "instructions with no operands"})
RULES.drop({"(HEAD) REGISTER": "SMEM instructions on gfx1100 without a destination register"})
RULES.relabel(
    "ASPECT QUALITY", {"kept=QUALITY REGISTER": "which VOP3P instructions on gfx90a operate on 64-bit registers"}
)


def _all_are(head: Word, aspect: Node) -> Node:
    return all_of([Operands(head.value), Operands(all_of([head.value, negation(aspect)]), is_negated=True)])


@RULES.make(
    "COND",
    {
        "only=ONLY BE|HAVE|USE|VERB* quality=QUALITY head=HEAD+PLURAL": "VOP2 limited to VGPR sources on gfx900",
        "(HAVE|USE) EVERY quality=QUALITY head=HEAD+PLURAL": "VOP3 instructions with all SGPR sources on gfx900",
    },
)
def only_such_operands(quality: Word, head: Word, only: Word | None = None) -> Node:
    return _all_are(head, (only and sole(quality)) or quality.value)


RULES.refuse(
    'say of which operands, as in "only VGPR sources"',
    {"HAVE|USE EVERY QUALITY !HEAD": "instructions with all VGPRs on gfx900"},
)
RULES.drop({"(HEAD) (THAT|BE)* ON-OF (QUALITY) !KNOWN": "loads whose address is in an SGPR on gfx900"})
RULES.make(
    "ASPECT",
    {
        "ONLY (BE|HAVE|USE|VERB)* word=QUALITY": "VOP1 instructions on gfx900 whose source can only be a VGPR",
        "(MUST|NEEDS) (BE|USE)* word=QUALITY": "VOP3 instructions on gfx1030 whose src1 must be an SGPR",
        "(HEAD) (THAT)? (IS) word=QUALITY !OR": "loads whose address is in an SGPR on gfx900",
    },
)(sole)
RULES.make("ASPECT HEAD", {"one=HEAD OR other=HEAD": "VOP3 on gfx900 whose src0 or src1 is 64 bits wide"})(either)


@RULES.make(
    "ASPECT QUALITY",
    {"one=QUALITY-FLAG OR other=QUALITY": "scalar loads on gfx900 whose result is 256 or 512 bits"},
)
def either_value(one: Word, other: Word) -> Node | None:
    return either(one, other) if alternatives(either(one, other)) else None


@RULES.make(
    "ASPECT QUALITY", {"cue=NON? aspect=ASPECT-HEAD-FLAG head=QUALITY-FLAG": "instructions with a pair of VGPRs"}
)
def two_qualities(head: Word, aspect: Word, cue: Word | None = None) -> Node:
    return all_of([head.value, negated(cue, aspect.value)])


RULES.make("ASPECT HEAD", {"one=HEAD other=HEAD-TERM": "MIMG instructions on gfx1030 that need a sampler operand"})(
    both
)


@RULES.make(
    "ASPECT HEAD",
    {
        "cue=NON? aspect=ASPECT-HEAD head=HEAD": "ds gfx1030 64b dest",
        "(aspect=DESCRIBED) (AND|OR-APART-BUT-COMMA) head=HEAD-DESCRIBED": (
            "VOP1 on gfx900 with a 64-bit source and result"
        ),
    },
)
def described(aspect: Word, head: Word, cue: Word | None = None) -> Word:
    """It remembers the quality, for a second head after it."""
    node = all_of([negated(cue, aspect.value), head.value])
    return Word("", {"ASPECT": node, "HEAD": node, "DESCRIBED": negated(cue, aspect.value)})


@RULES.make(
    "COND",
    {
        f"BOTH|EVERY OF? THEIR? head=HEAD {_IS} aspect=ASPECT-HEAD": (
            "SOP2 instructions on gfx900 where both sources are 64-bit"
        )
    },
)
def every_operand(head: Word, aspect: Word, cue: Word | None = None) -> Node:
    return _all_are(head, negated(cue, aspect.value))


@RULES.rewrite(
    {
        f"BOTH? one=HEAD joiner=AND-BUT other=HEAD+TERM {_IS} aspect=ASPECT-HEAD": (
            "VOP3 instructions on gfx1030 where src0 and src1 are 64 bits"
        ),
        "aspect=ASPECT-HEAD ON|AS THEIR? one=HEAD joiner=AND next_cue=NOT? ON|AS THEIR? other=HEAD": (
            "which gfx950 instructions take an AGPR as a source but not as a destination"
        ),
        "aspect=ASPECT-HEAD ON|AS THEIR? one=HEAD joiner=AND next_cue=NOT? other=HEAD+TERM !BE|HAVE|USE|OF|AS|THAT": (
            "gfx950 instructions that accept an SGPR in src0 and src1"
        ),
    }
)
def two_heads(
    one: Word, joiner: Word, other: Word, aspect: Word, cue: Word | None = None, next_cue: Word | None = None
) -> list[Word | None]:
    """Each gets the quality that they share."""
    first, second = (all_of([head.value, negated(cue, aspect.value)]) for head in (one, other))
    return [
        Word(one.text, {"ASPECT": first, "HEAD": first}),
        joiner,
        next_cue,
        Word(other.text, {"ASPECT": second, "HEAD": second}),
    ]


RULES.make(
    "ASPECT HEAD CLAUSE",
    {
        f"head=HEAD {_IS} aspect=ASPECT-HEAD": "instructions where src1 is VGPR_32",
        f"head=HEAD THAT !PLURAL_VERB {_IS} aspect=ASPECT-HEAD": "VOP3 on gfx1030 with a src2 that takes a literal",
        f"head=HEAD+PLURAL THAT {_IS} aspect=ASPECT-HEAD": "VOP3 on gfx1030 with sources that take a literal",
        f"head=CLAUSE AND !PLURAL_VERB {_IS} aspect=ASPECT-HEAD !ON|AS": (
            "which VOP3 instructions on gfx900 take an SGPR in src2 but not a VGPR"
        ),
        "aspect=ASPECT-HEAD ON|AS|OF THEIR? head=HEAD": "GFX 10 instructions having VSrcB32 as an operand",
    },
)(two_qualities)


@RULES.make("COND", {"VERB-HAVE? amount=AMOUNT head=HEAD": "instructions with two VGPR_32 operands"})
def counted(amount: Word, head: Word) -> Node:
    return Operands(head.value, *amount.value)

"""A verb and its object, in either order, and the lists that share one."""

from collections.abc import Callable

from isa_db.query.english.grammar.conditions import field_of, governed, negated, with_field
from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules
from isa_db.query.tree import Node, join

RULES = Rules()


@RULES.make(
    "VERB",
    {
        "wait=VERB+WAIT+PARTICIPLE": "what must be waited on via kmcnt",
        "wait=VERB+WAIT (ON)? (HAVE|USE|GROUP)": "what do I have to wait for with storecnt",
        "wait=VERB+WAIT (ON) (TERM) (ON) (END)": "which stores do I wait on vscnt for on gfx1030",
        "(NEEDS) (TERM|OR|AND)* wait=VERB+WAIT": "what needs a vmcnt wait on MI300X",
        "(TERM) wait=VERB+WAIT (ON) (END)": "instructions that dscnt waits for",
    },
)
def awaited(wait: Word) -> Callable[[Word], Node | None]:
    """In these places, "wait" is said of the instruction that is waited for, and not of the one that waits."""
    return lambda counter: with_field(wait.value(counter), "waits_for", "counter")


RULES.refuse(
    "ask what raises the counter, or what waits for it",
    {"MUST VERB+WAIT _ TERM": "which instructions must wait for vmcnt"},
)
RULES.drop({"(USE) (ASPECT) HAVE-PLURAL_VERB (VALUE)": "can I use a literal with vop3 on vega10"})


@RULES.make("COND", {"(CANNOT) BE|USE* term=TERM": "VOP1 ops on gfx1100 that can't use DPP"})
def as_form(term: Word) -> Node | None:
    """Makes "cannot be DPP" ask for mnemonics that have no DPP form, rather than for records that are not DPP."""
    return with_field(term.readings.get("VALUE"), "encoding", "form")


@RULES.rewrite({"(ANY|START-FROM) term=TYPE|MEMORY (TO) (TYPE|MEMORY)": "f16 to f32 on gfx900"})
def where_from(term: Word) -> list[Word | str]:
    return ["from", term]


# Readers and writers are two kinds of instruction, so either will do.
RULES.relabel(
    "OR",
    {
        "(VERB) AND-BUT-COMMA (VERB+PLURAL) (OF)": "producers and consumers of scc on gfx900",
        "(START) (REGISTER_NAME) AND-BUT (REGISTER_NAME) (VERB+PLURAL) (END)": "EXEC and VCC writers on gfx900",
    },
)


@RULES.rewrite(
    {
        "cue=NOT? one=VERB FROM|TO? joiner=AND|OR BE* next_cue=NOT? other=VERB (TO|FROM|OF|BOTH)* (term=TERM|ASPECT)": (
            "what touches EXEC"
        )
    }
)
def two_verbs(
    one: Word, joiner: Word, other: Word, term: Word, cue: Word | None = None, next_cue: Word | None = None
) -> list[Word | None] | None:
    """They become one verb. A "not" before both covers each, unless they are contrasted."""
    own_cue = cue if joiner.has("BUT") or next_cue else None

    def verb(word: Word) -> Node | None:
        first, second = one.value(word), other.value(word)
        is_or = joiner.has("OR") or cue is not own_cue
        return join(is_or, [negated(own_cue, first), negated(next_cue, second)]) if first and second else None

    return [None if own_cue else cue, Word(f"{one.text} {other.text}", {"VERB": verb})] if verb(term) else None


RULES.make("", {"head=VERB _ (BOTH|NOT|ONLY)? _ term=TERM|ASPECT": "who defines M0?"})(governed)


@RULES.rewrite({"verb=VERB-HAVE _ (BOTH|NOT)? (made=OBJECT)": "instructions behind feature dot2-insts"})
def needless_verb(verb: Word, made: Word) -> list[Word] | None:
    """A noun has already made the condition."""
    return [] if governed(verb, made) else None


@RULES.make(
    "COND",
    {
        "(NOT) verb=VERB+HAVE made=OBJECT+AFTER": "which VOP2 instructions on gfx1030 lack an SDWA encoding",
        "verb=VERB+HAVE (NOT) made=OBJECT+AFTER": "VOP2 instructions on gfx1030 that have no SDWA encoding",
    },
)
def lacks_form(verb: Word, made: Word) -> Word | None:
    return governed(verb, made) if field_of(made) == "encoding" else None


RULES.relabel("USE", {"VERB+USE (ASPECT)": "can VOP3 take a literal on gfx900"})
RULES.make("AFTER", {"term=TERM THAT? _ cue=NOT? _ head=VERB-HAVE-TO-FROM": "M0 readers on GFX9"})(governed)


@RULES.make(
    "",
    {
        "(head=GOVERNED-AFTER) (AND|OR) (NOT-EXCEPT)? OF|ON|TO|FROM? later=TERM|ASPECT|AMOUNT !VERB-HAVE": (
            "instructions that write EXEC but not SCC"
        ),
        "earlier=TERM|AMOUNT (AND|OR-COMMA) (head=GOVERNED+AFTER)": "EXEC and VCC writers on gfx900",
        "(term=OBJECT) (AND|OR|NOT) (BE|HAVE|NOT)* head=VERB-HAVE-TERM-TO-FROM": (
            "reads SCC but doesn't write it, gfx900"
        ),
    },
)
def shared_with_a_neighbour(
    head: Word, later: Word | None = None, earlier: Word | None = None, term: Word | None = None
) -> Word | None:
    """A term takes the verb before or after it, or a verb takes the term before it."""
    symbols = ["LISTED", "ELIDED"] if later else ["AFTER"] if earlier else []
    made = governed(head, next(word for word in (later, earlier, term) if word))
    return made and Word("", dict.fromkeys(symbols, True) | made.readings)

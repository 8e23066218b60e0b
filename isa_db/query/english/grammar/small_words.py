"""Words that say nothing, and the punctuation of lists."""

from isa_db.query.english.grammar.conditions import governed
from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules

RULES = Rules()


# This comes first, since a part of a name may be any word, even "a" or "or".
@RULES.make(
    "LISTED",
    {
        "cue=PATTERN (BOTH)? part=ANY": "instructions ending in _f64",
        "part=ANY cue=IN_NAME": "instructions with sqrt in the name",
    },
)
def part_of_a_name(cue: Word, part: Word) -> Word | None:
    named = governed(cue, Word(part.text, {}))
    return named and Word("", named.readings | ({"AFTER": True} if cue.has("IN_NAME") else {}))


RULES.refuse(
    'a query counts records or mnemonics; ask as in "how many loads per format"',
    {"COUNT KINDS": "how many kinds of branches"},
)
RULES.refuse(
    "ask it without the negation",
    {
        "START do_not|does_not|did_not FILLER|GPU|PLURAL": "don't any vop2 ops take 3 sources on gfx1030?",
        "START ASKS_IF NOT FILLER|GPU|PLURAL": "aren't there bf16 wmmas on gfx1100",
        "START no KNOWN ON GPU END": "no wmma on gfx1030?",
        "(START|ASKS_IF) GPU HAVE no KNOWN": "gfx942 has no wmma?",
    },
)
RULES.drop({"FILLER": "list all GPUs"})
RULES.refuse(
    "`isadb list gpus` has each GPU's family, and their order",
    {
        "(START) (THAT|BE)* family|category OF|IS GPU": "what's the family of gfx900",
        "START IS GPU ERA GPU END": "is gfx90a newer than gfx908",
    },
)
RULES.drop(
    {
        "SOFT !TERM-KNOWN": "dump the SOPC table for gfx1010",
        "(START|COMMA|THAT|BE) just|specific|particular": "just loads on gfx900",
        "(START) ONLY-LEADING (KNOWN-ASPECT) (THINGS|KNOWN)": "only the vop1 instructions on gfx900",
        "PLAIN (ANY)* (NOT)": "plain global loads on gfx942, no atomics",
        "(NOUN|TERM|BE|NOT|COMPARE|OR) EQUAL (TERM|NUMBER)": "latency not equal to 1 on gfx900",
        "explicit (HEAD|QUALITY)": "what VOPC instructions on gfx1100 have no explicit destination",
    }
)

RULES.relabel("THROUGH", {"(NUMBER) DASH (NUMBER)": "sop2 opcodes 0 - 15 on gfx900"})
RULES.refuse('write "through" for a range, or "but not" for a difference', {"GPU DASH GPU": "gfx1030 - gfx900"})
RULES.relabel("AND COMMA", {"DASH": "gfx900 - what writes EXEC"})

# "But" joins as "and" does, and never means either.
RULES.respell("but", {"AND-BUT (ANY-AND)* (TOGETHER)": "loads and stores at the same time on gfx900"})
RULES.drop(
    {
        "TOGETHER (ANY)* (AND)": "instructions that simultaneously read and write exec",
        "(AND|BOTH|VERB) (ANY)* (TERM|VERB) TOGETHER": "loads and stores at the same time on gfx900",
        "COMMA (OR|AND)": "VOP1, VOP2, or VOPC instructions",
    }
)


@RULES.rewrite(
    {
        "(one=TERM|GPU|NUMBER) COMMA (other=TERM|GPU|NUMBER) (joiner=OR|AND-COMMA)": (
            "instructions that don't write VCC, SCC or EXEC"
        )
    }
)
def comma_in_a_list(one: Word, other: Word, joiner: Word) -> list[Word] | None:
    """It means what the list's last joiner does."""
    return [joiner] if any(one.has(each) and other.has(each) for each in ("TERM", "GPU", "NUMBER")) else None

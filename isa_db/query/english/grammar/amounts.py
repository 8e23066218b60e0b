"""Numbers, bounds and ranges, and the nouns and units that say what a number or a term is."""

from isa_db.query.english.grammar.conditions import governed
from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules
from isa_db.query.tree import RANGE, Node, Operator

RULES = Rules()

Amount = tuple[Operator, str]

RULES.drop(
    {
        "ONLY (NUMBER|COMPARE)": "VOP3P instructions on gfx942 with only two sources",
        "(REGISTER_NAME) REGISTER": "who uses the flat_scratch register",
        "REGISTER (REGISTER_NAME)": "what reads register M0 on gfx900",
        "IMPLICIT (REGISTER_NAME|NOT|BOTH)* (VERB)": "anything on gfx1200 that implicitly defs SCC?",
        "(VERB) (NOT|BOTH)? (REGISTER_NAME)? IMPLICIT": "who reads M0 implicitly on gfx9",
    }
)


@RULES.make(
    "AMOUNT",
    {
        "BETWEEN|FROM (NOUN)? low=NUMBER UNIT? AND|TO|THROUGH NOUN? high=NUMBER": "opcodes between 0x10 and 0x20",
        "low=NUMBER TO|THROUGH high=NUMBER BETWEEN?": "VOP3 opcodes on gfx900 in the 0x280 to 0x29f range",
    },
)
def number_range(low: Word, high: Word) -> Amount:
    return Operator.EQUAL, low.value + RANGE + high.value


@RULES.rewrite({"number=NUMBER unit=UNIT? OR|AND? sign=ONWARD": "DS loads on gfx1030 returning 96 bits or more"})
def bound_after(number: Word, sign: Word, unit: Word | None = None) -> list[Word | None]:
    return [Word(sign.text, {"COMPARE": sign.value}), number, unit]


@RULES.make("AMOUNT", {"sign=COMPARE (NOUN)? number=NUMBER": "navi21 salu latency>2"})
def bound(sign: Word, number: Word) -> Amount:
    return Operator(sign.value), number.value


@RULES.make(
    "COND",
    {
        "most=EXTREME noun=NOUN|UNIT": "which MFMA on gfx942 takes the most cycles",
        "most=EXTREME (KNOWN)* noun=NOUN-PLURAL": "smallest mfma latency on gfx942",
    },
)
def extreme(most: Word, noun: Word) -> Node | None:
    test: Node | None = noun.value(Word("", {"AMOUNT": (Operator.EQUAL, most.value)}), of_operand=False)
    return test


@RULES.make(
    "LISTED",
    {
        "noun=NOUN THAT? _ (NOT)? _ amount=AMOUNT unit=UNIT?": "SOPP opcodes 1 and 2",
        "amount=AMOUNT unit=UNIT-HEAD noun=NOUN-HEAD-OPERAND-THINGS": "VOP1 on gfx900 with a 16-cycle latency",
    },
)
def measured(noun: Word, amount: Word, unit: Word | None = None) -> Word | None:
    return governed(unit._replace(value=unit.value.of(noun.value)) if unit else noun, amount)


@RULES.rewrite(
    {"one=AMOUNT joiner=OR other=AMOUNT unit=UNIT": "scalar loads on gfx900 whose result is 256 or 512 bits"}
)
def shared_unit(one: Word, joiner: Word, other: Word, unit: Word) -> list[Word]:
    return [one, unit, joiner, other, unit]


# In "does VOP3 support DPP", the noun of "DPP support" is a verb.
RULES.relabel("VERB HAVE", {"(ASKS_IF) (TERM) kept=VERB+NOUN+HAVE (TERM)": "does vop3 support dpp on gfx1100"})
RULES.make(
    "AFTER",
    {
        "term=AMOUNT head=UNIT-HEAD": "gfx900 s_cmp_* with 64-bit operands",
        "VERB-HAVE? (NOT)? term=AMOUNT head=UNIT OPERAND?": "gfx942: 2-result VOP3s",
        "term=TERM AS|ON? THEIR? head=NOUN": "instructions with the VOP3 flag",
    },
)(governed)
RULES.make("", {"head=NOUN BE|OF|NAMED|AS* (NOT)? term=TERM": "implicit uses of M0 in gfx9"})(governed)
RULES.relabel("COND LISTED", {"NAMED (BE)? (NOT)? NAMED? kept=NAME": "nvptx records matching CVT_s16_*"})
RULES.refuse("for the names that contain it, write *{word}*", {"NAMED BE? NOT? word=TERM": "instructions named branch"})

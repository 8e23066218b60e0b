"""The words "and", "or" and "not", from the tightest bond to the loosest."""

from isa_db.query.english.grammar.conditions import both, either, field_of, opposite
from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules
from isa_db.query.fields import FIELDS
from isa_db.query.names import EXTENSIONS
from isa_db.query.tree import Comparison, Node, Operator, alternatives, one_of

RULES = Rules()

_TWO_KINDS = 'it names two kinds of instruction; put "or" between whole kinds, or ask two questions'
_TWO_WAYS = "it can be read two ways; --where takes parentheses"
_OPEN_NOT = 'the "not" may or may not cover both; write "neither", "but", or as in "VALU that is not VOP3"'
_KIND = "COND+BARE"
_SUBJECT = "ANY|START-THAT-HAVE-USE-BE-THINGS"  # what follows it names instructions, and is not said of them


def is_format(test: Comparison) -> bool:
    return test.field == "encoding" and not any(name.startswith(test.value.upper()) for name in EXTENSIONS)


def _exclude_each_other(one: Word, other: Word) -> bool:
    tests = alternatives(either(one, other))
    if len(tests) < 2 or any(each.operator is not Operator.EQUAL for each in tests):
        return False
    are_names = tests[0].field == "name" and not any(each.value.startswith("*") for each in tests)
    return are_names or FIELDS[tests[0].field].is_single or all(map(is_format, tests))


RULES.make("COND LISTED", {"NON word=COND": "hasSideEffects = 0 on gfx1200"})(opposite)
RULES.drop({"(START) BOTH (BARE-ADJECTIVE)": "both scalar and vector loads on gfx900"})
RULES.make("COND LISTED", {"BOTH one=COND AND other=COND": "what both loads and stores on gfx942"})(both)


# Between kinds of instruction, rather than properties of one, "and" means either.
@RULES.make(
    "REFUSE",
    {
        f"(shared={_KIND}) (one={_KIND}+PLURAL) joiner=JOINER (other={_KIND}) (last={_KIND})?": (
            "vector compares and loads"
        )
    },
)
def cannot_share(shared: Word, one: Word, joiner: Word, other: Word, last: Word | None = None) -> str | None:
    """No one meaning of the first word fits both kinds."""
    pairs = [(shared, one)]
    if last or other.has("PLURAL"):
        pairs.append((other, last or shared))
    return None if all(joiner.value(*pair) for pair in pairs) else _TWO_KINDS


@RULES.make(
    "COND LISTED",
    {
        f"(ANY|START-BARE-NOT-BE) a={_KIND} b={_KIND}+PLURAL JOINER-COMMA c={_KIND}-PLURAL d={_KIND} !BARE": (
            "global loads and LDS stores on gfx900"
        ),
        f"(START) a={_KIND} b={_KIND}+PLURAL COMMA c={_KIND}-PLURAL d={_KIND}+PLURAL !BARE": (
            "scalar compares, vector compares, gfx1030"
        ),
    },
)
def two_kinds(a: Word, b: Word, c: Word, d: Word) -> Node:
    return one_of([both(a, b), both(c, d)])


@RULES.make(
    "REFUSE",
    {
        f"one={_KIND} BARE AND-BUT-COMMA other={_KIND} BARE": "vop2 commutable and vop1 rematerializable on gfx900",
        f"one={_KIND}-NAME TO? other={_KIND}-NAME": "vop1 vop2 vopc on gfx803",
    },
)
def exclusive_kinds(one: Word, other: Word) -> str | None:
    return _TWO_KINDS if _exclude_each_other(one, other) else None


RULES.refuse(
    _TWO_KINDS,
    {
        "BARE BARE+PLURAL AND-BUT-COMMA BARE-PLURAL (BARE|END)": "scalar loads and vector ALU on gfx900",
        "(BARE) (THINGS)? (THAT|HAVE) (BE|USE)* COND-BARE OR BARE (THINGS)? (THAT|HAVE)": (
            "VOP1 with an SGPR result or VOP2 with a literal"
        ),
        "(THINGS) (THAT|HAVE) (BE|USE)* COND AND-BUT-COMMA BARE (THINGS) (THAT|HAVE)": (
            "vector instructions that load and scalar ones that store"
        ),
    },
)


@RULES.make(
    "OR",
    {
        f"(ANY|START-THAT-BE-THINGS) (one={_KIND}-ADJECTIVE) joiner=JOINER-OR (other={_KIND}-ADJECTIVE)": (
            "wmma + swmmac on rdna4"
        ),
        "(ANY-THAT-BE) (one=COND) (THINGS)? AND-BUT (other=COND+LISTED)": "SOPP opcodes 1 and 2",
    },
)
def never_both(one: Word, other: Word, joiner: Word | None = None) -> bool | None:
    """True if no record can meet both conditions. The value of a joiner is a function that asks the database."""
    if joiner:
        return (one.has("TYPE") == other.has("TYPE") and not joiner.value(one, other)) or None
    return _exclude_each_other(one, other) or None


RULES.refuse(
    'it may mean either type or both; write "or", or "both"',
    {"(HAVE|USE) BARE+TYPE AND-BUT BARE+TYPE": "VOP2 instructions with f16 and f32 on gfx900"},
)
RULES.relabel(
    "OR",
    {
        "(BARE+TYPE) JOINER-OR (BARE+TYPE)": "f16, f32 VOP2",
        f"({_SUBJECT}) (BARE+PLURAL) JOINER-OR (BARE+PLURAL)": "branches and terminators that read EXEC",
        f"({_SUBJECT}) (BARE-ADJECTIVE) (THINGS) JOINER-OR-COMMA (BARE+PLURAL)": (
            "return instructions and calls on gfx1200"
        ),
        "(THAT) (BARE+PLURAL) AND-BUT-COMMA (BARE+PLURAL) (BE|HAVE)": "what loads and stores does gfx900 have",
        "(START) (BARE) AND-BUT (BARE+PLURAL) (END)": "SALU and branches on gfx900",
    },
)
RULES.make(
    "COND LISTED INSTRUCTION",
    {"one=COND+INSTRUCTION other=COND+INSTRUCTION": "v_add_f32 v_sub_f32 v_mul_f32 on gfx900"},
)(either)


@RULES.make("COND LISTED BARE", {"(before=BARE)? one=COND OR other=COND+LISTED (after=BARE)?": "f16, f32 VOP2"})
def nearest_alternatives(one: Word, other: Word, before: Word | None = None, after: Word | None = None) -> Node | None:
    """Only the two beside "or" are alternatives, unless a kind comes again on its other side: global loads or SOPP."""
    repeats = field_of(before) == field_of(other), field_of(after) == field_of(one)
    return None if all(repeats) or (field_of(one) != field_of(other) and any(repeats)) else either(one, other)


RULES.make(
    "COND",
    {"(ANY|START-BE-NOT) NOT-EXCEPT word=COND+ADJECTIVE (BARE)": "not commutable VOP2 on gfx900"},
)(opposite)
RULES.refuse(_OPEN_NOT, {"START NOT-EXCEPT ANY* BARE-ADJECTIVE BARE-PLURAL": "not vop3 and not vop3p valu gfx900"})
RULES.make("COND LISTED BARE", {f"one={_KIND} other={_KIND}": "instructions that are not scalar loads"})(both)
RULES.refuse(
    _OPEN_NOT,
    {
        "NOT-WIDE _ COND AND-BUT-COMMA LISTED-ELIDED": "instructions that are not commutable and convergent",
        "EXCEPT THINGS THAT? _ COND AND-BUT-COMMA BE? COND-ELIDED": (
            "VALU except those that are commutable and write VCC"
        ),
        "(COND) (THINGS|THAT|BE|AND)* EXCEPT-WITHOUT BARE-INSTRUCTION THINGS? THAT|HAVE _ NOT? COND": (
            "DS except loads that read M0"
        ),
    },
)
RULES.make(
    "COND LISTED",
    {
        "one=COND THINGS? OR other=COND+LISTED": "return instructions and calls on gfx1200",
        "(WIDE) (BE|HAVE|USE|THAT|THINGS)* one=COND OR HAVE|USE? other=COND": (
            "MFMA on gfx942 that don't take fp8 or bf8 inputs"
        ),
        "(NOT) (BE|HAVE|USE|OF|THAT|THINGS)* one=COND AND-BUT other=COND+ELIDED": (
            "SALU on gfx900 not writing SCC and EXEC"
        ),
        "(WIDE) (BE|HAVE|USE|OF)* one=COND AND-BUT-COMMA-APART other=COND+LISTED": (
            "VOP3 on gfx900 without clamp and omod"
        ),
    },
)(either)
RULES.make(
    "COND",
    {
        "NOT _ word=COND": "vop3p gfx942 no clamp",
        "EXCEPT THINGS? THAT? _ word=COND": "gfx900 SALU ops except those that set SCC",
    },
)(opposite)
RULES.refuse(
    _TWO_WAYS,
    {
        "(COND) AND-COMMA-BUT _ COND OR THINGS? THAT? _ COND": (
            "instructions that read VCC and write SCC or are branches"
        ),
        "COND OR THINGS? THAT? _ COND AND-COMMA-BUT": (
            "which gfx1100 instructions are barriers or have side effects and are SOPP"
        ),
    },
)
RULES.make("COND", {"one=COND OR THINGS? THAT? _ other=COND": "gfx1030 instructions that are SOPC or write EXEC"})(
    either
)

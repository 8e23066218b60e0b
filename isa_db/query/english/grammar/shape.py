"""The shape of the answer: its columns, order and groups. The GPUs, which are known by now, are taken out."""

from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules
from isa_db.query.fields import FIELDS

RULES = Rules()

RULES.refuse(
    'a query finds instructions and defines no terms; ask as in "{word} instructions"',
    {
        "(START) (THAT-ASKS_WHERE) (IS) word=KNOWN-ADJECTIVE (END)": "what is a VGPR",
        "(START) (THAT) (BE) word=KNOWN DESCRIBE (END)": "what does commutable mean",
        "(START) (THAT|IS)* word=KNOWN-REGISTER_NAME-ASPECT USE? for (END)": "what is VOP3 used for",
    },
)
RULES.drop(
    {
        "(VERB) COMMA ON GPU COMMA": "which instructions write, on gfx1100, EXEC",
        "ON|OF|TO|FROM? GPU": "calls on VI",
    }
)
RULES.refuse(
    "a query counts instructions; `isadb show` describes one instruction or GPU",
    {
        "COUNT AMOUNT|UNIT|ASPECT* ASPECT|OPERAND-VALUE (BE|HAVE|THAT|COMMA|END)": (
            "how many SGPR sources can VOP3 have on gfx1030"
        ),
        "ASPECT COUNT (END)": "AGPR count on gfx90a",
    },
)
RULES.refuse(
    'a query finds instructions; ask as in "which instructions take AGPRs", or ask it of one instruction',
    {
        "(START) (COMMA)? THAT-ASKS_WHERE AMOUNT|UNIT|ASPECT* ASPECT|OPERAND-VALUE (BE)": (
            "what operands do SOP2 instructions take on gfx900"
        ),
        "(START) ASPECT+PLURAL (END)": "what are AGPRs",
        "(START) THAT BE-IS VALUE-REGISTER_NAME KNOWN* THINGS? HAVE|USE (END)": "what do loads use on gfx900",
    },
)
RULES.refuse(
    'name it, as in "with a DPP form"',
    {"(THINGS|KNOWN) (THAT)? HAVE THINGS THINGS? (END)": "instructions with variants on gfx900"},
)
RULES.refuse(
    "ask which instructions read it, or write it",
    {
        "ASKS_IF-IS-HAVE REGISTER_NAME VERB-PARTICIPLE": "what does MODE affect on gfx900",
        "REGISTER_NAME VERB-PARTICIPLE ON (COMMA|END)": "instructions EXEC depends on, gfx900",
    },
)

RULES.relabel("GROUPING", {"GROUP kept=COLUMN !TERM|NUMBER|COMPARE": "count by encoding on gfx900"})


@RULES.make(
    "ORDER",
    {
        "SORT direction=DIRECTION? column=COLUMN ON? direction=DIRECTION?": "VOP2 instructions sorted by latency",
        "ON column=COLUMN order": "all SOPP opcodes on gfx1100 in opcode order",
    },
)
def sort_key(column: Word, direction: Word | None = None) -> str:
    return f"{direction.value if direction else ''}{column.value}"


@RULES.make(
    "SHOWN", {"(START) COUNT unit=UNIT-HEAD-OPERAND (BE-IS) (KNOWN)": "how many cycles do the fp8 mfmas take on gfx942"}
)
def column_of_unit(unit: Word) -> str | None:
    return next((name for name in unit.value.scales if not FIELDS[name].is_of_operand), None)


RULES.relabel(
    "SHOWN",
    {
        "(HAVE|AND) THEIR kept=COLUMN-THINGS (AND|END)": "SMEM instructions on gfx1030 with their opcodes and sizes",
        "(START) (THAT)? kept=COLUMN-THINGS-HEAD-OPERAND-REGISTER (BE-IS) (KNOWN)": (
            "what shapes does wmma support on gfx1201"
        ),
        "(KNOWN-REGISTER_NAME-ASPECT-TYPE) kept=COLUMN+PLURAL-THINGS-HEAD-OPERAND-VERB (END)": "wmma shapes on gfx1201",
        "(SHOWN) AND kept=COLUMN": "SMEM instructions on gfx1030 with their opcodes and sizes",
        "(START) (THAT|BE)* kept=COLUMN-THINGS-HEAD-OPERAND OF !REGISTER_NAME|NUMBER|COMPARE": (
            "latency of VOP2 instructions"
        ),
    },
)

"""Questions whose words all have a place, but which no list of instructions answers."""

from isa_db.query.english.rules import Rules

RULES = Rules()

RULES.refuse(
    "one instruction is no measure of others; give a number, or a pattern such as v_fma*",
    {"COMPARE|like-after-before INSTRUCTION": "what is faster than v_rcp_f32 on gfx900"},
)
RULES.refuse(
    "an example is no condition; leave it out, or give a pattern such as v_fma*",
    {"(PLURAL) like !GLOB": "trans ops like sqrt on gfx1100"},
)
RULES.refuse(
    "a list cannot say whether all are; ask for those that are not",
    {"START ASKS_IF EVERY": "are all VOP2 instructions commutable on gfx900"},
)
RULES.refuse(
    'changes are found by mnemonic; ask as in "which GPUs have {word}"',
    {
        "(START) (ASKS_IF) word=KNOWN-INSTRUCTION-PLURAL CHANGE": "was sdwa dropped in gfx11",
        "KNOWN|THINGS THAT? CHANGE+DIRECTED THEIR? word=KNOWN": "which vop1 gained dpp on gfx1100",
    },
)
RULES.refuse(
    "no table says which instructions go with which; ask it of one instruction, or ask which have an operand",
    {
        "THINGS THAT? BE? USE HAVE? INSTRUCTION": "instructions used with s_waitcnt",
        "USE+PARTICIPLE by KNOWN+PLURAL": "instructions used by branches",
        "START THAT BE VERB+PARTICIPLE-USE OF KNOWN-INSTRUCTION-REGISTER_NAME-ASPECT END": "what is needed for MFMA",
    },
)
RULES.refuse(
    "a hazard is of two instructions; `isadb show` lists those of one, and `isadb check` finds them in code",
    {
        "hazard|hazards with|between|after|before|against KNOWN-INSTRUCTION": (
            "which instructions have hazards with mfma on gfx90a"
        )
    },
)
RULES.refuse(
    'a result is a register; for memory, ask as in "loads to LDS" or "stores to LDS"',
    {"HEAD BE VERB+PARTICIPLE TO KNOWN-ASPECT-REGISTER_NAME-TYPE": "instructions whose result is written to LDS"},
)
RULES.refuse(
    'registers are found where they are implicit; for an operand, ask as in "with an SGPR source"',
    {"REGISTER_NAME AS HEAD": "instructions that can take exec as a source on gfx900"},
)
RULES.refuse(
    "for the operation of that name, write a pattern such as *_and_*",
    {"START AND|NOT THINGS": "AND instructions on gfx900"},
)
RULES.refuse(
    "the tables hold no values; ask which instructions read it, or write it",
    {
        "(THINGS|TERM|VERB|USE|BE) WHEN REGISTER_NAME (IS) (VERB|NUMBER|TERM|NOT)": (
            "branches taken when scc is set on gfx900"
        )
    },
)
RULES.refuse(
    "count on each GPU, or ask how many were added",
    {"COUNT ANY-CHANGE-NOT* COMPARED|VS GPU (END)": "how many vop3p ops does navi 21 have compared to navi 10"},
)
RULES.refuse(
    'it may mean that they have no other form; leave out "only", or write as in "VOP3-only"',
    {"(COMMA) TERM ONLY (END)": "conversions on gfx900, VOP1 only"},
)
RULES.refuse(
    'loads and stores move bits of any type; give a width, as in "32-bit loads"',
    {"TYPE+FLOAT load|loads|store|stores": "double loads on gfx900"},
)
RULES.refuse(
    'it may mean the encoding or the data. Write "8-byte", "64-bit data" or "a 64-bit destination"',
    {"32|64|96 bit THINGS-ones": "64-bit instructions on gfx900"},
    unless="FLAG|TYPE|NAME",
)

"""Words with two meanings, and the neighbours that tell which is meant."""

from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules
from isa_db.query.fields.relations import INVERSES
from isa_db.query.tree import Node, all_of, equals

RULES = Rules()

_MEMORY = "lds|ds|global|buffer|flat|scratch|memory|smem|vmem|mubuf|image"
_READ = "read|reads|reading|fetch|fetches"
_WRITE = "write|writes|writing"
_LOAD_OR_STORE = "load|loads|store|stores"

# Beside a memory, a read is a load and a write is a store, unless a register follows.
RULES.respell(
    "loads",
    {
        f"({_MEMORY}) (writes|stores)? (AND|OR)? read|reads !TERM|TO|FROM|BOTH": "global reads and writes on gfx900",
        f"({_MEMORY}) (ANY)* {_READ} (COMPARE)? (NUMBER)": "which LDS instructions on gfx90a read 128 bits",
    },
)
RULES.respell(
    "stores",
    {
        f"({_MEMORY}) (loads)? (AND|OR)? write|writes !TERM|TO|FROM|BOTH": "global reads and writes on gfx900",
        f"({_MEMORY}) (ANY-load-loads)* {_WRITE} (COMPARE)? (NUMBER)": "LDS instructions that write 96 bits on gfx942",
    },
    unless=f"load|loads (ANY)* {_WRITE} COMPARE? NUMBER",
)


@RULES.rewrite(
    {"(WIDE-EXCEPT) (VERB)? (memory)? (OR)? verb=load|store !TO|FROM": "memory ops on gfx1030 that don't store"}
)
def does_not_access(verb: Word) -> list[str]:
    """Reads "does not store" as "does not write memory", since an atomic is no store but still stores."""
    return ["read" if verb.text.lower() == "load" else "write", "memory"]


@RULES.rewrite({f"access={_LOAD_OR_STORE} OF? (sgpr|sgprs|vgpr|vgprs|agpr|agprs) !HEAD": "loads of SGPRs on gfx900"})
def access_of_a_register(access: Word) -> list[Word | str]:
    return [access, "into" if access.text.lower().startswith("load") else "from"]


@RULES.rewrite({f"(ANY|START-NUMBER) unit=byte|short|dword (KNOWN)? ({_LOAD_OR_STORE})": "byte stores on gfx942"})
def one_unit(unit: Word) -> list[str]:
    return [{"byte": "1", "short": "2", "dword": "4"}[unit.text.lower()], "bytes"]


RULES.respell(
    "dwords",
    {
        "(span|spans|spanning|occupy|occupies|IS|OF) (NUMBER) registers|vgprs|sgprs|agprs": (
            "MFMAs on gfx90a whose destination spans 16 registers"
        )
    },
)
RULES.respell(
    "64 bit",
    {
        "(QUALITY|REGISTER) pair|pairs": "VOP3 instructions on gfx900 whose src2 is a scalar register pair",
        "pair|pairs OF": "instructions with a pair of VGPRs",
    },
    unless="vopd|vopd3|dual|dual_issue",
)
RULES.respell("128 bit", {"(QUALITY|REGISTER) quad|quads": "instructions on gfx900 that write an SGPR quad"})
RULES.respell("sources", {"(OF) (NUMBER) values|numbers": "VALU min or max of three values on gfx90a"})
# Bitwise atomics and swaps have no type of number, and count among the integer ones all the same.
RULES.respell(
    "non float", {"integer|int (KNOWN)? (atomic|atomics)": "integer atomics on gfx942"}, unless="NOT|OR|AND integer|int"
)
RULES.respell("tracked", {"(KNOWN) count|counts": "what does vmcnt count on gfx900"}, when="THAT BE-IS KNOWN COUNT")
RULES.respell("no value", {"(VERB|HAVE|USE|return|returns) nothing": "which DS instructions on gfx900 return nothing"})
RULES.respell(
    "value",
    {"(return|returns|produce|produces) anything|something": "SOP1 on gfx900 that do not produce anything"},
)
RULES.drop({"(ONLY) (ANY)* and_nothing_else": "which ops only read exec and nothing else on gfx900"})
RULES.relabel(
    "NOT WIDE EXCEPT",
    {"(EVERY|THINGS) (KNOWN|THINGS|ON|GPU)* but (KNOWN-ADJECTIVE)": "all valu but vopc on gfx900"},
)

# What changed between GPUs.
RULES.drop({"going|moving (FROM) (TYPE)": "v_cvt_* on gfx1030 going from f16 to f32"})
RULES.respell(
    "added",
    {
        "(GPU) add|adds (END|BASELINE|TO|VS|THAT)": "what did RDNA4 add",
        "(START) (KNOWN)? additions (ON|TO)": "additions in gfx950",
    },
)
RULES.respell(
    "diff",
    {"(START) compare|comparing|comparison (OF|BETWEEN)? (GPU) (ANY)* (GPU)": "compare gfx942 and gfx950"},
)


@RULES.make(
    "CHANGE DIRECTED",
    {"change|changed|changes (ON|FROM|BETWEEN|BASELINE|VERSUS|HAVE|WHEN|END)": "what changed in gfx950"},
    unless="REGISTER_NAME",
)
def changed() -> str:
    return "changed"


RULES.drop(
    {
        "(START) how BE|TO BE* (KNOWN-INSTRUCTION-ASPECT)": "how do I convert f32 to bf16 on gfx950",
        "copy|copies|move|moves|transfer|transfers (SPARE|data)? (FROM)? (MEMORY) (TO)": (
            "which instructions copy from global memory to LDS on gfx1250"
        ),
    },
    unless="INSTRUCTION",
)

# Questions about one instruction.
RULES.drop({"(INSTRUCTION) ALWAYS": "does v_cndmask_b32 always read vcc"})
RULES.relabel(
    "NAMED",
    {
        "SUCCESSOR": "gfx1030 equivalent of v_addc_co_u32",
        "call (INSTRUCTION)": "what does RDNA 3 call global_load_dword",
    },
    when="INSTRUCTION",
    unless="THINGS+PLURAL ANY* instead_of",
)
RULES.relabel("GPUS", {"(START) ASKS_WHERE (BE) (KNOWN-ASPECT-REGISTER_NAME) (BE)* (END)": "where is SDWA supported"})


@RULES.make(
    "COND LISTED",
    {
        "relation=RELATION THINGS? THAT|behind? _ name=INSTRUCTION": "what is the pseudo of V_ADD_F32_e32_gfx10",
        "(START) (THAT)? (BE)? name=INSTRUCTION THAT? _ relation=RELATION": "what does v_cmp_lt_f32 commute to",
    },
    unless="START ASKS_IF INSTRUCTION-HAVE BE? RELATION",
)
def related(relation: Word, name: Word) -> Node:
    """The condition on the related records, which are the answer. So it tests the inverse of the relation."""
    typed = name.value.value
    is_mnemonic = typed.islower()  # whose records are all real
    return equals("name" if is_mnemonic and relation.value == "reals" else INVERSES[relation.value], typed)


@RULES.rewrite({"phrase=RELATION-TERM": "real instructions that write EXEC"})
def no_relation(phrase: Word) -> list[str] | None:
    """With no instruction beside it, its words count one by one."""
    return phrase.text.split() if " " in phrase.text else None


@RULES.make(
    "COND LISTED",
    {
        "(START) (THAT)? (IS)? size=e32|e64|vop1|vop2|vop3|vopc THINGS|NOUN|NAMED OF? name=INSTRUCTION": (
            "what is the e64 form of V_ADD_F32_e32_gfx10"
        )
    },
)
def other_size(size: Word, name: Word) -> Node:
    typed, wanted = name.value.value, size.text.lower()
    is_long = wanted in ("e64", "vop3")
    if ("_e32" if is_long else "_e64") in typed.lower():
        return equals("other_sizes", typed)
    long = equals("encoding", "VOP3")
    return all_of(
        [name.value, long._replace(is_negated=True) if wanted == "e32" else long if is_long else size.readings["VALUE"]]
    )

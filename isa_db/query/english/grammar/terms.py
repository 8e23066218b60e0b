"""What no verb or noun has taken stands alone."""

from isa_db.query.english.grammar.conditions import field_of, sole
from isa_db.query.english.patterns import Word
from isa_db.query.english.rules import Rules
from isa_db.query.tree import Comparison, Node, Operands, all_of, alternatives, equals, one_of

RULES = Rules()


@RULES.make(
    "ASPECT",
    {
        "FROM? register=QUALITY-VALUE-HEAD (TO) (QUALITY-VALUE)": "SGPR to VGPR instructions on gfx900",
        "FROM register=QUALITY-VALUE-HEAD": "stores from AGPRs on MI210",
        "to=TO register=QUALITY-VALUE-HEAD": "loads of SGPRs on gfx900",
    },
)
def source_or_destination(register: Word, to: Word | None = None) -> Node:
    return all_of([Comparison("destination" if to else "source"), register.value])


RULES.relabel("COND", {"(HAVE|NEEDS|NOT) kept=OPTIONAL-ASPECT": "instructions with implicit operands"})


@RULES.make("COND LISTED BARE", {"term=VALUE|MEASURE": "ptx loads"})
def lone_term(term: Word) -> Word:
    return Word("", {"COND": term.value} | term.readings.get("TRAITS", {}))


@RULES.make("COND LISTED", {"aspect=ASPECT": "ds gfx1030 64b dest"})
def some_operand(aspect: Word) -> Node:
    """A class alone is what --operand finds."""
    classes = [each.value for each in alternatives(aspect.value) if each.field == "class"]
    return one_of(equals("operand", name) for name in classes) if classes else Operands(aspect.value)


@RULES.make("COND", {"(encoding=BARE) (THINGS)? number=NUMBER-THINGS": "gfx942 DS op 54"})
def opcode(encoding: Word, number: Word) -> Node | None:
    return equals("opcode", number.value) if field_of(encoding) == "encoding" else None


RULES.make(
    "COND",
    {
        "(ANY) ONLY _ word=COND": "instructions that only write SCC",
        "word=COND HYPHENED": "VOP3-only instructions on gfx900",
    },
)(sole)

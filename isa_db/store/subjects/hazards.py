"""What the hardware does not check by itself: pairs of instructions, single ones and clauses."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import OfMnemonic, WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, Column, described, once_per_gpu, rows_of, view

_SEVERITY = (
    "error: the hardware can give a wrong result. warning: a manual asks for it, and compiled code or AMD's own "
    "kernels may do without. note: a compiler's caution."
)
_ORIGIN = "Who states it: AMD's manual, LLVM or Mesa. `check --strict` makes an error of all that LLVM states."
_DOUBT = "Where the sources differ, who asks for less."


class HazardKind(Entity):
    """A kind of instruction that hazards are stated on."""

    __tablename__ = "hazard_kind"
    name: Mapped[str]
    description: Mapped[str]


class HazardMember(Entity):
    """A mnemonic whose instructions are of a kind."""

    __tablename__ = "hazard_member"
    __table_args__ = (index_by("mnemonic"),)
    kind: Mapped[str]
    mnemonic: Mapped[str]
    mode_set_id: Mapped[WhereItHolds]
    pattern: Mapped[str | None] = doc("Always NULL: see `condition`.")
    bits: Mapped[str | None] = doc("Always NULL: see `condition`.")
    condition: Mapped[str | None] = doc("What its modifiers and operands must be: gds, cbsz:2|3|4, register=mode.")


class Hazard(Entity):
    """A kind of instruction that must not follow another too soon."""

    __tablename__ = "hazard"
    name: Mapped[str]
    mode_set_id: Mapped[WhereItHolds]
    first: Mapped[str]
    first_registers: Mapped[str | None] = doc("Those of the first instruction that matter: writes:vgpr, src2.")
    second: Mapped[str]
    second_registers: Mapped[str | None]
    relation: Mapped[str] = doc("Between the two sets of registers: overlap, same, partial or other_mnemonic.")
    needs: Mapped[str] = doc("Counts of wait states or of kinds, between commas. Any of them ends the hazard.")
    wait_states: Mapped[int | None] = doc(
        "How many must lie between the two. NULL where s_nop is not what the rule counts."
    )
    requirement: Mapped[str] = doc("What must lie between the two, in words.")
    replaced_by: Mapped[str | None] = doc("A kind that, on the same registers, takes the first instruction's place.")
    through: Mapped[str | None] = doc("A kind that must lie between the two for the hazard to arise.")
    bounded_by: Mapped[str | None] = doc("An operand of the second instruction that lowers the last count.")
    is_for_xnack: Mapped[bool]
    fix: Mapped[str | None] = doc("The instruction that mends it, where that is not s_nop.")
    severity: Mapped[str] = doc(_SEVERITY)
    description: Mapped[str]
    origin: Mapped[str] = doc(_ORIGIN)
    doubt: Mapped[str | None] = doc(_DOUBT)
    excused_by: Mapped[str | None] = doc("A kind that ends the hazard by overwriting the registers, unknown to LLVM.")
    primed_by: Mapped[str | None] = doc("A kind that must have read the registers at some time before the first.")
    primed_registers: Mapped[str | None] = doc("Those of that instruction that matter.")
    unprimed_by: Mapped[str | None] = doc("The kinds that undo all such reads, between spaces.")


class Restriction(Entity):
    """What one instruction may not do, though it assembles."""

    __tablename__ = "restriction"
    name: Mapped[str]
    mode_set_id: Mapped[WhereItHolds]
    kind: Mapped[str] = doc("The instructions that it is about.")
    registers: Mapped[str | None] = doc("Those that it may not use so. NULL: the kind itself is the fault.")
    other_registers: Mapped[str | None] = doc("If given, `registers` are a fault only where they overlap these.")
    severity: Mapped[str] = doc(_SEVERITY)
    description: Mapped[str]
    origin: Mapped[str] = doc(_ORIGIN)
    doubt: Mapped[str | None] = doc(_DOUBT)


class ClauseMember(OfMnemonic):
    """A mnemonic that s_clause may cover."""

    __tablename__ = "clause_member"
    type: Mapped[str] = doc("A clause holds one type. `any` fits every clause, and so does `internal`, but not first.")
    origin: Mapped[str]


_RULE: list[Column | str] = [
    Column("rule", "y.name", "Rows of one rule differ in their kinds and counts."),
    "y.description",
    *described("y", Hazard, "wait_states requirement fix severity"),
    Column("is_for_xnack", "y.is_for_xnack", "1 if it holds only for code that may run with XNACK on."),
    *described("y", Hazard, "origin doubt"),
    Column("first", "y.first", "The kind of the earlier instruction."),
    Column("second", "y.second", "The kind of the later one, or `any`."),
]

VIEWS = [
    view(
        "hazards",
        "The pairs of instructions that a program must keep apart, with a row for each GPU.",
        on_each_gpu(Hazard),
        *_RULE,
        *GPU,
    ),
    view(
        "instruction_hazards",
        "A row for each hazard in which a mnemonic can be the first or the second instruction, on each GPU.",
        f"""{rows_of("hazard_member", "k")} JOIN hazard y ON y.table_set_id = t.id
        JOIN hazard_kind d ON d.table_set_id = t.id AND d.name = k.kind
        JOIN (SELECT 'first' AS name UNION ALL SELECT 'second') role
            ON k.kind = CASE role.name WHEN 'first' THEN y.first ELSE y.second END
        {once_per_gpu("y.mode_set_id")}
        AND EXISTS (SELECT 1 FROM mode_set_member WHERE mode_set_id = k.mode_set_id AND mode_id = m.id)""",
        "k.mnemonic",
        Column("role", "role.name", "first or second."),
        *_RULE,
        Column(
            "only_as",
            "CASE WHEN k.condition IS NOT NULL THEN d.description END",
            "Where only some forms of the instruction take part, which ones.",
        ),
        *GPU,
    ),
    view(
        "instruction_restrictions",
        "What an instruction may not do, though it assembles, with a row for each mnemonic and GPU.",
        f"""{rows_of("hazard_member", "k")} JOIN restriction y ON y.table_set_id = t.id AND y.kind = k.kind
        {once_per_gpu("y.mode_set_id")}
        AND EXISTS (SELECT 1 FROM mode_set_member WHERE mode_set_id = k.mode_set_id AND mode_id = m.id)""",
        "k.mnemonic",
        Column("rule", "y.name"),
        *described("y", Restriction, "description severity origin doubt"),
        *GPU,
    ),
    view(
        "clause_types",
        "The mnemonics that s_clause may cover, with a row for each GPU.",
        on_each_gpu(ClauseMember),
        *described("y", ClauseMember, "mnemonic type origin"),
        *GPU,
    ),
]

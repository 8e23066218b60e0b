"""The pairs of instructions that the hardware does not keep apart by itself."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, Column, described, once_per_gpu, rows_of, view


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
    pattern: Mapped[str | None] = doc("A regular expression that the printed instruction must match.")
    bits: Mapped[str | None] = doc("MASK=VALUE, which its first word must match.")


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
    severity: Mapped[str] = doc(
        "error, or warning where the manual asks for more than LLVM and compiled code may do without."
    )
    description: Mapped[str]
    origin: Mapped[str] = doc("Who states it: AMD's manual, LLVM, or both.")
    doubt: Mapped[str | None] = doc("Where the sources differ, who asks for less.")


_RULE: list[Column | str] = [
    Column("rule", "y.name", "Rows of one rule differ in their kinds and counts."),
    "y.description",
    *described("y", Hazard, "wait_states requirement fix severity"),
    Column("is_for_xnack", "y.is_for_xnack", "1 if it holds only for code that may run with XNACK on."),
    *described("y", Hazard, "origin doubt"),
    Column("first", "y.first", "The kind of the earlier instruction."),
    Column("second", "y.second", "The kind of the later one."),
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
            "CASE WHEN coalesce(k.pattern, k.bits) IS NOT NULL THEN d.description END",
            "Where only some forms of the instruction take part, which ones.",
        ),
        *GPU,
    ),
]

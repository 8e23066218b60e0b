"""What instructions do to registers beyond what LLVM's operand lists say."""

from sqlalchemy.orm import Mapped

from isa_db.store.inheritance import CORRECTS_RECORD, IMPLICIT_DEFS, IMPLICIT_USES, WITH_PSEUDO
from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import OfMnemonic, WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, INSTRUCTION, Column, described, once_per_gpu, rows_of, view


class AccessRule(OfMnemonic):
    """A correction to the registers that LLVM says a mnemonic reads and writes."""

    __tablename__ = "access_rule"
    __table_args__ = (index_by("mnemonic"),)
    subject: Mapped[str] = doc("An operand's role (vdst), an implicit register (m0), or result.")
    effect: Mapped[str] = doc(
        "accumulates, updates, writes, keeps (part of it, or all if a condition fails), keeps_half (of 32 bits), "
        "withheld (unless returned), returns_first_half, indexed_by_m0; reads_implicitly, writes_implicitly, "
        "leaves_alone, low_half_only, both_halves; sets_vgpr_msb, third_source and unmoved (for that setting)."
    )
    modifier: Mapped[str | None] = doc("The modifier that it takes to have the effect. NULL: it always has.")
    origin: Mapped[str]
    extension: Mapped[str | None] = doc("It is only about the records with this extension. NULL: about all.")


class VgprMsbField(Entity):
    """Which two bits of s_set_vgpr_msb's operand lie above the number of a VGPR."""

    __tablename__ = "vgpr_msb_field"
    format: Mapped[str]
    role: Mapped[str]
    lsb: Mapped[int]
    mode_set_id: Mapped[WhereItHolds]


_RECORDS = f"{rows_of('record', 'r')} {WITH_PSEUDO}"
_RULE_HERE = f"""y.table_set_id = r.table_set_id AND {CORRECTS_RECORD}
    AND EXISTS (SELECT 1 FROM mode_set_member WHERE mode_set_id = y.mode_set_id AND mode_id = m.id)"""


def _listed(access: str, register_list: str) -> str:
    """What LLVM lists, and no rule takes away."""
    return f"""{_RECORDS} JOIN register_list_member i ON i.register_list_id = {register_list}
        JOIN register n ON n.id = i.register_id JOIN (SELECT '{access}' AS access, 0 AS is_corrected) a
        {once_per_gpu("r.mode_set_id")} AND NOT EXISTS (SELECT 1 FROM access_rule y
            WHERE {_RULE_HERE} AND y.effect = 'leaves_alone' AND upper(y.subject) = n.name)"""


def _added(access: str, register_list: str) -> str:
    """What a rule adds, and LLVM does not list."""
    return f"""{_RECORDS} JOIN access_rule y ON y.effect = '{access}s_implicitly'
        JOIN register n ON n.name = upper(y.subject) AND n.table_set_id = r.table_set_id
        JOIN (SELECT '{access}' AS access, 1 AS is_corrected) a {once_per_gpu("r.mode_set_id")} AND {_RULE_HERE}
        AND n.id NOT IN (SELECT register_id FROM register_list_member WHERE register_list_id = {register_list})"""


VIEWS = [
    view(
        "access_rules",
        "What a mnemonic does to registers beyond what its operands and implicit registers say, for each GPU.",
        on_each_gpu(AccessRule),
        *described("y", AccessRule, "mnemonic subject effect modifier origin"),
        *GPU,
        *described("y", AccessRule, "extension"),
    ),
    view(
        "implicit_registers",
        "The registers that an instruction reads or writes without naming them, for each GPU that has it: "
        "`instruction_registers` as the access rules correct it. This is what --reads and --writes go by.",
        [
            _listed("read", IMPLICIT_USES),
            _added("read", IMPLICIT_USES),
            _listed("write", IMPLICIT_DEFS),
            _added("write", IMPLICIT_DEFS),
        ],
        *INSTRUCTION,
        Column("access", "a.access", "read or write."),
        Column("register", "n.name", "LLVM's name: EXEC, VCC_LO."),
        Column("is_corrected", "a.is_corrected", "1 where LLVM does not list it."),
        *GPU,
    ),
]

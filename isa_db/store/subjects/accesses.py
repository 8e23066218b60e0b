"""What instructions do to registers beyond what LLVM's operand lists say."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import OfMnemonic, WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, described, view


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


class VgprMsbField(Entity):
    """Which two bits of s_set_vgpr_msb's operand lie above the number of a VGPR."""

    __tablename__ = "vgpr_msb_field"
    format: Mapped[str]
    role: Mapped[str]
    lsb: Mapped[int]
    mode_set_id: Mapped[WhereItHolds]


VIEWS = [
    view(
        "access_rules",
        "What a mnemonic does to registers beyond what its operands and implicit registers say, for each GPU.",
        on_each_gpu(AccessRule),
        *described("y", AccessRule, "mnemonic subject effect modifier origin"),
        *GPU,
    )
]

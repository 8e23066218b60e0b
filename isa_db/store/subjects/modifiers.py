"""What modifiers do, and what they mean on the instructions where their names mislead."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import OfMnemonic, WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, described, view


class ModifierMeaning(OfMnemonic):
    """A modifier's meaning on one mnemonic, where it is not the one in `assembler_class.description`."""

    __tablename__ = "modifier_meaning"
    __table_args__ = (index_by("mnemonic"),)
    modifier: Mapped[str] = doc("Its keyword: op_sel.")
    meaning: Mapped[str]
    origin: Mapped[str] = doc("What it was written from.")


class ModifierEffect(Entity):
    """What a modifier, or one value of it, does on a kind of instruction."""

    __tablename__ = "modifier_effect"
    modifier: Mapped[str] = doc("Its keyword: sc0, row_ror. `::` joins the halves of a VOPD pair.")
    mode_set_id: Mapped[WhereItHolds]
    topic: Mapped[str] = doc("cache policy, dpp, sdwa, addressing or vopd.")
    symbol: Mapped[str | None] = doc("The value that the row is about, such as SCOPE_DEV. NULL for any.")
    beside: Mapped[str | None] = doc("Another modifier, without which the row does not hold.")
    kinds: Mapped[str] = doc("The kinds that the instruction must all be of, between spaces: `vmem load`.")
    effect: Mapped[str] = doc("N stands for the modifier's number.")
    origin: Mapped[str] = doc("What it was written from.")


VIEWS = [
    view(
        "modifier_effects",
        "What modifiers do to loads, stores, atomics and lanes, with a row for each GPU. The texts are model-written.",
        on_each_gpu(ModifierEffect),
        *described("y", ModifierEffect, "modifier topic symbol beside kinds effect origin"),
        *GPU,
    ),
    view(
        "modifier_meanings",
        "Modifiers that mean something special on a mnemonic, with a row for each GPU. The texts are model-written.",
        on_each_gpu(ModifierMeaning),
        *described("y", ModifierMeaning, "mnemonic modifier meaning origin"),
        *GPU,
    ),
]

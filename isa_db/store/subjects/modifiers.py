"""What a modifier means on the instructions where its name misleads."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import doc, index_by
from isa_db.store.subjects import OfMnemonic, on_each_gpu
from isa_db.store.view import GPU, described, view


class ModifierMeaning(OfMnemonic):
    """A modifier's meaning on one mnemonic, where it is not the one in `assembler_class.description`."""

    __tablename__ = "modifier_meaning"
    __table_args__ = (index_by("mnemonic"),)
    modifier: Mapped[str] = doc("Its keyword: op_sel.")
    meaning: Mapped[str]
    origin: Mapped[str] = doc("What it was written from.")


VIEWS = [
    view(
        "modifier_meanings",
        "Modifiers that mean something special on a mnemonic, with a row for each GPU. The texts are model-written.",
        on_each_gpu(ModifierMeaning),
        *described("y", ModifierMeaning, "mnemonic modifier meaning origin"),
        *GPU,
    )
]

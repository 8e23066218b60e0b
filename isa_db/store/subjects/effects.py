"""Effects on control flow and on the choice of registers."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import doc
from isa_db.store.subjects import OfMnemonic, on_each_gpu
from isa_db.store.view import GPU, described, view


class MnemonicEffect(OfMnemonic):
    """What `isadb check` must know of a mnemonic, and LLVM's flags do not say."""

    __tablename__ = "effect"
    effect: Mapped[str] = doc("Such as reads_pc, jumps, indexes_registers or signals_barrier.")
    origin: Mapped[str] = doc("Where the fact comes from.")


VIEWS = [
    view(
        "instruction_effects",
        "What `isadb check` knows of a mnemonic beyond LLVM's flags, with a row for each GPU.",
        on_each_gpu(MnemonicEffect),
        *described("y", MnemonicEffect, "mnemonic effect origin"),
        *GPU,
    )
]

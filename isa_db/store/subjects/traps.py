"""Where an instruction does not do what its text suggests."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import doc, index_by
from isa_db.store.subjects import OfMnemonic, on_each_gpu
from isa_db.store.view import GPU, described, view


class Trap(OfMnemonic):
    """Something that a mnemonic's text does not tell, and that breaks programs."""

    __tablename__ = "trap"
    __table_args__ = (index_by("mnemonic"),)
    kind: Mapped[str] = doc(
        "meaning: the same text does something else on other GPUs. absent: LLVM accepts what the hardware lacks. "
        "unlisted: the GPU's manual omits it. caution: it surprises on any GPU."
    )
    topic: Mapped[str] = doc("What it is about. Two GPUs differ in a topic unless they have the same text for it.")
    text: Mapped[str]
    origin: Mapped[str]


VIEWS = [
    view(
        "traps",
        "What a mnemonic's text does not tell and breaks programs, with a row for each GPU where it holds.",
        on_each_gpu(Trap),
        *described("y", Trap, "mnemonic kind topic text origin"),
        *GPU,
    )
]

"""What to use where a GPU lacks an instruction."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by, link
from isa_db.store.subjects import on_each_gpu
from isa_db.store.view import GPU, described, view


class Replacement(Entity):
    """What to write for a mnemonic on GPUs that lack it, where that is more than a new name."""

    __tablename__ = "replacement"
    __table_args__ = (index_by("mnemonic"),)
    mnemonic: Mapped[str]
    mode_set_id: Mapped[int] = link("mode_set", "Where the mnemonic is missing and the advice holds.", index=False)
    example: Mapped[str | None] = doc("A line that uses the mnemonic. NULL where nothing replaces it.")
    instead: Mapped[str | None] = doc("The lines of assembly that do the example's work. NULL where nothing does.")
    note: Mapped[str] = doc("How the two differ, or why nothing replaces it.")
    origin: Mapped[str]
    is_exact: Mapped[bool | None] = doc("1 where it does the same with any registers, so `check --fix` makes it.")


VIEWS = [
    view(
        "replacements",
        "What to write for a mnemonic, with a row for each GPU that lacks it. Mere new names are not listed.",
        on_each_gpu(Replacement),
        *described("y", Replacement, "mnemonic example instead note origin"),
        *GPU,
        "y.is_exact",
    )
]

"""What each instruction does, in a sentence."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by, link
from isa_db.store.view import GPU, Column, described, once_per_gpu, rows_of, view


class Summary(Entity):
    """One sentence on what a mnemonic does. The full-text index `summary_search` has a row for each."""

    __tablename__ = "summary"
    __table_args__ = (index_by("mnemonic"),)
    mnemonic: Mapped[str]
    mode_set_id: Mapped[int | None] = link("mode_set", "Where it holds. NULL: on every GPU.", index=False)
    text: Mapped[str]
    keywords: Mapped[str] = doc("Other words that people search for it by.")
    is_documented: Mapped[bool | None] = doc(
        "0 where no manual describes the instruction. NULL where its manual was not consulted."
    )
    origin: Mapped[str] = doc("What it was written from.")


_ROWS = rows_of("summary", "y")

VIEWS = [
    view(
        "summaries",
        "One model-written sentence on what a mnemonic does, with a row for each GPU that has it. NVPTX's name no GPU.",
        [f"{_ROWS} {once_per_gpu('y.mode_set_id')}", f"{_ROWS} LEFT JOIN processor g ON 0 WHERE y.mode_set_id IS NULL"],
        "y.mnemonic",
        Column("summary", "y.text"),
        *described("y", Summary, "is_documented origin"),
        *GPU,
    )
]

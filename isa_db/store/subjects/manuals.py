"""The processors that no manual covers."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc
from isa_db.store.view import described, rows_of, view


class MissingManual(Entity):
    """A processor that only LLVM describes. Its other facts are unknown, or inferred from another processor's."""

    __tablename__ = "missing_manual"
    gpu: Mapped[str]
    nearest: Mapped[str] = doc("The processor with a manual whose features are most like its own.")


VIEWS = [
    view(
        "gpus_without_manual",
        "The processors that only LLVM describes. Their facts beyond LLVM's tables are missing, or are inferred.",
        rows_of("missing_manual", "y"),
        *described("y", MissingManual, "gpu nearest"),
    )
]

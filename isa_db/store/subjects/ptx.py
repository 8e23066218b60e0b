"""From which target and version on PTX has an instruction."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, link
from isa_db.store.view import INSTRUCTION, described, rows_of, view


class PtxRequirement(Entity):
    """What ptxas needs to take a record without its optional suffixes."""

    __tablename__ = "ptx_requirement"
    record_id: Mapped[int] = link("record")
    min_sm: Mapped[int] = doc("The lowest target that takes it: 80 for sm_80. 20 is the lowest that was tried.")
    min_ptx: Mapped[str] = doc("The lowest PTX version that takes it, as text: 7.0. 2.3 is the lowest that was tried.")
    only_targets: Mapped[str | None] = doc(
        "Every target that takes it, where not all from `min_sm` on do: sm_90a. Otherwise NULL."
    )
    origin: Mapped[str]


class PtxSuffix(Entity):
    """One spelling of a suffix that an operand of an NVPTX record selects."""

    __tablename__ = "ptx_suffix"
    suffix: Mapped[str] = doc("The name of its assembler class: rnd.")
    spelling: Mapped[str] = doc("What may be written there: .rn.")


VIEWS = [
    view(
        "ptx_suffixes",
        "What may be written for each suffix that an operand of an NVPTX record selects.",
        rows_of("ptx_suffix", "y"),
        *described("y", PtxSuffix, "suffix spelling"),
    ),
    view(
        "ptx_requirements",
        "The least target and version of each NVPTX record, without its optional suffixes. Unknown ones have no row.",
        f"{rows_of('ptx_requirement', 'y')} JOIN record r ON r.id = y.record_id",
        *INSTRUCTION,
        *described("y", PtxRequirement, "min_sm min_ptx only_targets origin"),
    ),
]

"""PTX as it is written, and from which target and version on it has each spelling and each record."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by, link
from isa_db.store.view import INSTRUCTION, described, rows_of, view

_MIN_SM = "The lowest target that takes it: 80 for sm_80. 20 is the lowest that was tried."
_MIN_PTX = "The lowest PTX version that takes it, as text: 7.0. 2.3 is the lowest that was tried."


class PtxRequirement(Entity):
    """What ptxas needs to take a record without its optional suffixes."""

    __tablename__ = "ptx_requirement"
    record_id: Mapped[int] = link("record")
    min_sm: Mapped[int] = doc(_MIN_SM)
    min_ptx: Mapped[str] = doc(_MIN_PTX)
    only_targets: Mapped[str | None] = doc(
        "Every target that takes it, where not all from `min_sm` on do: sm_90a. Otherwise NULL."
    )
    origin: Mapped[str]


class PtxSuffix(Entity):
    """One spelling of a suffix that an operand of an NVPTX record selects."""

    __tablename__ = "ptx_suffix"
    suffix: Mapped[str] = doc("The name of its assembler class: rnd.")
    spelling: Mapped[str] = doc("What may be written there: .rn.")


class PtxInstruction(Entity):
    """An instruction of PTX, or a variant whose suffixes change what it does."""

    __tablename__ = "ptx_instruction"
    name: Mapped[str] = doc("lop3, wgmma.mma_async, max.xorsign.abs.")
    summary: Mapped[str] = doc("Model-written, from NVIDIA's manual.")
    keywords: Mapped[str | None] = doc("Other words that a search finds it by.")
    has_llvm_record: Mapped[bool] = doc("0 where no record of this source has it in its mnemonic.")


class PtxSpelling(Entity):
    """Spellings that ptxas takes on the same targets: the opcode, then one choice from each group of suffixes."""

    __tablename__ = "ptx_spelling"
    __table_args__ = (index_by("first_word"),)
    first_word: Mapped[str] = doc("Of the opcode: mad.")
    form: Mapped[int] = doc("Rows with the same number and opcode have the same places for suffixes.")
    opcode: Mapped[str] = doc("What must come first: mad.lo.")
    suffixes: Mapped[str | None] = doc("Groups between spaces, choices between bars, ? if optional: rn|rz? ftz? f32.")
    operands: Mapped[str | None] = doc("Their names: d, [a], b.")
    min_sm: Mapped[int] = doc(_MIN_SM)
    min_ptx: Mapped[str] = doc(_MIN_PTX)
    targets: Mapped[str] = doc("Every target that takes them.")
    origin: Mapped[str]


class PtxOrderedSuffix(Entity):
    """A suffix whose order matters among those of its kind, as that of types does."""

    __tablename__ = "ptx_ordered_suffix"
    kind: Mapped[str]
    suffix: Mapped[str]


VIEWS = [
    view(
        "ptx_instructions",
        "Every instruction of PTX, also those that LLVM never emits.",
        rows_of("ptx_instruction", "y"),
        *described("y", PtxInstruction, "name summary keywords has_llvm_record"),
    ),
    view(
        "ptx_spellings",
        "The spellings that ptxas takes, as patterns, with their operands and targets.",
        rows_of("ptx_spelling", "y"),
        *described("y", PtxSpelling, "opcode suffixes operands min_sm min_ptx targets origin"),
    ),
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

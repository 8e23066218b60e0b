"""What each ALU instruction computes."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import doc, index_by
from isa_db.store.subjects import OfMnemonic, on_each_gpu
from isa_db.store.view import GPU, Column, described, view

_ORIGIN = "What it was written from."


class Formula(OfMnemonic):
    """What a mnemonic computes for one lane, in the notation that `isadb eval` runs."""

    __tablename__ = "formula"
    __table_args__ = (index_by("mnemonic"),)
    text: Mapped[str]
    types: Mapped[str] = doc("How each operand's bits are read: vdst:f32, src0:2xf16.")
    approximation: Mapped[str | None] = doc("How far the hardware may be from the formula. NULL where it is exact.")
    origin: Mapped[str] = doc(_ORIGIN)


class FormulaConvention(OfMnemonic):
    """A way in which the operands of a formula differ from the usual."""

    __tablename__ = "formula_convention"
    __table_args__ = (index_by("mnemonic"),)
    name: Mapped[str] = doc("Such as zeroes_high_half, for a 16-bit result that clears the rest of its register.")
    origin: Mapped[str] = doc(_ORIGIN)


VIEWS = [
    view(
        "formulas",
        "A model-written formula for what an ALU mnemonic computes, with a row for each GPU that has it.",
        on_each_gpu(Formula),
        "y.mnemonic",
        Column("formula", "y.text", "Assignments between semicolons, in the notation that `isadb eval` runs."),
        *described("y", Formula, "types approximation origin"),
        *GPU,
    ),
    view(
        "formula_conventions",
        "Ways in which the operands of a formula differ from the usual, with a row for each GPU.",
        on_each_gpu(FormulaConvention),
        "y.mnemonic",
        Column("convention", "y.name", FormulaConvention.name.doc),
        *described("y", FormulaConvention, "origin"),
        *GPU,
    ),
]

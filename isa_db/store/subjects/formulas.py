"""What each instruction does, as a formula."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import OfMnemonic, WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, Column, described, view

_ORIGIN = "What it was written from."


class Formula(OfMnemonic):
    """What a mnemonic does, as one lane sees it, in the notation that `isadb eval` runs."""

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


class FormulaGap(OfMnemonic):
    """Why a mnemonic has no formula."""

    __tablename__ = "formula_gap"
    __table_args__ = (index_by("mnemonic"),)
    reason: Mapped[str]


class LaneControl(Entity):
    """Which lane a DPP control reads, and which lanes it lets write."""

    __tablename__ = "lane_control"
    name: Mapped[str] = doc("The control: row_shr, quad_perm, dpp8.")
    mode_set_id: Mapped[WhereItHolds]
    text: Mapped[str] = doc("A formula for `source`, the lane whose src0 is read or -1 for a zero, and for `writes`.")
    origin: Mapped[str] = doc(_ORIGIN)


VIEWS = [
    view(
        "formulas",
        "A model-written formula for what a mnemonic does, with a row for each GPU that has it.",
        on_each_gpu(Formula),
        "y.mnemonic",
        Column("formula", "y.text", "Statements between semicolons, in the notation that `isadb eval` runs."),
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
    view(
        "formula_gaps",
        "Why a mnemonic has no formula, with a row for each GPU where it has none.",
        on_each_gpu(FormulaGap),
        "y.mnemonic",
        "y.reason",
        *GPU,
    ),
    view(
        "lane_controls",
        "A model-written formula for each DPP control, with a row for each GPU that has it.",
        on_each_gpu(LaneControl),
        Column("control", "y.name", LaneControl.name.doc),
        Column("formula", "y.text", LaneControl.text.doc),
        *described("y", LaneControl, "origin"),
        *GPU,
    ),
]

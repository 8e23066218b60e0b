"""Matrix instructions: their shapes and cycles, and where they keep their elements."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import doc
from isa_db.store.subjects import OfMnemonic, in_each_mode, on_each_gpu
from isa_db.store.view import GPU, MODE, Column, described, view

_TYPE = "Several, between spaces, where a modifier chooses; the first is the default."


class MatrixInstruction(OfMnemonic):
    """An instruction that computes D = A * B + C, where A is m by k and B is k by n."""

    __tablename__ = "matrix_instruction"
    family: Mapped[str]
    m: Mapped[int]
    n: Mapped[int]
    k: Mapped[int]
    blocks: Mapped[int]
    is_sparse: Mapped[bool]
    a_type: Mapped[str] = doc(_TYPE)
    b_type: Mapped[str] = doc(_TYPE)
    c_type: Mapped[str]
    d_type: Mapped[str]
    cycles: Mapped[int | None] = doc(
        "How long it keeps a SIMD's matrix unit busy, with its default types. NULL where no source says."
    )
    narrow_cycles: Mapped[int | None] = doc("The cycles where neither input has 8 bits, if that is known to differ.")
    origin: Mapped[str]


class MatrixLayout(OfMnemonic):
    """Where a matrix instruction keeps the elements of one matrix of one type."""

    __tablename__ = "matrix_layout"
    matrix: Mapped[str]
    type: Mapped[str]
    width: Mapped[int] = doc(
        "The bits of a place. In a sparse A and its index, a place serves four neighbours in a row."
    )
    stride: Mapped[int] = doc("The bits from one slot of a lane to the next, counting through the operand's registers.")
    lane_bits: Mapped[str | None] = doc(
        "The coordinate bits that make up the lane number, lowest first: column.0 row.3. NULL if unknown."
    )
    slot_bits: Mapped[str | None] = doc("Likewise for the slot within the lane.")
    origin: Mapped[str] = doc("Where the layout comes from, or why it is unknown.")


VIEWS = [
    view(
        "matrix_instructions",
        "The instructions that compute D = A * B + C, with a row for each GPU that has one.",
        on_each_gpu(MatrixInstruction),
        "y.mnemonic",
        Column("family", "y.family", "MFMA, SMFMAC, WMMA or SWMMAC."),
        Column("m", "y.m", "The rows of A, C and D."),
        Column("n", "y.n", "The columns of B, C and D."),
        Column("k", "y.k", "The columns of A, zeros of a sparse one included, and the rows of B."),
        Column("blocks", "y.blocks", "How many such products it computes at once."),
        Column("is_sparse", "y.is_sparse", "1 where only two of every four elements of A are stored."),
        *described("y", MatrixInstruction, "a_type b_type c_type d_type"),
        Column("operations", "2 * y.m * y.n * y.k * y.blocks", "Multiplications and additions, as if A were dense."),
        *described("y", MatrixInstruction, "cycles narrow_cycles"),
        Column("operations_per_cycle", "2 * y.m * y.n * y.k * y.blocks / y.cycles", "Of one SIMD."),
        Column("origin", "y.origin", "Where the blocks and cycles come from."),
        *GPU,
    ),
    view(
        "matrix_layouts",
        "Where matrix instructions keep their elements, with a row for each matrix, type and mode of each GPU.",
        in_each_mode(MatrixLayout),
        "y.mnemonic",
        Column("matrix", "y.matrix", "A, B, C, D, or index for the positions of a sparse A's elements."),
        *described("y", MatrixLayout, "type width stride lane_bits slot_bits origin"),
        *GPU,
        *MODE,
    ),
]

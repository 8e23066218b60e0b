"""The hardware's fields of each record: what lies in them, and which bits never change."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by, link
from isa_db.store.subjects import OfMnemonic, WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, INSTRUCTION, Column, described, once_per_gpu, rows_of, view


class RecordBits(Entity):
    """The bits that identify a record, and the drawing that it shares with others."""

    __tablename__ = "record_bits"
    record_id: Mapped[int] = link("record")
    match: Mapped[str] = doc("The value of the bits in `mask`, with the opcode, in hexadecimal.")
    drawing: Mapped[int]


class DrawingMember(Entity):
    """One field of a drawing, on some GPUs."""

    __tablename__ = "drawing_member"
    __table_args__ = (index_by("drawing"),)
    drawing: Mapped[int]
    mode_set_id: Mapped[WhereItHolds]
    field: Mapped[int] = doc("A `bit_field.number`.")


class BitField(Entity):
    """A field as some records use it."""

    __tablename__ = "bit_field"
    __table_args__ = (index_by("number"),)
    number: Mapped[int]
    name: Mapped[str] = doc("The manual's, in lower case: sc0, th, sbase. Bits of no field are `reserved`.")
    lsb: Mapped[int] = doc("Its lowest bit, with the instruction read as one little-endian number.")
    width: Mapped[int]
    fixed_mask: Mapped[int] = doc("Those of its bits that the assembler always writes alike.")
    fixed_bits: Mapped[int] = doc("Their value, but for an opcode.")
    opcode_lsb: Mapped[int | None] = doc("For a part of the opcode, the lowest of the opcode's bits in it.")
    holds: Mapped[str | None] = doc(
        "What the assembler puts there, from the highest bit down: `sbase/2`, `0 src1 src0`. NULL if it is fixed."
    )
    coding: Mapped[str | None] = doc(
        "For a register: `number` if it takes only vector registers, and `code` if it takes scalar ones, whose codes "
        "are in `symbols`. Codes from 128 to 255 are mostly constants."
    )
    meaning: Mapped[str | None] = doc("How a value is written there, where its name does not say: `256 + n for vn`.")


class IgnoredField(OfMnemonic):
    """A field that the hardware ignores, although LLVM's decoder demands one value in it."""

    __tablename__ = "ignored_field"
    field: Mapped[str] = doc("Its name in `bit_fields`.")
    origin: Mapped[str] = doc("Where the fact comes from.")


_VALUE = "coalesce((r.opcode >> y.opcode_lsb) & y.fixed_mask, y.fixed_bits)"

VIEWS = [
    view(
        "ignored_fields",
        "Fields that isadb decodes with any value, where LLVM does not, with a row for each GPU.",
        on_each_gpu(IgnoredField),
        *described("y", IgnoredField, "mnemonic field origin"),
        *GPU,
    ),
    view(
        "bit_fields",
        "Every bit of each real instruction, once, in the hardware's fields, with rows for each GPU.",
        f"""{rows_of("record", "r")} JOIN record_bits b ON b.record_id = r.id
        JOIN drawing_member d ON d.drawing = b.drawing AND d.table_set_id = b.table_set_id
        JOIN bit_field y ON y.number = d.field AND y.table_set_id = d.table_set_id {once_per_gpu("r.mode_set_id")}
        AND EXISTS (SELECT 1 FROM mode_set_member WHERE mode_set_id = d.mode_set_id AND mode_id = m.id)""",
        *INSTRUCTION,
        *described("y", BitField, "name lsb width"),
        Column(
            "fixed",
            f"CASE WHEN y.fixed_mask = (1 << y.width) - 1 THEN {_VALUE} END",
            "The value that the assembler always writes there, or NULL.",
        ),
        *described("y", BitField, "holds coding meaning"),
        *GPU,
    ),
]

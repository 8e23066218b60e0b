"""The types of the data that instructions work on."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by, link
from isa_db.store.view import GPU, Column, described, once_per_gpu, rows_of, view


class DataType(Entity):
    """A type of the data that a mnemonic works on. Addresses, masks and shift counts are not data."""

    __tablename__ = "data_type"
    __table_args__ = (index_by("mnemonic"),)
    mnemonic: Mapped[str]
    record_id: Mapped[int | None] = link("record", "NULL: every record of the mnemonic.", index=False)
    mode_set_id: Mapped[int | None] = link("mode_set", "Where it holds. NULL: on every GPU.", index=False)
    type: Mapped[str] = doc(
        "f16, bf16, fp8, i8, u32, b64 and so on; for NVPTX, PTX's names. Of packed data, the type of an element."
    )
    is_input: Mapped[bool | None] = doc("1 where it takes data of the type, an accumulator aside. NULL for NVPTX.")
    is_result: Mapped[bool | None] = doc("1 where it gives data of the type. NULL for NVPTX.")
    origin: Mapped[str]


_ROWS = f"{rows_of('data_type', 'y')} LEFT JOIN record r ON r.id = y.record_id"

VIEWS = [
    view(
        "data_types",
        "The types of the data that a mnemonic works on, with a row for each GPU that has it. NVPTX's name no GPU.",
        [f"{_ROWS} {once_per_gpu('y.mode_set_id')}", f"{_ROWS} LEFT JOIN processor g ON 0 WHERE y.mode_set_id IS NULL"],
        "y.mnemonic",
        Column("instruction", "r.name", "For NVPTX, whose types go by record. NULL: every record of the mnemonic."),
        *described("y", DataType, "type is_input is_result origin"),
        *GPU,
    )
]

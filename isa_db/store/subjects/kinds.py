"""What kind each instruction is, and what it does to memory."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import OfMnemonic, on_each_gpu
from isa_db.store.view import GPU, Column, described, once_per_gpu, rows_of, view


class Kind(Entity):
    """A kind of instruction, by what the hardware does. LLVM's flags are a compiler's view, and differ."""

    __tablename__ = "kind"
    name: Mapped[str]
    aspect: Mapped[str] = doc(
        "unit (an instruction has one), operation (it has at least one, unless its kinds are unknown) or trait."
    )
    description: Mapped[str]


class KindMember(OfMnemonic):
    """A mnemonic that is of a kind."""

    __tablename__ = "kind_member"
    __table_args__ = (index_by("mnemonic"),)
    kind: Mapped[str] = doc("Such as valu, transcendental, matrix, atomic or branch.")


class MemoryAccess(OfMnemonic):
    """What a mnemonic does to memory: a row for its records with a result, and one for those without."""

    __tablename__ = "memory_access"
    __table_args__ = (index_by("mnemonic"),)
    access: Mapped[str] = doc("load, store, atomic, or update for one that reads and writes in several steps.")
    memory: Mapped[str] = doc(
        "What it addresses: global, scratch, lds, gds, buffer, image, or flat, which may be global, scratch or LDS."
    )
    is_lds_copy: Mapped[bool] = doc("1 where the data goes to LDS, or comes from it, in place of registers.")
    bytes: Mapped[int | None] = doc(
        "Of memory, for a lane, or for the wave if it is scalar. NULL where a format, a mask or a descriptor decides."
    )
    addresses: Mapped[int | None] = doc("How many addresses those bytes are shared among: 2 for ds_read2_b32.")
    returns: Mapped[bool] = doc("1 where it writes a register. The row is about the records that have a result.")
    modifier: Mapped[str | None] = doc("What it is written with to do this: glc, sc0, lds, gds. NULL: nothing.")


VIEWS = [
    view(
        "instruction_kinds",
        "The kinds of each mnemonic, with a row for each GPU. A mnemonic with no operation among them is unknown.",
        f"{rows_of('kind_member', 'y')} JOIN kind k ON k.name = y.kind AND k.table_set_id = y.table_set_id "
        + once_per_gpu("y.mode_set_id"),
        *described("y", KindMember, "mnemonic kind"),
        *described("k", Kind, "aspect description"),
        *GPU,
    ),
    view(
        "memory_accesses",
        "What a mnemonic does to memory, with a row for each GPU and for each modifier that changes it.",
        on_each_gpu(MemoryAccess),
        Column("mnemonic", "y.mnemonic"),
        *described("y", MemoryAccess, "access memory is_lds_copy bytes addresses returns modifier"),
        *GPU,
    ),
]

"""What a wave starts with."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc
from isa_db.store.subjects import WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, view


class InitialRegister(Entity):
    """A value that a compute wave finds in a register. Bits of that register which hold no value are 0."""

    __tablename__ = "initial_register"
    name: Mapped[str] = doc("The value, such as `workgroup_id_x`. Some are in two places.")
    mode_set_id: Mapped[WhereItHolds]
    position: Mapped[int] = doc("The order in which SGPRs are handed out.")
    placement: Mapped[str] = doc(
        "`user`: the next SGPRs from s0. `system`: the next SGPR from `user_sgpr_count` on, which values with the same "
        "`enabled_by` share. `fixed`: in `register`. `trap`: likewise, and meant for the trap handler."
    )
    register: Mapped[str | None] = doc("The first, where it is always the same.")
    registers: Mapped[int] = doc("How many it takes; of user SGPRs, for each unit of the field that enables it.")
    lsb: Mapped[int | None] = doc("Its lowest bit. NULL where it takes whole registers.")
    width: Mapped[int | None]
    enabled_by: Mapped[str | None] = doc("Descriptor fields, between spaces, of which one must ask for it.")
    least: Mapped[int | None] = doc("The least value with which such a field asks for it.")
    meaning: Mapped[str]
    origin: Mapped[str] = doc("Where the facts come from.")


VIEWS = [
    view(
        "initial_registers",
        "What a compute wave finds in its registers as it starts, with a row for each GPU. The rest are not set.",
        on_each_gpu(InitialRegister),
        "y.name",
        "y.position",
        "y.placement",
        "y.register",
        "y.registers",
        "y.lsb",
        "y.width",
        "y.enabled_by",
        "y.least",
        "y.meaning",
        "y.origin",
        *GPU,
    )
]

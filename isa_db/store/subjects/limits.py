"""The sizes of the hardware."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc
from isa_db.store.subjects import WhereItHolds, in_each_mode
from isa_db.store.view import GPU, MODE, described, view


class GpuLimit(Entity):
    """A size or a count of the hardware, such as the bits of an offset."""

    __tablename__ = "gpu_limit"
    name: Mapped[str]
    mode_set_id: Mapped[WhereItHolds]
    value: Mapped[int]
    meaning: Mapped[str]
    origin: Mapped[str] = doc("Where the value comes from.")


VIEWS = [
    view(
        "gpu_limits",
        "Sizes and counts of the hardware, with a row for each mode of each GPU.",
        in_each_mode(GpuLimit),
        *described("y", GpuLimit, "name value meaning origin"),
        *GPU,
        *MODE,
    )
]

"""The fields of a kernel descriptor."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc
from isa_db.store.subjects import WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, view


class KernelDescriptorField(Entity):
    """A field of the 64 bytes that tell the hardware how to start a kernel."""

    __tablename__ = "descriptor_field"
    name: Mapped[str] = doc("Its directive, less `.amdhsa_`.")
    mode_set_id: Mapped[WhereItHolds]
    lsb: Mapped[int | None] = doc("Its lowest bit of the 512. NULL for a directive that has no bits of its own.")
    width: Mapped[int | None]
    default_value: Mapped[int | None] = doc("NULL where a feature decides, or where a source must give the field.")
    default_feature: Mapped[str | None] = doc("The default is 1 where `+feature` is on, or `-feature` is off.")
    highest: Mapped[int | None] = doc("The highest value, where the width does not settle it.")
    granule: Mapped[int | None] = doc("The bits count blocks of this many, less one. Wave32 doubles that of VGPRs.")
    sgprs: Mapped[int | None] = doc("The user SGPRs that each unit takes, or all that are reserved if it is set.")
    is_directive: Mapped[bool] = doc("Whether a source may set it.")
    meaning: Mapped[str]
    origin: Mapped[str] = doc("Where the facts come from.")


VIEWS = [
    view(
        "descriptor_fields",
        "The fields of a kernel descriptor and their `.amdhsa_` directives, with a row for each GPU.",
        on_each_gpu(KernelDescriptorField),
        "y.name",
        "y.lsb",
        "y.width",
        "y.default_value",
        "y.default_feature",
        "y.highest",
        "y.granule",
        "y.sgprs",
        "y.is_directive",
        "y.meaning",
        "y.origin",
        *GPU,
    )
]

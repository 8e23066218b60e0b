"""How old, generic and graphics code objects state their processor and wave size."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc
from isa_db.store.view import described, rows_of, view


class GenericMember(Entity):
    """A GPU that runs the code of a generic processor."""

    __tablename__ = "generic_member"
    generic: Mapped[str] = doc("Such as gfx11-generic.")
    gpu: Mapped[str]


class RetiredProcessor(Entity):
    """A processor that LLVM has dropped, but that code objects still name."""

    __tablename__ = "retired_processor"
    name: Mapped[str]
    elf_machine: Mapped[int] = doc("The low byte of an ELF header's flags.")
    read_as: Mapped[str] = doc("The processor that has its instructions.")


class IsaVersion(Entity):
    """A version in the note of a code object V2 that does not spell its processor."""

    __tablename__ = "isa_version"
    spelt: Mapped[str] = doc("The version as a name: gfx901 for 9.0.1.")
    processor: Mapped[str]


class ShaderStage(Entity):
    """Where the metadata of PAL 2 sets a stage of a graphics pipeline to wave32."""

    __tablename__ = "shader_stage"
    stage: Mapped[str] = doc("Its key in the metadata: .ps.")
    register: Mapped[int]
    wave32_bit: Mapped[int]


VIEWS = [
    view(
        "generic_members",
        "The GPUs that run the code of each generic processor.",
        rows_of("generic_member", "y"),
        *described("y", GenericMember, "generic gpu"),
    ),
    view(
        "retired_processors",
        "Processors that LLVM has dropped, and the one that each is read as.",
        rows_of("retired_processor", "y"),
        *described("y", RetiredProcessor, "name elf_machine read_as"),
    ),
]

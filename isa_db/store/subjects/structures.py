"""The descriptors of buffers, images and samplers and the hardware registers, with their fields."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.subjects import WhereItHolds, on_each_gpu
from isa_db.store.view import GPU, Column, described, each_mode, rows_of, view


class Structure(Entity):
    """Words that are not an instruction and that the hardware reads as fields."""

    __tablename__ = "structure"
    name: Mapped[str] = doc("buffer, image, sampler, or a register's name in lower case: mode.")
    mode_set_id: Mapped[WhereItHolds]
    kind: Mapped[str] = doc("descriptor or register.")
    bits: Mapped[int]
    short_bits: Mapped[int | None] = doc("The size of its short form, if it has one.")
    other_name: Mapped[str] = doc("V#, T# or S#, or how `hwreg()` names the register.")
    number: Mapped[int | None] = doc("A register's number in `hwreg()`.")
    writer: Mapped[str | None] = doc("Who may write a register: shader, trap handler or none.")
    meaning: Mapped[str]
    origin: Mapped[str] = doc("Where the facts come from.")


class StructureField(Entity):
    """A field of a descriptor or of a hardware register."""

    __tablename__ = "structure_field"
    __table_args__ = (index_by("structure"),)
    structure: Mapped[str] = doc("As in `structures.name`.")
    name: Mapped[str] = doc("The manual's, in lower case with underscores.")
    mode_set_id: Mapped[WhereItHolds]
    lsb: Mapped[int] = doc("Its lowest bit, counted over all words.")
    width: Mapped[int]
    high_lsb: Mapped[int | None] = doc("Where the higher bits lie, if the field is in two pieces.")
    high_width: Mapped[int | None]
    value_list: Mapped[str | None] = doc("The list in `field_value` that says what its values mean.")
    is_signed: Mapped[bool]
    addend: Mapped[int] = doc("The field stands for (its value + addend) * 2 ** exponent.")
    exponent: Mapped[int]
    unit: Mapped[str | None] = doc("What that quantity counts, or `address`.")
    meaning: Mapped[str]
    origin: Mapped[str] = doc("Where the facts come from.")


class FieldValue(Entity):
    """What a value of a field means. Fields share lists of these."""

    __tablename__ = "field_value"
    __table_args__ = (index_by("value_list"),)
    value_list: Mapped[str]
    mode_set_id: Mapped[WhereItHolds]
    mask: Mapped[int | None] = doc("The bits of the field that the row is about. NULL for all.")
    value: Mapped[int] = doc("The field's value under the mask.")
    meaning: Mapped[str]


VIEWS = [
    view(
        "structures",
        "Descriptors of buffers, images and samplers, and hardware registers, with a row for each GPU.",
        on_each_gpu(Structure),
        *described("y", Structure, "name kind bits short_bits other_name number writer meaning origin"),
        *GPU,
    ),
    view(
        "structure_fields",
        "The fields of those descriptors and registers, with a row for each GPU. The texts are model-written.",
        on_each_gpu(StructureField),
        *described("y", StructureField, "structure name lsb width high_lsb high_width is_signed addend exponent unit"),
        *described("y", StructureField, "meaning origin"),
        *GPU,
    ),
    view(
        "field_values",
        "What the values of those fields mean, with a row for each GPU.",
        f"""{rows_of("structure_field", "y")} {each_mode("y.mode_set_id")}
            JOIN field_value v ON v.value_list = y.value_list AND v.table_set_id = y.table_set_id
            JOIN mode_set_member vs ON vs.mode_set_id = v.mode_set_id AND vs.mode_id = m.id
            WHERE m.is_default AND v.value >> y.width = 0""",
        "y.structure",
        Column("field", "y.name"),
        *described("v", FieldValue, "mask value meaning"),
        *GPU,
    ),
]

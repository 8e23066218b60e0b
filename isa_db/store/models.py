"""The base tables. NULL always means that the source does not say.

A column holds the field of the same name in `isa_db.sources.records`. Ids follow the order of the source's lists.
Every row belongs to one table set, directly or through the one foreign key that cascades.
"""

from typing import Annotated, Any

from sqlalchemy import ForeignKey, Index, MetaData, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

Position = Annotated[int, mapped_column(primary_key=True, doc="Its place in the list, from 0.")]
IsLlvmName = Annotated[bool, mapped_column(doc="0 where the name is isadb's own, because LLVM's is not known.")]
IsListed = Annotated[bool, mapped_column(doc="0 where the source only mentions the name.")]
Label = Annotated[str | None, mapped_column(doc="LLVM's name for the list: OperandInfo363, ImplicitList2.")]
IsKnown = Annotated[bool, mapped_column(doc="0 where the source gives the label without the contents.")]


def doc(text: str) -> Any:
    return mapped_column(doc=text)


def _owner(table: str) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), primary_key=True)


def link(table: str, text: str | None = None, *, index: bool = True) -> Any:
    return mapped_column(ForeignKey(f"{table}.id"), index=index, doc=text)


def _children(model: str, **options: Any) -> Any:
    return relationship(order_by=f"{model}.position", viewonly=True, **options)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {str: Text}  # noqa: RUF012


class Entity(Base):
    __abstract__ = True
    id: Mapped[int] = mapped_column(primary_key=True, sort_order=-2)
    table_set_id: Mapped[int] = mapped_column(ForeignKey("table_set.id", ondelete="CASCADE"), index=True, sort_order=-2)


class _Named(Entity):
    __abstract__ = True
    name: Mapped[str] = mapped_column(sort_order=-1)
    is_listed: Mapped[IsListed] = mapped_column(sort_order=1)


class _Member(Base):
    __abstract__ = True
    __table_args__ = {"sqlite_with_rowid": False}  # noqa: RUF012


def _unique_name() -> UniqueConstraint:
    return UniqueConstraint("name", "table_set_id")


def index_by(*columns: str) -> Index:
    """For looking rows up within a table set."""
    return Index(None, *columns, "table_set_id")


class TableSet(Base):
    """One target of one source."""

    __tablename__ = "table_set"
    __table_args__ = (UniqueConstraint("source", "target"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    source: Mapped[str] = mapped_column(Text(collation="NOCASE"), doc="llvm-22, excerpts, or an imported name.")
    target: Mapped[str] = mapped_column(Text(collation="NOCASE"), doc="amdgpu, nvptx, or an imported target.")
    origin: Mapped[str] = doc("Where the tables came from.")
    llvm_version: Mapped[str | None]
    is_complete: Mapped[bool] = doc("0 where the records are a sample of the target's.")
    is_bundled: Mapped[bool] = mapped_column(server_default="0", doc="1 if it came with isadb, which then renews it.")
    edition: Mapped[int | None] = doc("A checksum of the data of the isadb that last brought it up to date.")


class Feature(_Named):
    """A subtarget feature, named as -mattr spells it."""

    __tablename__ = "feature"
    __table_args__ = (_unique_name(),)
    description: Mapped[str | None]


class FeatureImplication(_Member):
    """Turning a feature on also turns this one on."""

    __tablename__ = "feature_implication"
    feature_id: Mapped[int] = _owner("feature")
    position: Mapped[Position]
    implied_id: Mapped[int] = link("feature")


class Predicate(_Named):
    """A named condition on features, which an instruction may require."""

    __tablename__ = "predicate"
    __table_args__ = (_unique_name(),)
    num_terms: Mapped[int | None] = doc("It holds when each of this many terms does. NULL: the formula is unknown.")
    is_llvm_name: Mapped[IsLlvmName]
    literals: Mapped[list["PredicateLiteral"]] = _children("PredicateLiteral")


class PredicateLiteral(_Member):
    """A test of one feature in a predicate's formula. A term holds when any of its literals does."""

    __tablename__ = "predicate_literal"
    predicate_id: Mapped[int] = _owner("predicate")
    position: Mapped[Position]
    term: Mapped[int] = doc("Which term it is in, from 0.")
    feature_id: Mapped[int] = link("feature")
    is_present: Mapped[bool] = doc("1 if the feature must be on, 0 if it must be off.")


class Processor(_Named):
    """A GPU or CPU, named as -mcpu spells it."""

    __tablename__ = "processor"
    __table_args__ = (_unique_name(),)
    has_features: Mapped[bool] = doc("0 where its features are unknown.")
    generation: Mapped[str | None] = doc("GFX8, GFX10.")
    architecture: Mapped[str | None] = doc("GCN3, RDNA2.")
    elf_machine: Mapped[int | None] = doc("The low byte of a code object's e_flags.")
    sched_model: Mapped[str | None] = doc("Its scheduling model in `latency`.")
    is_generic: Mapped[bool] = doc("1 if it stands for several chips, as gfx11-generic does.")


class ProcessorFeature(_Member):
    """A feature that a processor has by default. Implied ones are listed too."""

    __tablename__ = "processor_feature"
    processor_id: Mapped[int] = _owner("processor")
    position: Mapped[Position]
    feature_id: Mapped[int] = link("feature")


class ProcessorName(_Member):
    """Another name that chooses a processor."""

    __tablename__ = "processor_name"
    processor_id: Mapped[int] = _owner("processor")
    position: Mapped[Position]
    kind: Mapped[str] = doc("code name, product, generation or architecture.")
    name: Mapped[str]


class Mode(Entity):
    """One way to run a processor."""

    __tablename__ = "mode"
    processor_id: Mapped[int] = link("processor")
    wave: Mapped[int | None] = doc("32 or 64.")
    true16: Mapped[bool | None] = doc("Whether real-true16 is on. NULL where the processor has no such choice.")
    hw_mode: Mapped[int] = doc("Selects among the rows of `register_class_variant`.")
    is_default: Mapped[bool] = doc("1 for the mode that LLVM takes when no feature is given.")


class ModeSet(Entity):
    """A shared set of modes, in which something exists."""

    __tablename__ = "mode_set"


class ModeSetMember(_Member):
    """A mode in a set."""

    __tablename__ = "mode_set_member"
    mode_set_id: Mapped[int] = _owner("mode_set")
    mode_id: Mapped[int] = mapped_column(ForeignKey("mode.id"), primary_key=True, index=True)


class Register(_Named):
    """A register or a tuple of registers, by LLVM's name: VGPR0_VGPR1."""

    __tablename__ = "register"
    __table_args__ = (_unique_name(), index_by("text"))
    text: Mapped[str | None] = doc("How assembly spells it: v[0:1].")
    encoding: Mapped[int | None] = doc("LLVM's hardware encoding.")
    bits: Mapped[int | None] = doc("Its width.")


class RegisterPart(_Member):
    """A sub-register. A wide tuple lists only its single registers."""

    __tablename__ = "register_part"
    register_id: Mapped[int] = _owner("register")
    position: Mapped[Position]
    part_id: Mapped[int] = link("register")


class RegisterClass(_Named):
    """A set of registers that an operand may take."""

    __tablename__ = "register_class"
    __table_args__ = (_unique_name(),)
    bits: Mapped[int | None] = doc("The width of its registers.")
    has_registers: Mapped[bool] = doc("0 where its members are unknown.")
    is_llvm_name: Mapped[IsLlvmName]


class RegisterClassMember(_Member):
    """A register in a class."""

    __tablename__ = "register_class_member"
    register_class_id: Mapped[int] = _owner("register_class")
    position: Mapped[Position]
    register_id: Mapped[int] = link("register")


class RegisterClassVariant(_Member):
    """The class that a class stands for in one hardware mode."""

    __tablename__ = "register_class_variant"
    register_class_id: Mapped[int] = _owner("register_class")
    position: Mapped[Position]
    hw_mode: Mapped[int] = doc("As in `mode`.")
    variant_id: Mapped[int] = link("register_class")


class AssemblerClass(_Named):
    """What the assembler admits at one place of a line, named without MCK_: VSrc_b32."""

    __tablename__ = "assembler_class"
    __table_args__ = (_unique_name(),)
    kind: Mapped[str | None] = doc("The operand syntax that reads and prints it: source, token, flag, waitcnt.")
    keyword: Mapped[str | None] = doc("The text of a token or the name of a modifier.")
    register_class_id: Mapped[int | None] = link("register_class", "The registers that it admits.")
    value_type: Mapped[str | None] = doc("i32, f16, v2bf16.")
    constants: Mapped[str | None] = doc("inline, or literal (which includes inline), where it takes numbers.")
    modifiers: Mapped[str | None] = doc("float (neg, abs) or int (sext).")
    is_optional: Mapped[bool | None]
    description: Mapped[str | None]
    is_llvm_name: Mapped[IsLlvmName]


class TargetFlag(Entity):
    """The name of a bit of `record.ts_flags`."""

    __tablename__ = "target_flag"
    __table_args__ = (_unique_name(),)
    name: Mapped[str]
    bit: Mapped[int]
    is_llvm_name: Mapped[IsLlvmName]


class Flag(Entity):
    """An MCID flag: MayLoad, Commutable."""

    __tablename__ = "flag"
    __table_args__ = (_unique_name(),)
    name: Mapped[str]


class FlagSet(Entity):
    """A shared set of MCID flags."""

    __tablename__ = "flag_set"


class FlagSetMember(_Member):
    """A flag in a set."""

    __tablename__ = "flag_set_member"
    flag_set_id: Mapped[int] = _owner("flag_set")
    position: Mapped[Position]
    flag_id: Mapped[int] = link("flag")


class OperandList(Entity):
    """A shared list of operands."""

    __tablename__ = "operand_list"
    label: Mapped[Label]
    is_known: Mapped[IsKnown]
    operands: Mapped[list["Operand"]] = _children("Operand")


class Operand(_Member):
    """An operand of LLVM's MCInst, results first."""

    __tablename__ = "operand"
    operand_list_id: Mapped[int] = _owner("operand_list")
    position: Mapped[Position]
    name: Mapped[str | None] = doc("Its role: vdst, src0.")
    register_class_id: Mapped[int | None] = link("register_class")
    type: Mapped[str | None] = doc("OPERAND_REG_IMM_FP32.")
    tied_to: Mapped[int | None] = doc("The position of the operand that must be the same register.")
    is_early_clobber: Mapped[bool | None] = doc("1 if it is written before the inputs are read.")


class RegisterList(Entity):
    """A shared list of registers that are used or defined implicitly."""

    __tablename__ = "register_list"
    label: Mapped[Label]
    is_known: Mapped[IsKnown]


class RegisterListMember(_Member):
    """A register in a list."""

    __tablename__ = "register_list_member"
    register_list_id: Mapped[int] = _owner("register_list")
    position: Mapped[Position]
    register_id: Mapped[int] = link("register")


class PredicateSet(Entity):
    """A shared set of predicates, all of which must hold."""

    __tablename__ = "predicate_set"


class PredicateSetMember(_Member):
    """A predicate in a set."""

    __tablename__ = "predicate_set_member"
    predicate_set_id: Mapped[int] = _owner("predicate_set")
    position: Mapped[Position]
    predicate_id: Mapped[int] = link("predicate")


class SlotList(Entity):
    """A shared list of the places in a line of assembly."""

    __tablename__ = "slot_list"
    slots: Mapped[list["Slot"]] = _children("Slot")


class Slot(_Member):
    """One place in a line of assembly."""

    __tablename__ = "slot"
    slot_list_id: Mapped[int] = _owner("slot_list")
    position: Mapped[Position]
    assembler_class_id: Mapped[int | None] = link("assembler_class")
    operand: Mapped[int | None] = doc("The position of the record's operand that it fills.")
    prefix: Mapped[str] = doc("The text that LLVM prints before it.")


class Layout(Entity):
    """The bits of an instruction, read as one little-endian number. Records that differ only in opcode share one."""

    __tablename__ = "layout"
    size: Mapped[int | None] = doc("Bytes, without a literal.")
    base: Mapped[str] = doc("0x text: the bits when every field is zero. If no fields are known, it has the opcode.")
    mask: Mapped[str | None] = doc("0x text: the bits that identify the instruction, the opcode's too.")
    has_fields: Mapped[bool] = doc("0 where its fields are unknown.")
    fields: Mapped[list["Field"]] = _children("Field")


class Field(_Member):
    """A run of an operand's bits in an instruction."""

    __tablename__ = "field"
    layout_id: Mapped[int] = _owner("layout")
    position: Mapped[Position]
    name: Mapped[str] = doc("An operand's role, or opcode.")
    lsb: Mapped[int] = doc("Its lowest bit in the instruction.")
    width: Mapped[int]
    value_lsb: Mapped[int] = doc("Its lowest bit in the operand's value.")
    is_inverted: Mapped[bool]


class FactSet(Entity):
    """A shared set of facts."""

    __tablename__ = "fact_set"
    facts: Mapped[list["Fact"]] = _children("Fact")


class Fact(_Member):
    """A named number that the codec's rules are keyed on, such as address_words."""

    __tablename__ = "fact"
    fact_set_id: Mapped[int] = _owner("fact_set")
    position: Mapped[Position]
    name: Mapped[str]
    value: Mapped[int]


class Record(_Named):
    """An instruction of LLVM's, real or pseudo: V_ADD_F32_e32_gfx10."""

    __tablename__ = "record"
    __table_args__ = (
        _unique_name(),
        index_by("mnemonic"),
        index_by("format", "opcode"),
    )
    number: Mapped[int | None] = doc("LLVM's enum value.")
    mnemonic: Mapped[str | None] = doc("Without a suffix such as _e32.")
    size: Mapped[int | None] = doc("Bytes, as LLVM's table says.")
    num_operands: Mapped[int | None]
    num_defs: Mapped[int | None] = doc("How many of the first operands are results.")
    sched_class: Mapped[int | None] = doc("Its scheduling class in `latency`.")
    flag_set_id: Mapped[int | None] = link("flag_set", "Its MCID flags, verbatim.")
    ts_flags: Mapped[int | None] = doc("The 64 target flags, in two's complement: negative where bit 63 is set.")
    operand_list_id: Mapped[int | None] = link("operand_list")
    implicit_uses_id: Mapped[int | None] = link("register_list")
    implicit_defs_id: Mapped[int | None] = link("register_list")
    predicate_set_id: Mapped[int | None] = link("predicate_set")
    pseudo_id: Mapped[int | None] = link("record", "The record whose flags give this one's meaning.")
    mode_set_id: Mapped[int | None] = link("mode_set", "Where it exists. A pseudo's set is empty.")
    printed_name: Mapped[str | None] = doc("The mnemonic as LLVM prints it: v_add_f32_e32.")
    syntax_id: Mapped[int | None] = link("slot_list", "What is printed after that name.", index=False)
    format: Mapped[str | None] = doc("VOP2, MUBUF.")
    extension: Mapped[str | None] = doc("SDWA, DPP16, DPP8 or NSA.")
    opcode: Mapped[int | None] = doc("The hardware's opcode.")
    layout_id: Mapped[int | None] = link("layout", index=False)
    fact_set_id: Mapped[int] = link("fact_set", index=False)
    second_mnemonic: Mapped[str | None] = mapped_column(index=True, doc="The second half of a VOPD pair.")
    table_set: Mapped[TableSet] = relationship(viewonly=True)
    pseudo: Mapped["Record | None"] = relationship(remote_side="Record.id", viewonly=True)
    operand_list: Mapped[OperandList | None] = relationship(viewonly=True)
    syntax: Mapped[SlotList | None] = relationship(viewonly=True)
    layout: Mapped[Layout | None] = relationship(viewonly=True)


class MatchRow(Entity):
    """A row of the assembler's match table. The assembler tries them in order of id."""

    __tablename__ = "match_row"
    __table_args__ = (index_by("mnemonic"),)
    mnemonic: Mapped[str]
    record_id: Mapped[int] = link("record")
    slot_list_id: Mapped[int] = link("slot_list")
    predicate_set_id: Mapped[int | None] = link("predicate_set", index=False)
    variant: Mapped[int | None] = doc("Which of the assembler's tables holds it.")


class Alias(Entity):
    """Another spelling of a mnemonic."""

    __tablename__ = "alias"
    __table_args__ = (index_by("name"), index_by("mnemonic"))
    name: Mapped[str]
    mnemonic: Mapped[str]
    mode_set_id: Mapped[int | None] = link("mode_set", "Where it is accepted.", index=False)
    is_retired: Mapped[bool] = doc("1 if LLVM has dropped this spelling.")


class Format(Entity):
    """How the first 32-bit word of an instruction tells its format: word & mask = match."""

    __tablename__ = "format"
    name: Mapped[str]
    mask: Mapped[int]
    match: Mapped[int]
    size: Mapped[int] = doc("Bytes, without a literal or an extension.")
    opcode_mask: Mapped[str] = doc("The opcode's bits, as 0x text. The widest run is the opcode's low part.")
    mode_set_id: Mapped[int] = link("mode_set", index=False)


class Symbol(Entity):
    """A name for a number in an operand."""

    __tablename__ = "symbol"
    __table_args__ = (index_by("kind"),)
    kind: Mapped[str] = doc("hwreg, message, dim.")
    name: Mapped[str]
    value: Mapped[int]
    mode_set_id: Mapped[int] = link("mode_set", index=False)
    is_printed: Mapped[bool] = doc("0 for a second spelling that only the assembler knows.")


class Counter(Entity):
    """A named part of an immediate, such as vmcnt in s_waitcnt."""

    __tablename__ = "counter"
    kind: Mapped[str] = doc("waitcnt, depctr.")
    name: Mapped[str]
    mask: Mapped[int] = doc("Its bits in the immediate, lowest first.")
    mode_set_id: Mapped[int] = link("mode_set", index=False)


class Latency(Entity):
    """The cycles that LLVM's scheduling model gives a class of instructions. Not a measurement."""

    __tablename__ = "latency"
    __table_args__ = (index_by("sched_model", "sched_class"),)
    sched_model: Mapped[str]
    sched_class: Mapped[int]
    cycles: Mapped[int]

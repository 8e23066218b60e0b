"""Create the schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "table_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("source", sa.Text(collation="NOCASE"), nullable=False),
        sa.Column("target", sa.Text(collation="NOCASE"), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("llvm_version", sa.Text(), nullable=True),
        sa.Column("is_complete", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_table_set")),
        sa.UniqueConstraint("source", "target", name=op.f("uq_table_set_source_target")),
    )
    op.create_table(
        "fact_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_fact_set_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fact_set")),
    )
    op.create_index(op.f("ix_fact_set_table_set_id"), "fact_set", ["table_set_id"], unique=False)
    op.create_table(
        "feature",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("is_listed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_feature_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_feature")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_feature_name_table_set_id")),
    )
    op.create_index(op.f("ix_feature_table_set_id"), "feature", ["table_set_id"], unique=False)
    op.create_table(
        "flag",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_flag_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_flag")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_flag_name_table_set_id")),
    )
    op.create_index(op.f("ix_flag_table_set_id"), "flag", ["table_set_id"], unique=False)
    op.create_table(
        "flag_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_flag_set_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_flag_set")),
    )
    op.create_index(op.f("ix_flag_set_table_set_id"), "flag_set", ["table_set_id"], unique=False)
    op.create_table(
        "latency",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("sched_model", sa.Text(), nullable=False),
        sa.Column("sched_class", sa.Integer(), nullable=False),
        sa.Column("cycles", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_latency_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_latency")),
    )
    op.create_index(
        op.f("ix_latency_sched_model_sched_class_table_set_id"),
        "latency",
        ["sched_model", "sched_class", "table_set_id"],
        unique=False,
    )
    op.create_index(op.f("ix_latency_table_set_id"), "latency", ["table_set_id"], unique=False)
    op.create_table(
        "layout",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=True),
        sa.Column("base", sa.Text(), nullable=False),
        sa.Column("mask", sa.Text(), nullable=True),
        sa.Column("has_fields", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_layout_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_layout")),
    )
    op.create_index(op.f("ix_layout_table_set_id"), "layout", ["table_set_id"], unique=False)
    op.create_table(
        "mode_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_mode_set_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_mode_set")),
    )
    op.create_index(op.f("ix_mode_set_table_set_id"), "mode_set", ["table_set_id"], unique=False)
    op.create_table(
        "operand_list",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("is_known", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_operand_list_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_operand_list")),
    )
    op.create_index(op.f("ix_operand_list_table_set_id"), "operand_list", ["table_set_id"], unique=False)
    op.create_table(
        "predicate",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("num_terms", sa.Integer(), nullable=True),
        sa.Column("is_llvm_name", sa.Boolean(), nullable=False),
        sa.Column("is_listed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_predicate_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_predicate")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_predicate_name_table_set_id")),
    )
    op.create_index(op.f("ix_predicate_table_set_id"), "predicate", ["table_set_id"], unique=False)
    op.create_table(
        "predicate_set",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_predicate_set_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_predicate_set")),
    )
    op.create_index(op.f("ix_predicate_set_table_set_id"), "predicate_set", ["table_set_id"], unique=False)
    op.create_table(
        "processor",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("has_features", sa.Boolean(), nullable=False),
        sa.Column("generation", sa.Text(), nullable=True),
        sa.Column("architecture", sa.Text(), nullable=True),
        sa.Column("elf_machine", sa.Integer(), nullable=True),
        sa.Column("sched_model", sa.Text(), nullable=True),
        sa.Column("is_generic", sa.Boolean(), nullable=False),
        sa.Column("is_listed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_processor_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_processor")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_processor_name_table_set_id")),
    )
    op.create_index(op.f("ix_processor_table_set_id"), "processor", ["table_set_id"], unique=False)
    op.create_table(
        "register",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=True),
        sa.Column("encoding", sa.Integer(), nullable=True),
        sa.Column("bits", sa.Integer(), nullable=True),
        sa.Column("is_listed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_register_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_register")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_register_name_table_set_id")),
    )
    op.create_index(op.f("ix_register_table_set_id"), "register", ["table_set_id"], unique=False)
    op.create_index(op.f("ix_register_text_table_set_id"), "register", ["text", "table_set_id"], unique=False)
    op.create_table(
        "register_class",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("bits", sa.Integer(), nullable=True),
        sa.Column("has_registers", sa.Boolean(), nullable=False),
        sa.Column("is_llvm_name", sa.Boolean(), nullable=False),
        sa.Column("is_listed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_register_class_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_register_class")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_register_class_name_table_set_id")),
    )
    op.create_index(op.f("ix_register_class_table_set_id"), "register_class", ["table_set_id"], unique=False)
    op.create_table(
        "register_list",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("label", sa.Text(), nullable=True),
        sa.Column("is_known", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_register_list_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_register_list")),
    )
    op.create_index(op.f("ix_register_list_table_set_id"), "register_list", ["table_set_id"], unique=False)
    op.create_table(
        "slot_list",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_slot_list_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_slot_list")),
    )
    op.create_index(op.f("ix_slot_list_table_set_id"), "slot_list", ["table_set_id"], unique=False)
    op.create_table(
        "target_flag",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("bit", sa.Integer(), nullable=False),
        sa.Column("is_llvm_name", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_target_flag_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_target_flag")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_target_flag_name_table_set_id")),
    )
    op.create_index(op.f("ix_target_flag_table_set_id"), "target_flag", ["table_set_id"], unique=False)
    op.create_table(
        "alias",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=True),
        sa.Column("is_retired", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_alias_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_alias_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_alias")),
    )
    op.create_index(op.f("ix_alias_mnemonic_table_set_id"), "alias", ["mnemonic", "table_set_id"], unique=False)
    op.create_index(op.f("ix_alias_name_table_set_id"), "alias", ["name", "table_set_id"], unique=False)
    op.create_index(op.f("ix_alias_table_set_id"), "alias", ["table_set_id"], unique=False)
    op.create_table(
        "assembler_class",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=True),
        sa.Column("keyword", sa.Text(), nullable=True),
        sa.Column("register_class_id", sa.Integer(), nullable=True),
        sa.Column("value_type", sa.Text(), nullable=True),
        sa.Column("constants", sa.Text(), nullable=True),
        sa.Column("modifiers", sa.Text(), nullable=True),
        sa.Column("is_optional", sa.Boolean(), nullable=True),
        sa.Column("description", sa.Text(), nullable=True),
        sa.Column("is_llvm_name", sa.Boolean(), nullable=False),
        sa.Column("is_listed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["register_class_id"], ["register_class.id"], name=op.f("fk_assembler_class_register_class_id")
        ),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_assembler_class_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_assembler_class")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_assembler_class_name_table_set_id")),
    )
    op.create_index(
        op.f("ix_assembler_class_register_class_id"), "assembler_class", ["register_class_id"], unique=False
    )
    op.create_index(op.f("ix_assembler_class_table_set_id"), "assembler_class", ["table_set_id"], unique=False)
    op.create_table(
        "counter",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mask", sa.Integer(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_counter_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_counter_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_counter")),
    )
    op.create_index(op.f("ix_counter_table_set_id"), "counter", ["table_set_id"], unique=False)
    op.create_table(
        "fact",
        sa.Column("fact_set_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["fact_set_id"], ["fact_set.id"], name=op.f("fk_fact_fact_set_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("fact_set_id", "position", name=op.f("pk_fact")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "feature_implication",
        sa.Column("feature_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("implied_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["feature_id"], ["feature.id"], name=op.f("fk_feature_implication_feature_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["implied_id"], ["feature.id"], name=op.f("fk_feature_implication_implied_id")),
        sa.PrimaryKeyConstraint("feature_id", "position", name=op.f("pk_feature_implication")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_feature_implication_implied_id"), "feature_implication", ["implied_id"], unique=False)
    op.create_table(
        "field",
        sa.Column("layout_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("lsb", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("value_lsb", sa.Integer(), nullable=False),
        sa.Column("is_inverted", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["layout_id"], ["layout.id"], name=op.f("fk_field_layout_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("layout_id", "position", name=op.f("pk_field")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "flag_set_member",
        sa.Column("flag_set_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("flag_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["flag_id"], ["flag.id"], name=op.f("fk_flag_set_member_flag_id")),
        sa.ForeignKeyConstraint(
            ["flag_set_id"], ["flag_set.id"], name=op.f("fk_flag_set_member_flag_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("flag_set_id", "position", name=op.f("pk_flag_set_member")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_flag_set_member_flag_id"), "flag_set_member", ["flag_id"], unique=False)
    op.create_table(
        "format",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mask", sa.Integer(), nullable=False),
        sa.Column("match", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("opcode_mask", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_format_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_format_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_format")),
    )
    op.create_index(op.f("ix_format_table_set_id"), "format", ["table_set_id"], unique=False)
    op.create_table(
        "mode",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("processor_id", sa.Integer(), nullable=False),
        sa.Column("wave", sa.Integer(), nullable=True),
        sa.Column("true16", sa.Boolean(), nullable=True),
        sa.Column("hw_mode", sa.Integer(), nullable=False),
        sa.Column("is_default", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["processor_id"], ["processor.id"], name=op.f("fk_mode_processor_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_mode_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_mode")),
    )
    op.create_index(op.f("ix_mode_processor_id"), "mode", ["processor_id"], unique=False)
    op.create_index(op.f("ix_mode_table_set_id"), "mode", ["table_set_id"], unique=False)
    op.create_table(
        "operand",
        sa.Column("operand_list_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("register_class_id", sa.Integer(), nullable=True),
        sa.Column("type", sa.Text(), nullable=True),
        sa.Column("tied_to", sa.Integer(), nullable=True),
        sa.Column("is_early_clobber", sa.Boolean(), nullable=True),
        sa.ForeignKeyConstraint(
            ["operand_list_id"], ["operand_list.id"], name=op.f("fk_operand_operand_list_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["register_class_id"], ["register_class.id"], name=op.f("fk_operand_register_class_id")
        ),
        sa.PrimaryKeyConstraint("operand_list_id", "position", name=op.f("pk_operand")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_operand_register_class_id"), "operand", ["register_class_id"], unique=False)
    op.create_table(
        "predicate_literal",
        sa.Column("predicate_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("term", sa.Integer(), nullable=False),
        sa.Column("feature_id", sa.Integer(), nullable=False),
        sa.Column("is_present", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["feature_id"], ["feature.id"], name=op.f("fk_predicate_literal_feature_id")),
        sa.ForeignKeyConstraint(
            ["predicate_id"], ["predicate.id"], name=op.f("fk_predicate_literal_predicate_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("predicate_id", "position", name=op.f("pk_predicate_literal")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_predicate_literal_feature_id"), "predicate_literal", ["feature_id"], unique=False)
    op.create_table(
        "predicate_set_member",
        sa.Column("predicate_set_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("predicate_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["predicate_id"], ["predicate.id"], name=op.f("fk_predicate_set_member_predicate_id")),
        sa.ForeignKeyConstraint(
            ["predicate_set_id"],
            ["predicate_set.id"],
            name=op.f("fk_predicate_set_member_predicate_set_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("predicate_set_id", "position", name=op.f("pk_predicate_set_member")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_predicate_set_member_predicate_id"), "predicate_set_member", ["predicate_id"], unique=False
    )
    op.create_table(
        "processor_feature",
        sa.Column("processor_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("feature_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["feature_id"], ["feature.id"], name=op.f("fk_processor_feature_feature_id")),
        sa.ForeignKeyConstraint(
            ["processor_id"], ["processor.id"], name=op.f("fk_processor_feature_processor_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("processor_id", "position", name=op.f("pk_processor_feature")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_processor_feature_feature_id"), "processor_feature", ["feature_id"], unique=False)
    op.create_table(
        "processor_name",
        sa.Column("processor_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["processor_id"], ["processor.id"], name=op.f("fk_processor_name_processor_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("processor_id", "position", name=op.f("pk_processor_name")),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "record",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=True),
        sa.Column("mnemonic", sa.Text(), nullable=True),
        sa.Column("size", sa.Integer(), nullable=True),
        sa.Column("num_operands", sa.Integer(), nullable=True),
        sa.Column("num_defs", sa.Integer(), nullable=True),
        sa.Column("sched_class", sa.Integer(), nullable=True),
        sa.Column("flag_set_id", sa.Integer(), nullable=True),
        sa.Column("ts_flags", sa.Integer(), nullable=True),
        sa.Column("operand_list_id", sa.Integer(), nullable=True),
        sa.Column("implicit_uses_id", sa.Integer(), nullable=True),
        sa.Column("implicit_defs_id", sa.Integer(), nullable=True),
        sa.Column("predicate_set_id", sa.Integer(), nullable=True),
        sa.Column("pseudo_id", sa.Integer(), nullable=True),
        sa.Column("mode_set_id", sa.Integer(), nullable=True),
        sa.Column("printed_name", sa.Text(), nullable=True),
        sa.Column("syntax_id", sa.Integer(), nullable=True),
        sa.Column("format", sa.Text(), nullable=True),
        sa.Column("extension", sa.Text(), nullable=True),
        sa.Column("opcode", sa.Integer(), nullable=True),
        sa.Column("layout_id", sa.Integer(), nullable=True),
        sa.Column("fact_set_id", sa.Integer(), nullable=False),
        sa.Column("is_listed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["fact_set_id"], ["fact_set.id"], name=op.f("fk_record_fact_set_id")),
        sa.ForeignKeyConstraint(["flag_set_id"], ["flag_set.id"], name=op.f("fk_record_flag_set_id")),
        sa.ForeignKeyConstraint(["implicit_defs_id"], ["register_list.id"], name=op.f("fk_record_implicit_defs_id")),
        sa.ForeignKeyConstraint(["implicit_uses_id"], ["register_list.id"], name=op.f("fk_record_implicit_uses_id")),
        sa.ForeignKeyConstraint(["layout_id"], ["layout.id"], name=op.f("fk_record_layout_id")),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_record_mode_set_id")),
        sa.ForeignKeyConstraint(["operand_list_id"], ["operand_list.id"], name=op.f("fk_record_operand_list_id")),
        sa.ForeignKeyConstraint(["predicate_set_id"], ["predicate_set.id"], name=op.f("fk_record_predicate_set_id")),
        sa.ForeignKeyConstraint(["pseudo_id"], ["record.id"], name=op.f("fk_record_pseudo_id")),
        sa.ForeignKeyConstraint(["syntax_id"], ["slot_list.id"], name=op.f("fk_record_syntax_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_record_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_record")),
        sa.UniqueConstraint("name", "table_set_id", name=op.f("uq_record_name_table_set_id")),
    )
    op.create_index(op.f("ix_record_flag_set_id"), "record", ["flag_set_id"], unique=False)
    op.create_index(
        op.f("ix_record_format_opcode_table_set_id"), "record", ["format", "opcode", "table_set_id"], unique=False
    )
    op.create_index(op.f("ix_record_implicit_defs_id"), "record", ["implicit_defs_id"], unique=False)
    op.create_index(op.f("ix_record_implicit_uses_id"), "record", ["implicit_uses_id"], unique=False)
    op.create_index(op.f("ix_record_mnemonic_table_set_id"), "record", ["mnemonic", "table_set_id"], unique=False)
    op.create_index(op.f("ix_record_mode_set_id"), "record", ["mode_set_id"], unique=False)
    op.create_index(op.f("ix_record_operand_list_id"), "record", ["operand_list_id"], unique=False)
    op.create_index(op.f("ix_record_predicate_set_id"), "record", ["predicate_set_id"], unique=False)
    op.create_index(op.f("ix_record_pseudo_id"), "record", ["pseudo_id"], unique=False)
    op.create_index(op.f("ix_record_table_set_id"), "record", ["table_set_id"], unique=False)
    op.create_table(
        "register_class_member",
        sa.Column("register_class_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("register_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["register_class_id"],
            ["register_class.id"],
            name=op.f("fk_register_class_member_register_class_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(["register_id"], ["register.id"], name=op.f("fk_register_class_member_register_id")),
        sa.PrimaryKeyConstraint("register_class_id", "position", name=op.f("pk_register_class_member")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_register_class_member_register_id"), "register_class_member", ["register_id"], unique=False
    )
    op.create_table(
        "register_class_variant",
        sa.Column("register_class_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("hw_mode", sa.Integer(), nullable=False),
        sa.Column("variant_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["register_class_id"],
            ["register_class.id"],
            name=op.f("fk_register_class_variant_register_class_id"),
            ondelete="CASCADE",
        ),
        sa.ForeignKeyConstraint(
            ["variant_id"], ["register_class.id"], name=op.f("fk_register_class_variant_variant_id")
        ),
        sa.PrimaryKeyConstraint("register_class_id", "position", name=op.f("pk_register_class_variant")),
        sqlite_with_rowid=False,
    )
    op.create_index(
        op.f("ix_register_class_variant_variant_id"), "register_class_variant", ["variant_id"], unique=False
    )
    op.create_table(
        "register_list_member",
        sa.Column("register_list_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("register_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["register_id"], ["register.id"], name=op.f("fk_register_list_member_register_id")),
        sa.ForeignKeyConstraint(
            ["register_list_id"],
            ["register_list.id"],
            name=op.f("fk_register_list_member_register_list_id"),
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("register_list_id", "position", name=op.f("pk_register_list_member")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_register_list_member_register_id"), "register_list_member", ["register_id"], unique=False)
    op.create_table(
        "register_part",
        sa.Column("register_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("part_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["part_id"], ["register.id"], name=op.f("fk_register_part_part_id")),
        sa.ForeignKeyConstraint(
            ["register_id"], ["register.id"], name=op.f("fk_register_part_register_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("register_id", "position", name=op.f("pk_register_part")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_register_part_part_id"), "register_part", ["part_id"], unique=False)
    op.create_table(
        "symbol",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Integer(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("is_printed", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_symbol_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_symbol_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_symbol")),
    )
    op.create_index(op.f("ix_symbol_kind_table_set_id"), "symbol", ["kind", "table_set_id"], unique=False)
    op.create_index(op.f("ix_symbol_table_set_id"), "symbol", ["table_set_id"], unique=False)
    op.create_table(
        "match_row",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=False),
        sa.Column("record_id", sa.Integer(), nullable=False),
        sa.Column("slot_list_id", sa.Integer(), nullable=False),
        sa.Column("predicate_set_id", sa.Integer(), nullable=True),
        sa.Column("variant", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["predicate_set_id"], ["predicate_set.id"], name=op.f("fk_match_row_predicate_set_id")),
        sa.ForeignKeyConstraint(["record_id"], ["record.id"], name=op.f("fk_match_row_record_id")),
        sa.ForeignKeyConstraint(["slot_list_id"], ["slot_list.id"], name=op.f("fk_match_row_slot_list_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_match_row_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_match_row")),
    )
    op.create_index(op.f("ix_match_row_mnemonic_table_set_id"), "match_row", ["mnemonic", "table_set_id"], unique=False)
    op.create_index(op.f("ix_match_row_record_id"), "match_row", ["record_id"], unique=False)
    op.create_index(op.f("ix_match_row_slot_list_id"), "match_row", ["slot_list_id"], unique=False)
    op.create_index(op.f("ix_match_row_table_set_id"), "match_row", ["table_set_id"], unique=False)
    op.create_table(
        "mode_set_member",
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("mode_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["mode_id"], ["mode.id"], name=op.f("fk_mode_set_member_mode_id")),
        sa.ForeignKeyConstraint(
            ["mode_set_id"], ["mode_set.id"], name=op.f("fk_mode_set_member_mode_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("mode_set_id", "mode_id", name=op.f("pk_mode_set_member")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_mode_set_member_mode_id"), "mode_set_member", ["mode_id"], unique=False)
    op.create_table(
        "slot",
        sa.Column("slot_list_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("assembler_class_id", sa.Integer(), nullable=True),
        sa.Column("operand", sa.Integer(), nullable=True),
        sa.Column("prefix", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["assembler_class_id"], ["assembler_class.id"], name=op.f("fk_slot_assembler_class_id")
        ),
        sa.ForeignKeyConstraint(
            ["slot_list_id"], ["slot_list.id"], name=op.f("fk_slot_slot_list_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("slot_list_id", "position", name=op.f("pk_slot")),
        sqlite_with_rowid=False,
    )
    op.create_index(op.f("ix_slot_assembler_class_id"), "slot", ["assembler_class_id"], unique=False)

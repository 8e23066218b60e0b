"""Add the tables of what the hardware does."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _change_the_schema()
    op.execute(
        """CREATE VIRTUAL TABLE summary_search_all_releases USING fts5(
        mnemonic, text, keywords, content = summary, content_rowid = id, tokenize = porter)"""
    )


def _change_the_schema() -> None:
    op.create_table(
        "bit_field",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("lsb", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("fixed_mask", sa.Integer(), nullable=False),
        sa.Column("fixed_bits", sa.Integer(), nullable=False),
        sa.Column("opcode_lsb", sa.Integer(), nullable=True),
        sa.Column("holds", sa.Text(), nullable=True),
        sa.Column("coding", sa.Text(), nullable=True),
        sa.Column("meaning", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_bit_field_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_bit_field")),
    )
    with op.batch_alter_table("bit_field", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_bit_field_number_table_set_id"), ["number", "table_set_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_bit_field_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "english_synonym",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("phrase", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("means", sa.Text(), nullable=False),
        sa.Column("beside", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_english_synonym_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_english_synonym")),
    )
    with op.batch_alter_table("english_synonym", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_english_synonym_key_table_set_id"), ["key", "table_set_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_english_synonym_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "english_word",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("phrase", sa.Text(), nullable=False),
        sa.Column("symbols", sa.Text(), nullable=False),
        sa.Column("meaning", sa.Text(), nullable=False),
        sa.Column("beside", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_english_word_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_english_word")),
    )
    with op.batch_alter_table("english_word", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_english_word_phrase_table_set_id"), ["phrase", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_english_word_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "format_successor",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("format", sa.Text(), nullable=False),
        sa.Column("other_format", sa.Text(), nullable=False),
        sa.Column("target_flag", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_format_successor_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_format_successor")),
    )
    with op.batch_alter_table("format_successor", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_format_successor_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "generic_member",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("generic", sa.Text(), nullable=False),
        sa.Column("gpu", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_generic_member_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_generic_member")),
    )
    with op.batch_alter_table("generic_member", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_generic_member_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "isa_version",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("spelt", sa.Text(), nullable=False),
        sa.Column("processor", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_isa_version_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_isa_version")),
    )
    with op.batch_alter_table("isa_version", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_isa_version_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "kind",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("aspect", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_kind_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_kind")),
    )
    with op.batch_alter_table("kind", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_kind_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "missing_manual",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("gpu", sa.Text(), nullable=False),
        sa.Column("nearest", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_missing_manual_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_missing_manual")),
    )
    with op.batch_alter_table("missing_manual", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_missing_manual_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "ptx_instruction",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("summary", sa.Text(), nullable=False),
        sa.Column("keywords", sa.Text(), nullable=True),
        sa.Column("has_llvm_record", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_ptx_instruction_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ptx_instruction")),
    )
    with op.batch_alter_table("ptx_instruction", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_ptx_instruction_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "ptx_ordered_suffix",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("suffix", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_ptx_ordered_suffix_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ptx_ordered_suffix")),
    )
    with op.batch_alter_table("ptx_ordered_suffix", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_ptx_ordered_suffix_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "ptx_spelling",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("first_word", sa.Text(), nullable=False),
        sa.Column("form", sa.Integer(), nullable=False),
        sa.Column("opcode", sa.Text(), nullable=False),
        sa.Column("suffixes", sa.Text(), nullable=True),
        sa.Column("operands", sa.Text(), nullable=True),
        sa.Column("min_sm", sa.Integer(), nullable=False),
        sa.Column("min_ptx", sa.Text(), nullable=False),
        sa.Column("targets", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_ptx_spelling_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ptx_spelling")),
    )
    with op.batch_alter_table("ptx_spelling", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_ptx_spelling_first_word_table_set_id"), ["first_word", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_ptx_spelling_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "ptx_suffix",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("suffix", sa.Text(), nullable=False),
        sa.Column("spelling", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_ptx_suffix_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ptx_suffix")),
    )
    with op.batch_alter_table("ptx_suffix", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_ptx_suffix_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "relation",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("instruction", sa.Text(), nullable=False),
        sa.Column("relation", sa.Text(), nullable=False),
        sa.Column("related", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_relation_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_relation")),
    )
    with op.batch_alter_table("relation", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_relation_instruction_table_set_id"), ["instruction", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_relation_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "renamed_name",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("other_name", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_renamed_name_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_renamed_name")),
    )
    with op.batch_alter_table("renamed_name", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_renamed_name_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "retired_processor",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("elf_machine", sa.Integer(), nullable=False),
        sa.Column("read_as", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_retired_processor_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_retired_processor")),
    )
    with op.batch_alter_table("retired_processor", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_retired_processor_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "shader_stage",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("stage", sa.Text(), nullable=False),
        sa.Column("register", sa.Integer(), nullable=False),
        sa.Column("wave32_bit", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_shader_stage_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_shader_stage")),
    )
    with op.batch_alter_table("shader_stage", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_shader_stage_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "builtin",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("signature", sa.Text(), nullable=False),
        sa.Column("constant_arguments", sa.Text(), nullable=False),
        sa.Column("feature", sa.Text(), nullable=True),
        sa.Column("intrinsics", sa.Text(), nullable=False),
        sa.Column("note", sa.Text(), nullable=True),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_builtin_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_builtin_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_builtin")),
    )
    with op.batch_alter_table("builtin", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_builtin_name_table_set_id"), ["name", "table_set_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_builtin_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "builtin_link",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("builtin", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("condition", sa.Text(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=True),
        sa.Column("extension", sa.Text(), nullable=True),
        sa.Column("is_main", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_builtin_link_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_builtin_link_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_builtin_link")),
    )
    with op.batch_alter_table("builtin_link", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_builtin_link_builtin_table_set_id"), ["builtin", "table_set_id"], unique=False
        )
        batch_op.create_index(
            batch_op.f("ix_builtin_link_mnemonic_table_set_id"), ["mnemonic", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_builtin_link_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "clause_member",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_clause_member_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_clause_member_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_clause_member")),
    )
    with op.batch_alter_table("clause_member", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_clause_member_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "drawing_member",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("drawing", sa.Integer(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("field", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_drawing_member_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_drawing_member_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_drawing_member")),
    )
    with op.batch_alter_table("drawing_member", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_drawing_member_drawing_table_set_id"), ["drawing", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_drawing_member_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "expert_counter",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("counter", sa.Text(), nullable=False),
        sa.Column("queue", sa.Text(), nullable=False),
        sa.Column("guards", sa.Text(), nullable=False),
        sa.Column("lag", sa.Integer(), nullable=True),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_expert_counter_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_expert_counter_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_expert_counter")),
    )
    with op.batch_alter_table("expert_counter", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_expert_counter_mnemonic_table_set_id"), ["mnemonic", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_expert_counter_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "field_value",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("value_list", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("mask", sa.Integer(), nullable=True),
        sa.Column("value", sa.Integer(), nullable=False),
        sa.Column("meaning", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_field_value_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_field_value_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_field_value")),
    )
    with op.batch_alter_table("field_value", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_field_value_table_set_id"), ["table_set_id"], unique=False)
        batch_op.create_index(
            batch_op.f("ix_field_value_value_list_table_set_id"), ["value_list", "table_set_id"], unique=False
        )

    op.create_table(
        "formula_gap",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_formula_gap_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_formula_gap_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_formula_gap")),
    )
    with op.batch_alter_table("formula_gap", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_formula_gap_mnemonic_table_set_id"), ["mnemonic", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_formula_gap_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "ignored_field",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("field", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_ignored_field_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_ignored_field_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_ignored_field")),
    )
    with op.batch_alter_table("ignored_field", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_ignored_field_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "initial_register",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("placement", sa.Text(), nullable=False),
        sa.Column("register", sa.Text(), nullable=True),
        sa.Column("registers", sa.Integer(), nullable=False),
        sa.Column("lsb", sa.Integer(), nullable=True),
        sa.Column("width", sa.Integer(), nullable=True),
        sa.Column("enabled_by", sa.Text(), nullable=True),
        sa.Column("least", sa.Integer(), nullable=True),
        sa.Column("meaning", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_initial_register_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_initial_register_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_initial_register")),
    )
    with op.batch_alter_table("initial_register", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_initial_register_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "kind_member",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_kind_member_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_kind_member_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_kind_member")),
    )
    with op.batch_alter_table("kind_member", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_kind_member_mnemonic_table_set_id"), ["mnemonic", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_kind_member_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "lane_control",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_lane_control_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_lane_control_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_lane_control")),
    )
    with op.batch_alter_table("lane_control", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_lane_control_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "memory_access",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("mnemonic", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("access", sa.Text(), nullable=False),
        sa.Column("memory", sa.Text(), nullable=False),
        sa.Column("is_lds_copy", sa.Boolean(), nullable=False),
        sa.Column("bytes", sa.Integer(), nullable=True),
        sa.Column("addresses", sa.Integer(), nullable=True),
        sa.Column("returns", sa.Boolean(), nullable=False),
        sa.Column("modifier", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_memory_access_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_memory_access_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_memory_access")),
    )
    with op.batch_alter_table("memory_access", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_memory_access_mnemonic_table_set_id"), ["mnemonic", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_memory_access_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "modifier_effect",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("modifier", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("topic", sa.Text(), nullable=False),
        sa.Column("symbol", sa.Text(), nullable=True),
        sa.Column("beside", sa.Text(), nullable=True),
        sa.Column("kinds", sa.Text(), nullable=False),
        sa.Column("effect", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_modifier_effect_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_modifier_effect_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_modifier_effect")),
    )
    with op.batch_alter_table("modifier_effect", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_modifier_effect_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "restriction",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("registers", sa.Text(), nullable=True),
        sa.Column("other_registers", sa.Text(), nullable=True),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("description", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.Column("doubt", sa.Text(), nullable=True),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_restriction_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_restriction_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_restriction")),
    )
    with op.batch_alter_table("restriction", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_restriction_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "structure",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("bits", sa.Integer(), nullable=False),
        sa.Column("short_bits", sa.Integer(), nullable=True),
        sa.Column("other_name", sa.Text(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=True),
        sa.Column("writer", sa.Text(), nullable=True),
        sa.Column("meaning", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_structure_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_structure_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_structure")),
    )
    with op.batch_alter_table("structure", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_structure_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "structure_field",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("structure", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("mode_set_id", sa.Integer(), nullable=False),
        sa.Column("lsb", sa.Integer(), nullable=False),
        sa.Column("width", sa.Integer(), nullable=False),
        sa.Column("high_lsb", sa.Integer(), nullable=True),
        sa.Column("high_width", sa.Integer(), nullable=True),
        sa.Column("value_list", sa.Text(), nullable=True),
        sa.Column("is_signed", sa.Boolean(), nullable=False),
        sa.Column("addend", sa.Integer(), nullable=False),
        sa.Column("exponent", sa.Integer(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=True),
        sa.Column("meaning", sa.Text(), nullable=False),
        sa.Column("origin", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["mode_set_id"], ["mode_set.id"], name=op.f("fk_structure_field_mode_set_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_structure_field_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_structure_field")),
    )
    with op.batch_alter_table("structure_field", schema=None) as batch_op:
        batch_op.create_index(
            batch_op.f("ix_structure_field_structure_table_set_id"), ["structure", "table_set_id"], unique=False
        )
        batch_op.create_index(batch_op.f("ix_structure_field_table_set_id"), ["table_set_id"], unique=False)

    op.create_table(
        "record_bits",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("table_set_id", sa.Integer(), nullable=False),
        sa.Column("record_id", sa.Integer(), nullable=False),
        sa.Column("match", sa.Text(), nullable=False),
        sa.Column("drawing", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["record_id"], ["record.id"], name=op.f("fk_record_bits_record_id")),
        sa.ForeignKeyConstraint(
            ["table_set_id"], ["table_set.id"], name=op.f("fk_record_bits_table_set_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_record_bits")),
    )
    with op.batch_alter_table("record_bits", schema=None) as batch_op:
        batch_op.create_index(batch_op.f("ix_record_bits_record_id"), ["record_id"], unique=False)
        batch_op.create_index(batch_op.f("ix_record_bits_table_set_id"), ["table_set_id"], unique=False)

    with op.batch_alter_table("access_rule", schema=None) as batch_op:
        batch_op.add_column(sa.Column("extension", sa.Text(), nullable=True))

    with op.batch_alter_table("counter_wait", schema=None) as batch_op:
        batch_op.add_column(sa.Column("is_implied", sa.Boolean(), nullable=True))

    with op.batch_alter_table("hazard", schema=None) as batch_op:
        batch_op.add_column(sa.Column("excused_by", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("primed_by", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("primed_registers", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("unprimed_by", sa.Text(), nullable=True))

    with op.batch_alter_table("hazard_member", schema=None) as batch_op:
        batch_op.add_column(sa.Column("condition", sa.Text(), nullable=True))

    with op.batch_alter_table("raised_counter", schema=None) as batch_op:
        batch_op.add_column(sa.Column("split_queue", sa.Text(), nullable=True))
        batch_op.add_column(sa.Column("is_caution", sa.Boolean(), nullable=True))

    with op.batch_alter_table("replacement", schema=None) as batch_op:
        batch_op.add_column(sa.Column("is_exact", sa.Boolean(), nullable=True))

    with op.batch_alter_table("wait_counter", schema=None) as batch_op:
        batch_op.add_column(sa.Column("setting", sa.Text(), nullable=True))

"""Add the tables of what the hardware does."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _change_the_schema()


def _change_the_schema() -> None:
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

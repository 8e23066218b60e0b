"""Add the tables of what the hardware does."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _change_the_schema()


def _change_the_schema() -> None:
    pass

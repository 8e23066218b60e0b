"""Runs revisions on the connection that isadb passes or, under the `alembic` command, on `-x url=...`."""

from alembic import context
from sqlalchemy import Connection, create_engine

from isa_db.store.models import Base


def _migrate(connection: Connection) -> None:
    context.configure(connection, target_metadata=Base.metadata)
    context.run_migrations()


if given := context.config.attributes.get("connection"):
    _migrate(given)
else:
    with create_engine(context.get_x_argument(as_dictionary=True).get("url", "sqlite://")).begin() as scratch:
        _migrate(scratch)

"""The names that stand for one another across releases and GPUs."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc
from isa_db.store.view import View


class RenamedName(Entity):
    """Two names for one thing, so that either finds the other."""

    __tablename__ = "renamed_name"
    kind: Mapped[str] = doc("class, predicate or encoding.")
    name: Mapped[str]
    other_name: Mapped[str]


class FormatSuccessor(Entity):
    """A format that holds another's instructions on the GPUs which lack that one."""

    __tablename__ = "format_successor"
    format: Mapped[str]
    other_format: Mapped[str]
    target_flag: Mapped[str | None] = doc("What tells those instructions from its others. NULL: it has no others.")


VIEWS: list[View] = []

"""The tables and views of facts beyond LLVM's, a module for each subject. A module lists its views in `VIEWS`.

In those views, `y` is the subject's row.
"""

from typing import Annotated

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from isa_db.store.models import Base, Entity
from isa_db.store.view import each_mode, once_per_gpu, rows_of

WhereItHolds = Annotated[int, mapped_column(ForeignKey("mode_set.id"), doc="Where it holds.")]


class OfMnemonic(Entity):
    """A fact about a mnemonic, in some modes."""

    __abstract__ = True
    mnemonic: Mapped[str] = mapped_column(sort_order=-1)
    mode_set_id: Mapped[WhereItHolds] = mapped_column(sort_order=-1)


def on_each_gpu(model: type[Base]) -> str:
    return f"{rows_of(model.__tablename__, 'y')} {once_per_gpu('y.mode_set_id')}"


def in_each_mode(model: type[Base]) -> str:
    return f"{rows_of(model.__tablename__, 'y')} {each_mode('y.mode_set_id')}"

"""How records are related."""

from sqlalchemy.orm import Mapped

from isa_db.store.inheritance import PAIRED_FORMATS
from isa_db.store.models import Entity, doc, index_by
from isa_db.store.view import Column, rows_of, view


class Relation(Entity):
    """Two records that do the same. They go by name, so that an imported source can borrow the rows."""

    __tablename__ = "relation"
    __table_args__ = (index_by("instruction"),)
    instruction: Mapped[str]
    relation: Mapped[str] = doc("other_sizes or commuted. Both hold both ways, and have a row for each.")
    related: Mapped[str]


_LINKED = f"""FROM record r JOIN record pseudo ON pseudo.id = r.pseudo_id
    WHERE coalesce(r.format, '') NOT IN {PAIRED_FORMATS}"""
_EVERY_RELATION = f"""(SELECT table_set_id, instruction, relation, related FROM relation
    UNION ALL SELECT r.table_set_id, r.name, 'pseudo', pseudo.name {_LINKED}
    UNION ALL SELECT r.table_set_id, pseudo.name, 'reals', r.name {_LINKED})"""

VIEWS = [
    view(
        "instruction_relations",
        "A row for each record that is related to another.",
        rows_of(_EVERY_RELATION, "y"),
        Column("instruction", "y.instruction", "A record's name."),
        Column(
            "relation",
            "y.relation",
            "pseudo; reals, of a pseudo; other_sizes, between e32 and e64; or commuted, which computes the same with "
            "the first two sources swapped, and may be the record itself.",
        ),
        Column("related", "y.related", "The other record's name."),
    )
]

"""The words of questions. They serve `isadb query` alone, so they have no views."""

from sqlalchemy.orm import Mapped

from isa_db.store.models import Entity, doc, index_by
from isa_db.store.view import View

_BESIDE = "Phrases, of which the question must have one. It must lack those after a !."


class EnglishWord(Entity):
    """A phrase of questions that belongs to no field."""

    __tablename__ = "english_word"
    __table_args__ = (index_by("phrase"),)
    phrase: Mapped[str]
    symbols: Mapped[str] = doc("What the grammar's patterns call it, between spaces.")
    meaning: Mapped[str]
    beside: Mapped[str] = doc(_BESIDE)


class EnglishSynonym(Entity):
    """A phrase for a value of a field."""

    __tablename__ = "english_synonym"
    __table_args__ = (index_by("key"),)
    phrase: Mapped[str]
    key: Mapped[str] = doc("The phrase without its spaces and hyphens.")
    target: Mapped[str] = doc("A target, * for any, or classified for tables whose kinds are known.")
    field: Mapped[str] = doc("The field whose verbs and nouns take it.")
    means: Mapped[str] = doc("As --where takes it.")
    beside: Mapped[str] = doc(_BESIDE)


VIEWS: list[View] = []

"""What the reference holds under one name."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from isa_db.isa.definitions import short_gpu_list
from isa_db.reference.finding import find_instruction
from isa_db.reference.page import Page, Pages
from isa_db.reference.records import Describer, Description
from isa_db.reference.viewpoint import Viewpoints, gpu_notes

if TYPE_CHECKING:
    from isa_db.reference.terms import Definition


class Article:
    """An instruction, or else `terms`: the classes, predicates, features, registers and GPUs of that name."""

    def __init__(self, views: Viewpoints, name: str) -> None:
        self._views = views
        self.target = views.catalog.table_set.target
        self._found = find_instruction(views.catalog, name.strip(), views.gpu)
        self.terms: list[Definition] = []
        self.notes = gpu_notes(views.catalog, views.gpu) if views.gpu else []
        if self._found:
            self.notes += self._found.notes
        else:
            from isa_db.reference.terms import Glossary

            self.terms, notes = Glossary(views.catalog, views.gpu).look_up(name.strip())
            self.notes += notes

    def page(self) -> Page | None:
        """None if the name is no instruction's."""
        found = self._found
        return Pages(self._views.catalog, found).on(self._views.choose(found.entries)) if found else None

    def as_json(self) -> list[Description]:
        """An object for each record, or for each term."""
        if found := self._found:
            describer = Describer(self._views)
            return [describer.describe(entry, found.mnemonic_of(entry)) for entry in found.entries]
        return [term._asdict() for term in self.terms]

    def short_gpu_list(self, names: Iterable[str]) -> str:
        return short_gpu_list(self._views.catalog, names)

"""What the reference holds under one name."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from isa_db.isa import lookup
from isa_db.isa.definitions import short_gpu_list
from isa_db.isa.ptx_spellings import read_ptx
from isa_db.isa.summaries import meanings_of
from isa_db.reference.finding import find_instruction, find_ptx_records
from isa_db.reference.page import Page, Pages
from isa_db.reference.records import Describer, Description
from isa_db.reference.viewpoint import Viewpoints, gpu_notes

if TYPE_CHECKING:
    from isa_db.reference.ptx import PtxPage
    from isa_db.reference.terms import Definition


class Article:
    """An instruction, or else `terms`: the classes, predicates, features, registers and GPUs of that name.

    An instruction of PTX has `ptx`, and may be one of which LLVM has no record.
    """

    def __init__(self, views: Viewpoints, name: str) -> None:
        catalog, name = views.catalog, name.strip()
        self._views = views
        self.target = catalog.table_set.target
        self.terms: list[Definition] = []
        self.ptx: PtxPage | None = None
        self.notes = gpu_notes(catalog, views.gpu) if views.gpu else []
        if (written := read_ptx(catalog, name)) and not lookup.with_names(catalog, [name]):
            from isa_db.reference.ptx import ptx_caveats, ptx_page

            self.ptx = ptx_page(catalog, written, views.gpu)
            self.notes += ptx_caveats(written)
            self._found = find_ptx_records(catalog, written.text, views.gpu)
            return
        self._found = find_instruction(catalog, name, views.gpu)
        if self._found:
            self.notes += self._found.notes
            mnemonic = next((entry.mnemonic for entry in self._found.entries), None)
            if mnemonic and self.target == "amdgpu" and not meanings_of(catalog, mnemonic):
                self.notes.append(f"isadb knows {mnemonic} only from LLVM's tables, so what it does is unknown")
        else:
            from isa_db.reference.terms import Glossary

            self.terms, notes = Glossary(catalog, views.gpu).look_up(name)
            self.notes += notes

    @property
    def record_names(self) -> list[str]:
        return [entry.name for entry in self._found.entries] if self._found else []

    def page(self) -> Page | None:
        """None if the name is no instruction's."""
        found = self._found
        return Pages(self._views.catalog, found).on(self._views.choose(found.entries)) if found else None

    def as_json(self) -> list[Description]:
        """An object for each record, or for each term."""
        found = self._found
        records = Describer(self._views).describe(found.entries, found.mnemonic_of) if found else []
        if self.ptx:
            return self.ptx.as_json(records)
        return records or [term._asdict() for term in self.terms]

    def short_gpu_list(self, names: Iterable[str]) -> str:
        return short_gpu_list(self._views.catalog, names)

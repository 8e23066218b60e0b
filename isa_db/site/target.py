"""The pages of one target."""

from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, partial
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.lookup import by_mnemonic
from isa_db.reference.finding import of_mnemonic
from isa_db.reference.gpu_page import InstructionSets, gpu_page
from isa_db.reference.terms import ClassTerm, Glossary
from isa_db.reference.viewpoint import usual_gpu
from isa_db.site.instructions import Listing, merged_page
from isa_db.site.lineup import GpuGroup, Lineup
from isa_db.site.rendering import File, Renderer
from isa_db.site.search import search_index


class Made(NamedTuple):
    files: list[File]
    entry: Listing | ClassTerm | None  # what the list of such pages says of it


Job = Callable[[], Made]


class TargetSite:
    """`homes` has each target's front page by the time that a job is called."""

    def __init__(self, catalog: Catalog, gpus: Sequence[str], globs: Sequence[str], homes: Mapping[str, str]) -> None:
        self._catalog = catalog
        self._homes = homes
        self._lineup = Lineup(catalog, gpus)
        self._sets = InstructionSets(catalog)
        self.name = catalog.table_set.target
        views = [view for group in self._lineup.groups for view in group.views]
        self.instructions = {
            name: entries
            for name, entries in by_mnemonic(catalog).items()
            if not globs or any(fnmatchcase(name.lower(), glob.lower()) for glob in globs)
            if not (gpus and views) or any(view.has(entry) for view in views for entry in entries)
        }
        self._classes = _classes_of(catalog, [entry for entries in self.instructions.values() for entry in entries])

    def jobs(self) -> list[Job]:
        return [
            *(partial(self._instruction, name) for name in self.instructions),
            *(partial(self._operand_class, name) for name in self._classes),
            *(partial(self._gpus, group) for group in self._lineup.groups),
        ]

    def lists(self, entries: list[object]) -> list[File]:
        """The pages that lead to the others."""
        index = search_index([each for each in entries if isinstance(each, Listing)])
        return [
            self._renderer.page(self._homes[self.name], "index.html", index=index),
            self._renderer.list("gpus"),
            self._renderer.list("classes", terms=[each for each in entries if isinstance(each, ClassTerm)]),
        ]

    @cached_property
    def _renderer(self) -> Renderer:
        names = {"instructions": list(self.instructions), "gpus": list(self._lineup.group_of), "classes": self._classes}
        return Renderer(self._catalog.table_set, self._lineup, self._homes, names)

    def _instruction(self, name: str) -> Made:
        catalog, entries = self._catalog, self.instructions[name]
        page, parts, listing = merged_page(
            catalog, self._lineup, of_mnemonic(name, entries), usual_gpu(catalog, entries)
        )
        return Made([self._renderer.item("instructions", name, "instruction.html", page=page, parts=parts)], listing)

    def _operand_class(self, name: str) -> Made:
        term = Glossary(self._catalog).operand_class(name)
        return Made([self._renderer.item("classes", name, "class.html", term=term)], term)

    def _gpus(self, group: GpuGroup) -> Made:
        render = partial(self._renderer.item, "gpus", template="gpu.html", set=self._sets.of(group.chips[0].name))
        return Made([render(chip.name, gpu=gpu_page(self._catalog, chip.name)) for chip in group.chips], None)


def _classes_of(catalog: Catalog, entries: list[Entry]) -> list[str]:
    """The assembler's classes, less fixed words, and the register classes of records that have no bits."""
    names: set[str | None] = set()
    for entry in {(each.syntax_id, each.match_slots_id, each.operand_list_id): each for each in entries}.values():
        slots = catalog.line_slots(entry) or ()
        names |= {
            each.assembler_class for each in slots if catalog.assembler_classes[each.assembler_class].kind != "token"
        }
        if not entry.layout_id and not catalog.is_pseudo(entry):
            names |= {each.register_class for each in catalog.operands(entry.operand_list_id) or ()}
    return sorted(filter(None, names), key=str.lower)

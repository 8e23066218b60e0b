"""The pages of one target."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import NamedTuple, TypeVar
from urllib.parse import quote

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.kinds import all_kinds
from isa_db.isa.lookup import by_mnemonic
from isa_db.query.names import known_names
from isa_db.reference.finding import of_mnemonic
from isa_db.reference.gpu_page import InstructionSets, gpu_page
from isa_db.reference.terms import ClassTerm, Glossary
from isa_db.site.blocks import Block
from isa_db.site.filters import Choice, Filters, Passing
from isa_db.site.instructions import merged_page
from isa_db.site.lineup import Lineup
from isa_db.site.ptx import PtxPages
from isa_db.site.rendering import File, Renderer, file_name
from isa_db.site.search import Listing, SearchIndex, Topic
from isa_db.site.terms import Terms, is_wanted
from isa_db.sources.definitions import Processor

_Entry = TypeVar("_Entry")


class LaneMapPage(NamedTuple):
    folder: str
    name: str
    groups: list[int]


class Made(NamedTuple):
    files: list[File]
    entries: Sequence[Listing | ClassTerm | Topic | Passing | LaneMapPage]  # what the lists of pages need of it


class Searched(NamedTuple):
    """A page that the front page of every target finds."""

    target: str
    name: str
    link: str  # from the site's folder
    kind: str
    text: str
    other_names: tuple[str, ...]
    is_instruction: bool
    groups: Sequence[int] = ()  # none where it holds on all


Job = Callable[[], Made]


class TargetSite:
    """`homes` has each target's front page by the time that a job is called."""

    def __init__(self, catalog: Catalog, gpus: Sequence[str], globs: Sequence[str], homes: Mapping[str, str]) -> None:
        self._catalog = catalog
        self._homes = homes
        self._lineup = lineup = Lineup(catalog, gpus)
        self._sets = InstructionSets(catalog)
        self.name = catalog.table_set.target
        self._records = {
            name: entries
            for name, entries in by_mnemonic(catalog).items()
            if is_wanted(name, globs) and (not (gpus and lineup.groups) or any(map(lineup.having, entries)))
        }
        self._ptx = PtxPages(catalog, lineup, globs, self._records)
        self._instructions = list(dict.fromkeys([*self._ptx.instructions, *self._records]))
        self._classes = _classes_of(catalog, [entry for entries in self._records.values() for entry in entries])
        self._filters = Filters(catalog, lineup, self._records, is_all=not globs)
        self._terms = Terms(catalog, lineup, globs, self._records)
        self.has_pages = bool(self._instructions) or any(self._terms.names.values())

    def jobs(self) -> list[Job]:
        table_set = self._catalog.table_set
        choices = [Choice("encoding", name) for name in known_names(table_set, "encoding")]
        choices += [Choice("flag", name) for name in known_names(table_set, "flag")]
        return [
            *(partial(self._instruction, name) for name in self._instructions),
            *(partial(self._operand_class, name) for name in self._classes),
            *(partial(self._choice, choice) for choice in choices),
            *(partial(self._term, folder, name) for folder, names in self._terms.names.items() for name in names),
            *(partial(self._gpus, chips) for chips in self._lineup.with_same_records),
        ]

    def searched(self, entries: list[object]) -> Iterator[Searched]:
        def link(folder: str, name: str) -> str:
            return f"{quote(file_name(self.name))}/{self._renderer.links[folder][name]}"

        for folder, name, kind, text, other_names, groups in _only(Topic, entries):
            yield Searched(self.name, name, link(folder, name), kind, text, other_names, False, groups)
        for each in _only(Listing, entries):
            if each.is_ptx or not self._ptx.instructions:
                summary, aliases, _ = each.meanings[self._lineup.no_gpu]
                kind = "PTX" if each.is_ptx else self.name.upper()
                yield Searched(self.name, each.name, link("instructions", each.name), kind, summary, aliases, True)

    def lists(self, entries: list[object], searched: list[Searched]) -> list[File]:
        """The pages that lead to the others."""
        renderer, listings, topics = self._renderer, _only(Listing, entries), _only(Topic, entries)
        index = SearchIndex(self._catalog, self._lineup, _only(Passing, entries))
        for each in listings:
            index.add(each, renderer.links["instructions"][each.name], self._records.get(each.name, []))
        others = [each for each in searched if not (each.is_instruction and each.target == self.name)]
        kinds = [kind for name, kind in all_kinds(self._catalog).items() if name in index.choices("kind")]
        files = [
            renderer.page(
                self._homes[self.name], "index.html", listings=listings, index=index, kinds=kinds, others=others
            ),
            renderer.script("gpus.js"),
            renderer.list("gpus"),
            renderer.list("classes", terms=_only(ClassTerm, entries)),
        ]
        if self._terms.names["structures"] or self._terms.names["modifiers"]:
            files.append(renderer.list("hardware", topics=topics, lane_maps=_only(LaneMapPage, entries)))
        if self._terms.names["builtins"]:
            files.append(renderer.list("builtins", topics=topics))
        return files

    @cached_property
    def _renderer(self) -> Renderer:
        names = {"instructions": self._instructions, "gpus": list(self._lineup.group_of), "classes": self._classes}
        return Renderer(self._catalog, self._lineup, self._homes, self._terms.names | names)

    def _instruction(self, name: str) -> Made:
        catalog, lineup, entries = self._catalog, self._lineup, self._records.get(name)
        merged = merged_page(catalog, lineup, of_mnemonic(name, entries)) if entries else None
        if written := self._ptx.read(name):
            values, listing = self._ptx.page(written, name, merged)
            return Made([self._renderer.item("instructions", name, "ptx.html", **values)], [listing])
        assert merged
        page, usual, parts, listing = merged
        file = self._renderer.item("instructions", name, "instruction.html", page=page, parts=parts, usual=usual)
        return Made([file], [listing, *_lane_map_pages("instructions", name, parts["lanes"])])

    def _operand_class(self, name: str) -> Made:
        term, passing = Glossary(self._catalog).admitted_by(name), self._filters.passing(Choice("operand", name))
        file = self._renderer.item("classes", name, "class.html", term=term, uses=self._filters.uses(passing))
        return Made([file], [term, passing, Topic("classes", name, term.kind, term.description or "")])

    def _choice(self, choice: Choice) -> Made:
        return Made([], [self._filters.passing(choice)])

    def _term(self, folder: str, name: str) -> Made:
        topic, template, values, lane_maps = self._terms.page(folder, name)
        file = self._renderer.item(folder, name, template, topic=topic, **values)
        return Made([file], [topic, *_lane_map_pages(folder, name, lane_maps)])

    def _gpus(self, chips: list[Processor]) -> Made:
        render = partial(self._renderer.item, "gpus", template="gpu.html", set=self._sets.of(chips[0].name))
        files = [render(chip.name, gpu=gpu_page(self._catalog, chip.name)) for chip in chips]
        names = {chip.name: tuple(name for _, name in chip.names) for chip in chips}
        return Made(files, [Topic("gpus", chip, "GPU", ", ".join(own), own) for chip, own in names.items()])


def _lane_map_pages(folder: str, name: str, blocks: Sequence[Block]) -> list[LaneMapPage]:
    return [LaneMapPage(folder, name, [number for block in blocks for number in block.groups])] if blocks else []


def _only(kind: type[_Entry], entries: list[object]) -> list[_Entry]:
    return [each for each in entries if isinstance(each, kind)]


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

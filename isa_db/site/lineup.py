"""The GPUs of a site, in groups whose pages are the same, and the names by which a reader chooses them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.definitions import processors, short_gpu_list
from isa_db.isa.gpus import resolve_gpu
from isa_db.isa.memo import Memo
from isa_db.isa.presence import Presence
from isa_db.isa.ptx_spellings import ptx_instructions
from isa_db.isa.spelling import name_key
from isa_db.reference.viewpoint import Viewpoint
from isa_db.sources.definitions import Processor

_FAMILIES = "Generations and architectures"


class GpuGroup(NamedTuple):
    number: int  # what the pages' scripts know it by
    chips: list[Processor]
    gpu: Presence  # its first chip
    views: list[Viewpoint]  # the modes of that chip, the default first


class GpuOption(NamedTuple):
    """An entry of the menu of GPUs."""

    name: str
    label: str
    section: str
    chips: list[str]
    keys: list[str]  # the ways to type it, as `name_key` gives them


class Lineup:
    def __init__(self, catalog: Catalog, wanted: Sequence[str]) -> None:
        self._catalog = catalog
        chosen = {name for each in wanted for name in resolve_gpu(catalog.table_set, each).processors}
        known = processors(catalog).values() if catalog.has_modes else ()
        self.chips = [chip for chip in known if (chip.name in chosen if wanted else not chip.is_generic)]
        groups: dict[object, GpuGroup] = {}
        alike = defaultdict(list)
        self.group_of: dict[str, GpuGroup] = {}
        for chip in self.chips:
            gpu = Presence(catalog, chip.name)
            usual = gpu.configurations[0]
            modes = sorted(gpu.configurations, key=lambda each: each.true16 != usual.true16)
            # Every record, symbol and curated fact holds in a set of modes.
            key: object = (
                chip.sched_model,
                *((each.hw_mode, each.predicates, catalog.mode_sets(each.mode_id)) for each in modes),
            )
            alike[key].append(chip)
            key = chip.name if ptx_instructions(catalog) else key  # But ptxas tells all its targets apart.
            if key not in groups:
                groups[key] = GpuGroup(len(groups), [], gpu, [Viewpoint(catalog, each, None) for each in modes])
            groups[key].chips.append(chip)
            self.group_of[chip.name] = groups[key]
        self.groups = list(groups.values())
        self.with_same_records = list(alike.values())
        self.no_gpu = len(self.groups)  # the number of what holds while no GPU is chosen
        self._having: dict[tuple[object, ...], tuple[int, ...]] = {}
        self._labels = Memo[tuple[int, ...], str](
            lambda numbers: short_gpu_list(catalog, (chip.name for n in numbers for chip in self.groups[n].chips))
        )

    def label(self, numbers: Iterable[int]) -> str:
        return self._labels[tuple(numbers)]

    def numbers(self, chips: Iterable[str]) -> tuple[int, ...]:
        return tuple(sorted({self.group_of[name].number for name in chips if name in self.group_of}))

    def having(self, entry: Entry) -> tuple[int, ...]:
        """The groups that have the record in some mode."""
        key = entry.mode_set_id, entry.predicate_set_id, self._catalog.is_pseudo(entry)
        if key not in self._having:
            self._having[key] = tuple(
                each.number for each in self.groups if any(view.has(entry) for view in each.views)
            )
        return self._having[key]

    def by_architecture(self) -> dict[str, list[Processor]]:
        found = defaultdict(list)
        for chip in self.chips:
            found[chip.architecture or chip.generation or "Others"].append(chip)
        return found

    @cached_property
    def options(self) -> list[GpuOption]:
        """Every name that --gpu takes, if the site has all the chips that it stands for."""
        names = self._catalog.gpu_names
        options: dict[str, GpuOption] = {}
        for name, section in self._names():
            covered = names.processors.get(name, set())
            if name in options or not covered or not covered <= self.group_of.keys():
                continue
            chips = [chip.name for chip in self.chips if chip.name in covered]
            nearest = "nearest: " if section == "Consoles" else ""
            label = name if name in chips or section == _FAMILIES else f"{name} ({nearest}{', '.join(chips)})"
            words = name.split()
            endings = (" ".join(words[start:]) for start in range(len(words)))
            keys = [name_key(each) for each in endings if names.processors.get(names.find(each) or "") == covered]
            options[name] = GpuOption(name, label, section, chips, keys)
        return list(options.values())

    def _names(self) -> Iterator[tuple[str, str]]:
        """Each with its section of the menu."""
        for architecture, chips in self.by_architecture().items():
            yield from ((chip.name, architecture) for chip in chips)
        yield from ((chip.generation, _FAMILIES) for chip in self.chips if chip.generation)
        yield from ((chip.architecture, _FAMILIES) for chip in self.chips if chip.architecture)
        others = sorted(
            {pair for chip in self.chips for pair in chip.names}, key=lambda pair: (pair[0] != "product", pair)
        )
        yield from ((name, f"{kind.capitalize()}s") for kind, name in others)

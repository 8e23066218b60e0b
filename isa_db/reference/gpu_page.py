"""The page of a processor: what it has, its opcode maps, and what changed from its predecessor."""

from collections import defaultdict
from typing import NamedTuple

from isa_db.isa.absence import nearest_gpu
from isa_db.isa.catalog import Catalog
from isa_db.isa.definitions import features, processors
from isa_db.isa.gpus import Configuration
from isa_db.isa.limits import Limit, limits_of
from isa_db.isa.memo import Memo
from isa_db.isa.presence import Presence
from isa_db.isa.replacements import Replacement
from isa_db.reference.compare.gpus import ComparedGpu, GpuDiff, compare_gpus, replacements_on
from isa_db.reference.viewpoint import mode_text
from isa_db.sources.definitions import Feature, Processor

OpcodeMap = dict[int, list[str]]


class InstructionSet(NamedTuple):
    opcodes: dict[str, OpcodeMap]  # by format
    predecessor: str | None
    changes: GpuDiff | None
    replacements: dict[str, Replacement]


class GpuPage(NamedTuple):
    chip: Processor
    modes: list[str]
    features: list[Feature]
    limits: dict[str, dict[Limit, list[str]]]  # each value with the modes that have it


def gpu_page(catalog: Catalog, name: str) -> GpuPage:
    modes = Presence(catalog, name).configurations
    limits: dict[str, dict[Limit, list[str]]] = defaultdict(lambda: defaultdict(list))
    for mode in {each.wave: each for each in modes}.values():
        for limit_name, limit in limits_of(catalog, mode).items():
            limits[limit_name][limit].append(f"wave{mode.wave}")
    on = [feature for feature in features(catalog).values() if feature.name in modes[0].features]
    return GpuPage(
        processors(catalog)[name], list(filter(None, map(mode_text, modes))), on, dict(sorted(limits.items()))
    )


class InstructionSets:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._compared = Memo[str, ComparedGpu](lambda name: ComparedGpu(catalog, Presence(catalog, name)))

    def of(self, name: str) -> InstructionSet:
        catalog, own = self._catalog, self._compared[name]
        opcodes: dict[str, OpcodeMap] = defaultdict(dict)
        numbered = (
            (format_name, opcode, mnemonic)
            for mnemonic in own.entries
            for format_name, numbers in own.opcodes(mnemonic).items()
            for opcode in numbers
        )
        for format_name, opcode, mnemonic in sorted(numbered):
            opcodes[format_name].setdefault(opcode, []).append(mnemonic)
        if (before := _predecessor(catalog, own.gpu.configurations[0])) is None:
            return InstructionSet(opcodes, None, None, {})
        changes = compare_gpus(catalog, self._compared[before], own)
        return InstructionSet(opcodes, before, changes, replacements_on(catalog, own.gpu, changes.removed))


def _predecessor(catalog: Catalog, configuration: Configuration) -> str | None:
    """The most similar of the earlier chips of other architectures."""
    chips = list(processors(catalog).values())
    own = processors(catalog)[configuration.processor]
    earlier = [
        chip.name for chip in chips[: chips.index(own)] if not own.architecture or chip.architecture != own.architecture
    ]
    return nearest_gpu(catalog, configuration, earlier) if earlier else None

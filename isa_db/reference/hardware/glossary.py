"""What `show` says of descriptors, hardware registers, modifiers and limits."""

from collections.abc import Sequence
from functools import cached_property

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog
from isa_db.isa.definitions import processors, short_gpu_list
from isa_db.isa.gpus import Configuration
from isa_db.isa.limits import limits_of
from isa_db.isa.modifiers import modifier_effects
from isa_db.isa.presence import Presence
from isa_db.isa.structures import structures, structures_with_field
from isa_db.reference.hardware.limits import LimitTerm, limit_term
from isa_db.reference.hardware.modifiers import ModifierTerm, modifier_term
from isa_db.reference.hardware.spread import with_gpus
from isa_db.reference.hardware.structures import StructureTerm, is_named, structure_term

HardwareTerm = StructureTerm | ModifierTerm | LimitTerm


class HardwareGlossary:
    """Of the processors that `gpu` names or, without it, of all."""

    def __init__(self, catalog: Catalog, gpu: Presence | None = None) -> None:
        self._catalog = catalog
        self._gpu = gpu
        self.modes = _one_mode_each(gpu.configurations) if gpu else self._every_gpu

    def look_up(self, name: str) -> list[HardwareTerm]:
        catalog, modes = self._catalog, self.modes
        terms = [*self.structures(name), modifier_term(catalog, modes, name), limit_term(catalog, modes, name)]
        return [term for term in terms if term]

    def look_up_closely(self, name: str) -> Sequence[HardwareTerm]:
        """As `look_up`, but it also tries the name as a field's. Raises if only other GPUs have it."""
        found = self.look_up(name) or self._fields(name)
        if not found and self._gpu and (others := HardwareGlossary(self._catalog).look_up_closely(name)):
            raise self.absent(name, others[0])
        return found

    def structures(self, name: str) -> list[StructureTerm]:
        every = with_gpus(self.modes, lambda mode: structures(self._catalog, mode).values())
        names = dict.fromkeys(each.name for each in every if is_named(each, name))
        return [structure_term(self._catalog, self.modes, each) for each in names]

    def structure_names(self) -> list[str]:
        return list(with_gpus(self.modes, lambda mode: structures(self._catalog, mode)))

    def names(self) -> list[str]:
        effects = with_gpus(self.modes, lambda mode: modifier_effects(self._catalog, mode))
        limits = with_gpus(self.modes, lambda mode: limits_of(self._catalog, mode))
        return [*self.structure_names(), *dict.fromkeys(each.modifier for each in effects), *limits]

    def absent(self, name: str, elsewhere: HardwareTerm) -> IsadbError:
        assert self._gpu
        gpus = short_gpu_list(self._catalog, elsewhere.gpus)
        return IsadbError(f"isadb knows no {name} on {self._gpu.name}; it does on {gpus}")

    def _fields(self, name: str) -> list[StructureTerm]:
        """`num_records`, or `mode.fp_round`."""
        owner, _, field = name.lower().rpartition(".")
        found = []
        for structure in [owner] if owner else structures_with_field(self._catalog, field):
            for term in self.structures(structure):
                if lines := [line for line in term.fields if line["name"] == field]:
                    gpus = [gpu for gpu in term.gpus if any(gpu in line["gpus"] for line in lines)]
                    found.append(term._replace(kind="field", fields=lines, gpus=gpus))
        return found

    @cached_property
    def _every_gpu(self) -> list[Configuration]:
        catalog = self._catalog
        known = [each.name for each in processors(catalog).values() if each.features is not None]
        return [Presence(catalog, name).configurations[0] for name in known]


def _one_mode_each(modes: Sequence[Configuration]) -> list[Configuration]:
    """A processor's default mode comes first."""
    firsts: dict[str, Configuration] = {}
    for mode in modes:
        firsts.setdefault(mode.processor, mode)
    return list(firsts.values())

"""The pages of what is no instruction: descriptors, hardware registers, modifiers, builtins and intrinsics."""

from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from typing import NamedTuple

from isa_db.isa.builtins import builtin_names, builtins_giving, compiling_names, has_feature_of
from isa_db.isa.catalog import Catalog
from isa_db.isa.definitions import short_gpu_list
from isa_db.isa.modifiers import modifier_effects
from isa_db.isa.structures import structures
from isa_db.reference.builtins import BuiltinTerm, builtin_term
from isa_db.reference.hardware.lane_samples import control_maps
from isa_db.reference.hardware.modifiers import PAIRING, modifier_term
from isa_db.reference.hardware.structures import StructureTerm, structure_term
from isa_db.site.blocks import Block, merge
from isa_db.site.lineup import Lineup
from isa_db.site.search import Topic


class TermPage(NamedTuple):
    topic: Topic
    template: str
    values: dict[str, object]
    lane_maps: Sequence[Block] = ()


def is_wanted(name: str, globs: Collection[str]) -> bool:
    return not globs or any(fnmatchcase(name.lower(), glob.lower()) for glob in globs)


class Terms:
    """`names` has those of each folder that the globs match, and the builtins that give the site's instructions."""

    def __init__(self, catalog: Catalog, lineup: Lineup, globs: Collection[str], mnemonics: Collection[str]) -> None:
        self._catalog = catalog
        self._lineup = lineup
        self._modes = {group.number: group.views[0].configuration for group in lineup.groups}
        modes = self._modes.values()
        effects = [each for mode in modes for each in modifier_effects(catalog, mode)]
        self._topics = {each.topic if each.modifier == PAIRING else each.modifier: each.topic for each in effects}
        every: dict[str, Collection[str]] = {
            "structures": dict.fromkeys(name for mode in modes for name in structures(catalog, mode)),
            "modifiers": self._topics,
            "builtins": dict.fromkeys(builtin_names(catalog) if modes else ()),
        }
        linked = {name for each in mnemonics for name in builtins_giving(catalog, each, (), ())} if globs else set()
        self.names = {
            folder: [name for name in names if is_wanted(name, globs) or name in linked]
            for folder, names in every.items()
        }

    def page(self, folder: str, name: str) -> TermPage:
        return {"structures": self._structure, "modifiers": self._modifier, "builtins": self._builtin}[folder](name)

    def _structure(self, name: str) -> TermPage:
        having = {number: mode for number, mode in self._modes.items() if name in structures(self._catalog, mode)}
        terms = {number: _for_any_gpu(structure_term(self._catalog, [mode], name)) for number, mode in having.items()}
        blocks = merge(self._lineup, ((number, None, term) for number, term in terms.items()), repr)
        widest = max(blocks, key=lambda block: (bool(block.value.fields), len(block.groups)))
        names = dict.fromkeys(each for term in terms.values() for each in _other_names(term))
        topic = Topic("structures", name, widest.value.kind, widest.value.meaning, tuple(names), tuple(having))
        values = {"parts": {"layout": blocks}, "usual": max(widest.groups), "groups": tuple(having)}
        return TermPage(topic, "structure.html", dict(values))

    def _modifier(self, name: str) -> TermPage:
        lineup = self._lineup
        term = modifier_term(self._catalog, list(self._modes.values()), name)
        assert term
        groups = lineup.numbers(term.gpus)
        maps = merge(lineup, ((each.number, None, control_maps(each.views[0], name)) for each in lineup.groups), repr)
        symbols = dict.fromkeys(line["symbol"] for line in term.effects if not (line["symbol"] or "0").isdigit())
        text = next((line["effect"] for line in term.effects if not line["kinds"] and not line["symbol"]), "")
        topic = Topic("modifiers", name, f"{self._topics[name]} modifier", text, tuple(filter(None, symbols)), groups)
        values = {"term": term, "parts": {"lanes": maps}, "groups": groups}
        return TermPage(topic, "modifier.html", dict(values), maps)

    def _builtin(self, name: str) -> TermPage:
        term = builtin_term(self._catalog, None, name)
        text = f"Gives {', '.join(term.instructions)}" if 0 < len(term.instructions) <= 4 else term.note or ""
        groups = self._lineup.numbers(term.gpus)
        lacking = [number for number in self._modes if number not in groups] if term.gpus else []
        refusals = merge(self._lineup, ((number, None, self._refusal(term, number)) for number in lacking))
        values = {
            "term": term,
            "groups": groups,
            "refusals": refusals,
            "gpus": short_gpu_list(self._catalog, term.gpus),
        }
        return TermPage(Topic("builtins", name, term.kind, text, (), groups), "builtin.html", dict(values))

    def _refusal(self, term: BuiltinTerm, group: int) -> str:
        if not self._is_known_to_clang[group]:
            return "unknown"
        has_feature = not term.feature or has_feature_of(self._catalog, self._modes[group], term.name)
        return "instruction" if has_feature else "feature"

    @cached_property
    def _is_known_to_clang(self) -> dict[int, bool]:
        return {number: bool(compiling_names(self._catalog, mode)) for number, mode in self._modes.items()}


def _for_any_gpu(term: StructureTerm) -> StructureTerm:
    """Without the GPU's name, so that equal layouts compare equal."""
    fields = [line.copy() for line in term.fields]
    for line in fields:
        line["gpus"], line["origin"] = [], ""
    return term._replace(gpus=[], fields=fields)


def _other_names(term: StructureTerm) -> Iterator[str]:
    yield from term.other_names
    yield from (line["name"] for line in term.fields)

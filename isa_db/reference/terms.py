"""What `show` says of a name that is no instruction: an operand class, a predicate, a feature, a GPU and so on."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from isa_db.errors import IsadbError, did_you_mean
from isa_db.isa import definitions
from isa_db.isa.builtins import BUILTIN_PREFIX, find_builtin, is_builtin_name
from isa_db.isa.catalog import Catalog
from isa_db.isa.gpus import Configuration, resolve_gpu
from isa_db.isa.initial_registers import initial_rules
from isa_db.isa.limits import limits_of
from isa_db.isa.lookup import instruction_names, mnemonics_of
from isa_db.isa.presence import Presence
from isa_db.query.names import Kind, find_name, known_names, predicates_needing, renaming_note
from isa_db.query.search import names_where
from isa_db.reference.builtins import BuiltinTerm, builtin_term
from isa_db.reference.hardware.glossary import HardwareGlossary, HardwareTerm
from isa_db.reference.viewpoint import mode_text

_MANY_REGISTERS = 4  # from this many, registers that differ only in number are given as a range
_IN_WORDS: dict[str | None, str] = {
    "inline": "inline constants, but no literal",
    "literal": "inline constants, or a literal",
    "float": "neg and abs",
    "int": "sext",
}


class GpuTerm(NamedTuple):
    kind: str
    name: str
    processors: list[str]
    generations: list[str]
    architectures: list[str]
    code_names: list[str]
    products: list[str]
    modes: list[str]
    features: list[str]  # those that every processor has in its default mode
    limits: dict[str, int]  # likewise
    num_records: int | None
    num_mnemonics: int | None
    formats: dict[str, int] | None  # with the number of their mnemonics
    initial_registers: list[dict[str, str]]  # the `name`, `place` and `meaning` of what all start their waves with


class ClassTerm(NamedTuple):
    kind: str
    name: str
    description: str | None
    keyword: str | None
    register_class: str | None
    bits: int | None
    registers: list[str] | None
    value_type: str | None
    constants: str | None
    modifiers: str | None
    instructions: list[str]

    @property
    def constants_text(self) -> str | None:
        return _IN_WORDS.get(self.constants, self.constants)

    @property
    def modifiers_text(self) -> str | None:
        return _IN_WORDS.get(self.modifiers, self.modifiers)


class PredicateTerm(NamedTuple):
    kind: str
    name: str
    formula: str | None
    gpus: list[str] | None
    instructions: list[str]


class FeatureTerm(NamedTuple):
    kind: str
    name: str
    description: str | None
    implies: list[str]
    implied_by: list[str]
    predicates: list[str] | None
    gpus: list[str] | None
    instructions: list[str] | None


class RegisterTerm(NamedTuple):
    kind: str
    name: str
    text: str | None
    encoding: int | None
    bits: int | None
    parts: list[str]
    classes: list[str]
    read_by: list[str]
    written_by: list[str]


Definition = GpuTerm | ClassTerm | PredicateTerm | FeatureTerm | RegisterTerm | HardwareTerm | BuiltinTerm


class Glossary:
    """`gpu` narrows the instructions that are listed."""

    def __init__(self, catalog: Catalog, gpu: Presence | None = None) -> None:
        self._catalog = catalog
        self._gpu = gpu

    def look_up(self, name: str) -> tuple[list[Definition], list[str]]:
        """Each thing of that name, and notes."""
        if is_builtin_name(name):
            return [builtin_term(self._catalog, self._gpu, name)], []
        table_set = self._catalog.table_set
        describers: dict[Kind, Callable[[str], Definition]] = {
            "register": self._register,
            "class": self.operand_class,
            "predicate": self._predicate,
            "feature": self._feature,
        }
        found: list[Definition] = [self.gpu(name)] if definitions.names_a_gpu(self._catalog, name) else []
        for kind, describe in describers.items():
            found += map(describe, find_name(table_set, kind, name))
        hardware = HardwareGlossary(self._catalog, self._gpu)
        found += hardware.look_up(name) if found else hardware.look_up_closely(name)
        if not found:
            raise self._unknown(name, hardware.names())
        return found, [note for kind in describers if (note := renaming_note(table_set, kind, name))]

    def gpu(self, name: str) -> GpuTerm:
        gpu = Presence(self._catalog, name)
        chips = [definitions.processors(self._catalog)[each] for each in gpu.choice.processors]
        defaults = {each.processor: each for each in reversed(gpu.configurations)}.values()
        limits = [{(key, each.value) for key, each in limits_of(self._catalog, mode).items()} for mode in defaults]
        entries, unknown = gpu.entries()
        formats: dict[str | None, set[str]] = defaultdict(set)
        for entry in entries:
            formats[entry.format] |= mnemonics_of(entry)
        is_known = bool(entries) or not unknown
        return GpuTerm(
            kind="gpu",
            name=chips[0].name if len(chips) == 1 else name,
            processors=[chip.name for chip in chips],
            generations=_distinct(chip.generation for chip in chips),
            architectures=_distinct(chip.architecture for chip in chips),
            code_names=_distinct(text for chip in chips for kind, text in chip.names if kind == "code name"),
            products=_distinct(text for chip in chips for kind, text in chip.names if kind == "product"),
            modes=_distinct(map(mode_text, gpu.configurations)),
            features=sorted(frozenset.intersection(*(each.features for each in defaults))),
            limits=dict(sorted(set.intersection(*limits))),
            num_records=len(entries) if is_known else None,
            num_mnemonics=len(set[str]().union(*formats.values())) if is_known else None,
            formats={each: len(formats[each]) for each in sorted(filter(None, formats))} or None,
            initial_registers=self._initial_registers(defaults),
        )

    def _initial_registers(self, modes: Iterable[Configuration]) -> list[dict[str, str]]:
        first, *others = (initial_rules(self._catalog, mode) for mode in modes)
        shared = (rule for rule in first if all(rule in other for other in others))
        return [{"name": rule.name, "place": rule.place, "meaning": rule.meaning} for rule in shared]

    def operand_class(self, name: str) -> ClassTerm:
        return self.admitted_by(name)._replace(instructions=self._instructions("operand", name))

    def admitted_by(self, name: str) -> ClassTerm:
        """An operand class without its instructions, which take far longer to find."""
        catalog = self._catalog
        admitted = catalog.assembler_classes.get(name, catalog.assembler_classes[None])
        own = name if name in definitions.register_class_bits(catalog) else None
        hw_mode = self._gpu.configurations[0].hw_mode if self._gpu else 0
        held = catalog.resolve_class(admitted.register_class or own, hw_mode)
        bits, registers = definitions.class_members(catalog, held)
        return ClassTerm(
            kind="operand class",
            name=name,
            description=admitted.description,
            keyword=admitted.keyword,
            register_class=held,
            bits=bits,
            registers=None if registers is None else register_ranges(registers),
            value_type=admitted.value_type,
            constants=admitted.constants,
            modifiers=admitted.modifiers,
            instructions=[],
        )

    def _predicate(self, name: str) -> PredicateTerm:
        formula = definitions.predicate_formulas(self._catalog).get(name)
        gpus = None if formula is None else self._gpus_where(lambda each: name in each.predicates)
        return PredicateTerm("predicate", name, formula, gpus, self._instructions("requires", name))

    def _feature(self, name: str) -> FeatureTerm:
        catalog = self._catalog
        features, has_formulas = definitions.features(catalog), bool(definitions.predicate_terms(catalog))
        return FeatureTerm(
            kind="feature",
            name=name,
            description=features[name].description,
            implies=list(features[name].implies),
            implied_by=[each.name for each in features.values() if name in each.implies],
            predicates=sorted(predicates_needing(catalog.table_set, name) or ()) if has_formulas else None,
            gpus=self._gpus_where(lambda each: name in each.features),
            instructions=self._instructions("requires", f"+{name}") if has_formulas else None,
        )

    def _register(self, name: str) -> RegisterTerm:
        _, text, encoding, bits, parts = definitions.register(self._catalog, name)
        classes = definitions.classes_holding(self._catalog, name)
        users = (self._instructions(option, name) for option in ("reads", "writes"))
        return RegisterTerm("register", name, text, encoding, bits, list(parts), list(classes), *users)

    def _instructions(self, option: str, value: str) -> list[str]:
        return names_where(self._catalog, option, value, self._gpu)

    def _gpus_where(self, holds: Callable[[Configuration], bool]) -> list[str] | None:
        """The processors where it holds in some mode."""
        table_set = self._catalog.table_set
        names = [each.name for each in definitions.processors(self._catalog).values() if each.features is not None]
        having = [name for name in names if any(map(holds, resolve_gpu(table_set, name).configurations()))]
        return having if names else None

    def _unknown(self, name: str, others: list[str]) -> IsadbError:
        table_set = self._catalog.table_set
        instructions = instruction_names(self._catalog)
        longer = [each for each in instructions if name and each.startswith((f"{name.lower()}_", f"{name.lower()}."))]
        kinds: tuple[Kind, ...] = ("class", "predicate", "feature")
        terms = [each for kind in kinds for each in known_names(table_set, kind)]
        known = [*instructions, *self._catalog.gpu_names.processors, *terms, *others]
        if builtin := find_builtin(self._catalog, BUILTIN_PREFIX + name):
            offer = f"; did you mean {builtin}?"
        elif longer:
            offer = f"; did you mean {', '.join(sorted(longer, key=len)[:3])}?"
        else:
            offer = did_you_mean(name, known) or "; `isadb query --name GLOB` searches for one"
        where = f"{table_set.target} in {table_set.source}{'' if table_set.is_complete else ' (a sample)'}"
        return IsadbError(
            f"{where} has no instruction, class, predicate, feature, register, modifier or GPU {name!r}{offer}"
        )


def register_ranges(texts: Iterable[str]) -> list[str]:
    """Registers that differ only in their numbers, as the first and the last: v0..v255."""
    groups: dict[str, list[str]] = {}
    for text in dict.fromkeys(texts):
        groups.setdefault(re.sub(r"\d+", "#", text), []).append(text)
    for group in groups.values():
        group.sort(key=lambda text: [int(number) for number in re.findall(r"\d+", text)])
    ranges = ([f"{group[0]}..{group[-1]}"] if len(group) >= _MANY_REGISTERS else group for group in groups.values())
    return sorted((text for each in ranges for text in each), key=lambda text: ".." not in text)


def _distinct(values: Iterable[str | None]) -> list[str]:
    return [value for value in dict.fromkeys(values) if value]

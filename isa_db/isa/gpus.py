"""What a GPU's name, --mattr and --wave mean: processors, modes, features and the predicates that hold."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from isa_db.errors import IsadbError, did_you_mean, warn
from isa_db.isa.spelling import former_and_later_names, name_key
from isa_db.store.table_sets import TableSet, default_source

_TRUE16 = "real-true16"
_WAVE_FEATURES = {32: "wavefrontsize32", 64: "wavefrontsize64", 16: "wavefrontsize16"}
_TARGET_ID_FEATURES = frozenset({"xnack", "sramecc"})
_MAKER_WORDS = frozenset({"amd", "radeon", "instinct", "nvidia", "geforce", "tesla"})
_BRAND_WORDS = _MAKER_WORDS | {"rx", "pro", "ai", "firepro", "rtx", "gtx"}
_DECORATION = r"(?i).*amdhsa--|\((tm|r)\)|[™®]| (accelerator|graphics|gpu)\b"


class GpuMode(NamedTuple):
    """A row of `mode`. Where processors are borrowed, it is a row of the lender's."""

    id: int
    processor: str
    wave: int | None
    true16: bool | None
    hw_mode: int
    is_default: bool


class Configuration(NamedTuple):
    """One processor in one mode."""

    processor: str
    generation: str | None
    mode_id: int | None  # None where the source has no modes for the processor
    wave: int | None
    true16: bool | None
    hw_mode: int
    features: frozenset[str]
    is_custom: bool  # features other than the mode's, xnack and sramecc were changed, so mode sets may not apply
    predicates: frozenset[str]  # those whose formula holds
    gained_predicates: frozenset[str]  # those that hold only because features were changed
    unknown_predicates: frozenset[str]  # those without a formula, which may hold or not
    note: str | None  # what was borrowed from another source
    table_set_id: int


class _Processor(NamedTuple):
    id: int
    name: str
    generation: str | None
    has_features: bool


class GpuNames:
    """Each name of a processor, code name, product, generation or architecture, with the processors that it covers."""

    def __init__(self, table_set: TableSet) -> None:
        self.processors: dict[str, set[str]] = {}
        if owner := _processor_owner(table_set):
            self.processors = {each.name: {each.name} for each in _processors(owner)}
            for name, processors in _other_names(owner).items():
                self.processors.setdefault(name, processors)
        self._by_key: dict[str, list[str]] = defaultdict(list)
        for name in self.processors:
            for key in _keys(name):
                self._by_key[key].append(name)

    def find(self, typed: str) -> str | None:
        """The source's spelling. A brand may be typed or left out, unless that leaves two different chips."""
        key = next((key for key in _keys(typed) if key in self._by_key), "")
        names = self._by_key.get(key, [])
        names = [name for name in names if name_key(name) == key] or names
        is_one_chip = all(self.processors[name] == self.processors[names[0]] for name in names)
        return names[0] if names and is_one_chip else None


class GpuChoice:
    """The processors that a name covers, and those of their modes that --wave and --mattr leave."""

    def __init__(self, table_set: TableSet, name: str, mattr: str | None, wave: int | None) -> None:
        self._table_set = table_set
        if not (owner := _processor_owner(table_set)):
            raise IsadbError(f"source {table_set.source} does not list the processors of {table_set.target}")
        self._owner = owner
        self._name, *settings = (part.strip() for part in undecorated(name).split(":"))
        found = _find_processors(self._owner, self._name)
        self._changes = _feature_changes(self._owner, settings, mattr, wave)
        self._all_modes = _modes(self._owner, found)
        self.modes = tuple(mode for mode in self._all_modes if self._allows(mode))
        excluded = {mode.processor for mode in self._all_modes} - {mode.processor for mode in self.modes}
        self._processors = {processor.name: processor for processor in found if processor.name not in excluded}
        self.processors = tuple(self._processors)
        if not self.processors:
            asked = ",".join(f"{'+' if on else '-'}{feature}" for feature, on in self._changes.items())
            offered = " or ".join(dict.fromkeys(map(_describe, self._all_modes)))
            raise IsadbError(f"{self._name} cannot run with {asked}: it has only {offered}")

    @cached_property
    def note(self) -> str | None:
        """What had to be borrowed from another source, as a sentence for the user."""
        borrowed = ["processors"] if self._owner != self._table_set else []
        borrowed += ["predicate formulas"] if self._formulas.is_borrowed else []
        if not borrowed or not (lender := default_source(self._table_set)):
            return None
        return f"source {self._table_set.source} lacks {' and '.join(borrowed)}; using those of {lender.source}"

    def configurations(self) -> list[Configuration]:
        """One for each mode that is left, and one for each processor that has no modes."""
        return [
            self._configure(processor, mode)
            for processor in self._processors.values()
            for mode in self._modes_of(processor.name)
        ]

    def configuration(self) -> Configuration:
        """The only processor, in the mode nearest to its default."""
        if len(self.processors) > 1:
            raise IsadbError(f"{self._name} covers several processors; choose one of {', '.join(self.processors)}")
        (processor,) = self._processors.values()
        defaults = [mode for mode in self._all_modes if mode.processor == processor.name and mode.is_default]

        def distance(mode: GpuMode) -> int:
            return sum((mode.wave != default.wave) + (mode.true16 != default.true16) for default in defaults)

        return self._configure(processor, min(self.modes, key=distance, default=None))

    def _modes_of(self, processor: str) -> list[GpuMode | None]:
        return [mode for mode in self.modes if mode.processor == processor] or [None]

    def _allows(self, mode: GpuMode) -> bool:
        return all(self._changes.get(feature, on) == on for feature, on in _mode_features(mode).items())

    def _configure(self, processor: _Processor, mode: GpuMode | None) -> Configuration:
        if not processor.has_features:
            raise IsadbError(f"source {self._owner.source} does not say which features {processor.name} has")
        rows = self._owner.connection.execute(
            "SELECT name FROM processor_feature JOIN feature ON id = feature_id WHERE processor_id = ?", (processor.id,)
        )
        settled = _mode_features(mode) if mode else {}
        usual = {name for (name,) in rows}.difference(settled) | {name for name, on in settled.items() if on}
        features = set(usual)
        for feature, on in self._changes.items():
            if feature in settled:
                continue
            affected = {feature} if feature in _TARGET_ID_FEATURES else _closure(feature, self._implications[on])
            if on and feature in _WAVE_FEATURES.values():
                features.difference_update(_WAVE_FEATURES.values())
            features = features | affected if on else features - affected
        holding = self._formulas.holding(features)
        return Configuration(
            processor=processor.name,
            generation=processor.generation,
            mode_id=mode.id if mode else None,
            wave=mode.wave if mode else next((size for size, name in _WAVE_FEATURES.items() if name in features), None),
            true16=mode.true16 if mode else None,
            hw_mode=mode.hw_mode if mode else 0,
            features=frozenset(features),
            is_custom=bool((features ^ usual) - _TARGET_ID_FEATURES),
            predicates=holding,
            gained_predicates=holding - self._formulas.holding(usual) if features != usual else frozenset(),
            unknown_predicates=self._formulas.unknown,
            note=self.note,
            table_set_id=self._table_set.id,
        )

    @cached_property
    def _formulas(self) -> "_Formulas":
        return _Formulas(self._table_set)

    @cached_property
    def _implications(self) -> dict[bool, dict[str, list[str]]]:
        """For turning a feature on (True) or off, the features that directly follow it."""
        follow: dict[bool, dict[str, list[str]]] = {True: defaultdict(list), False: defaultdict(list)}
        for feature, implied in self._owner.connection.execute(
            """SELECT f.name, implied.name FROM feature f JOIN feature_implication ON feature_id = f.id
            JOIN feature implied ON implied.id = implied_id WHERE f.table_set_id = ?""",
            (self._owner.id,),
        ):
            follow[True][feature].append(implied)
            follow[False][implied].append(feature)
        return follow


def resolve_gpu(table_set: TableSet, name: str, mattr: str | None = None, wave: int | None = None) -> GpuChoice:
    """`name` is a processor, code name, target ID, product, generation or architecture."""
    return GpuChoice(table_set, name, mattr, wave)


def configure(table_set: TableSet, name: str, mattr: str | None = None, wave: int | None = None) -> Configuration:
    """Refuses a name that covers several processors."""
    return resolve_gpu(table_set, name, mattr, wave).configuration()


@lru_cache(maxsize=4)
def gpu_names(table_set: TableSet) -> GpuNames:
    return GpuNames(table_set)


class _Formulas:
    """The formulas of a table set's predicates.

    A predicate that has none borrows it from the default source's predicate of the same name, or of its name in another
    release.
    """

    def __init__(self, table_set: TableSet) -> None:
        self._terms = self._read(table_set)
        missing = [name for name, terms in self._terms.items() if terms is None]
        if missing and (lender := default_source(table_set)):
            lent = {name_key(name): terms for name, terms in self._read(lender).items()}
            for name in missing:
                keys = map(name_key, [name, *former_and_later_names(table_set, "predicate", name)])
                self._terms[name] = next((lent[key] for key in keys if key in lent), None)
        self.unknown = frozenset(name for name in missing if self._terms[name] is None)
        self.is_borrowed = len(self.unknown) < len(missing)

    def holding(self, features: set[str]) -> frozenset[str]:
        return frozenset(
            name
            for name, terms in self._terms.items()
            if terms is not None and all(any((feature in features) == on for feature, on in term) for term in terms)
        )

    @staticmethod
    def _read(table_set: TableSet) -> dict[str, list[list[tuple[str, bool]]] | None]:
        formulas: dict[str, list[list[tuple[str, bool]]] | None] = {}
        for name, num_terms, term, feature, is_present in table_set.connection.execute(
            """SELECT p.name, num_terms, term, f.name, is_present FROM predicate p
            LEFT JOIN predicate_literal ON predicate_id = p.id LEFT JOIN feature f ON f.id = feature_id
            WHERE p.table_set_id = ?""",
            (table_set.id,),
        ).fetchall():
            if name not in formulas:
                formulas[name] = None if num_terms is None else [[] for _ in range(num_terms)]
            if feature is not None and (terms := formulas[name]):
                terms[term].append((feature, is_present))
        return formulas


def _processor_owner(table_set: TableSet) -> TableSet | None:
    if table_set.connection.execute("SELECT 1 FROM processor WHERE table_set_id = ?", (table_set.id,)).fetchone():
        return table_set
    return default_source(table_set)


def _processors(table_set: TableSet) -> list[_Processor]:
    select = "SELECT id, name, generation, has_features FROM processor WHERE table_set_id = ? ORDER BY id"
    return [_Processor(*row) for row in table_set.connection.execute(select, (table_set.id,))]


def _other_names(table_set: TableSet) -> dict[str, set[str]]:
    """The processors of each code name, product, generation and architecture, here or in the default source."""
    processors: dict[str, set[str]] = defaultdict(set)
    for processor, *names in table_set.connection.execute(
        """SELECT p.name, generation, architecture, n.name FROM processor p
        JOIN table_set t ON t.id = p.table_set_id LEFT JOIN processor_name n ON n.processor_id = p.id
        WHERE NOT is_generic AND target = ? AND source IN (?, ?) ORDER BY p.id, n.position""",
        (table_set.target, table_set.source, (default_source(table_set) or table_set).source),
    ):
        for name in filter(None, names):
            processors[name].add(processor)
    return processors


def _find_processors(table_set: TableSet, name: str) -> list[_Processor]:
    processors, key = _processors(table_set), name_key(name)
    if found := [processor for processor in processors if name_key(processor.name) == key]:
        return [processor for processor in found if processor.name == name] or found
    if successor := _successor(table_set, name):
        return _find_processors(table_set, successor)
    names = gpu_names(table_set)
    covered = names.processors.get(spelling := names.find(name) or "", set())
    if found := [processor for processor in processors if processor.name in covered]:
        _note_stand_in(table_set, spelling, found[0].name)
        return found
    if covered:
        raise IsadbError(f"source {table_set.source} has no processor of {name} ({', '.join(sorted(covered))})")
    offer = did_you_mean(name, _near_misses(table_set, names, name)) or "; `isadb list gpus` names them all"
    raise IsadbError(f"unknown GPU {name!r}{offer}")


def _successor(table_set: TableSet, name: str) -> str | None:
    """The processor that has the instructions of one that LLVM has dropped."""
    select = "SELECT read_as FROM retired_processor WHERE name = lower(?) AND table_set_id = ?"
    for (successor,) in table_set.connection.execute(select, (name, table_set.id)):
        warn(f"LLVM has dropped {name.lower()}, so it is read as {successor}")
        return str(successor)
    return None


def _note_stand_in(table_set: TableSet, name: str, processor: str) -> None:
    if table_set.connection.execute(
        "SELECT 1 FROM processor_name WHERE kind = 'console' AND name = ?", (name,)
    ).fetchone():
        warn(f"LLVM has no processor for the {name}; this is for the nearest, {processor}, and the console may differ")


def undecorated(name: str) -> str:
    """Without what a target triple, or a tool such as rocminfo, puts around a GPU's name."""
    return name if name.isalnum() else re.sub(_DECORATION, " ", name).strip()


def _keys(name: str) -> list[str]:
    """Keys to look a name up by: whole, without its maker, and without its series too. The last word always stays."""
    *words, last = name.lower().split(" ")
    if _BRAND_WORDS.isdisjoint(words):
        return [name_key(name)]
    kept = ([word for word in words if word not in ignored] for ignored in ((), _MAKER_WORDS, _BRAND_WORDS))
    return [name_key("".join([*each, last])) for each in kept]


def _near_misses(table_set: TableSet, names: GpuNames, name: str) -> list[str]:
    """The names that may be suggested. A product with another number is left out, as it is likely another chip."""

    def series_and_number(text: str) -> tuple[str, list[str]]:
        key = name_key("".join(word for word in text.lower().split() if word not in _MAKER_WORDS))
        return key[:1], re.findall(r"\d+", key)

    products = table_set.connection.execute("SELECT name FROM processor_name WHERE kind IN ('product', 'console')")
    unlike = {product for (product,) in products if series_and_number(product) != series_and_number(name)}
    return [known for known in names.processors if known not in unlike]


def _modes(table_set: TableSet, processors: Iterable[_Processor]) -> list[GpuMode]:
    select = "SELECT id, wave, true16, hw_mode, is_default FROM mode WHERE processor_id = ? ORDER BY id"
    return [
        GpuMode(mode_id, processor.name, wave, None if true16 is None else bool(true16), hw_mode, bool(is_default))
        for processor in processors
        for mode_id, wave, true16, hw_mode, is_default in table_set.connection.execute(select, (processor.id,))
    ]


def _mode_features(mode: GpuMode) -> dict[str, bool]:
    """The features that a mode turns on or off."""
    features = {name: size == mode.wave for size, name in _WAVE_FEATURES.items()} if mode.wave else {}
    return features if mode.true16 is None else {**features, _TRUE16: mode.true16}


def _describe(mode: GpuMode) -> str:
    true16 = "" if mode.true16 is None else f"{'+' if mode.true16 else '-'}{_TRUE16}"
    return f"{f'wave{mode.wave}' if mode.wave else ''} {true16}".strip()


def _feature_changes(table_set: TableSet, settings: list[str], mattr: str | None, wave: int | None) -> dict[str, bool]:
    """The features that a target ID's settings, --mattr and --wave turn on or off, in order."""
    asked = []
    for setting in settings:
        if setting[:-1].lower() not in _TARGET_ID_FEATURES or setting[-1] not in "+-":
            raise IsadbError(f"a target ID takes xnack+, xnack-, sramecc+ or sramecc-, not {setting!r}")
        asked.append(setting[-1] + setting[:-1])
    asked += re.findall(r"[^,\s]+", mattr or "")
    if wave is not None:
        if wave not in (32, 64):
            raise IsadbError(f"the wave size is 32 or 64, not {wave}")
        asked.append(f"+{_WAVE_FEATURES[wave]}")
    if not asked:
        return {}

    rows = table_set.connection.execute("SELECT name FROM feature WHERE table_set_id = ?", (table_set.id,))
    known = {name.lower(): name for (name,) in rows}
    changes: dict[str, bool] = {}
    for change in asked:
        sign, name = change[0], change[1:]
        if sign not in "+-":
            raise IsadbError(f"a feature needs a sign: write +{change} or -{change}")
        if name.lower() not in known:
            raise IsadbError(f"unknown {table_set.target} feature {name!r}{did_you_mean(name, known.values())}")
        if changes.setdefault(known[name.lower()], sign == "+") != (sign == "+"):
            raise IsadbError(f"{name} is turned both on and off")
    if len(waves := [f"wave{size}" for size, name in _WAVE_FEATURES.items() if changes.get(name)]) > 1:
        raise IsadbError(f"{' and '.join(waves)} contradict each other")
    return changes


def _closure(feature: str, follow: dict[str, list[str]]) -> set[str]:
    found, pending = set(), [feature]
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += follow[name]
    return found

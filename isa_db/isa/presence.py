"""Whether a GPU has a record. `_condition` decides it, as SQL; queries use that as it is, and the rest ask it."""

from collections.abc import Sequence
from functools import cached_property

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.condition import MAY_BE_REAL, Condition, any_of, group, has_predicate, in_modes, is_in
from isa_db.isa.gpus import Configuration, GpuChoice, resolve_gpu
from isa_db.isa.manuals import missing_manual
from isa_db.store.table_sets import marks


class Verdicts:
    """For one processor in one mode."""

    def __init__(self, catalog: Catalog, configuration: Configuration) -> None:
        self._catalog = catalog
        self._configuration = configuration
        self._known: dict[tuple[object, ...], bool | None] = {}

    def has(self, entry: Entry) -> bool | None:
        """None where the source does not say. A pseudo is on no GPU."""
        if entry.mode_set_id is not None and self._configuration.is_custom:
            return entry.id in self._every_id
        if entry.mode_set_id is not None:
            return entry.mode_set_id in self._catalog.mode_sets(self._configuration.mode_id)
        key = entry.predicate_set_id, self._catalog.is_pseudo(entry)
        if key not in self._known:
            holds, unknown, _ = self._condition
            select = f"SELECT {group(holds)}, {group(unknown or '0')} FROM record r WHERE r.id = ?"
            ((is_here, is_unknown),) = self._catalog.rows(select, entry.id)
            self._known[key] = True if is_here else None if is_unknown else False
        return self._known[key]

    @cached_property
    def _every_id(self) -> frozenset[int]:
        """All the records that are present, in one query. With changed features, a query for each would be slow."""
        return frozenset(self._catalog.column(f"SELECT id FROM record r WHERE {self._condition.holds}"))

    @cached_property
    def _condition(self) -> Condition:
        return _condition(self._catalog, _mode_ids([self._configuration]), [self._configuration])


class Presence:
    """What one value of --gpu means, with --wave and --mattr. It may cover several processors and modes."""

    def __init__(self, catalog: Catalog, name: str, mattr: str | None = None, wave: int | None = None) -> None:
        self._catalog = catalog
        self.name = name
        self.choice = resolve_gpu(catalog.table_set, name, mattr, wave)
        plain = resolve_gpu(catalog.table_set, name.partition(":")[0]) if mattr or wave else self.choice
        self._may_be_custom = bool(mattr)
        self.hw_modes = {mode.hw_mode for mode in self.choice.modes}
        self.modes = _modes_clause(catalog, self.choice, plain)  # over mode `m` and processor `g`

    @cached_property
    def configurations(self) -> list[Configuration]:
        """Default modes come first."""
        choice = self.choice
        if len(choice.processors) == 1:
            usual = {choice.configuration().mode_id}
        else:
            usual = {mode.id for mode in choice.modes if mode.is_default}
        return sorted(choice.configurations(), key=lambda each: each.mode_id not in usual)

    @property
    def missing_manuals(self) -> list[str]:
        return [note for name in self.choice.processors if (note := missing_manual(self._catalog, name))]

    @property
    def notes(self) -> list[str]:
        if self._catalog.has_modes:
            return self.missing_manuals
        source = self._catalog.table_set.source
        note = f"source {source} does not say which GPUs have a record, so its predicates decide"
        return [note, *filter(None, [self.choice.note])]

    def condition(self) -> Condition:
        """Over the record `r`: that it exists in any of the modes."""
        needs_predicates = self._may_be_custom or not self._catalog.lists_every_gpu
        return _condition(self._catalog, self.modes, self.configurations if needs_predicates else [])

    def having(self, entry: Entry) -> tuple[Configuration, ...] | None:
        """The configurations in which the record exists. None where the source does not say."""
        verdicts = [each.has(entry) for each in self._verdicts]
        found = tuple(each for each, verdict in zip(self.configurations, verdicts, strict=True) if verdict)
        return None if not found and None in verdicts else found

    def entries(self) -> tuple[list[Entry], int]:
        """Every record that is here, and the number of those of which the source does not say."""
        condition = self.condition()
        count = f"SELECT count(*) FROM record r WHERE +table_set_id = ? AND is_listed AND {condition.undecided()}"
        return self._catalog.entries(condition.holds), self._catalog.column(count, self._catalog.table_set.id)[0]

    @cached_property
    def aliases(self) -> dict[str | None, dict[int | None, str]]:
        """The mnemonic that each alias stands for, in each of these modes that takes it."""
        modes = [each.mode_id for each in self.configurations]
        aliases: dict[str | None, dict[int | None, str]] = {}
        for name, mode_id, mnemonic in self._catalog.rows(
            f"""SELECT name, mode_id, mnemonic FROM alias JOIN mode_set_member USING (mode_set_id)
            WHERE NOT is_retired AND table_set_id = ? AND mode_id IN ({marks(modes)})""",
            self._catalog.table_set.id,
            *modes,
        ):
            aliases.setdefault(name, {})[mode_id] = mnemonic
        return aliases

    @cached_property
    def _verdicts(self) -> list[Verdicts]:
        return [Verdicts(self._catalog, each) for each in self.configurations]


def _condition(catalog: Catalog, modes: str, configurations: Sequence[Configuration]) -> Condition:
    """By mode set where a record has one, and otherwise by its predicates."""
    by_modes = _by_modes(modes, configurations)
    if catalog.lists_every_gpu:
        return by_modes
    listed = [by_modes] if catalog.has_modes else []
    unlisted = f"r.mode_set_id IS NULL\nAND {MAY_BE_REAL}\nAND "
    holds = any_of(_needs_only(each.predicates) for each in configurations)
    may_hold = [_needs_only(each.predicates | each.unknown_predicates) for each in configurations]
    unknown = any_of(["r.predicate_set_id IS NULL", *may_hold])
    return Condition(
        any_of([*(each.holds for each in listed), unlisted + holds]),
        any_of([*(each.unknown for each in listed if each.unknown), unlisted + unknown]),
        "GPUs" if catalog.has_modes else "predicates or predicate formulas",
    )


def _by_modes(modes: str, configurations: Sequence[Configuration]) -> Condition:
    if not any(each.is_custom for each in configurations):
        return Condition(in_modes(modes))
    alike: dict[tuple[frozenset[str], frozenset[str]], list[Configuration]] = {}
    for each in configurations:
        alike.setdefault((each.predicates, each.gained_predicates), []).append(each)
    return Condition(any_of(map(_with_changed_features, alike.values())))


def _with_changed_features(configurations: list[Configuration]) -> str:
    """SQL for the GPU's records whose predicates still hold, and for those that an added feature brings.

    A feature brings another generation's record only if this generation has no record of that mnemonic. A record that
    only the decoder uses has no predicates, so it stays.
    """
    places = [in_modes(_mode_ids(configurations))]
    if gained := configurations[0].gained_predicates:
        generations = is_in("g.generation", sorted({each.generation or "" for each in configurations}))
        own_mnemonics = (
            f"SELECT mnemonic FROM record WHERE mnemonic NOT NULL AND {in_modes(generations, 'mode_set_id')}"
        )
        foreign = f"{in_modes('1')} AND r.mnemonic NOT IN {group(own_mnemonics)}"
        places.append(
            f"{has_predicate(is_in('p.name', sorted(gained)))}\nAND {any_of([in_modes(generations), foreign])}"
        )
    holding = any_of(["r.predicate_set_id IS NULL", _needs_only(configurations[0].predicates)])
    return f"{holding}\nAND {any_of(places)}"


def _mode_ids(configurations: Sequence[Configuration]) -> str:
    return is_in("m.id", (each.mode_id for each in configurations if each.mode_id is not None))


def _modes_clause(catalog: Catalog, choice: GpuChoice, plain: GpuChoice) -> str:
    """SQL for the chosen modes. A source without modes uses the bundled one's, whose GPUs may have other names."""
    names = list(choice.processors)
    if catalog.curated is not catalog:
        names += [lent for name in choice.processors for lent in sorted(catalog.curated.processors_named(name))]
    clauses = [is_in("g.name", names)]
    every = [mode for mode in plain.modes if mode.processor in choice.processors]
    if (waves := {mode.wave for mode in choice.modes}) != {mode.wave for mode in every}:
        clauses.append(is_in("m.wave", sorted(filter(None, waves))))
    if excluded := {mode.true16 for mode in every} - {mode.true16 for mode in choice.modes} - {None}:
        clauses += [f"m.true16 IS NOT {int(bool(true16))}" for true16 in excluded]
    return " AND ".join(clauses)


def _needs_only(predicates: frozenset[str]) -> str:
    others = has_predicate(f"NOT {is_in('p.name', sorted(predicates))}")
    return f"r.predicate_set_id IS NOT NULL AND NOT {others}"

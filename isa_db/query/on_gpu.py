"""The condition that a GPU has a record."""

from isa_db.query.condition import MAY_BE_REAL, Condition, any_of, group, has_predicate, in_modes, is_in
from isa_db.store.database import TableSet
from isa_db.store.gpus import Configuration, GpuChoice, resolve_gpu


class Gpu:
    """What one value of --gpu means, with --wave and --mattr."""

    def __init__(self, table_set: TableSet, name: str, mattr: str | None, wave: int | None) -> None:
        self.name = name
        self._table_set = table_set
        self.choice = resolve_gpu(table_set, name, mattr, wave)
        self._plain = resolve_gpu(table_set, name.partition(":")[0]) if mattr or wave else self.choice
        self._has_mattr = bool(mattr)
        self.hw_modes = {mode.hw_mode for mode in self.choice.modes}
        self.modes = _modes_clause(self.choice, self._plain)  # over mode `m` and processor `g`
        self.notes: list[str] = []

    def condition(self) -> Condition:
        """By mode set where a record has one, and otherwise by its predicates."""
        ask = "SELECT 1 FROM record WHERE mode_set_id IS NULL AND +table_set_id = ?"
        if not self._table_set.connection.execute(ask, (self._table_set.id,)).fetchone():
            return self._by_modes()
        by_modes, by_predicates = self._by_modes(), self._by_predicates()
        self.notes.append(
            f"source {self._table_set.source} does not say which GPUs have a record, so its predicates decide"
        )
        self.notes += filter(None, [self.choice.note])
        ask = "SELECT 1 FROM mode_set WHERE table_set_id = ?"
        modes = [by_modes] if self._table_set.connection.execute(ask, (self._table_set.id,)).fetchone() else []
        unlisted = f"r.mode_set_id IS NULL\nAND {MAY_BE_REAL}\nAND "
        return Condition(
            any_of([*(each.holds for each in modes), unlisted + by_predicates.holds]),
            any_of([*(each.unknown for each in modes if each.unknown), f"{unlisted}{by_predicates.unknown}"]),
            by_predicates.lacks,
        )

    def _by_modes(self) -> Condition:
        listed = in_modes(self.modes)
        configurations = self.choice.configurations() if self._has_mattr else []
        if not any(each.is_custom for each in configurations):
            return Condition(listed)
        usual = {(each.processor, each.mode_id): each.predicates for each in self._plain.configurations()}
        alike: dict[tuple[frozenset[str], frozenset[str]], list[Configuration]] = {}
        for each in configurations:
            alike.setdefault((each.predicates, each.predicates - usual[each.processor, each.mode_id]), []).append(each)
        return Condition(
            any_of(_with_changed_features(members, gained) for (_, gained), members in alike.items()),
            f"r.predicate_set_id IS NULL AND {listed}",
            "predicates",
        )

    def _by_predicates(self) -> Condition:
        configurations = self.choice.configurations()
        may_hold = [_needs_only(each.predicates | each.unknown_predicates) for each in configurations]
        return Condition(
            any_of(_needs_only(each.predicates) for each in configurations),
            any_of(["r.predicate_set_id IS NULL", *may_hold]),
            "predicates or predicate formulas",
        )


def _modes_clause(choice: GpuChoice, plain: GpuChoice) -> str:
    clauses = [is_in("g.name", choice.processors)]
    every = [mode for mode in plain.modes if mode.processor in choice.processors]
    if (waves := {mode.wave for mode in choice.modes}) != {mode.wave for mode in every}:
        clauses.append(is_in("m.wave", sorted(filter(None, waves))))
    if excluded := {mode.true16 for mode in every} - {mode.true16 for mode in choice.modes} - {None}:
        clauses += [f"m.true16 IS NOT {int(bool(true16))}" for true16 in excluded]
    return " AND ".join(clauses)


def _needs_only(predicates: frozenset[str]) -> str:
    others = has_predicate(f"NOT {is_in('p.name', sorted(predicates))}")
    return f"r.predicate_set_id IS NOT NULL AND NOT {others}"


def _with_changed_features(configurations: list[Configuration], gained: frozenset[str]) -> str:
    """The GPU's records whose predicates still hold, and those that a feature brings.

    Of the latter, a generation takes its own encoding of a mnemonic where it has one.
    """
    places = [in_modes(is_in("m.id", (each.mode_id for each in configurations if each.mode_id is not None)))]
    if gained:
        generations = is_in("g.generation", sorted({each.generation or "" for each in configurations}))
        own_mnemonics = (
            f"SELECT mnemonic FROM record WHERE mnemonic NOT NULL AND {in_modes(generations, 'mode_set_id')}"
        )
        foreign = f"{in_modes('1')} AND r.mnemonic NOT IN {group(own_mnemonics)}"
        places.append(
            f"{has_predicate(is_in('p.name', sorted(gained)))}\nAND {any_of([in_modes(generations), foreign])}"
        )
    return f"{_needs_only(configurations[0].predicates)}\nAND {any_of(places)}"

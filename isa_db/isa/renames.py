"""Which mnemonics one GPU added, removed and renamed against another, and what a mnemonic is called elsewhere."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.isa.gpus import Configuration
from isa_db.isa.lookup import AliasEntry, aliases_touching, mnemonics_of, with_mnemonics
from isa_db.isa.presence import Presence, Verdicts
from isa_db.store.inheritance import PAIRED_FORMATS, WITH_PSEUDO
from isa_db.store.table_sets import marks

_Operation = tuple[str, bool]  # a pseudo, and whether it is half of a pair
_Naming = tuple[str, str | None, str | None]  # a mnemonic, and the pseudo and format of a record that has it


class Renames(NamedTuple):
    added: list[str]  # less the new names of `renamed`
    removed: list[str]  # less its old names
    renamed: dict[str, str]  # from the old name to the new one


class Repertoire:
    """The mnemonics of a GPU, second halves of pairs included, with what each does and how it may be spelt."""

    def __init__(self, namings: Iterable[_Naming], aliases: Mapping[str, str]) -> None:
        self.operations: dict[str, set[_Operation]] = {}
        for mnemonic, pseudo, format_name in namings:
            operations = self.operations.setdefault(mnemonic, set())
            if pseudo:
                operations.add(_operation(pseudo, format_name))
        self.mnemonics = self.operations.keys()
        self.spellings = {alias: name for alias, name in aliases.items() if name in self.mnemonics}
        self.spellings |= {name: name for name in self.mnemonics}


def repertoire_of(catalog: Catalog, gpu: Presence) -> Repertoire:
    """A family has what any of its processors has, in any mode that is left."""
    rows = catalog.rows(
        f"""SELECT DISTINCT r.mnemonic, r.second_mnemonic, pseudo.name, r.format FROM record r {WITH_PSEUDO}
        WHERE ({gpu.condition().holds}) AND +r.table_set_id = ? AND r.is_listed""",
        catalog.table_set.id,
    )
    namings = [(first, pseudo, format_name) for first, _, pseudo, format_name in rows if first]
    namings += [(second, None, format_name) for _, second, _, format_name in rows if second]
    aliases = {alias: name for alias, by_mode in gpu.aliases.items() for name in by_mode.values() if alias}
    return Repertoire(namings, aliases)


def compare_repertoires(old: Repertoire, new: Repertoire) -> Renames:
    """A rename is a pair of names that share a pseudo or, failing that, a spelling that both assemblers take.

    A name on both sides takes part only if it does something else on each, as v_add_u32 does on GFX8 and GFX9.
    """
    gone, come = old.mnemonics - new.mnemonics, new.mnemonics - old.mnemonics
    reused = {name for name in old.mnemonics & new.mnemonics if _differ(old.operations[name], new.operations[name])}
    aliased = {(name, new.spellings[each]) for each, name in old.spellings.items() if each in new.spellings}
    doers = defaultdict(list)
    for name in come | reused:
        for operation in new.operations[name]:
            doers[operation].append(name)
    shared = Counter(
        (name, new_name)
        for name in gone | reused
        for operation in old.operations[name]
        for new_name in doers[operation]
    )
    by_pseudo = sorted(shared, key=lambda pair: (pair not in aliased, -shared[pair], pair))
    by_alias = sorted((name, new_name) for name, new_name in aliased if name in gone and new_name in come)
    renamed: dict[str, str] = {}
    taken: set[str] = set()
    for name, new_name in by_pseudo + by_alias:
        if name not in renamed and new_name not in taken:
            renamed[name] = new_name
            taken.add(new_name)
    return Renames(sorted(come - taken), sorted(gone - renamed.keys()), dict(sorted(renamed.items())))


def _successor(spelling: str, old: Repertoire, new: Repertoire) -> str | None:
    """The mnemonic in `new` for what a mnemonic or alias does in `old`."""
    if (name := old.spellings.get(spelling)) is None:
        return None
    renamed = compare_repertoires(old, new).renamed
    if name in renamed:
        return renamed[name]
    if name in new.mnemonics and name not in renamed.values():
        return name
    # It may live on as one form of another mnemonic, as global_load_lds_dword does in global_load_dword.
    return min((other for other, does in new.operations.items() if does & old.operations[name]), default=None)


class Kin:
    """A mnemonic or alias, and all that pseudos and aliases link to it: the only names that it can be renamed to."""

    def __init__(self, catalog: Catalog, spelling: str) -> None:
        self._catalog = catalog
        self._spelling = spelling
        self.entries: list[Entry] = []
        self._aliases: set[AliasEntry] = set()
        names: set[str] = set()
        fresh = {spelling}
        while fresh:
            names |= fresh
            entries = with_mnemonics(catalog, fresh)
            self.entries += entries
            self._aliases.update(aliases_touching(catalog, fresh))
            linked = {name for alias in self._aliases for name in (alias.name, alias.mnemonic)}
            linked |= _sharing_a_pseudo(catalog, [entry for entry in entries if entry.mnemonic in fresh])
            fresh = linked - names
        self._names = names

    def names_on(self, configuration: Configuration) -> list[str]:
        """What it is called there. There are two names where it has meant two things."""
        verdicts = Verdicts(self._catalog, configuration)
        there = self._repertoire(filter(verdicts.has, self.entries), self._catalog.mode_sets(configuration.mode_id))
        homes = [self._in_mode_sets(each) for each in set(self._mode_sets_by_processor.values())]
        return sorted({name for home in homes if (name := _successor(self._spelling, home, there))})

    def names_by_processor(self, origin: str) -> dict[str, str]:
        """What each processor calls the operation that the name stands for on the processor `origin`."""
        places = self._mode_sets_by_processor
        home = self._in_mode_sets(places.get(origin, frozenset()))
        names = {each: _successor(self._spelling, home, self._in_mode_sets(each)) for each in set(places.values())}
        return {processor: name for processor, each in places.items() if (name := names[each])}

    @cached_property
    def _mode_sets_by_processor(self) -> dict[str, frozenset[int]]:
        found = defaultdict(set)
        for mode_set_id in {each.mode_set_id for each in self.entries} | {each.mode_set_id for each in self._aliases}:
            for processor in self._catalog.gpus(mode_set_id) or ():
                found[processor].add(mode_set_id or 0)
        return {processor: frozenset(ids) for processor, ids in found.items()}

    def _in_mode_sets(self, ids: frozenset[int]) -> Repertoire:
        return self._repertoire((entry for entry in self.entries if entry.mode_set_id in ids), ids)

    def _repertoire(self, entries: Iterable[Entry], mode_set_ids: frozenset[int]) -> Repertoire:
        namings = {
            (name, entry.pseudo if name == entry.mnemonic else None, entry.format)
            for entry in entries
            for name in self._names.intersection(mnemonics_of(entry))
        }
        aliases = {
            alias.name: alias.mnemonic
            for alias in self._aliases
            if alias.mode_set_id in mode_set_ids and (alias.name == self._spelling or not alias.is_retired)
        }
        return Repertoire(namings, aliases)


def _differ(old: set[_Operation], new: set[_Operation]) -> bool:
    return bool(old and new) and old.isdisjoint(new)


def _operation(pseudo: str, format_name: str | None) -> _Operation:
    return _plain_pseudo(pseudo), format_name in PAIRED_FORMATS


def _plain_pseudo(name: str) -> str:
    """The name without the marks of LLVM's copies for 16-bit registers, for GFX12's buffers, and for no M0."""
    return name.replace("_t16", "").replace("_fake16", "").replace("_VBUFFER", "").removesuffix("_gfx9")


def _sharing_a_pseudo(catalog: Catalog, entries: list[Entry]) -> set[str]:
    operations = {_operation(entry.pseudo, entry.format) for entry in entries if entry.pseudo}
    pseudos = {pseudo for pseudo, _ in operations}
    # A copy's mark comes after the first three words, so the index on names finds the copies.
    ids = [
        record_id
        for stem in {"_".join(name.split("_")[:3]) for name in pseudos}
        for record_id, name in catalog.rows("SELECT id, name FROM record WHERE name BETWEEN ?1 AND ?1 || '~'", stem)
        if _plain_pseudo(name) in pseudos
    ]
    rows = catalog.rows(
        f"""SELECT DISTINCT r.mnemonic, pseudo.name, r.format FROM record r {WITH_PSEUDO}
        WHERE r.pseudo_id IN ({marks(ids)}) AND +r.table_set_id = ? AND r.mnemonic NOT NULL""",
        *ids,
        catalog.table_set.id,
    )
    return {name for name, pseudo, format_name in rows if _operation(pseudo, format_name) in operations}

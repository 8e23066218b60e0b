"""Records and aliases by their names."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, Entry
from isa_db.store.inheritance import PAIRED_FORMATS
from isa_db.store.table_sets import marks


class AliasEntry(NamedTuple):
    name: str
    mnemonic: str
    mode_set_id: int | None
    is_retired: bool


def mnemonics_of(entry: Entry) -> set[str]:
    """A pair has two."""
    return set(filter(None, (entry.mnemonic, entry.second_mnemonic)))


def with_mnemonics(catalog: Catalog, mnemonics: Collection[str]) -> list[Entry]:
    """Their records. A pair counts for both its halves."""
    listed = marks(mnemonics)
    return catalog.entries(f"r.mnemonic IN ({listed}) OR r.second_mnemonic IN ({listed})", *mnemonics, *mnemonics)


def aliases_touching(catalog: Catalog, names: Collection[str]) -> list[AliasEntry]:
    """Those that are one of the names, or stand for one."""
    rows = catalog.rows(
        f"""SELECT name, mnemonic, mode_set_id, is_retired FROM alias
        WHERE (name IN ({marks(names)}) OR mnemonic IN ({marks(names)})) AND +table_set_id = ? ORDER BY id""",
        *names,
        *names,
        catalog.table_set.id,
    )
    return list(map(AliasEntry._make, rows))


def aliases_named(catalog: Catalog, name: str) -> list[AliasEntry]:
    return [alias for alias in aliases_touching(catalog, [name]) if alias.name == name]


def with_names(catalog: Catalog, names: Collection[str]) -> list[Entry]:
    return catalog.entries(f"r.name IN ({marks(names)})", *names)


def with_name_in_any_case(catalog: Catalog, name: str) -> list[Entry]:
    return catalog.entries("r.name = ? COLLATE NOCASE", name)


def with_mnemonic_in_any_case(catalog: Catalog, mnemonic: str) -> list[Entry]:
    """Slower than `with_mnemonics`. Only an imported target has capitals in a mnemonic."""
    return catalog.entries("r.mnemonic = ? COLLATE NOCASE", mnemonic)


def real_records(catalog: Catalog, pseudo: Entry) -> list[Entry]:
    return [entry for entry in catalog.entries("r.pseudo_id = ?", pseudo.id) if entry.format not in PAIRED_FORMATS]


def by_mnemonic(catalog: Catalog) -> dict[str, list[Entry]]:
    """Every record that has one. A pair is under both its halves."""
    found = defaultdict(list)
    for entry in catalog.entries("r.mnemonic NOT NULL"):
        for mnemonic in mnemonics_of(entry):
            found[mnemonic].append(entry)
    return dict(sorted(found.items()))


def instruction_names(catalog: Catalog) -> tuple[str, ...]:
    """Mnemonics and aliases, and the names of records that have no mnemonic."""
    return catalog.column(
        """SELECT coalesce(mnemonic, name) FROM record WHERE table_set_id = ?1
        UNION SELECT second_mnemonic FROM record WHERE second_mnemonic NOT NULL AND +table_set_id = ?1
        UNION SELECT name FROM alias WHERE table_set_id = ?1""",
        catalog.table_set.id,
    )


def search_words(catalog: Catalog, mnemonic: str) -> tuple[str, ...]:
    """What people search for it by, beside its name and summary."""
    select = "SELECT DISTINCT keywords FROM summary WHERE mnemonic = ? AND table_set_id = ?"
    return catalog.curated.column(select, mnemonic, catalog.curated.table_set.id)


def release_with_record(catalog: Catalog, name: str) -> Catalog | None:
    """The newest older release that has a record of this name, if the catalog itself lacks it."""
    having = [each for each in catalog.releases if with_names(each, [name])]
    return having[-1] if having and having[-1] is not catalog else None

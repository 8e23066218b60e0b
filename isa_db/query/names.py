"""The database's spellings of a name that a user typed."""

import re
from collections.abc import Callable, Iterable
from functools import cache
from itertools import product
from typing import Literal

from isa_db.errors import IsadbError, did_you_mean
from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import is_in
from isa_db.isa.spelling import former_and_later_names, name_key
from isa_db.store.table_sets import TableSet, default_source

Kind = Literal["class", "predicate", "feature", "register", "flag", "encoding"]

_NAMES: dict[Kind, str] = {
    "class": """SELECT name FROM assembler_class WHERE table_set_id = :id
        UNION ALL SELECT name FROM register_class WHERE table_set_id = :id""",
    "predicate": "SELECT name FROM predicate WHERE table_set_id = :id",
    "feature": "SELECT name FROM feature WHERE table_set_id = :id",
    "register": "SELECT name FROM register WHERE table_set_id = :id",
    # MCID flags are the same for every target, and a table set lists only those that its records have.
    "flag": "SELECT name FROM flag UNION SELECT name FROM target_flag WHERE table_set_id = :id",
    # Each step seeks the next format in the index, where DISTINCT would read every record.
    "encoding": """WITH RECURSIVE formats(name) AS (
            SELECT '' UNION ALL
            SELECT (SELECT min(format) FROM record WHERE format > formats.name) FROM formats WHERE name IS NOT NULL)
        SELECT name FROM formats WHERE EXISTS (SELECT 1 FROM record WHERE format = formats.name AND +table_set_id = :id)
        """,
}
_KEY = "lower(replace(replace(name, '_', ''), '-', ''))"  # `name_key` in SQL
EXTENSIONS = ("SDWA", "DPP16", "DPP8", "NSA")
_NOUNS: dict[Kind, tuple[str, str]] = {  # a kind's name, and the argument of `isadb list`
    "class": ("operand class", "operands"),
    "predicate": ("predicate", "predicates"),
    "feature": ("feature", "features"),
    "register": ("register", "registers"),
    "flag": ("flag", "flags"),
    "encoding": ("encoding", "encodings"),
}
# What TableGen's generated C++ puts around a name.
_DECORATIONS: dict[Kind, str] = {
    "class": r"(?:mck_(?:imm(?=.))?)?(.+?)(?:regclass(?:id)?)?",
    "predicate": r"(?:feature_)?(.+?)(?:bit)?",
    "feature": r"(?:feature|\+)?(.+)",
    "flag": r"(?:is|has)?(.+)",
}


def known_names(table_set: TableSet, kind: Kind) -> list[str]:
    rows = table_set.connection.execute(_NAMES[kind], {"id": table_set.id})
    names = list(dict.fromkeys(name for (name,) in rows))
    return [*names, *EXTENSIONS] if kind == "encoding" and names else names


def find_name(table_set: TableSet, kind: Kind, name: str) -> list[str]:
    """Every spelling in the table set that `name` may stand for. Empty if there is none."""
    return _find_spelt(table_set, kind, name) or _find_renamed(table_set, kind, name)


def require_name(table_set: TableSet, kind: Kind, name: str) -> list[str]:
    """As `find_name`, but an unknown name is an error that offers the nearest ones."""
    if found := find_name(table_set, kind, name):
        return found
    raise unknown_name(table_set, [kind], name)


def renaming_note(table_set: TableSet, kind: Kind, name: str) -> str | None:
    """A sentence for the user, where `find_name` finds `name` only under a different name."""
    if _find_spelt(table_set, kind, name) or not (found := _find_renamed(table_set, kind, name)):
        return None
    return f"in {table_set.source}, {name} is called {' or '.join(found)}"


def unknown_name(table_set: TableSet, kinds: Iterable[Kind], name: str) -> IsadbError:
    """The error for a name that is of none of the kinds."""
    kinds = list(kinds)
    noun = " or ".join(_NOUNS[kind][0] for kind in kinds)
    known = [each for kind in kinds for each in known_names(table_set, kind)]
    if not known:
        return IsadbError(f"source {table_set.source} names no {noun} of {table_set.target}, so {name!r} is unknown")
    if (other := default_source(table_set)) and any(find_name(other, kind, name) for kind in kinds):
        return IsadbError(f"source {table_set.source} does not mention the {noun} {name!r}; {other.source} does")
    offer = did_you_mean(name, known) or f"; `isadb list {_NOUNS[kinds[0]][1]}` names them"
    return IsadbError(f"unknown {noun} {name!r}{offer}")


@cache
def finder_of(*kinds: Kind) -> Callable[[Catalog, str], str | None]:
    """For `Field.finder`. A source that lacks a word borrows it, so that the search can say what is missing."""

    def find(catalog: Catalog, word: str) -> str | None:
        for table_set, kind in product(dict.fromkeys([catalog.table_set, catalog.curated.table_set]), kinds):
            if found := find_name(table_set, kind, word):
                if kind == "encoding" and len(found) > 1:
                    return word.upper()
                is_respelt = name_key(word) == name_key(found[0])
                return found[0] if is_respelt or not renaming_note(table_set, kind, word) else word
        return None

    return find


@cache
def names_of(*kinds: Kind) -> Callable[[Catalog], list[str]]:
    """For `Field.names`."""
    return lambda catalog: [name for kind in kinds for name in known_names(catalog.table_set, kind)]


def mnemonics(catalog: Catalog) -> tuple[str, ...]:
    """With aliases and the second halves of pairs."""
    return catalog.column(
        """SELECT mnemonic FROM record WHERE +table_set_id = ?1 AND mnemonic > ''
        UNION SELECT second_mnemonic FROM record WHERE +table_set_id = ?1 AND second_mnemonic > ''
        UNION SELECT name FROM alias WHERE table_set_id = ?1""",
        catalog.table_set.id,
    )


def is_part_of_mnemonics(catalog: Catalog, word: str) -> bool:
    """As min3 is of v_min3_f32. Shorter words are parts by chance."""
    return len(word) > 2 and any(word.lower() in name.replace(".", "_").split("_") for name in mnemonics(catalog))


def predicates_needing(table_set: TableSet, feature: str) -> list[str] | None:
    """Those that cannot hold without the feature. None if the table set does not know it."""
    if not (names := find_name(table_set, "feature", feature)):
        return None
    rows = table_set.connection.execute(
        f"""SELECT DISTINCT p.name FROM predicate p JOIN predicate_literal l ON l.predicate_id = p.id
        JOIN feature f ON f.id = l.feature_id WHERE p.table_set_id = ?
        GROUP BY p.id, l.term HAVING min(l.is_present AND {is_in("f.name", names)})""",
        (table_set.id,),
    )
    return [name for (name,) in rows]


def is_glob(name: str) -> bool:
    return any(wildcard in name for wildcard in "*?[")


def name_keys(kind: Kind, name: str) -> list[str]:
    """The key of the name as typed, then without what C++ puts around it."""
    unqualified = re.sub(r"^(?:\w+::)+", "", name.strip()).lower()
    bare = re.fullmatch(_DECORATIONS.get(kind, "(.+)"), unqualified)
    return [name_key(unqualified), *([name_key(bare[1])] if bare else [])]


def _find_spelt(table_set: TableSet, kind: Kind, name: str) -> list[str]:
    if kind == "register":
        return _find_register(table_set, name)
    keys = name_keys(kind, name)
    if kind == "encoding":
        keys = ["dpp16", "dpp8"] if keys[0] == "dpp" else keys
        return [each for each in known_names(table_set, kind) if name_key(each) in keys]
    if kind == "flag":  # DOT for IsDOT
        keys.append(f"is{keys[0]}")
    select = f"SELECT DISTINCT name FROM ({_NAMES[kind]}) WHERE name LIKE :ends AND {_KEY} = :key ORDER BY name"
    for key in dict.fromkeys(keys):
        values = {"id": table_set.id, "key": key, "ends": f"{key[:1]}%{key[1:][-1:]}%"}  # LIKE is the quicker test
        if found := [each for (each,) in table_set.connection.execute(select, values)]:
            return found
    return []


def _find_register(table_set: TableSet, name: str) -> list[str]:
    typed = "".join(name.rpartition("::")[2].split())
    starts = {"".join(letters) for letters in product(*((letter.upper(), letter.lower()) for letter in typed[:2]))}
    for column in ("name", "text"):
        # The range lets SQLite use the index, which minds letter case.
        select = f"""SELECT name FROM register WHERE +table_set_id = :id
            AND {column} BETWEEN :start AND :start || '~' AND {column} = :typed COLLATE NOCASE"""
        keys = ({"id": table_set.id, "start": start, "typed": typed} for start in starts)
        if found := sorted(each for key in keys for (each,) in table_set.connection.execute(select, key)):
            return [typed] if typed in found else found
    return []


def _find_renamed(table_set: TableSet, kind: Kind, name: str) -> list[str]:
    others = (other for key in name_keys(kind, name) for other in former_and_later_names(table_set, kind, key))
    return next(filter(None, (_find_spelt(table_set, kind, other) for other in others)), [])

"""What a source says of its processors, features, predicates, registers and register classes."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.gpus import resolve_gpu
from isa_db.sources.definitions import Clause, Feature, Processor, Register

_SHORTEST_RANGE = 3


class ClassMembers(NamedTuple):
    bits: int | None
    registers: tuple[str, ...] | None  # as assembly spells them


@per_catalog
def processors(catalog: Catalog) -> dict[str, Processor]:
    """The oldest first. A source that lists none borrows those of the bundled one."""
    own, names, on = catalog.table_set.id, defaultdict(list), defaultdict(list)
    of_processors = "JOIN processor p ON p.id = processor_id WHERE p.table_set_id = ? ORDER BY position"
    for name, *other in catalog.rows(f"SELECT p.name, kind, n.name FROM processor_name n {of_processors}", own):
        names[name].append(tuple(other))
    for name, feature in catalog.rows(
        f"SELECT p.name, f.name FROM processor_feature JOIN feature f ON f.id = feature_id {of_processors}", own
    ):
        on[name].append(feature)
    rows = catalog.rows(
        """SELECT name, has_features, generation, architecture, elf_machine, sched_model, is_generic FROM processor
        WHERE table_set_id = ? ORDER BY id""",
        own,
    )
    if not rows and catalog.curated is not catalog:
        return processors(catalog.curated)
    return {
        name: Processor(
            name, tuple(on[name]) if is_known else None, generation, architecture, tuple(names[name]), *rest
        )
        for name, is_known, generation, architecture, *rest in rows
    }


def names_a_gpu(catalog: Catalog, name: str) -> bool:
    try:
        return bool(resolve_gpu(catalog.table_set, name))
    except IsadbError:
        return False


def short_gpu_list(catalog: Catalog, names: Iterable[str]) -> str:
    """Whole generations by their name and neighbours as a range: "GFX9, gfx1010-gfx1013".

    A generic target stands for chips that are listed anyway, so it is left out unless there is no other.
    """
    wanted = dict.fromkeys(names)
    generations: dict[str | None, list[str]] = {}
    for processor in processors(catalog).values():
        if not processor.is_generic:
            generations.setdefault(processor.generation, []).append(processor.name)

    def is_whole(generation: str | None) -> bool:
        return generation is not None and all(name in wanted for name in generations[generation])

    is_ordered = any(each.generation or each.architecture for each in processors(catalog).values())
    parts: list[str] = []
    for whole, run in groupby(generations, is_whole):
        if whole:
            parts += _range([str(generation) for generation in run])
            continue
        for generation in run:
            runs = [list(each) for has_it, each in groupby(generations[generation], wanted.__contains__) if has_it]
            parts += [part for each in runs for part in (_range(each) if is_ordered else each)]
    return ", ".join(parts or wanted)


def _range(names: list[str]) -> list[str]:
    return [f"{names[0]}-{names[-1]}"] if len(names) >= _SHORTEST_RANGE else names


@per_catalog
def features(catalog: Catalog) -> dict[str, Feature]:
    rows = catalog.rows(
        """SELECT f.name, f.description, implied.name FROM feature f
        LEFT JOIN feature_implication ON feature_id = f.id LEFT JOIN feature implied ON implied.id = implied_id
        WHERE f.table_set_id = ? ORDER BY f.name, implied.name""",
        catalog.table_set.id,
    )
    return {
        name: Feature(name, description, tuple(row[2] for row in group if row[2]))
        for (name, description), group in groupby(rows, lambda row: row[:2])
    }


@per_catalog
def predicate_terms(catalog: Catalog) -> dict[str, list[Clause]]:
    """Of each predicate whose formula names a feature."""
    rows = catalog.rows(
        """SELECT p.name, term, f.name, is_present FROM predicate p JOIN predicate_literal ON predicate_id = p.id
        JOIN feature f ON f.id = feature_id WHERE p.table_set_id = ? ORDER BY p.id, term, position""",
        catalog.table_set.id,
    )
    terms = defaultdict(list)
    for (predicate, _), group in groupby(rows, lambda row: row[:2]):
        literals = [row[2:] for row in group]
        present, absent = (tuple(name for name, is_on in literals if is_on == wanted) for wanted in (True, False))
        terms[predicate].append(Clause(present, absent))
    return dict(terms)


@per_catalog
def predicate_formulas(catalog: Catalog) -> dict[str, str | None]:
    """As text: "gfx10-insts and not gfx11-insts"."""
    select = "SELECT predicate, formula FROM predicates_all_releases WHERE source = ? AND target = ?"
    return dict(catalog.rows(select, catalog.table_set.source, catalog.table_set.target))


@per_catalog
def register_class_bits(catalog: Catalog) -> dict[str | None, int | None]:
    return dict(catalog.rows("SELECT name, bits FROM register_class WHERE table_set_id = ?", catalog.table_set.id))


def class_members(catalog: Catalog, name: str | None) -> ClassMembers:
    rows = catalog.rows(
        "SELECT id, bits, has_registers FROM register_class WHERE name = ? AND table_set_id = ?",
        name,
        catalog.table_set.id,
    )
    class_id, bits, has_registers = rows[0] if rows else (None, None, False)
    members = """SELECT coalesce(text, name) FROM register_class_member JOIN register ON id = register_id
        WHERE register_class_id = ? ORDER BY position"""
    return ClassMembers(bits, catalog.column(members, class_id) if has_registers else None)


def register(catalog: Catalog, name: str) -> Register:
    ((register_id, text, encoding, bits),) = catalog.rows(
        "SELECT id, text, encoding, bits FROM register WHERE name = ? AND table_set_id = ?", name, catalog.table_set.id
    )
    parts = "SELECT name FROM register_part JOIN register ON id = part_id WHERE register_id = ? ORDER BY position"
    return Register(name, text, encoding, bits, catalog.column(parts, register_id))


def classes_holding(catalog: Catalog, register_name: str) -> tuple[str, ...]:
    return catalog.column(
        """SELECT c.name FROM register n JOIN register_class_member ON register_id = n.id
        JOIN register_class c ON c.id = register_class_id WHERE n.name = ? AND n.table_set_id = ?
        ORDER BY length(c.name), c.name""",
        register_name,
        catalog.table_set.id,
    )


def symbol_kinds(catalog: Catalog) -> tuple[str, ...]:
    return catalog.column("SELECT DISTINCT kind FROM symbol WHERE table_set_id = ? ORDER BY 1", catalog.table_set.id)


def counter_kinds(catalog: Catalog) -> tuple[str, ...]:
    return catalog.column("SELECT DISTINCT kind FROM counter WHERE table_set_id = ? ORDER BY 1", catalog.table_set.id)

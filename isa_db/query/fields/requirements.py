"""The predicates and features that an instruction needs."""

from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import Condition, has_predicate, is_in
from isa_db.query.fields.field import Field, Values, ValueType, when_equal
from isa_db.query.names import find_name, finder_of, names_of, predicates_needing, unknown_name
from isa_db.query.scope import Scope
from isa_db.store.table_sets import default_source


def _requires(scope: Scope, value: str) -> Condition:
    table_set, unknown = scope.table_set, "r.predicate_set_id IS NULL"
    if find_name(table_set, "predicate", value):
        return Condition(has_predicate(is_in("p.name", scope.spellings("predicate", value))), unknown, "predicates")
    without_formula = [
        n for (n,) in scope.rows("SELECT name FROM predicate WHERE table_set_id = :id AND num_terms ISNULL")
    ]
    lender = default_source(table_set) if without_formula else None
    needing = predicates_needing(table_set, value)
    lent = predicates_needing(lender, value) if lender else None
    if needing is None and lent is None:
        raise unknown_name(table_set, ["predicate", "feature"], value)
    needing = needing or []
    if lender and lent is not None:
        scope.notes.append(f"source {table_set.source} lacks predicate formulas; using those of {lender.source}")
        borrowed = {name: find_name(lender, "predicate", name) for name in without_formula}
        needing += [name for name, theirs in borrowed.items() if set(theirs) & set(lent)]
        without_formula = [name for name, theirs in borrowed.items() if not theirs]
    if not needing:
        scope.notes.append(f"no predicate of {table_set.source} needs the feature {value}")
    if without_formula:
        unknown += f" OR {has_predicate(is_in('p.name', without_formula))}"
    return Condition(has_predicate(is_in("p.name", needing)), unknown, "predicates")


def _predicates(_: Scope) -> Values:
    rows = "predicate_set_member JOIN predicate p ON p.id = predicate_id WHERE predicate_set_id = r.predicate_set_id"
    return Values("p.name", rows, "r.predicate_set_id IS NULL")


def _find_requirement(catalog: Catalog, word: str) -> str | None:
    find = finder_of("predicate", "feature")
    if " " in word or word[0] == "-":
        return None
    return find(catalog, word) or (find(catalog, f"{word}-insts") if word[0].isalpha() else None)


FIELDS = [
    Field(
        "requires",
        ValueType.NAME,
        "A predicate that it needs, or a feature without which one of those cannot hold: HasSDWA, dot2-insts.",
        _predicates,
        when_equal(_requires),
        names=names_of("predicate", "feature"),
        finder=_find_requirement,
        nouns="""predicate, subtargetpredicate, assemblerpredicate, subtarget predicate, feature, subtarget feature,
        target feature, feature flag""",
        verbs="""require, need, depend, dependent, dependency, rely, gate, gated behind, guard, predicated,
        predicated on, behind, enable, conditional on, unlock, hinge""",
        stands_alone=True,
        has_pages=True,
    ),
]

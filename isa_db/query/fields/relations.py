"""The records that are related to one: its pseudo, its real records, its other size and its commuted twin."""

from functools import partial

from isa_db.isa.condition import MAY_BE_REAL, Condition, group
from isa_db.query.fields.field import Field, Values, ValueType, when_equal
from isa_db.query.fields.naming import find_instruction, name_condition
from isa_db.query.names import mnemonics
from isa_db.query.scope import Scope
from isa_db.store.inheritance import PAIRED_FORMATS, WITH_PSEUDO

# If B is in a relation to A, this is A's to B.
INVERSES = {"pseudo": "reals", "reals": "pseudo", "other_sizes": "other_sizes", "commuted": "commuted"}


def _related(relation: str, scope: Scope) -> str:
    """What follows FROM, for each related `other` record."""
    if relation == "pseudo":
        return f"record other WHERE other.id = r.pseudo_id AND coalesce(r.format, '') NOT IN {PAIRED_FORMATS}"
    if relation == "reals":
        return f"record other WHERE other.pseudo_id = r.id AND coalesce(other.format, '') NOT IN {PAIRED_FORMATS}"
    return (
        "relation y JOIN record other ON other.name = y.related AND other.table_set_id = r.table_set_id\n"
        f"WHERE y.instruction = r.name AND y.relation = '{relation}' AND {scope.own('y', scope.catalog.curated)}"
    )


def _unknown(relation: str, scope: Scope) -> str | None:
    """Imported tables do not link records to pseudos, and the bundled source may not know a record of theirs."""
    lender = scope.catalog.curated
    if lender is scope.catalog:
        return None
    if INVERSES[relation] != relation:
        return MAY_BE_REAL if relation == "pseudo" else f"NOT {MAY_BE_REAL}"
    return f"r.name NOT IN (SELECT name FROM record lent WHERE {scope.own('lent', lender)})"


def _values(relation: str, scope: Scope) -> Values:
    name = "coalesce(other.mnemonic, other.name)" if scope.by_mnemonic else "other.name"
    return Values(name, _related(relation, scope), _unknown(relation, scope))


def _test(relation: str, scope: Scope, name: str) -> Condition:
    """The name is taken as --name takes it. The search starts from the records so named, which are few."""
    named = Scope(scope.catalog)
    is_named = name_condition(named, name).holds
    scope.notes += named.notes
    inverse = _related(INVERSES[relation], scope)
    others = f"SELECT json_group_array(other.id) FROM {inverse}"
    ids = f"SELECT item.value FROM record r {WITH_PSEUDO}, json_each({group(others)}) item"
    holds = "r.id IN " + group(f"{ids}\nWHERE {scope.own('r')} AND {is_named}")
    return Condition(holds, _unknown(relation, scope), "links between records")


def _relation_field(name: str, help: str, nouns: str) -> Field:
    values, test = partial(_values, name), when_equal(partial(_test, name))
    return Field(name, ValueType.NAME, help, values, test, names=mnemonics, finder=find_instruction, relations=nouns)


FIELDS = [
    _relation_field(
        "pseudo",
        "The record that the compiler uses in place of this one, whatever the GPU.",
        "pseudo, pseudo instruction, pseudo opcode, pseudo op, pseudoinstruction, pseudo record",
    ),
    _relation_field(
        "reals",
        "Of a pseudo, a record that it becomes on some GPU.",
        "real, real instruction, real opcode, real record, real encoding, mc opcode, mc instruction, "
        "lower to, lowered to, lowers to",
    ),
    _relation_field(
        "other_sizes",
        "Of an e32 record, the e64 one that does the same, and the reverse.",
        "other size, other_size, other encoding size",
    ),
    _relation_field(
        "commuted",
        "The record that computes the same with the first two sources swapped. It may be this one.",
        """commuted form, commuted opcode, commuted version, commuted variant, commuted instruction, commuted twin,
        commuted counterpart, commuted equivalent, commute opcode, commute, commuted, swapped form, swapped version,
        swapped opcode, reversed form, reversed version, reversed opcode, reverse form, reverse opcode, rev form,
        rev version, rev variant, operand swapped form, operand swapped version""",
    ),
]

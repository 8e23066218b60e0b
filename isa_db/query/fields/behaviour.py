"""Flags and implicit registers."""

from collections.abc import Callable
from functools import partial

from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import MAY_BE_REAL, Condition, either, group, has_flag, is_in
from isa_db.isa.kinds import all_kinds
from isa_db.isa.spelling import name_key
from isa_db.query.fields.field import Field, Values, ValueType, when_equal
from isa_db.query.names import find_name, finder_of, name_keys, names_of
from isa_db.query.scope import Scope
from isa_db.sources.definitions import MCID_FLAGS
from isa_db.store import inheritance
from isa_db.store.table_sets import default_source

_LISTED_REGISTERS = "register_list_member JOIN register n ON n.id = register_id"
_MISLEADING_FLAGS = {
    "Barrier": "means that control never falls through; `kind = barrier` finds those that synchronize",
    "Add": "marks only some integer additions; `kind = add` finds them all",
    "Commutable": "is also on those that commute only by a change of opcode, which the field `commuted` names",
    "MayLoad": "is also on waits and other instructions that load nothing; `access = load` finds the loads",
    "MayStore": "is also on waits and other instructions that store nothing; `access = store` finds the stores",
    "IsAtomicNoRet": "is also on plain stores to LDS; `access = atomic and not returns` finds the atomics",
    "FPAtomic": "is not on the atomics of LDS; `access = atomic` with a `type` finds them all",
}


def flag_condition(scope: Scope, value: str) -> Condition:
    if not find_name(scope.table_set, "flag", value) and (unused := _mcid_flag_named(value)):
        scope.notes.append(f"no record of {scope.table_set.source} is known to have the flag {unused}")
        return _mcid_flag(scope, unused)
    names = scope.spellings("flag", value)
    if all_kinds(scope.catalog):
        scope.notes += (f"LLVM's flag {name} {_MISLEADING_FLAGS[name]}" for name in names if name in _MISLEADING_FLAGS)
    bits = dict(scope.rows(f"SELECT name, bit FROM target_flag WHERE table_set_id = :id AND {is_in('name', names)}"))
    conditions = []
    for name in names:
        if name in bits:
            holds = f"{inheritance.TARGET_FLAGS} >> {bits[name]} & 1"
            conditions.append(Condition(holds, "r.ts_flags IS NULL", "target flags"))
        elif name == "Pseudo":
            conditions.append(Condition(has_flag("r.flag_set_id", name), "r.flag_set_id IS NULL", "flags"))
        else:
            conditions.append(_mcid_flag(scope, name))
    return either(conditions)


def _mcid_flag_named(name: str) -> str | None:
    """The database lists only the flags that some record has."""
    return next((flag for flag in MCID_FLAGS if name_key(flag) in name_keys("flag", name)), None)


def _mcid_flag(scope: Scope, name: str) -> Condition:
    condition = Condition(has_flag(inheritance.FLAG_SET, name), f"{inheritance.FLAG_SET} IS NULL", "flags")
    linked = "SELECT 1 FROM record WHERE pseudo_id > 0 AND +table_set_id = {} LIMIT 1"
    lender = default_source(scope.table_set)
    if not lender or scope.rows(linked.format(scope.table_set.id)) or not scope.rows(linked.format(lender.id)):
        return condition
    # The target keeps an instruction's meaning on its pseudo, and this source does not say which that is.
    having = f"SELECT 1 FROM record r WHERE +table_set_id = :id AND {has_flag('r.flag_set_id', name)}"
    if scope.rows(f"{having} LIMIT 1") and not scope.rows(f"{having} AND {MAY_BE_REAL} LIMIT 1"):
        return condition._replace(unknown=MAY_BE_REAL, lacks=f"flags or links to pseudos, which alone have {name}")
    scope.notes.append(
        f"source {scope.table_set.source} does not link real records to their pseudos, "
        "so they are judged by their own flags, which LLVM leaves incomplete"
    )
    return condition


def _flags(_: Scope) -> Values:
    mcid = f"""SELECT f.name FROM flag_set_member JOIN flag f ON f.id = flag_id
WHERE flag_set_id = {inheritance.FLAG_SET} AND {inheritance.is_inherited_flag("f.name")}"""
    target = f"""SELECT f.name FROM target_flag f
WHERE f.table_set_id = r.table_set_id AND {inheritance.TARGET_FLAGS} >> f.bit & 1"""
    return Values("f.name", f"({mcid}\nUNION ALL {target}) f WHERE 1", "r.flag_set_id IS NULL")


def _corrections(scope: Scope, effect: str) -> Values:
    """The registers that an access rule adds to one of LLVM's lists, or takes from both."""
    is_here = f"{scope.own('y', scope.catalog.curated)} AND {scope.holds_as_curated('y.mode_set_id')}"
    return Values(
        "upper(y.subject)",
        f"access_rule y WHERE {inheritance.CORRECTS_RECORD}\nAND y.effect = '{effect}' AND {is_here}",
    )


def _registers(name: str, register_list: str, own_list: str, scope: Scope) -> Values:
    added, dropped = _corrections(scope, f"{name}_implicitly"), _corrections(scope, "leaves_alone")
    listed = f"SELECT n.name FROM {_LISTED_REGISTERS} WHERE register_list_id = {register_list}"
    kept = f"{listed}\nAND NOT {dropped.exists(f'{dropped.value} = n.name')}"
    both = group(f"{kept}\nUNION ALL SELECT {added.value} FROM {added.rows}")
    return Values("n.name", f"{both} n WHERE 1", scope.unlisted(own_list, "register_list"), "implicit registers")


def _implicit(registers: Callable[[Scope], Values], scope: Scope, value: str) -> Condition:
    """Any register that shares bits with the one named counts."""
    names = scope.spellings("register", value)
    overlapping = scope.rows(
        f"""WITH named AS (SELECT id FROM register WHERE table_set_id = :id AND {is_in("name", names)}),
        covered AS (SELECT id FROM named UNION SELECT part_id FROM register_part WHERE register_id IN named)
        SELECT name FROM register n WHERE id IN (SELECT register_id FROM register_list_member) AND (id IN covered
            OR EXISTS (SELECT 1 FROM register_part WHERE register_id = n.id AND +part_id IN covered)) ORDER BY id"""
    )
    if not overlapping and scope.table_set.is_complete:
        scope.notes.append(f"no instruction reads or writes {value} implicitly; --operand finds explicit operands")
    values = registers(scope)
    holds = values.exists(is_in("n.name", [name for (name,) in overlapping] or names))
    return Condition(holds, values.unknown, values.lacks)


def _implicit_field(name: str, register_list: str, own_list: str, verb: str, nouns: str, verbs: str) -> Field:
    registers = partial(_registers, name, register_list, own_list)
    return Field(
        name,
        ValueType.NAME,
        f"A register that it {verb} without naming it. A part counts: EXEC_LO for EXEC.",
        registers,
        when_equal(partial(_implicit, registers)),
        names=_implicit_registers,
        finder=finder_of("register"),
        nouns=nouns,
        verbs=verbs,
        is_optional=True,
        sole_field=name,
        synonyms_of="reads",
        has_pages=True,
    )


def _implicit_registers(catalog: Catalog) -> tuple[str, ...]:
    return catalog.column(f"SELECT DISTINCT name FROM {_LISTED_REGISTERS} WHERE table_set_id = ?", catalog.table_set.id)


FIELDS = [
    Field(
        "flag",
        ValueType.NAME,
        "An MCID flag or target flag, its pseudo's included: MayLoad, Commutable, SALU.",
        _flags,
        when_equal(flag_condition),
        names=names_of("flag"),
        finder=finder_of("flag"),
        nouns="flag, flag set, target flag, tsflag, mcid flag, property, bit set",
        verbs="set",
        stands_alone=True,
    ),
    _implicit_field(
        "reads",
        inheritance.IMPLICIT_USES,
        "r.implicit_uses_id",
        "uses",
        "implicit use, implicit input, implicit read, implicitly read register",
        """read, use, need, require, depend, dependent, dependency, rely, consume, look at, test, check, inspect, usage,
        observe, sensitive to, affected by, controlled by, masked by, respect, honor, honour, obey, make use, take,
        taken, utilize, utilise, as input, as an input, predicated on, conditional on, conditioned on""",
    ),
    _implicit_field(
        "writes",
        inheritance.IMPLICIT_DEFS,
        "r.implicit_defs_id",
        "defines",
        "implicit def, implicit definition, implicit output, implicit write",
        """write, written, clobber, modify, define, def, definition, set, update, overwrite, overwritten, alter, affect,
        produce, trash, destroy, mutate, kill, change, output, as output, as an output, stomp, smash, corrupt,
        invalidate, redefine, mess with, manipulate""",
    ),
]

"""An instruction's operands. Inside operand(...), the fields of an operand all test the same one."""

import re
from collections import defaultdict
from collections.abc import Sequence

from isa_db.isa.accesses import Access
from isa_db.isa.catalog import Catalog
from isa_db.isa.condition import MAY_BE_REAL, Condition, any_of, either, group, in_modes, is_in, quote, within
from isa_db.query.fields.field import Field, Values, ValueType, column, compared, when_equal
from isa_db.query.names import finder_of, names_of
from isa_db.query.scope import Scope
from isa_db.query.tree import ORDERINGS, Comparison, Operands, Operator
from isa_db.store import inheritance

_OPERANDS = "operand o WHERE o.operand_list_id = r.operand_list_id"
_CLASSED_SLOTS = "slot s JOIN assembler_class c ON c.id = s.assembler_class_id"
_ANY_MATCH_ROW = "SELECT 1 FROM match_row WHERE table_set_id = :id LIMIT 1"
_IS_DEF = "o.position < r.num_defs"
# LLVM's operands also hold modifiers, and the destination again where a part of it is kept.
_IS_VALUE = """(o.register_class_id NOT NULL OR o.name IS NULL
  OR o.name GLOB 'src[0-9]' OR o.name GLOB '*imm*' OR o.name = 'attr')"""
_IS_INPUT = f"{_IS_VALUE} AND coalesce(o.name, '') NOT IN ('old', 'vdst_in', 'sdst_in')"
_REGISTER_FILES = ("SGPR", "VGPR", "AGPR")
_CONSTANT_TYPES = {
    "inline": ("OPERAND_REG_IMM*", "OPERAND_*INLINE*"),
    "literal": ("OPERAND_REG_IMM*", "OPERAND_KIMM*"),
    "literal64": ("OPERAND_REG_IMM*64", "OPERAND_KIMM64"),
    "immediate": ("OPERAND_IMMEDIATE", "OPERAND_PCREL"),
}
_IS_MODIFIER = "c.keyword GLOB '[a-z]*' AND c.keyword NOT GLOB 'v[_c]*' AND c.keyword NOT IN ('off', 'm0')"
# Some modifiers have several keywords, such as glc and slc, and go by their role.
_MODIFIER_NAME = (
    "CASE c.kind WHEN 'cache_policy' THEN 'cpol' WHEN 'output_scale' THEN 'omod' WHEN 'dpp_control' THEN 'dpp_ctrl' "
    "ELSE c.keyword END"
)
_SIGN_MODIFIERS = {"neg": "float", "abs": "float", "sext": "int"}  # by `assembler_class.modifiers`


def operands_condition(scope: Scope, node: Operands, clause: str) -> Condition:
    """`clause` is the SQL of the node's condition on `o`."""
    operands = Values("", _OPERANDS)
    if node.operator in (Operator.EQUAL, *ORDERINGS):
        holds = compared(group(f"SELECT count(*) FROM {_OPERANDS}\nAND {clause}"), node.operator, node.value, "count")
    else:
        holds = operands.exists(clause)
    if unknown := _unlisted(scope):
        holds += f"\nAND NOT ({unknown})"
    return Condition(holds, unknown, "operands")


def _unlisted(scope: Scope) -> str | None:
    return scope.unlisted("r.operand_list_id", "operand_list")


def _operand(scope: Scope, value: str) -> Condition:
    names = scope.spellings("class", value)
    conditions = []
    if classes := scope.named("assembler_class", names):
        lists = within("slot_list_id", f"SELECT slot_list_id FROM {_CLASSED_SLOTS}", is_in("c.name", classes))
        unknown = f"r.id NOT IN (SELECT record_id FROM match_row) AND {MAY_BE_REAL}"
        holds = within("r.id", "SELECT record_id FROM match_row", lists)
        if not scope.rows(_ANY_MATCH_ROW):  # LLVM has no assembler for PTX, so only the syntax has classes.
            holds = within("r.syntax_id", f"SELECT slot_list_id FROM {_CLASSED_SLOTS}", is_in("c.name", classes))
        conditions.append(Condition(holds, None if scope.table_set.is_complete else unknown, "match rows"))
    if classes := scope.named("register_class", names):
        holds = Values("", _OPERANDS).exists(_in_register_class(scope, classes))
        conditions.append(Condition(holds, _unlisted(scope), "operands"))
        _note_variants(scope, classes)
    return either(conditions)


def _class(scope: Scope, value: str) -> Condition:
    names = scope.spellings("class", value)
    clauses = []
    if classes := scope.named("assembler_class", names):
        slots = f"{_CLASSED_SLOTS} JOIN match_row w USING (slot_list_id)\nWHERE w.record_id = r.id"
        clauses.append(Values("", slots).exists(f"s.operand = o.position AND {is_in('c.name', classes)}"))
    if classes := scope.named("register_class", names):
        clauses.append(_in_register_class(scope, classes))
    return Condition(any_of(clauses))


def _in_register_class(scope: Scope, classes: Sequence[str]) -> str:
    """Takes in the classes that stand for one of `classes` in a hardware mode where the record exists."""

    def is_of(names: Sequence[str]) -> str:
        return within("+o.register_class_id", "SELECT id FROM register_class", is_in("name", names))

    everywhere, by_modes = list(classes), defaultdict(list)
    for name, variants in _variants(scope).items():
        hw_modes = tuple(hw_mode for hw_mode, variant in variants.items() if variant in classes)
        if len(hw_modes) == len(variants):
            everywhere.append(name)
        elif hw_modes:
            by_modes[hw_modes].append(name)
    clauses = [is_of(everywhere)]
    for hw_modes, names in by_modes.items():
        there = in_modes(f"{is_in('m.hw_mode', hw_modes)} AND {scope.modes}")
        modeless = "coalesce(r.mode_set_id, 0) NOT IN (SELECT mode_set_id FROM mode_set_member)"
        clauses.append(f"{is_of(names)}\nAND {any_of([there, modeless])}")
    return any_of(clauses)


def _variants(scope: Scope) -> dict[str, dict[int, str]]:
    """What each class of many meanings stands for, in the hardware modes that are asked for."""
    catalog = scope.catalog
    hw_modes = {hw_mode for gpu in scope.gpus for hw_mode in gpu.hw_modes}
    return {
        name: {hw_mode: catalog.resolve_class(name, hw_mode) or name for hw_mode in sorted(hw_modes or variants)}
        for name, variants in catalog.class_variants.items()
    }


def _note_variants(scope: Scope, classes: list[str]) -> None:
    here = _variants(scope)
    elsewhere = [name for name, each in scope.catalog.class_variants.items() if set(each.values()) & set(classes)]
    instead = {variant for name in elsewhere for variant in here[name].values()}
    if instead and instead.isdisjoint(classes):
        there = " or ".join(sorted(instead))
        scope.notes.append(f"on {scope.gpu_names}, operands that are {classes[0]} elsewhere are {there}")


def _classes_where(scope: Scope, clause: str) -> str:
    """The operand has a register class `c` that passes."""
    used = "SELECT register_class_id FROM operand UNION SELECT variant_id FROM register_class_variant"
    plain = "SELECT register_class_id FROM register_class_variant"
    rows = scope.rows(
        f"""SELECT name FROM register_class c WHERE +table_set_id = :id AND id IN ({used}) AND id NOT IN ({plain})
        AND {clause}"""
    )
    return _in_register_class(scope, [name for (name,) in rows])


def _width(scope: Scope, comparison: Comparison) -> Condition | None:
    if comparison.operator not in (Operator.EQUAL, *ORDERINGS):
        return None
    return Condition(_classes_where(scope, compared("c.bits", comparison.operator, comparison.value, "width")))


def _accepts(scope: Scope, comparison: Comparison) -> Condition | None:
    if comparison.operator not in (Operator.EQUAL, Operator.ONLY):
        return None
    kind = _ACCEPTS.spelling(scope.catalog, comparison.value)
    holds = _takes(scope, kind)
    if comparison.operator is Operator.ONLY:  # of a register file, that it takes no other
        others = [each for each in _REGISTER_FILES if each != kind]
        holds += f"\nAND {group(any_of(_takes(scope, each) for each in others))} IS NOT TRUE"
    return Condition(holds)


def _takes(scope: Scope, kind: str) -> str:
    if kind in _REGISTER_FILES:
        registers = f"SELECT id FROM register WHERE name BETWEEN '{kind}0' AND '{kind}0~'"
        members = (
            f"SELECT 1 FROM register_class_member WHERE register_class_id = c.id AND +register_id IN ({registers})"
        )
        return _classes_where(scope, f"EXISTS ({members})")
    holds = any_of(f"o.type GLOB {quote(pattern)}" for pattern in _CONSTANT_TYPES[kind])
    if not kind.startswith("literal"):
        return f"{holds} AND {_IS_VALUE}"
    # A literal follows one word of instruction. Some GPUs let it have two words itself, or follow two.
    words = "(SELECT size / 4 FROM layout WHERE id = r.layout_id)"
    if kind == "literal64":
        fits = [f"{words} = 1 AND {_has_feature(scope, '64-bit-literals')}"]
    else:
        fits = [f"{words} = 1", f"{words} = 2 AND {_has_feature(scope, 'vop3-literal')}"]
    return f"{holds}\nAND " + any_of(["o.type GLOB '*KIMM*'", *fits])


def _has_feature(scope: Scope, feature: str) -> str:
    having = "SELECT processor_id FROM processor_feature JOIN feature f ON f.id = feature_id"
    return in_modes(f"{scope.modes} AND " + within("g.id", having, is_in("f.name", [feature])))


def _is_tied(_: Scope) -> Values:
    """Both ends of a tie count."""
    ties = f"SELECT {inheritance.TIED_TO} FROM {_OPERANDS}"
    is_tied = f"{inheritance.TIED_TO} NOT NULL OR {_IS_DEF} AND o.position IN ({ties})"
    lists = "(SELECT operand_list_id FROM operand WHERE tied_to NOT NULL)"  # a quick test, which most records fail
    return Values(f"(r.operand_list_id IN {lists} OR pseudo.operand_list_id IN {lists})\nAND ({is_tied})")


def _modifiers(_: Scope) -> Values:
    """What the syntax offers after the operands, and around a source."""
    signs = " UNION ALL ".join(f"SELECT '{name}', '{kind}'" for name, kind in _SIGN_MODIFIERS.items())
    return Values(
        f"coalesce(sign.name, {_MODIFIER_NAME})",
        f"{_CLASSED_SLOTS}\nCROSS JOIN (SELECT NULL AS name, NULL AS kind UNION ALL {signs}) sign\n"
        f"WHERE s.slot_list_id = r.syntax_id\nAND iif(sign.name IS NULL, {_IS_MODIFIER}, c.modifiers = sign.kind)",
        f"r.syntax_id IS NULL AND r.mode_set_id IS NULL AND {MAY_BE_REAL}",
    )


def _modifier_names(catalog: Catalog) -> list[str]:
    select = f"SELECT DISTINCT {_MODIFIER_NAME} FROM assembler_class c WHERE table_set_id = ? AND {_IS_MODIFIER}"
    names = catalog.column(select, catalog.table_set.id)
    return [*names, *_SIGN_MODIFIERS] if names else []


def _find_role(catalog: Catalog, word: str) -> str | None:
    """Role names are in lower case, but for the halves of a pair. Only those of real records count."""
    if not re.fullmatch("[a-z_0-9]+[XY]?|[A-Z_0-9]+", word):
        return None
    select = """SELECT o.name FROM operand o WHERE o.name = ? COLLATE NOCASE AND EXISTS (
        SELECT 1 FROM record WHERE operand_list_id = o.operand_list_id AND +table_set_id = ? AND +format NOT NULL)"""
    return next(iter(catalog.column(f"{select} LIMIT 1", word, catalog.table_set.id)), None)


def _roles(catalog: Catalog) -> tuple[str, ...]:
    return catalog.column(
        """SELECT DISTINCT name FROM operand WHERE name NOT NULL AND operand_list_id IN (
        SELECT operand_list_id FROM record WHERE +table_set_id = ? AND +format NOT NULL)""",
        catalog.table_set.id,
    )


def _hides_destination(scope: Scope) -> str:
    """Whether LLVM lists the record's one destination as its first source, as it does for s_movreld_b32."""
    rules = f"access_rule y WHERE {scope.own('y', scope.catalog.curated)} AND y.effect = '{Access.WRITES}'"
    return f"(r.num_defs = 0 AND coalesce(r.mnemonic, '') IN (SELECT y.mnemonic FROM {rules}))"


def _destination_count(scope: Scope) -> Values:
    return Values(f"(r.num_defs + {_hides_destination(scope)})", unknown="r.num_defs IS NULL")


def _is_destination(scope: Scope) -> Values:
    return Values(f"o.position < {_destination_count(scope).value}")


def _is_source(scope: Scope) -> Values:
    return Values(f"o.position >= {_destination_count(scope).value} AND {_IS_INPUT}")


def _source_count(scope: Scope) -> Values:
    count = group(f"SELECT count(*) FROM {_OPERANDS}\nAND {_is_source(scope).value}")
    unknown = _unlisted(scope)
    return Values(f"iif({unknown}, NULL, {count})" if unknown else count, unknown=unknown)


_ACCEPTS = Field(
    "accepts",
    ValueType.NAME,
    "Of an operand: SGPR, VGPR, AGPR, inline (a constant), literal, literal64 (one of 64 bits), "
    "or immediate (a number in a field of its own).",
    test=_accepts,
    is_of_operand=True,
    names=lambda _: [*_REGISTER_FILES, *_CONSTANT_TYPES],
    stands_alone=True,
    sole_field="accepts",
)

FIELDS = [
    _ACCEPTS,
    Field(
        "modifier",
        ValueType.NAME,
        "A modifier that its syntax offers: clamp, op_sel, offset0, neg.",
        _modifiers,
        names=_modifier_names,
        nouns="modifier, field, bit, operand, option, control, input modifier, source modifier",
        stands_alone=True,
    ),
    Field(
        "operand",
        ValueType.NAME,
        "An assembler class in its match rows, or the register class of an operand: VSrc_b32, VReg_64.",
        test=when_equal(_operand),
        names=names_of("class"),
        finder=finder_of("class"),
        nouns="modifier",
        verbs="use, take, taken, accept",
        stands_alone=True,
        has_pages=True,
    ),
    Field(
        "role",
        ValueType.NAME,
        "Of an operand: LLVM's name for it, such as vdst or src2.",
        column("o.name"),
        is_of_operand=True,
        is_single=True,
        names=_roles,
        finder=_find_role,
        nouns="role, field",
        stands_alone=True,
    ),
    Field(
        "class",
        ValueType.NAME,
        "Of an operand: its assembler class or register class.",
        test=when_equal(_class),
        is_of_operand=True,
        names=names_of("class"),
        finder=finder_of("class"),
        nouns="class, operand class, operand type, register class, regclass, assembler class, match class, type",
    ),
    Field(
        "width",
        ValueType.NUMBER,
        "Of an operand: the bits of the registers that it takes.",
        test=_width,
        is_of_operand=True,
        is_single=True,
        nouns="width, bit width",
        units={"bit": 1, "bits wide": 1, "bit wide": 1, "bits in width": 1, "byte": 8, "dword": 32, "dwords wide": 32},
    ),
    Field(
        "destination",
        ValueType.YES_NO,
        "Of an operand: it is a result.",
        _is_destination,
        is_of_operand=True,
        nouns="destination, dest, dst, result, output, def, accumulator, return value",
        verbs="write, written, produce, return, define, output, yield, result in",
    ),
    Field(
        "source",
        ValueType.YES_NO,
        "Of an operand: it is a register or constant that is read, and no modifier.",
        _is_source,
        is_of_operand=True,
        nouns="source, src, input",
        verbs="read, consume",
    ),
    Field(
        "tied",
        ValueType.YES_NO,
        "Of an operand: it must be the same register as another.",
        _is_tied,
        is_of_operand=True,
        adjectives="""tied, two address, tied to a source, tied to an input, tied to one of its sources,
        tied to the destination, tied to the result, tied to another operand""",
    ),
    Field(
        "early_clobber",
        ValueType.YES_NO,
        "Of an operand: it is written before the sources are read, so it may overlap none.",
        column(inheritance.IS_EARLY_CLOBBER),
        is_of_operand=True,
        adjectives="early clobber, early clobbers, earlyclobber, early clobbered, early clobbering",
    ),
    Field(
        "destinations",
        ValueType.NUMBER,
        "How many results it names.",
        _destination_count,
        is_single=True,
        nouns="number of destinations, destination count, num_defs, number of results, number of defs",
        units=dict.fromkeys(["destination", "dest", "result", "output", "def"], 1),
    ),
    Field(
        "sources",
        ValueType.NUMBER,
        "How many of its operands are a source.",
        _source_count,
        is_single=True,
        nouns="number of sources, source count, number of inputs, number of source operands",
        units=dict.fromkeys(["source", "src", "input"], 1),
    ),
    Field(
        "operands",
        ValueType.NUMBER,
        "How many operands LLVM gives it, modifiers included.",
        column("r.num_operands", "r.num_operands IS NULL"),
        is_single=True,
        nouns="number of operands, operand count, num_operands",
        units={"operand": 1, "argument": 1},
        remark='LLVM counts each modifier as an operand; "three sources" or "two destinations" counts only those',
    ),
]

"""The builtins and intrinsics that give an instruction."""

from collections.abc import Callable

from isa_db.errors import IsadbError
from isa_db.isa.builtins import BUILTIN_PREFIX, INTRINSIC_PREFIX, builtin_named, builtin_names, find_builtin
from isa_db.isa.condition import Condition, quote
from isa_db.query.fields.field import Field, Values, ValueType, when_equal
from isa_db.query.fields.subjects import curated_values
from isa_db.query.names import is_glob
from isa_db.query.scope import Scope

_IN_ITS_FORM = "(y.extension IS NULL OR y.extension = r.extension)"


def _links(where: str) -> Callable[[Scope], Values]:
    return curated_values("builtin_link", "y.builtin", f"{_IN_ITS_FORM} AND {where}")


def _test(scope: Scope, text: str) -> Condition:
    """Unlike the columns, it takes in a whole sequence. Either field takes either kind of name."""
    catalog = scope.catalog
    if is_glob(text):
        return Condition(_links("y.is_main")(scope).exists(f"y.builtin GLOB {quote(text)}"))
    if not (name := find_builtin(catalog, text) or find_builtin(catalog, BUILTIN_PREFIX + text)):
        raise IsadbError(f"isadb knows no builtin or intrinsic {text!r}; `isadb show` offers the nearest names")
    builtin = builtin_named(catalog, name)
    select = "SELECT min(is_main), max(is_main) FROM builtin_link WHERE builtin = ? AND +table_set_id = ?"
    ((all_main, any_main),) = catalog.rows(select, name, catalog.curated.table_set.id)
    if not all_main:
        what = "can give a sequence, or no instruction" if any_main else "has no instruction of its own"
        scope.notes.append(f"{name} {what}; `isadb show {name}` says more. {builtin.note or ''}".strip())
    return Condition(_links("1")(scope).exists(f"y.builtin = {quote(name)}"))


def _field(name: str, prefix: str, help: str, nouns: str) -> Field:
    values = _links(f"y.is_main AND y.builtin GLOB '{prefix}*'")
    field = Field(name, ValueType.NAME, help, values, when_equal(_test), names=builtin_names, finder=find_builtin)
    return field._replace(nouns=nouns, is_optional=True)


FIELDS = [
    _field("builtin", BUILTIN_PREFIX, "A builtin of clang that gives it. A test takes an intrinsic too.", "builtin"),
    _field("intrinsic", INTRINSIC_PREFIX, "An intrinsic of LLVM that gives it.", "intrinsic"),
]

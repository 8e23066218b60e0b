"""clang's builtins and LLVM's intrinsics, and the instructions that they give."""

import re
from collections.abc import Collection
from typing import NamedTuple

from isa_db.isa.catalog import Catalog, per_catalog
from isa_db.isa.gpus import Configuration

BUILTIN_PREFIX, INTRINSIC_PREFIX = "__builtin_amdgcn_", "llvm.amdgcn."

_TYPE_ENDING = re.compile(r"\.((v\d+)?(bf|[fip])\d+|sl_\w+s)$")


class Builtin(NamedTuple):
    """See the view `builtins`."""

    name: str
    kind: str
    signature: str
    constant_arguments: str
    feature: str | None
    intrinsics: str
    note: str | None
    origin: str


class Link(NamedTuple):
    """See the view `builtin_instructions`."""

    condition: str
    mnemonic: str | None
    extension: str | None
    is_main: bool


def is_builtin_name(text: str) -> bool:
    """By its prefix, whether or not there is such a one."""
    return text.lower().lstrip("@").startswith((BUILTIN_PREFIX, INTRINSIC_PREFIX, "int_amdgcn_"))


@per_catalog
def builtin_names(catalog: Catalog) -> tuple[str, ...]:
    return catalog.column("SELECT name FROM builtin WHERE table_set_id = ? ORDER BY id", catalog.curated.table_set.id)


def find_builtin(catalog: Catalog, text: str) -> str | None:
    """Also as code has it: @llvm.amdgcn.rcp.f32, int_amdgcn_rcp, __builtin_amdgcn_rcpf(x)."""
    if not is_builtin_name(text):
        return None
    name = text.lower().lstrip("@").partition("(")[0].strip()
    if name.startswith("int_"):
        name = "llvm." + name.removeprefix("int_").replace("_", ".")
    known = {each.lower(): each for each in builtin_names(catalog)}
    while name not in known and _TYPE_ENDING.search(name):
        name = _TYPE_ENDING.sub("", name)
    return known.get(name)


def builtin_named(catalog: Catalog, name: str) -> Builtin:
    select = f"SELECT {', '.join(Builtin._fields)} FROM builtin WHERE name = ? AND +table_set_id = ?"
    return Builtin._make(catalog.rows(select, name, catalog.curated.table_set.id)[0])


def builtins_calling(catalog: Catalog, intrinsic: str) -> tuple[str, ...]:
    select = "SELECT name FROM builtin WHERE table_set_id = ? AND instr(' ' || intrinsics || ' ', ?) ORDER BY id"
    return catalog.column(select, catalog.curated.table_set.id, f" {intrinsic} ")


def has_feature_of(catalog: Catalog, configuration: Configuration, name: str) -> bool:
    """False too on a GPU that the compiler does not know."""
    return bool(catalog.curated_rows("builtin", "1", configuration, name=name))


def links_of(catalog: Catalog, configuration: Configuration, name: str) -> list[Link]:
    """Empty where a call does not compile."""
    rows = catalog.curated_rows("builtin_link", ", ".join(Link._fields), configuration, builtin=name)
    return list(map(Link._make, rows))


def compiling_names(catalog: Catalog, configuration: Configuration) -> frozenset[str]:
    """Empty on a GPU that the compiler does not know."""
    return frozenset(name for (name,) in catalog.curated_rows("builtin_link", "builtin", configuration))


def builtins_giving(
    catalog: Catalog, mnemonic: str, extensions: Collection[str | None], configurations: Collection[Configuration]
) -> list[str]:
    """The builtins and intrinsics whose main instruction this is, in these modes or, if none is given, in any.

    One that gives a DPP form counts only if `extensions` names that form.
    """
    if configurations:
        columns = "builtin, extension, is_main"
        rows = [
            row
            for mode in configurations
            for row in catalog.curated_rows("builtin_link", columns, mode, mnemonic=mnemonic)
        ]
    else:
        rows = _links_anywhere(catalog, mnemonic)
    return sorted({name for name, extension, is_main in rows if is_main and (not extension or extension in extensions)})


@per_catalog
def _links_anywhere(catalog: Catalog, mnemonic: str) -> list[tuple[str, str | None, bool]]:
    select = "SELECT builtin, extension, is_main FROM builtin_link WHERE mnemonic = ? AND +table_set_id = ?"
    return catalog.rows(select, mnemonic, catalog.curated.table_set.id)

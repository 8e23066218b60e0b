"""Imports point one way, and SQL stays where the tables are read."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
FOR_ALL = {"errors", "files", "lines", "tsv"}
MODEL = {"sources", "store", "isa"}
MAY_IMPORT = {
    "sources": set(),
    "store": {"sources"},
    "isa": {"sources", "store"},
    "query": MODEL,
    "codec": MODEL,
    "semantics": {*MODEL, "codec"},
    "reference": {*MODEL, "query", "codec", "semantics"},
    "objects": MODEL,
    "asm": {*MODEL, "codec", "objects"},
    "listing": {*MODEL, "codec", "objects"},
    "analysis": {*MODEL, "codec", "semantics", "objects", "asm", "listing", "reference"},
    "execution": {*MODEL, "codec", "semantics", "objects", "analysis"},
    "probing": {*MODEL, "codec", "objects"},
    "site": {*MODEL, "query", "reference", "semantics"},
    "migrations": {"store"},
}


def module_name(file):
    parts = file.relative_to(ROOT).with_suffix("").parts
    return ".".join(part for part in ("isa_db", *parts[parts[0] == "isa_db" :]) if part != "__init__")


FILES = {module_name(file): file for top in ("isa_db", "cli", "migrations") for file in (ROOT / top).rglob("*.py")}


def imports(module):
    """Imports inside functions and for type checking count too."""
    file = FILES[module]
    package = module.split(".")[: None if file.stem == "__init__" else -1]
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in FILES)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            origin = ".".join([*start, *filter(None, [node.module])])
            names = (f"{origin}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else origin for name in names if origin in FILES)


def layer_of(module):
    return (module + ".").split(".")[1]


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    allowed = {"", layer, *FOR_ALL, *MAY_IMPORT[layer]}
    pairs = [(module, name) for module in FILES if layer_of(module) == layer for name in imports(module)]
    assert [pair for pair in pairs if layer_of(pair[1]) not in allowed] == []


def test_no_import_circle():
    """The package itself only names its exports, for type checkers."""
    TopologicalSorter({module: set(imports(module)) for module in FILES if module != "isa_db"}).prepare()


def test_sql_stays_where_the_tables_are_read():
    reads_tables = re.compile(r"\.execute\(|catalog\.(rows|column|entries|\w+_rows|rows_\w+)\((?!\))")
    outside = [name for name in FILES if layer_of(name) not in ("store", "isa", "query", "migrations")]
    assert [name for name in outside if reads_tables.search(FILES[name].read_text(encoding="utf-8"))] == []


def test_the_code_reads_no_view_that_hides_a_release():
    from isa_db.store.schema import VIEWS

    reads_view = re.compile(rf"(FROM|JOIN) ({'|'.join(view.name for view in VIEWS if view.name != 'sources')})\b")
    inside = [name for name in FILES if layer_of(name) in ("store", "isa", "query")]
    assert [name for name in inside if reads_view.search(FILES[name].read_text(encoding="utf-8"))] == []

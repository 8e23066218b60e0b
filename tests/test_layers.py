"""Imports point one way."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "sources": {"errors"},
    "store": {"errors", "sources"},
    "query": {"errors", "sources", "store"},
    "codec": {"errors", "store"},
    "program": {"errors", "store", "codec"},
    "migrations": {"store"},
    "cli": {"errors", "sources", "store", "query", "codec", "program"},
}


def imported_layers(file):
    """Imports inside functions count too."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        yield from (name.split(".")[1] for name in names if name.startswith("isa_db."))


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_a_layer_imports_only_those_below_it(layer):
    folder = ROOT / layer if (ROOT / layer).is_dir() else ROOT / "isa_db" / layer
    imports = {(str(file.relative_to(ROOT)), name) for file in folder.rglob("*.py") for name in imported_layers(file)}
    assert imports
    assert sorted(each for each in imports if each[1] not in {layer, *MAY_IMPORT[layer]}) == []

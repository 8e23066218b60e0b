"""What several test files need."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


def _missing(what):
    if os.environ.get("ISADB_REQUIRE_TOOLS"):
        pytest.fail(f"{what} is not installed, and ISADB_REQUIRE_TOOLS forbids skipping")
    pytest.skip(f"needs {what}")


def require_tool(name):
    return shutil.which(name) or _missing(name)


def require_file(path):
    return Path(path) if Path(path).exists() else _missing(path)


def require_module(name):
    return find_spec(name) or _missing(name)

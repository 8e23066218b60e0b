"""Puts the built database into the wheel, so that a user's first command only unpacks it."""

import subprocess
import sys
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class PrebuiltDatabase(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory(prefix="isadb-")
        subprocess.run([sys.executable, "-Bm", "isa_db.store.prebuilt", self._folder.name], cwd=self.root, check=True)
        build_data["force_include"][self._folder.name] = "isa_db_prebuilt"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()

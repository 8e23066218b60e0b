import subprocess

import pytest
from support import require_file, require_tool

from isa_db.sources.llvm.probe import Llvm


@pytest.fixture(scope="session")
def probe_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("probe")


@pytest.fixture(scope="session")
def llvm(probe_folder):
    """The installed LLVM 22, with the probe built once."""
    require_tool("c++")
    headers = subprocess.check_output([require_tool("llvm-config-22"), "--includedir"], text=True).strip()
    require_file(f"{headers}/llvm/MC/MCInstrInfo.h")
    return Llvm(probe_folder)

"""The installed releases of LLVM, each with its probe built once for all test processes."""

import subprocess
from functools import cache
from pathlib import Path
from zlib import crc32

from filelock import FileLock
from support import require_file, require_tool

from isa_db.sources.llvm import probe
from isa_db.store.bundled import bundled_path


def probe_folder():
    sources = sorted(file for pattern in ("*.cpp", "*.h") for file in Path(probe.__file__).parent.rglob(pattern))
    folder = bundled_path().parents[1] / f"probes-{crc32(b''.join(file.read_bytes() for file in sources)):08x}"
    folder.mkdir(exist_ok=True)
    return folder


@cache
def installed_llvm(release):
    require_tool("c++")
    config = require_tool(f"llvm-config-{release}")
    require_file(f"{subprocess.check_output([config, '--includedir'], text=True).strip()}/llvm/MC/MCInstrInfo.h")
    with FileLock(probe_folder() / f"lock-{release}"):
        return probe.Llvm(probe_folder(), config)

"""Builds the C++ probe against an installed LLVM, and asks it questions."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from isa_db.errors import IsadbError

LLVM_RELEASE = 22
_INSTALL_HINT = f"on Debian or Ubuntu: apt-get install llvm-{LLVM_RELEASE}-dev g++"


def _run(command: list[str], stdin: str = "") -> str:
    run = subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", check=False)
    if run.returncode:
        raise IsadbError(f"{command[0]} failed with status {run.returncode}:\n{run.stderr[-2000:]}")
    return run.stdout


class Llvm:
    """An installed LLVM, with the probe built in `folder`."""

    def __init__(self, folder: Path, llvm_config: str | None = None) -> None:
        wanted = llvm_config or f"llvm-config-{LLVM_RELEASE}"
        found = shutil.which(wanted) or (None if llvm_config else shutil.which("llvm-config"))
        if found is None:
            raise IsadbError(f"extracting needs LLVM {LLVM_RELEASE}, and {wanted} was not found; {_INSTALL_HINT}")
        self._config = found
        self.version = self.setting("--version")
        if not self.version[:1].isdigit():
            raise IsadbError(f"{found} is not llvm-config: it prints no version number; {_INSTALL_HINT}")
        if not self.version.startswith(f"{LLVM_RELEASE}."):
            raise IsadbError(
                f"{found} is LLVM {self.version}, but only the libraries of LLVM {LLVM_RELEASE} can be read "
                f"({_INSTALL_HINT}); for another release, give its generated .inc files to `isadb import`"
            )
        self._probe = folder / "probe"
        if not self._probe.exists():
            self._build()

    def setting(self, *options: str) -> str:
        return _run([self._config, *options]).strip()

    def _build(self) -> None:
        compiler = shutil.which("c++")
        if compiler is None or not Path(self.setting("--includedir"), "llvm/MC/MCInstrInfo.h").exists():
            raise IsadbError(f"extracting needs a C++ compiler and LLVM's headers; {_INSTALL_HINT}")
        source = Path(__file__).with_name("probe.cpp")
        flags = self.setting("--cxxflags", "--ldflags", "--link-static", "--libs", "all-targets")
        # Not --system-libs: that asks for development packages which LLVM's own package does not install.
        system_libraries = ["-l:libz.so.1", "-l:libzstd.so.1"]
        _run([compiler, "-O1", "-w", str(source), "-o", str(self._probe), *shlex.split(flags), *system_libraries])

    def tool(self, name: str) -> str:
        return str(Path(self.setting("--bindir"), name))

    def ask(self, target: str, questions: Iterable[str]) -> list[Any]:
        """An answer per question, in a process of its own; None where LLVM crashed."""
        answers = _run([str(self._probe), target], "".join(f"{question}\n" for question in questions))
        return [json.loads(line) for line in answers.splitlines()]

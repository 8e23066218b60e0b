"""Builds the C++ probe against an LLVM, installed or in its build folder, and asks it questions."""

import json
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from isa_db.errors import IsadbError
from isa_db.sources.llvm.releases import RELEASES

_READABLE = "LLVM " + " or ".join(map(str, RELEASES))
_INSTALL_HINT = f"on Debian or Ubuntu: apt-get install llvm-{min(RELEASES)}-dev g++"


def _run(command: list[str], stdin: bytes = b"") -> bytes:
    try:
        run = subprocess.run(command, input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise IsadbError(f"cannot run {command[0]}: {error.strerror}") from error
    if run.returncode:
        cause = run.stderr[-2000:].decode(errors="replace")
        raise IsadbError(f"{command[0]} failed with status {run.returncode}:\n{cause}")
    return run.stdout


def _find_config(given: str | None) -> str:
    if given and Path(given).is_dir():
        if found := shutil.which(Path(given, "bin", "llvm-config")):
            return found
        raise IsadbError(f"{given} has no bin/llvm-config; in a build folder, make it with `ninja llvm-config`")
    names = [given] if given else [*(f"llvm-config-{number}" for number in reversed(RELEASES)), "llvm-config"]
    if found := next(filter(None, map(shutil.which, names)), None):
        return found
    raise IsadbError(f"extracting needs {_READABLE}, and {' or '.join(names)} was not found; {_INSTALL_HINT}")


class Llvm:
    """One LLVM, with the probe built in `folder`. `llvm_config` is that program, or the folder above its `bin`."""

    def __init__(self, folder: Path, llvm_config: str | None = None) -> None:
        self._config = _find_config(llvm_config)
        self.version = self.setting("--version")
        major = self.version.partition(".")[0]
        if not major.isdecimal():
            raise IsadbError(f"{self._config} is not llvm-config: it prints no version number; {_INSTALL_HINT}")
        if int(major) not in RELEASES:
            raise IsadbError(
                f"{self._config} is LLVM {self.version}, but only the libraries of {_READABLE} can be read "
                f"({_INSTALL_HINT}); for another release, give its generated .inc files to `isadb import`"
            )
        self.release = RELEASES[int(major)]
        self._probe = folder / f"probe-{major}"
        if not self._probe.exists():
            self._build()

    def setting(self, *options: str) -> str:
        return _run([self._config, *options]).decode(errors="replace").strip()

    def _build(self) -> None:
        compiler = shutil.which("c++")
        if compiler is None or not Path(self.setting("--includedir"), "llvm/MC/MCInstrInfo.h").exists():
            raise IsadbError(f"extracting needs a C++ compiler and LLVM's headers; {_INSTALL_HINT}")
        source = Path(__file__).with_name("probe.cpp")
        flags = self.setting("--cxxflags", "--ldflags", "--link-static", "--libs", "all-targets")
        if self.setting("--assertion-mode") == "OFF":
            flags += " -DNDEBUG"  # llvm-config leaves it out, but the layout of the scheduling tables depends on it
        # Not --system-libs: that asks for development packages which LLVM's own package does not install.
        system_libraries = ["-l:libz.so.1", "-l:libzstd.so.1"]
        _run([compiler, "-O1", "-w", str(source), "-o", str(self._probe), *shlex.split(flags), *system_libraries])

    def object_file(self, library: str, member: str) -> bytes:
        archive = f"{self.setting('--libdir')}/{library}"
        if content := _run(["ar", "p", archive, member]):
            return content
        raise IsadbError(f"cannot read {member} from {archive}")

    def ask(self, target: str, questions: Iterable[str]) -> list[Any]:
        """An answer per question, in a process of its own; None where LLVM crashed."""
        answers = _run([str(self._probe), target], "".join(f"{question}\n" for question in questions).encode())
        return [json.loads(line) for line in answers.splitlines()]

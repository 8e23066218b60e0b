"""Asking NVIDIA's ptxas about thousands of statements at once."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

Version = tuple[int, int]

# 2.3 is the first version with 64-bit addresses. ptxas takes 5.1, which was never published.
_VERSIONS = [divmod(number, 10) for number in range(23, 100) if number != 51]
_DECLARATIONS = """.address_size 64
.global .texref a_texture; .global .surfref a_surface; .global .b8 a_global[256]; {sampler}
.func a_function () {{ ret; }}
.visible .entry probe (.param .b64 a_parameter) {{
.reg .pred B1; .reg .b8 B8; .reg .b16 B16; .reg .b32 B32; .reg .b64 B64; .shared .b8 a_shared[256]; a_label:
"""
_FIRST_LINE = 3 + _DECLARATIONS.count("\n")
_LAST_STATEMENT = "mov.b32 B32, undeclared;"  # an error, so that ptxas stops before it compiles
_LOCAL_NAMES = {
    "B128": ".reg .b128 B128;",
    "passed": ".param .align 16 .b8 passed[32];",
    "some_labels": "some_labels: .branchtargets a_label;",
}
_MESSAGE = re.compile(r"probe\.ptx, line (\d+); (?:error|fatal) *: (.*)")
_LINES_AT_ONCE = 20_000
_TELLING_TARGETS = (("sm_20", (2, 3)), ("sm_90a", None), ("sm_103a", None), ("sm_120a", None))


class Requirement(NamedTuple):
    version: Version
    targets: list[str]


class Ptxas:
    def __init__(self, program: str) -> None:
        self._program = program
        self.architectures = set(re.findall(r"'(sm_\w+)'", self._run("--help")))
        self.versions = [version for version in _VERSIONS if self.takes(["ret;"], "sm_20", version)]

    def takes(self, lines: Collection[str], target: str, version: Version | None = None) -> set[str]:
        """Those of the lines that ptxas has nothing against, by default in its newest version of PTX."""
        return {line for line, faults in self.judge(lines, target, version) if not faults}

    def judge(
        self, lines: Collection[str], target: str, version: Version | None = None
    ) -> Iterator[tuple[str, Sequence[str]]]:
        """Each line with its errors. None at all if the version lacks the target."""
        for has_sampler in False, True:
            pending = [line for line in lines if ("a_sampler" in line) == has_sampler]
            start, size = 0, _LINES_AT_ONCE
            while batch := pending[start : start + size]:
                faults = defaultdict(list)
                for number, message in _MESSAGE.findall(self._assemble(batch, target, version, has_sampler)):
                    faults[int(number) - _FIRST_LINE].append(message)
                if faults and min(faults) < 0:
                    return
                if not faults and len(batch) > 1:  # It crashed, on a line that smaller batches will find.
                    size = len(batch) // 2
                    continue
                faults = faults or defaultdict(list, {0: ["ptxas crashes"]})
                read = batch[: max(faults) + 1]  # The last error is of the last statement, or came before a stop.
                yield from ((line, faults.get(index, ())) for index, line in enumerate(read))
                start, size = start + len(read), min(2 * size, _LINES_AT_ONCE)

    def _assemble(self, lines: list[str], target: str, version: Version | None, has_sampler: bool) -> str:
        major, minor = version or self.versions[-1]
        mode, sampler = (", texmode_independent", ".global .samplerref a_sampler;") if has_sampler else ("", "")
        head = f".version {major}.{minor}\n.target {target}{mode}\n{_DECLARATIONS.format(sampler=sampler)}"
        architecture = target if target in self.architectures else "sm_90"
        with TemporaryDirectory() as folder:
            file = Path(folder, "probe.ptx")
            file.write_text(head + "\n".join([*map(_declared, lines), _LAST_STATEMENT, "}"]), encoding="ascii")
            return self._run(f"-arch={architecture}", str(file), "-o", str(file.with_suffix(".cubin")))

    def _run(self, *arguments: str) -> str:
        done = subprocess.run([self._program, *arguments], capture_output=True, text=True, check=False)
        return done.stdout + done.stderr


def _declared(line: str) -> str:
    """Older targets lack these, so each is declared only for the line that needs it."""
    declarations = " ".join(declaration for name, declaration in _LOCAL_NAMES.items() if name in line)
    return f"{{ {declarations} {line} }}" if declarations else line


class Assemblers:
    """Several releases of ptxas, the newest first. A target goes to the first that has it, or else to the last."""

    def __init__(self, programs: Sequence[str], targets: Sequence[str]) -> None:
        self._all = [Ptxas(program) for program in programs]
        self.newest = self._all[0]
        self._of = {
            target: next((each for each in self._all if target in each.architectures), self._all[-1])
            for target in targets
        }
        self._first_versions = {
            target: next(version for version in ptxas.versions if ptxas.takes(["ret;"], target, version))
            for target, ptxas in self._of.items()
        }

    def requirements(self, lines: Iterable[str]) -> dict[str, Requirement]:
        """Of each line that some target takes.

        ptxas names every feature that a target lacks. So of lines with the same messages, one is asked for all.
        """
        messages = {line: [re.split(r"[. ]", line)[0]] for line in lines}
        for target, version in _TELLING_TARGETS:
            for line, faults in self.newest.judge(messages, target, version):
                messages[line].append("\n".join(faults))
        firsts: dict[tuple[str, ...], str] = {}
        stand_ins = {line: firsts.setdefault(tuple(said), line) for line, said in messages.items()}
        targets = self._targets_of(firsts.values())
        found = {line: Requirement(version, targets[line]) for line, version in self._least_versions(targets).items()}
        return {line: found[stand_in] for line, stand_in in stand_ins.items() if stand_in in found}

    def _targets_of(self, lines: Collection[str]) -> dict[str, list[str]]:
        """For each line that some target takes."""
        found = defaultdict(list)
        for target, ptxas in self._of.items():
            for line in ptxas.takes(lines, target):
                found[line].append(target)
        return {line: found[line] for line in lines if line in found}

    def _least_versions(self, targets: dict[str, list[str]]) -> dict[str, Version]:
        """Each line is tried on its two oldest targets, since a feature may have come to the second one first."""
        by_target = defaultdict(list)
        for line, having in targets.items():
            for target in sorted(having, key=self._first_versions.__getitem__)[:2]:
                by_target[target].append(line)
        found: dict[str, Version] = {}
        for target, lines in by_target.items():
            versions = [each for each in self._of[target].versions if each >= self._first_versions[target]]
            for line, version in self._bisect(lines, target, versions).items():
                found[line] = min(version, found.get(line, version))
        return found

    def _bisect(self, lines: list[str], target: str, versions: list[Version]) -> dict[str, Version]:
        if len(versions) == 1 or not lines:
            return dict.fromkeys(lines, versions[0])
        middle = len(versions) // 2
        taken = self._of[target].takes(lines, target, versions[middle - 1])
        older = self._bisect([line for line in lines if line in taken], target, versions[:middle])
        return older | self._bisect([line for line in lines if line not in taken], target, versions[middle:])

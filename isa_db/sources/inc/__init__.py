"""Reads the .inc files that TableGen generates, whole or as excerpts."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.sources.inc import encodings, instructions, matcher, operands, predicates, registers, subtarget
from isa_db.sources.inc.document import DIFFERENT_BUILDS, Document, Problem
from isa_db.sources.inc.facts import Facts
from isa_db.sources.inc.files import Input, Part, find_inputs, read_parts
from isa_db.sources.inc.join import join
from isa_db.sources.records import Tables

_LIKELIEST_TARGET = "amdgpu"

_Reader = Callable[[Document, Facts], None]
_READERS: dict[str, tuple[_Reader, ...]] = {
    "InstrInfo": (instructions.read, operands.read, predicates.read),
    "AsmMatcher": (matcher.read, predicates.read),
    "MCCodeEmitter": (encodings.read, predicates.read),
    "RegisterInfo": (registers.read,),
    "RegisterInfoEnums": (registers.read,),
    "SubtargetInfo": (subtarget.read,),
}
_ALL_READERS = tuple(dict.fromkeys(reader for readers in _READERS.values() for reader in readers))


class FileReport(NamedTuple):
    name: str
    target: str
    counts: dict[str, int]  # of what was taken, by a singular noun: "match row"
    problems: list[Problem]


class Imported(NamedTuple):
    tables: list[Tables]
    files: list[FileReport]
    notes: list[str]


def import_files(
    paths: Iterable[Path], target: str | None = None, progress: Callable[[str, float], None] = lambda *_: None
) -> Imported:
    """Read files and folders into one `Tables` for each target.

    `target` is for excerpts that do not tell theirs. `progress` gets each step's name and the share done.
    """
    if target is not None and not re.fullmatch(r"\w{1,40}", target, re.ASCII):
        raise IsadbError(f"{target!r} cannot name a target: use letters and digits, as in amdgpu")
    inputs = find_inputs(paths)
    reading = _Reading()
    untold: list[tuple[Input, Part]] = []
    for done, source in enumerate(inputs):
        progress(source.path.name, done / (len(inputs) + 1))
        for part in read_parts(source.path):
            if part.target:
                reading.add(part, part.target)
            else:
                untold.append((source, part))

    target = target.lower() if target else None
    if target and not untold and target not in reading.facts:
        raise IsadbError(f"the files are of {', '.join(sorted(reading.facts)) or 'no target'}, not of {target}")
    assumed = target or (next(iter(reading.facts)) if len(reading.facts) == 1 else _LIKELIEST_TARGET)
    for source, part in untold:
        if reading.add(part, assumed) and not target:
            reading.notes.append(f"{source.path} does not tell its target, so it is read as {assumed}; see --target")
    reading.check_each_gave_something(inputs)

    progress("joining", len(inputs) / (len(inputs) + 1))
    tables = []
    for name in sorted({report.target for report in reading.files}):
        joined, notes = join(name, reading.facts[name])
        tables.append(joined)
        reading.notes += [f"{name}: {note}" for note in notes]
    return Imported(tables, reading.files, reading.notes)


class _Reading:
    def __init__(self) -> None:
        self.facts: dict[str, Facts] = {}
        self.files: list[FileReport] = []
        self.notes: list[str] = []
        self._fruitless: dict[str, list[Problem]] = {}

    def add(self, part: Part, target: str) -> bool:
        """Whether the part had anything to take."""
        document = part.document
        facts = self.facts.setdefault(target, Facts())
        if part.kind and (earlier := facts.whole_files.setdefault(part.kind, document.name)) != document.name:
            raise IsadbError(f"{earlier} and {document.name} are the same tables of {target}; {DIFFERENT_BUILDS}")
        for reader in _READERS[part.kind] if part.kind else _ALL_READERS:
            reader(document, facts)
        if not document.counts:
            self._fruitless.setdefault(document.name, []).extend(document.problems())
            return False
        facts.has_excerpts |= not part.kind
        self.files.append(FileReport(document.name, target, dict(document.counts), document.problems()))
        return True

    def check_each_gave_something(self, inputs: list[Input]) -> None:
        """A folder may hold other files too, but a file that the user names was meant to be read."""
        fruitful = {report.name for report in self.files}
        for path, is_named in inputs:
            if str(path) not in self._fruitless:
                continue
            problems = self._fruitless[str(path)]
            first = f" (line {problems[0].first_line}: {problems[0].reason})" if problems else ""
            if str(path) in fruitful:
                self.notes += [f"{path} has a part with nothing to take{first}"] if problems else []
            elif is_named or not fruitful:
                raise IsadbError(f"{path} has nothing to take from TableGen's tables{first}")
            else:
                self.notes.append(f"skipped {path}, which has nothing to take from TableGen's tables")
        if not fruitful:
            raise IsadbError("there is no file to read")

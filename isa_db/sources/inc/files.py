"""Finds the files to import, and tells for each its kind and its target."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.sources.inc.document import Document, pattern

MAX_FILE_SIZE = 1 << 29

_KINDS = "InstrInfo|AsmMatcher|MCCodeEmitter|RegisterInfo|SubtargetInfo"
_FILE_NAME = re.compile(rf"([A-Za-z][A-Za-z0-9]*)Gen(?:{_KINDS})\.inc")
_HEADER = re.compile(rf"\b([A-Za-z][A-Za-z0-9]{{0,40}})Gen(?:{_KINDS})(?:Enums|MCDesc)?\.inc")
_INCLUDED_PART = re.compile(r'^#include "(\w+GenRegisterInfo(?:Enums|MCDesc)\.inc)"', re.MULTILINE)
_BANNER = "TableGen'erated file"
_START_LENGTH = 4096
# A declaration that each kind of file has, and that names the target.
_SIGNATURES = {
    "RegisterInfo": pattern(r"void Init(\w+)MCRegisterInfo\("),
    "InstrInfo": pattern(r"void Init(\w+)MCInstrInfo\("),
    "AsmMatcher": pattern(r"FeatureBitset (\w+)AsmParser::"),
    "SubtargetInfo": pattern(r"\*create(\w+)MCSubtargetInfoImpl\("),
    "MCCodeEmitter": pattern(r"(?:uint64_t|void)\x20(\w+)MCCodeEmitter::getBinaryCodeForInstr\("),
    "RegisterInfoEnums": pattern(r"MCRegisterClass (\w+)MCRegisterClasses\[\];"),
}
_TARGET_IN_ROW = pattern(
    r"\b(\w+)(?:ImpOpBase|OpInfoBase) \+|\b(\w+)(?:Insts|FeatureKV|SubTypeKV)\[\] = \{"
    r"|\b(\w++)::(?:\w++ , Convert|\w+RegClassID|\w++ , \{ \{ \{)|FB\[(\w++)::"
)
# As code browsers, `grep -n` and `cat -n` put them before a line. No line of TableGen's starts so.
_LINE_NUMBER = re.compile(
    r"^[ \t]*+(\S{0,300}\.inc[: \t-]*+)?\d{1,9}+(?:[:\t -]|\|(?!\()|$|(?=[{/]|CEFBS_|UINT64_C|static ))", re.MULTILINE
)


class Input(NamedTuple):
    path: Path
    is_named: bool  # by the user, rather than found in a folder


class Part(NamedTuple):
    """A file, or as much of an excerpt as is of one target."""

    document: Document
    kind: str | None  # None for an excerpt
    target: str | None


def find_inputs(paths: Iterable[Path]) -> list[Input]:
    inputs: dict[str, Input] = {}
    for path in paths:
        try:
            is_folder = path.is_dir()
            for found in _search(path) if is_folder else [path]:
                for part in _included_parts(found) or [found]:
                    inputs.setdefault(os.path.realpath(part), Input(part, not is_folder))
        except OSError as error:
            raise IsadbError(f"cannot read {error.filename}: {error.strerror}") from None
    return list(inputs.values())


def read_parts(path: Path) -> Iterator[Part]:
    text = _read_text(path)
    is_numbered = False
    if not text.startswith(f"/*===- {_BANNER}"):
        text, count = _LINE_NUMBER.subn(r" \1 ", text.replace("\N{NO-BREAK SPACE}", " "))
        is_numbered = count > 0
    if _BANNER in text[:_START_LENGTH]:
        for kind, signature in _SIGNATURES.items():
            if declaration := signature.search(text):
                yield Part(Document(str(path), text, is_whole=True, is_numbered=False), kind, declaration[1].lower())
                return
    line = 1
    for piece, target in _pieces(text):
        document = Document(str(path), piece, is_whole=False, is_numbered=is_numbered, first_line=line)
        yield Part(document, None, target or _target_of_rows(piece, path))
        line += piece.count("\n")


def _search(folder: Path) -> list[Path]:
    """A folder's generated files or, where it has none, what may be excerpts."""
    found = [path for path in folder.rglob("*Gen*.inc") if _FILE_NAME.fullmatch(path.name)]
    found = found or [path for path in folder.iterdir() if path.suffix.lower() in (".inc", ".txt")]
    if not found:
        names = ", ".join(f"*Gen{kind}.inc" for kind in _KINDS.split("|"))
        raise IsadbError(f"{folder} has no {names} or excerpt (*.txt); those files are in LLVM's build folder")
    return sorted(path for path in found if path.is_file())


def _included_parts(path: Path) -> list[Path]:
    """Since LLVM 22 GenRegisterInfo.inc only includes the files beside it."""
    if not path.name.endswith("GenRegisterInfo.inc") or path.stat().st_size > _START_LENGTH:
        return []
    return [path.with_name(name) for name in _INCLUDED_PART.findall(_read_text(path))]


def _read_text(path: Path) -> str:
    too_large = IsadbError(f"{path} is larger than {MAX_FILE_SIZE >> 20} MiB")
    try:
        if path.stat().st_size > MAX_FILE_SIZE:
            raise too_large
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_FILE_SIZE + 1)  # a pipe does not tell its size
    except OSError as error:
        raise IsadbError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise IsadbError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    if len(text) > MAX_FILE_SIZE:
        raise too_large
    return text


def _pieces(text: str) -> Iterator[tuple[str, str | None]]:
    """Cut an excerpt wherever a header names a file of another target."""
    start, target = 0, None
    position = 0
    for header in _HEADER.finditer(text):
        if target and header[1].lower() != target:
            cut = (text.rfind("\n", position, header.start()) + 1) or header.start()  # before its line, if it has one
            yield text[start:cut], target
            start = cut
        target, position = header[1].lower(), header.end()
    yield text[start:], target


def _target_of_rows(text: str, path: Path) -> str | None:
    # The file's name comes first, as a namespace may be short for its target: SP for Sparc.
    if name := _FILE_NAME.match(path.name):
        return name[1].lower()
    targets = {"".join(groups).lower() for groups in _TARGET_IN_ROW.findall(text)}
    if len(targets) > 1:
        first, second = sorted(targets)[:2]
        raise IsadbError(f"{path} has rows of both {first} and {second}; give each target a file of its own")
    return targets.pop() if targets else None

"""The text of source files, and finding those that a source names."""

import io
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TextIO

from isa_db.errors import IsadbError
from isa_db.lines import LINE_TOO_LONG, MAX_LINE, NOT_TEXT

MAX_SOURCE = 512 << 20
"""Bytes of memory that the text of a source may take, with all that it includes."""

_BLOCK = 1 << 16


class SourceText:
    """Keeps its lines in blocks, since a string for each line would take three times the memory."""

    def __init__(self, name: str, stream: TextIO, room: int = MAX_SOURCE) -> None:
        self.name = name
        self.size = 0
        self.line_count = 0
        self.blocks: list[str] = []  # whole lines, without the last one's newline
        self._counts: list[int] = []
        while block := stream.read(_BLOCK):
            rest = stream.readline(MAX_LINE + 1)
            self._add(block + rest, is_cut=len(rest) > MAX_LINE)
            if self.size > room:
                raise IsadbError(f"{name}: the source is larger than the limit of {MAX_SOURCE >> 20} MiB")

    @classmethod
    def of(cls, name: str, text: str) -> "SourceText":
        return cls(name, io.StringIO(text, newline=None))

    def lines(self) -> Iterator[str]:
        return chain.from_iterable(block.split("\n") for block in self.blocks)

    def line(self, number: int) -> str:
        for block, count in zip(self.blocks, self._counts, strict=True):
            if number <= count:
                return block.split("\n", number)[number - 1]
            number -= count
        return ""

    def _add(self, block: str, is_cut: bool) -> None:
        block = block.removesuffix("\n")
        if not self.blocks:
            block = block.removeprefix("\ufeff")
        count = block.count("\n") + 1
        if (zero := block.find("\0")) >= 0:
            line = self.line_count + block.count("\n", 0, zero) + 1
            raise IsadbError(f"{self.name}:{line}: {NOT_TEXT}")
        self.line_count += count
        if is_cut:
            raise IsadbError(f"{self.name}:{self.line_count}: {LINE_TOO_LONG}")
        self.blocks.append(block)
        self._counts.append(count)
        self.size += sys.getsizeof(block)


class Folders:
    """Where `.include` and `.incbin` look, in order. If confined, no name or link may lead out of all of them."""

    def __init__(self, folders: Iterable[str | os.PathLike[str]] = (), is_confined: bool = True) -> None:
        self._folders = list(dict.fromkeys(map(Path, folders)))
        self._is_confined = is_confined
        self._texts: dict[Path, SourceText] = {}  # so that every pass sees the same text
        self.read: set[Path] = set()

    @property
    def included(self) -> list[SourceText]:
        return list(self._texts.values())

    def text(self, name: str, room: int) -> SourceText:
        path = self._find(name)
        if path not in self._texts:
            room -= sum(text.size for text in self._texts.values())
            with io.TextIOWrapper(self._open(path), encoding="utf-8", errors="surrogateescape") as stream:
                self._texts[path] = SourceText(str(path), stream, room)
        return self._texts[path]

    def binary(self, name: str) -> io.BufferedReader:
        return self._open(self._find(name))

    def _open(self, path: Path) -> io.BufferedReader:
        self.read.add(path)
        try:
            return path.open("rb")
        except OSError as error:
            raise IsadbError(f"cannot read {path}: {error.strerror}") from None

    def _find(self, name: str) -> Path:
        if not self._folders:
            raise IsadbError(f"cannot read {name!r}: no folder was given to read files from")
        for path in (folder / name for folder in self._folders):
            # os.path, unlike pathlib, says no to text that cannot be a name.
            if os.path.isfile(path):  # noqa: PTH113
                if self._is_confined and not any(map(path.resolve().is_relative_to, self._real_folders)):
                    raise IsadbError(f"{name!r} lies outside the folders that were given to read files from")
                return path
        raise IsadbError(f"there is no file {name!r} in {' or '.join(map(str, self._folders))}; -I adds a folder")

    @cached_property
    def _real_folders(self) -> list[Path]:
        return [folder.resolve() for folder in self._folders]

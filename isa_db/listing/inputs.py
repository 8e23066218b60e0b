"""A file's bytes, and whether they are a container, hex or bare machine code."""

import errno
import mmap
import os
import stat
import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import BinaryIO, NamedTuple

from isa_db.errors import IsadbError, warn

MAX_PIPED = 2 << 30
"""Bytes read from a pipe."""
_LARGEST_IN_MEMORY = 64 << 20  # more of a pipe goes to a temporary file
_WORD = 4

File = str | os.PathLike[str] | bytes | BinaryIO
"""A path, machine code or a container as bytes, or an open file."""


class InputKind(StrEnum):
    auto = "auto"
    hex = "hex"
    raw = "raw"


class LoadedFile(NamedTuple):
    name: str
    data: memoryview
    is_container: bool  # otherwise it is machine code


def name_of(file: File) -> str:
    if isinstance(file, str | os.PathLike):
        return os.fspath(file)
    if isinstance(file, bytes | bytearray | memoryview):
        return "<bytes>"
    name = getattr(file, "name", None)
    return name if isinstance(name, str) else "<stdin>" if file is getattr(sys.stdin, "buffer", None) else "<stream>"


def read_input(file: File, reading: str = InputKind.auto, takes_hex: bool = True) -> LoadedFile:
    from isa_db.objects.containers import is_container

    name = name_of(file)
    if isinstance(file, bytes | bytearray | memoryview):
        data, may_be_hex = memoryview(file), False
    elif isinstance(file, str | os.PathLike):
        with Path(file).open("rb") as stream:
            data, may_be_hex = map_file(stream, name), takes_hex
    else:
        data, may_be_hex = map_file(file, name), takes_hex
    if reading == InputKind.auto and is_container(data):
        return LoadedFile(name, data, True)
    if reading == InputKind.hex:
        return LoadedFile(name, _read_hex(data, name, ""), False)
    if reading == InputKind.auto and may_be_hex and _is_hex(data, name):
        return LoadedFile(name, _read_hex(data, name, "; if the file is machine code, give --input raw"), False)
    return LoadedFile(name, data, False)


def map_file(stream: BinaryIO, name: str) -> memoryview:
    """A file's bytes, without reading more of a large one than is used."""
    with suppress(OSError):  # not every stream is a file, and not every file system maps
        status = os.fstat(stream.fileno())
        if stat.S_ISREG(status.st_mode) and status.st_size:
            return _map(stream, name)[stream.tell() :]
    data = stream.read(_LARGEST_IN_MEMORY)
    return _spool(data, stream, name) if len(data) == _LARGEST_IN_MEMORY else memoryview(data)


def _spool(piece: bytes, stream: BinaryIO, name: str) -> memoryview:
    import tempfile

    with tempfile.TemporaryFile() as file:
        while piece:
            if file.tell() + len(piece) > MAX_PIPED:
                raise IsadbError(f"{name} is longer than the limit of {MAX_PIPED >> 30} GiB for a pipe; name a file")
            file.write(piece)
            piece = stream.read(1 << 20)
        file.flush()
        return _map(file, name)


def _map(stream: BinaryIO, name: str) -> memoryview:
    try:
        return memoryview(mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ))
    except OSError as error:
        if error.errno != errno.ENOMEM:
            raise
        size = os.fstat(stream.fileno()).st_size
        raise IsadbError(f"{name} has {size:,} bytes, more than this process's limit on memory can map") from error


def _is_hex(data: memoryview, name: str) -> bool:
    from isa_db.listing.dumps.reader import is_text

    if not data or not is_text(data):
        return False
    if len(data) == _WORD:
        warn(f"{name} could be text, but is too short for an instruction in hex; it is read as with --input raw")
    return len(data) != _WORD


def _read_hex(data: memoryview, name: str, advice: str) -> memoryview:
    from isa_db.listing.dumps.reader import read_dump

    try:
        code = read_dump(data, name)
    except IsadbError as error:
        raise IsadbError(f"{error}{advice}") from None
    if data and not code:
        raise IsadbError(f"{name} is text that holds no hex{advice}")
    return memoryview(code)

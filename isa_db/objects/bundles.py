"""Clang's offload bundles, plain and compressed."""

import mmap
import struct
from collections.abc import Iterator
from typing import NamedTuple

from isa_db.errors import IsadbError
from isa_db.objects.elf import require_bytes

MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
COMPRESSED_MAGIC = b"CCOB"
MAX_DECOMPRESSED = 4 << 30
"""Bytes that one compressed bundle may hold."""

_LARGEST_IN_MEMORY = 128 << 20  # a larger bundle is decompressed into a temporary file
_FEED = 2048  # compressed bytes a step: few enough that no step can give more than 64 MiB
_COUNT = struct.Struct("<24xQ")
_ENTRY = struct.Struct("<QQQ")  # offset, size, length of the name
_VERSION_AND_METHOD = struct.Struct("<4xHH")
_SIZE_AND_HASH = {1: struct.Struct("<8xI8s"), 2: struct.Struct("<12xI8s"), 3: struct.Struct("<16xQ8s")}
_ZLIB, _ZSTD = 0, 1


class BundleEntry(NamedTuple):
    name: str  # "hipv4-amdgcn-amd-amdhsa--gfx1030"
    offset: int
    size: int


def read_bundle(data: memoryview) -> tuple[list[BundleEntry], int]:
    """The entries of the bundle that `data` starts with, and the bundle's size."""
    require_bytes(data, "its header", _COUNT.size)
    (count,) = _COUNT.unpack_from(data)
    require_bytes(data, f"its table of {count} entries", _COUNT.size + count * _ENTRY.size)
    entries, position = [], _COUNT.size
    for number in range(1, count + 1):
        require_bytes(data, f"the header of entry {number}", position + _ENTRY.size)
        offset, size, length = _ENTRY.unpack_from(data, position)
        position += _ENTRY.size + length
        require_bytes(data, f"the name of entry {number}", position)
        name = bytes(data[position - length : position][:200]).decode(errors="replace")
        if not name or not name.isprintable():
            raise IsadbError(f"corrupt: entry {number} has no readable name")
        require_bytes(data, f"entry {name}", offset + size)
        entries.append(BundleEntry(name, offset, size))
    return entries, max([position, *(entry.offset + entry.size for entry in entries)])


def decompress(data: memoryview) -> tuple[memoryview, int]:
    """The contents of the compressed bundle that `data` starts with, and its compressed size."""
    import hashlib
    import tempfile

    require_bytes(data, "its header", _VERSION_AND_METHOD.size)
    version, method = _VERSION_AND_METHOD.unpack_from(data)
    if version not in _SIZE_AND_HASH:
        raise IsadbError(f"its format has version {version}, and isadb reads 1 to {max(_SIZE_AND_HASH)}")
    header = _SIZE_AND_HASH[version]
    require_bytes(data, "its header", header.size)
    size, checksum = header.unpack_from(data)
    if size > MAX_DECOMPRESSED:
        raise IsadbError(f"it claims to hold {size:,} bytes, past the limit of {MAX_DECOMPRESSED >> 30} GiB")
    digest, end = hashlib.md5(usedforsecurity=False), header.size
    with tempfile.SpooledTemporaryFile(_LARGEST_IN_MEMORY) as file:
        for piece, used in _inflate(data[header.size :], method):
            if file.tell() + len(piece) > size:
                raise IsadbError(f"corrupt: it holds more than the {size:,} bytes that its header states")
            file.write(piece)
            digest.update(piece)
            end += used
        if file.tell() < size:
            raise IsadbError(f"corrupt: it holds {file.tell():,} bytes, and its header states {size:,}")
        if not digest.digest().startswith(checksum):
            raise IsadbError("corrupt: its contents do not match its checksum")
        file.seek(0)
        if size <= _LARGEST_IN_MEMORY:
            return memoryview(file.read()), end
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)), end


def _inflate(data: memoryview, method: int) -> Iterator[tuple[bytes, int]]:
    """Pieces of the contents, each with the count of compressed bytes that it took."""
    import zlib

    import zstandard

    if method not in (_ZLIB, _ZSTD):
        raise IsadbError(f"its compression method is {method}, neither zlib ({_ZLIB}) nor zstd ({_ZSTD})")
    stream = (
        zlib.decompressobj() if method == _ZLIB else zstandard.ZstdDecompressor(max_window_size=1 << 31).decompressobj()
    )
    for start in range(0, len(data), _FEED):
        feed = data[start : start + _FEED]
        try:
            piece = stream.decompress(feed)
        except (zlib.error, zstandard.ZstdError) as error:
            raise IsadbError(f"corrupt near byte {start:#x} of its compressed data: {error}") from error
        yield piece, len(feed) - len(stream.unused_data)
        if stream.eof:
            return
    raise IsadbError(f"cut short: its compressed data stops after {len(data):,} bytes")

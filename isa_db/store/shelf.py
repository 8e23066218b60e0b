"""Values that were compiled from the bundled database, kept in files beside it for later commands."""

import marshal
import sqlite3
import sys
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any
from zlib import crc32

from isa_db.files import replace_file
from isa_db.store.file import Connection
from isa_db.store.shipped import codec_fingerprint

_CHECKSUM_SIZE = 4


class Shelf:
    """One such file. It holds plain data, and a value is unpacked only when it is asked for.

    A file that is damaged, or was made by other code, counts as empty. A user's database can change, so it gets none.
    """

    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        folder = connection.cache_folder if isinstance(connection, Connection) else None
        self._file = folder and folder / f"{name}.tables"
        self._stamp = crc32(f"{name} {sys.version}".encode(), codec_fingerprint())
        self._packed = self._read()
        self._unsaved: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """The stored value, or else a new one, which `save` will store."""
        if key in self._packed:
            return marshal.loads(self._packed[key])
        self.put(key, value := make())
        return value

    def put(self, key: Hashable, value: Any) -> None:
        self._unsaved[key] = value

    def save(self) -> None:
        """If two processes save at the same moment, the additions of one are lost, and are made again later."""
        if self._file and self._unsaved:
            self._packed = self._read() | {key: marshal.dumps(value) for key, value in self._unsaved.items()}
            data = marshal.dumps(self._packed)
            with suppress(OSError):  # A full disk or a read-only cache only costs time.
                replace_file(self._file, [self._checksum(data), data])
        self._unsaved.clear()

    def _read(self) -> dict[Hashable, bytes]:
        try:
            content = memoryview(self._file.read_bytes() if self._file else b"")
        except OSError:
            return {}
        checksum, data = content[:_CHECKSUM_SIZE], content[_CHECKSUM_SIZE:]
        return marshal.loads(data) if checksum == self._checksum(data) else {}

    def _checksum(self, data: bytes | memoryview) -> bytes:
        return crc32(data, self._stamp).to_bytes(_CHECKSUM_SIZE)

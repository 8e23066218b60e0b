"""Assembling one source again and again, as its text changes."""

import io
import os
from collections.abc import Iterable, Mapping

from isa_db.analysis.inputs import read_modules
from isa_db.analysis.source import SourceModule
from isa_db.codec.codecs import Codecs
from isa_db.errors import IsadbError
from isa_db.listing.inputs import File, read_input


class SourceReader:
    def __init__(
        self,
        file: File,
        kernel: str | None,
        include: Iterable[str | os.PathLike[str]],
        confine: bool,
        defsym: Mapping[str, int] | None,
    ) -> None:
        loaded = read_input(file, takes_hex=False)
        if loaded.is_container:
            raise IsadbError(f"{loaded.name} is no source, so it cannot be fixed; `decode --format source` makes one")
        self.name = loaded.name
        self.original = bytes(loaded.data)
        self._kernel = kernel
        self._options = [include] if isinstance(include, str | os.PathLike) else list(include), confine, defsym

    def chosen(self, text: bytes, codecs: Codecs) -> SourceModule:
        """With only the kernels that the user chose."""
        return self._read(text, codecs, self._kernel)

    def whole(self, text: bytes, codecs: Codecs, chosen: SourceModule) -> SourceModule:
        """The module with all its kernels, since those that the user did not choose may share macros with the rest."""
        return chosen if self._kernel is None else self._read(text, codecs, None)

    def _read(self, text: bytes, codecs: Codecs, kernel: str | None) -> SourceModule:
        stream = io.BytesIO(text)
        stream.name = self.name
        (module,) = read_modules(stream, codecs, kernel, *self._options)
        assert isinstance(module, SourceModule)
        return module

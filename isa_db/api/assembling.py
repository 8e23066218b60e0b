"""Building source files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TextIO

from isa_db.api.opened import Opened, warn
from isa_db.errors import IsadbError

if TYPE_CHECKING:
    from isa_db.asm.assembly import Assembly

Include = Iterable[str | os.PathLike[str]]


class Assembling(Opened):
    def assemble(
        self,
        text: str,
        gpu: str | None = None,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        include: Include = (),
        defsym: Mapping[str, int] | None = None,
    ) -> bytes:
        """The .text section of a source file's text. Raises AssemblyError with every error in it."""
        assembly = self.assembly(text, gpu, mattr, wave, include=include, defsym=defsym)
        data = assembly.section_data()
        warn(map(str, assembly.warnings))
        return data

    def build(
        self,
        text: str,
        gpu: str | None = None,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        format: str = "hsaco",
        include: Include = (),
        defsym: Mapping[str, int] | None = None,
    ) -> bytes:
        """A source file's text as an ELF file: a loadable code object (`hsaco`), or a relocatable `object`."""
        if format not in ("hsaco", "object"):
            raise IsadbError(f"the format is hsaco or object, not {format!r}")
        assembly = self.assembly(text, gpu, mattr, wave, include=include, defsym=defsym)
        data = assembly.code_object() if format == "hsaco" else assembly.relocatable()
        warn(map(str, assembly.warnings))
        return data

    def assembly(
        self,
        text: str | TextIO,
        gpu: str | None = None,
        mattr: str | None = None,
        wave: int | None = None,
        *,
        name: str = "<text>",
        include: Include = (),
        confine: bool = True,
        defsym: Mapping[str, int] | None = None,
        code_object_version: int | None = None,
    ) -> Assembly:
        """All that a source gives: each section, the line behind each byte, the object, and what it printed.

        `.include` and `.incbin` look in the folders of `include`, and with `confine` read nothing outside them.
        `defsym` sets symbols before the first line. `name` is the file's, for messages.
        """
        from isa_db.asm.assembler import assemble
        from isa_db.asm.source import Folders, SourceText
        from isa_db.codec.codecs import Codecs

        folders = Folders([include] if isinstance(include, str | os.PathLike) else include, confine)
        codecs = Codecs(self._catalog, gpu, mattr, wave)
        try:
            source = SourceText.of(name, text) if isinstance(text, str) else SourceText(name, text)
            return assemble(source, codecs, folders, defsym or {}, code_object_version)
        except MemoryError:
            pass  # so that what its traceback holds is freed first
        raise IsadbError(f"{name}: there is not enough memory to assemble it")

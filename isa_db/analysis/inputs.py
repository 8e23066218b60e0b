"""From files of source or machine code to modules."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping

from isa_db.analysis.module import Module
from isa_db.codec.codecs import Codecs
from isa_db.listing.code_object import CodeObject
from isa_db.listing.inputs import File, LoadedFile
from isa_db.listing.search import read_code_objects


def read_modules(
    files: File | list[File],
    codecs: Codecs,
    kernel: str | None,
    include: Iterable[str | os.PathLike[str]],
    confine: bool,
    defsym: Mapping[str, int] | None,
    on_skip: Callable[[str, str], None] | None = None,
) -> Iterator[Module]:
    files = files if isinstance(files, list) else [files]
    folders = [include] if isinstance(include, str | os.PathLike) else list(include)
    sources: dict[CodeObject, Module] = {}

    def assemble(source: LoadedFile) -> CodeObject:
        from isa_db.analysis.source import SourceModule, assemble_file

        assembly = assemble_file(source, codecs, folders, confine, defsym or {})
        module = SourceModule(assembly, source.name, codecs, kernel is not None)
        sources[module.code] = module
        return module.code

    for code in read_code_objects(files, codecs, kernel, assemble=assemble, on_skip=on_skip) if files else ():
        yield sources.pop(code) if code in sources else Module(code, kernel is not None)

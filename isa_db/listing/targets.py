"""Which GPU a code object is for, and whether that is one that the user asked for."""

import struct
from functools import cached_property
from typing import NamedTuple

from isa_db.codec.codecs import Codecs
from isa_db.isa.catalog import Catalog
from isa_db.isa.elf_machines import generic_members, processor_of_version, processors_by_machine, retired_processors
from isa_db.isa.gpus import resolve_gpu
from isa_db.objects import elf
from isa_db.objects.target import settings_of, target_id, version_of

_ISA_VERSION_NOTE = "AMD", 3
_ISA_VERSION = struct.Struct("<4xIII")
_VERSION_WITH_NOTE = 2


class CodeTarget(NamedTuple):
    processor: str  # as the file states it
    settings: dict[str, bool]
    read_as: str | None  # whose tables decode it; None where the source has none

    @property
    def id(self) -> str:
        return target_id(self.processor, self.settings)

    @property
    def id_to_read_as(self) -> str:
        return target_id(self.read_as or self.processor, self.settings)


class Targets:
    def __init__(self, codecs: Codecs) -> None:
        self._codecs = codecs
        self._name, *settings = (part.strip() for part in (codecs.gpu or "").lower().split(":"))
        self._settings = {setting[:-1]: setting.endswith("+") for setting in settings}

    def of_bare_code(self) -> CodeTarget:
        """The user's choice."""
        retired = self._retired.get(self._name)
        processor = self._codecs.get(retired or self._codecs.gpu or "").gpu
        return CodeTarget(self._name if retired else processor, self._settings, processor)

    def of_code_object(self, data: memoryview) -> CodeTarget:
        header = elf.read_header(data).target
        machine, settings = header.flags & 0xFF, settings_of(header)
        if processor := self._machines.get(machine):
            return CodeTarget(processor, settings, processor)
        if version_of(header) == _VERSION_WITH_NOTE and (processor := _processor_in_note(self._codecs.catalog, data)):
            return CodeTarget(processor, {}, processor if processor in self._machines.values() else None)
        for retired in retired_processors(self._codecs.catalog):
            if retired.elf_machine == machine:
                return CodeTarget(retired.name, settings, retired.read_as)
        if not machine and self._codecs.gpu:  # the oldest code objects do not say
            return self.of_bare_code()
        return CodeTarget(f"an unknown GPU (ELF machine {machine:#x})", {}, None)

    def is_chosen(self, target: CodeTarget, takes_retired: bool) -> bool:
        """Code for a generic processor is for each of its members. With `takes_retired`, gfx940's is for gfx942."""
        if self._codecs.gpu is None:
            return True
        names = {target.processor, *generic_members(self._codecs.catalog, target.processor)}
        if takes_retired and target.read_as:
            names.add(target.read_as)
        agrees = all(target.settings.get(name, is_on) == is_on for name, is_on in self._settings.items())
        return not names.isdisjoint(self.chosen_processors) and agrees

    @cached_property
    def chosen_processors(self) -> tuple[str, ...]:
        """Refuses a name that is no GPU."""
        if self._codecs.gpu is None:
            return ()
        if self._name in self._retired:
            return (self._name,)
        return resolve_gpu(self._codecs.table_set, self._codecs.gpu).processors

    @cached_property
    def _machines(self) -> dict[int, str]:
        return processors_by_machine(self._codecs.table_set)

    @cached_property
    def _retired(self) -> dict[str, str]:
        retired = retired_processors(self._codecs.catalog)
        return {each.name: each.read_as for each in retired if each.name not in self._machines.values()}


def _processor_in_note(catalog: Catalog, data: memoryview) -> str | None:
    for note in elf.read_object(data).notes:
        if (note.owner, note.type) == _ISA_VERSION_NOTE and len(note.data) >= _ISA_VERSION.size:
            return processor_of_version(catalog, *_ISA_VERSION.unpack_from(note.data))
    return None

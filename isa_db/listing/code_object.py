"""The code for one GPU, with what is needed to decode it.

A few typed bytes come this way too, so what reads object files is imported only where it is used.
"""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any

from isa_db.codec.codec import Codec
from isa_db.codec.codecs import Codecs
from isa_db.isa.wave_bits import wave_bits
from isa_db.objects.stretches import Stretch, StretchKind

if TYPE_CHECKING:
    from isa_db.listing.targets import CodeTarget
    from isa_db.objects.descriptor import Descriptor, DescriptorLayout
    from isa_db.objects.model import ObjectFile


class CodeObject:
    """`value` holds its sections, symbols and notes, and `stretches` the code that was chosen of it."""

    def __init__(
        self, value: ObjectFile, target: CodeTarget, codecs: Codecs, file: str, number: int | None = None
    ) -> None:
        from isa_db.objects.division import find_stretches
        from isa_db.objects.origin import is_newer_object

        self.value = value
        self.file = file
        self.number = number  # counts from 1, through its file
        self.gpu = target.id  # as the file states it
        self.read_as = target.id_to_read_as
        self.stretches = [
            stretch._replace(wave=codecs.kernel_wave(self.read_as, stretch.wave))
            for stretch in find_stretches(value, wave_bits(codecs.catalog))
        ]
        self.progress = 0.0, 1.0  # how far into the input it starts and ends
        self._codecs = codecs.newer if is_newer_object(value) else codecs
        self._xnack = target.settings.get("xnack")

    @property
    def functions(self) -> list[Stretch]:
        """Its kernels and other functions, without data and padding."""
        return [each for each in self.stretches if each.kind in (StretchKind.KERNEL, StretchKind.FUNCTION)]

    def codec(self, stretch: Stretch | None = None) -> Codec:
        """In the wave size of the stretch."""
        return self._codecs.get(self.read_as, stretch.wave if stretch else None)

    def descriptor(self, kernel: str) -> Descriptor | None:
        data = self._descriptor_bytes.get(kernel)
        return self.descriptor_layout.read(data) if data else None

    @cached_property
    def descriptor_layout(self) -> DescriptorLayout:
        from isa_db.objects.descriptor import DescriptorLayout

        machine = self.codec().machine
        return DescriptorLayout(machine.catalog, machine.configuration, self._xnack)

    @cached_property
    def metadata(self) -> list[dict[Any, Any]]:
        """A document for each metadata note."""
        from isa_db.objects.containers import located
        from isa_db.objects.metadata import read_metadata

        with located(self.file if self.number in (None, 1) else f"{self.file}: code object {self.number}"):
            return read_metadata(self.value.notes)

    @cached_property
    def _descriptor_bytes(self) -> dict[str, bytes]:
        from isa_db.objects.model import DESCRIPTOR_SIZE, DESCRIPTOR_SUFFIX

        found = {}
        for symbol in self.value.symbols:
            if symbol.name.endswith(DESCRIPTOR_SUFFIX) and symbol.section >= 0:
                data = self.value.sections[symbol.section].data[symbol.offset : symbol.offset + DESCRIPTOR_SIZE]
                found[symbol.name.removesuffix(DESCRIPTOR_SUFFIX)] = bytes(data)
        return {kernel: data for kernel, data in found.items() if len(data) == DESCRIPTOR_SIZE}


class BareCode(CodeObject):
    """Machine code alone, which has no `number`, `value` or symbols. It is read as for the GPU `read_as`."""

    def __init__(self, data: bytes | memoryview, gpu: str, read_as: str, codecs: Codecs, file: str) -> None:
        self.file = file
        self.number = None
        self.gpu = gpu
        self.read_as = read_as
        self.stretches = [Stretch(data)]
        self.progress = 0.0, 1.0
        self.metadata = []
        self._codecs = codecs
        self._descriptor_bytes = {}

    @classmethod
    def for_chosen_gpu(cls, data: bytes, codecs: Codecs, file: str) -> BareCode:
        chosen = codecs.gpu or ""
        settings = sorted(setting.strip() for setting in chosen.lower().split(":")[1:])
        gpu = ":".join([codecs.get(chosen).gpu, *settings])
        return cls(data, gpu, gpu, codecs, file)

"""The wave size of each kernel, from wherever its kind of code object states it."""

import struct
from collections.abc import Iterator
from typing import Any

from isa_db.isa.wave_bits import WaveBits
from isa_db.objects.model import DESCRIPTOR_SIZE, DESCRIPTOR_SUFFIX, OLD_KERNEL_HEADER_SIZE, ObjectFile, SymbolType

_OLD_KERNEL_WAVE = 103  # the byte of an old kernel's header that holds the wave size, as a power of two
_OS_PAL = 65
_PAL_REGISTERS_NOTE = "AMD", 12


def kernel_waves(value: ObjectFile, places: WaveBits) -> dict[str, int]:
    """By the symbol of the kernel's code."""
    waves = dict(_shader_waves(value, places.of_stage)) if value.target.os_abi == _OS_PAL else {}
    for symbol in value.symbols:
        if symbol.section < 0:
            continue
        data = value.sections[symbol.section].data
        if symbol.name.endswith(DESCRIPTOR_SUFFIX) and symbol.offset + DESCRIPTOR_SIZE <= len(data):
            descriptor = int.from_bytes(data[symbol.offset : symbol.offset + DESCRIPTOR_SIZE], "little")
            waves[symbol.name.removesuffix(DESCRIPTOR_SUFFIX)] = 32 if (descriptor >> places.in_descriptor) & 1 else 64
        elif symbol.type == SymbolType.OLD_KERNEL and symbol.offset + OLD_KERNEL_HEADER_SIZE <= len(data):
            waves[symbol.name] = 32 if data[symbol.offset + _OLD_KERNEL_WAVE] == 5 else 64
    return waves


def _shader_waves(value: ObjectFile, rules: dict[str, tuple[int, int]]) -> Iterator[tuple[str, int]]:
    """A graphics pipeline gives each stage's wave size by name or, before PAL 3, as a bit of a register."""
    for pipeline in _pipelines(value):
        stages, registers = _member(pipeline, ".hardware_stages"), _member(pipeline, ".registers")
        for name in {*stages, *rules}:
            stage = _member(stages, name)
            wave = stage.get(".wavefront_size")
            if wave is None and registers and name in rules:
                register, bit = rules[name]
                bits = registers.get(register, 0)
                wave = 32 if isinstance(bits, int) and (bits >> bit) & 1 else 64
            symbols = stage.get(".entry_point_symbol"), stage.get(".entry_point"), f"_amdgpu_{str(name)[1:]}_main"
            yield from ((symbol, wave) for symbol in symbols if isinstance(symbol, str) and wave in (32, 64))


def _pipelines(value: ObjectFile) -> Iterator[object]:
    from isa_db.objects.metadata import read_metadata

    for note in value.notes:
        if (note.owner, note.type) == _PAL_REGISTERS_NOTE and not len(note.data) % 8:
            yield {".registers": dict(struct.iter_unpack("<II", note.data))}
    for document in read_metadata(value.notes):
        pipelines = document.get("amdpal.pipelines")
        yield from pipelines if isinstance(pipelines, list) else ()


def _member(mapping: object, key: object) -> dict[Any, Any]:
    """A file's metadata may have any shape."""
    member = mapping.get(key) if isinstance(mapping, dict) else None
    return member if isinstance(member, dict) else {}

"""Choosing a kernel, and loading its code object as the runtime would."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import islice

import numpy as np

from isa_db.analysis.finding import Position
from isa_db.analysis.module import Module
from isa_db.codec.instruction import Instruction
from isa_db.errors import IsadbError, warn
from isa_db.execution.regions import AddressSpace
from isa_db.isa.manuals import missing_manual
from isa_db.objects.elf_format import aligned
from isa_db.objects.model import (
    ABSOLUTE,
    COMMON,
    DESCRIPTOR_SUFFIX,
    LDS,
    ObjectSymbol,
    Relocation,
    RelocationType,
    SectionFlag,
)
from isa_db.objects.relocations import Origin, field_bytes, origin_of

_LONGEST_INSTRUCTION = 20
_MOST_IMAGE_BYTES = 1 << 32
_MOST_NAMES_SHOWN = 8
_POINTER = 8
_PAGE = 4096


def choose_kernel(modules: Iterable[Module]) -> "Kernel":
    """Of the stretches that the user's glob has left, exactly one must be a kernel."""
    found, file = [], ""
    for module in modules:
        file = module.code.file
        names = dict.fromkeys(name for stretch in module.code.stretches for name in stretch.names)
        found += [(module, name) for name in names if name in module.kernels]
    if len(found) == 1:
        return Kernel(*found[0])
    if not found:
        raise IsadbError(f"{file}: there is no kernel to run; one needs a descriptor, which .amdhsa_kernel writes")
    if len(gpus := dict.fromkeys(module.code.gpu for module, _ in found)) > 1:
        raise IsadbError(f"{file} has code for {', '.join(gpus)}; choose one with --gpu")
    if len(names := dict.fromkeys(name for _, name in found)) == 1:  # A library may hold a template's copies.
        return Kernel(*found[0])
    shown = ", ".join(islice(names, _MOST_NAMES_SHOWN)) + ", ..." * (len(names) > _MOST_NAMES_SHOWN)
    raise IsadbError(f"{file} has {len(names):,} kernels; choose one with --kernel: {shown}")


class Kernel:
    def __init__(self, module: Module, name: str) -> None:
        if (declaration := module.declaration(name)) is None:
            raise IsadbError(f"{module.code.file}: the descriptor of {name} is cut short")
        self.module = module
        self.name = name
        self.declaration = declaration
        self.descriptor = declaration.descriptor
        stretch = next(each for each in module.code.stretches if name in each.names)
        self.codec = module.codec_of(stretch)
        if self.codec.wave != self.descriptor.wave:  # A source is assembled for the GPU's usual wave, whatever it says.
            self.codec = module.code.codec(stretch)
        self.machine = self.codec.machine
        if self.machine.wave != self.descriptor.wave:
            raise IsadbError(f"{name} is for waves of {self.descriptor.wave}, not of {self.machine.wave}")
        if caveat := missing_manual(self.machine.catalog, self.machine.configuration.processor):
            warn(caveat)


class Image:
    """The kernel's whole code object in memory, with its relocations applied."""

    def __init__(self, kernel: Kernel, space: AddressSpace) -> None:
        self._kernel = kernel
        self._value = value = kernel.module.code.value
        self._starts: dict[int, int] = {}  # of each section that is loaded
        self._size = 0
        for index, section in enumerate(value.sections):
            if SectionFlag.ALLOC in section.flags:
                start = section.address if value.is_linked else aligned(self._size, section.alignment)
                self._starts[index], self._size = start, max(self._size, start + section.size)
        self._commons = {
            each: self._reserve(each.size, each.offset) for each in value.symbols if each.section == COMMON
        }
        relocations = [(index, each) for index in self._starts for each in value.sections[index].relocations]
        through_table = (each.symbol for _, each in relocations if origin_of(each.type) is Origin.TABLE)
        self._slots = {symbol: self._reserve(_POINTER, _POINTER) for symbol in dict.fromkeys(through_table)}
        if self._size > _MOST_IMAGE_BYTES:
            raise IsadbError(
                f"the code object takes {self._size:,} bytes in memory, and may take {_MOST_IMAGE_BYTES:,}"
            )
        self.region = space.add("the code object", np.zeros(aligned(self._size, _PAGE), np.uint8))
        for index, start in self._starts.items():
            self._put(start, value.sections[index].data)
        for symbol, slot in self._slots.items():
            self._put(slot, field_bytes(RelocationType.ABS64, self._address(symbol)))
        for index, relocation in relocations:
            self._relocate(self._starts[index] + relocation.offset, relocation)
        self._code = sorted((start, index) for index, start in self._starts.items() if value.sections[index].is_code)

    @property
    def entry(self) -> int:
        kernel = self._kernel
        symbol = next(each for each in self._value.symbols if each.name == kernel.name + DESCRIPTOR_SUFFIX)
        descriptor = self._address(symbol)
        field = descriptor - self.region.base + kernel.declaration.layout.entry_offset
        entry = descriptor + int.from_bytes(self.region.data[field : field + _POINTER].tobytes(), "little", signed=True)
        if self.locate(entry) is None:
            raise IsadbError(f"the descriptor of {kernel.name} puts its entry outside the code")
        if kernel.descriptor.values.get("user_sgpr_kernarg_preload_length"):
            return entry + kernel.machine.limits.get("preload_skip_bytes", 0)
        return entry

    def locate(self, address: int) -> tuple[int, int] | None:
        """The section and the offset in it, if the address is in code."""
        offset = address - self.region.base
        if not (count := bisect_right(self._code, (offset, len(self._value.sections)))):
            return None
        start, index = self._code[count - 1]
        return (index, offset - start) if offset - start < self._value.sections[index].size else None

    def decode(self, address: int, vgpr_msb: int) -> Instruction | None:
        if address % 4 or (place := self.locate(address)) is None:
            return None
        start, left = address - self.region.base, self._value.sections[place[0]].size - place[1]
        data = self.region.data[start : start + min(left, _LONGEST_INSTRUCTION)].tobytes()
        instruction = self._kernel.codec.decode(data)
        if vgpr_msb and not instruction.error:
            return next(self._kernel.codec.decode_all(instruction.data, vgpr_msb))
        return instruction

    def place_of(self, address: int) -> Position:
        module, place = self._kernel.module, self.locate(address)
        return module.place_at(*place) if place else Position(module.code.file)

    def source_of(self, address: int) -> Position | None:
        place = self.locate(address)
        return self._kernel.module.source_at(*place) if place else None

    def _reserve(self, size: int, alignment: int) -> int:
        start = aligned(self._size, alignment or 1)
        self._size = start + size
        return start

    def _put(self, start: int, data: bytes | memoryview) -> None:
        room = self.region.data[start : start + len(data)]
        room[:] = np.frombuffer(data, np.uint8)[: len(room)]

    def _address(self, symbol: ObjectSymbol | None) -> int:
        if symbol is None or symbol.section == ABSOLUTE:
            return symbol.offset if symbol else 0
        if symbol.section in self._starts:
            return self.region.base + self._starts[symbol.section] + symbol.offset
        if symbol in self._commons:
            return self.region.base + self._commons[symbol]
        if self._value.is_linked:  # Another code object has it, so using it is a fault at null.
            return 0
        cause = "is in LDS by .amdgpu_lds, which no linker places" if symbol.section == LDS else "is not defined"
        raise IsadbError(f"{self._kernel.module.code.file}: the symbol {symbol.name!r} {cause}")

    def _relocate(self, offset: int, relocation: Relocation) -> None:
        kind, base = relocation.type, self.region.base
        if kind == RelocationType.NONE:
            return
        if kind == RelocationType.RELATIVE64:
            value = base
        elif origin_of(kind) is Origin.TABLE:
            value = self._slots[relocation.symbol] - offset
        else:
            value = self._address(relocation.symbol) - (base + offset) * (origin_of(kind) is Origin.PLACE)
        self._put(offset, field_bytes(kind, value + relocation.addend))

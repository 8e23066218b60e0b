"""The descriptors of a program's kernels, once every symbol has its value."""

from typing import NamedTuple

from isa_db.asm.diagnostics import Place
from isa_db.asm.layout import Reference
from isa_db.asm.program import KernelBlock, Program, require_number
from isa_db.errors import EncodeError
from isa_db.objects.descriptor import DescriptorError
from isa_db.objects.model import DESCRIPTOR_SIZE, RelocationType


class WrittenKernel(NamedTuple):
    block: KernelBlock
    stated: dict[str, int]
    entry: Reference
    faults: list[tuple[str, Place]]  # why its descriptor could not be written

    @property
    def wave(self) -> int | None:
        """If it states one."""
        if "wavefront_size32" not in self.stated:
            return None
        return 32 if self.stated["wavefront_size32"] else 64


def write_descriptor(program: Program, block: KernelBlock) -> WrittenKernel:
    kernel = WrittenKernel(block, {}, _entry(program, block), [])
    for name, (formula, place) in block.fields.items():
        try:
            block.layout.directive(name)
            kernel.stated[name] = require_number(program.symbols.evaluate(formula), place.column)
        except (DescriptorError, EncodeError) as error:
            kernel.faults.append((str(error), place))
    section, start = block.start
    if not kernel.faults:
        try:
            section.data[start : start + DESCRIPTOR_SIZE] = block.layout.write(kernel.stated)
        except DescriptorError as error:
            place = block.fields[error.field][1] if error.field in block.fields else block.place
            kernel.faults.append((str(error), place))
    section.unknown_bytes += kernel.faults
    return kernel


def _entry(program: Program, block: KernelBlock) -> Reference:
    """The descriptor holds the distance from its own start to the kernel."""
    offset, target = block.layout.entry_offset, program.symbols.definition(block.name)
    address = block.start._replace(offset=block.start.offset + offset)
    warning = f"the distance to {block.name} needs a relocation, which only a linker can apply; zeros are in its place"
    return Reference(address, RelocationType.REL64, target, offset, block.place, warning)

"""Which SGPRs a descriptor reserves. Its bits give only their sum with the numbered ones, so the code has to tell."""

from contextlib import suppress

from isa_db.codec.instruction import RegisterFile
from isa_db.listing.code_object import CodeObject
from isa_db.objects.descriptor import Descriptor, DescriptorError
from isa_db.objects.stretches import Stretch

_NUMBERED = "next_free_sgpr"
_RESERVES = "reserve_flat_scratch", "reserve_vcc"  # from the top of the block down


def fitted(descriptor: Descriptor, code_object: CodeObject, kernel: Stretch | None) -> Descriptor:
    """The descriptor with fewer reserved SGPRs, if the kernel's code needs the room and the bytes stay the same."""
    if descriptor.sgprs is None or kernel is None or not descriptor.is_exact:
        return descriptor
    layout, used = code_object.descriptor_layout, _sgprs_used(code_object, kernel)
    if descriptor.values[_NUMBERED] >= used:
        return descriptor
    values = descriptor.values | {_NUMBERED: used}
    for reserve in filter(values.get, _RESERVES):
        values[reserve] = 0
        with suppress(DescriptorError):
            if layout.write(values) == layout.write(descriptor.values):
                return descriptor._replace(values=values)
    return descriptor


def _sgprs_used(code_object: CodeObject, kernel: Stretch) -> int:
    distinct = {each.data: each for each in code_object.codec(kernel).decode_all(kernel.data) if not each.error}
    registers = (register for each in distinct.values() for register in each.read_registers + each.written_registers)
    return max((each.first + each.count for each in registers if each.file == RegisterFile.SGPR), default=0)

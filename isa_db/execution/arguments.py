"""From the user's arrays and values to the kernel's segment of arguments."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from isa_db.analysis.declaration import Argument
from isa_db.errors import IsadbError
from isa_db.execution.arrays.graph import Array
from isa_db.execution.kernel import Kernel
from isa_db.execution.regions import AddressSpace, Region
from isa_db.objects.elf_format import aligned

Given = np.ndarray[Any, Any] | np.generic | None

_POINTER = 8
_HIDDEN = "hidden_"
_IN_LDS = "dynamic_shared_pointer"
_LDS_ALIGNMENT = 16
_SEGMENT_ALIGNMENT = 64  # Compilers count on being able to read some way past the last argument.
_MOST_SEGMENT_BYTES = 1 << 24


def refusal(kernel: Kernel, message: str) -> IsadbError:
    """With a list of the kernel's arguments."""
    wanted = [each for each in kernel.declaration.arguments if not _is_hidden(each)]
    if not wanted:
        return IsadbError(message)
    lines = [f"  {position}: {_describe(each)}" for position, each in enumerate(wanted)]
    return IsadbError("\n".join([message, f"The arguments of {kernel.name} are:", *lines]))


def _is_hidden(argument: Argument) -> bool:
    return (argument.kind or "").startswith(_HIDDEN)


def _describe(argument: Argument) -> str:
    kind = {"global_buffer": "a buffer", _IN_LDS: "a pointer into LDS"}.get(argument.kind or "")
    named = " ".join(filter(None, (argument.type, argument.name)))
    return (kind or f"a value of {argument.size} bytes") + (f" ({named})" if named else "")


def _size_of(given: Given) -> int:
    return given.nbytes if isinstance(given, np.generic) else _POINTER


class Arguments:
    """`lds` is where the workgroup's LDS ends, with what pointers into it have added."""

    def __init__(self, kernel: Kernel, given: Sequence[Given], space: AddressSpace, lds: int) -> None:
        self._kernel = kernel
        self._space = space
        self._regions: dict[tuple[int, int], Region] = {}  # by the host's address and size
        self._copies: list[tuple[Array, Array]] = []  # of arrays whose bytes do not lie in order
        self.lds = kernel.descriptor.lds + lds
        for position, each in enumerate(given):
            if not isinstance(each, np.ndarray | np.generic | None):
                message = "give a numpy array, None, or a numpy scalar such as numpy.int32(5), which has a size"
                raise refusal(kernel, f"argument {position} is of type {type(each).__name__}; {message}")
            if each is not None and each.dtype.hasobject:
                raise refusal(kernel, f"argument {position} holds Python objects, and a kernel takes only numbers")
        declared = kernel.declaration.arguments or self._packed(given)
        wanted = [each for each in declared if not _is_hidden(each)]
        if len(wanted) != len(given):
            plural = "s" * (len(wanted) != 1)
            raise refusal(kernel, f"{kernel.name} takes {len(wanted)} argument{plural}, not {len(given)}")
        size = max([kernel.descriptor.values["kernarg_size"], *(each.offset + each.size for each in declared)])
        if size > _MOST_SEGMENT_BYTES or any(min(each.offset, each.size) < 0 for each in declared):
            raise IsadbError(f"the arguments of {kernel.name} do not lie within {_MOST_SEGMENT_BYTES:,} bytes")
        self._hidden = [each for each in declared if _is_hidden(each)]
        self.segment = space.add("the arguments", np.zeros(aligned(size + 1, _SEGMENT_ALIGNMENT), np.uint8))
        for position, (argument, each) in enumerate(zip(wanted, given, strict=True)):
            self._put(argument, self._bytes(position, argument, each))

    def fill_hidden(self, values: Mapping[str, int]) -> None:
        """By their kinds less `hidden_`. The others are 0, as they are where a runtime lacks what they point to."""
        for argument in self._hidden:
            value = values.get((argument.kind or "").removeprefix(_HIDDEN), 0)
            self._put(argument, (value % 256**argument.size).to_bytes(argument.size, "little"))

    def copy_back(self) -> None:
        for original, copy in self._copies:
            original[...] = copy

    def _packed(self, given: Sequence[Given]) -> list[Argument]:
        arguments, end = [], 0
        for size in map(_size_of, given):
            arguments.append(Argument(None, None, None, aligned(end, size & -size or 1), size))
            end = arguments[-1].offset + size
        if 0 < (stated := self._kernel.descriptor.values["kernarg_size"]) < end:
            raise IsadbError(f"the arguments take {end} bytes, and the descriptor of {self._kernel.name} has {stated}")
        return arguments

    def _put(self, argument: Argument, data: bytes) -> None:
        self.segment.data[argument.offset : argument.offset + len(data)] = np.frombuffer(data, np.uint8)

    def _bytes(self, position: int, argument: Argument, given: Given) -> bytes:
        if argument.kind == _IN_LDS and not isinstance(given, np.generic):
            start = aligned(self._kernel.descriptor.lds if given is None else self.lds, _LDS_ALIGNMENT)
            self.lds = self.lds if given is None else start + given.nbytes
            return bytes((start % 256**argument.size).to_bytes(argument.size, "little"))
        if _size_of(given) == argument.size and not isinstance(given, np.generic):
            address = 0 if given is None else self._buffer(position, argument, given).base
            return address.to_bytes(_POINTER, "little")
        is_value = isinstance(given, np.generic) or argument.size not in (1, 2, 4)  # An array may be a structure.
        if given is not None and given.nbytes == argument.size and is_value:
            return given.tobytes()
        kind = (
            "null"
            if given is None
            else "a buffer"
            if isinstance(given, np.ndarray)
            else f"a value of {given.nbytes} bytes"
        )
        raise refusal(self._kernel, f"argument {position} must be {_describe(argument)}, not {kind}")

    def _buffer(self, position: int, argument: Argument, array: Array) -> Region:
        key = array.__array_interface__["data"][0], array.nbytes
        is_in_order = array.flags.c_contiguous and array.dtype.isnative
        if is_in_order and key in self._regions:
            return self._regions[key]
        ordered = array if is_in_order else array.astype(array.dtype.newbyteorder("="), order="C")
        if not is_in_order:
            ordered.flags.writeable = array.flags.writeable
            self._copies += [(array, ordered)] * array.flags.writeable
        name = f"argument {position}" + (f" ({argument.name})" if argument.name else "")
        region = self._space.add(name, ordered.reshape(-1).view(np.uint8))
        self._space.buffers.append(region)
        if is_in_order:
            self._regions[key] = region
        return region

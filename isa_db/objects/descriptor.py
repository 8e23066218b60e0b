"""Kernel descriptors, to and from the values of their `.amdhsa_` directives."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from isa_db.errors import IsadbError, did_you_mean
from isa_db.isa.catalog import Catalog
from isa_db.isa.descriptor import DescriptorField, descriptor_fields, gpus_with_directive
from isa_db.isa.gpus import Configuration
from isa_db.isa.limits import limits_of
from isa_db.objects.model import DESCRIPTOR_SIZE

DIRECTIVE_PREFIX = ".amdhsa_"

_ENTRY = "kernel_code_entry_byte_offset"
_VGPRS, _SGPRS, _USER_SGPRS = "next_free_vgpr", "next_free_sgpr", "user_sgpr_count"
_RESERVES = _VCC, _FLAT_SCRATCH, _XNACK_MASK = "reserve_vcc", "reserve_flat_scratch", "reserve_xnack_mask"
_PRELOAD_LENGTH, _PRELOAD_OFFSET = "user_sgpr_kernarg_preload_length", "user_sgpr_kernarg_preload_offset"


class DescriptorError(IsadbError):
    """`field` is the one to blame, or None for one that is missing."""

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class Descriptor(NamedTuple):
    """What the bytes say. They hold counts of registers in whole blocks, so those are rounded up."""

    values: dict[str, int]  # of each directive of this GPU, by its name less `.amdhsa_`
    is_exact: bool  # these directives give the same bytes; bits that no directive sets make it false
    entry: int  # bytes from the descriptor to the first instruction; 0 until it is linked
    wave: int
    vgprs: int  # with the AGPRs, where they share the file: those start at values["accum_offset"]
    sgprs: int | None  # with the reserved ones; None where every wave gets them all
    lds: int
    scratch: int

    def directives(self) -> list[str]:
        """The lines between `.amdhsa_kernel` and `.end_amdhsa_kernel`."""
        return [f"{DIRECTIVE_PREFIX}{name} {value}" for name, value in self.values.items()]


class DescriptorLayout:
    """The descriptor of one GPU. `xnack` is the target ID's setting, or None where it has none."""

    def __init__(self, catalog: Catalog, configuration: Configuration, xnack: bool | None = None) -> None:
        self.fields = descriptor_fields(catalog, configuration)
        if not self.fields:
            raise IsadbError(f"isadb does not know the kernel descriptor of {configuration.processor}")
        self.entry_offset = (self.fields[_ENTRY].lsb or 0) // 8
        self._catalog = catalog
        self._gpu = configuration.processor
        self._most_sgprs = limits_of(catalog, configuration).get("descriptor_sgprs")
        self._features = configuration.features - {"xnack"}
        if "xnack-support" in self._features and xnack is not False:  # code for either setting keeps the mask
            self._features |= {"xnack"}

    def read(self, data: bytes | memoryview) -> Descriptor:
        if len(data) != DESCRIPTOR_SIZE:
            raise IsadbError(f"a kernel descriptor takes {DESCRIPTOR_SIZE} bytes, not {len(data)}")
        word = int.from_bytes(data, "little")
        values = {name: self._default(field) or 0 for name, field in self.fields.items()}
        values |= {name: _bits(word, field) for name, field in self.fields.items() if field.width}
        for name, field in self.fields.items():
            if field.granule:
                values[name] = (values[name] + 1) * self._granule(field, values)
        sgprs = values[_SGPRS] if self.fields[_SGPRS].width else None
        stated, is_exact = self._restate(values, sgprs, word - (values[_ENTRY] << (8 * self.entry_offset)))
        return Descriptor(
            values=stated,
            is_exact=is_exact,
            entry=int.from_bytes(data[self.entry_offset :][:8], "little", signed=True),
            wave=32 if values.get("wavefront_size32") else 64,
            vgprs=values[_VGPRS],
            sgprs=sgprs,
            lds=values["group_segment_fixed_size"],
            scratch=values["private_segment_fixed_size"],
        )

    def write(self, stated: Mapping[str, int]) -> bytes:
        """The bytes for these directives, with a zero entry. Raises DescriptorError."""
        values = self.complete(stated)
        counts = values | {_SGPRS: self._declared_sgprs(values)}
        bits = {name: self._pack(field, counts) for name, field in self.fields.items() if field.width}
        self._check_together(stated, values, bits)
        word = sum(value << (self.fields[name].lsb or 0) for name, value in bits.items())
        return word.to_bytes(DESCRIPTOR_SIZE, "little")

    def complete(self, stated: Mapping[str, int]) -> dict[str, int]:
        """Every field's value, with the default of each that is not stated."""
        for name, value in stated.items():
            self._check_alone(self.directive(name), value)
        values = {}
        for name, field in self.fields.items():
            if (known := stated.get(name, self._default(field))) is None:
                raise DescriptorError(f"a kernel for {self._gpu} needs {DIRECTIVE_PREFIX}{name}")
            values[name] = known
        taken = sum(values[name] * (field.sgprs or 0) for name, field in self.fields.items() if field.width)
        if stated.get(_USER_SGPRS, taken) < taken:
            raise _refusal(_USER_SGPRS, f"is {stated[_USER_SGPRS]}, but the enabled values take {taken} user SGPRs")
        return values | {_USER_SGPRS: stated.get(_USER_SGPRS, taken)}

    def directive(self, name: str) -> DescriptorField:
        """Raises DescriptorError for one that this GPU lacks."""
        if (field := self.fields.get(name)) and field.is_directive:
            return field
        if others := gpus_with_directive(self._catalog, name):
            raise _refusal(name, f"does not exist on {self._gpu}, only on {', '.join(others)}")
        known = [each.name for each in self.fields.values() if each.is_directive]
        raise _refusal(name, f"is no directive of a kernel{did_you_mean(name, known)}")

    def reserved_sgprs(self, vcc: int, flat_scratch: int, xnack_mask: int) -> int:
        """How many SGPRs are reserved. They lie in a fixed order, so reserving one reserves those before it."""
        wanted = vcc, flat_scratch or "architected-flat-scratch" in self._features, xnack_mask
        fields = [self.fields.get(name) for name, is_wanted in zip(_RESERVES, wanted, strict=True) if is_wanted]
        return max((field.sgprs or 0 for field in fields if field), default=0)

    def total_vgprs(self, agprs: int, vgprs: int) -> int:
        """What `.amdhsa_next_free_vgpr` must be. Where AGPRs share the file, they start at a whole block."""
        if not agprs or "accum_offset" not in self.fields:
            return max(agprs, vgprs)
        return vgprs + (-vgprs % (self.fields["accum_offset"].granule or 1)) + agprs

    def _restate(self, values: dict[str, int], sgprs: int | None, word: int) -> tuple[dict[str, int], bool]:
        """Directives for these values, and whether they give `word` exactly.

        The bits do not say which SGPRs are reserved, so it tries the default of reserving all, and then none.
        """
        choices = []
        for reserve in (1, 0):
            stated = {name: values[name] for name, field in self.fields.items() if field.is_directive}
            stated |= {name: reserve for name in (_VCC, _FLAT_SCRATCH) if name in stated}
            if sgprs is not None:
                numbered = sgprs - self._reserved(values | stated)
                stated[_SGPRS] = min(numbered, self.fields[_SGPRS].highest or numbered)
            with suppress(DescriptorError):
                if int.from_bytes(self.write(stated), "little") == word:
                    return stated, True
            choices.append(stated)
        return choices[0], False

    def _default(self, field: DescriptorField) -> int | None:
        if feature := field.default_feature:
            return int((feature[1:] in self._features) == feature.startswith("+"))
        return field.default_value

    def _granule(self, field: DescriptorField, values: Mapping[str, int]) -> int:
        is_doubled = field.name == _VGPRS and values.get("wavefront_size32")
        return (field.granule or 1) * (2 if is_doubled else 1)

    def _reserved(self, values: Mapping[str, int]) -> int:
        return self.reserved_sgprs(*(values.get(name, 0) for name in _RESERVES))

    def _declared_sgprs(self, values: Mapping[str, int]) -> int:
        numbered = max(values[_SGPRS], values[_USER_SGPRS] if values.get(_PRELOAD_LENGTH) else 0)
        reserved = self._reserved(values)
        if self._most_sgprs is None:
            return numbered + reserved
        most = self._most_sgprs.value
        if numbered + reserved > most:
            raise _refusal(_SGPRS, f"is {numbered}; with {reserved} reserved, that passes the {most} of {self._gpu}")
        return most if "sgpr-init-bug" in self._features else numbered + reserved

    def _pack(self, field: DescriptorField, values: Mapping[str, int]) -> int:
        value, room = values[field.name], 1 << (field.width or 0)
        granule = self._granule(field, values)
        highest = room * granule if field.granule else room - 1
        if value > highest:
            raise _refusal(field.name, f"is at most {highest} on {self._gpu}, not {value}")
        return max(value - 1, 0) // granule if field.granule else value

    def _check_alone(self, field: DescriptorField, value: int) -> None:
        if value < 0:
            raise _refusal(field.name, f"cannot be negative ({value})")
        if field.highest is not None and value > field.highest:
            raise _refusal(field.name, f"is at most {field.highest} on {self._gpu}, not {value}")
        if field.name == _XNACK_MASK and value != self._default(field):
            if "xnack-support" not in self._features:
                cause = f"{self._gpu} has no xnack"
            elif value:
                cause = "the target ID says xnack-"
            else:
                cause = f"the target ID allows xnack; build for {self._gpu}:xnack-, or leave the directive out"
            raise _refusal(field.name, f"is {value}, but {cause}")

    def _check_together(self, stated: Mapping[str, int], values: Mapping[str, int], bits: Mapping[str, int]) -> None:
        if (offset := values.get("accum_offset")) is not None:
            step = self._granule(self.fields["accum_offset"], values)
            if offset % step or not offset:
                raise _refusal("accum_offset", f"must be a multiple of {step}, and at least {step}, not {offset}")
            if offset >= max(values[_VGPRS], 1) + step:
                raise _refusal("accum_offset", f"is {offset}, past the {values[_VGPRS]} VGPRs that the kernel declares")
        if length := values.get(_PRELOAD_LENGTH):
            end, size = 4 * (values[_PRELOAD_OFFSET] + length), values["kernarg_size"]
            if 0 < size < end:
                raise _refusal(_PRELOAD_LENGTH, f"reaches to byte {end} of arguments that take {size}")
        if shared := values.get("shared_vgpr_count"):
            if stated.get("wavefront_size32"):
                raise _refusal("shared_vgpr_count", "is only for wave64")
            if (2 * shared + bits[_VGPRS]) >> (self.fields[_VGPRS].width or 0):
                raise _refusal("shared_vgpr_count", f"is too high beside {values[_VGPRS]} VGPRs")


def _bits(word: int, field: DescriptorField) -> int:
    return (word >> (field.lsb or 0)) % (1 << (field.width or 0))


def _refusal(name: str, complaint: str) -> DescriptorError:
    return DescriptorError(f"{DIRECTIVE_PREFIX}{name} {complaint}", name)

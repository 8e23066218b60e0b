"""The `launch` rule: kernels that no runtime can start."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import ceil

from isa_db.analysis.declaration import Declaration
from isa_db.analysis.finding import Finding, Position, RuleName, Severity
from isa_db.analysis.module import Module
from isa_db.codec.codec import Codec
from isa_db.errors import IsadbError
from isa_db.isa.initial_registers import USER_SGPR_COUNT
from isa_db.objects.descriptor import DIRECTIVE_PREFIX, Descriptor
from isa_db.objects.model import DESCRIPTOR_SIZE, DESCRIPTOR_SUFFIX, ObjectSymbol, SymbolBinding, Visibility

_LDS, _VGPRS, _SGPRS = "group_segment_fixed_size", "next_free_vgpr", "next_free_sgpr"
_UNEXPORTED = Visibility.HIDDEN, Visibility.INTERNAL


def check_launch(module: Module) -> Iterator[Finding]:
    chosen = {name: stretch for stretch in module.stretches for name in stretch.names}
    addresses = _Addresses(module)
    for symbol in module.code.value.symbols:
        name = symbol.name.removesuffix(DESCRIPTOR_SUFFIX)
        if name != symbol.name and symbol.section >= 0 and (name in chosen or not module.is_filtered):
            yield from _Kernel(module, name, symbol, module.code.codec(chosen.get(name)), addresses).findings()


def excesses(descriptor: Descriptor, limits: Mapping[str, int], gpu: str) -> Iterator[tuple[str, str]]:
    """The fields that ask for more than the GPU has, each with a message."""
    for field, what, asked, most in (
        (_LDS, "bytes of LDS", descriptor.lds, limits["lds_bytes_per_workgroup"]),
        (_VGPRS, "VGPRs", descriptor.vgprs, limits["vgprs_per_wave"]),
        (_SGPRS, "SGPRs", descriptor.sgprs or 0, limits["sgprs_per_wave"]),
        (USER_SGPR_COUNT, "user SGPRs", descriptor.values[USER_SGPR_COUNT], limits["user_sgprs"]),
    ):
        if asked > most:
            yield field, f"asks for {asked:,} {what}, but {gpu} gives at most {most:,}"


class _Addresses:
    """Where the sections are, or where a linker would put them if it were given this object alone."""

    def __init__(self, module: Module) -> None:
        self._value = module.code.value
        self.labels = {each.name: (each.section, each.offset) for each in self._value.symbols}

    def of(self, section: int) -> int | None:
        own = self._value.sections[section]
        return own.address if self._value.is_linked else self._once_linked.get(own.name)

    @cached_property
    def _once_linked(self) -> dict[str, int]:
        from isa_db.objects.elf import read_object
        from isa_db.objects.linker import link

        try:
            return {each.name: each.address for each in read_object(memoryview(link(self._value))).sections}
        except IsadbError:
            return {}


class _Kernel:
    def __init__(self, module: Module, name: str, symbol: ObjectSymbol, codec: Codec, addresses: _Addresses) -> None:
        self._module = module
        self._name = name
        self._symbol = symbol  # of the descriptor
        self._addresses = addresses
        self._value = module.code.value
        self._place = module.kernels[name]
        self._declaration = module.declaration(name)
        self._codec = codec
        self._limits = self._codec.machine.limits

    def findings(self) -> Iterator[Finding]:
        if (declaration := self._declaration) is None:
            yield self._finding(self._place, f"has a descriptor of fewer than {DESCRIPTOR_SIZE} bytes")
            return
        yield from self._misaligned("descriptor", self._symbol.section, self._symbol.offset)
        yield from self._entry_faults(declaration)
        yield from self._unexported()
        faults = list(excesses(declaration.descriptor, self._limits, self._codec.gpu))
        for field, message in faults:
            yield self._finding(declaration.place_of(field), message, f"lower {DIRECTIVE_PREFIX}{field}")
        if not faults:
            yield from self._oversized_workgroup(declaration)

    def _entry_faults(self, declaration: Declaration) -> Iterator[Finding]:
        section, offset = self._entry(declaration)
        sections = self._value.sections
        if section >= 0 and sections[section].is_code and 0 <= offset < sections[section].size:
            yield from self._misaligned("entry", section, offset)
            if (label := self._addresses.labels.get(self._name)) and label != (section, offset):
                message = f"starts at {self._module.place_at(section, offset)}, and not at its label"
                yield self._finding(self._place, message, severity=Severity.WARNING)
        else:
            fix = f"put the label {self._name}: before its first instruction, in .text"
            yield self._finding(self._place, "has its entry outside the code", None if self._value.is_linked else fix)

    def _entry(self, declaration: Declaration) -> tuple[int, int]:
        """Its section, which is negative if there is none, and its offset."""
        home, start = self._value.sections[self._symbol.section], self._symbol.offset
        if not self._value.is_linked:
            field = declaration.layout.entry_offset
            for offset, _, symbol, addend in home.relocations:
                if symbol and offset == start + field:
                    return symbol.section, symbol.offset + addend - field
            return self._symbol.section, start + declaration.descriptor.entry
        address = home.address + start + declaration.descriptor.entry
        for index, section in enumerate(self._value.sections):
            if section.is_code and 0 <= address - section.address < section.size:
                return index, address - section.address
        return -1, 0

    def _misaligned(self, what: str, section: int, offset: int) -> Iterator[Finding]:
        alignment = self._limits[f"{what}_alignment"]
        is_settled = self._value.is_linked or self._value.sections[section].alignment >= alignment
        start = 0 if is_settled and not self._value.is_linked else self._addresses.of(section)
        place, fix = self._module.place_at(section, offset), f"put .p2align {alignment.bit_length() - 1} before it"
        if ((start or 0) + offset) % alignment:
            yield self._finding(place, f"has a misaligned {what}: it must lie at a multiple of {alignment} bytes", fix)
        elif not is_settled:
            message = f"needs its {what} at a multiple of {alignment} bytes, but a linker is not told so"
            yield self._finding(place, message, fix, Severity.WARNING)

    def _unexported(self) -> Iterator[Finding]:
        """Reports a kernel that a runtime cannot find. Code without metadata is unfinished, so it gets a warning."""
        is_local = self._symbol.binding == SymbolBinding.LOCAL
        if is_local or self._symbol.visibility in _UNEXPORTED:
            fix = f".globl {self._name}" if self._symbol.visibility not in _UNEXPORTED else f".protected {self._name}"
            message = f"is not exported, so a runtime cannot find {self._symbol.name}"
            severity = Severity.ERROR if self._module.metadata else Severity.WARNING
            yield self._finding(self._place, message, fix, severity)

    def _oversized_workgroup(self, declaration: Declaration) -> Iterator[Finding]:
        """Reports a workgroup whose waves cannot all be on the compute unit at once.

        It is only a warning if the kernel allows that size without requiring it, since a launch can use less.
        """
        descriptor, limits, required = declaration.descriptor, self._limits, declaration.required_workgroup_size
        size = required or declaration.noted(".max_flat_workgroup_size") or 0
        simds = limits["simds_per_cu"] * (2 if descriptor.values.get("workgroup_processor_mode") else 1)
        granted = ceil(descriptor.vgprs / limits["vgpr_block"]) * limits["vgpr_block"]
        fitting = limits["vgprs_per_simd"] // granted * simds * descriptor.wave
        most = limits["workgroup_size"] if descriptor.values.get("tg_split") else min(fitting, limits["workgroup_size"])
        if size > most:
            cause = f"with {descriptor.vgprs} VGPRs " * (most < limits["workgroup_size"])
            verb, severity = ("requires", Severity.ERROR) if required else ("allows", Severity.WARNING)
            message = f"{verb} workgroups of {size:,}, but {cause}{self._codec.gpu} holds at most {most:,} work-items"
            yield self._finding(declaration.place_of(_VGPRS), message, severity=severity)

    def _finding(
        self, place: Position, message: str, fix: str | None = None, severity: Severity = Severity.ERROR
    ) -> Finding:
        return Finding(RuleName.LAUNCH, severity, f"{self._name} {message}", fix, self._name, self._codec.gpu, place)

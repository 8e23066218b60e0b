"""The `descriptor` rule: a kernel's descriptor and its metadata disagree."""

from collections.abc import Iterator

from isa_db.analysis.declaration import Declaration
from isa_db.analysis.finding import Finding, Position, RuleName, Severity
from isa_db.analysis.module import Module
from isa_db.analysis.register_sets import extent
from isa_db.analysis.routine import Routine
from isa_db.codec.instruction import RegisterFile
from isa_db.objects.descriptor import DIRECTIVE_PREFIX
from isa_db.objects.model import DESCRIPTOR_SUFFIX

_SAME_AS_DIRECTIVE = {
    ".group_segment_fixed_size": "group_segment_fixed_size",
    ".private_segment_fixed_size": "private_segment_fixed_size",
    ".kernarg_segment_size": "kernarg_size",
    ".uses_dynamic_stack": "uses_dynamic_stack",
    ".workgroup_processor_mode": "workgroup_processor_mode",
}
_MAY_BE_UNSTATED = "kernarg_size"  # where 0 means that the descriptor does not say

_Complaint = tuple[str, str, str | None]  # the field of the descriptor, a message and a fix


def check_descriptor(routine: Routine) -> Iterator[Finding]:
    declaration = routine.declaration
    if declaration is None or declaration.metadata is None:
        return
    for severity, complaints in (
        (Severity.ERROR, _disagreements(declaration)),
        (Severity.ERROR, _stray_arguments(declaration)),
        (Severity.WARNING, _understatements(routine, declaration)),
    ):
        for field, message, fix in complaints:
            place = declaration.place_of(field)
            yield Finding(RuleName.DESCRIPTOR, severity, message, fix, routine.name, routine.codec.gpu, place)


def unmatched_kernels(module: Module) -> Iterator[Finding]:
    """Reports kernels whose metadata and descriptor do not match up by name.

    A runtime finds a kernel by the `.symbol` in its metadata. Code with no metadata at all is taken to be unfinished.
    """

    def finding(kernel: str, place: Position, message: str, fix: str) -> Finding:
        return Finding(RuleName.DESCRIPTOR, Severity.ERROR, message, fix, kernel, module.code.codec().gpu, place)

    checked = {name for stretch in module.stretches for name in stretch.names}
    for name, place in module.kernels.items() if module.metadata else ():
        if name in checked and (symbol := name + DESCRIPTOR_SUFFIX) not in module.metadata:
            message = f"{name} has a descriptor, but no kernel of the metadata has .symbol {symbol}"
            yield finding(name, place, message, f"add a kernel with .symbol: {symbol} to amdhsa.kernels")
    descriptors = {name + DESCRIPTOR_SUFFIX for name in module.kernels}
    for symbol in module.metadata:
        name = symbol.removesuffix(DESCRIPTOR_SUFFIX)
        if symbol not in descriptors and (name in checked or not module.is_filtered):
            message = f"the metadata has a kernel with .symbol {symbol}, but there is no such descriptor"
            fix = f"add .amdhsa_kernel {name}" if name != symbol else f".symbol: {name}{DESCRIPTOR_SUFFIX}"
            yield finding(name, module.place_of(name), message, fix)


def _disagreements(declaration: Declaration) -> Iterator[_Complaint]:
    descriptor = declaration.descriptor
    for key, field in _SAME_AS_DIRECTIVE.items():
        noted, value = declaration.noted(key), descriptor.values.get(field)
        if None not in (noted, value) and noted != value and (value or field != _MAY_BE_UNSTATED):
            message = f"the descriptor has {DIRECTIVE_PREFIX}{field} {value}, but the metadata has {key} {noted}"
            yield field, message, f"give {DIRECTIVE_PREFIX}{field} and {key} the same value"
    if (wave := declaration.noted(".wavefront_size")) not in (None, descriptor.wave):
        message = f"the descriptor is for waves of {descriptor.wave}, but the metadata has .wavefront_size {wave}"
        yield "wavefront_size32", message, f".wavefront_size: {descriptor.wave}"
    # A compiler may declare more than it notes, to lower the occupancy on purpose. A hand-written .sgpr_count often
    # counts reserved registers that the target does without.
    for key, field, granted, slack in (
        (".vgpr_count", "next_free_vgpr", descriptor.vgprs, 0),
        (".sgpr_count", "next_free_sgpr", descriptor.sgprs, declaration.layout.reserved_sgprs(1, 1, 1)),
    ):
        if granted is not None and (count := declaration.noted(key) or 0) > granted + slack:
            message = f"the metadata has {key} {count}, but the descriptor grants {granted}"
            yield field, message, f"raise {DIRECTIVE_PREFIX}{field}, or lower {key}"


def _stray_arguments(declaration: Declaration) -> Iterator[_Complaint]:
    size = declaration.noted(".kernarg_segment_size")
    end = max((argument.offset + argument.size for argument in declaration.arguments), default=0)
    if size is not None and end > size:
        message = f"the arguments reach to byte {end}, but the metadata has .kernarg_segment_size {size}"
        yield "kernarg_size", message, f".kernarg_segment_size: {end}"


def _understatements(routine: Routine, declaration: Declaration) -> Iterator[_Complaint]:
    """The hardware goes by the descriptor, but a runtime counts occupancy from the metadata."""
    counts = [(".vgpr_count", "next_free_vgpr", RegisterFile.VGPR)]
    if declaration.descriptor.sgprs is not None:
        counts.append((".sgpr_count", "next_free_sgpr", RegisterFile.SGPR))
    for key, field, file in counts:
        count, used = declaration.noted(key), extent(routine.used_registers, file)
        if count is not None and count < used:
            yield field, f"the metadata has {key} {count}, but the code uses {file}{used - 1}", f"{key}: {used}"

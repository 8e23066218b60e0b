"""The target, kernel descriptors and metadata."""

import re
from collections.abc import Callable

from isa_db.asm.directives.symbols import set_size
from isa_db.asm.program import KernelBlock, Program, TextBlock
from isa_db.asm.statement import Arguments, Statement
from isa_db.errors import EncodeError
from isa_db.objects.descriptor import DIRECTIVE_PREFIX
from isa_db.objects.model import DESCRIPTOR_SIZE, DESCRIPTOR_SUFFIX, OLD_KERNEL_HEADER_SIZE, SymbolType, Visibility
from isa_db.objects.target import VERSIONS

_ONLY_HSA = "isadb writes only HSA code objects of versions 4 to 6"


def _target(program: Program, arguments: Arguments) -> None:
    column, triple = arguments.column, arguments.words()
    found = re.fullmatch(r"amdg(?:cn|pu[\w.]*)-\w*-(\w*)-\w*-([^:+]+)(.*)", triple)
    if not found:
        raise EncodeError('expected a target such as "amdgcn-amd-amdhsa--gfx1030"', column)
    if found[1] != "amdhsa":
        program.refuse_for_objects(f"the target is not for amdhsa, and {_ONLY_HSA}", column)
    # Code objects of version 3 spell the features as in gfx906+xnack+sram-ecc.
    stated = found[2] + re.sub(r"\+(xnack|sram-ecc)", lambda old: f":{old[1].replace('-', '')}+", found[3])
    program.gpu.take_target(stated, column)
    if program.gpu.is_overridden:
        program.warn(f"the file is for {stated}, but is assembled for {program.gpu.target_id} as asked", column)
    program.target_ids.setdefault(program.gpu.target_id, program.report.place(column))


def _version(program: Program, arguments: Arguments) -> None:
    column, version = arguments.column, program.number(arguments)
    if version in VERSIONS:
        program.version = version
    else:
        program.refuse_for_objects(f"{_ONLY_HSA}, not {version}", column)


def _begin_kernel(program: Program, arguments: Arguments) -> None:
    program.refuse_open_kernel()
    place = program.report.place(arguments.column)
    # It opens before its name is read, so that a bad name does not make an error of every field too.
    program.open_kernel = KernelBlock("", place, program.here, program.gpu.descriptor_layout, {})
    program.open_kernel = program.open_kernel._replace(name=arguments.name())


def set_field(program: Program, name: str, arguments: Arguments) -> None:
    if not program.open_kernel:
        raise EncodeError(f"{DIRECTIVE_PREFIX}{name} belongs between .amdhsa_kernel and .end_amdhsa_kernel")
    place = program.report.place(arguments.column)
    if name in program.open_kernel.fields:
        raise EncodeError(f"{DIRECTIVE_PREFIX}{name} is given twice for this kernel", place.column)
    program.open_kernel.fields[name] = program.formula(arguments), place


def _end_kernel(program: Program, arguments: Arguments) -> None:
    """Leaves room for the descriptor, whose values may depend on later lines."""
    kernel, program.open_kernel = program.open_kernel, None
    if not kernel:
        raise EncodeError("there is no .amdhsa_kernel for this to close")
    if kernel.start != program.here or kernel.start.section.is_empty_in_file:
        raise EncodeError("a descriptor needs a section with contents, and holds nothing but its own directives")
    symbols, name = program.symbols, kernel.name + DESCRIPTOR_SUFFIX
    program.define_label(name, 1)
    code, own = symbols.attributes_of(kernel.name), symbols.attributes_of(name)
    own.binding = symbols.binding(symbols.definition(kernel.name))
    own.visibility, own.type = code.visibility, SymbolType.OBJECT
    set_size(program, name, DESCRIPTOR_SIZE)
    code.visibility = code.visibility or Visibility.PROTECTED  # else a loader could put other code in its place
    program.add_data(bytes(DESCRIPTOR_SIZE))
    program.kernels.append(kernel)


def _metadata(program: Program, statement: Statement) -> None:
    program.metadata.append(TextBlock(program.report.place(statement.column), list(statement.block)))


def _foreign_block(program: Program, statement: Statement) -> None:
    program.refuse_for_objects(f"{statement.name} is for another kind of object: {_ONLY_HSA}", statement.column)


def _old_header(program: Program, statement: Statement) -> None:
    _foreign_block(program, statement)
    message = f"isadb does not build the {OLD_KERNEL_HEADER_SIZE} bytes of {statement.name}"
    program.sections.current.unknown_bytes.append((message, program.report.place(statement.column)))
    program.add_data(bytes(OLD_KERNEL_HEADER_SIZE))


def _foreign_directive(program: Program, arguments: Arguments) -> None:
    program.refuse_for_objects(f"this directive is for another kind of object: {_ONLY_HSA}", 1)
    arguments.rest()


HANDLERS: dict[str, Callable[[Program, Arguments], None]] = {
    ".amdgcn_target": _target,
    ".amdhsa_code_object_version": _version,
    ".amdhsa_kernel": _begin_kernel,
    ".end_amdhsa_kernel": _end_kernel,
    ".amdgpu_hsa_kernel .amd_amdgpu_isa .amd_amdgpu_pal_metadata": _foreign_directive,
    ".hsa_code_object_isa .hsa_code_object_version": _foreign_directive,
}
BLOCKS: dict[str, Callable[[Program, Statement], None]] = {
    ".amdgpu_metadata": _metadata,
    ".amdgpu_pal_metadata": _foreign_block,
    ".amd_amdgpu_hsa_metadata": _foreign_block,
    ".amd_kernel_code_t": _old_header,
}
